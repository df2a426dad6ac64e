// Counts in bins.
#include "clarray/complex.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/statistics.h"
#include "clarray/transfer.h"
#include "ops/bits.h"
#include "ops/casting.h"
#include "ops/edges.h"
#include "ops/exact_sum.h"
#include "ops/reduction.h"
#include "runtime/arithmetic.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

// The copies of the bins stay in a cache, and each bin of each takes several terms.
constexpr int64_t kMostCopiedBins = 1 << 15, kTermsForABin = 256;

// As bits, a negative number is greater than any other, so one reduction finds both.
int64_t count_bins(const Array& array) {
  if (array.size() == 0) return 0;
  const Array top({}, Dtype::kUInt64, array.device());
  max(array.dtype() == Dtype::kBool ? array : ops::as_bits(array),
      {std::nullopt, false, std::nullopt, top});
  const uint64_t greatest = to_vector<uint64_t>(top)[0];
  const bool has_top_bit = greatest >> (8 * itemsize(array.dtype()) - 1) != 0;
  if (has_top_bit && kind_of(array.dtype()) == Kind::kSigned) {
    fail<ValueError>("bincount: the array has a negative element");
  }
  if (greatest >= INT64_MAX) fail<ValueError>("bincount: {} is too many bins", greatest);
  return static_cast<int64_t>(greatest) + 1;
}

// A command that lacks its body, and whose operands so far say which bin each element is in.
struct Placing {
  engine::KernelCommand command;
  std::optional<Dtype> edges;  // if it searches them, and is not just given the bin
};

// The parameters of `find_bin` in kernels/edges.cl.
dialect::Body searching_body(Dtype dtype) {
  dialect::Body body;
  body.source = runtime::kernel_file("edges.cl");
  body.parameters = {
      {Dtype::kInt64, Passing::kInput}, {dtype, Passing::kInput}, {dtype, Passing::kRawInput}};
  return body;
}

dialect::Body adding_body(std::optional<Dtype> edges, Dtype dtype) {
  dialect::Body body = edges ? searching_body(*edges) : dialect::Body();
  body.source += runtime::kernel_file("bincount.cl");
  if (edges) {
    body.source =
        dialect::with_macros({{"X", std::string(dialect::value_type(*edges))}}, body.source);
  } else {
    body.parameters = {{Dtype::kInt64, Passing::kInput}};
  }
  for (const Dtype input : {dtype, Dtype::kInt64, Dtype::kInt32, Dtype::kInt32}) {
    body.parameters.push_back({input, Passing::kInput});
  }
  return body;
}

// The sum of the weights, or else the count, in each of `bins`.
Array add_up(std::string_view op, Placing placing, const std::optional<Array>& weights,
             int64_t bins, Dtype dtype) {
  engine::KernelCommand& command = placing.command;
  const int device = device_of(command.operands);
  if (bins == 0) return {{0}, dtype, device};

  // A CPU's threads each take a long run, and a GPU's neighbouring work-items run together.
  const engine::Tuning& tuning = engine::tuning_of(device);
  const int64_t size = command.shape.product();
  const int64_t copy_bits =
      log2_ceil(std::min({kMostCopiedBins / bins, size / bins / kTermsForABin, tuning.busy_items}));
  const int64_t shift = tuning.loops_in_runs ? log2_ceil(size) - copy_bits : 0;
  const Array totals({int64_t{1} << copy_bits, bins}, dtype, device);
  const Operand weight = weights ? Operand(*weights) : Operand(1);
  command.operands.insert(command.operands.end(), {weight, bins, shift, totals.shape()[0] - 1});
  const std::string name = placing.edges ? ops::typed_name(op, *placing.edges) + "_" : "bincount";
  const auto make_body = [&] { return adding_body(placing.edges, dtype); };
  ops::sum_exactly(op, {name, make_body, command, size, !placing.edges}, totals);
  return copy_bits > 0 ? sum(totals, {Dims{0}, false, dtype}) : reshape(totals, {bins});
}

// Finds each point's bin on one more axis, given its flat bin on those before.
Placing searching(const Operand& outer, const Array& coordinates, const Array& edges) {
  const Dtype dtype = ops::widened(result_type({coordinates, edges}));
  ops::check_real("histogram", dtype);
  Placing placing{
      {nullptr, coordinates.shape(), {outer, coordinates, engine::contiguous_as(edges, dtype)}},
      dtype};
  placing.command.geometry.steps = ops::search_steps(coordinates.size(), edges.size());
  return placing;
}

