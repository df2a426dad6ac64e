// Fills in the kernel templates, such as kernels/map.cl.
#include "engine/codegen.h"

#include <fmt/core.h>

#include <map>

#include "dialect/spelling.h"
#include "engine/cpu_math.h"
#include "engine/elements.h"
#include "engine/numbers.h"
#include "runtime/kernel_files.h"

namespace clarray::engine {
namespace {

using fmt::format;
using Takes = Elements::Takes;

using Fields = std::map<std::string_view, std::string>;

constexpr int kLocalMemoryBanks = 32;

// Compilers keep to half of an AVX-512 register, which suits only loops that wait for memory.
constexpr std::string_view kWidestVectors =
    "#if (defined(CLARRAY_OWN_MATH) || defined(CLARRAY_MUCH_ARITHMETIC)) && defined(__AVX512F__)\n"
    "#pragma clang loop vectorize_width(16)\n"
    "#endif\n";

// Replaces each $name with its field. What is filled in is not searched again.
std::string fill_in_text(std::string_view text, const Fields& fields) {
  std::string result;
  for (size_t mark = text.find('$'); mark != std::string_view::npos; mark = text.find('$')) {
    const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", mark + 1);
    result += text.substr(0, mark);
    result += fields.at(text.substr(mark + 1, end - mark - 1));
    text.remove_prefix(end);
  }
  return result += text;
}

std::string fill_in(std::string_view file, const Fields& fields) {
  return fill_in_text(runtime::kernel_file(file), fields);
}

std::string spell(const NumberName& name) {
  std::string text = name.label;
  for (const int subscript : {name.first, name.second}) {
    if (subscript >= 0) text += format("_{}", subscript);
  }
  return text;
}

// The complex functions, in each precision in which `source` names one.
std::string complex_functions(std::string_view source) {
  std::string functions;
  for (const Dtype dtype : {Dtype::kComplex64, Dtype::kComplex128}) {
    if (source.find(format("clarray_{}_", name_of(dtype))) == std::string_view::npos) continue;
    dialect::Macros macros = dialect::complex_macros(dtype);
    macros.emplace_back("T", dialect::value_type(dtype));
    functions += dialect::with_macros(macros, format("{}{}", runtime::kernel_file("complex.cl"),
                                                     runtime::kernel_file("complex_math.cl")));
  }
  return functions;
}

class Generator {
 public:
  Generator(const Plan& plan, int parts, const Tuning& tuning)
      : plan_(plan), body_(*plan.command->body), elements_(plan), parts_(parts) {
    const bool may_end_midway = plan.loop().shape.size() == 1 || plan.row_end != RowEnd::kExact;
    fields_ = {{"parameters", parameters()},
               {"unpack", choose_part() + unpack()},
               {"cooperative", format("{:d}", tuning.cooperative)},
               {"has_tail", format("{:d}", terms_at_once() > 1 && may_end_midway)},
               {"row_length", elements_.row_length()},
               {"left_in_row", elements_.left_in_row("row")},
               {"vectorize", vectorize()}};
    if (!plan.is_reduction()) return;
    fields_["accumulator"] = body_.name + "_acc";
    fields_["identity"] = elements_.call("_identity", "", Takes::kNothingElse);
    fields_["combine"] = elements_.call("_combine", "a, b, ", Takes::kNothingElse);
    fields_["locate_output"] = elements_.locate(plan.outer, "index", "offset_", "base");
  }

  std::string numbers_type() const {
    int count = 0;
    visit_numbers(plan_, Stage{}, [&](NumberName, int64_t) { ++count; });
    return format("typedef struct {{ clarray_index at[{}]; }} clarray_numbers;\n", count);
  }

  std::string kernel() {
    switch (plan_.form) {
      case Form::kMap:
        return map();
      case Form::kMapRuns:
        return map_runs();
      case Form::kMapTiles:
        return map_tiles();
      case Form::kReduce:
        return reduce();
      case Form::kReduceRows:
        return reduce_rows();
      case Form::kCore:
        return core();
      default:
        return reduce_columns();
    }
  }

