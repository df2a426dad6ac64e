// concatenate and stack.
//
// A large part is copied by a launch of its own. Runs of small parts, and of parts whose rows are
// too short to store efficiently, share one: it goes through the result, and fetches each element.
#include <utility>

#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/views.h"
#include "ops/bits.h"
#include "ops/builtin.h"
#include "ops/casting.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

using ops::Passing;

// The parts that a kernel takes. Spare places cost host time, and each count costs a compile.
constexpr size_t kFewestParts = 4, kGrowth = 4, kMostParts = 64;

// Of a kernel's arguments: a part's pointer, offset, layout and start, and all the rest.
constexpr int64_t kPartBytes = 36, kOtherBytes = 112;

// What fetching an element costs beyond copying it, as the bytes that take as long.
constexpr double kFetchCost = 8;

// A GPU that stores less than this at once must first read the memory around it.
constexpr int64_t kSectorBytes = 32;

Dims joined_shape(const std::vector<Array>& arrays, int axis) {
  Dims shape = arrays[0].shape();
  for (size_t i = 1; i < arrays.size(); ++i) {
    const Dims& other = arrays[i].shape();
    const AxisSet joined = AxisSet().set(axis);
    if (other.size() != shape.size() || without(other, joined) != without(shape, joined)) {
      fail<ValueError>("concatenate: shapes {} and {}, of arrays 0 and {}, differ outside axis {}",
                       to_string(arrays[0].shape()), to_string(other), i, axis);
    }
    shape[axis] += other[axis];
    checked_size(shape, Dtype::kInt8);  // before the next sum can overflow
  }
  return shape;
}

// A binary search among the parts from `first` up to `last`, and a load from the one found.
std::string fetch_source(size_t first, size_t last) {
  if (last - first == 1) {
    return fmt::format("x{0}[row * layout{0}[3] + (column - starts[{0}]) * layout{0}[4]]", first);
  }
  const size_t middle = (first + last) / 2;
  return fmt::format("(column < starts[{}] ? {}\n    : {})", middle, fetch_source(first, middle),
                     fetch_source(middle, last));
}

// Joins matrices side by side. The geometry is their total width, and the column where each starts.
const engine::BodyPtr& join_body(size_t count, Dtype bits) {
  return ops::builtin_body(ops::typed_name(fmt::format("join{}", count), bits), [&] {
    dialect::Body join;
    // In a vector, each lane would work out the place of every part.
    join.source = "#define CLARRAY_KEEP_SCALAR\nvoid NAME(";
    for (size_t n = 0; n < count; ++n) {
      join.source += fmt::format("__global const T* x{0}, const clarray_index* layout{0},\n", n);
    }
    join.source += fmt::format(
        "T* y, const clarray_site* site) {{\n"
        "  const clarray_index *columns = site->numbers, *starts = columns + 3;\n"
        "  const clarray_index row = CLARRAY_DIVIDE(site->index, columns);\n"
        "  const clarray_index column = site->index - row * columns[0];\n"
        "  *y = {};\n"
        "}}",
        fetch_source(0, count));
    join.parameters.assign(count, {bits, Passing::kRawInput});
    join.parameters.push_back({bits, Passing::kOutput});
    join.uses_index = join.takes_complex = true;
    return ops::Recipe{bits, join};
  });
}

// Writes parts one after another along an axis of `result`, which is not empty.
class Joiner {
 public:
  Joiner(const Array& result, int axis)
      : result_(result),
        axis_(axis),
        rows_(result.shape().slice(0, axis).product()),
        tuning_(engine::tuning_of(result.device())) {
    while (most_parts_ > 1 &&
           static_cast<int64_t>(most_parts_) * kPartBytes + kOtherBytes > tuning_.parameter_bytes) {
      most_parts_ /= kGrowth;
    }
  }

  void add(const Array& part) {
    if (part.size() == 0) return;
    const std::optional<Dims> strides =
        is_worth_fetching(part) ? reshaped_strides(part, matrix_shape(part)) : std::nullopt;
    if (!strides) {
      finish();
      return copy(part);
    }
    waiting_.push_back({&part, *strides});
    if (waiting_.size() == most_parts_) finish();
  }

  // Two parts that do not interleave are copied, since copies can fuse with what made them.
  void finish() {
    if (waiting_.size() > 2 || (waiting_.size() == 2 && is_narrow(*waiting_[0].array))) {
      fetch_waiting();
    } else {
      for (const Part& part : waiting_) copy(*part.array);
    }
    waiting_.clear();
  }

 private:
  struct Part {
    const Array* array;
    Dims strides;  // as a matrix
  };

