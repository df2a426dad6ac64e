// Random permutations and choices.
#include <cmath>

#include "clarray/indexing.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/random.h"
#include "clarray/reduction.h"
#include "clarray/scan.h"
#include "clarray/sort.h"
#include "clarray/transfer.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "engine/tuning.h"
#include "ops/builtin.h"
#include "runtime/arithmetic.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

// Feistel's network mixes a smaller grid too slowly.
constexpr int64_t kShortestSide = 8;

// Probabilities count in this unit, as integers. Their running totals are then exact, so that an
// entry of zero is never chosen, nor a small one lost in float32.
constexpr double kUnits = 0x1p62;

// Throws unless `given`, which is `p` in another dtype, is a distribution with at least `distinct`
// outcomes. It reads `total` in the same transfer, and gives it.
int64_t check_probabilities(const Array& p, Dtype given, int64_t distinct, const Array& total) {
  const std::vector<int64_t> facts =
      to_vector<int64_t>(stack({total, sum(p >= 0), sum(p > 0), sum(p) * (kUnits / 0x1p20)}, 0,
                               {std::nullopt, Dtype::kInt64, Casting::kUnsafe}));
  // NumPy's tolerance: the root of the precision.
  const Dtype coarsest = is_float(given) ? std::min(given, p.dtype()) : p.dtype();
  const double tolerance = coarsest == Dtype::kFloat16   ? 0x1p-5
                           : coarsest == Dtype::kFloat32 ? std::sqrt(0x1p-23)
                                                         : 0x1p-26;
  const double whole = static_cast<double>(facts[3]) / (kUnits / 0x1p20);
  if (facts[1] < p.size()) fail<ValueError>("choice: probabilities are not non-negative, or NaN");
  if (std::abs(whole - 1) > tolerance) {
    fail<ValueError>("choice: probabilities do not sum to 1, but to {:.9g}", whole);
  }
  if (facts[2] < distinct) {
    fail<ValueError>("choice: p has fewer non-zero entries than the {} to be chosen", distinct);
  }
  return facts[0];
}

const engine::BodyPtr& permutation_body(bool resumes, bool repeats) {
  return ops::builtin_body(fmt::format("permutation_{:d}{:d}", resumes, repeats), [&] {
    dialect::Body network;
    network.source.append(runtime::kernel_file("philox.cl"))
        .append(runtime::kernel_file("distributions/permutation.cl"));
    network.parameters.assign(4, {Dtype::kUInt64, Passing::kInput});
    network.parameters.insert(network.parameters.end(), 2, {Dtype::kUInt32, Passing::kInput});
    network.parameters.push_back({Dtype::kInt64, resumes ? Passing::kInOut : Passing::kOutput});
    network.uses_index = true;
    network.loops = repeats;
    network.random_key = 0;
    return ops::Recipe{
        Dtype::kInt64, network, {{"RESUMES", ops::flag(resumes)}, {"REPEATS", ops::flag(repeats)}}};
  });
}

}  // namespace

// Each element is worked out alone, so a few from a huge range cost no more than a few.
Array RandomState::draw_distinct(int64_t count, const Dims& shape, int device, int64_t orders) {
  const int64_t rows = std::max(round_up(static_cast<int64_t>(std::sqrt(count)), 2), kShortestSide);
  const int64_t columns = std::max((count - 1) / rows + 1, kShortestSide);
  Array result(shape, Dtype::kInt64, device);
  const int64_t length = result.size() / std::max<int64_t>(orders, 1);
  const auto [key, counter] = advance(orders);
  const std::vector<Operand> operands{key, counter, count, length, rows, columns, result};
  const bool in_two = engine::tuning_of(device).loops_in_runs;
  if (in_two) engine::submit("permutation", {permutation_body(false, false), shape, operands});
  engine::submit("permutation", {permutation_body(in_two, true), shape, operands});
  return result;
}

Array RandomState::permutation(int64_t count) {
  count = std::max<int64_t>(count, 0);
  return draw_distinct(count, {count}, current_device());
}

Array RandomState::permutation(const Array& array) {
  if (array.ndim() == 0) fail<IndexError>("permutation: the array must have at least one axis");
  const int64_t count = array.shape()[0];
  if (count == 0) return copy(array);
  return take(array, {draw_distinct(count, {count}, array.device()), std::pair(0, count - 1)}, 0);
}

Array RandomState::permutations(const Dims& shape, int device) {
  if (shape.empty()) fail<ValueError>("permutations: the shape must have at least one axis");
  checked_size(shape, Dtype::kInt64);
  return draw_distinct(shape.back(), shape, device, shape.slice(0, shape.size() - 1).product());
}

Array RandomState::choice(int64_t count, const Dims& shape, bool replace,
                          const std::optional<Array>& probabilities) {
  const int64_t size = checked_size(shape, Dtype::kInt64);
  if (count < (size > 0 ? 1 : 0)) {
    fail<ValueError>("choice: cannot take samples from a population of {}", count);
  }
  if (!replace && size > count) {
    fail<ValueError>("choice: cannot take {} samples from a population of {} with replace=False",
                     size, count);
  }
  if (!probabilities) {
    return replace ? integers(0, count - 1, shape, Dtype::kInt64)
                   : draw_distinct(count, shape, current_device());
  }
  if (probabilities->shape() != Dims{count}) {
    fail<ValueError>("choice: p must have shape ({},), not {}", count,
                     to_string(probabilities->shape()));
  }
  const Dtype dtype = default_float(probabilities->device());
  const Array p = astype(*probabilities, dtype, Order::kC, Casting::kSameKind);
  const Array units = astype(p * kUnits, Dtype::kInt64);
  const int64_t total =
      check_probabilities(p, probabilities->dtype(), replace ? 0 : size, sum(units));
  if (replace) {
    return searchsorted(cumsum(units), integers(0, total - 1, shape, Dtype::kInt64), Side::kRight);
  }
  // Efraimidis and Spirakis (2006): the first to end of exponential waits, with `p` as their rates.
  const Array waits = sample(find_distribution("standard_exponential"), {}, p.shape(), dtype);
  return copy(reshape(narrow(argsort(log(waits) - log(p)), 0, 0, size), shape));
}

}  // namespace clarray
