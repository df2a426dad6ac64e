// Winograd's method. Tiles of the images and the filter are transformed, a stack of products sums
// over the channels, and the sums are transformed back. The filter's gradient runs that backwards.
#include <fmt/core.h>

#include "blas/core.h"
#include "clarray/manipulation.h"
#include "clarray/nn/convolution.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "dialect/spelling.h"
#include "engine/plan.h"
#include "nn/convolution/methods.h"
#include "nn/convolution/winograd_matrices.h"
#include "nn/lanes.h"
#include "ops/builtin.h"
#include "ops/reduction.h"
#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {
namespace {

using blas::Factor;
using dialect::Passing;
using fmt::format;

struct Variant {
  int points() const { return outputs + taps - 1; }

  int outputs, taps;  // of a tile, on each axis
  std::string_view name;
};

// Larger tiles would cost float32 too much accuracy.
constexpr Variant kVariants[] = {{4, 3, "winograd 4"}, {2, 3, "winograd 2"}, {4, 5, "winograd 4"}};

// The last transform magnifies the rounding of the sums.
constexpr int64_t kLongestSum = 4096;

enum class Role : uint8_t { kInput, kFilter, kFlippedFilter, kOutput };

// Planes of (images, channels, height, width), cut into tiles. The filters of a group count as its
// channels, and their channels as images.
struct Tiling {
  // The products read vectors.
  int64_t columns() const {
    return round_up(planes.shape()[0] * tiles.product(), engine::kCoreVector);
  }

  Array planes;
  Role role;
  Dims tiles, pad = {0, 0};
};

Matrix matrix_for(const Variant& variant, Role role) {
  WinogradMatrices matrices(variant.outputs, variant.taps);
  if (role == Role::kInput) return matrices.input;
  if (role == Role::kOutput) return matrices.output;
  for (std::vector<double>& row : matrices.filter) {
    if (role == Role::kFlippedFilter) std::reverse(row.begin(), row.end());
  }
  return matrices.filter;
}

// `written` is zero for a transform that spreads patches over the matrices.
ops::Recipe recipe_for(const Variant& variant, Role role, Dtype stored, int written,
                       bool in_lanes) {
  const Dtype wide = ops::widened(stored);
  const Matrix matrix =
      written == 0 ? matrix_for(variant, role) : transposed(matrix_for(variant, role));
  std::string entries, values;
  for (const std::vector<double>& row : matrix) {
    entries += "{";
    for (const double entry : row)
      entries += format("{:#.17g}{},", entry, wide == Dtype::kFloat32 ? "f" : "");
    entries += "},";
  }
  for (int lane = 0; lane < written; ++lane)
    values += format("{}AT({})", lane > 0 ? ", " : "", lane);
  const std::string store =
      written > 1
          ? dialect::store_vector(stored, written, "array", "at",
                                  format("({})({})", dialect::vector_type(wide, written), values))
          : dialect::store(stored, "array", "at", values);

  dialect::Body body{"", "", {}, true};
  if (in_lanes) body.source = runtime::kernel_file("nn/lanes.cl");
  body.source += runtime::kernel_file("nn/winograd.cl");
  body.parameters = {{stored, Passing::kRawInput}, {wide, Passing::kRawOutput}};
  if (written > 0)
    body.parameters = {
        {wide, Passing::kRawInput}, {wide, Passing::kInput}, {stored, Passing::kRawOutput}};
  const int64_t pitch =
      power_of_two_ceil(static_cast<int64_t>(written == 0 ? matrix.front().size() : matrix.size()));
  ops::Macros macros = lane_macros(stored, in_lanes);
  macros.insert(macros.end(), {{"SPREADS", ops::flag(written == 0)},
                               {"WRITTEN", std::to_string(written)},
                               {"WRITE(array, at)", store},
                               {"STEP", std::to_string(variant.outputs)},
                               {"TO", std::to_string(matrix.size())},
                               {"FROM", std::to_string(matrix.front().size())},
                               {"MATRIX", "{" + entries + "}"},
                               {"PITCH", std::to_string(pitch)},
                               {"PITCH_INTEGERS",
                                format("{}{}", wide == Dtype::kFloat64 ? "long" : "int", pitch)}});
  return {wide, body, macros};
}

class Winograd {
 public:
  Winograd(const Convolution& convolution, const Variant& variant)
      : c_(convolution),
        variant_(variant),
        wide_(ops::widened(c_.dtype())),
        matrices_(int64_t{variant.points()} * variant.points() * c_.groups) {
    const Dims& plane = c_.pass == Pass::kTranspose ? c_.window.inputs : c_.window.outputs;
    tiles_ = {ceil_divide(plane[0], variant.outputs), ceil_divide(plane[1], variant.outputs)};
  }

