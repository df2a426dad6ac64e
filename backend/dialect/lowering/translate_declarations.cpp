// Variables: local, shared, constant, and those of a module.
#include <algorithm>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/operators.h"
#include "dialect/lowering/storage.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {
namespace {

// Whether `decltype` of it is a reference. `symbol` is what it names, if it is a name.
bool has_reference_type(const Expression& expression, const Symbol* symbol) {
  const Value* variable = std::get_if<Value>(symbol);
  if (!variable) {
    return expression.kind == Expression::kSubscript ||
           (expression.kind == Expression::kPrefix && expression.text == "*");
  }
  if (variable->is_far()) return !variable->is_in_bounds;
  return variable->output_bit == 0 && starts_with(variable->code, "(*");
}

}  // namespace

void Translator::declare_variables(const Statement& item) {
  const Storage& storage = item.storage;
  const bool is_local = !scope_->is_namespace && !scope_->owner;
  for (const Declarator& declarator : item.declarators) {
    out_.move_to(declarator.where);
    const auto is_const = [&] {
      return declarator.type.base == TypeName::kAuto ? declarator.type.is_const
                                                     : resolve(declarator.type).is_const;
    };
    if (storage.is_shared) {
      declare_shared(declarator, storage);
    } else if (storage.is_extern) {
      out_.fail("only __shared__ memory can be extern");
    } else if (is_local) {
      if (storage.is_static && !is_const()) out_.fail("a static variable must be const");
      declare_local(declarator);
    } else if (declarator.initializer && (is_const() || (storage.is_constant && !out_.is_grid()))) {
      declare(declarator.name, define_constant(declarator));
    } else if (out_.is_grid() && !scope_->owner) {
      declare_module_variable(declarator);
    } else {
      out_.fail("a variable in the preamble, or a static field, must be a const with a value");
    }
  }
}

// The value of `= x`, `(x)` or `{x}`, where the declared type depends on it.
std::optional<Value> Translator::single_value(const Declarator& declarator) {
  const Expression* initializer = declarator.initializer;
  if (initializer &&
      (initializer->kind == Expression::kList || initializer->kind == Expression::kArguments)) {
    if (initializer->operands.size() > 1) {
      fail_at(initializer->where, "'{}' is not an array or a struct, so it takes one value",
              declarator.name);
    }
    initializer = initializer->operands.empty() ? nullptr : initializer->operands[0];
  }
  if (!initializer) return std::nullopt;
  return declarator.type.is_reference() ? evaluate_place(*initializer) : evaluate(*initializer);
}

void Translator::declare_local(const Declarator& declarator) {
  const TypeName& written = declarator.type;
  std::optional<Type> declared;
  if (written.base != TypeName::kAuto) declared = resolve(written);
  out_.move_to(declarator.where);
  if (declared && declared->is_array() && !written.is_reference()) {
    return declare(declarator.name, define_array(declarator, *declared, Space::kPrivate));
  }
  const Expression* initializer = declarator.initializer;
  const Expression* operand = written.base == TypeName::kDecltype ? written.operand : nullptr;
  if (operand && written.layers.empty() && !written.is_reference() && initializer &&
      (declared->is_scalar() ||
       (initializer->kind != Expression::kList && initializer->kind != Expression::kArguments)) &&
      has_reference_type(*operand,
                         operand->kind == Expression::kName ? lookup(*operand->name) : nullptr)) {
    Declarator actual = declarator;
    std::optional<Value> given = single_value(declarator);
    if (given && binds_directly(*given, *declared)) actual.type.reference = Reference::kLvalue;
    return declare_with(actual, *declared, std::move(given));
  }
  const bool is_list =
      initializer && initializer->kind == Expression::kList && initializer->operands.size() != 1;
  if (declared && declared->is_struct() && (!written.is_reference() || is_list)) {
    return declare_with(declarator, *declared, initialize(*declared, initializer));
  }
  std::optional<Value> given = single_value(declarator);
  const Type type = declared ? *declared : resolve(written, given ? &*given : nullptr);
  declare_with(declarator, type, std::move(given));
}

