// Fills in the kernel templates, such as kernels/map.cl. In the generated code, operand N is the
// argument `argN`, `atN` is the offset of its current element, and `outN_L` its result in lane L.
#include "engine/codegen.h"

#include <fmt/core.h>

#include <map>

#include "dialect/spelling.h"
#include "runtime/kernel_files.h"

namespace clarray::engine {
namespace {

using dialect::Passing;
using fmt::format;

using Fields = std::map<std::string_view, std::string>;

// Replaces each $name with its field. What is filled in is not searched again.
std::string fill_in(std::string_view text, const Fields& fields) {
  std::string result;
  for (size_t mark = text.find('$'); mark != std::string_view::npos; mark = text.find('$')) {
    const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", mark + 1);
    result += text.substr(0, mark);
    result += fields.at(text.substr(mark + 1, end - mark - 1));
    text.remove_prefix(end);
  }
  return result += text;
}

std::string spell(const NumberName& name) {
  std::string text = name.label;
  for (const int subscript : {name.first, name.second}) {
    if (subscript >= 0) text += format("_{}", subscript);
  }
  return text;
}

// Which elementwise parameters a call passes. Raw and uniform ones always go.
struct Sees {
  bool inputs, outputs;
};

class Generator {
 public:
  explicit Generator(const Plan& plan)
      : plan_(plan), body_(*plan.command.body), count_(static_cast<int>(plan.access.size())) {}

  std::string numbers_type() const {
    int count = 0;
    visit_numbers(plan_, Stage{}, [&](NumberName, int64_t) { ++count; });
    return format("typedef struct {{ clarray_index at[{}]; }} clarray_numbers;\n", count);
  }

  std::string map_kernel() const {
    Fields fields = common_fields();
    const std::string start = locate(plan_.outer, "outer", "index", "offset_", "at");
    fields["all_lanes"] = start + map_lanes(plan_.width, "index");
    fields["one_lane"] = start + map_lanes(1, "index");
    return fill_in(runtime::kernel_file("map.cl"), fields);
  }

  std::string map_runs_kernel() const {
    const int last = plan_.outer.shape.size() - 1;
    Fields fields = common_fields();
    fields["locate_row"] = locate(plan_.outer, "outer", "index", "offset_", "row");
    fields["left_in_row"] = last > 0 ? format("outer_extent_{0} - outer{0}", last) : "end";
    fields["one_step"] = step_along_row("at") + map_lanes(1, "index + step");
    const bool has_raw = std::count(plan_.access.begin(), plan_.access.end(), Access::kRaw) > 0;
    fields["independent"] = has_raw ? "0" : "1";
    return fill_in(runtime::kernel_file("map_runs.cl"), fields);
  }

  std::string reduce_kernel(bool cooperative) const {
    Fields fields = reduction_fields();
    fields["cooperative"] = cooperative ? "1" : "0";
    fields["locate_output"] = locate(plan_.outer, "outer", "index", "offset_", "base");
    std::vector<std::string> blocks;
    for (int lane = 0; lane < plan_.width; ++lane) {
      blocks.push_back(format("block{}", lane));
      fields["open_block"] += format("accumulator block{} = IDENTITY;\n", lane);
    }
    for (int reach = plan_.width / 2; reach > 0; reach /= 2) {
      for (int lane = 0; lane < reach; ++lane) {
        fields["close_block"] += combine_into(blocks[lane], blocks[lane + reach]);
      }
    }
    fields["close_block"] += combine_into("total", blocks[0]);
    fields["all_lanes"] = reduce_lanes(blocks);
    fields["one_lane"] = reduce_lanes({"total"});
    return fill_in(runtime::kernel_file("reduce.cl"), fields);
  }

  std::string reduce_columns_kernel() const {
    const int last = plan_.outer.shape.size() - 1;
    Fields fields = reduction_fields();
    fields["tile"] = std::to_string(kColumnTile);
    fields["row_length"] = last > 0 ? format("outer_extent_{}", last) : "outer_size";
    fields["locate_tile"] = locate(plan_.outer, "outer", "index", "offset_", "row");
    fields["locate_output"] = step_along_row("base") + "site.index = index + step;\n";
    fields["one_lane"] = reduce_lanes({"totals[step]"});
    return fill_in(runtime::kernel_file("reduce_columns.cl"), fields);
  }

 private:
  Passing passing(int n) const { return body_.parameters[n].passing; }
  Dtype body_dtype(int n) const { return body_.parameters[n].dtype; }
  Dtype array_dtype(int n) const { return plan_.command.operands[n].dtype(); }
  bool is_output(int n) const { return is_located(plan_.access[n]) && is_written(passing(n)); }

