#include "clarray/padding.h"

#include "clarray/creation.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/reduction.h"
#include "clarray/statistics.h"
#include "clarray/ufunc.h"
#include "ops/bits.h"
#include "ops/builtin.h"
#include "ops/on_device.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

// What gathering an element costs beyond copying it, as the bytes that take as long. For a small
// array, the launches that it saves matter more.
constexpr double kGatherCost = 8;

template <typename T>
const T& side_of(const std::pair<T, T>& pair, bool is_after) {
  return is_after ? pair.second : pair.first;
}

bool is_same_number(const Scalar& a, const Scalar& b) { return to_string(a) == to_string(b); }

Dims padded_shape(const Array& array, const Sides<int64_t>& widths, const PadOptions& options) {
  for (const size_t count :
       {widths.size(), options.values.empty() ? widths.size() : options.values.size(),
        options.lengths.empty() ? widths.size() : options.lengths.size()}) {
    if (count == static_cast<size_t>(array.ndim())) continue;
    fail<ValueError>("pad: an array of shape {} needs a pair for each axis, not {} pairs",
                     to_string(array.shape()), count);
  }
  Dims shape = array.shape();
  const bool reads = options.mode != PadMode::kConstant && options.mode != PadMode::kEmpty;
  for (int axis = 0; axis < array.ndim(); ++axis) {
    const auto [before, after] = widths[axis];
    if (before < 0 || after < 0 || std::max(before, after) > INT64_MAX / 4) {
      fail<ValueError>("pad: the widths of axis {}, {} and {}, are negative or too large", axis,
                       before, after);
    }
    if (reads && shape[axis] == 0 && before + after > 0) {
      fail<ValueError>("pad: only a constant can extend axis {} of shape {}, which is empty", axis,
                       to_string(array.shape()));
    }
    shape[axis] += before + after;
  }
  return shape;
}

class Padder {
 public:
  Padder(const Array& array, const Sides<int64_t>& widths, const PadOptions& options)
      : array_(array),
        widths_(widths),
        options_(options),
        result_(padded_shape(array, widths, options), array.dtype(), array.device()) {}

  // Axis by axis, so that a later one's padding takes the corners.
  Array run() const {
    if (result_.size() == 0) return result_;
    if (is_one_gather()) {
      gather(result_, Dims::filled(array_.ndim(), 0));
      return result_;
    }
    engine::copy("pad", padded_up_to(0), array_);
    for (int axis = 0; axis < array_.ndim() && options_.mode != PadMode::kEmpty; ++axis) {
      for (const bool is_after : {false, true}) {
        if (side_of(widths_[axis], is_after) > 0) fill(axis, is_after);
      }
    }
    return result_;
  }

 private:
  Scalar value(int axis, bool is_after) const {
    return options_.values.empty() ? Scalar(0) : side_of(options_.values[axis], is_after);
  }

  bool only_moves() const { return options_.mode <= PadMode::kWrap && !options_.is_odd; }

  bool is_one_gather() const {
    const engine::Tuning& tuning = engine::tuning_of(array_.device());
    const double seconds =
        kGatherCost * static_cast<double>(result_.size()) / tuning.bytes_per_second;
    const auto is_first_value = [&](const std::pair<Scalar, Scalar>& pair) {
      return is_same_number(pair.first, value(0, false)) && is_same_number(pair.second, pair.first);
    };
    return only_moves() && array_.size() > 0 && array_.ndim() > 0 &&
           seconds < tuning.launch_seconds * array_.ndim() &&
           std::all_of(options_.values.begin(), options_.values.end(), is_first_value);
  }

  // The part of the result that has padding only on the axes before `end`.
  Array padded_up_to(int end) const {
    Array part = result_;
    for (int axis = end; axis < array_.ndim(); ++axis) {
      part = narrow(part, axis, widths_[axis].first, array_.shape()[axis]);
    }
    return part;
  }

