#include "blas/matrices.h"

#include <fmt/core.h>

#include "blas/core.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "dialect/spelling.h"
#include "engine/command.h"
#include "ops/reduction.h"
#include "runtime/kernel_files.h"

namespace clarray::blas {
namespace {

using fmt::format;

// How kernels/products/matrices.cl reads operand 0, which is A, or operand 1.
class Reader {
 public:
  Reader(const Array& array, int operand, Dtype product, const Tile& tile)
      : operand_(operand),
        dtype_(array.dtype()),
        product_(product),
        is_aligned_(tile.family == Family::kTiles) {
    const int line = array.ndim() - 2 + operand, term = array.ndim() - 1 - operand;
    const auto step = [&](int axis) {
      const int64_t stride = std::abs(array.strides()[axis]);
      return array.shape()[axis] == 1 || stride == 0 ? INT64_MAX : stride;
    };
    along_terms_ = step(term) < step(line);
    const int along = along_terms_ ? term : line;
    is_dense_ = array.strides()[along] == 1;
    if (!is_dense_ || dtype_ != product) return;
    width_ = tile.lanes;
    if (!is_aligned_) return;

    int64_t bits = array.offset() | array.shape()[along];
    for (int axis = 0; axis < array.ndim(); ++axis) {
      if (axis != along && array.shape()[axis] > 1) bits |= array.strides()[axis];
    }
    const int for_each_item =
        (operand == 0 ? tile.rows : tile.columns) * tile.depth / tile.group_size;
    while (bits % width_ != 0 || width_ > for_each_item) width_ /= 2;
  }

  std::string name() const {
    return format("{}_{:d}{:d}{}", name_of(dtype_), along_terms_, is_dense_, width_);
  }

  std::string defines() const {
    return format(
        "#define {0}_ALONG_TERMS {1:d}\n#define {0}_IS_DENSE {2:d}\n#define {0}_WIDTH {3}\n"
        "#define {0}_VECTOR {4}\n#define {0}_READ_ONE(at) ({5})\n#define {0}_READ_MANY(at) ({6})\n",
        "AB"[operand_], along_terms_, is_dense_, width_, vector_type(sum_dtype(product_), width_),
        read(1), read(width_));
  }

 private:
  std::string read(int width) const {
    const Dtype sum = sum_dtype(product_);
    const std::string pointer = format("arg{}", operand_);
    if (width == 1) {
      const std::string value =
          dialect::cast(dialect::load(dtype_, pointer, "at"), dtype_, product_);
      return dialect::cast(value, product_, sum);
    }
    const std::string vector =
        is_aligned_ ? dialect::load_vector(dtype_, width, pointer, "at")
                    : format("vload{}{}(0, {} + (at))", dtype_ == Dtype::kFloat16 ? "_half" : "",
                             width, pointer);
    return is_float(dtype_) ? vector : format("convert_{}({})", vector_type(sum, width), vector);
  }

  int operand_;
  Dtype dtype_, product_;
  bool is_aligned_;  // the core takes only aligned vectors
  bool along_terms_, is_dense_;
  int width_ = 1;
};

Array multiply_slab(const Array& a, const Array& b, Dtype dtype, Dtype stored, const Dims& shape,
                    const Choice& choice) {
  const int batch_axes = a.ndim() - 2;
  const Reader x(a, 0, dtype, choice.tile), y(b, 1, dtype, choice.tile);
  const Loader loader{a, b, sizes_of(a, b),
                      format("matrices{}_{}_{}", batch_axes, x.name(), y.name()), [&] {
                        return format("#define BATCH_AXES {}\n{}{}{}", batch_axes, x.defines(),
                                      y.defines(), runtime::kernel_file("products/matrices.cl"));
                      }};
  return run_core("matmul", loader, shape, dtype, stored, choice);
}

}  // namespace

Sizes sizes_of(const Array& a, const Array& b) {
  const int rows_axis = a.ndim() - 2;
  return {a.shape().slice(0, rows_axis).product(), a.shape()[rows_axis], b.shape().back(),
          a.shape().back()};
}

Array multiply_on_core(const Array& a, const Array& b, Dtype dtype, const Dims& shape,
                       const Choice& choice) {
  const int64_t terms = a.shape().back(), slab = choice.cut.slab;
  if (terms <= slab) return multiply_slab(a, b, dtype, dtype, shape, choice);

  const Dtype stored = ops::widened(dtype);
  const auto part = [&](int64_t first) {
    const int64_t count = std::min(slab, terms - first);
    return multiply_slab(narrow(a, -1, first, count), narrow(b, -2, first, count), dtype, stored,
                         shape, choice);
  };
  const Array total = part(0);
  for (int64_t first = slab; first < terms; first += slab) total += part(first);
  return stored == dtype ? total : engine::copy_as(total, dtype);
}

}  // namespace clarray::blas
