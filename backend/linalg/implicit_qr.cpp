#include <fmt/core.h>

#include "clarray/creation.h"
#include "clarray/manipulation.h"
#include "dialect/spelling.h"
#include "linalg/diagonalise.h"
#include "linalg/householder.h"
#include "linalg/stacks.h"
#include "ops/on_device.h"
#include "runtime/arithmetic.h"

namespace clarray::linalg {
namespace {

// The real numbers in the kernels' vectors.
constexpr int64_t kLanes = 16;

// Rotating fewer real columns than this takes less time than finding the angles again.
constexpr int64_t kNarrowestStrip = 128;

KernelFile file_of(std::string_view name, Dtype dtype, bool is_hermitian) {
  return {name,
          ops::flag(is_hermitian),
          {},
          {{"IS_HERMITIAN", ops::flag(is_hermitian)},
           {"IS_COMPLEX", ops::flag(is_complex(dtype))},
           {"V", fmt::format("{}{}", dialect::value_type(real_dtype(dtype)), kLanes)}}};
}

}  // namespace

Diagonalised diagonalise_by_qr(const Array& stack, bool is_hermitian, bool needs_sides) {
  const Dtype dtype = stack.dtype(), real = real_dtype(dtype);
  const int device = stack.device();
  const int64_t matrices = stack.shape()[0], n = rows_of(stack), parts = is_complex(dtype) ? 2 : 1;
  const int64_t pitch = round_up(n, kLanes / parts),
                all_sides = count_sides(is_hermitian) * matrices;
  const auto square = [n](const Array& padded) { return part(padded, {0, n}, {0, n}); };
  const auto steps = static_cast<double>(4 * stack.size() * n);

  const ops::OnDevice on_device(device);
  const Array work = zeros({matrices, n + 2, pitch}, dtype);
  const Array vectors = zeros({all_sides, n, pitch}, dtype), taus = zeros({all_sides, n}, dtype);
  const Array bands({matrices, 2 * n + 1}, real, device);
  engine::copy("linalg", square(work), stack);
  KernelFile condense = file_of("condense", dtype, is_hermitian);
  condense.follows = "reflection";
  condense.parameters.assign(3, {dtype, Passing::kRawOutput});
  condense.parameters.push_back({real, Passing::kRawOutput});
  run_alone(condense, matrices, {work, vectors, taus, bands}, {{matrices, n, pitch}, 0, steps});

  const Array sides = identities(needs_sides ? all_sides : 0, n, pitch, dtype, device);
  Reflections{transposed(square(vectors)), taus}.apply(square(sides), true);

  const int64_t columns = needs_sides ? parts * pitch : 0;
  const int64_t cores = ceil_divide(devices()[device].compute_units, matrices);
  const int64_t width = round_up(std::max(ceil_divide(columns, cores), kNarrowestStrip), kLanes);
  const int64_t strips = std::max<int64_t>(ceil_divide(columns, width), 1);
  const Array values({matrices, n}, dtype, device),
      copies({matrices * strips, 2 * n}, real, device);
  KernelFile chase = file_of("chase", dtype, is_hermitian);
  chase.parameters = {{dtype, Passing::kRawOutput},
                      {real, Passing::kRawInput},
                      {real, Passing::kRawOutput},
                      {dtype, Passing::kRawOutput}};
  run_alone(chase, matrices * strips, {values, bands, copies, sides},
            {{matrices, n, columns, strips, width}, 0, steps});
  return {values, reshape(square(sides), {sides.shape()[0] / matrices, matrices, n, n})};
}

}  // namespace clarray::linalg