  // `corner` is where the box starts in the result.
  void gather(const Array& box, const Dims& corner) const {
    const Dtype bits = bits_dtype(array_.dtype());
    const std::string ndim = std::to_string(array_.ndim());
    const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("pad" + ndim, bits), [&] {
      dialect::Body pad;
      pad.source = runtime::kernel_file("pad.cl");
      pad.parameters = {
          {bits, Passing::kRawInput}, {bits, Passing::kInput}, {bits, Passing::kOutput}};
      pad.uses_index = pad.takes_complex = true;
      return ops::Recipe{bits, pad, {{"NDIM", ndim}}};
    });
    const Operand constant = options_.values.empty()
                                 ? Operand(0)
                                 : ops::as_bits(value(0, false), array_.dtype(), array_.device());
    engine::KernelCommand command{
        body, box.shape(), {ops::as_bits(array_), constant, ops::as_bits(box)}};
    command.geometry.add(static_cast<int64_t>(options_.mode));
    for (int axis = 0; axis < array_.ndim(); ++axis) {
      command.geometry.add_divisor(box.shape()[axis]);
      command.geometry.add(corner[axis] - widths_[axis].first);
    }
    command.geometry.has_runs = true;
    engine::submit("pad", std::move(command));
  }

  void fill(int axis, bool is_after) const {
    const int64_t length = array_.shape()[axis], width = side_of(widths_[axis], is_after);
    const Array whole = padded_up_to(axis + 1);
    Dims corner = Dims::filled(array_.ndim(), 0);
    corner[axis] = is_after ? widths_[axis].first + length : 0;
    for (int later = axis + 1; later < corner.size(); ++later) corner[later] = widths_[later].first;
    const Array box = narrow(whole, axis, corner[axis], width);
    if (options_.mode == PadMode::kConstant) return engine::copy("pad", box, value(axis, is_after));
    if (only_moves()) return gather(box, corner);

    // The padding and then the array, whichever side this is.
    const Array line = narrow(is_after ? flip(whole, Dims{axis}) : whole, axis, 0, width + length);
    if (options_.is_odd) return reflect_odd(line, axis, width);
    if (options_.mode == PadMode::kLinearRamp) {
      return engine::copy("pad", narrow(line, axis, 0, width),
                          ramp(narrow(line, axis, width, 1), value(axis, is_after), axis, width));
    }
    const int64_t stretch =
        options_.lengths.empty() ? length : side_of(options_.lengths[axis], is_after);
    if (stretch < 0) fail<ValueError>("pad: the statistic's length, {}, is negative", stretch);
    engine::copy("pad", box, statistic(narrow(line, axis, width, std::min(stretch, length)), axis));
  }

  // Each step mirrors all the whole periods that are there so far.
  void reflect_odd(const Array& line, int axis, int64_t width) const {
    const int64_t length = array_.shape()[axis];
    if (length == 1) {
      return engine::copy("pad", narrow(line, axis, 0, width), narrow(line, axis, width, 1));
    }
    const int64_t skipped = options_.mode == PadMode::kReflect ? 1 : 0;
    for (int64_t edge = width, filled = length - skipped; edge > 0; filled *= 2) {
      const int64_t count = std::min(edge, filled);
      const Array mirrored = flip(narrow(line, axis, edge + skipped, count), Dims{axis});
      engine::copy("pad", narrow(line, axis, edge - count, count),
                   2 * narrow(line, axis, edge, 1) - mirrored);
      edge -= count;
    }
  }

  Array ramp(const Array& edge, const Scalar& end, int axis, int64_t width) const {
    const ops::OnDevice here(array_.device());
    const Array steps = reshape(arange(0, width, 1, default_float()),
                                Dims{width} + Dims::filled(array_.ndim() - axis - 1, 1));
    const Array slope = (astype(edge, result_type({edge, steps})) - end) / width;
    const Array values = steps * slope + end;
    return is_integer(array_.dtype()) ? floor(values) : values;
  }

  Array statistic(const Array& stretch, int axis) const {
    const ReduceOptions along{Dims{axis}, true};
    if (options_.mode == PadMode::kMaximum) return max(stretch, along);
    if (options_.mode == PadMode::kMinimum) return min(stretch, along);
    const Array middle =
        options_.mode == PadMode::kMean ? mean(stretch, along) : median(stretch, along);
    return is_integer(array_.dtype()) ? rint(middle) : middle;
  }

  const Array& array_;
  const Sides<int64_t>& widths_;
  const PadOptions& options_;
  Array result_;
};

}  // namespace

Array pad(const Array& array, const Sides<int64_t>& widths, const PadOptions& options) {
  if (options.is_odd && options.mode != PadMode::kReflect && options.mode != PadMode::kSymmetric) {
    fail<ValueError>("pad: only a reflection can be odd");
  }
  return Padder(array, widths, options).run();
}

}  // namespace clarray
