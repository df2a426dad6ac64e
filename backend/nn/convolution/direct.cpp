#include "nn/convolution/direct.h"

#include <fmt/core.h>

#include "clarray/manipulation.h"
#include "clarray/views.h"
#include "dialect/spelling.h"
#include "nn/convolution/methods.h"
#include "ops/builtin.h"
#include "ops/reduction.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {
namespace {

using dialect::Passing;
using fmt::format;

// A filter with at most this many taps has the gradients of them all summed at once.
constexpr int64_t kMostTapsAtOnce = 25;

// `kind` names a part of kernels/nn/direct.cl. The operands are two raw arrays, a bias and the
// result.
void submit_map(std::string_view op, std::string_view kind, const WindowLoops& loops,
                engine::Geometry geometry, std::vector<Operand> operands) {
  const Dtype stored = operands[0].dtype(), wide = ops::widened(stored);
  const std::string name = ops::typed_name(format("{}_{}", kind, loops.name()), stored);
  const engine::BodyPtr& body = ops::builtin_body(name, [&] {
    dialect::Body body{"",
                       loops.source().append(runtime::kernel_file("nn/direct.cl")),
                       {{stored, Passing::kRawInput},
                        {stored, Passing::kRawInput},
                        {wide, Passing::kInput},
                        {wide, Passing::kOutput}},
                       true};
    return ops::Recipe{wide,
                       body,
                       {{kind, ""},
                        {"STORED", std::string(dialect::storage_type(stored))},
                        {"LOAD(array, at)", dialect::load(stored, "array", "at")}}};
  });
  const Dims shape = operands.back().array()->shape();
  engine::submit(op,
                 {body, shape, std::move(operands), std::nullopt, false, {}, std::move(geometry)});
}

Operand or_zero(const std::optional<Array>& bias) { return bias ? Operand(*bias) : Operand(0); }

void sum_over_windows(const Convolution& c) {
  const bool is_forward = c.pass == Pass::kForward;
  const WindowLoops loops(c.window, c.steps(), c.device());
  engine::Geometry geometry = loops.geometry();
  geometry.add_divisor(is_forward ? c.filters() : c.channels());
  geometry.add_divisor(c.groups);
  geometry.add(is_forward ? c.channels() : c.filters());
  submit_map(c.op, is_forward ? "DIRECT_FORWARD" : "DIRECT_TRANSPOSE", loops, std::move(geometry),
             {is_forward ? c.x : c.y, c.w, or_zero(c.bias), c.result()});
}

// A reduction over the batch and the outputs, for each filter and channel, and perhaps each tap.
void sum_filter_gradient(const Convolution& c) {
  const WindowLoops loops(c.window, c.steps(), c.device());
  const int64_t taps = c.window.taps.product(), places = c.window.outputs.product();
  const int64_t at_once = loops.is_unrolled() && taps <= kMostTapsAtOnce ? taps : 1;
  const Dtype stored = c.dtype(), wide = ops::widened(stored);
  const std::string name = ops::typed_name("direct_filter_" + loops.name(), stored);
  const engine::BodyPtr& body = ops::builtin_body(name, [&] {
    dialect::Body body{
        "",
        loops.source().append(runtime::kernel_file("nn/direct_filter.cl")),
        {{wide, Passing::kInput}, {stored, Passing::kRawInput}, {stored, Passing::kRawOutput}},
        true};
    body.accumulator_bytes = static_cast<int>(at_once) * itemsize(wide);
    return ops::Recipe{
        wide,
        body,
        {{"AT_ONCE", std::to_string(at_once)},
         {"STORED", std::string(dialect::storage_type(stored))},
         {"LOAD(array, at)", dialect::load(stored, "array", "at")},
         {"STORE(array, at, value)", dialect::store(stored, "array", "at", "value")}}};
  });
  engine::Geometry geometry = loops.geometry();
  geometry.add_divisor(taps / at_once);
  geometry.add_divisor(c.channels());
  geometry.add_divisor(c.filters());
  geometry.add(c.x.shape()[1]);
  for (const int64_t length : c.window.taps) geometry.add_divisor(length);
  const int64_t filters = c.w.shape()[0];
  const Array y = swapaxes(reshape(c.y, {c.batch(), 1, filters, places}), 0, 2);
  engine::submit(c.op, {body,
                        {filters, c.channels() * taps / at_once, c.batch(), places},
                        {y, c.x, c.w},
                        to_set({2, 3}),
                        false,
                        {},
                        std::move(geometry)});
}

}  // namespace

void add_shares(std::string_view op, const Window& window, const Array& shares,
                const std::optional<Array>& bias, const Array& x) {
  const WindowLoops loops(window, static_cast<double>(shares.size()), x.device());
  submit_map(op, "DIRECT_SHARES", loops, loops.geometry(), {shares, shares, or_zero(bias), x});
}

void plan_direct(const Convolution& c, Plans& plans) {
  const int64_t terms =
      (c.pass == Pass::kForward ? c.channels() : c.filters()) * c.window.taps.product();
  const bool is_filter = c.pass == Pass::kFilter;
  if (!is_filter && devices()[c.device()].cuts_long_loops && terms > blas::longest_sum(c.device()))
    return;

  // An idle work-item is no faster than a busy one.
  const engine::Tuning& tuning = engine::tuning_of(c.device());
  const double least = is_filter ? 0 : static_cast<double>(tuning.busy_items / 2 * terms);
  const double turn = blas::TableInUse::of(c.device()).passes(c.dtype()).turn;
  double seconds = launch_seconds(std::max(c.steps(), least) * turn, c.device());
  if (is_filter) seconds += launch_seconds(0, c.device());
  plans.push_back({"direct", seconds,
                   [&c, is_filter] { is_filter ? sum_filter_gradient(c) : sum_over_windows(c); }});
}

}  // namespace clarray::nn
