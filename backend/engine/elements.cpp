#include "engine/elements.h"

#include <fmt/core.h>

#include "dialect/spelling.h"
#include "engine/numbers.h"

namespace clarray::engine {

using dialect::Passing;
using fmt::format;

std::string_view Elements::name_of(const Layout& space) const {
  return &space == &plan_.inner ? "inner" : "outer";
}

// A literal where the access fixes it, which lets compilers vectorise.
std::string Elements::stride(const Layout& space, int n, int axis) const {
  if (!is_stride_fixed(plan_, space, n, axis)) {
    return format("{}_stride_{}_{}", name_of(space), n, axis);
  }
  return plan_.access[n] == Access::kSplat || plan_.access[n] == Access::kResult ? "0" : "1";
}

std::string Elements::locate(const Layout& space, std::string_view index, std::string_view from,
                             std::string_view to) const {
  const int last = space.shape.size() - 1;
  std::string code = format("const clarray_index {}_rest{} = {};\n", to, last, index);
  for (int axis = last; axis > 0; --axis) {
    code += format(
        "const clarray_index {0}_rest{2} = "
        "clarray_divide({0}_rest{1}, {3}_extent_{1}, {3}_multiplier_{1}, {3}_shift_{1});\n"
        "const clarray_index {0}_axis{1} = {0}_rest{1} - {0}_rest{2} * {3}_extent_{1};\n",
        to, axis, axis - 1, name_of(space));
  }
  code += format("const clarray_index {0}_axis0 = {0}_rest0;\n", to);
  for (int n = 0; n < plan_.operand_count(); ++n) {
    if (!is_located(plan_.access[n])) continue;
    code += format("const clarray_index {0}{1} = {2}{1}", to, n, from);
    if (plan_.access[n] == Access::kFlat && &space == &plan_.loop()) {
      code += format(" + {}_rest{}", to, last);
    } else {
      for (int axis = 0; axis <= last; ++axis) {
        code += format(" + {}_axis{} * {}", to, axis, stride(space, n, axis));
      }
    }
    code += ";\n";
  }
  return code;
}

std::string Elements::locate_lanes(std::string_view index, std::string_view from, int width) const {
  std::string code = locate(plan_.loop(), index, from, "at");
  for (int lane = 1; lane < width; ++lane) {
    if (plan_.row_end == RowEnd::kWrapsOften ||
        (plan_.row_end == RowEnd::kWrapsOnce && lane == width - 1)) {
      code += locate(plan_.loop(), format("{} + {}", index, lane), from, format("lane{}at", lane));
    }
  }
  return code;
}

std::string Elements::move(std::string_view from,
                           const std::vector<std::string_view>& steps) const {
  const Layout& loop = plan_.loop();
  std::string code;
  for (int n = 0; n < plan_.operand_count(); ++n) {
    if (!is_element(n)) continue;
    code += format("const clarray_index at{0} = {1}{0}", n, from);
    int axis = loop.shape.size() - static_cast<int>(steps.size());
    for (const std::string_view step : steps) {
      code += format(" + {} * {}", step, stride(loop, n, axis++));
    }
    code += ";\n";
  }
  return code;
}

std::string Elements::row_length() const {
  const Layout& loop = plan_.loop();
  const int last = loop.shape.size() - 1;
  return last > 0 ? format("{}_extent_{}", name_of(loop), last) : format("{}_size", name_of(loop));
}

std::string Elements::left_in_row(std::string_view to) const {
  return format("({} - {}_axis{})", row_length(), to, plan_.loop().shape.size() - 1);
}

std::string Elements::offset(int n, int lane) const {
  if (lane == 0) return format("at{}", n);
  const std::string step = stride(plan_.loop(), n, plan_.loop().shape.size() - 1);
  std::string onward = format("at{} + {} * {}", n, lane, step);
  const int last = plan_.width - 1;
  switch (plan_.row_end) {
    case RowEnd::kRagged:
      return format("at{} + min({}, last_lane) * {}", n, lane, step);
    case RowEnd::kWrapsOnce:
      return format("({} < {} ? {} : lane{}at{} - {} * {})", lane, left_in_row("at"), onward, last,
                    n, last - lane, step);
    case RowEnd::kWrapsOften:
      return format("lane{}at{}", lane, n);
    default:
      return onward;
  }
}

bool Elements::is_vector(int n, int width) const {
  return width > 1 && (plan_.access[n] == Access::kFlat || plan_.access[n] == Access::kVector);
}

std::string Elements::variable(int n, int lane) const {
  if (plan_.access[n] == Access::kScalar) return format("arg{}", n);
  return format("{}{}_{}", is_written(passing(n)) ? "out" : "in", n, lane);
}

bool Elements::is_staged(int n) const { return stages_ && plan_.access[n] == Access::kStrided; }

// float16 waits as bits, so that its conversions are in the vectorised loop.
Elements::Staging Elements::staging() const {
  Staging staging;
  for (int n = 0; n < plan_.operand_count(); ++n) {
    if (!is_staged(n)) continue;
    const bool is_half = array_dtype(n) == Dtype::kFloat16;
    const std::string_view type = is_half ? "ushort" : dialect::storage_type(array_dtype(n));
    const std::string element = format("((__global {0}*)arg{1})[at{1}]", type, n);
    staging.arrays += format("{} stage{}[STAGE];\n", type, n);
    if (is_read(passing(n))) staging.gather += format("stage{}[step] = {};\n", n, element);
    if (is_written(passing(n))) staging.scatter += format("{} = stage{}[step];\n", element, n);
  }
  return staging;
}

// A loop that handles a vector is not vectorised. So a complex number is loaded in parts, unless
// the results are complex too.
bool Elements::loads_parts(int n) const {
  if (plan_.form != Form::kMapRuns || !is_complex(array_dtype(n))) return false;
  for (int other = 0; other < plan_.operand_count(); ++other) {
    if (is_written(passing(other)) && is_complex(array_dtype(other))) return false;
  }
  return true;
}

std::string Elements::load(int n, int lane) const {
  if (plan_.access[n] == Access::kCrossed) return format("tile{}[SPOT(row, column)]", n);
  const Dtype dtype = array_dtype(n);
  const std::string pointer = format("{}{}", is_staged(n) ? "stage" : "arg", n);
  const std::string index = is_staged(n) ? "step" : offset(n, lane);
  if (loads_parts(n)) {
    const std::string parts = format("(({}const {}*)({} + {}))", is_staged(n) ? "" : "__global ",
                                     dialect::value_type(real_dtype(dtype)), pointer, index);
    return format("({0})({1}[0], {1}[1])", dialect::value_type(dtype), parts);
  }
  if (is_staged(n) && dtype == Dtype::kFloat16)
    return format("clarray_half_from_bits({}[step])", pointer);
  return dialect::load(dtype, pointer, index);
}

std::string Elements::store_one(int n, int lane, const std::string& value) const {
  const Dtype dtype = array_dtype(n);
  if (!is_staged(n)) return dialect::store(dtype, format("arg{}", n), offset(n, lane), value);
  return format("stage{}[step] = {}({})", n, dtype == Dtype::kFloat16 ? "clarray_half_bits" : "",
                value);
}

// Declares each lane's variable, in the body's dtype, and loads it if the body reads it.
std::string Elements::open(int n, int width) const {
  const Dtype dtype = array_dtype(n);
  const std::string pointer = format("arg{}", n);
  std::string code;
  if (is_read(passing(n)) && is_vector(n, width)) {
    code = format("const {} vector{} = {};\n", dialect::vector_type(dtype, width), n,
                  dialect::load_vector(dtype, width, pointer, offset(n, 0)));
  }
  for (int lane = 0; lane < width; ++lane) {
    code += format("{} {}", dialect::value_type(body_dtype(n)), variable(n, lane));
    if (is_read(passing(n))) {
      const std::string element = is_vector(n, width)
                                      ? dialect::lane_of(dtype, format("vector{}", n), lane)
                                      : load(n, lane);
      code += " = " + dialect::cast(element, dtype, body_dtype(n));
    }
    code += ";\n";
  }
  return code;
}

std::string Elements::store(int n, int width) const {
  const Dtype dtype = array_dtype(n);
  const std::string pointer = format("arg{}", n);
  std::string code;
  for (int lane = 0; lane < width; ++lane) {
    const std::string value = dialect::cast_output(variable(n, lane), body_dtype(n), dtype, true);
    code +=
        is_vector(n, width) ? (lane > 0 ? ", " : "") + value : store_one(n, lane, value) + ";\n";
  }
  if (!is_vector(n, width)) return code;
  const std::string vector = format("({})({})", dialect::vector_type(dtype, width), code);
  return dialect::store_vector(dtype, width, pointer, offset(n, 0), vector) + ";\n";
}

std::string Elements::for_lanes(int width, const std::function<std::string(int)>& step) const {
  std::string code;
  std::string stores;
  for (int n = 0; n < plan_.operand_count(); ++n) {
    if (!is_element(n)) continue;
    code += open(n, width);
    if (is_written(passing(n))) stores += store(n, width);
  }
  for (int lane = 0; lane < width; ++lane) code += step(lane);
  return code + stores;
}

std::string Elements::finish(std::string_view total, std::string_view step) const {
  std::string code = format("site.index = index + {};\n", step);
  std::string stores;
  for (int n = 0; n < plan_.operand_count(); ++n) {
    if (plan_.access[n] != Access::kResult) continue;
    code += format("const clarray_index at{0} = base{0} + {1} * {2};\n{3}", n, step,
                   stride(plan_.outer, n, plan_.outer.shape.size() - 1), open(n, 1));
    if (is_written(passing(n))) stores += store(n, 1);
  }
  return format("{}{};\n{}", code, call("_finish", format("{}, ", total), Takes::kResults), stores);
}

std::string Elements::call(std::string_view suffix, std::string arguments, Takes takes,
                           int lane) const {
  for (int n = 0; n < plan_.operand_count(); ++n) {
    const Takes side = plan_.access[n] == Access::kResult ? Takes::kResults : Takes::kElements;
    if (plan_.access[n] == Access::kRaw) {
      arguments += format("arg{0} + offset_{0}, layout{0}, ", n);
    } else if (side == takes || passing(n) == Passing::kUniform) {
      arguments += format("{}{}, ", is_written(passing(n)) ? "&" : "", variable(n, lane));
    }
  }
  return format("{}{}({}&site)", body_.name, suffix, arguments);
}

}  // namespace clarray::engine