  Fields common_fields() const {
    const bool has_tail = plan_.width > 1 && plan_.loop().shape.size() == 1;
    return {{"width", std::to_string(plan_.width)},
            {"has_tail", has_tail ? "1" : "0"},
            {"parameters", parameters()},
            {"unpack", unpack()}};
  }

  Fields reduction_fields() const {
    Fields fields = common_fields();
    fields["accumulator"] = body_.name + "_acc";
    fields["identity"] = call("_identity", "", {false, false});
    fields["combine"] = call("_combine", "a, b, ", {false, false});
    fields["finish"] = finish();
    return fields;
  }

  std::string parameters() const {
    std::string list;
    for (int n = 0; n < count_; ++n) {
      if (plan_.access[n] == Access::kScalar) {
        list += format("{} arg{}, ", dialect::value_type(body_dtype(n)), n);
      } else {
        list += format("__global {}{}* arg{}, ", is_written(passing(n)) ? "" : "const ",
                       dialect::storage_type(array_dtype(n)), n);
      }
    }
    if (body_.may_fault) list += "__global uint* fault, ";
    return list +
           (plan_.spilled ? "__global const clarray_numbers* numbers" : "clarray_numbers numbers");
  }

  std::string unpack() const {
    std::string code;
    std::map<int, std::string> raw_layouts;
    int position = 0;
    visit_numbers(plan_, Stage{}, [&](const NumberName& name, int64_t) {
      const std::string value = format("numbers{}at[{}]", plan_.spilled ? "->" : ".", position++);
      if (std::string_view(name.label) == "raw") {
        raw_layouts[name.first] += value + ", ";
      } else {
        code += format("const clarray_index {} = {};\n", spell(name), value);
      }
    });
    for (const auto& [n, entries] : raw_layouts) {
      code += format("const clarray_index layout{}[] = {{{}}};\n", n, entries);
    }
    return code + format("clarray_site site = {{0, outer_size, 0, {}, {}}};\n",
                         plan_.is_reduction() ? "inner_size" : "1",
                         body_.may_fault ? "fault" : "0");
  }

  // The stride as a literal where the access fixes it, which lets compilers vectorise.
  std::string stride(const Layout& space, std::string_view prefix, int n, int axis) const {
    if (&space == &plan_.loop() && axis == space.shape.size() - 1) {
      if (plan_.access[n] == Access::kUnit) return "1";
      if (plan_.access[n] == Access::kSplat) return "0";
    }
    return format("{}_stride_{}_{}", prefix, n, axis);
  }

  // Splits `index` into coordinates, and sets `toN` to `fromN` plus each array's offset there.
  std::string locate(const Layout& space, std::string_view prefix, std::string_view index,
                     std::string_view from, std::string_view to) const {
    const int last = space.shape.size() - 1;
    std::string code = format("const clarray_index {}_rest{} = {};\n", prefix, last, index);
    for (int axis = last; axis > 0; --axis) {
      code += format(
          "const clarray_index {0}_rest{2} = "
          "clarray_divide({0}_rest{1}, {0}_extent_{1}, {0}_multiplier_{1}, {0}_shift_{1});\n"
          "const clarray_index {0}{1} = {0}_rest{1} - {0}_rest{2} * {0}_extent_{1};\n",
          prefix, axis, axis - 1);
    }
    code += format("const clarray_index {0}0 = {0}_rest0;\n", prefix);
    for (int n = 0; n < count_; ++n) {
      if (!is_located(plan_.access[n])) continue;
      code += format("const clarray_index {0}{1} = {2}{1}", to, n, from);
      for (int axis = 0; axis <= last; ++axis) {
        code += format(" + {}{} * {}", prefix, axis, stride(space, prefix, n, axis));
      }
      code += ";\n";
    }
    return code;
  }

  // Sets `toN` to each array's offset `step` places along the last outer axis from `rowN`.
  std::string step_along_row(std::string_view to) const {
    std::string code;
    for (int n = 0; n < count_; ++n) {
      if (!is_located(plan_.access[n])) continue;
      code += format("const clarray_index {0}{1} = row{1} + step * {2};\n", to, n,
                     stride(plan_.outer, "outer", n, plan_.outer.shape.size() - 1));
    }
    return code;
  }

  // Sets `inN_L`, for each lane L, to the element of operand N in the body's dtype.
  std::string load_lanes(int n, int width) const {
    if (plan_.access[n] == Access::kScalar) return "";
    const std::string pointer = format("arg{}", n);
    const bool whole = width > 1 && plan_.access[n] == Access::kUnit;
    std::string code;
    if (whole) {
      code = format("const {}{} vector{} = {};\n", dialect::value_type(array_dtype(n)), width, n,
                    dialect::load_vector(array_dtype(n), width, pointer, format("at{}", n)));
    }
    const std::string step = stride(plan_.loop(), plan_.is_reduction() ? "inner" : "outer", n,
                                    plan_.loop().shape.size() - 1);
    for (int lane = 0; lane < width; ++lane) {
      const std::string element =
          whole ? format("vector{}.s{:x}", n, lane)
                : dialect::load(array_dtype(n), pointer, format("at{} + {} * {}", n, lane, step));
      code += format("{} {} = {};\n", dialect::value_type(body_dtype(n)), variable(n, lane),
                     dialect::cast(element, array_dtype(n), body_dtype(n)));
    }
    return code;
  }

