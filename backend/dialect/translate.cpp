// Puts the sections of a kernel together. Each goes through syntax/ (preprocessor and parser) and
// then lowering/ (types, and OpenCL C).
#include "dialect/translate.h"

#include <deque>
#include <set>

#include "dialect/lowering/builtins.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/translator.h"
#include "dialect/syntax/parser.h"
#include "dialect/syntax/preprocessor.h"
#include "runtime/fail.h"
#include "runtime/hash.h"

namespace clarray::dialect {
namespace {

using Scope = Translator::Scope;

std::string body_name(std::initializer_list<std::string_view> sections, const Binding& binding) {
  std::string key = fmt::format("{} {};", sections.size(), binding.has_fp64);
  for (const std::string_view text : sections) key += fmt::format("{}:{}", text.size(), text);
  for (const Argument& argument : binding.arguments) {
    key +=
        fmt::format("{}:{} {} {} {} {};", argument.name.size(), argument.name,
                    name_of(argument.parameter.dtype), static_cast<int>(argument.parameter.passing),
                    argument.ndim, argument.c_contiguous);
  }
  for (const auto& [letter, dtype] : binding.placeholders) {
    key += fmt::format("{}={};", letter, name_of(dtype));
  }
  return fmt::format("user_{:016x}", runtime::stable_hash(key));
}

// `reserved` are the names that the kernel itself declares.
void check_arguments(const Binding& binding, std::string_view reserved) {
  std::set<std::string_view> names;
  for (const Argument& argument : binding.arguments) {
    const bool is_reserved = is_among(argument.name, reserved);
    if (is_reserved || !names.insert(argument.name).second) {
      fail<CompileError>("kernel '{}': the parameter name '{}' is {}", binding.kernel_name,
                         argument.name, is_reserved ? "reserved" : "used twice");
    }
  }
}

Symbols given_types(const Binding& binding) {
  Symbols types;
  for (const auto& [name, dtype] : builtin_types()) types[name] = scalar_type(dtype);
  for (const auto& [letter, dtype] : binding.placeholders) types[{&letter, 1}] = scalar_type(dtype);
  return types;
}

Value indexer(Value size) {
  size.type.form = Type::kIndexer;
  return size;
}

// The stages of one kernel's translation, from its preamble on.
class Kernel {
 public:
  Kernel(std::string name, const Binding& binding, std::string_view preamble)
      : out(name, binding.has_fp64), translator(out, given_types(binding)), binding_(binding) {
    body_.name = std::move(name);
    for (const auto& [type, symbol] : given_types(binding))
      parser.declare(type, Parser::NameKind::kType);
    translator.translate_preamble(parser.parse_file(tokens_of("preamble", preamble)));
    for (const Argument& argument : binding.arguments)
      body_.parameters.push_back(argument.parameter);
  }

  Tokens tokens_of(std::string_view name, std::string_view text) {
    out.where = {&sections_.emplace_back(Section{binding_.kernel_name, name, text})};
    return preprocessor_.run(sections_.back());
  }

  // Declares a name for the function at hand.
  void declare(Scope& scope, std::string_view name, Symbol symbol) {
    const bool is_type = std::holds_alternative<Type>(symbol);
    parser.declare(name, is_type ? Parser::NameKind::kType : Parser::NameKind::kValue);
    scope.symbols.insert_or_assign(name, std::move(symbol));
  }

  // Declares the arguments that a function sees, and returns them as C parameters. It sees the raw
  // and uniform ones, and the elements that are `wanted`.
  enum class Elements { kNone, kInputs, kOutputs, kAll };
  std::vector<std::string> declare_arguments(Scope& scope, Elements wanted) {
    std::vector<std::string> parameters;
    size_t outputs = 0;
    for (const Argument& argument : binding_.arguments) {
      const Passing passing = argument.parameter.passing;
      const Elements side = is_written(passing) ? Elements::kOutputs : Elements::kInputs;
      if (is_raw(passing) || passing == Passing::kUniform || wanted == Elements::kAll ||
          wanted == side) {
        Value value = pass(argument, parameters);
        if (is_element_output(passing)) value.output_bit = OutputFlow::bit(outputs++);
        declare(scope, argument.name, std::move(value));
      } else {
        declare(scope, argument.name,
                Unavailable{side == Elements::kInputs
                                ? "is an input, which only map_expr can read"
                                : "is an output, which only post_map_expr can use"});
      }
    }
    return parameters;
  }