  // Finds the images in a slice and the products' tile. None if one image does not fit.
  std::optional<double> predict() {
    const int64_t filter = c_.filters() * round_up(c_.channels(), engine::kCoreVector);
    const int64_t rows = c_.channels() + c_.filters();
    const int64_t room = workspace_limit(c_.device()) / itemsize(wide_) / matrices_ -
                         filter * (c_.pass == Pass::kFilter ? 2 : 1);
    const int64_t most_images =
        room / rows / engine::kCoreVector * engine::kCoreVector / tiles_.product();
    if (most_images < 1) return std::nullopt;
    images_ = slice_length(c_.batch(), most_images);

    const int64_t columns = round_up(images_ * tiles_.product(), engine::kCoreVector);
    blas::Sizes sizes{matrices_, c_.filters(), columns, c_.channels()};
    if (c_.pass == Pass::kTranspose) std::swap(sizes.rows, sizes.terms);
    if (c_.pass == Pass::kFilter) std::swap(sizes.columns, sizes.terms);
    blas::TableInUse& table = *c_.table;
    choice_ = table.choose(sizes, wide_, blas::Reading::kStrided);
    if (!choice_) return std::nullopt;
    choice_->cut.chunk = std::min(choice_->cut.chunk, round_up(kLongestSum, choice_->tile.depth));
    const double element = table.passes(wide_).transform * static_cast<double>(matrices_);
    const auto transform = [&](int64_t elements) {
      return launch_seconds(static_cast<double>(elements) * element, c_.device());
    };
    const double slice = transform(c_.channels() * columns) + transform(c_.filters() * columns) +
                         choice_->cut.seconds;
    const auto slices = static_cast<double>(ceil_divide(c_.batch(), images_));
    return slices * slice + transform(filter) * (c_.pass == Pass::kFilter ? slices : 1);
  }

  const blas::Tile& tile() const { return choice_->tile; }

  void run() const { c_.pass == Pass::kFilter ? find_filter_gradient() : convolve(); }

 private:
  void convolve() const {
    const bool is_forward = c_.pass == Pass::kForward;
    const Array filter =
        narrow(spread(filter_tiling(is_forward ? Role::kFilter : Role::kFlippedFilter)), 2, 0,
               c_.channels());
    const Factor left = is_forward ? Factor::of_rows(filter) : Factor::of_columns(filter);
    Dims pad = c_.window.pad;
    for (int64_t& length : pad) length = is_forward ? length : variant_.taps - 1 - length;
    for_slices(c_.batch(), images_, [&](int64_t first, int64_t count) {
      const Tiling inputs{narrow(is_forward ? c_.x : c_.y, 0, first, count), Role::kInput, tiles_,
                          pad};
      const Tiling outputs{narrow(c_.result(), 0, first, count), Role::kOutput, tiles_};
      collect(multiply(left, Factor::of_columns(spread(inputs))), outputs);
    });
  }

  void find_filter_gradient() const {
    std::optional<Array> total;
    for_slices(c_.batch(), images_, [&](int64_t first, int64_t count) {
      const Array sums = multiply(
          Factor::of_rows(spread({narrow(c_.y, 0, first, count), Role::kOutput, tiles_})),
          Factor::of_rows(
              spread({narrow(c_.x, 0, first, count), Role::kInput, tiles_, c_.window.pad})));
      total = total ? add.apply({*total, sums}, {total}) : sums;
    });
    collect(*total, filter_tiling(Role::kFilter));
  }

