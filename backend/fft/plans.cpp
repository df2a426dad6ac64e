#include "fft/plans.h"

#include <fmt/core.h>

#include <cmath>
#include <list>
#include <mutex>

#include "array/float_limits.h"
#include "clarray/complex.h"
#include "clarray/error.h"
#include "clarray/fusion.h"
#include "clarray/manipulation.h"
#include "clarray/reduction.h"
#include "clarray/transfer.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "engine/capture/recording.h"
#include "engine/command.h"
#include "runtime/context.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray::fft {
namespace {

using PlanPtr = std::shared_ptr<VkFftPlan>;

// A plan holds kernels and tables, which may be a few times the size of one signal.
constexpr size_t kMostPlans = 32;

// A driver may refuse a group that it reported, for lack of registers. VkFFT needs the smallest.
constexpr size_t kLargestGroup = 1024, kSmallestGroup = 64;

// VkFFT 1.2 plans a transform even for the axis that it skips, which is costly if that is long.
constexpr int64_t kLongestSkippedAxis = 8192;

// For the trial, in rounding errors of a typical element. Right results have a few dozen at most.
constexpr double kTolerance = 512;

constexpr double kStepsPerButterfly = 4;

Array run(const PlanPtr& plan, const Problem& problem, const Array& array) {
  const bool suits = array.offset() == 0 && array.is_c_contiguous();
  const Array input = suits ? array : engine::copy_as(array, array.dtype());
  Dims shape = array.shape();
  if (problem.is_real) shape.back() = problem.terms();
  const Array output(shape, problem.dtype, array.device());
  const Array scratch({plan->scratch_bytes()}, Dtype::kUInt8, array.device());
  const auto enqueue = [plan](runtime::Queue& queue, const engine::Buffers& buffers) {
    plan->enqueue(queue.handle().get(), buffers[0], buffers[1], buffers[2]);
  };
  const auto constants = [problem] {
    return fmt::format("{} {} {} {} {}", problem.before, problem.length, problem.after,
                       static_cast<int>(problem.direction), problem.divides);
  };
  const double steps =
      kStepsPerButterfly * static_cast<double>(array.size()) * std::log2(problem.length);
  engine::submit("fft",
                 engine::OpaqueCommand{{input}, {output, scratch}, enqueue, steps, constants});
  return output;
}

// Its elements have size one, and its spectrum is about as level and has no symmetry.
Array sweep(int64_t count, Dtype dtype, int device) {
  return chirp(count, 2 * count + 1, Direction::kInverse, dtype, device);
}

// VkFFT's buffers are not the pool's, so the pool may have to make room for them.
PlanPtr make_with_room(const Problem& problem, int device, size_t largest_group) {
  try {
    return VkFftPlan::make(problem, device, largest_group);
  } catch (const OutOfMemoryError&) {
    runtime::Context::of(device).reclaim_memory();
    return VkFftPlan::make(problem, device, largest_group);
  }
}

PlanPtr make_plan(const Problem& problem, int device) {
  const engine::Unrecorded unrecorded;
  flush(device);  // or the failure of an earlier op would be taken for VkFFT's, and go unreported
  const DeviceInfo& info = devices()[device];
  const size_t limit = std::min({kLargestGroup, info.max_work_group_size,
                                 info.max_work_item_sizes[0], info.max_work_item_sizes[1]});
  for (size_t group = limit; group >= kSmallestGroup; group /= 2) {
    try {
      PlanPtr plan = make_with_room(problem, device, group);
      return plan && passes_trial(plan, problem, device) ? plan : nullptr;
    } catch (const CompileError&) {
      break;
    } catch (const DeviceError& error) {
      if (!runtime::is_refused_group(error.status) && error.status != CL_OUT_OF_RESOURCES) throw;
    }
  }
  return nullptr;
}

// The latest first. A null plan records that there is none.
class PlanCache {
 public:
  explicit PlanCache(int device) : device_(device) {}

  // Making a plan waits for the device, so no lock is held meanwhile.
  PlanPtr get(const Problem& problem) {
    std::unique_lock lock(mutex_);
    for (auto entry = plans_.begin(); entry != plans_.end(); ++entry) {
      if (entry->first.tied() != problem.tied()) continue;
      plans_.splice(plans_.begin(), plans_, entry);
      return entry->second;
    }
    lock.unlock();
    PlanPtr plan = make_plan(problem, device_);
    lock.lock();
    plans_.emplace_front(problem, plan);
    if (plans_.size() > kMostPlans) plans_.pop_back();
    return plan;
  }

 private:
  int device_;
  std::mutex mutex_;
  std::list<std::pair<Problem, PlanPtr>> plans_;
};

}  // namespace

bool passes_trial(const PlanPtr& plan, const Problem& problem, int device) {
  const auto [before, length, after, dtype, direction, divides, is_real] = problem;
  const Array signal = sweep(length, dtype, device);
  Array factors = reshape(sweep(before * after, dtype, device), {before, 1, after});
  Array input = reshape(signal, {length, 1});
  if (is_real) {
    engine::copy("fft", imag(signal), 0);
    factors = reshape(real(factors) + 2, {before, 1});
    input = real(signal);
  }
  Array spectrum = narrow(transform_in_passes(signal, direction), 0, 0, problem.terms());
  if (!is_real) spectrum = expand_dims(spectrum, {1});
  const Array errors = run(plan, problem, factors * input);
  if (divides) errors *= length;
  errors -= factors * spectrum;
  const double epsilon = limits_of(dtype).epsilon;
  const Array is_right = absolute(errors) <= kTolerance * epsilon * std::sqrt(length);
  bool all_are_right = false;
  download(all(is_right), &all_are_right);
  return all_are_right;
}

std::optional<Array> transform_on_vkfft(const Problem& problem, const Array& array) {
  if (problem.after > kLongestSkippedAxis && (problem.after & (problem.after - 1)) != 0) {
    return std::nullopt;
  }
  const PlanPtr plan = runtime::per_device<PlanCache>(array.device()).get(problem);
  return plan ? std::optional(run(plan, problem, array)) : std::nullopt;
}

}  // namespace clarray::fft
