#include "ops/picks.h"

#include "clarray/complex.h"
#include "clarray/manipulation.h"
#include "clarray/reduction.h"
#include "clarray/ufunc.h"
#include "ops/bits.h"
#include "ops/exact_sum.h"
#include "ops/masks.h"
#include "runtime/arithmetic.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray::ops {
namespace {

constexpr dialect::Parameter kLongInput{Dtype::kInt64, Passing::kInput};
constexpr dialect::Parameter kWordInput{Dtype::kUInt32, Passing::kInput};

// The hash table in kernels/indexing/claim.cl has 32-bit slots, and twice as many as there are
// keys.
constexpr int64_t kMostAssignedIndices = int64_t{1} << 30;

// Going through this many elements of the target costs less than hashing one pick, or one launch.
constexpr int64_t kElementsForAPick = 3, kElementsForALaunch = 1 << 14;

// A row of this many elements is better moved as it lies, and by every core.
constexpr int64_t kLongRow = 16;

enum class Move : uint8_t { kGather, kPull };
enum class Put : uint8_t { kAssign, kMax, kMin };

dialect::Body indexing_body(std::string_view source, std::vector<dialect::Parameter> parameters,
                            bool may_fault) {
  dialect::Body body;
  body.source = std::string(runtime::kernel_file("indexing/position.cl")).append(source);
  body.parameters = std::move(parameters);
  body.uses_index = source.find("site->") != std::string_view::npos;
  body.may_fault = may_fault;
  return body;
}

// A bad index gives one that is bad too. Only the first fault is kept, so the user sees their own.
const engine::BodyPtr& fold_body() {
  return builtin_body("fold_indices", [] {
    const std::string_view source = runtime::kernel_file("indexing/fold.cl");
    std::vector<dialect::Parameter> parameters(4, kLongInput);
    parameters.push_back({Dtype::kInt64, Passing::kOutput});
    return Recipe{Dtype::kInt64, indexing_body(source, parameters, true)};
  });
}

const engine::BodyPtr& in_range_body() {
  return builtin_body("is_in_range", [] {
    constexpr std::string_view kSource =
        "void NAME(long index, long extent, uchar* y, const clarray_site* site) {\n"
        "  *y = LOCAL(wrap)(index, extent) >= 0;\n"
        "}";
    return Recipe{
        Dtype::kInt64,
        indexing_body(kSource, {kLongInput, kLongInput, {Dtype::kBool, Passing::kOutput}}, false)};
  });
}

const engine::BodyPtr& claim_body(Dtype indices, bool is_dense, bool resolves) {
  return builtin_body(typed_name(fmt::format("claim{:d}{:d}", is_dense, resolves), indices), [&] {
    std::vector<dialect::Parameter> parameters = {
        {indices, Passing::kRawInput},
        kLongInput,
        kWordInput,
        {Dtype::kUInt32, resolves ? Passing::kRawInput : Passing::kRawOutput}};
    if (resolves) {
      parameters.insert(parameters.end(),
                        {{Dtype::kBool, Passing::kOutput}, {Dtype::kUInt32, Passing::kOutput}});
    }
    return Recipe{indices,
                  indexing_body(runtime::kernel_file("indexing/claim.cl"), parameters, !resolves),
                  {{"IS_DENSE", flag(is_dense)}, {"RESOLVES", flag(resolves)}}};
  });
}

// `array` is the body's raw parameter.
const engine::BodyPtr& move_body(Move move, const Array& array) {
  const bool pulls = move == Move::kPull;
  const Dtype dtype = array.dtype();
  const std::string name = fmt::format("{}{}", pulls ? "pull" : "gather", array.ndim());
  return builtin_body(typed_name(name, dtype), [&] {
    const std::vector<dialect::Parameter> parameters[] = {
        {kLongInput, {dtype, Passing::kRawInput}, {dtype, Passing::kOutput}},
        {kWordInput, kWordInput, {dtype, Passing::kRawInput}, {dtype, Passing::kInOut}}};
    dialect::Body body = indexing_body(runtime::kernel_file("indexing/move.cl"),
                                       parameters[static_cast<int>(move)], !pulls);
    body.takes_complex = true;
    return Recipe{
        dtype,
        body,
        {{"SCATTERS", "0"}, {"PULLS", flag(pulls)}, {"NDIM", std::to_string(array.ndim())}}};
  });
}

// The two steps of kernels/indexing/rows.cl. The first has no dtype.
const engine::BodyPtr& rows_body(std::optional<Dtype> moved) {
  const Dtype dtype = moved.value_or(Dtype::kInt64);
  return builtin_body(moved ? typed_name("move_rows", dtype) : "find_rows", [&] {
    dialect::Body body = indexing_body(runtime::kernel_file("indexing/rows.cl"),
                                       {kLongInput,
                                        {dtype, moved ? Passing::kRawInput : Passing::kInput},
                                        {dtype, Passing::kOutput}},
                                       !moved);
    body.takes_complex = true;
    return Recipe{dtype, body, {{"MOVES", flag(moved.has_value())}}};
  });
}

const engine::BodyPtr& scatter_body(Put put, bool is_serial, const Array& array) {
  const bool assigns = put == Put::kAssign;
  const Dtype dtype = array.dtype();
  const std::string name =
      fmt::format("scatter{}_{}{:d}", array.ndim(), static_cast<int>(put), is_serial);
  return builtin_body(typed_name(name, dtype), [&] {
    std::string source(assigns ? "" : runtime::kernel_file("indexing/extreme.cl"));
    dialect::Body body = indexing_body(source.append(runtime::kernel_file("indexing/move.cl")),
                                       {kLongInput,
                                        {Dtype::kBool, Passing::kInput},
                                        {dtype, Passing::kInput},
                                        {dtype, Passing::kRawOutput}},
                                       true);
    body.takes_complex = assigns;
    body.is_serial = is_serial;
    return Recipe{dtype,
                  body,
                  {{"SCATTERS", "1"},
                   {"PUT(place, value)", assigns ? "place = value" : "LOCAL(put)(&place, value)"},
                   {"GREATEST", flag(put == Put::kMax)},
                   {"IS_SERIAL", flag(is_serial)},
                   {"NDIM", std::to_string(array.ndim())}}};
  });
}

}  // namespace