 private:
  std::string map() {
    fields_["width"] = std::to_string(plan_.width);
    for (const auto& [field, width] : {std::pair("all_lanes", plan_.width), {"one_lane", 1}}) {
      fields_[field] = elements_.locate_lanes("index", "offset_", width) + compute(width, "index");
    }
    return fill_in("map.cl", fields_);
  }

  std::string map_runs() {
    std::string place = elements_.move("row", {"step"});
    if (plan_.row_end == RowEnd::kWrapsOften) {
      place = elements_.locate(plan_.outer, "index + step", "offset_", "at");
      fields_["left_in_row"] = "end";
    }
    fields_["locate_row"] = elements_.locate(plan_.outer, "index", "offset_", "row");
    if (!fields_["vectorize"].empty() && plan_.row_end != RowEnd::kWrapsOften) {
      elements_.stage_strided();
    }
    const Elements::Staging staging = elements_.staging();
    fields_["staged"] = format("{:d}", !staging.arrays.empty());
    fields_["stages"] = staging.arrays;
    fields_["gather"] =
        staging.gather.empty() ? "" : "EACH_STEP {\n" + place + staging.gather + "}";
    fields_["scatter"] =
        staging.scatter.empty() ? "" : "EACH_STEP {\n" + place + staging.scatter + "}";
    fields_["one_step"] = place + compute(1, "index + step");
    return fill_in("map_runs.cl", fields_);
  }

  std::string map_tiles() {
    fields_["down"] = std::to_string(plan_.tile_down);
    fields_["across"] = std::to_string(plan_.tile_across);
    fields_["padding"] = std::to_string(std::max(kLocalMemoryBanks / plan_.tile_down, 1));
    fields_["locate_corner"] = elements_.locate(plan_.outer, "index", "offset_", "corner");
    const std::string place = elements_.move("corner", {"row", "column"});
    fields_["load_tiles"] = place;
    for (int n = 0; n < plan_.operand_count(); ++n) {
      if (plan_.access[n] != Access::kCrossed) continue;
      const Dtype dtype = plan_.command->operands[n].dtype();
      fields_["tiles"] += format("TILE({}, tile{});\n", dialect::value_type(dtype), n);
      fields_["load_tiles"] += format("tile{}[SPOT(y, x)] = {};\n", n,
                                      dialect::load(dtype, format("arg{}", n), format("at{}", n)));
    }
    fields_["one_lane"] = place + compute(1, "index");
    return fill_in("map_tiles.cl", fields_);
  }

  std::string core() {
    fields_["width"] = std::to_string(plan_.width);
    fields_["locate_row"] = elements_.locate(plan_.outer, "index", "offset_", "row");
    fields_["one_step"] = elements_.move("row", {"step"}) + compute(1, "index + step");
    fields_["all_lanes"] = elements_.locate_lanes("index + step", "offset_", plan_.width) +
                           compute(plan_.width, "index + step");
    fields_["finish_run"] = fill_in("finish_run.cl", fields_);
    return fill_in_text(body_.core->source, fields_);
  }

  std::string reduce() {
    const int outputs = plan_.outputs_at_once();
    fields_["terms_at_once"] = std::to_string(terms_at_once());
    fields_["outputs_at_once"] = std::to_string(outputs);
    fields_["ragged"] = format("{:d}", plan_.row_end == RowEnd::kRagged);
    const auto locate = [&](int width) {
      return plan_.summation.by_rows ? elements_.locate_lanes("term", "base", width)
                                     : elements_.locate(plan_.inner, "term", "base", "at");
    };
    fields_["all_lanes"] = locate(plan_.width) + elements_.for_lanes(plan_.width, [&](int lane) {
      return format("TURN_TO({});\n", lane) +
             add(format("blocks[{}]", lane), format("term + {}", lane % terms_at_once()), lane);
    });
    fields_["one_lane"] = locate(1) + add_one("blocks[0]", "term");
    for (int lane = 0; lane < outputs; ++lane) {
      fields_["finish"] +=
          format("if ({} <= last_lane) {{\n{}}}\n", lane,
                 elements_.finish(format("totals[{}]", lane), std::to_string(lane)));
    }
    return fill_in("reduce.cl", fields_);
  }

