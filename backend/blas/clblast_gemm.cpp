#include "blas/clblast_gemm.h"

#include <clblast.h>

#include <array>
#include <mutex>
#include <unordered_map>

#include "clarray/views.h"
#include "engine/command.h"
#include "runtime/allocation.h"
#include "runtime/context.h"
#include "runtime/fail.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray::blas {
namespace {

using Parameters = std::unordered_map<std::string, size_t>;

// CLBlast puts the batch on a grid axis that GPUs limit to 65,535.
constexpr int64_t kLargestBatch = 32768;

// The most by which CLBlast rounds up a size.
constexpr int64_t kMostPadding = 256;

// CLBlast's caches are process-wide, and not safe to fill from two threads.
std::mutex clblast_mutex;

void check(clblast::StatusCode code, std::string_view call) {
  const auto status = static_cast<int>(code);
  if (status > static_cast<int>(clblast::StatusCode::kInsufficientMemoryY)) {
    return runtime::check(status, call);  // an OpenCL code
  }
  throw DeviceError(fmt::format("{} failed with CLBlast status {}: update CLBlast and the OpenCL "
                                "driver, or choose another device with CLARRAY_DEVICE",
                                call, status),
                    status);
}

Parameters parameters_of(cl_device_id device, const std::string& kernel,
                         clblast::Precision precision) {
  Parameters parameters;
  check(clblast::RetrieveParameters(device, kernel, precision, parameters), "RetrieveParameters");
  return parameters;
}

// CLBlast on one device, made safe to use.
class Library {
 public:
  explicit Library(int device) {
    const runtime::Context& context = runtime::Context::of(device);
    cl_device_id handle = runtime::device_handle(context.info());
    const std::lock_guard lock(clblast_mutex);
    prepare(handle, Dtype::kFloat32, clblast::Precision::kSingle);
    if (context.info().fp64) prepare(handle, Dtype::kFloat64, clblast::Precision::kDouble);
  }

  // Whether CLBlast takes its tiled kernel, which works on padded copies, or its direct one.
  bool uses_temporaries(Dtype dtype, int64_t m, int64_t n, int64_t k) const {
    const auto side = static_cast<double>(least_tiled_size_[ordinal(dtype)]);
    return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k) >=
           side * side * side;
  }

 private:
  void prepare(cl_device_id device, Dtype dtype, clblast::Precision precision) {
    // The GEMMK=1 kernel, which CLBlast picks for Apple's and several Intel devices, gives wrong
    // results for some sizes and reports success. This set needs groups of 64 and 8 KB at most.
    if (parameters_of(device, "Xgemm", precision).at("GEMMK") != 0) {
      const Parameters safe = {{"GEMMK", 0}, {"KREG", 1},  {"KWG", 16}, {"KWI", 2},
                               {"MDIMA", 8}, {"MDIMC", 8}, {"MWG", 32}, {"NDIMB", 8},
                               {"NDIMC", 8}, {"NWG", 32},  {"SA", 1},   {"SB", 1},
                               {"STRM", 0},  {"STRN", 0},  {"VWM", 4},  {"VWN", 4}};
      check(clblast::OverrideParameters(device, "Xgemm", precision, safe), "OverrideParameters");
    }
    least_tiled_size_[ordinal(dtype)] =
        parameters_of(device, "GemmRoutine", precision).at("XGEMM_MIN_INDIRECT_SIZE");
  }

  std::array<size_t, kDtypes.size()> least_tiled_size_{};
};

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
    return Matrices{array.allocation().buffer(), static_cast<size_t>(array.offset()),
                    static_cast<size_t>(by_rows ? *by_rows : *by_columns),
                    static_cast<size_t>(steps[0]),
                    by_rows ? clblast::Transpose::kNo : clblast::Transpose::kYes};
  }

  cl_mem buffer;
  size_t offset, pitch, batch_step;
  clblast::Transpose transpose;
};

// It computes transpose(c) = transpose(b) @ transpose(a), so that c needs no transposing copy.
// Beta is zero, and for that CLBlast's GEMM does not read c.
template <typename T>
void submit_gemm(const Array& a, const Array& b, const Array& c, bool tiled) {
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
    const std::lock_guard lock(clblast_mutex);
    check(clblast::GemmTempBufferSize<T>(kLayout, x.transpose, y.transpose, m, n, k, x.offset,
                                         x.pitch, y.offset, y.pitch, z.offset, z.pitch, &queue,
                                         scratch_bytes),
          "GemmTempBufferSize");
  }
  const Array scratch({static_cast<int64_t>(scratch_bytes)}, Dtype::kUInt8, c.device());

  const auto enqueue = [=, temporary = scratch.allocation().buffer()](runtime::Queue& stream) {
    cl_command_queue queue = stream.handle().get();
    const std::lock_guard lock(clblast_mutex);
    if (batch == 1) {
      check(clblast::Gemm<T>(kLayout, x.transpose, y.transpose, m, n, k, 1, x.buffer, x.offset,
                             x.pitch, y.buffer, y.offset, y.pitch, 0, z.buffer, z.offset, z.pitch,
                             &queue, nullptr, temporary),
            "CLBlast's Gemm");
    } else {
      check(clblast::GemmStridedBatched<T>(kLayout, x.transpose, y.transpose, m, n, k, 1, x.buffer,
                                           x.offset, x.pitch, x.batch_step, y.buffer, y.offset,
                                           y.pitch, y.batch_step, 0, z.buffer, z.offset, z.pitch,
                                           z.batch_step, batch, &queue),
            "CLBlast's GemmStridedBatched");
    }
  };
  engine::submit("matmul", engine::OpaqueCommand{{a, b}, {c, scratch}, enqueue});
}

}  // namespace

bool is_blas_layout(const Array& matrices) {
  const Dims batch_steps = matrices.strides().slice(0, matrices.ndim() - 2);
  return Matrices::of(matrices) && std::all_of(batch_steps.begin(), batch_steps.end(),
                                               [](int64_t step) { return step >= 0; });
}

bool fits_clblast(const Array& a, const Array& b, const Array& c) {
  constexpr int64_t kLimit = std::numeric_limits<int32_t>::max();
  int64_t padded = 0;
  for (const Array* array : {&a, &b, &c}) {
    if (extent_of(*array).last >= kLimit) return false;
    const int last = array->ndim() - 1;
    padded += (array->shape()[last - 1] + kMostPadding) * (array->shape()[last] + kMostPadding);
  }
  return padded < kLimit;
}

void clblast_gemm(const Array& a, const Array& b, const Array& c) {
  const bool tiled = runtime::per_device<Library>(c.device())
                         .uses_temporaries(c.dtype(), c.shape()[1], c.shape()[2], a.shape()[2]);
  // The batched routine cannot be given a pooled temporary, so large products go one at a time.
  const int64_t batch = c.shape()[0];
  const int64_t step = tiled ? 1 : kLargestBatch;
  const auto submit = c.dtype() == Dtype::kFloat32 ? submit_gemm<float> : submit_gemm<double>;
  for (int64_t first = 0; first < batch; first += step) {
    const int64_t count = std::min(step, batch - first);
    submit(narrow(a, 0, first, count), narrow(b, 0, first, count), narrow(c, 0, first, count),
           tiled);
  }
}

}  // namespace clarray::blas
