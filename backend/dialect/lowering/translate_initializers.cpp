// How objects get their first values: constructors, conversion functions and lists in braces.
#include <algorithm>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/storage.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {
namespace {

bool is_list(const Value& value) { return value.type.form == Type::kList; }

bool is_aggregate(const Type& type) {
  return type.is_array() || (type.is_struct() && !type.definition->has_constructors);
}

bool starts_as_zero(const Type& type) {
  const Type leaf = leaf_of(type);
  return !leaf.is_struct() || leaf.definition->starts_as_zero;
}

}  // namespace

Value Translator::initialize(const Type& type, const Expression* initializer) {
  const Location where = out_.where;
  if (initializer && initializer->kind != Expression::kArguments) {
    Value value = evaluate(*initializer);
    out_.move_to(where.section ? where : initializer->where);
    return coerce(std::move(value), type);
  }
  std::vector<Value> arguments =
      initializer ? evaluate_all(initializer->operands) : std::vector<Value>{};
  out_.move_to(where);
  return construct(type, std::move(arguments), /*is_explicit=*/true);
}

Value Translator::cast_to(const Type& type, const Expression& expression) {
  return coerce(evaluate(expression), type, /*is_explicit=*/true);
}

// Any implicit conversion, the user's own included.
Value Translator::coerce(Value value, const Type& type, bool is_explicit) {
  if (!is_list(value) && !value.type.is_struct() && !type.is_struct())
    return convert(out_, std::move(value), type);
  const NestingGuard guard(depth_, out_.where);
  if (!is_list(value)) return construct(type, {std::move(value)}, is_explicit);
  const bool is_copy = value.items.size() == 1 && is_same(value.items[0].type, type);
  if (type.is_struct() && is_aggregate(type) && !is_copy) return aggregate(type, value.items);
  return construct(type, std::move(value.items), /*is_explicit=*/true);
}

// `declared`, with the spaces that its first value gives it. A struct is converted to learn them.
Type Translator::adopt(const Type& declared, Value& first) {
  if (declared.is_pointer()) {
    const std::optional<Match> conversion = find_conversion(first, declared, /*is_explicit=*/true);
    if (conversion) first = call_overload(*conversion, {first});
  }
  return with_space_of(declared, first);
}

// A struct that has one conversion function stands for its result where a number is needed.
Value Translator::to_builtin(Value value) {
  const std::optional<Match> conversion = find_conversion(value, {}, /*is_explicit=*/false);
  return conversion ? call_overload(*conversion, {std::move(value)}) : value;
}

// type(arguments...)
Value Translator::construct(const Type& type, std::vector<Value> arguments, bool is_explicit) {
  require_complete(type, out_.where);
  const bool is_single = arguments.size() == 1;
  if (type.is_struct()) {
    const Struct& definition = *type.definition;
    if (is_single && is_same(arguments[0].type, type) &&
        !(arguments[0].place && definition.has_copy_constructor)) {
      if (!arguments[0].place || !definition.has_field_that_copies)
        return read(out_, std::move(arguments[0]));
      Sequence sequence(out_);
      std::vector<Value> parts;
      add_parts(sequence.pin(std::move(arguments[0])), parts);
      return sequence.finish(aggregate(type, parts));
    }
    if (const std::optional<Match> constructor = find_constructor(type, arguments, is_explicit)) {
      return call_overload(*constructor, std::move(arguments));
    }
  } else if (arguments.size() > 1) {
    out_.fail("'{}' takes one value, not {}", describe(type), arguments.size());
  } else if (arguments.empty()) {
    return zero_of(out_, type);
  }
  if (is_single) {
    if (const std::optional<Match> conversion = find_conversion(arguments[0], type, is_explicit)) {
      return convert(out_, call_overload(*conversion, std::move(arguments)), type);
    }
    if (is_list(arguments[0])) return coerce(std::move(arguments[0]), type);
    if (!type.is_struct() || !is_explicit) return convert(out_, std::move(arguments[0]), type);
  }
  if (is_aggregate(type)) return aggregate(type, arguments);
  fail_to_match({type.definition->name, out_.where, std::move(arguments)});
}

std::optional<Translator::Match> Translator::find_constructor(const Type& type,
                                                              const std::vector<Value>& arguments,
                                                              bool is_explicit) {
  const Struct& definition = *type.definition;
  if (!definition.has_constructors) return std::nullopt;
  return choose(std::get<Overloads>(definition.scope->symbols.at(kConstructor)),
                {definition.name, out_.where, arguments, {}, Call::kPlain, !is_explicit});
}