  // Ends the function that writes the outputs.
  void settle_outputs() {
    OutputFlow& flow = out.function.flow;
    flow.end_element();
    size_t outputs = 0;
    for (Parameter& parameter : body_.parameters) {
      if (!is_element_output(parameter.passing)) continue;
      parameter.passing =
          flow.needs_load(OutputFlow::bit(outputs++)) ? Passing::kInOut : Passing::kOutput;
    }
  }

  Body finish() {
    body_.source = out.source();
    body_.uses_index = translator.uses_index();
    body_.loops = translator.loops();
    body_.may_fault = out.may_fault();
    return std::move(body_);
  }

  Emitter out;
  Parser parser;
  Translator translator;

 private:
  static bool is_element_output(Passing passing) { return is_written(passing) && !is_raw(passing); }

  // Appends the C parameters that body.h gives an argument, and returns what its name stands for.
  Value pass(const Argument& argument, std::vector<std::string>& parameters) {
    const auto [dtype, passing] = argument.parameter;
    const std::string name = out.local_name(argument.name);
    Type type = scalar_type(dtype, /*is_const=*/!is_written(passing));
    if (is_raw(passing)) {
      parameters.push_back(dialect::declare(argument.parameter, name));
      type.form = Type::kRawArray;
      type.ndim = argument.ndim;
      type.c_contiguous = argument.c_contiguous;
      return variable(type, name);
    }
    if (is_written(passing)) type.form = Type::kPointer;
    parameters.push_back(out.declaration(type, name));
    return is_written(passing) ? dereference(out, variable(type, name)) : variable(type, name);
  }

  const Binding& binding_;
  std::deque<Section> sections_;
  Preprocessor preprocessor_;
  Body body_;
};

// Writes the functions of a reduction. Where the user gives no identity, the accumulator also
// says whether it holds a term yet, and one that holds none serves as the identity.
class Reduction {
 public:
  Reduction(Kernel& kernel, const ReductionSource& source, const Binding& binding)
      : kernel_(kernel),
        out_(kernel.out),
        dtype_(accumulator_dtype(source.reduce_type, binding)),
        has_identity_(!source.identity.empty()) {
    write_identity(source.identity);
    write_map(source.map_expr);
    write_combine(source.reduce_expr);
    write_add(binding);
    write_finish(source.post_map_expr);
  }

  // A float16 is held in a float.
  int accumulator_bytes() const {
    return itemsize(promoted(out_.on_device(dtype_))) * (has_identity_ ? 1 : 2);
  }

 private:
  using Elements = Kernel::Elements;

  std::string name(std::string_view part) const {
    return fmt::format("{}_{}", out_.body_name(), part);
  }

  Dtype accumulator_dtype(std::string_view text, const Binding& binding) {
    Tokens tokens = kernel_.tokens_of("reduce_type", text);
    if (tokens.size() > 1) {
      const TypeName written = kernel_.parser.parse_type(std::move(tokens));
      const Type type = kernel_.translator.resolve(written);
      if (type.is_scalar() && !written.is_reference) return type.dtype;
      fail_at(written.where, "the reduce_type must be a number type");
    }
    for (const Argument& argument : binding.arguments) {
      if (is_written(argument.parameter.passing)) return argument.parameter.dtype;
    }
    out_.fail("a reduction without outputs needs a reduce_type");
  }

  // Declares what one of the functions sees, and returns its C parameters. The accumulators come
  // first, and hide arguments of the same names.
  std::vector<std::string> open(Scope& scope, std::vector<std::string_view> accumulators,
                                Elements elements) {
    kernel_.declare(scope, "_type_reduce", scalar_type(dtype_));
    kernel_.declare(scope, "_i", ElementIndex{index_value("site->index")});
    kernel_.declare(scope, "_out_ind", indexer(index_value("site->size")));
    kernel_.declare(scope, "_in_ind",
                    indexer(scalar_value(Dtype::kInt64, "((long)site->size * site->reduce_size)")));
    std::vector<std::string> parameters = kernel_.declare_arguments(scope, elements);
    for (size_t k = 0; k < accumulators.size(); ++k) {
      const std::string code(accumulators[k]);
      kernel_.declare(scope, accumulators[k],
                      variable(scalar_type(dtype_), has_identity_ ? code : code + ".value"));
      parameters.insert(parameters.begin() + k, name("acc") + ' ' + code);
    }
    return parameters;
  }

  std::string return_struct(std::string_view value, bool has_term) const {
    return fmt::format("const {} result = {{{}, {:d}}}; return result;", name("acc"), value,
                       has_term);
  }

  void write_returning(std::string_view part, const std::vector<std::string>& parameters,
                       Tokens tokens) {
    const std::string value = kernel_.translator.translate_value(
        kernel_.parser.parse_expression(std::move(tokens)), dtype_);
    out_.line(has_identity_ ? fmt::format("return {};", value) : return_struct(value, true));
    out_.finish_function(name("acc"), name(part), parameters);
  }

