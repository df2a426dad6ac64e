#include "nn/convolution/direct.h"

#include "clarray/manipulation.h"
#include "clarray/reduction.h"
#include "clarray/views.h"
#include "nn/convolution/methods.h"
#include "nn/lanes.h"
#include "nn/window_map.h"
#include "ops/builtin.h"
#include "ops/reduction.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {
namespace {

using dialect::Passing;

// A filter with at most this many taps has the gradients of them all summed at once.
constexpr int64_t kMostTapsAtOnce = 25;
constexpr int64_t kMostPlacesAtOnce = 1 << 18;

Operand or_zero(const std::optional<Array>& bias) { return bias ? Operand(*bias) : Operand(0); }

// In a group of the images that are read.
int64_t channels_read(const Convolution& c) {
  return c.pass == Pass::kTranspose ? c.filters() : c.channels();
}

// Of the loops. A transpose also visits the inputs that a stride skips, and a channel with one tap
// costs as much as two.
double turns_of(const Convolution& c) {
  if (c.pass == Pass::kFilter) return c.steps();
  const int64_t taps =
      c.pass == Pass::kForward ? c.window.taps.product() : c.window.taps_on_input();
  return static_cast<double>(c.result().size()) *
         static_cast<double>(channels_read(c) * std::max<int64_t>(taps, 2));
}

WindowMap map_for(const Convolution& c) {
  return {c.window, c.pass == Pass::kTranspose ? Side::kInputs : Side::kOutputs, turns_of(c),
          c.device(), channels_read(c)};
}

void sum_over_windows(const Convolution& c) {
  const bool is_forward = c.pass == Pass::kForward;
  const int64_t channels = channels_read(c);
  const WindowMap map = map_for(c);
  engine::Geometry geometry = map.loops().geometry();
  geometry.add_divisor(is_forward ? c.filters() : c.channels());
  geometry.add_divisor(c.groups);
  geometry.add(channels);
  const auto macros = [&](bool) {
    return ops::Macros{{"HAS_ONE_CHANNEL", ops::flag(channels == 1)}};
  };
  map.submit(c.op, {channels == 1 ? "depthwise" : "direct", "nn/direct.cl", macros},
             {is_forward ? c.x : c.y, c.w, or_zero(c.bias), c.result()}, std::move(geometry));
}

// Whether each image's part of the filter's gradient is worth an array, and is a short enough sum.
bool suits_planes(const Convolution& c) {
  const int64_t taps = c.window.taps.product(), places = c.window.outputs.product();
  return taps <= kMostTapsAtOnce && c.channels() * taps <= places && places <= kMostPlacesAtOnce &&
         map_for(c).has_lanes();
}

// On a CPU: a work-item takes a whole plane, and then a reduction adds up the batch.
void sum_filter_gradient_by_planes(const Convolution& c) {
  const WindowMap map = map_for(c);
  const Array parts(Dims{c.batch()} + c.w.shape(), ops::widened(c.dtype()), c.device());
  const std::string name = ops::typed_name("direct_planes_" + map.loops().name(), c.dtype());
  const engine::BodyPtr& body = ops::builtin_body(name, [&] {
    ops::Recipe recipe = map.start_recipe(c.x, c.y, true);
    recipe.body.source += runtime::kernel_file("nn/direct_planes.cl");
    recipe.body.parameters.push_back({parts.dtype(), Passing::kRawOutput});
    return recipe;
  });
  engine::KernelCommand command{body, parts.shape().slice(0, 3), {c.x, c.y, parts}};
  command.geometry = map.loops().geometry();
  command.geometry.add_divisor(c.channels());
  command.geometry.add_divisor(c.filters());
  engine::submit(c.op, std::move(command));
  sum(parts, {Dims{0}, false, parts.dtype(), c.w});
}

// A reduction over the batch and the outputs, for each filter and channel, and perhaps each tap.
void sum_filter_gradient(const Convolution& c) {
  if (suits_planes(c)) return sum_filter_gradient_by_planes(c);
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
    ops::Macros macros = lane_macros(stored, false);
    macros.emplace_back("AT_ONCE", std::to_string(at_once));
    return ops::Recipe{wide, body, macros};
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
  const WindowMap map(window, Side::kInputs, static_cast<double>(shares.size()), x.device());
  map.submit(op, {"shares", "nn/shares.cl"}, {shares, shares, or_zero(bias), x},
             map.loops().geometry());
}

void plan_direct(const Convolution& c, Plans& plans) {
  const int64_t terms = channels_read(c) * c.window.taps.product();
  const bool is_filter = c.pass == Pass::kFilter;
  const WindowMap map = map_for(c);
  if (!is_filter && map.is_cut_short()) return;

  // An idle work-item is no faster than a busy one.
  const engine::Tuning& tuning = engine::tuning_of(c.device());
  const double least = is_filter ? 0 : static_cast<double>(tuning.busy_items * terms) / 2;
  const double turn = c.table->passes(c.dtype()).turn;
  const double share = is_filter && !suits_planes(c) ? 1 : map.share_of_steps();
  double seconds = launch_seconds(std::max(turns_of(c) * share, least) * turn, c.device());
  if (is_filter) seconds += launch_seconds(0, c.device());
  plans.push_back({"direct", seconds,
                   [&c, is_filter] { is_filter ? sum_filter_gradient(c) : sum_over_windows(c); }});
}

}  // namespace clarray::nn
