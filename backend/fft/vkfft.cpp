#include "fft/vkfft.h"

// clang-tidy would spend minutes in VkFFT's header.
#if defined(CLARRAY_HAS_VKFFT) && !defined(__clang_analyzer__)

#include <algorithm>
#include <clocale>
#include <exception>
#include <mutex>
#include <utility>

#include "clarray/error.h"
#include "runtime/context.h"
#include "runtime/discovery.h"
#include "runtime/fork.h"
#include "runtime/interpreter.h"
#include "runtime/status.h"

namespace clarray::fft {
namespace {

// The most that GPUs have, on which VkFFT is tested. A CPU's driver reports far more.
constexpr cl_ulong kMostLocalMemory = 64 << 10;

// What stands between VkFFT and OpenCL while this thread is in a call to it. VkFFT takes no limits
// from its caller, drops status codes, prints failed builds, and saves binaries as C strings.
struct Calls {
  Calls() { current = this; }
  Calls(const Calls&) = delete;
  ~Calls() { current = nullptr; }

  // Exceptions must not pass through VkFFT, so the first waits in `failure`.
  template <typename Function>
  static cl_int attempt(Function function) noexcept {
    try {
      function();
      return CL_SUCCESS;
    } catch (...) {
      if (!current->failure) current->failure = std::current_exception();
      return CL_INVALID_OPERATION;
    }
  }

  static cl_int get_device_info(cl_device_id device, cl_device_info what, size_t bytes, void* value,
                                size_t* written) {
    const cl_int status = clGetDeviceInfo(device, what, bytes, value, written);
    if (status != CL_SUCCESS) return status;
    if (what == CL_DEVICE_LOCAL_MEM_SIZE) {
      *static_cast<cl_ulong*>(value) = std::min(*static_cast<cl_ulong*>(value), kMostLocalMemory);
    } else if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE || what == CL_DEVICE_MAX_WORK_ITEM_SIZES) {
      auto* sizes = static_cast<size_t*>(value);
      for (size_t n = 0; n < bytes / sizeof(size_t); ++n) {
        sizes[n] = std::min(sizes[n], current->largest_group);
      }
    }
    return status;
  }

  // The program is built already.
  static cl_program create_program(cl_context, cl_uint, const char** source, const size_t* length,
                                   cl_int* status) {
    cl::Program program;
    *status = attempt([&] { program = current->programs->get(std::string(*source, *length)); });
    return std::exchange(program(), nullptr);
  }

  static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* data,
                              cl_int* status) {
    cl_mem buffer = clCreateBuffer(context, flags, bytes, data, status);
    if (runtime::is_out_of_memory(*status)) note(*status, "VkFFT's clCreateBuffer");
    return buffer;
  }

  static cl_int note(cl_int status, std::string_view call) {
    return attempt([&] { runtime::check(status, call); });
  }

  static inline thread_local Calls* current = nullptr;
  runtime::ProgramCache* programs = nullptr;
  size_t largest_group = 1;
  std::exception_ptr failure;
};

}  // namespace
}  // namespace clarray::fft

#define VKFFT_BACKEND 3  // OpenCL
#define clGetDeviceInfo clarray::fft::Calls::get_device_info
#define clCreateProgramWithSource clarray::fft::Calls::create_program
#define clBuildProgram(...) CL_SUCCESS
#define clCreateBuffer clarray::fft::Calls::create_buffer
#define clEnqueueNDRangeKernel(...) \
  clarray::fft::Calls::note(clEnqueueNDRangeKernel(__VA_ARGS__), "VkFFT's clEnqueueNDRangeKernel")
#define setlocale(...) nullptr  // VkFFT 1.2 restores the locale from a name that has been freed
#include <vkFFT.h>
#undef setlocale

namespace clarray::fft {
namespace {

// VkFFT prints its constants with sprintf, which must not write decimal commas.
class DecimalPoints {
 public:
  DecimalPoints() {
    if (std::string_view(std::localeconv()->decimal_point) == ".") return;
    previous_ = std::setlocale(LC_NUMERIC, nullptr);
    std::setlocale(LC_NUMERIC, "C");
  }
  ~DecimalPoints() {
    if (!previous_.empty()) std::setlocale(LC_NUMERIC, previous_.c_str());
  }