Value Translator::aggregate(const Type& type, const std::vector<Value>& values) {
  const std::string name = out_.spell(type);
  Type result = unqualified(type);
  Filling filling;
  const std::string text = fill_all(result, values, 0, filling);
  return {result, fmt::format("(({}){})", name, text)};
}

// The C initializer of an array. It also gives `type` its first extent, if that was left out, and
// the spaces of its pointers.
std::string Translator::braces(Type& type, const Expression* initializer, Filling& filling) {
  const Location where = out_.where;
  Value list{{Type::kList}};
  if (initializer &&
      !(initializer->kind == Expression::kArguments && initializer->operands.empty())) {
    if (initializer->kind != Expression::kList)
      fail_at(initializer->where, "an array takes a list in braces");
    list = evaluate(*initializer);
  }
  out_.move_to(where);
  type = with_space_of(type, list);
  return fill_all(type, list.items, 0, filling);
}

std::string Translator::fill_all(Type& type, const std::vector<Value>& values, int64_t offset,
                                 Filling& filling) {
  Items items{values};
  std::string text = fill_parts(type, items, offset, filling);
  if (!items.are_spent()) out_.fail("too many values for '{}'", describe(type));
  return text;
}

// Takes as many items as the elements or fields of an aggregate need.
std::string Translator::fill_parts(Type& type, Items& items, int64_t offset, Filling& filling) {
  const NestingGuard guard(depth_, out_.where);
  std::vector<std::string> parts;
  if (type.is_array()) {
    const Type element = type.target();
    const int64_t size = dialect::size_of(element);
    for (int64_t k = 0; k < (type.extent == 0 ? kMaxObjectBytes / size : type.extent); ++k) {
      if (items.are_spent() && (type.extent == 0 || starts_as_zero(element))) break;
      parts.push_back(fill(element, items, offset + k * size, filling));
    }
    if (type.extent == 0) type.extent = static_cast<int64_t>(parts.size());
  } else {
    const Struct& definition = *type.definition;
    for (const Field& field : definition.fields) {
      if (items.are_spent() && definition.starts_as_zero) break;
      if (field.private_gap > 0) parts.emplace_back("{0}");
      if (items.are_spent() && field.declarator->initializer) {
        const Nested scope(*this, definition.scope);
        const Setting frame(frame_, {});
        const std::vector<Value> fallback{evaluate(*field.declarator->initializer)};
        Items own{fallback};
        parts.push_back(fill(field.type, own, offset + field.offset, filling));
      } else {
        parts.push_back(fill(field.type, items, offset + field.offset, filling));
      }
      if (definition.is_union) break;
    }
  }
  return '{' + (parts.empty() ? "0" : comma_separated(parts)) + '}';
}

// The initializer of one element or field. An aggregate with no list of its own takes several
// items.
std::string Translator::fill(const Type& type, Items& items, int64_t offset, Filling& filling) {
  count_operations(1);
  const Value* item = items.are_spent() ? nullptr : &items.values[items.next];
  const bool is_whole = item && type.is_struct() &&
                        (is_same(item->type, type) || find_conversion(*item, type, false) ||
                         (type.definition->fields.empty() && !is_list(*item)));
  if (is_aggregate(type) && !is_whole) {
    Type own = type;
    if (!item || !is_list(*item)) return fill_parts(own, items, offset, filling);
    ++items.next;
    return fill_all(own, item->items, offset, filling);
  }
  if (!item && !type.is_struct()) return type.is_far_pointer() ? "{0}" : "0";
  items.next += item != nullptr;
  Value value = item ? coerce(*item, type) : construct(type, {}, /*is_explicit=*/true);
  filling.is_constant &= value.constant.has_value();
  if (value.constant && filling.bytes) {
    const std::string bytes = bytes_of(*value.constant);
    if (offset > kMaxInitializedBytes)
      out_.fail("an initializer may reach at most {} bytes", kMaxInitializedBytes);
    filling.bytes->resize(std::max(filling.bytes->size(), offset + bytes.size()));
    filling.bytes->replace(offset, bytes.size(), bytes);
  }
  if (!value.constant && filling.ahead) value = filling.ahead->save(std::move(value));
  return value.code;
}

// The fields of a struct, with each array among them as its elements.
void Translator::add_parts(const Value& place, std::vector<Value>& parts) {
  const auto add = [&](Value part) {
    count_operations(1);
    part.type.is_array() ? add_parts(part, parts) : parts.push_back(std::move(part));
  };
  if (place.type.is_array()) {
    for (int64_t k = 0; k < place.type.extent; ++k) add(subscript(out_, place, out_.integer(k)));
    return;
  }
  for (const Field& field : place.type.definition->fields) add(field_of(out_, place, field));
}

}  // namespace clarray::dialect