  std::string reduce_rows() {
    fields_["locate_row"] = elements_.locate(plan_.inner, "term", "base", "row");
    fields_["one_step"] = elements_.move("row", {"step"}) + add_one("total", "term + step");
    fields_["finish"] = elements_.finish("GET(0)", "0");
    return totals(kMostRowLanes) + fill_in("reduce_rows.cl", fields_);
  }

  std::string reduce_columns() {
    fields_["locate_row"] = elements_.locate(plan_.inner, "term", "base", "row");
    fields_["one_step"] = elements_.move("row", {"step"}) + add_one("total", "term");
    fields_["finish"] = elements_.finish("GET(step)", "step");
    return totals(column_tile(plan_)) + fill_in("reduce_columns.cl", fields_);
  }

  std::string totals(int64_t count) {
    fields_["totals"] = std::to_string(count);
    std::string& each_field = fields_["each_field"];
    for (const auto& [type, name] : body_.accumulator_fields) {
      each_field += format("DO({0}, {1}, .{1}) ", type, name);
    }
    if (each_field.empty()) each_field = "DO(accumulator, whole, )";
    return fill_in("totals.cl", fields_);
  }

  int terms_at_once() const {
    return plan_.is_reduction() && !plan_.summation.by_rows ? 1 : plan_.width;
  }

  std::string compute(int width, std::string_view index) const {
    return elements_.for_lanes(width, [&](int lane) {
      const std::string sum = body_.core ? format("site.sum = run[step + {}];\n", lane) : "";
      return format("{}site.index = {} + {};\n{};\n", sum, index, lane,
                    elements_.call("", "", Takes::kElements, lane));
    });
  }

  std::string add(const std::string& sum, std::string_view term, int lane) const {
    return format("site.reduce_index = {};\n{} = {};\n", term, sum,
                  elements_.call("_add", sum + ", ", Takes::kElements, lane));
  }

  std::string add_one(const std::string& sum, std::string_view term) const {
    return elements_.for_lanes(1, [&](int lane) { return add(sum, term, lane); });
  }

  // A loop's steps are independent, unless the body can reach any element of an array. Only a core
  // itself reads its arrays, and a map with a geometry only gathers. A body opts out by defining
  // CLARRAY_KEEP_SCALAR, as it must if a variable stays in memory, which the steps would share.
  std::string vectorize() const {
    const bool gathers = !plan_.is_reduction() && !plan_.command->geometry.numbers.empty();
    if (body_.is_serial || (has_raw_parameter(body_) && !body_.core && !gathers)) return "";
    return "#if defined(__clang_major__) && __clang_major__ >= 8 && "
           "!defined(CLARRAY_KEEP_SCALAR)\n"
           "#pragma clang loop vectorize(assume_safety) interleave_count(1)\n" +
           std::string(plan_.form == Form::kMapRuns ? kWidestVectors : "") + "#endif";
  }

  // The type and name of each parameter of one part.
  std::vector<std::pair<std::string, std::string>> declarations() const {
    std::vector<std::pair<std::string, std::string>> list;
    for (int n = 0; n < plan_.operand_count(); ++n) {
      const auto [dtype, passing] = body_.parameters[n];
      list.emplace_back(plan_.access[n] == Access::kScalar
                            ? std::string(dialect::value_type(dtype))
                            : format("__global {}{}*", is_written(passing) ? "" : "const ",
                                     dialect::storage_type(plan_.command->operands[n].dtype())),
                        format("arg{}", n));
    }
    if (body_.may_fault) list.emplace_back("__global uint*", "fault");
    list.emplace_back(plan_.spilled ? "__global const clarray_numbers*" : "clarray_numbers",
                      "numbers");
    return list;
  }

