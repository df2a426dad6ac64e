#include "blas/clblast_gemm.h"

#include "blas/clblast_parameters.h"
#include "blas/cost.h"
#include "clarray/views.h"
#include "engine/command.h"
#include "runtime/arithmetic.h"
#include "runtime/context.h"
#include "runtime/interpreter.h"

namespace clarray::blas {
namespace {

// The most by which CLBlast rounds up a size.
constexpr int64_t kMostPadding = 128;

// The part of the device's memory that CLBlast's temporary may take.
constexpr uint64_t kTemporaryPart = 8;

// Whether the matrices are rows of contiguous elements, and if so the distance between rows.
std::optional<int64_t> row_pitch(int64_t rows, int64_t columns, int64_t row_step,
                                 int64_t column_step) {
  if (columns > 1 && column_step != 1) return std::nullopt;
  if (rows == 1) return columns;
  return row_step >= columns ? std::optional(row_step) : std::nullopt;
}

// A matrix as column-major CLBlast sees it. To it, rows are the transpose.
struct Matrix {
  static std::optional<Matrix> of(const Array& array) {
    const int last = array.ndim() - 1;
    const Dims& shape = array.shape();
    const Dims& steps = array.strides();
    const auto by_rows = row_pitch(shape[last - 1], shape[last], steps[last - 1], steps[last]);
    const auto by_columns = row_pitch(shape[last], shape[last - 1], steps[last], steps[last - 1]);
    if (!by_rows && !by_columns) return std::nullopt;
    return Matrix{static_cast<size_t>(array.offset()),
                  static_cast<size_t>(by_rows ? *by_rows : *by_columns),
                  by_rows ? clblast::Transpose::kNo : clblast::Transpose::kYes};
  }

  size_t offset, pitch;
  clblast::Transpose transpose;
};

// It computes transpose(c) = transpose(b) @ transpose(a), so that c needs no transposing copy.
// Unless it `accumulates`, beta is zero, and for that CLBlast's GEMM does not read c.
template <typename T>
void submit_gemm(const Array& a, const Array& b, const Array& c, const Tile& tile,
                 bool accumulates) {
  const T beta = accumulates ? 1 : 0;
  constexpr auto kLayout = clblast::Layout::kColMajor;
  const Matrix x = *Matrix::of(b);
  const Matrix y = *Matrix::of(a);
  const Matrix z = *Matrix::of(c);
  const auto m = static_cast<size_t>(c.shape()[2]);
  const auto n = static_cast<size_t>(c.shape()[1]);
  const auto k = static_cast<size_t>(a.shape()[2]);

  size_t scratch_bytes = 0;
  {
    cl_command_queue queue = runtime::Context::of(c.device()).default_queue()->handle().get();
    const std::unique_lock lock = runtime::lock_patiently(clblast_mutex());
    use_clblast_tile(tile, c.device(), c.dtype());
    check(clblast::GemmTempBufferSize<T>(kLayout, x.transpose, y.transpose, m, n, k, x.offset,
                                         x.pitch, y.offset, y.pitch, z.offset, z.pitch, &queue,
                                         scratch_bytes),
          "GemmTempBufferSize");
  }
  const Array scratch({static_cast<int64_t>(scratch_bytes)}, Dtype::kUInt8, c.device());

  const auto enqueue = [=](runtime::Queue& stream, const engine::Buffers& buffers) {
    cl_command_queue queue = stream.handle().get();
    const std::lock_guard lock(clblast_mutex());
    use_clblast_tile(tile, stream.device(), dtype_of<T>());
    check(clblast::Gemm<T>(kLayout, x.transpose, y.transpose, m, n, k, 1, buffers[1], x.offset,
                           x.pitch, buffers[0], y.offset, y.pitch, beta, buffers[2], z.offset,
                           z.pitch, &queue, nullptr, buffers[3]),
          "CLBlast's Gemm");
  };
  const runtime::Blocking blocking;  // a first call compiles for seconds
  engine::submit("matmul", engine::OpaqueCommand{
                               {a, b}, {c, scratch}, enqueue, sizes_of(a, b).steps(), [beta] {
                                 return std::to_string(beta);
                               }});
}

// CLBlast's temporary holds at most a padded copy of each matrix.
bool has_room_for_temporary(const Array& a, const Array& b, const Array& c) {
  uint64_t elements = 0;
  for (const Array* array : {&a, &b, &c}) {
    elements += (array->shape()[1] + kMostPadding) * (array->shape()[2] + kMostPadding);
  }
  const DeviceInfo& device = devices()[c.device()];
  return elements < std::numeric_limits<int32_t>::max() &&
         elements * itemsize(c.dtype()) <=
             std::min(device.max_allocation, device.memory / kTemporaryPart);
}

// Halves a product until each part is a short launch with a small temporary.
void multiply_in_parts(const Array& a, const Array& b, const Array& c, const Tile& tile,
                       bool accumulates) {
  const int64_t m = c.shape()[1], n = c.shape()[2], k = a.shape()[2];
  const bool is_sum_too_long = k > longest_sum(c.device());
  const int64_t longest = is_sum_too_long ? k : std::max({m, n, k});
  const bool is_short =
      !is_sum_too_long && sizes_of(a, b).steps() <= engine::tuning_of(c.device()).steps_per_launch;
  if (longest <= kMostPadding || (is_short && has_room_for_temporary(a, b, c))) {
    const auto submit = c.dtype() == Dtype::kFloat32 ? submit_gemm<float> : submit_gemm<double>;
    return submit(a, b, c, tile, accumulates);
  }
  const int64_t half = round_up(longest / 2, kMostPadding);
  for (const auto& [first, count] : {std::pair(int64_t{0}, half), {half, longest - half}}) {
    if (longest == k) {
      multiply_in_parts(narrow(a, 2, first, count), narrow(b, 1, first, count), c, tile,
                        accumulates || first > 0);
    } else if (longest == m) {
      multiply_in_parts(narrow(a, 1, first, count), b, narrow(c, 1, first, count), tile,
                        accumulates);
    } else {
      multiply_in_parts(a, narrow(b, 2, first, count), narrow(c, 2, first, count), tile,
                        accumulates);
    }
  }
}

}  // namespace

bool suits_clblast(const Array& matrices, Dtype dtype) {
  return matrices.dtype() == dtype && dtype >= Dtype::kFloat32 && matrices.ndim() == 3 &&
         Matrix::of(matrices) && extent_of(matrices).last < std::numeric_limits<int32_t>::max();
}

// The batched routine cannot be given a pooled temporary, so matrices go one at a time.
Array multiply_on_clblast(const Array& a, const Array& b, const Tile& tile) {
  const Array c({a.shape()[0], a.shape()[1], b.shape()[2]}, a.dtype(), a.device());
  for (int64_t n = 0; n < c.shape()[0]; ++n) {
    multiply_in_parts(narrow(a, 0, n, 1), narrow(b, 0, n, 1), narrow(c, 0, n, 1), tile, false);
  }
  return c;
}

}  // namespace clarray::blas
