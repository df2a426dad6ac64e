// Puts the sections of an elementwise kernel or a reduction together.
#include "dialect/translate.h"

#include <set>

#include "dialect/lowering/memory.h"
#include "dialect/lowering/operators.h"
#include "dialect/unit.h"
#include "runtime/fail.h"
#include "runtime/hash.h"

namespace clarray::dialect {
namespace {

using Nested = Translator::Nested;

std::string body_name(std::initializer_list<std::string_view> sections, const Options& options,
                      const Binding& binding) {
  std::string key =
      fmt::format("{} {} {};", sections.size(), binding.has_fp64, binding.loop_ndim.value_or(-1));
  for (const std::string& directive : options.directives) key += directive + '\n';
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

Value indexer(Value size) {
  size.type.form = Type::kIndexer;
  return size;
}

// The stages of one kernel's translation, from its preamble on.
class Kernel : public Unit {
 public:
  Kernel(const std::string& name, const Binding& binding, const Options& options,
         std::string_view preamble)
      : Unit(binding.kernel_name, name, options, binding.has_fp64, /*is_grid=*/false),
        binding_(binding) {
    for (const auto& [letter, dtype] : binding.placeholders)
      declare_built_in({&letter, 1}, type_for(dtype));
    for (const Argument& argument : binding.arguments) {
      body_.parameters.push_back(argument.parameter);
      types_.push_back(type_for(argument.parameter.dtype));
    }
    translator.translate_file(parser.parse_file(tokens_of("preamble", preamble)));
    parser.leave_file();
    body_.name = name;
    body_.takes_complex = true;
  }

  // Declares a name for the function at hand.
  void declare(std::string_view name, Symbol symbol) {
    const Type* type = std::get_if<Type>(&symbol);
    parser.declare(name, type ? Parser::NameKind::kType : Parser::NameKind::kValue);
    translator.redeclare(name, std::move(symbol));
  }

  // Declares the arguments that a function sees, and returns them as C parameters. It sees the raw
  // and uniform ones, and the elements that are `wanted`.
  enum class Elements { kNone, kInputs, kOutputs, kAll };
  std::vector<std::string> declare_arguments(Elements wanted) {
    std::vector<std::string> parameters;
    size_t outputs = 0;
    values.clear();
    for (const Argument& argument : binding_.arguments) {
      const Passing passing = argument.parameter.passing;
      const Elements side = is_written(passing) ? Elements::kOutputs : Elements::kInputs;
      if (is_raw(passing) || passing == Passing::kUniform || wanted == Elements::kAll ||
          wanted == side) {
        Value value = pass(argument, parameters);
        if (is_element_output(passing)) value.output_bit = OutputFlow::bit(outputs++);
        values.push_back(value);
        declare(argument.name, std::move(value));
      } else {
        declare(argument.name, Unavailable{side == Elements::kInputs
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

  std::vector<Value> values;  // of the arguments, as last declared

 private:
  static bool is_element_output(Passing passing) { return is_written(passing) && !is_raw(passing); }

  // Appends the C parameters that body.h gives an argument, and returns what its name stands for.
  Value pass(const Argument& argument, std::vector<std::string>& parameters) {
    const auto [dtype, passing] = argument.parameter;
    const std::string name = out.local_name(argument.name);
    parameters.push_back(dialect::declare(argument.parameter, name));
    Type type = types_[&argument - binding_.arguments.data()];
    type.is_const = !is_written(passing);
    if (is_raw(passing)) {
      type = array_of(type, argument.ndim);
      type.form = Type::kRawArray;
      type.c_contiguous = argument.c_contiguous;
      return variable(type, name);
    }
    // The engine's complex numbers are vectors of two.
    if (!is_written(passing)) {
      if (!is_complex(dtype)) return variable(type, name);
      return out.temporary(type, fmt::format("{{{0}.x, {0}.y}}", name));
    }
    const Type pointer = pointer_to(type, Space::kPrivate);
    return dereference(
        out, variable(pointer, is_complex(dtype) ? fmt::format("(({}){})", out.spell(pointer), name)
                                                 : name));
  }

  const Binding& binding_;
  std::vector<Type> types_;  // of the arguments' elements
  Body body_;
};

// Writes the functions of a reduction. Where the user gives no identity, the accumulator also
// says whether it holds a term yet, and one that holds none serves as the identity.
class Reduction {
 public:
  Reduction(Kernel& kernel, const ReductionSource& source, const Binding& binding)
      : kernel_(kernel),
        out_(kernel.out),
        type_(accumulator_type(source.reduce_type, binding)),
        has_identity_(!source.identity.empty()) {
    write_identity(source.identity);
    write_map(source.map_expr);
    write_combine(source.reduce_expr);
    write_add(binding);
    write_finish(source.post_map_expr);
  }

  int accumulator_bytes() const {
    Layout layout = out_.private_layout(type_);
    layout.size += !has_identity_;
    return static_cast<int>(std::max<int64_t>(layout.padded_size(), has_identity_ ? 4 : 8));
  }

 private:
  using Elements = Kernel::Elements;

  std::string name(std::string_view part) const {
    return fmt::format("{}_{}", out_.body_name(), part);
  }

  Type accumulator_type(std::string_view text, const Binding& binding) {
    constexpr int64_t kMostBytes = 256;
    Tokens tokens = kernel_.tokens_of("reduce_type", text);
    if (tokens.size() > 1) {
      const TypeName written = kernel_.parser.parse_type(std::move(tokens));
      const Type type = unqualified(kernel_.translator.resolve(written));
      const bool is_plain =
          type.is_scalar() || (type.is_struct() && !type.definition->holds_pointer);
      if (is_plain && !written.is_reference() && out_.private_layout(type).size <= kMostBytes)
        return type;
      fail_at(written.where,
              "the reduce_type must be a number, or a struct of numbers of at most {} bytes",
              kMostBytes);
    }
    for (const Argument& argument : binding.arguments) {
      if (is_written(argument.parameter.passing)) return kernel_.type_for(argument.parameter.dtype);
    }
    out_.fail("a reduction without outputs needs a reduce_type");
  }

  // Declares what one of the functions sees, and returns its C parameters. The accumulators come
  // first, and hide arguments of the same names.
  std::vector<std::string> open(std::vector<std::string_view> accumulators, Elements elements) {
    kernel_.declare("_type_reduce", type_);
    kernel_.declare("_i", ElementIndex{index_value("site->index")});
    kernel_.declare("_out_ind", indexer(index_value("site->size")));
    kernel_.declare("_in_ind",
                    indexer(scalar_value(Dtype::kInt64, "((long)site->size * site->reduce_size)")));
    std::vector<std::string> parameters = kernel_.declare_arguments(elements);
    for (size_t k = 0; k < accumulators.size(); ++k) {
      const std::string code(accumulators[k]);
      const std::string value = has_identity_ ? code : code + ".value";
      // Assigning to a struct that is a parameter is not safe (kernels/dialect/pointer.cl).
      kernel_.declare(accumulators[k], out_.temporary(type_, value));
      parameters.insert(parameters.begin() + k, name("acc") + ' ' + code);
    }
    return parameters;
  }

  void write_return(const std::string& value, bool has_term) {
    if (has_identity_) return out_.add({Step::kReturn, value});
    out_.line(fmt::format("const {} result = {{{}, {:d}}}", name("acc"), value, has_term));
    out_.add({Step::kReturn, "result"});
  }

  void write_returning(std::string_view part, const std::vector<std::string>& parameters,
                       Tokens tokens) {
    write_return(
        bare(kernel_.translator.cast_to(type_, kernel_.parser.parse_expression(std::move(tokens)))),
        true);
    out_.finish_function(name("acc"), name(part), parameters);
  }

  // As in CuPy, the identity is the arguments of the type's constructor.
  void write_identity(std::string_view text) {
    const std::string type = out_.spell(type_);
    // The flag is as wide as leaves no padding (lowering/emitter_types.cpp).
    const Dtype flag = *find_dtype(Kind::kUnsigned, out_.private_layout(type_).alignment);
    const std::string flagged =
        fmt::format("struct {{ {} value; {} has_term; }}", type, out_.spell(flag));
    out_.add_to_file(fmt::format("typedef {} {};", has_identity_ ? type : flagged, name("acc")));
    const Nested scope(kernel_.translator);
    const std::vector<std::string> parameters = open({}, Elements::kNone);
    std::string value = type_.is_struct() ? "{0}" : "0";
    if (has_identity_) {
      const Expression& arguments =
          kernel_.parser.parse_arguments(kernel_.tokens_of("identity", text));
      value = kernel_.translator.initialize(type_, &arguments).code;
    }
    write_return(value, false);
    out_.finish_function(name("acc"), name("identity"), parameters);
  }

  void write_map(std::string_view text) {
    const Nested scope(kernel_.translator);
    const std::vector<std::string> parameters = open({}, Elements::kInputs);
    kernel_.declare("_J", ElementIndex{index_value("site->reduce_index")});
    kernel_.declare(
        "_j", ElementIndex{scalar_value(Dtype::kInt64,
                                        "((long)site->reduce_index * site->size + site->index)")});
    write_returning("map", parameters, kernel_.tokens_of("map_expr", text));
  }

  void write_combine(std::string_view text) {
    const Nested scope(kernel_.translator);
    const std::vector<std::string> parameters = open({"a", "b"}, Elements::kNone);
    if (!has_identity_) out_.line("if (!a.has_term || !b.has_term) return a.has_term ? a : b");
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
    out_.line(fmt::format("return {}(a, {}({}site), {}site)", name("combine"), name("map"), to_map,
                          to_combine));
    out_.finish_function(name("acc"), name("add"), parameters);
  }

  void write_finish(std::string_view text) {
    const Nested scope(kernel_.translator);
    const std::vector<std::string> parameters = open({"a"}, Elements::kOutputs);
    kernel_.translator.translate_element(
        kernel_.parser.parse_block(kernel_.tokens_of("post_map_expr", text)));
    kernel_.settle_outputs();
    out_.finish_function("void", name("finish"), parameters);
  }

  Kernel& kernel_;
  Emitter& out_;
  Type type_;
  bool has_identity_;
};

}  // namespace

bool may_need_loop_shape(const ElementwiseSource& source) {
  constexpr std::string_view kName = "_ind";
  for (const std::string_view text : {source.operation.c_str(), source.preamble.c_str(),
                                      source.loop_prep.c_str(), source.after_loop.c_str()}) {
    for (size_t at = text.find(kName); at != text.npos; at = text.find(kName, at + 1)) {
      const bool is_in_name = (at > 0 && first_token(text.substr(at - 1, 2)).text.size() == 2) ||
                              first_token(text.substr(at, kName.size() + 1)).text != kName;
      if (!is_in_name && !starts_with(text.substr(at), "_ind.size")) return true;
    }
  }
  return false;
}

Body translate(const ElementwiseSource& source, const Binding& binding) {
  check_arguments(binding, "i _ind");
  const std::string name =
      body_name({source.operation, source.preamble, source.loop_prep, source.after_loop},
                source.options, binding);
  Kernel kernel(name, binding, source.options, source.preamble);
  Translator& translator = kernel.translator;
  Parser& parser = kernel.parser;

  const Nested scope(translator);
  const std::vector<std::string> parameters = kernel.declare_arguments(Kernel::Elements::kAll);
  Value loop = indexer(index_value("site->size"));
  if (binding.loop_ndim) {
    loop.items.assign(kernel.values.end() - *binding.loop_ndim, kernel.values.end());
    loop.items.insert(loop.items.begin(), index_value("site->index"));
  }
  kernel.declare("i", ElementIndex{index_value("site->index")});
  kernel.declare("_ind", ElementIndex{loop});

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
                          source.options, binding),
                binding, source.options, source.preamble);
  const Reduction reduction(kernel, source, binding);
  Body body = kernel.finish();
  body.accumulator_bytes = reduction.accumulator_bytes();
  return body;
}

}  // namespace clarray::dialect