  void write_identity(std::string_view text) {
    Scope scope(kernel_.translator);
    const std::vector<std::string> parameters = open(scope, {}, Elements::kNone);
    const std::string_view type = out_.spell(dtype_);
    if (has_identity_) {
      out_.add_to_file(fmt::format("typedef {} {};", type, name("acc")));
      return write_returning("identity", parameters, kernel_.tokens_of("identity", text));
    }
    out_.add_to_file(
        fmt::format("typedef struct {{ {} value; uchar has_term; }} {};", type, name("acc")));
    out_.line(return_struct("0", false));
    out_.finish_function(name("acc"), name("identity"), parameters);
  }

  void write_map(std::string_view text) {
    Scope scope(kernel_.translator);
    const std::vector<std::string> parameters = open(scope, {}, Elements::kInputs);
    kernel_.declare(scope, "_J", ElementIndex{index_value("site->reduce_index")});
    kernel_.declare(scope, "_j",
                    ElementIndex{scalar_value(
                        Dtype::kInt64, "((long)site->reduce_index * site->size + site->index)")});
    write_returning("map", parameters, kernel_.tokens_of("map_expr", text));
  }

  void write_combine(std::string_view text) {
    Scope scope(kernel_.translator);
    const std::vector<std::string> parameters = open(scope, {"a", "b"}, Elements::kNone);
    if (!has_identity_) out_.line("if (!a.has_term || !b.has_term) return a.has_term ? a : b;");
    write_returning("combine", parameters, kernel_.tokens_of("reduce_expr", text));
  }

  void write_add(const Binding& binding) {
    std::vector<std::string> parameters{name("acc") + " a"};
    std::string to_map;
    std::string to_combine;
    for (const Argument& argument : binding.arguments) {
      const Parameter& parameter = argument.parameter;
      if (is_result(parameter.passing)) continue;
      const std::string local = out_.local_name(argument.name);
      parameters.push_back(declare(parameter, local));
      to_map += forward(parameter, local) + ", ";
      if (parameter.passing != Passing::kInput) to_combine += forward(parameter, local) + ", ";
    }
    out_.line(fmt::format("return {}(a, {}({}site), {}site);", name("combine"), name("map"), to_map,
                          to_combine));
    out_.finish_function(name("acc"), name("add"), parameters);
  }

  void write_finish(std::string_view text) {
    Scope scope(kernel_.translator);
    const std::vector<std::string> parameters = open(scope, {"a"}, Elements::kOutputs);
    kernel_.translator.translate_element(
        kernel_.parser.parse_block(kernel_.tokens_of("post_map_expr", text)));
    kernel_.settle_outputs();
    out_.finish_function("void", name("finish"), parameters);
  }

  Kernel& kernel_;
  Emitter& out_;
  Dtype dtype_;
  bool has_identity_;
};

}  // namespace

Body translate(const ElementwiseSource& source, const Binding& binding) {
  check_arguments(binding, "i _ind");
  const std::string name =
      body_name({source.operation, source.preamble, source.loop_prep, source.after_loop}, binding);
  Kernel kernel(name, binding, source.preamble);
  Translator& translator = kernel.translator;
  Parser& parser = kernel.parser;

  Scope arguments(translator);
  const std::vector<std::string> parameters =
      kernel.declare_arguments(arguments, Kernel::Elements::kAll);
  kernel.declare(arguments, "i", ElementIndex{index_value("site->index")});
  kernel.declare(arguments, "_ind", indexer(index_value("site->size")));

  // CuPy runs loop_prep and after_loop once in each thread, and a thread may have one element.
  translator.translate(parser.parse_statements(kernel.tokens_of("loop_prep", source.loop_prep)));
  translator.translate_element(parser.parse_block(kernel.tokens_of("operation", source.operation)));
  translator.translate(parser.parse_statements(kernel.tokens_of("after_loop", source.after_loop)));
  kernel.settle_outputs();
  kernel.out.finish_function("void", name, parameters);
  return kernel.finish();
}

Body translate(const ReductionSource& source, const Binding& binding) {
  check_arguments(binding, "_i _j _J _in_ind _out_ind");
  Kernel kernel(body_name({source.map_expr, source.reduce_expr, source.post_map_expr,
                           source.identity, source.preamble, source.reduce_type},
                          binding),
                binding, source.preamble);
  const Reduction reduction(kernel, source, binding);
  Body body = kernel.finish();
  body.accumulator_bytes = reduction.accumulator_bytes();
  return body;
}

}  // namespace clarray::dialect
