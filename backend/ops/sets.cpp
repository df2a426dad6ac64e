#include "clarray/sets.h"

#include "clarray/indexing.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/ufunc.h"
#include "ops/bits.h"
#include "ops/radix_sort.h"
#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

// The slots in kernels/members.cl have 32 bits, and there are at least twice as many as members.
constexpr int64_t kMostHashed = int64_t{1} << 29;

// A hash that stays in the cache may as well be sparse, since most searches then end at once.
constexpr int64_t kCachedSlots = 1 << 16, kMostSlotsForAMember = 32;

// Each member pays for at most this many bytes of the direct table, on each side.
constexpr int64_t kMostRadiusForAMember = 256;

constexpr int64_t kMostScanned = 256;
constexpr double kStepsPerComparison = 8, kStepsPerSearch = 64;

enum class Pass : uint8_t { kScan, kEnter, kLookUp };

const engine::BodyPtr& members_body(Pass pass, Dtype dtype) {
  const std::string name = "members" + std::to_string(static_cast<int>(pass));
  return ops::builtin_body(ops::typed_name(name, dtype), [&] {
    ops::Recipe recipe = ops::sort_keys(dtype, Direction::kAscending);
    const bool enters = pass == Pass::kEnter;
    recipe.body.source += runtime::kernel_file("members.cl");
    std::vector<dialect::Parameter>& parameters = recipe.body.parameters;
    parameters = {{recipe.dtype, Passing::kInput}, {recipe.dtype, Passing::kRawInput}};
    if (pass != Pass::kScan) {
      parameters.push_back({Dtype::kUInt32, enters ? Passing::kRawOutput : Passing::kRawInput});
    }
    if (!enters) {
      parameters.insert(parameters.end(),
                        {{Dtype::kBool, Passing::kInput}, {Dtype::kBool, Passing::kOutput}});
    }
    recipe.body.uses_index = enters;
    recipe.macros.insert(recipe.macros.end(), {{"SCANS", ops::flag(pass == Pass::kScan)},
                                               {"ENTERS", ops::flag(enters)}});
    return recipe;
  });
}

// Both have one real dtype, and `members` is a contiguous vector.
Array look_up(const Array& elements, const Array& members, bool invert) {
  const Dtype dtype = elements.dtype();
  const int64_t count = members.size();
  const Array sought = as_bits(elements), listed = as_bits(members);
  Array found(elements.shape(), Dtype::kBool, elements.device());
  engine::Geometry geometry;
  const auto run = [&](Pass pass, double steps, const std::vector<Operand>& operands) {
    const Array& each = *operands[0].array();
    engine::KernelCommand command{members_body(pass, dtype), each.shape(), operands};
    command.geometry = geometry;
    command.geometry.steps = steps * static_cast<double>(each.size());
    engine::submit("isin", std::move(command));
  };

  // A table takes two more launches.
  const engine::Tuning& tuning = engine::tuning_of(elements.device());
  const double scan_steps = kStepsPerComparison * static_cast<double>(count);
  if (count <= kMostScanned && scan_steps * static_cast<double>(elements.size()) <=
                                   2 * tuning.launch_seconds * tuning.steps_per_second) {
    run(Pass::kScan, scan_steps, {sought, listed, invert, found});
    return found;
  }
  const int64_t bits =
      log2_ceil(std::max(2 * count, std::min(kMostSlotsForAMember * count, kCachedSlots)));
  const int64_t radius =
      is_float(dtype) ? 0 : std::min(count + elements.size(), kMostRadiusForAMember * count);
  const Array table({(int64_t{1} << bits) + ceil_divide(radius, 2)}, Dtype::kUInt32,
                    elements.device());
  geometry.numbers = {bits, radius};
  geometry.reach = radius;
  engine::copy("isin", table, 0);
  run(Pass::kEnter, kStepsPerSearch, {listed, listed, table});
  run(Pass::kLookUp, kStepsPerSearch, {sought, listed, table, invert, found});
  return found;
}

}  // namespace

Array isin(const Array& elements, const Array& members, bool invert) {
  if (elements.size() == 0 || members.size() == 0) {
    Array found(elements.shape(), Dtype::kBool, elements.device());
    engine::copy("isin", found, invert);
    return found;
  }
  // A view as bool may have bytes besides 0 and 1, which a cast turns into 1.
  const Dtype common = result_type({elements, members});
  const Dtype dtype = common == Dtype::kBool ? Dtype::kUInt8 : common;
  if (is_integer(elements.dtype()) && is_integer(members.dtype()) && !is_integer(dtype)) {
    // uint64 and a signed integer meet as floats, which would round them.
    const Array wrapped = engine::as_dtype(elements, Dtype::kInt64);
    const Array found = isin(wrapped, engine::as_dtype(members, Dtype::kInt64)) & (wrapped >= 0);
    return invert ? logical_not(found) : found;
  }
  const Array listed = reshape(engine::contiguous_as(members, dtype), {-1});
  if (!is_complex(dtype) && listed.size() <= kMostHashed) {
    return look_up(engine::as_dtype(elements, dtype), listed, invert);
  }
  const Array sorted = sort(listed);
  const Array places = searchsorted(narrow(sorted, 0, 0, sorted.size() - 1), elements);
  return (invert ? not_equal : equal)(take(sorted, {places}), elements);
}

}  // namespace clarray