engine::KernelCommand reaching(engine::KernelCommand command, int64_t extent, int64_t picks,
                               int64_t after) {
  command.geometry.add(extent);
  command.geometry.add_divisor(after);
  command.geometry.add_divisor(picks * after);
  command.geometry.has_runs = true;
  return command;
}

Array gather(const Array& array, const Array& indices, const Dims& shape, int64_t extent,
             int64_t picks, int64_t after) {
  Array result(shape, array.dtype(), array.device());
  const Array source = as_bits(reduced_view(array));
  engine::submit(
      "indexing",
      reaching({move_body(Move::kGather, source), shape, {indices, source, as_bits(result)}},
               extent, picks, after));
  return result;
}

Picks::Picks(const Selection& selection)
    : view_(selection.view),
      before_(selection.before()),
      indexed_(selection.indexed()),
      after_(selection.after()),
      extent_(indexed_.product()),
      is_distinct_(selection.lone_mask() != nullptr),
      indices_(flat_indices(selection)) {
  is_distinct_ = is_distinct_ || indices_.size() <= 1;
}

Array Picks::flat_indices(const Selection& selection) {
  std::vector<Operand> arrays;
  for (const IndexArray& index : selection.arrays) {
    arrays.emplace_back(is_mask(index) ? pack("indexing", index) : index.indices);
    is_in_range_ = is_in_range_ && (is_mask(index) || index.range);
  }
  Array flat = *arrays[0].array();
  if (arrays.size() == 1) return flat;
  Dims picks;
  try {
    picks = broadcast_shape("indexing", arrays);
  } catch (const ValueError& mismatch) {
    throw IndexError(mismatch.what());  // as in NumPy
  }
  int axis = count_axes(selection.arrays[0]);
  for (size_t n = 1; n < arrays.size(); ++n) {
    const int end = axis + count_axes(selection.arrays[n]);
    const Array folded(picks, Dtype::kInt64, view_.device());
    engine::submit("indexing", {fold_body(),
                                picks,
                                {flat, indexed_.slice(0, axis).product(), arrays[n],
                                 indexed_.slice(axis, end).product(), folded}});
    flat = folded;
    axis = end;
  }
  return flat;
}

Array Picks::aligned(const Array& array) const {
  return after_.empty() ? array : reshape(array, array.shape() + Dims::filled(after_.size(), 1));
}

Array Picks::gather() const {
  const int64_t row = after_.product();
  if (row < kLongRow || shape().product() < kElementsForALaunch || !view_.is_c_contiguous() ||
      !engine::tuning_of(view_.device()).loops_in_runs) {
    return ops::gather(view_, aligned(indices_), shape(), extent_, indices_.size(), row);
  }
  const Array shifts(before_ + indices_.shape(), Dtype::kInt64, view_.device());
  engine::KernelCommand find =
      reaching({rows_body(std::nullopt), shifts.shape(), {indices_, row, shifts}}, extent_,
               indices_.size(), 1);
  find.geometry.reach = view_.size();
  engine::submit("indexing", std::move(find));
  Array result(shape(), view_.dtype(), view_.device());
  const Array source = as_bits(reduced_view(view_));
  engine::submit("indexing",
                 {rows_body(source.dtype()), shape(), {aligned(shifts), source, as_bits(result)}});
  return result;
}

// Whether every pick has the same values, so that it does not matter which of them wins.
bool Picks::is_uniform(const Operand& values) const {
  if (values.array() == nullptr) return true;
  const Dims steps = broadcast_strides(*values.array(), shape());
  const int64_t* first = steps.begin() + before_.size();
  return std::all_of(first, first + indices_.ndim(), [](int64_t step) { return step == 0; });
}

// Whether the picks are so many that it pays to go through the whole target.
bool Picks::is_dense() const {
  const int64_t row = before_.product() * after_.product();
  return !may_repeat_elements(view_) && row > 0 &&
         view_.size() <= (row + kElementsForAPick) * indices_.size() + kElementsForALaunch;
}

