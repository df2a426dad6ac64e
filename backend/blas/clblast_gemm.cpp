#include "blas/clblast_gemm.h"

#include "blas/clblast_parameters.h"
#include "clarray/views.h"
#include "engine/command.h"
#include "runtime/allocation.h"
#include "runtime/context.h"
#include "runtime/interpreter.h"

namespace clarray::blas {
namespace {

// CLBlast puts the batch on a grid axis that GPUs limit to 65,535.
constexpr int64_t kLargestBatch = 32768;

// The most by which CLBlast rounds up a size.
constexpr int64_t kMostPadding = 128;

// The part of the device's memory that CLBlast's temporary may take.
constexpr uint64_t kTemporaryPart = 8;

// The longest inner size on a device that cuts long loops. It allows for 16 steps to a term.
constexpr int64_t kLongestUncutSum = 4096;

// Whether the matrices are rows of contiguous elements, and if so the distance between rows.
std::optional<int64_t> row_pitch(int64_t rows, int64_t columns, int64_t row_step,
                                 int64_t column_step) {
  if (columns > 1 && column_step != 1) return std::nullopt;
  if (rows == 1) return columns;
  return row_step >= columns ? std::optional(row_step) : std::nullopt;
}

// A batch of matrices as column-major CLBlast sees it. To it, rows are the transpose.
struct Matrices {
  static std::optional<Matrices> of(const Array& array) {
    const int last = array.ndim() - 1;
    const Dims& shape = array.shape();
    const Dims& steps = array.strides();
    const auto by_rows = row_pitch(shape[last - 1], shape[last], steps[last - 1], steps[last]);
    const auto by_columns = row_pitch(shape[last], shape[last - 1], steps[last], steps[last - 1]);
    if (!by_rows && !by_columns) return std::nullopt;
    return Matrices{&array.allocation(), static_cast<size_t>(array.offset()),
                    static_cast<size_t>(by_rows ? *by_rows : *by_columns),
                    static_cast<size_t>(steps[0]),
                    by_rows ? clblast::Transpose::kNo : clblast::Transpose::kYes};
  }

  cl_mem buffer() const { return memory->buffer(); }

