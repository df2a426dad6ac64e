#include "clarray/indexing.h"

#include "clarray/manipulation.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "ops/builtin.h"
#include "ops/casting.h"
#include "ops/exact_sum.h"
#include "ops/selection.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

constexpr dialect::Parameter kLongInput{Dtype::kInt64, Passing::kInput};
constexpr dialect::Parameter kLongOutput{Dtype::kInt64, Passing::kOutput};

// The hash table in kernels/indexing/claim.cl has 32-bit slots, and twice as many as there are
// keys.
constexpr int64_t kMostAssignedIndices = int64_t{1} << 30;

const engine::BodyPtr& position_body() {
  return ops::builtin_body("position", [] {
    dialect::Body body;
    body.source = runtime::kernel_file("indexing/position.cl");
    body.parameters = {kLongInput, kLongInput, kLongInput, kLongOutput};
    body.may_fault = true;
    return ops::Recipe{Dtype::kInt64, body};
  });
}

const engine::BodyPtr& claim_body(bool resolve) {
  return ops::builtin_body(resolve ? "resolve_claims" : "make_claims", [&] {
    dialect::Body body;
    body.source = runtime::kernel_file("indexing/claim.cl");
    body.parameters = {{Dtype::kInt64, Passing::kRawInput},
                       {Dtype::kUInt32, Passing::kInput},
                       {Dtype::kUInt32, resolve ? Passing::kRawInput : Passing::kRawOutput}};
    if (resolve) body.parameters.insert(body.parameters.end(), 2, kLongOutput);
    body.uses_index = true;
    return ops::Recipe{Dtype::kInt64, body, {{"RESOLVE", ops::flag(resolve)}}};
  });
}

const engine::BodyPtr& move_body(bool scatter, Dtype dtype, int ndim) {
  const std::string name = fmt::format("{}{}", scatter ? "scatter" : "gather", ndim);
  return ops::builtin_body(ops::typed_name(name, dtype), [&] {
    dialect::Body body;
    body.source = runtime::kernel_file("indexing/move.cl");
    body.parameters.assign(4, kLongInput);
    body.parameters.push_back({dtype, scatter ? Passing::kInput : Passing::kRawInput});
    body.parameters.push_back({dtype, scatter ? Passing::kRawOutput : Passing::kOutput});
    body.uses_index = true;
    return ops::Recipe{
        dtype, body, {{"SCATTER", ops::flag(scatter)}, {"NDIM", std::to_string(ndim)}}};
  });
}

// The elements that a selection's index arrays pick.
class Picks {
 public:
  explicit Picks(const ops::Selection& selection) : selection_(selection) {
    const Dims& shape = selection.view.shape();
    const int end = selection.first_axis + static_cast<int>(selection.arrays.size());
    before_ = shape.slice(0, selection.first_axis);
    indexed_ = shape.slice(selection.first_axis, end);
    after_ = shape.slice(end, shape.size());
    try {
      picks_ = broadcast_shape("indexing", {selection.arrays.begin(), selection.arrays.end()});
    } catch (const ValueError& mismatch) {
      throw IndexError(mismatch.what());  // as in NumPy
    }
  }

  Dims shape() const { return before_ + picks_ + after_; }

  Array gather() const { return gather(positions()); }

  void scatter(const Array& values) const {
    move(true, claims(positions()).targets, values, reduced_view(selection_.view));
  }

  // The last pick of each position sums the values of them all, and writes for them.
  void scatter_add(const Array& values) const {
    const auto make_body = [&] {
      dialect::Body body;
      body.source = runtime::kernel_file("indexing/accumulate.cl");
      body.parameters = {kLongInput, kLongInput, kLongInput, {values.dtype(), Passing::kInput}};
      return body;
    };
    const auto [targets, claimants] = claims(positions());
    const int64_t after = after_.product();
    const Array totals(shape(), values.dtype(), device());
    ops::sum_exactly(
        "scatter_add", "accumulate", make_body,
        {nullptr, shape(), {aligned(claimants), after, picks_.product() * after, values}},
        picks_.product(), totals);
    move(true, targets, gather(targets) + totals, reduced_view(selection_.view));
  }

 private:
  // As kernels/indexing/claim.cl resolves them.
  struct Claims {
    Array targets, claimants;
  };

  int device() const { return selection_.view.device(); }

  // Flat, over the indexed axes.
  Array positions() const {
    Array result(picks_, Dtype::kInt64, device());
    for (int i = 0; i < indexed_.size(); ++i) {
      const Operand previous = i == 0 ? Operand(0) : Operand(result);
      engine::submit(
          "indexing",
          {position_body(), picks_, {previous, selection_.arrays[i], indexed_[i], result}});
    }
    return result;
  }

  Array gather(const Array& positions) const {
    Array result(shape(), selection_.view.dtype(), device());
    move(false, positions, reduced_view(selection_.view), result);
    return result;
  }

