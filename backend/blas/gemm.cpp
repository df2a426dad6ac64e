#include "blas/gemm.h"

#include <fmt/core.h>

#include "array/layout.h"
#include "blas/clblast_gemm.h"
#include "blas/complex_gemm.h"
#include "blas/core.h"
#include "clarray/manipulation.h"
#include "clarray/views.h"
#include "engine/command.h"
#include "engine/tuning.h"
#include "ops/reduction.h"
#include "ops/refusal.h"
#include "runtime/status.h"

namespace clarray::blas {
namespace {

constexpr int64_t kReadsWorthACopy = 16;

// A reduction takes about as long over a term as memory takes over this many bytes. A CPU cannot
// vectorise one whose rows are short.
constexpr double kBytesForEachTerm = 2, kCpuBytesForEachTerm = 16;
constexpr int64_t kWidestForReduction = 8;

Dims batch_shape(const Array& matrices) { return matrices.shape().slice(0, matrices.ndim() - 2); }
Dims last_two(const Dims& dims) { return dims.slice(dims.size() - 2, dims.size()); }

// Takes any dtype, size and layout, and reads a matrix times a vector at the memory's speed.
void multiply_by_reduction(const Array& a, const Array& b, const Array& c) {
  // A row that is read many times repays being made contiguous.
  const auto rows = [](const Array& matrices, int64_t reads) {
    const bool strided = matrices.strides().back() != 1 && matrices.shape().back() > 1;
    return strided && reads >= kReadsWorthACopy ? engine::copy_as(matrices, matrices.dtype())
                                                : matrices;
  };
  const Dims sides = last_two(c.shape());
  ops::sum_products(expand_dims(rows(a, sides[1]), {-2}),
                    expand_dims(rows(swapaxes(b, -1, -2), sides[0]), {-3}), c.dtype(), c);
}

// The operands broadcast to one batch shape, on as few axes as their strides allow.
struct Stacks {
  static Stacks of(const Array& a, const Array& b, const Dims& shape) {
    const Dims batch = shape.slice(0, shape.size() - 2);
    Layout layout{batch};
    for (const Array* array : {&a, &b}) {
      layout.strides.push_back(
          broadcast_strides(*array, batch + last_two(array->shape())).slice(0, batch.size()));
    }
    layout.merge_axes();
    const auto stack = [&](const Array& array, const Dims& strides) {
      return array.view(layout.shape + last_two(array.shape()), strides + last_two(array.strides()),
                        array.offset());
    };
    Stacks stacks{stack(a, layout.strides[0]), stack(b, layout.strides[1]), shape};
    stacks.stack_rows();
    return stacks;
  }

  // A stack of matrices times one matrix is one tall product, if the stack's rows are evenly
  // spaced.
  void stack_rows() {
    if (a.ndim() != 3 || a.shape()[0] == 1 || b.strides()[0] != 0) return;
    const Dims tall{1, a.shape()[0] * a.shape()[1], a.shape()[2]};
    if (!reshaped_strides(a, tall)) return;
    a = reshape(a, tall);
    b = narrow(b, 0, 0, 1);
  }

  Array multiply(Dtype dtype, const Choice& choice) const {
    engine::check_precision("matmul", dtype, a.device());
    if (choice.tile.is_clblast()) return reshape(multiply_on_clblast(a, b, choice.tile), shape);
    Array c(shape, dtype, a.device());
    run_core("matmul", {Factor::of_rows(a), Factor::of_columns(b), dtype, c}, choice);
    return c;
  }

  Array a, b;
  Dims shape;  // of the result
};

Dims result_shape(const Array& a, const Array& b) {
  return broadcast_shapes("matmul", batch_shape(a), batch_shape(b)) +
         Dims{a.shape()[a.ndim() - 2], b.shape().back()};
}

// Tiny matrices leave most of a tile idle.
bool is_reduction_faster(const Sizes& sizes, const Cut& cut, int device) {
  const engine::Tuning& tuning = engine::tuning_of(device);
  const double bytes =
      sizes.steps() * (tuning.loops_in_runs ? kCpuBytesForEachTerm : kBytesForEachTerm);
  return std::min(sizes.rows, sizes.columns) <= kWidestForReduction &&
         bytes / tuning.bytes_per_second + 2 * tuning.launch_seconds < cut.seconds;
}

// None if the reduction is to serve, as it does once the driver has refused every tile.
std::optional<Array> multiply_in_tiles(const Stacks& stacks, Dtype dtype) {
  const int device = stacks.a.device();
  const Sizes sizes = sizes_of(stacks.a, stacks.b);
  if (std::min({sizes.rows, sizes.columns, sizes.terms}) == 1) return std::nullopt;
  const bool may_use_clblast = suits_clblast(stacks.a, dtype) && suits_clblast(stacks.b, dtype) &&
                               sizes.outputs() < INT32_MAX;
  TableInUse& table = TableInUse::of(device);
  for (std::string refusal;;) {
    const std::optional<Choice> choice =
        table.choose(sizes, dtype, may_use_clblast ? Reading::kForClblastToo : Reading::kStrided);
    if (!choice && !refusal.empty()) {
      runtime::warn(fmt::format(
          "the driver refuses every kernel for products of {}, so they will be slow: {}",
          name_of(dtype), refusal));
    }
    if (!choice || is_reduction_faster(sizes, choice->cut, device)) return std::nullopt;
    try {
      return stacks.multiply(dtype, *choice);
    } catch (const Refusal& error) {
      refusal = error.what();
      table.remove(choice->tile, dtype);
    }
  }
}

}  // namespace

Array gemm(const Array& a, const Array& b, Dtype dtype) {
  const Dims shape = result_shape(a, b);
  if (checked_size(shape, dtype) > 0 && a.shape().back() > 0) {
    if (!is_complex(dtype)) {
      if (std::optional<Array> c = multiply_in_tiles(Stacks::of(a, b, shape), dtype)) return *c;
    } else if (std::min({shape[shape.size() - 2], shape.back(), a.shape().back()}) > 1) {
      return complex_gemm(a, b, dtype);
    }
  }
  Array c(shape, dtype, a.device());
  multiply_by_reduction(a, b, c);
  return c;
}

Array gemm(const Array& a, const Array& b, Dtype dtype, const Choice& choice) {
  return Stacks::of(a, b, result_shape(a, b)).multiply(dtype, choice);
}

}  // namespace clarray::blas
