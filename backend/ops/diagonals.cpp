#include "clarray/diagonals.h"

#include "clarray/creation.h"
#include "clarray/manipulation.h"
#include "ops/bits.h"
#include "ops/builtin.h"
#include "runtime/arithmetic.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

// A matrix that reaches beyond this is too large to count anyway.
constexpr int64_t kFarthestDiagonal = int64_t{1} << 32;

// Writes `values` on the diagonals from `lowest` to `highest`, and zeros elsewhere.
Array band(std::string_view op, const Array& result, const Operand& values, int64_t lowest,
           int64_t highest) {
  const Dtype bits = bits_dtype(result.dtype());
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("band", bits), [&] {
    dialect::Body band;
    band.source = runtime::kernel_file("band.cl");
    band.parameters = {{bits, Passing::kInput}, {bits, Passing::kOutput}};
    band.uses_index = band.takes_complex = true;
    return ops::Recipe{bits, band};
  });
  const int64_t rows = result.shape()[result.ndim() - 2], columns = result.shape().back();
  engine::KernelCommand command{
      body,
      result.shape(),
      {ops::as_bits(values, result.dtype(), result.device()), ops::as_bits(result)}};
  command.geometry.add_divisor(rows);
  command.geometry.add_divisor(columns);
  for (const int64_t k : {lowest, highest}) command.geometry.add(std::clamp(k, -rows, columns));
  engine::submit(op, std::move(command));
  return result;
}

// As in NumPy, a vector stands for a square matrix with it in every row.
Array triangle(std::string_view op, const Array& array, int64_t lowest, int64_t highest) {
  if (array.ndim() == 0) fail<ValueError>("{}: a 0-d array has no diagonals", op);
  const Dims shape = array.ndim() == 1 ? array.shape() + array.shape() : array.shape();
  return band(op, Array(shape, array.dtype(), array.device()), array, lowest, highest);
}

// The indices on diagonal `k`, and above it or below it.
std::pair<Array, Array> triangle_indices(std::string_view op, int64_t rows, int64_t columns,
                                         int64_t k, bool is_upper) {
  const engine::BodyPtr& body = ops::builtin_body("triangle_indices", [] {
    dialect::Body list;
    list.source = runtime::kernel_file("triangle_indices.cl");
    list.parameters.assign(3, {Dtype::kInt64, Passing::kInput});
    list.parameters.resize(5, {Dtype::kInt64, Passing::kRawOutput});
    list.uses_index = true;
    return ops::Recipe{Dtype::kInt64, list};
  });
  rows = std::max<int64_t>(rows, 0);
  columns = std::max<int64_t>(columns, 0);
  k = std::clamp(k, -rows, columns);
  // Where the diagonal enters the matrix, and how long it is.
  const int64_t row = std::max<int64_t>(-k, 0), column = std::max<int64_t>(k, 0);
  const int64_t length = std::min(rows - row, columns - column);
  const Dims box =
      is_upper ? Dims{row + length, columns - column} : Dims{rows - row, column + length};
  const int64_t size = checked_size(box, Dtype::kInt64), lacking = length * (length - 1) / 2;
  std::pair indices{Array({size - lacking}, Dtype::kInt64), Array({size - lacking}, Dtype::kInt64)};
  if (size == 0) return indices;
  engine::KernelCommand command{body,
                                box,
                                {reshape(arange(0, box[0]), {-1, 1}), is_upper ? 0 : row,
                                 is_upper ? column : 0, indices.first, indices.second}};
  command.geometry.numbers = {box[1], is_upper ? 1 : -1, is_upper ? row : length - 1,
                              is_upper ? 0 : lacking};
  engine::submit(op, std::move(command));
  return indices;
}

// `count` values, from the start again as often as it takes.
Operand cycled(const Operand& values, int64_t count) {
  if (values.array() == nullptr) return values;
  const Array flat = reshape(*values.array(), {-1});
  if (flat.size() == 1) return flat;
  const int64_t repeats = ceil_divide(count, flat.size());
  return narrow(repeats > 1 ? tile(flat, {repeats}) : flat, 0, 0, count);
}

}  // namespace

Array tri(int64_t rows, int64_t columns, int64_t k, Dtype dtype) {
  return band("tri", Array({rows, columns}, dtype), 1, INT64_MIN, k);
}

Array tril(const Array& array, int64_t k) { return triangle("tril", array, INT64_MIN, k); }

Array triu(const Array& array, int64_t k) { return triangle("triu", array, k, INT64_MAX); }

std::pair<Array, Array> tril_indices(int64_t rows, int64_t columns, int64_t k) {
  return triangle_indices("tril_indices", rows, columns, k, false);
}

std::pair<Array, Array> triu_indices(int64_t rows, int64_t columns, int64_t k) {
  return triangle_indices("triu_indices", rows, columns, k, true);
}

Array diag(const Array& array, int64_t k) {
  if (array.ndim() == 2) return diagonal(array, k);
  if (array.ndim() != 1) {
    fail<ValueError>("diag: needs a vector or a matrix, not shape {}", to_string(array.shape()));
  }
  const int64_t side =
      array.size() + std::abs(std::clamp<int64_t>(k, -kFarthestDiagonal, kFarthestDiagonal));
  Array result({side, side}, array.dtype(), array.device());
  engine::copy("diag", result, 0);
  engine::copy("diag", diagonal(result, k), array);
  return result;
}

void fill_diagonal(const Array& array, const Operand& values, bool wraps) {
  const Dims& shape = array.shape();
  if (array.ndim() < 2 || (array.ndim() > 2 && shape != Dims::filled(array.ndim(), shape[0]))) {
    fail<ValueError>("fill_diagonal: needs a matrix, or more axes of one length, not shape {}",
                     to_string(shape));
  }
  if (array.size() == 0 || (values.array() != nullptr && values.array()->size() == 0)) return;
  int64_t step = 0;
  for (const int64_t stride : array.strides()) step += stride;
  // Whole diagonals, each with its gap, and then a last one that may be short.
  const int64_t period = shape[1] + 1, whole = wraps ? shape[0] / period : 0;
  const int64_t rest = std::min(shape[0] - whole * period, shape[1]);
  const int64_t block_step = period * array.strides()[0];
  Operand source = cycled(values, whole * shape[1] + rest);
  if (whole > 0 && source.array() != nullptr) source = copy(*source.array());  // it may overlap
  const auto write = [&](const Array& target, int64_t first) {
    const Array* all = source.array();
    const bool is_one = all == nullptr || all->size() == 1;
    copyto(target, is_one ? source : reshape(narrow(*all, 0, first, target.size()), target.shape()),
           Casting::kUnsafe);
  };
  write(array.view({whole, shape[1]}, {block_step, step}, array.offset()), 0);
  write(array.view({rest}, {step}, array.offset() + whole * block_step), whole * shape[1]);
}

}  // namespace clarray
