#include "nn/window_map.h"

#include <fmt/core.h>

#include "dialect/spelling.h"
#include "nn/lanes.h"
#include "ops/reduction.h"
#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {
namespace {

using ops::Passing;

// A place in a row is an int in the lanes, and a shuffle picks out every second one.
constexpr int64_t kLongestRowInLanes = int64_t{1} << 30;
constexpr int64_t kLongestStrideInLanes = 2;

// A device that cuts long loops counts up to ten turns of the four nested ones for each term, and
// does so again for each element of a work-item's vector.
constexpr int64_t kMostTermsInCutLoops = 6144;
constexpr int64_t kWidestVector = 8;

bool suits_lanes(const Window& window, Side side) {
  return window.stride.back() <= kLongestStrideInLanes && window.pad.back() >= 0 &&
         (side == Side::kOutputs || window.dilation.back() == 1) &&
         window.reach() < kLongestRowInLanes;
}

// A work-item in lanes takes a row or, if that leaves enough for all cores, the last two axes.
Dims shares_of(const Array& result, const Window& window) {
  Dims shape = result.shape();
  shape.back() = 1;
  int64_t& rows = shape[shape.size() - 2];
  const int64_t wanted = engine::tuning_of(result.device()).busy_items;
  if (window.ndim() > 1 && shape.product() >= wanted * rows) rows = 1;
  return shape;
}

}  // namespace

WindowMap::WindowMap(const Window& window, Side side, double steps, int device, int64_t channels)
    : window_(window),
      side_(side),
      loops_(window, steps, device, side == Side::kInputs),
      has_lanes_(loops_.is_unrolled() && engine::tuning_of(device).loops_in_runs &&
                 suits_lanes(window, side)) {
  if (!devices()[device].cuts_long_loops) return;
  terms_at_risk_ =
      channels * (side == Side::kOutputs ? window.taps.product() : window.taps_on_input());
}

bool WindowMap::is_cut_short() const { return terms_at_risk_ > kMostTermsInCutLoops; }

double WindowMap::share_of_steps() const {
  if (!has_lanes_) return 1;
  const int64_t row = side_ == Side::kOutputs
                          ? window_.outputs.back()
                          : ceil_divide(window_.inputs.back(), window_.stride.back());
  return static_cast<double>(ceil_divide(row, kLanes)) / static_cast<double>(row);
}

ops::Recipe WindowMap::start_recipe(const Array& source, const Array& other, bool in_lanes) const {
  ops::Recipe recipe{ops::widened(other.dtype()), {}, lane_macros(other.dtype(), in_lanes)};
  recipe.body.source = loops_.source();
  if (in_lanes) recipe.body.source += runtime::kernel_file("nn/lanes.cl");
  recipe.body.source += runtime::kernel_file("nn/window_reads.cl");
  recipe.body.parameters = {{source.dtype(), Passing::kRawInput},
                            {other.dtype(), Passing::kRawInput}};
  recipe.body.uses_index = true;
  recipe.macros.insert(recipe.macros.end(),
                       {{"SOURCE", std::string(dialect::storage_type(source.dtype()))},
                        {"TYPE_OF_source", std::string(dialect::value_type(source.dtype()))},
                        {"LOAD_source(at)", dialect::load(source.dtype(), "source", "at")},
                        {"TYPE_OF_other", "T"},
                        {"LOAD_other(at)", "LOAD(other, at)"}});
  return recipe;
}

void WindowMap::submit(std::string_view op, const Element& element, const Arrays& arrays,
                       engine::Geometry geometry) const {
  const Dtype stored = arrays.other.dtype(), source = arrays.source.dtype();
  const bool in_lanes = has_lanes_ && arrays.result.is_c_contiguous() && source == stored &&
                        arrays.result.dtype() == stored;
  const Dtype result =
      is_float(arrays.result.dtype()) ? ops::widened(stored) : arrays.result.dtype();
  const bool is_long = terms_at_risk_ > kMostTermsInCutLoops / kWidestVector;
  const std::string name = fmt::format(
      "{}_{}{:d}{:d}{:d}_{}_{}_{}_{}", element.name, static_cast<int>(side_), in_lanes, is_long,
      arrays.bias.has_value(), name_of(source), name_of(stored), name_of(result), loops_.name());
  const engine::BodyPtr& body = ops::builtin_body(name, [&] {
    ops::Recipe recipe = start_recipe(arrays.source, arrays.other, in_lanes);
    recipe.body.source.append(runtime::kernel_file(element.file))
        .append(runtime::kernel_file("nn/window_map.cl"));
    recipe.body.loops = is_long;  // so a work-item takes one element
    if (arrays.bias) recipe.body.parameters.push_back({recipe.dtype, Passing::kInput});
    recipe.body.parameters.push_back(in_lanes ? dialect::Parameter{stored, Passing::kRawOutput}
                                              : dialect::Parameter{result, Passing::kOutput});
    ops::Macros macros = element.macros ? element.macros(in_lanes) : ops::Macros();
    macros.insert(macros.end(),
                  {{"GATHERS", ops::flag(side_ == Side::kInputs)},
                   {"HAS_BIAS", ops::flag(arrays.bias.has_value())},
                   {"RESULT", in_lanes ? "V" : std::string(dialect::value_type(result))}});
    recipe.macros.insert(recipe.macros.end(), macros.begin(), macros.end());
    return recipe;
  });

  engine::KernelCommand command{body, arrays.result.shape(), {arrays.source, arrays.other}};
  if (in_lanes) command.shape = shares_of(arrays.result, window_);
  if (arrays.bias) command.operands.push_back(*arrays.bias);
  command.operands.emplace_back(arrays.result);
  command.geometry = std::move(geometry);
  engine::submit(op, std::move(command));
}

}  // namespace clarray::nn
