// Convolutions as products on the shared core, which reads the images where they lie.
#include "blas/core.h"
#include "clarray/manipulation.h"
#include "clarray/nn/convolution.h"
#include "clarray/views.h"
#include "engine/plan.h"
#include "nn/convolution/direct.h"
#include "nn/convolution/methods.h"
#include "nn/window_map.h"
#include "ops/reduction.h"
#include "runtime/arithmetic.h"

namespace clarray::nn {
namespace {

using blas::Factor;
using blas::Walk;

// The terms are the channels of a group, and the lines are the places in each image in turn.
Factor places_of(const Array& images, int64_t groups) {
  const int64_t channels = images.shape()[1] / groups, image = images.size() / images.shape()[0];
  const int64_t plane = image / images.shape()[1];
  const Walk places = plane == 1 ? Walk{{images.shape()[0]}, {image}}
                                 : Walk{{images.shape()[0], plane}, {image, 1}};
  return {images, {{groups}, {channels * plane}}, places, {{channels}, {plane}}, plane == 1};
}

// The terms are a group's channels and the window's taps, and the lines are the windows.
Factor windows_of(const Array& images, int64_t groups, const Window& window) {
  const Dims none = Dims::filled(window.ndim(), 0);
  if (window.taps.product() == 1 && window.pad == none && window.stride.product() == 1) {
    return places_of(images, groups);
  }
  const int64_t channels = images.shape()[1] / groups, plane = window.inputs.product();
  Factor factor{
      images,
      {{groups}, {channels * plane}},
      {Dims{images.shape()[0]} + window.outputs, {groups * channels * plane}, {}, window.stride},
      {Dims{channels} + window.taps, {plane}, none, window.dilation},
      window.outputs.back() == 1};
  const Dims strides = contiguous_strides(window.inputs);
  bool meets_padding = false;
  for (int axis = 0; axis < window.ndim(); ++axis) {
    const int64_t pad = window.pad[axis], span = (window.taps[axis] - 1) * window.dilation[axis];
    factor.lines.strides.push_back(window.stride[axis] * strides[axis]);
    factor.lines.starts.push_back(-pad);
    factor.terms.strides.push_back(window.dilation[axis] * strides[axis]);
    factor.origin -= pad * strides[axis];
    meets_padding = meets_padding || std::min<int64_t>(span, 0) < pad;
  }
  if (meets_padding) factor.bounds = window.inputs;
  factor.reach = images.offset() + images.size() + 2 * window.reach();
  return factor;
}

Factor transposed(Factor factor) {
  std::swap(factor.lines, factor.terms);
  factor.is_along_terms = !factor.is_along_terms;
  return factor;
}

// With no stride, the outputs that an input feeds form a window that is read backwards.
Window reversed(Window window) {
  std::swap(window.inputs, window.outputs);
  for (int64_t& pad : window.pad) pad = -pad;
  for (int64_t& dilation : window.dilation) dilation = -dilation;
  return window;
}

// Only a GPU reads them in plain vectors.
blas::Reading reading_of_places(const Convolution& c) {
  const bool has_vectors = !engine::tuning_of(c.device()).loops_in_runs &&
                           c.window.outputs.product() % engine::kCoreVector == 0;
  return has_vectors ? blas::Reading::kStrided : blas::Reading::kGatheredLines;
}

// (groups, filters, channels, taps)
Array grouped_filter(const Convolution& c) {
  return reshape(c.w, {c.groups, c.filters(), c.channels(), c.window.taps.product()});
}

blas::Product product_for(const Convolution& c) {
  if (c.pass == Pass::kForward) {
    return {Factor::of_rows(reshape(c.w, {c.groups, c.filters(), -1})),
            windows_of(c.x, c.groups, c.window),
            c.dtype(),
            c.y,
            c.bias,
            c.window.outputs.product()};
  }
  if (c.pass == Pass::kFilter) {
    return {transposed(places_of(c.y, c.groups)), transposed(windows_of(c.x, c.groups, c.window)),
            c.dtype(), c.w};
  }
  return {Factor::of_rows(reshape(swapaxes(grouped_filter(c), 1, 2), {c.groups, c.channels(), -1})),
          windows_of(c.y, c.groups, reversed(c.window)),
          c.dtype(),
          c.x,
          c.bias,
          c.window.inputs.product()};
}

}  // namespace

void plan_implicit(const Convolution& c, Plans& plans) {
  if (c.pass == Pass::kTranspose && c.window.stride.product() > 1) return;
  const int64_t taps = c.window.taps.product(), windows = c.batch() * c.window.outputs.product();
  blas::Sizes sizes{c.groups, c.filters(), windows, c.channels() * taps};
  if (c.pass == Pass::kFilter) std::swap(sizes.columns, sizes.terms);
  if (c.pass == Pass::kTranspose) {
    sizes = {c.groups, c.channels(), c.batch() * c.window.inputs.product(), c.filters() * taps};
  }
  const bool is_pointwise = taps == 1 && c.window.inputs == c.window.outputs;
  const blas::Reading reading = c.pass == Pass::kFilter ? blas::Reading::kGatheredTerms
                                : is_pointwise          ? reading_of_places(c)
                                                        : blas::Reading::kGatheredLines;
  const std::optional<blas::Choice> choice = c.table->choose(sizes, c.dtype(), reading);
  if (!choice) return;
  double seconds = choice->cut.seconds;
  if (c.pass == Pass::kTranspose && taps > 1) {  // the filter is copied
    const double bytes = 2 * static_cast<double>(c.w.nbytes());
    seconds += launch_seconds(bytes / engine::tuning_of(c.device()).bytes_per_second, c.device());
  }
  plans.push_back({"implicit", seconds, [&c, choice] { run_core(c.op, product_for(c), *choice); },
                   choice->tile});
}

// A slice has some whole images, or else some of the channels in each group of one image.
void plan_shares(const Convolution& c, Plans& plans) {
  const int64_t taps = c.window.taps.product(), places = c.window.outputs.product();
  if (c.pass != Pass::kTranspose || c.window.taps_on_input() > blas::longest_sum(c.device()))
    return;
  const Dtype wide = ops::widened(c.dtype());
  const int64_t room = workspace_limit(c.device()) / itemsize(wide) / places / taps / c.groups;
  if (room == 0) return;
  const int64_t channels = slice_length(c.channels(), room);
  const int64_t images = slice_length(c.batch(), std::max<int64_t>(room / c.channels(), 1));
  const blas::Sizes sizes{c.groups, channels * taps, images * places, c.filters()};
  const std::optional<blas::Choice> choice =
      c.table->choose(sizes, c.dtype(), reading_of_places(c));
  if (!choice) return;

  const auto slices =
      static_cast<double>(ceil_divide(c.batch(), images) * ceil_divide(c.channels(), channels));
  const double turns =
      std::max(sizes.outputs(), static_cast<double>(c.x.size()) / slices) *
      WindowMap(c.window, Side::kInputs, sizes.outputs(), c.device()).share_of_steps();
  const double adding = turns * c.table->passes(c.dtype()).share;
  const auto run = [&c, choice, channels, images, wide, taps, places] {
    const Array x = reshape(c.x, Dims{c.batch(), c.groups, c.channels()} + c.window.inputs);
    const auto slice = [&](const Array& y, const Array& all, int64_t first, int64_t count) {
      const Array w =
          reshape(narrow(grouped_filter(c), 2, first, count), {c.groups, c.filters(), -1});
      const Array shares({y.shape()[0], c.groups, count * taps, places}, wide, c.device());
      run_core(
          c.op,
          {Factor::of_columns(w), places_of(y, c.groups), c.dtype(), shares, std::nullopt, places},
          *choice);
      std::optional<Array> bias;
      if (c.bias) {
        const Dims shape = Dims{c.groups, c.channels()} + Dims::filled(c.window.ndim(), 1);
        bias = narrow(reshape(*c.bias, shape), 1, first, count);
      }
      add_shares(c.op, c.window, shares, bias, narrow(all, 2, first, count));
    };
    for_slices(c.batch(), images, [&](int64_t image, int64_t image_count) {
      for_slices(c.channels(), channels, [&](int64_t first, int64_t count) {
        slice(narrow(c.y, 0, image, image_count), narrow(x, 0, image, image_count), first, count);
      });
    });
  };
  plans.push_back({"shares", slices * (choice->cut.seconds + launch_seconds(adding, c.device())),
                   run, choice->tile});
}

}  // namespace clarray::nn