  std::string variable(int n, int lane) const {
    if (plan_.access[n] == Access::kScalar) return format("arg{}", n);
    return format("{}{}_{}", is_output(n) ? "out" : "in", n, lane);
  }

  std::string open_output(int n, int width) const {
    if (passing(n) == Passing::kInOut) return load_lanes(n, width);
    std::string code;
    for (int lane = 0; lane < width; ++lane) {
      code += format("{} {};\n", dialect::value_type(body_dtype(n)), variable(n, lane));
    }
    return code;
  }

  std::string store_output(int n, int width) const {
    const Dtype dtype = array_dtype(n);
    std::string values;
    for (int lane = 0; lane < width; ++lane) {
      values += (lane > 0 ? ", " : "") + dialect::cast(variable(n, lane), body_dtype(n), dtype);
    }
    const std::string pointer = format("arg{}", n);
    const std::string at = format("at{}", n);
    if (width == 1) return dialect::store(dtype, pointer, at, values) + ";\n";
    const std::string vector = format("({}{})({})", dialect::value_type(dtype), width, values);
    return dialect::store_vector(dtype, width, pointer, at, vector) + ";\n";
  }

  std::string call(std::string_view suffix, std::string arguments, Sees sees, int lane = 0) const {
    for (int n = 0; n < count_; ++n) {
      if (plan_.access[n] == Access::kRaw) {
        arguments += format("arg{0} + offset_{0}, layout{0}, ", n);
      } else if (is_output(n)) {
        if (sees.outputs) arguments += format("&{}, ", variable(n, lane));
      } else if (sees.inputs || passing(n) == Passing::kUniform) {
        arguments += variable(n, lane) + ", ";
      }
    }
    return format("{}{}({}&site)", body_.name, suffix, arguments);
  }

  // Every load comes before any store, so an output may be the same view as an input.
  std::string map_lanes(int width, std::string_view index) const {
    std::string code;
    std::string stores;
    for (int n = 0; n < count_; ++n) {
      if (plan_.access[n] == Access::kRaw) continue;
      code += is_output(n) ? open_output(n, width) : load_lanes(n, width);
      if (is_output(n)) stores += store_output(n, width);
    }
    for (int lane = 0; lane < width; ++lane) {
      code += format("site.index = {} + {};\n{};\n", index, lane, call("", "", {true, true}, lane));
    }
    return code + stores;
  }

  static std::string combine_into(std::string_view sum, std::string_view term) {
    return format("{0} = COMBINE({0}, {1});\n", sum, term);
  }

  // Adds one term to each of `sums`.
  std::string reduce_lanes(const std::vector<std::string>& sums) const {
    const int width = static_cast<int>(sums.size());
    std::string code = locate(plan_.inner, "inner", "term", "base", "at");
    for (int n = 0; n < count_; ++n) {
      if (is_located(plan_.access[n]) && !is_output(n)) code += load_lanes(n, width);
    }
    for (int lane = 0; lane < width; ++lane) {
      code += format("site.reduce_index = term + {};\n", lane);
      code += combine_into(sums[lane], call("_map", "", {true, false}, lane));
    }
    return code;
  }

  std::string finish() const {
    std::string code;
    std::string stores;
    for (int n = 0; n < count_; ++n) {
      if (!is_output(n)) continue;
      code += format("const clarray_index at{0} = base{0};\n{1}", n, open_output(n, 1));
      stores += store_output(n, 1);
    }
    return format("{}{};\n{}", code, call("_finish", "total, ", {false, true}), stores);
  }

  const Plan& plan_;
  const dialect::Body& body_;
  int count_;
};

}  // namespace

std::string generate_source(const Plan& plan, const Tuning& tuning, bool has_fp64) {
  const Generator generator(plan);
  const std::string kernel = plan.in_column_tiles   ? generator.reduce_columns_kernel()
                             : plan.is_reduction()  ? generator.reduce_kernel(tuning.cooperative)
                             : tuning.loops_in_runs ? generator.map_runs_kernel()
                                                    : generator.map_kernel();
  return format("#define CLARRAY_WIDE_INDEX {:d}\n#define CLARRAY_FP64 {:d}\n{}\n{}\n{}{}",
                plan.wide, has_fp64, runtime::kernel_file("prelude.cl"), plan.command.body->source,
                generator.numbers_type(), kernel);
}

}  // namespace clarray::engine
