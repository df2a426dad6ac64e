// The meaning of type names, and the definitions of structs and enums.
#include <algorithm>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {

Type Translator::resolve(const TypeName& name, const Value* deduce_from) {
  const NestingGuard guard(depth_, name.where);
  count_operations(1);
  Type type = resolve_base(name, deduce_from);
  type.is_const |= name.is_const;
  type.is_volatile |= name.is_volatile;
  for (const TypeName::Layer& layer : name.layers)
    type = add_layer(std::move(type), layer, name.where);
  return type;
}

Type Translator::resolve_base(const TypeName& name, const Value* deduce_from) {
  if (name.base == TypeName::kArithmetic) return scalar_type(name.dtype);
  if (name.base == TypeName::kVoid) return {};
  if (name.base == TypeName::kNamed) {
    const Symbol* symbol = lookup(*name.name);
    if (const Type* type = std::get_if<Type>(symbol)) return *type;
    if (!symbol && is_substituting_) throw SubstitutionFailure{};
    const bool is_template = symbol && std::holds_alternative<Template*>(*symbol);
    fail_at(name.where, "'{}' {}", name.name->last().text,
            is_template ? "needs its template arguments" : "is not a type here");
  }
  Type type;
  if (name.base == TypeName::kDecltype) {
    type = type_of(*name.operand);
  } else if (!deduce_from) {
    fail_at(name.where, "'auto' needs an initializer to take its type from");
  } else {
    type = name.is_reference() && name.layers.empty() ? deduce_from->type : deduce_from->decayed();
    for (const TypeName::Layer& layer : name.layers) {
      if (!layer.is_pointer || !type.is_pointer())
        fail_at(name.where, "'auto' does not fit the initializer");
      type = type.target();
    }
  }
  if (!type.is_object() && type.form != Type::kVoid) {
    fail_at(name.where, "the type '{}' cannot be named", describe(type));
  }
  return type;
}

Type Translator::add_layer(Type type, const TypeName::Layer& layer, Location where) {
  if (depth_of(type) >= kMaxTypeDepth) {
    fail_at(where, "pointers, arrays and structs are nested more than {} levels deep",
            kMaxTypeDepth);
  }
  if (type.is_array() && type.extent == 0)
    fail_at(where, "only an array's first size may be left out");
  if (layer.is_pointer) {
    type = pointer_to(std::move(type), Space::kGlobal);
    type.is_const = layer.is_const;
    return type;
  }
  require_complete(type, where);
  const int64_t extent = layer.extent ? constant_of(*layer.extent, Dtype::kInt64).integer : 0;
  if (layer.extent && extent <= 0) fail_at(layer.extent->where, "an array's size must be positive");
  if (extent > kMaxObjectBytes / dialect::size_of(type)) {
    fail_at(where, "an array may take at most {} bytes", kMaxObjectBytes);
  }
  return array_of(std::move(type), extent);
}

void Translator::require_complete(const Type& type, Location where) {
  if (!type.is_object() || (type.is_array() && type.extent == 0)) {
    fail_at(where, "'{}' has no size", describe(type));
  }
  if (type.is_struct() && !type.definition->is_complete) {
    fail_at(where, "'{}' is not defined at this point", describe(unqualified(type)));
  }
}

int64_t Translator::alignment_of(const Expression* written) {
  constexpr int64_t kLargest = 4096;
  if (!written) return 1;
  const int64_t alignment = written->kind == Expression::kType
                                ? layout_of(resolve(*written->type)).alignment
                                : constant_of(*written, Dtype::kInt64).integer;
  if (alignment <= 0 || alignment > kLargest || (alignment & (alignment - 1)) != 0) {
    fail_at(written->where, "an alignment must be a power of two, up to {}", kLargest);
  }
  return alignment;
}