// A variable without an initializer starts as zero, so that results never vary between runs.
void Translator::declare_with(const Declarator& declarator, const Type& declared,
                              std::optional<Value> given) {
  out_.move_to(declarator.where);
  if (!declared.is_object())
    out_.fail("variables of type '{}' are not supported", describe(declared));
  const bool is_reference = declarator.type.is_reference();
  const std::string name = out_.local_name(declarator.name);
  if (declared.is_pointer() && !is_reference && (!given || is_null_constant(*given))) {
    const auto pointer = std::make_shared<LatePointer>(LatePointer{variable(declared, name)});
    Step step{Step::kDeclaration};
    step.late_code = {pointer, &pointer->declaration};
    out_.add(std::move(step));
    return declare(declarator.name, pointer);
  }
  if (is_reference && !given) out_.fail("a reference needs an initializer");
  Value value = given ? std::move(*given) : zero_of(out_, declared);
  const Type type = adopt(declared, value);
  if (is_reference && value.stands_for_place) {
    out_.fail("this reference could be to several kinds of memory; use a plain variable");
  }
  if (!is_reference || !binds_directly(value, type)) {
    if (declarator.type.reference == Reference::kLvalue && !type.is_const) {
      out_.fail("'{}&' needs a variable or element of that type that can be assigned",
                describe(type));
    }
    const Expression* initializer = declarator.initializer;
    value =
        coerce(std::move(value), type, initializer && initializer->kind == Expression::kArguments);
  }
  if (is_reference) value = bind_reference(out_, std::move(value), type);
  Value result = variable(value.type, name);
  if (!is_reference && type.is_const) {
    result.type.is_const = true;
    result.constant = value.constant;
    result.fits_index = value.fits_index;
  }
  out_.declare(result, bare(value));
  // A reference is a variable that holds a pointer.
  declare(declarator.name, is_reference ? dereference(out_, result) : result);
}

Value Translator::define_array(const Declarator& declarator, Type type, Space space) {
  const bool is_local = space == Space::kPrivate;
  const std::string name =
      is_local ? out_.local_name(declarator.name) : out_.file_scope_name(declarator.name);
  if (type.extent != 0) out_.declaration(type, name);  // refuses one that is too large to fill
  const Type leaf = leaf_of(type);
  std::string initializer;
  Sequence ahead(out_);
  Filling filling{out_.is_grid() ? &ahead : nullptr};  // a masked thread runs the declaration too
  if (declarator.initializer || (leaf.is_struct() && !leaf.definition->starts_as_zero) ||
      leaf.is_pointer() || (leaf.is_struct() && leaf.definition->holds_pointer)) {
    initializer = " = " + braces(type, declarator.initializer, filling);
  }
  out_.move_to(declarator.where);
  if (type.extent == 0) out_.fail("the size of '{}' is not known", declarator.name);
  const std::string code = out_.declaration(type, name) + initializer;
  if (is_local) {
    out_.grid.private_bytes += out_.private_layout(type).size;
    ahead.finish_as_statement();
    out_.note_write(name, initializer);
    out_.add({Step::kDeclaration, code});
  } else if (filling.is_constant && !leaf.is_pointer()) {
    out_.add_to_file(fmt::format("__constant {};", code));
  } else {
    out_.fail("every element of an array outside any function must be a constant number");
  }
  return variable(std::move(type), name, space);
}

// A const outside any function. It takes no memory, unless it is an array.
Symbol Translator::define_constant(const Declarator& declarator) {
  if (!declarator.initializer || declarator.type.is_reference()) {
    fail_at(declarator.where, "'{}' must be a const with a value", declarator.name);
  }
  const Setting aside(out_.function, {});
  if (declarator.type.base != TypeName::kAuto) {
    Type type = resolve(declarator.type);
    type.is_const = true;
    if (type.is_array()) return define_array(declarator, type, Space::kConstant);
    if (!type.is_scalar()) return Computed{&declarator, scope_.get()};
  }
  Value value = computed_value(declarator);
  if (value.constant) return value;
  return Computed{&declarator, scope_.get()};
}