  const runtime::Allocation* memory;
  size_t offset, pitch, batch_step;
  clblast::Transpose transpose;
};

double multiply_adds(const Array& a, const Array& c) {
  return static_cast<double>(c.size()) * static_cast<double>(a.shape()[2]);
}

// It computes transpose(c) = transpose(b) @ transpose(a), so that c needs no transposing copy.
// Unless it `accumulates`, beta is zero, and for that CLBlast's GEMM does not read c.
template <typename T>
void submit_gemm(const Array& a, const Array& b, const Array& c, bool tiled, bool accumulates) {
  const T beta = accumulates ? 1 : 0;
  constexpr auto kLayout = clblast::Layout::kColMajor;
  const Matrices x = *Matrices::of(b);
  const Matrices y = *Matrices::of(a);
  const Matrices z = *Matrices::of(c);
  const auto batch = static_cast<size_t>(c.shape()[0]);
  const auto m = static_cast<size_t>(c.shape()[2]);
  const auto n = static_cast<size_t>(c.shape()[1]);
  const auto k = static_cast<size_t>(a.shape()[2]);

  size_t scratch_bytes = 0;
  if (tiled) {
    cl_command_queue queue = runtime::Context::of(c.device()).default_queue()->handle().get();
    const std::unique_lock lock = runtime::lock_patiently(clblast_mutex());
    check(clblast::GemmTempBufferSize<T>(kLayout, x.transpose, y.transpose, m, n, k, x.offset,
                                         x.pitch, y.offset, y.pitch, z.offset, z.pitch, &queue,
                                         scratch_bytes),
          "GemmTempBufferSize");
  }
  const Array scratch({static_cast<int64_t>(scratch_bytes)}, Dtype::kUInt8, c.device());

  const auto enqueue = [=](runtime::Queue& stream) {
    cl_command_queue queue = stream.handle().get();
    const std::lock_guard lock(clblast_mutex());
    if (batch == 1) {
      check(clblast::Gemm<T>(kLayout, x.transpose, y.transpose, m, n, k, 1, x.buffer(), x.offset,
                             x.pitch, y.buffer(), y.offset, y.pitch, beta, z.buffer(), z.offset,
                             z.pitch, &queue, nullptr, scratch.allocation().buffer()),
            "CLBlast's Gemm");
    } else {
      check(clblast::GemmStridedBatched<T>(kLayout, x.transpose, y.transpose, m, n, k, 1,
                                           x.buffer(), x.offset, x.pitch, x.batch_step, y.buffer(),
                                           y.offset, y.pitch, y.batch_step, beta, z.buffer(),
                                           z.offset, z.pitch, z.batch_step, batch, &queue),
            "CLBlast's GemmStridedBatched");
    }
  };
  std::optional<runtime::Blocking> compiling;
  if (ClblastParameters::of(c.device()).is_first_call(c.dtype(), batch > 1)) compiling.emplace();
  engine::submit("matmul",
                 engine::OpaqueCommand{{a, b}, {c, scratch}, enqueue, multiply_adds(a, c)});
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
void multiply_in_parts(const Array& a, const Array& b, const Array& c, bool accumulates) {
  const int64_t batch = c.shape()[0], m = c.shape()[1], n = c.shape()[2], k = a.shape()[2];
  const double steps = multiply_adds(a, c);
  const bool tiled =
      ClblastParameters::of(c.device()).is_tiled(c.dtype(), steps / static_cast<double>(batch));
  const bool too_long = steps > engine::steps_per_launch(c.device()) ||
                        (k > kLongestUncutSum && devices()[c.device()].cuts_long_loops);

  // The batched routine cannot be given a pooled temporary, so tiled products go one at a time.
  if (batch > 1 && (tiled || too_long || batch > kLargestBatch)) {
    for (const auto& [first, count] :
         {std::pair(int64_t{0}, batch / 2), {batch / 2, batch - batch / 2}}) {
      multiply_in_parts(narrow(a, 0, first, count), narrow(b, 0, first, count),
                        narrow(c, 0, first, count), accumulates);
    }
    return;
  }
  const int64_t longest = std::max({m, n, k});
  if (longest <= kMostPadding || !(too_long || (tiled && !has_room_for_temporary(a, b, c)))) {
    const auto submit = c.dtype() == Dtype::kFloat32 ? submit_gemm<float> : submit_gemm<double>;
    return submit(a, b, c, tiled, accumulates);
  }
  const int64_t half = (longest / 2 + kMostPadding - 1) / kMostPadding * kMostPadding;
  for (const auto& [first, count] : {std::pair(int64_t{0}, half), {half, longest - half}}) {
    if (longest == m) {
      multiply_in_parts(narrow(a, 1, first, count), b, narrow(c, 1, first, count), accumulates);
    } else if (longest == n) {
      multiply_in_parts(a, narrow(b, 2, first, count), narrow(c, 2, first, count), accumulates);
    } else {
      multiply_in_parts(narrow(a, 2, first, count), narrow(b, 1, first, count), c,
                        accumulates || first > 0);
    }
  }
}

}  // namespace

bool is_blas_layout(const Array& matrices) {
  const Dims batch_steps = matrices.strides().slice(0, matrices.ndim() - 2);
  return Matrices::of(matrices) && std::all_of(batch_steps.begin(), batch_steps.end(),
                                               [](int64_t step) { return step >= 0; });
}

bool fits_clblast(const Array& matrices) {
  return extent_of(matrices).last < std::numeric_limits<int32_t>::max();
}

void clblast_gemm(const Array& a, const Array& b, const Array& c) {
  multiply_in_parts(a, b, c, false);
}

}  // namespace clarray::blas