  Tiling filter_tiling(Role role) const { return {swapaxes(c_.w, 0, 1), role, {1, 1}}; }

  Array multiply(Factor a, Factor b) const {
    const Array sums({matrices_, a.lines.lengths[0], b.lines.lengths[0]}, wide_, c_.device());
    run_core(c_.op, {std::move(a), std::move(b), wide_, sums}, *choice_);
    return sums;
  }

  // Gives (points, points and groups; a group's channels; columns).
  Array spread(const Tiling& tiling) const {
    Array matrices({matrices_, tiling.planes.shape()[1] / c_.groups, tiling.columns()}, wide_,
                   c_.device());
    transform(tiling, matrices, 0, {tiling.planes, matrices});
    return matrices;
  }

  void collect(const Array& matrices, const Tiling& tiling) const {
    const Array& planes = tiling.planes;
    const bool has_vectors =
        tiling.role == Role::kOutput && !engine::tuning_of(c_.device()).loops_in_runs;
    int written = has_vectors ? variant_.outputs : 1;
    while ((planes.offset() | planes.shape().back()) % written != 0) written /= 2;
    const Operand bias = c_.bias ? Operand(reshape(*c_.bias, {-1, 1})) : Operand(0);
    transform(tiling, matrices, written, {matrices, bias, planes});
  }

  void transform(const Tiling& tiling, const Array& matrices, int written,
                 std::vector<Operand> operands) const {
    const Array& planes = tiling.planes;
    const int64_t columns = matrices.shape().back();
    const bool in_lanes = engine::tuning_of(c_.device()).loops_in_runs && columns >= kLanes &&
                          c_.window.reach() < INT32_MAX / 2;
    const int64_t blocks = in_lanes ? ceil_divide(columns, kLanes) : columns;
    const std::string name =
        format("winograd_{}_{}_{}_{}{:d}_{}", variant_.outputs, variant_.taps,
               static_cast<int>(tiling.role), written, in_lanes, name_of(c_.dtype()));
    engine::KernelCommand command{
        ops::builtin_body(
            name, [&] { return recipe_for(variant_, tiling.role, c_.dtype(), written, in_lanes); }),
        {planes.shape()[1], blocks},
        std::move(operands)};
    engine::Geometry& geometry = command.geometry;
    for (const int64_t length : {blocks, tiling.tiles[1], tiling.tiles[0]})
      geometry.add_divisor(length);
    geometry.numbers.insert(
        geometry.numbers.end(),
        {planes.shape()[0], planes.strides()[0], planes.strides()[1], planes.shape()[2],
         planes.shape()[3], tiling.pad[0], tiling.pad[1],
         extent_of(planes).last + 1 - planes.offset(), planes.shape()[1] * columns, columns});
    geometry.reach = planes.size() + 2 * c_.window.reach();
    geometry.steps = kStepsForEachElement * static_cast<double>(matrices.size());
    engine::submit(c_.op, std::move(command));
  }

  static constexpr double kStepsForEachElement = 16;

  const Convolution& c_;
  Variant variant_;
  Dtype wide_;
  int64_t matrices_;
  Dims tiles_;
  int64_t images_ = 0;
  std::optional<blas::Choice> choice_;
};

}  // namespace

void plan_winograd(const Convolution& convolution, Plans& plans) {
  const Window& window = convolution.window;
  if (window.stride != Dims{1, 1} || window.dilation != Dims{1, 1}) return;
  for (const Variant& variant : kVariants) {
    if (window.taps != Dims{variant.taps, variant.taps}) continue;
    Winograd winograd(convolution, variant);
    if (const std::optional<double> seconds = winograd.predict()) {
      plans.push_back({variant.name, *seconds, [winograd] { winograd.run(); }, winograd.tile()});
    }
  }
}

}  // namespace clarray::nn
