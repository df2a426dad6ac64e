// A __global__ function, and the OpenCL kernel around it.
#include <algorithm>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/storage.h"
#include "dialect/raw_program.h"
#include "dialect/unit.h"
#include "runtime/kernel_files.h"

namespace clarray::dialect {
namespace {

using fmt::format;

constexpr std::string_view kKernelWord = "__global__";

bool has_kernel_word(const Tokens& tokens) {
  return std::any_of(tokens.begin(), tokens.end(),
                     [](const Token& token) { return token.text == kKernelWord; });
}

void read_source(Unit& unit, const RawSource& source) {
  Tokens tokens = unit.tokens_of("source", source.code);
  unit.out.has_checks = !unit.preprocessor.is_defined("CLARRAY_UNCHECKED");
  unit.translator.translate_file(unit.parser.parse_file(std::move(tokens)));
}

RawVariable to_raw(const ModuleVariable& variable) {
  return {variable.name, size_of(variable.type), variable.initial_bytes};
}

class Wrapper {
 public:
  Wrapper(Emitter& out, RawProgram& program) : out_(out), program_(program) {
    pack("long dynamic_bytes", {8, 8});
  }

  // Adds a parameter to the kernel, and returns the argument for the user's function.
  Value pass(const Translator::Formal& formal) {
    const Declarator& declarator = *formal.declarator;
    const Type& type = formal.type;
    out_.move_to(declarator.where);
    if (formal.reference != Reference::kNone)
      out_.fail("a kernel cannot take a reference; use a pointer");
    const std::string name = format("p{}", program_.parameters.size());
    RawParameter& parameter = program_.parameters.emplace_back();
    parameter.name = declarator.name;
    parameter.type = describe(unqualified(type));
    if (type.is_pointer()) return pass_pointer(parameter, name, formal);

    parameter.dtype = dtype_in(type);
    parameter.size = size_of(type);
    if (type.is_scalar()) {
      parameter.kind = RawParameter::kNumber;
      parameter.dtype = out_.on_device(type.dtype);
      parameter.size = itemsize(*parameter.dtype);
      const bool is_half = type.dtype == Dtype::kFloat16;
      parameter.position = pack(format("{} {}", is_half ? "ushort" : out_.spell(type.dtype), name),
                                {parameter.size, parameter.size});
      return {unqualified(type),
              format("{}(packed.{})", is_half ? "clarray_half_from_bits" : "", name)};
    }
    parameter.kind = RawParameter::kStruct;
    const int64_t words = (parameter.size + 7) / 8;
    parameter.position = pack(format("ulong {}[{}]", name, words), {8 * words, 8});
    const Value copy = out_.temporary(unqualified(type), "{0}");
    out_.line(unpack(out_, type, copy.code, "(uchar*)packed." + name));
    return read(out_, copy);
  }

  // `call` runs the user's function.
  std::string source(const std::string& call, bool contracts) {
    const GridNeeds& needs = out_.grid;
    const size_t words = (needs.lines.size() + 31) / 32;
    std::string setup;
    for (size_t slot = 0; slot < program_.variables.size(); ++slot) {
      buffers_ += format("__global uchar* variable{}, ", slot);
      setup += format("  site->variables[{0}] = variable{0};\n", slot);
    }
    if (program_.may_fault) {
      buffers_ += "__global uint* fault, ";
      setup += "  site->base.fault = fault;\n";
    }
    if (program_.has_dynamic_shared) {
      buffers_ += "__local uint4* dynamic_shared, ";
      setup +=
          "  site->dynamic_shared = (__local uchar*)dynamic_shared;\n  site->dynamic_bytes = "
          "packed.dynamic_bytes;\n";
    }
    if (needs.shared.size > 0) {
      setup += format("  __local uint4 shared[{}];\n  site->shared = (__local uchar*)shared;\n",
                      (needs.shared.size + 15) / 16);
    }
    if (out_.is_divergent()) setup += "  __local uint votes[2];\n  user_open_votes(votes, site);\n";
    std::string lines;
    std::string reports;
    for (const uint32_t line : needs.lines) lines += format("{}, ", line);
    for (size_t word = 0; word < words && out_.has_checks; ++word) {
      reports += format("  user_report(site, {}, user_lines);\n", word);
    }
    if (const int64_t gap = packed_.padded_size() - packed_.size) {  // Mesa would not count it
      pack(format("uchar padding[{}]", gap), {gap, 1});
    }
    program_.packed_bytes = packed_.size;
    out_.line(call);
    const std::string unpacking = out_.finish_statements();
    return format(
        "#define USER_CHECKS {:d}\n#define USER_WORDS {}\n#define USER_VARIABLES {}\n{}"
        "#pragma OPENCL FP_CONTRACT {}\n{}"
        "__constant uint user_lines[] = {{{}0}};\ntypedef struct {{{} }} user_packed;\n\n"
        "__kernel void {}({}user_packed packed) {{\n"
        "  user_thread thread = {{{{0}}}};\n  user_thread* site = &thread;\n{}{}{}}}\n",
        out_.has_checks, std::max<size_t>(words, 1), std::max<size_t>(program_.variables.size(), 1),
        runtime::kernel_file("dialect/grid.cl"),
        contracts && !needs.rounds_each_step ? "ON" : "OFF", out_.source(), lines, fields_,
        program_.entry, buffers_, setup, unpacking, reports);
  }

