#include "clarray/diagonals.h"
#include "clarray/reduction.h"
#include "clarray/transfer.h"
#include "clarray/ufunc.h"
#include "linalg/diagonalise.h"
#include "linalg/stacks.h"
#include "runtime/arithmetic.h"
#include "runtime/fail.h"

namespace clarray::linalg {
namespace {

// Three such matrices fit the 32 KB of local memory that OpenCL promises.
int64_t most_rows(Dtype dtype) { return itemsize(dtype) <= 8 ? 32 : 16; }
constexpr int64_t kPairs = 64;

// Most matrices take under ten.
constexpr int kMostSweeps = 50, kUsualSweeps = 10;

// sides[0] a sides[-1]' = `rotated`, in which a Hermitian matrix has one side and any other two.
struct Rotation {
  Array rotated, sides;
};

Rotation rotate_in_groups(const Array& stack, bool is_hermitian, int sweeps,
                          bool is_across = false) {
  const Dtype dtype = stack.dtype();
  const int device = stack.device();
  const int64_t matrices = stack.shape()[0], n = rows_of(stack);
  const Array rotated(stack.shape(), dtype, device);
  const Array sides(Dims{count_sides(is_hermitian)} + stack.shape(), dtype, device);
  if (stack.size() == 0) return {rotated, sides};
  const int64_t cells = most_rows(dtype) * (most_rows(dtype) + 1);
  const int64_t in_group = std::min({cells / (n * (n | 1)), kPairs / ceil_divide(n, 2),
                                     ceil_divide(matrices, devices()[device].compute_units)});
  const KernelFile file{
      "jacobi",
      ops::flag(is_hermitian),
      {{dtype, Passing::kRawInput}, {dtype, Passing::kRawOutput}, {dtype, Passing::kRawOutput}},
      {{"IS_HERMITIAN", ops::flag(is_hermitian)},
       {"CELLS", std::to_string(cells)},
       {"PAIRS", std::to_string(kPairs)}}};
  const Dims& steps = stack.strides();
  const auto work = static_cast<double>(stack.size() * 8 * n * std::min(sweeps, kUsualSweeps));
  ops::with_team(device, "jacobi", [&](ops::Team team) {
    const int64_t line = std::min<int64_t>(power_of_two_ceil(n), team.size);
    run_groups(file, team, ceil_divide(matrices, in_group), {memory_of(stack), rotated, sides},
               {{matrices, stack.offset() - extent_of(stack).first, steps[0], steps[1], steps[2], n,
                 sweeps, in_group, line, is_across ? 1 : 0},
                0,
                work});
  });
  return {rotated, sides};
}

// In larger matrices, blocks of rows pair off as single rows do. One kernel takes a sweep over each
// pair's tile on the diagonal, and another carries its rotations to the rest. Pairs are always
// neighbours, since the blocks move round between steps. Zeros pad the matrix, and stay apart.
class BlockRotation {
 public:
  BlockRotation(const Array& stack, bool is_hermitian, bool needs_sides)
      : is_hermitian_(is_hermitian),
        matrices_(stack.shape()[0]),
        n_(rows_of(stack)),
        tile_(most_rows(stack.dtype())),
        padded_(round_up(n_, tile_)),
        sides_(needs_sides ? count_sides(is_hermitian) : 0),
        layers_({1 + sides_, matrices_, padded_ + 1, padded_}, stack.dtype(), stack.device()) {
    engine::copy("jacobi", layers_, 0);
    engine::copy("jacobi", unpadded(0, 1),
                 is_hermitian ? tril(stack) + adjoint(tril(stack, -1)) : stack);
    if (needs_sides) engine::copy("jacobi", diagonals(unpadded(1, sides_)), 1);
  }

  Rotation run(std::string_view op) {
    int sweeps = 0;
    do {
      if (++sweeps > kMostSweeps) {
        fail<LinAlgError>("{}: did not converge, for matrices of {} rows", op, n_);
      }
      // The rows within a block need to meet only once in a sweep.
      for (int64_t step = 1; step < 2 * padded_ / tile_; ++step) take_step(step > 1);
    } while (!is_diagonal());
    return {to_stack(unpadded(0, 1)), unpadded(1, sides_)};
  }

 private:
  Array unpadded(int64_t first_layer, int64_t count) const {
    return narrow(narrow(narrow(layers_, 0, first_layer, count), 2, 0, n_), 3, 0, n_);
  }

  void take_step(bool is_across) {
    const Dtype dtype = layers_.dtype();
    const int64_t tiles = padded_ / tile_;
    // The spare row of each matrix spaces these evenly.
    const Array on_diagonal =
        layers_.view({matrices_ * tiles, tile_, tile_}, {tile_ * (padded_ + 1), padded_, 1}, 0);
    const Rotation found = rotate_in_groups(on_diagonal, is_hermitian_, 1, is_across);
    const Array next(layers_.shape(), dtype, layers_.device());
    KernelFile file{"carry", "", {}, {{"SIDE", std::to_string(tile_)}}};
    file.parameters.assign(3, {dtype, Passing::kRawInput});
    file.parameters.push_back({dtype, Passing::kRawOutput});
    ops::with_team(next.device(), "carry", [&](ops::Team team) {
      run_groups(file, team, (1 + sides_) * matrices_ * tiles * tiles,
                 {layers_, found.rotated, found.sides, next},
                 {{matrices_, padded_, count_sides(is_hermitian_) - 1},
                  0,
                  static_cast<double>(next.size() * 2 * tile_)});
    });
    layers_ = next;
  }

  // A matrix with NaN counts as finished, since a sweep has spread it.
  bool is_diagonal() const {
    const Array sizes = absolute(to_stack(unpadded(0, 1)));
    const Array largest = max(diagonals(sizes), {Dims{1}});
    engine::copy("jacobi", diagonals(sizes), 0);
    const FloatLimits limits = limits_of(sizes.dtype());
    const Array is_left =
        max(sizes, {Dims{1, 2}}) > (largest + 4 * limits.smallest) * (2 * limits.epsilon);
    bool any_is_left = false;
    download(any(is_left), &any_is_left);
    return !any_is_left;
  }

  bool is_hermitian_;
  int64_t matrices_, n_, tile_, padded_, sides_;
  Array layers_;  // as kernels/linalg/carry.cl has them
};

}  // namespace

Diagonalised diagonalise_by_jacobi(std::string_view op, const Array& stack, bool is_hermitian,
                                   bool needs_sides) {
  const Rotation rotation = rows_of(stack) <= most_rows(stack.dtype()) || stack.size() == 0
                                ? rotate_in_groups(stack, is_hermitian, kMostSweeps)
                                : BlockRotation(stack, is_hermitian, needs_sides).run(op);
  return {diagonals(rotation.rotated), rotation.sides};
}

}  // namespace clarray::linalg