void Translator::define_type(const Statement& item) {
  const TypeDefinition& definition = *item.definition;
  out_.move_to(definition.where);
  if (definition.kind >= TypeDefinition::kEnum) return define_enum(definition);
  if (item.template_parameters) return declare_template(definition.name, item);
  const Type* known = std::get_if<Type>(scope_->find_own(definition.name));
  if (known && known->is_struct() && !definition.has_body) return;
  const bool was_announced =
      known && known->is_struct() && known->definition->scope->symbols.empty();
  Struct& type = was_announced ? *known->definition->scope->owner
                               : new_struct(std::string(definition.name), scope_.get());
  declare(definition.name, struct_type(type));
  if (definition.has_body) define_struct(type, definition);
}

void Translator::count_type() {
  if (++type_instances_ <= kMaxTypeInstances) return;
  out_.fail("more than {} structs, enums and instances of their templates are used",
            kMaxTypeInstances);
}

Struct& Translator::new_struct(std::string name, Scope* parent) {
  constexpr size_t kLongestName = 200;
  count_type();
  if (name.size() > kLongestName) name = name.substr(0, kLongestName) + "...";
  Struct& type =
      structs_.emplace_back(Struct{std::move(name), structs_.size(), keep_scope(parent)});
  type.scope->owner = &type;
  return type;
}

void Translator::define_struct(Struct& type, const TypeDefinition& definition) {
  const Setting scope(scope_, type.scope->shared_from_this());
  const Setting frame(frame_, {});
  const Setting substituting(is_substituting_, false);
  type.is_union = definition.kind == TypeDefinition::kUnion;
  declare(definition.name, struct_type(type));
  size_t most_fields = 0;
  for (const Statement* item : definition.members) most_fields += item->declarators.size();
  count_operations(most_fields);
  type.fields.reserve(most_fields);  // since symbols point to them
  for (const Statement* item : definition.members) {
    if (item->kind != Statement::kVariables || item->storage.is_static) {
      declaration(*item);
      const Function* function = item->function;
      if (!function || function->name != kConstructor || !function->body) continue;
      type.has_constructors |= !function->is_defaulted;
      continue;
    }
    if (item->setup) declaration(*item->setup);
    for (const Declarator& declarator : item->declarators)
      add_field(type, declarator, item->storage);
  }
  out_.move_to(definition.where);
  type.layout.alignment = std::max(type.layout.alignment, alignment_of(definition.alignment));
  if (!type.is_union) {
    type.private_gap = type.private_layout.padded_size() - type.private_layout.size;
  }
  for (Layout* layout : {&type.layout, &type.private_layout}) {
    layout->size = std::max<int64_t>(layout->size, 1);
    layout->size = layout->padded_size();
  }
  type.numbers = std::max<int64_t>(type.numbers, 1);
  type.is_faithful &= type.layout.size == type.private_layout.size;
  if (type.is_union && !type.is_faithful) {
    out_.fail("a union cannot hold a pointer, a float16, or a double on a device without float64");
  }
  type.starts_as_zero &= !type.has_constructors;
  type.is_complete = true;
  type.has_copy_constructor = declares_copy(type, kConstructor);
}