 private:
  static inline std::mutex mutex_;
  std::lock_guard<std::mutex> lock_{mutex_};
  std::string previous_;
};

// VkFFT keeps the addresses of the members that it is given.
class Application : public VkFftPlan {
 public:
  Application(const Problem& problem, int device, size_t largest_group)
      : direction_(problem.direction),
        input_bytes_(problem.before * problem.length * problem.after *
                     itemsize(problem.is_real ? real_dtype(problem.dtype) : problem.dtype)),
        bytes_(problem.before * problem.terms() * problem.after * itemsize(problem.dtype)) {
    runtime::Context& context = runtime::Context::of(device);
    device_ = runtime::device_handle(context.info());
    context_ = context.handle().get();
    // The device's own cache would keep the programs in memory after their plan has gone.
    runtime::ProgramCache programs(context.handle(), cl::Device(device_, true), context.info(),
                                   runtime::BinaryStore(runtime::BinaryStore::default_folder()));
    const runtime::Blocking blocking;
    const DecimalPoints decimal_points;
    Calls calls;
    calls.programs = &programs;
    calls.largest_group = largest_group;
    is_made_ = initializeVkFFT(&application_, configuration(problem)) == VKFFT_SUCCESS;
    if (!is_made_ && calls.failure) std::rethrow_exception(calls.failure);
    // Its "no limit" is 2^64 - 1, which it would cast from a double that no integer holds.
    for (auto& most : application_.configuration.maxComputeWorkGroupCount) {
      most = std::min<uint64_t>(most, uint64_t{1} << 62);
    }
    // Only now is the size of its scratch buffer known. Each call gets one from the pool instead.
    if (cl_mem* own = scratch_slot()) clReleaseMemObject(std::exchange(*own, nullptr));
  }

  ~Application() override {
    if (is_made_) deleteVkFFT(&application_);
  }

  bool is_made() const { return is_made_; }

  int64_t scratch_bytes() const override {
    return scratch_slot() ? static_cast<int64_t>(application_.configuration.tempBufferSize[0]) : 0;
  }

  void enqueue(cl_command_queue queue, cl_mem input, cl_mem output, cl_mem scratch) override {
    input_ = input;
    output_ = output;
    cl_mem* const slot = scratch_slot();
    if (slot != nullptr) *slot = scratch;
    VkFFTLaunchParams launch{};
    launch.commandQueue = &queue;
    Calls calls;
    const VkFFTResult result = VkFFTAppend(&application_, static_cast<int>(direction_), &launch);
    if (slot != nullptr) *slot = nullptr;
    if (calls.failure) std::rethrow_exception(calls.failure);
    if (result != VKFFT_SUCCESS) runtime::throw_status(CL_INVALID_KERNEL_ARGS, "VkFFTAppend");
  }

 private:
  VkFFTConfiguration configuration(const Problem& problem) {
    VkFFTConfiguration wanted{};
    const bool is_strided = problem.after > 1;
    wanted.FFTdim = is_strided ? 2 : 1;
    wanted.size[0] = problem.after;
    wanted.size[wanted.FFTdim - 1] = problem.length;
    wanted.omitDimension[0] = is_strided;
    wanted.numberBatches = problem.before;
    wanted.doublePrecision = problem.dtype == Dtype::kComplex128;
    wanted.makeForwardPlanOnly = direction_ == Direction::kForward;
    wanted.makeInversePlanOnly = direction_ == Direction::kInverse;
    wanted.normalize = problem.divides;
    wanted.performR2C = problem.is_real;
    wanted.disableMergeSequencesR2C = 1;  // or a row's NaN or rounding errors reach the next row
    wanted.useLUT = 1;                    // or it calls native_sin, which has no bound on its error
    wanted.useUint64 = bytes_ >= uint64_t{1} << 32;  // with room for Bluestein's padding
    wanted.device = &device_;
    wanted.context = &context_;
    wanted.isInputFormatted = 1;  // which means out of place
    wanted.inputBuffer = &input_;
    wanted.buffer = &output_;
    wanted.inputBufferSize = &input_bytes_;
    wanted.bufferSize = &bytes_;
    wanted.inputBufferStride[0] = wanted.size[0];
    return wanted;
  }

  cl_mem* scratch_slot() const {
    const VkFFTConfiguration& chosen = application_.configuration;
    return is_made_ && chosen.allocateTempBuffer ? chosen.tempBuffer : nullptr;
  }

  Direction direction_;
  uint64_t input_bytes_, bytes_;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_mem input_ = nullptr, output_ = nullptr;
  VkFFTApplication application_{};
  bool is_made_ = false;  // if not, VkFFT has freed all that it took
};

}  // namespace

std::shared_ptr<VkFftPlan> VkFftPlan::make(const Problem& problem, int device,
                                           size_t largest_group) {
  const auto plan = runtime::share_handles<Application>(problem, device, largest_group);
  return plan->is_made() ? plan : nullptr;
}

}  // namespace clarray::fft

#else

namespace clarray::fft {

std::shared_ptr<VkFftPlan> VkFftPlan::make(const Problem&, int, size_t) { return nullptr; }

}  // namespace clarray::fft

#endif