 private:
  int64_t pack(const std::string& field, const Layout& layout) {
    fields_ += format(" {};", field);
    return packed_.append(layout);
  }

  Value pass_pointer(RawParameter& parameter, const std::string& name,
                     const Translator::Formal& formal) {
    const Type leaf = leaf_of(*formal.type.inner);
    check_storable(out_, leaf, Space::kShared);
    const Layout layout = layout_of(leaf);
    if (layout.size == 0) out_.fail("'{}' is declared, but not defined", describe(leaf));
    parameter.kind = RawParameter::kPointer;
    parameter.dtype = dtype_in(leaf);
    parameter.points_at_struct = leaf.is_struct();
    parameter.is_written = !leaf.is_const;
    parameter.size = layout.size;
    parameter.alignment = layout.alignment;
    parameter.position = pack(format("long {0}_offset, {0}_length", name), {16, 8});
    const std::vector<TypeName::Layer>& layers = formal.declarator->type.layers;
    buffers_ += format("__global uchar* {}{}, ",
                       !layers.empty() && layers.back().is_restrict ? "restrict " : "", name);
    return point_at(out_, unqualified(formal.type), format("{0} + packed.{0}_offset", name),
                    format("packed.{}_length", name));
  }

  Emitter& out_;
  RawProgram& program_;
  Layout packed_;
  std::string fields_, buffers_;
};

}  // namespace

bool is_cuda(const RawSource& source, std::string_view label) {
  std::deque<Section> sections;
  for (const std::string& directive : source.options.directives)
    sections.push_back({label, "options", directive});
  sections.push_back({label, "source", source.code});
  TextPool pool;
  const auto has_word = [&](const Section& section) {
    return has_kernel_word(tokenize(section, pool));
  };
  if (std::none_of(sections.begin(), sections.end(), has_word)) return false;
  Preprocessor preprocessor;
  Tokens tokens;
  for (const Section& section : sections) tokens = preprocessor.run(section);
  return has_kernel_word(tokens);
}

RawProgram translate_cuda(const RawSource& source, std::string_view name, const RawTarget& target) {
  Unit unit(name, "user", source.options, target.has_fp64, /*is_grid=*/true);
  read_source(unit, source);
  const Translator::Match kernel =
      unit.translator.find_kernel(unit.parser.parse_expression(unit.tokens_of("name", name)));

  RawProgram program{/*is_cuda=*/true, "", "clarray_kernel"};
  Wrapper wrapper(unit.out, program);
  std::vector<Value> arguments;
  for (const Translator::Formal& formal : kernel.formals) arguments.push_back(wrapper.pass(formal));
  unit.out.move_to(kernel.definition().function->where);
  const Value call = unit.translator.call_overload(kernel, std::move(arguments));
  if (call.type.form != Type::kVoid) unit.out.fail("a __global__ function must return void");

  for (const ModuleVariable& variable : unit.translator.module_variables()) {
    if (!variable.slot) continue;
    program.variables.resize(std::max(program.variables.size(), *variable.slot + 1));
    program.variables[*variable.slot] = to_raw(variable);
  }
  const GridNeeds& needs = unit.out.grid;
  for (RawParameter& parameter : program.parameters) parameter.is_written |= needs.drops_const;
  program.shared_bytes = needs.shared.size;
  program.private_bytes = needs.private_bytes;
  program.has_dynamic_shared = needs.has_dynamic_shared;
  program.may_fault = unit.out.may_fault();
  program.source = wrapper.source(call.code, source.options.contracts);
  return program;
}

std::vector<RawVariable> variables_of(const RawSource& source, std::string_view label,
                                      const RawTarget& target) {
  Unit unit(label, "user", source.options, target.has_fp64, /*is_grid=*/true);
  read_source(unit, source);
  std::vector<RawVariable> variables;
  for (const ModuleVariable& variable : unit.translator.module_variables())
    variables.push_back(to_raw(variable));
  return variables;
}

}  // namespace clarray::dialect