void Translator::add_field(Struct& type, const Declarator& declarator, const Storage& storage) {
  if (declarator.type.is_reference()) {
    fail_at(declarator.where, "a field cannot be a reference; use a pointer");
  }
  Field field{declarator.name, resolve(declarator.type), 0, &declarator, storage.is_mutable};
  out_.move_to(declarator.where);
  require_complete(field.type, declarator.where);
  Layout layout = layout_of(field.type);
  layout.alignment = std::max(layout.alignment, alignment_of(storage.alignment));
  const auto place = [&](Layout& whole, const Layout& part) {
    const int64_t before = type.is_union ? std::exchange(whole.size, 0) : 0;
    const int64_t offset = whole.append(part);
    whole.size = std::max(whole.size, before);
    return offset;
  };
  field.offset = place(type.layout, layout);
  const int64_t private_end = type.private_layout.size;
  const int64_t private_offset = place(type.private_layout, out_.private_layout(field.type));
  if (!type.is_union) field.private_gap = private_offset - private_end;
  type.is_faithful &= private_offset == field.offset && out_.is_faithful(field.type);
  type.numbers += count_numbers(field.type);
  type.depth =
      std::max(type.depth, 1 + (leaf_of(field.type).is_pointer() ? 0 : depth_of(field.type)));
  if (std::max(type.layout.size, type.numbers) > kMaxObjectBytes) {
    out_.fail("a struct may take at most {} bytes", kMaxObjectBytes);
  }
  if (type.depth > kMaxTypeDepth) {
    out_.fail("pointers, arrays and structs are nested more than {} levels deep", kMaxTypeDepth);
  }

  const Type leaf = leaf_of(field.type);
  const std::optional<Dtype> dtype = dtype_in(leaf);
  type.only_dtype = type.fields.empty() || dtype == type.only_dtype ? dtype : std::nullopt;
  type.holds_pointer |= leaf.is_pointer();
  type.starts_as_zero &= declarator.initializer == nullptr;
  if (leaf.is_struct()) {
    const Struct& inner = *leaf.definition;
    type.holds_pointer |= inner.holds_pointer;
    type.starts_as_zero &= inner.starts_as_zero;
    type.has_field_that_copies |= inner.has_field_that_copies || inner.has_copy_constructor ||
                                  declares_copy(inner, "operator=");
  }
  declare(declarator.name, &std::as_const(type.fields.emplace_back(std::move(field))));
}

// Whether it has such a function of its own that takes another of its kind.
bool Translator::declares_copy(const Struct& type, std::string_view function) {
  const Overloads* overloads = std::get_if<Overloads>(type.scope->find_own(function));
  if (!overloads) return false;
  const Nested scope(*this, type.scope);
  return std::any_of(overloads->begin(), overloads->end(), [&](const Overload& overload) {
    const Function& candidate = *overload.function;
    return candidate.template_parameters.empty() && candidate.parameters.size() == 1 &&
           candidate.parameters[0].type.reference != Reference::kRvalue &&
           is_same(resolve(candidate.parameters[0].type), struct_type(type));
  });
}

void Translator::define_enum(const TypeDefinition& definition) {
  Type type = definition.underlying ? unqualified(resolve(*definition.underlying))
                                    : scalar_type(Dtype::kInt32);
  if (!type.is_integral()) fail_at(definition.where, "an enum's type must be an integer");
  if (!definition.has_body) return;
  Scope& outer = *scope_;
  const Struct& tag = new_struct(std::string(definition.name), &outer);
  const bool is_open = !definition.underlying && definition.kind == TypeDefinition::kEnum;
  std::vector<int64_t> values;
  {
    // Within the braces, each has the narrowest of the usual types that holds it.
    const Nested scope(*this);
    for (const Declarator& item : definition.enumerators) {
      const int64_t value = item.initializer ? constant_of(*item.initializer, Dtype::kInt64).integer
                            : values.empty()
                                ? 0
                                : static_cast<int64_t>(static_cast<uint64_t>(values.back()) + 1);
      values.push_back(value);
      const auto holds_all = [&](Dtype dtype) {
        return integer_constant(dtype, value).integer == value;
      };
      if (is_open && !holds_all(type.dtype)) {
        const bool is_unsigned =
            holds_all(Dtype::kUInt32) && *std::min_element(values.begin(), values.end()) >= 0;
        type.dtype = is_unsigned ? Dtype::kUInt32 : Dtype::kInt64;
      }
      out_.move_to(item.where);
      declare(item.name, out_.literal(integer_constant(type.dtype, value)));
    }
  }
  type.definition = &tag;
  declare(definition.name, type);
  for (size_t k = 0; k < values.size(); ++k) {
    const Value value = convert(out_, out_.literal({Dtype::kInt64, values[k]}), type);
    tag.scope->symbols[definition.enumerators[k].name] = value;
    if (definition.kind == TypeDefinition::kEnum) declare(definition.enumerators[k].name, value);
  }
}

}  // namespace clarray::dialect
