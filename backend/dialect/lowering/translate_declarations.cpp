// Variables, in functions and in the preamble.
#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/operators.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {
namespace {

// In C++ these operators can give an object itself. Here they give a copy of its value, so a
// reference to that would miss later changes.
void refuse_reference_to_copy(const Expression& initializer) {
  const Expression& bound =
      initializer.kind == Expression::kList ? *initializer.operands[0] : initializer;
  if (bound.kind == Expression::kAssignment ||
      (bound.kind != Expression::kPostfix && is_among(bound.text, "? , ++ --"))) {
    fail_at(bound.where, "a reference to the result of '{}' is not supported; use a plain variable",
            bound.text);
  }
}

}  // namespace

void Translator::declare_variable(const Declarator& declarator) {
  const TypeName& written = declarator.type;
  std::optional<Type> declared;
  if (written.base != TypeName::kAuto || !written.extents.empty()) declared = resolve(written);
  if (declared && declared->form == Type::kArray && !written.is_reference) {
    return declare_array(declarator, *declared, Space::kPrivate);
  }
  const std::optional<Value> given = initial_value(declarator);
  const Type type = declared ? *declared : resolve(written, given ? &*given : nullptr);
  out_.where = declarator.where;
  if (!type.is_scalar() && !type.is_pointer()) {
    out_.fail("variables of type '{}' are not supported", describe(type));
  }
  if (written.is_reference && !given) out_.fail("a reference needs an initializer");
  if (written.is_reference) refuse_reference_to_copy(*declarator.initializer);

  // A variable without an initializer starts as zero, so that results never vary between runs.
  Value value = given ? *given : zero_of(out_, scalar_type(Dtype::kInt32));
  value = written.is_reference ? bind_reference(out_, value, type)
                               : convert(out_, value, with_space_of(type, value));
  Value result = variable(value.type, out_.local_name(declarator.name));
  if (!written.is_reference && type.is_scalar() && type.is_const) {
    result.type.is_const = true;
    result.constant = value.constant;
    result.fits_index = value.fits_index;
  }
  out_.line(fmt::format("{} = {};", out_.declaration(result.type, result.code), bare(value)));
  declare_named(declarator.name, result, written.is_reference);
}

// A reference is a variable that holds a pointer.
void Translator::declare_named(std::string_view name, const Value& variable, bool is_reference) {
  declare(name, is_reference ? dereference(out_, variable) : variable);
}

// The value of `= x`, `(x)` or `{x}`.
std::optional<Value> Translator::initial_value(const Declarator& declarator) {
  const Expression* initializer = declarator.initializer;
  if (initializer && initializer->kind == Expression::kList) {
    if (initializer->operands.size() > 1) {
      fail_at(initializer->where, "'{}' is not an array, so it takes one value", declarator.name);
    }
    initializer = initializer->operands.empty() ? nullptr : initializer->operands[0];
  }
  return initializer ? std::optional(evaluate(*initializer)) : std::nullopt;
}

void Translator::declare_constant(const Declarator& declarator) {
  const TypeName& written = declarator.type;
  const auto refuse = [&] {
    fail_at(declarator.where,
            "a variable in the preamble must be a const number or array with a constant value");
  };
  if (!declarator.initializer || written.is_reference) refuse();
  if (written.base != TypeName::kAuto) {
    const Type type = resolve(written);
    if (!type.is_const) refuse();
    if (type.form == Type::kArray) return declare_array(declarator, type, Space::kConstant);
  }
  const Value given = initial_value(declarator).value_or(zero_of(out_, scalar_type(Dtype::kInt32)));
  const Type type = resolve(written, &given);
  out_.where = declarator.where;
  const Value value = convert(out_, given, type);
  if (!value.constant || !type.is_const) refuse();
  declare(declarator.name, value);
}

void Translator::declare_array(const Declarator& declarator, Type type, Space space) {
  type.space = space;
  std::string initializer;
  if (declarator.initializer)
    initializer = " = " + array_initializer(*declarator.initializer, type);
  out_.where = declarator.where;
  if (type.extents[0] == 0) out_.fail("the size of '{}' is not known", declarator.name);

  const bool is_local = space == Space::kPrivate;
  const std::string name =
      is_local ? out_.local_name(declarator.name) : out_.file_scope_name(declarator.name);
  const std::string code = out_.declaration(type, name) + initializer + ';';
  is_local ? out_.line(code) : out_.add_to_file(code);
  declare(declarator.name, variable(std::move(type), name));
}

// Also gives `type` its first extent, if that was left out.
std::string Translator::array_initializer(const Expression& list, Type& type) {
  if (list.kind != Expression::kList) fail_at(list.where, "an array takes a list in braces");
  const bool is_sized = type.extents[0] != 0;
  if (!is_sized) type.extents[0] = 1;
  const int64_t row = element_count(type) / type.extents[0];
  if (!is_sized) type.extents[0] = kMaxArrayElements / row;

  std::vector<Value> elements;
  flatten(list, type, elements);
  if (!is_sized) type.extents[0] = (static_cast<int64_t>(elements.size()) + row - 1) / row;

  std::vector<std::string> items;
  for (const Value& element : elements) {
    if (type.space == Space::kConstant && !element.constant) {
      fail_at(list.where, "every element of an array in the preamble must be a constant");
    }
    items.push_back(element.code);
  }
  if (items.empty()) items.emplace_back("0");
  // Braces go back in from the last axis to the first.
  for (size_t axis = type.extents.size(); axis-- > 0;) {
    std::vector<std::string> groups;
    const size_t length = axis == 0 ? items.size() : static_cast<size_t>(type.extents[axis]);
    for (size_t start = 0; start < items.size(); start += length) {
      const auto end = items.begin() + std::min(start + length, items.size());
      groups.push_back('{' + comma_separated({items.begin() + start, end}) + '}');
    }
    items = std::move(groups);
  }
  return items[0];
}

// Appends the scalars that `list` gives an array of `type`. A list inside it fills a whole row.
void Translator::flatten(const Expression& list, const Type& type, std::vector<Value>& elements) {
  const size_t start = elements.size();
  Type row = type;
  row.extents.erase(row.extents.begin());
  const size_t row_size = element_count(row);
  for (const Expression* item : list.operands) {
    const size_t filled = elements.size() - start;
    if (filled >= static_cast<size_t>(element_count(type))) {
      fail_at(item->where, "too many values for '{}'", describe(type));
    }
    if (item->kind != Expression::kList || row.extents.empty() || filled % row_size != 0) {
      elements.push_back(convert(out_, evaluate(*item), type.dtype));
      continue;
    }
    flatten(*item, row, elements);
    count_operations(start + filled + row_size - elements.size());
    elements.resize(start + filled + row_size, zero_of(out_, scalar_type(type.dtype)));
  }
}

}  // namespace clarray::dialect