  Dims matrix_shape(const Array& part) const { return {rows_, part.size() / rows_}; }

  bool is_narrow(const Array& part) const {
    return !tuning_.loops_in_runs && rows_ > 1 && result_.is_c_contiguous() &&
           part.nbytes() / rows_ < kSectorBytes;
  }

  bool is_worth_fetching(const Array& part) const {
    if (part.dtype() != result_.dtype()) return false;
    if (part.dtype() == Dtype::kComplex128 && !devices()[result_.device()].fp64) return false;
    const double seconds = kFetchCost * static_cast<double>(part.size()) / tuning_.bytes_per_second;
    return seconds < tuning_.launch_seconds || is_narrow(part);
  }

  Array next_place(int64_t length) {
    filled_ += length;
    return narrow(result_, axis_, filled_ - length, length);
  }

  void copy(const Array& part) {
    engine::copy("concatenate", next_place(part.shape()[axis_]), part);
  }

  void fetch_waiting() {
    size_t count = kFewestParts;
    while (count < waiting_.size()) count *= kGrowth;
    int64_t length = 0, columns = 0;
    for (const Part& part : waiting_) length += part.array->shape()[axis_];
    const Array place = ops::as_bits(next_place(length));

    engine::KernelCommand command{join_body(count, place.dtype()), place.shape()};
    command.operands.reserve(count + 1);
    command.geometry.add_divisor(place.size() / rows_);
    for (const auto& [array, strides] : waiting_) {
      const Dims shape = matrix_shape(*array);
      command.operands.emplace_back(array->view(shape, strides, array->offset(), place.dtype()));
      command.geometry.add(std::exchange(columns, columns + shape[1]));
    }
    // The spare places start beyond the last column.
    command.operands.resize(count, Operand(command.operands.back()));
    for (size_t n = waiting_.size(); n < count; ++n) command.geometry.add(columns);
    command.operands.emplace_back(place);
    command.geometry.has_runs = count == kFewestParts;
    engine::submit("concatenate", std::move(command));
  }

  const Array& result_;
  const int axis_;
  const int64_t rows_;
  const engine::Tuning& tuning_;
  size_t most_parts_ = kMostParts;
  int64_t filled_ = 0;
  std::vector<Part> waiting_;
};

}  // namespace

Array concatenate(const std::vector<Array>& arrays, std::optional<int64_t> axis,
                  const JoinOptions& options) {
  if (arrays.empty()) fail<ValueError>("concatenate: needs at least one array");
  if (!axis) {
    std::vector<Array> flat;
    flat.reserve(arrays.size());
    for (const Array& array : arrays) flat.push_back(reshape(array, {-1}));
    return concatenate(flat, 0, options);
  }
  if (arrays[0].ndim() == 0) fail<ValueError>("concatenate: 0-d arrays cannot be concatenated");
  if (options.out && options.dtype) fail<TypeError>("concatenate: give `out` or `dtype`, not both");
  const int along = normalize_axis(*axis, arrays[0].ndim());
  const Dims shape = joined_shape(arrays, along);
  if (options.out && options.out->shape() != shape)
    refuse_output("concatenate", shape, *options.out);
  const Dtype dtype = options.out
                          ? options.out->dtype()
                          : options.dtype.value_or(result_type({arrays.begin(), arrays.end()}));
  // One part's copy must not overwrite a later part, nor a failure leave `out` half written.
  bool direct = options.out.has_value();
  for (const Array& array : arrays) {
    ops::check_cast("concatenate", array.dtype(), dtype, options.casting);
    direct = direct && !may_overlap(array, *options.out) && array.device() == options.out->device();
  }
  const Array result = direct ? *options.out : Array(shape, dtype, arrays[0].device());
  if (result.size() > 0) {
    Joiner joiner(result, along);
    for (const Array& array : arrays) joiner.add(array);
    joiner.finish();
  }
  if (options.out && !direct) engine::copy("concatenate", *options.out, result);
  return options.out.value_or(result);
}

Array stack(const std::vector<Array>& arrays, int64_t axis, const JoinOptions& options) {
  std::vector<Array> expanded;
  expanded.reserve(arrays.size());
  for (const Array& array : arrays) {
    if (array.shape() != arrays[0].shape()) {
      fail<ValueError>("stack: all arrays must have one shape, not {} and {}",
                       to_string(arrays[0].shape()), to_string(array.shape()));
    }
    expanded.push_back(expand_dims(array, {axis}));
  }
  return concatenate(expanded, axis, options);
}

}  // namespace clarray