Array flat_bins(Placing placing) {
  engine::KernelCommand& command = placing.command;
  command.body = ops::builtin_body(ops::typed_name("find_bins", *placing.edges), [&] {
    dialect::Body body = searching_body(*placing.edges);
    body.source +=
        "void NAME(long outer, X x, __global const X* edges, const clarray_index* layout, long* "
        "y,\n"
        "          const clarray_site* site) {\n"
        "  *y = LOCAL(find_bin)(outer, x, edges, layout[0]);\n"
        "}";
    body.parameters.push_back({Dtype::kInt64, Passing::kOutput});
    return ops::Recipe{*placing.edges, body, {{"X", "T"}}};
  });
  Array bins(command.shape, Dtype::kInt64, device_of(command.operands));
  command.operands.emplace_back(bins);
  engine::submit("histogram", std::move(command));
  return bins;
}

// Checks the arguments, and gives the shape of the result.
Dims grid_shape(const std::vector<Array>& coordinates, const std::vector<Array>& edges,
                const std::optional<Array>& weights) {
  if (coordinates.empty() || coordinates.size() != edges.size()) {
    fail<ValueError>("histogram: the points have {} coordinates, and the grid has {} axes",
                     coordinates.size(), edges.size());
  }
  Dims shape;
  for (size_t axis = 0; axis < edges.size(); ++axis) {
    const Dims& points = (weights ? *weights : coordinates[0]).shape();
    if (coordinates[axis].shape() != points) {
      fail<ValueError>("histogram: the coordinates and weights differ in shape: {} and {}",
                       to_string(coordinates[axis].shape()), to_string(points));
    }
    if (edges[axis].ndim() != 1 || edges[axis].size() == 0) {
      fail<ValueError>("histogram: the edges must be 1-d and not empty, but have shape {}",
                       to_string(edges[axis].shape()));
    }
    shape.push_back(edges[axis].size() - 1);
  }
  return shape;
}

}  // namespace

Array bincount(const Array& array, const std::optional<Array>& weights, int64_t least_length) {
  if (array.ndim() != 1 || (weights && weights->shape() != array.shape())) {
    fail<ValueError>("bincount: needs a 1-d array, and weights of the same shape, not {}{}",
                     to_string(array.shape()),
                     weights ? " and " + to_string(weights->shape()) : "");
  }
  if (is_inexact(array.dtype())) {
    fail<TypeError>("bincount: the array must hold integers, not {}", name_of(array.dtype()));
  }
  if (weights) ops::check_real("bincount", weights->dtype());
  if (least_length < 0) fail<ValueError>("bincount: minlength, {}, is negative", least_length);
  const bool is_weighted = weights && array.size() > 0;  // as in NumPy
  return add_up("bincount", {{nullptr, array.shape(), {array}}}, weights,
                std::max(count_bins(array), least_length),
                is_weighted ? default_float(array.device()) : Dtype::kInt64);
}

Array histogram(const std::vector<Array>& coordinates, const std::vector<Array>& edges,
                const std::optional<Array>& weights, Dtype dtype) {
  const Dims shape = grid_shape(coordinates, edges, weights);
  if (weights) ops::check_cast("histogram", weights->dtype(), dtype, Casting::kSameKind);
  const int64_t bins = checked_size(shape, dtype);
  Placing placing = searching(0, coordinates[0], edges[0]);
  for (size_t axis = 1; axis < edges.size(); ++axis) {
    placing = searching(flat_bins(placing), coordinates[axis], edges[axis]);
  }
  const auto totals_of = [&](const std::optional<Array>& terms) {
    const Dtype summed = ops::widened(real_dtype(dtype));
    return reshape(add_up("histogram", placing, terms, bins, summed), shape);
  };
  const bool has_parts = weights && is_complex(weights->dtype());
  Array totals = engine::as_dtype(totals_of(has_parts ? real(*weights) : weights), dtype);
  if (has_parts) copyto(imag(totals), totals_of(imag(*weights)));
  return totals;
}

}  // namespace clarray