Value Translator::computed_value(const Declarator& declarator) {
  const Setting frame(frame_, {});
  const Setting position(out_.function.position, Position::kLater);
  if (declarator.type.base != TypeName::kAuto)
    return initialize(resolve(declarator.type), declarator.initializer);
  const std::optional<Value> given = single_value(declarator);
  const Type type = resolve(declarator.type, given ? &*given : nullptr);
  return coerce(*given, type);
}

void Translator::declare_shared(const Declarator& declarator, const Storage& storage) {
  constexpr int64_t kUsualAlignment = 16;  // code casts it to float4* without asking for that
  if (!out_.is_grid()) out_.fail("only a RawKernel has __shared__ memory");
  if (declarator.initializer) out_.fail("a __shared__ variable cannot have an initializer");
  if (declarator.type.is_reference()) out_.fail("a __shared__ variable cannot be a reference");
  const Type type = resolve(declarator.type);
  out_.move_to(declarator.where);
  check_storable(out_, type, Space::kShared);
  if (layout_of(type).alignment > kUsualAlignment) {
    out_.fail("a type in __shared__ memory may be aligned to at most {} bytes", kUsualAlignment);
  }
  if (storage.is_extern) {
    if (!type.is_array())
      out_.fail("extern __shared__ memory must be an array, as in `float values[]`");
    const std::string count =
        fmt::format("site->dynamic_bytes / {}", dialect::size_of(leaf_of(type)));
    out_.grid.has_dynamic_shared = true;
    return redeclare(declarator.name,
                     point_at(out_, decayed(type, Space::kShared), "site->dynamic_shared", count));
  }
  require_complete(type, declarator.where);
  // A function may have an instance for each space of its pointers, and they all share it.
  const auto [entry, is_new] = shared_offsets_.try_emplace({&declarator, frame_.template_key});
  if (is_new) {
    const Layout layout = layout_of(type);
    entry->second = out_.grid.shared.append(
        {layout.size, type.is_array() ? kUsualAlignment : layout.alignment});
  }
  if (out_.grid.shared.size > kMaxObjectBytes)
    out_.fail("no device has this much __shared__ memory");
  Value place = dereference(out_, point_at(out_, pointer_to(type, Space::kShared),
                                           fmt::format("site->shared + {}", entry->second),
                                           std::to_string(leaf_count(type))));
  place.is_in_bounds = true;
  declare(declarator.name, std::move(place));
}

void Translator::declare_module_variable(const Declarator& declarator) {
  if (declarator.type.is_reference())
    out_.fail("a variable outside any function cannot be a reference");
  ModuleVariable variable{scope_->prefix + std::string(declarator.name), resolve(declarator.type)};
  const Setting aside(out_.function, {});
  out_.move_to(declarator.where);
  Filling filling{nullptr, &variable.initial_bytes};
  if (variable.type.is_array()) {
    braces(variable.type, declarator.initializer, filling);
  } else {
    require_complete(variable.type, declarator.where);
    std::vector<Value> values;
    if (declarator.initializer) values.push_back(evaluate(*declarator.initializer));
    Items items{values};
    fill(variable.type, items, 0, filling);
  }
  out_.move_to(declarator.where);
  // An empty constructor is allowed, and leaves it zero.
  if (!filling.is_constant && declarator.initializer)
    out_.fail("'{}' must start with constant numbers", declarator.name);
  require_complete(variable.type, declarator.where);
  check_storable(out_, variable.type, Space::kShared);
  count_operations(variable.initial_bytes.size() / 64);
  declare(declarator.name, &module_variables_.emplace_back(std::move(variable)));
}

}  // namespace clarray::dialect
