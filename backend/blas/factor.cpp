#include "blas/factor.h"

#include <fmt/core.h>

#include "dialect/spelling.h"

namespace clarray::blas {
namespace {

using fmt::format;

Factor of_matrices(const Array& array, int line, int term) {
  const auto walk = [&](int first, int last) {
    return Walk{array.shape().slice(first, last), array.strides().slice(first, last)};
  };
  const auto step = [&](int axis) {
    const int64_t stride = std::abs(array.strides()[axis]);
    return array.shape()[axis] == 1 || stride == 0 ? INT64_MAX : stride;
  };
  return {array, walk(0, array.ndim() - 2), walk(line, line + 1), walk(term, term + 1),
          step(term) < step(line)};
}

void add_walk(const Walk& walk, engine::Geometry& geometry) {
  geometry.add(walk.lengths.product());
  geometry.add(walk.strides[0]);
  for (int axis = 1; axis < walk.lengths.size(); ++axis) {
    geometry.add_divisor(walk.lengths[axis]);
    geometry.add(walk.strides[axis]);
    geometry.add(walk.starts.empty() ? 0 : walk.starts[axis - 1]);
    geometry.add(walk.steps.empty() ? 0 : walk.steps[axis - 1]);
  }
}

}  // namespace

Factor Factor::of_rows(const Array& matrices) {
  return of_matrices(matrices, matrices.ndim() - 2, matrices.ndim() - 1);
}

Factor Factor::of_columns(const Array& matrices) {
  return of_matrices(matrices, matrices.ndim() - 1, matrices.ndim() - 2);
}

bool Factor::is_gathered() const { return along().lengths.size() > 1; }

FactorReader::FactorReader(const Factor& factor, int operand, Dtype product, const Tile& tile,
                           engine::Geometry& geometry)
    : factor_(factor),
      operand_(operand),
      product_(product),
      is_aligned_(tile.family == Family::kTiles),
      is_dense_(factor.along().strides.back() == 1 && factor.bounds.empty()),
      lanes_(tile.lanes),
      width_(widest_vector(tile)) {
  size_t part = 0;
  for (const Walk* walk : {&factor.stack, &factor.lines, &factor.terms}) {
    first_numbers_[part++] = geometry.numbers.size();
    add_walk(*walk, geometry);
  }
  first_numbers_[part] = geometry.numbers.size();
  geometry.add(factor.origin);
  for (const int64_t bound : factor.bounds) geometry.add(bound);
}

int FactorReader::widest_vector(const Tile& tile) const {
  if (!is_dense_ || factor_.array.dtype() != product_) return 1;
  const Walk& along = factor_.along();
  if (!is_aligned_) {
    const bool is_cpu = engine::tuning_of(factor_.array.device()).loops_in_runs;
    const bool may_jump = is_cpu || along.lengths.back() % tile.lanes != 0;
    return factor_.is_gathered() && may_jump ? 1 : tile.lanes;
  }
  int64_t bits = (factor_.array.offset() + factor_.origin) | along.lengths.back();
  for (const Walk* walk : {&factor_.stack, &factor_.lines, &factor_.terms}) {
    for (int axis = 0; axis < walk->lengths.size() - (walk == &along ? 1 : 0); ++axis) {
      if (walk->lengths[axis] > 1) bits |= walk->strides[axis];
    }
  }
  const int for_each_item =
      (operand_ == 0 ? tile.rows : tile.columns) * tile.depth / tile.group_size;
  int width = tile.lanes;
  while (bits % width != 0 || width > for_each_item) width /= 2;
  return width;
}

std::string FactorReader::name() const {
  return format("{}_{}_{}{}{}{:d}{:d}{}", name_of(factor_.array.dtype()),
                factor_.stack.lengths.size(), factor_.lines.lengths.size(),
                factor_.terms.lengths.size(), factor_.bounds.size(), factor_.is_along_terms,
                is_dense_, width_);
}

std::string FactorReader::defines() const {
  std::string text;
  const auto define = [&](std::string_view name, const auto& value) {
    text += format("#define {}_{} {}\n", "AB"[operand_], name, value);
  };
  define("STACK_AT", first_numbers_[0]);
  define("LINES_AT", first_numbers_[1]);
  define("TERMS_AT", first_numbers_[2]);
  define("BOUNDS_AT", first_numbers_[3]);
  define("STACK_AXES", factor_.stack.lengths.size());
  define("LINES_AXES", factor_.lines.lengths.size());
  define("TERMS_AXES", factor_.terms.lengths.size());
  define("BOUNDS", factor_.bounds.size());
  define("ALONG_TERMS", int{factor_.is_along_terms});
  define("IS_DENSE", int{is_dense_});
  define("IS_GATHERED", int{factor_.is_gathered() && width_ == 1});
  define("WIDTH", width_);
  define("VECTOR", dialect::vector_type(sum_dtype(product_), width_));
  define("READ_ONE(at)", format("({})", read(1)));
  define("READ_MANY(at)", format("({})", read(width_)));
  if (factor_.is_gathered() && !is_aligned_) define("READ_LANES(at)", format("({})", read(lanes_)));
  return text;
}

std::string FactorReader::read(int width) const {
  const Dtype dtype = factor_.array.dtype(), sum = sum_dtype(product_);
  const std::string pointer = format("arg{}", operand_);
  if (width == 1) {
    const std::string value = dialect::cast(dialect::load(dtype, pointer, "at"), dtype, product_);
    return dialect::cast(value, product_, sum);
  }
  const std::string vector = is_aligned_
                                 ? dialect::load_vector(dtype, width, pointer, "at")
                                 : format("vload{}{}(0, {} + (at))",
                                          dtype == Dtype::kFloat16 ? "_half" : "", width, pointer);
  return is_float(dtype) ? vector
                         : format("convert_{}({})", dialect::vector_type(sum, width), vector);
}

}  // namespace clarray::blas