  Claims claims(const Array& positions) const {
    if (positions.size() > kMostAssignedIndices) {
      fail<ValueError>("an assignment takes at most {} indices, not {}", kMostAssignedIndices,
                       positions.size());
    }
    int bits = 1;
    while ((int64_t{1} << bits) < 2 * positions.size()) ++bits;
    const Array table({(int64_t{1} << bits) + 1}, Dtype::kUInt32, device());
    engine::copy("assignment", table, 0);
    const Array flat = reshape(positions, {-1});
    const Array targets(picks_, Dtype::kInt64, device()),
        claimants(picks_, Dtype::kInt64, device());
    engine::submit("assignment", {claim_body(false), picks_, {flat, bits, table}});
    engine::submit("assignment",
                   {claim_body(true), picks_, {flat, bits, table, targets, claimants}});
    return {targets, claimants};
  }

  // An array with an entry for each pick, as one that broadcasts to the selection.
  Array aligned(const Array& array) const {
    return reshape(array, picks_ + Dims::filled(after_.size(), 1));
  }

  void move(bool scatter, const Array& positions, const Array& from, const Array& to) const {
    const int64_t after = after_.product();
    const Dtype bits = bits_dtype(to.dtype());
    engine::submit(scatter ? "assignment" : "indexing",
                   {move_body(scatter, bits, (scatter ? to : from).ndim()),
                    shape(),
                    {aligned(positions), indexed_.product(), after, picks_.product() * after,
                     reinterpret(from, bits), reinterpret(to, bits)}});
  }

  const ops::Selection& selection_;
  Dims before_, indexed_, after_, picks_;
};

// `value` as an array of the destination's dtype that broadcasts to `shape`.
Array values_for(const Array& destination, const Dims& shape, const Operand& value) {
  const Array* array = value.array();
  if (array != nullptr && array->dtype() == destination.dtype() &&
      broadcasts_to(array->shape(), shape)) {
    return *array;
  }
  const bool fits = array == nullptr || broadcasts_to(array->shape(), shape);
  const Dims own = array != nullptr ? array->shape() : Dims();
  Array values(fits ? own : shape, destination.dtype(), destination.device());
  copyto(values, value, Casting::kUnsafe);
  return values;
}

// array[mask] = number. Returns false if the assignment has another form.
bool fill_masked(const Array& array, const std::vector<Index>& indices, const Operand& value) {
  const auto* index = indices.size() == 1 ? std::get_if<IndexArray>(indices.data()) : nullptr;
  if (index == nullptr || index->indices.dtype() != Dtype::kBool) return false;
  if (value.array() != nullptr && value.array()->size() != 1) return false;
  const Array& mask = index->indices;
  if (mask.ndim() > array.ndim() || mask.shape() != array.shape().slice(0, mask.ndim())) {
    fail<IndexError>("a mask of shape {} does not match an array of shape {}",
                     to_string(mask.shape()), to_string(array.shape()));
  }
  const Array aligned = expand_dims(mask, Dims::range(mask.ndim(), array.ndim()));
  copyto(array, where(aligned, values_for(array, {}, value), array));
  return true;
}

}  // namespace

Array get_item(const Array& array, const std::vector<Index>& indices) {
  const ops::Selection selection = ops::select(array, indices);
  return selection.arrays.empty() ? selection.view : Picks(selection).gather();
}

void set_item(const Array& array, const std::vector<Index>& indices, const Operand& value) {
  if (fill_masked(array, indices, value)) return;
  const ops::Selection selection = ops::select(array, indices);
  if (selection.arrays.empty()) return copyto(selection.view, value, Casting::kUnsafe);
  const Picks picks(selection);
  picks.scatter(values_for(array, picks.shape(), value));
}

void scatter_add(const Array& array, const std::vector<Index>& indices, const Operand& value) {
  const ops::Selection selection = ops::select(array, indices);
  if (selection.arrays.empty()) {
    add.apply({selection.view, value}, {selection.view});
    return;
  }
  if (array.dtype() == Dtype::kBool) fail<TypeError>("scatter_add: the array cannot be bool");
  ops::check_cast("scatter_add", value, array.dtype(), Casting::kSameKind);
  const Picks picks(selection);
  picks.scatter_add(values_for(array, picks.shape(), value));
}

Array take(const Array& array, const IndexArray& indices, std::optional<int64_t> axis,
           const std::optional<Array>& out) {
  if (!axis || array.ndim() == 0) return take(reshape(array, {-1}), indices, axis.value_or(0), out);
  if (is_float(indices.indices.dtype())) {
    fail<TypeError>("take: indices must be integers, not {}", name_of(indices.indices.dtype()));
  }
  std::vector<Index> expression(normalize_axis(*axis, array.ndim()), Slice{});
  const bool is_bool = indices.indices.dtype() == Dtype::kBool;
  expression.emplace_back(is_bool ? IndexArray{reinterpret(indices.indices, Dtype::kUInt8)}
                                  : indices);
  return ops::deliver("take", get_item(array, expression), out);
}

}  // namespace clarray
