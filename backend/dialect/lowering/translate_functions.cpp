// The instances of functions.
#include <algorithm>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/operators.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {

const Translator::Instance& Translator::instantiate(const Match& match,
                                                    const std::vector<Value>& arguments) {
  const Function& function = *match.definition().function;
  const Struct* owner = match.overload.scope->owner;
  std::string template_key = owner ? signature(struct_type(*owner)) : "";
  for (const TemplateParameter& parameter : function.template_parameters) {
    template_key += signature(match.template_arguments.at(parameter.name));
  }
  std::string key = template_key;
  for (const Value& argument : arguments) key += signature(argument.type);

  const auto [entry, is_new] = instances_.try_emplace({&function, std::move(key)});
  Instance& instance = entry->second;
  if (!is_new) {
    if (!instance.result)
      out_.fail("'{}' is recursive, which OpenCL does not allow", function.name);
    count_operations(instance.operations);
    out_.grid.private_bytes += instance.private_bytes;
    return instance;
  }
  if (instances_.size() > kMaxFunctionInstances) {
    out_.fail("more than {} functions and instances of templates are used", kMaxFunctionInstances);
  }
  // A call takes more of the stack than other nesting does, so it counts once more.
  const NestingGuard guard(depth_, out_.where);
  const size_t operations = operations_;
  const int64_t private_bytes = out_.grid.private_bytes;
  const size_t side_effects = out_.side_effects;
  instance.name = out_.file_scope_name(function.name);
  const Setting text(out_.function, {instance.name});
  const Setting frame(frame_, {&match.definition(), std::move(template_key)});
  const Setting substituting(is_substituting_, false);
  const Setting folding(is_folding_, false);
  define(match, arguments, instance);
  instance.operations = operations_ - operations;
  instance.private_bytes = out_.grid.private_bytes - private_bytes;
  instance.has_effects = out_.side_effects != side_effects;
  return instance;
}

void Translator::define(const Match& match, const std::vector<Value>& arguments,
                        Instance& instance) {
  const Function& function = *match.definition().function;
  const Nested template_scope(*this, match.definition().scope,
                              match.specialization ? Symbols{} : match.template_arguments);
  const Nested scope(*this);
  const std::vector<std::string> declarations = declare_parameters(match, arguments, instance);

  // `auto`, the space of a pointer, and how a reference is returned wait for the first `return`.
  std::optional<Type> declared;
  if (function.name == kConstructor) {
    declared = struct_type(*match.overload.scope->owner);
    construct_self(function, *declared);
  } else if (function.result.base != TypeName::kAuto) {
    declared = unqualified(resolve(function.result));
  }
  if (declared && !declared->is_pointer() && !function.result.is_reference())
    frame_.result = declared;
  translate(function.body->statements);

  out_.move_to(function.where);
  const Type result = frame_.result.value_or(declared.value_or(Type{}));
  const Statements& body = function.body->statements;
  if (result.form != Type::kVoid && (body.empty() || body.back()->kind != Statement::kReturn)) {
    out_.add({Step::kReturn,
              (function.name == kConstructor ? *frame_.self : zero_of(out_, result)).code});
  }
  if (result.is_array()) out_.fail("a function cannot return an array");
  instance.gives_place = frame_.gives_place;
  instance.waits = out_.finish_function(out_.spell(result), instance.name, declarations);
  instance.result = result;
}

// Returns them as C parameters. A reference is one that holds a pointer.
std::vector<std::string> Translator::declare_parameters(const Match& match,
                                                        const std::vector<Value>& arguments,
                                                        Instance& instance) {
  const std::vector<Declarator>& written = match.definition().function->parameters;
  const size_t first = arguments.size() - written.size();
  std::vector<std::string> declarations;
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Formal& formal = match.formals[k];
    const std::string_view name = k < first ? "this" : written[k - first].name;
    if (k >= first) out_.move_to(written[k - first].where);
    Value parameter = variable(arguments[k].type, out_.local_name(name));
    instance.parameters.push_back(parameter.code);
    declarations.push_back(out_.declaration(parameter.type, parameter.code));
    if (parameter.type.is_far_pointer() ||
        parameter.type.is_struct()) {  // see kernels/dialect/pointer.cl
      std::string given = std::exchange(parameter.code, out_.local_name(name));
      out_.declare(parameter, std::move(given));
    }
    if (formal.reference != Reference::kNone) {
      parameter = dereference(out_, std::move(parameter));
    } else if (!match.specialization && formal.type.is_const) {
      parameter.type.is_const = true;
    }
    k < first ? void(frame_.self = parameter) : declare(name, std::move(parameter));
  }
  return declarations;
}

// A constructor builds its object in a local variable, and returns that.
void Translator::construct_self(const Function& constructor, const Type& type) {
  const Struct& definition = *type.definition;
  const std::vector<Declarator>& initializers = constructor.member_initializers;
  const Value self = variable(type, out_.local_name("self"));
  out_.declare(self, zero_of(out_, type).code);
  frame_.self = self;
  count_operations(definition.fields.size() * (1 + initializers.size()));
  for (const Declarator& item : initializers) {
    const Symbol* symbol = definition.scope->find_own(item.name);
    if (std::get_if<Type>(symbol) && initializers.size() == 1) {
      return out_.line(write(out_, self, initialize(type, item.initializer)).code);
    }
    if (!std::get_if<const Field*>(symbol))
      fail_at(item.where, "'{}' has no field '{}'", definition.name, item.name);
  }
  for (const Field& field : definition.fields) {
    const auto given =
        std::find_if(initializers.begin(), initializers.end(),
                     [&](const Declarator& item) { return item.name == field.name; });
    const Declarator& source = given == initializers.end() ? *field.declarator : *given;
    const Type leaf = leaf_of(field.type);
    if (!source.initializer &&
        (definition.is_union || !leaf.is_struct() || leaf.definition->starts_as_zero))
      continue;
    // A default initializer does not see the constructor's parameters.
    const Nested scope(*this, given == initializers.end() ? definition.scope : scope_.get());
    out_.move_to(source.where);
    Value place = field_of(out_, self, field);
    place.type.is_const = false;
    if (!field.type.is_array()) {
      out_.line(write(out_, place, initialize(field.type, source.initializer)).code);
      continue;
    }
    const std::string values = define_array(source, field.type, Space::kPrivate).code;
    const std::string element = out_.spell(leaf);
    out_.note_write(self.code, values);
    out_.line(fmt::format("for (int k = 0; k < {0}; ++k) (({1}*){2})[k] = (({1}*){3})[k]",
                          leaf_count(field.type), element, place.code, values));
  }
}

}  // namespace clarray::dialect