  std::string parameters() const {
    std::string list;
    for (int part = 0; part < parts_; ++part) {
      for (const auto& [type, name] : declarations()) {
        list += format("{}{} {}{}", list.empty() ? "" : ", ", type, name,
                       parts_ > 1 ? format("_{}", part) : "");
      }
    }
    return list;
  }

  // Gives the plain names to the arguments of this work-group's part of a batch.
  std::string choose_part() const {
    if (parts_ == 1) return "";
    std::string code;
    for (const auto& [type, name] : declarations()) code += format("{} {};\n", type, name);
    code += "switch (0";
    for (int part = 1; part < parts_; ++part) {
      code += format(" + ((clarray_index)get_group_id(0) + numbers_{}.at[0] >= 0)", part);
    }
    code += ") {\n";
    for (int part = 0; part < parts_; ++part) {
      code += part > 0 ? format("case {}:", part) : "default:";
      for (const auto& [type, name] : declarations()) code += format(" {0} = {0}_{1};", name, part);
      code += " break;\n";
    }
    return code + "}\n";
  }

  std::string unpack() const {
    std::string code = "CLARRAY_MAP_CONSTANTS\n";
    std::map<int, std::string> raw_layouts;
    std::string geometry;
    int position = 0;
    visit_numbers(plan_, Stage{}, [&](const NumberName& name, int64_t) {
      const std::string value = format("numbers{}at[{}]", plan_.spilled ? "->" : ".", position++);
      if (std::string_view(name.label) == "raw") {
        raw_layouts[name.first] += value + ", ";
      } else if (std::string_view(name.label) == "geometry") {
        geometry += value + ", ";
      } else {
        code += format("const clarray_index {} = {};\n", spell(name), value);
      }
    });
    for (const auto& [n, entries] : raw_layouts) {
      code += format("const clarray_index layout{}[] = {{{}}};\n", n, entries);
    }
    code += format("clarray_site site = {{0, outer_size, 0, {}, {}}};\n",
                   plan_.is_reduction() ? "inner_size" : "1", body_.may_fault ? "fault" : "0");
    if (geometry.empty()) return code;
    return code +
           format("const clarray_index geometry[] = {{{}}};\nsite.numbers = geometry;\n", geometry);
  }

  const Plan& plan_;
  const dialect::Body& body_;
  Elements elements_;
  int parts_;
  Fields fields_;
};

}  // namespace

std::string with_prelude(const std::string& source, bool is_wide, const Tuning& tuning,
                         bool has_fp64) {
  std::string text = format(
      "#define CLARRAY_WIDE_INDEX {:d}\n#define CLARRAY_CPU {:d}\n#define CLARRAY_FP64 {:d}\n",
      is_wide, tuning.loops_in_runs, has_fp64);
  text.append(runtime::kernel_file("prelude.cl")).append(runtime::kernel_file("half.cl"));
  const std::string program = complex_functions(source) + source;
  if (tuning.loops_in_runs) text += cpu_math_for(program);
  return text + program;
}

std::string generate_source(const Plan& plan, int parts, const Tuning& tuning, bool has_fp64) {
  Generator generator(plan, parts, tuning);
  std::string source;
  if (const auto& core = plan.command->body->core) {
    source += format("#define CLARRAY_SUM {}\n", dialect::value_type(core->sum));
  }
  if (!plan.command->geometry.numbers.empty()) source += "#define CLARRAY_GEOMETRY\n";
  const std::string program =
      plan.command->body->source + "\n" + generator.numbers_type() + generator.kernel();
  return source + with_prelude(program, plan.wide, tuning, has_fp64);
}

}  // namespace clarray::engine