Operand Picks::all_in_range() const {
  if (is_in_range_ || indices_.size() <= 1) return true;
  const Array flags(indices_.shape(), Dtype::kBool, indices_.device());
  engine::submit("assignment", {in_range_body(), flags.shape(), {indices_, extent_, flags}});
  return all(flags);
}

Array Picks::claim(bool is_dense, int64_t bits) const {
  if (indices_.size() > kMostAssignedIndices) {
    fail<ValueError>("an assignment takes at most {} indices, not {}", kMostAssignedIndices,
                     indices_.size());
  }
  Array table({(is_dense ? extent_ : int64_t{1} << bits) + 1}, Dtype::kUInt32, view_.device());
  engine::copy("assignment", table, 0);
  engine::submit("assignment", {claim_body(indices_.dtype(), is_dense, false),
                                {indices_.size()},
                                {ravel(indices_), extent_, bits, table}});
  return table;
}

Picks::Claims Picks::resolve_claims() const {
  const int64_t bits = log2_ceil(2 * indices_.size());
  const Array table = claim(false, bits);
  const Array goes_ahead(indices_.shape(), Dtype::kBool, view_.device());
  const Array claimants(indices_.shape(), Dtype::kUInt32, view_.device());
  engine::submit("assignment", {claim_body(indices_.dtype(), false, true),
                                indices_.shape(),
                                {ravel(indices_), extent_, bits, table, goes_ahead, claimants}});
  return {aligned(goes_ahead), aligned(claimants)};
}

void Picks::push(const Operand& goes_ahead, const Operand& values, bool is_in_order) const {
  const Array target = as_bits(reduced_view(view_));
  engine::submit("assignment", reaching({scatter_body(Put::kAssign, is_in_order, target),
                                         shape(),
                                         {aligned(indices_), goes_ahead,
                                          as_bits(values, view_.dtype(), view_.device()), target}},
                                        extent_, indices_.size(), after_.product()));
}

void Picks::pull(const Array& values) const {
  const Array table = claim(true, 0);
  const Array source = as_bits(reduced_view(broadcast_to(values, shape())));
  engine::submit("assignment", reaching({move_body(Move::kPull, source),
                                         view_.shape(),
                                         {aligned(reshape(narrow(table, 0, 0, extent_), indexed_)),
                                          narrow(table, 0, extent_, 1), source, as_bits(view_)}},
                                        indices_.size(), extent_, after_.product()));
}

void Picks::scatter(const Operand& values) const {
  if (is_distinct_ || is_uniform(values)) return push(all_in_range(), values);
  if (after_.product() < kLongRow && engine::tuning_of(view_.device()).prefers_serial) {
    return push(all_in_range(), values, true);
  }
  if (is_dense()) return pull(*values.array());
  push(resolve_claims().goes_ahead, values);
}

void Picks::scatter_extreme(const Operand& values, bool is_greatest) const {
  const bool is_serial = engine::tuning_of(view_.device()).prefers_serial;
  // The atomics would not see that an element is NaN already, so its picks bring it along.
  const bool brings_element = is_float(view_.dtype()) && !is_serial;
  const Operand terms =
      brings_element ? (is_greatest ? maximum : minimum)(gather(), values) : values;
  const Array target = reduced_view(view_);
  engine::submit("ufunc.at",
                 reaching({scatter_body(is_greatest ? Put::kMax : Put::kMin, is_serial, target),
                           shape(),
                           {aligned(indices_), all_in_range(), terms, target}},
                          extent_, indices_.size(), after_.product()));
}

void Picks::add_up(const Array& indices, int64_t extent, const Operand& values, const Array& totals,
                   bool increases) const {
  if (is_complex(totals.dtype())) {
    const Scalar* number = values.scalar();
    add_up(indices, extent,
           number != nullptr ? Operand(number->to_double()) : real(*values.array()), real(totals),
           increases);
    add_up(indices, extent, number != nullptr ? Operand(number->imag()) : imag(*values.array()),
           imag(totals), increases);
    return;
  }
  const auto make_body = [&] {
    return indexing_body(runtime::kernel_file("indexing/accumulate.cl"),
                         {kLongInput, {totals.dtype(), Passing::kInput}}, true);
  };
  sum_exactly(
      "scatter_add",
      {"accumulate", make_body,
       reaching({nullptr, shape(), {indices, values}}, extent, indices_.size(), after_.product()),
       indices_.size(), after_.product() < kLongRow},
      totals, increases);
}

void Picks::scatter_add(const Operand& values) const {
  if (is_distinct_) return push(true, gather() + values);
  if (is_dense()) return add_up(aligned(indices_), extent_, values, view_, true);
  // The last pick of each position sums the values of them all, and writes for them.
  const auto [goes_ahead, claimants] = resolve_claims();
  const Array totals(shape(), view_.dtype(), view_.device());
  add_up(claimants, indices_.size(), values, totals, false);
  push(goes_ahead, gather() + totals);
}

}  // namespace clarray::ops
