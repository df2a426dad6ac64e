// How types and constants are written in OpenCL C.
#include <cmath>

#include "dialect/lowering/emitter.h"
#include "dialect/spelling.h"

namespace clarray::dialect {
namespace {

std::string spell_real(double value, Dtype dtype) {
  const bool is_double = dtype == Dtype::kFloat64;
  if (!is_double) value = static_cast<float>(value);
  if (!std::isfinite(value)) {
    const std::string_view name = std::isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
    return fmt::format("{}{}", is_double ? "(double)" : "", name);
  }
  std::string text =
      is_double ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
  if (text.find_first_of(".e") == text.npos) text += ".0";
  return is_double ? text : text + 'f';
}

std::string spell_integer(int64_t value, Dtype dtype) {
  if (dtype == Dtype::kUInt64) return fmt::format("{}UL", static_cast<uint64_t>(value));
  if (dtype == Dtype::kUInt32) return fmt::format("{}U", value);
  if (dtype == Dtype::kInt64) return value == INT64_MIN ? "LONG_MIN" : fmt::format("{}L", value);
  return value == INT32_MIN ? "INT_MIN" : std::to_string(value);
}

}  // namespace

std::string_view qualifier_of(Space space) {
  constexpr std::string_view kQualifiers[] = {"", "__constant ", "__global ", "__local "};
  return kQualifiers[static_cast<int>(space)];
}

Dtype Emitter::on_device(Dtype dtype) const {
  return dtype == Dtype::kFloat64 && !has_fp64_ ? Dtype::kFloat32 : dtype;
}

std::string_view Emitter::spell(Dtype dtype) const { return value_type(on_device(dtype)); }

// Constness is checked here, so the driver never needs to see it.
std::string Emitter::spell(const Type& type) {
  if (type.form == Type::kVoid) return "void";
  if (type.is_scalar()) return std::string(spell(type.dtype));
  if (type.is_far_pointer()) return pointer_support("user_pointer", type.space);
  if (type.is_pointer()) return fmt::format("{}{}*", qualifier_of(type.space), spell(*type.inner));
  if (!type.is_object()) fail("'{}' cannot be used as a value", describe(type));
  if (type.is_struct() && !type.definition->is_complete) {
    fail("'{}' is declared, but not defined", describe(unqualified(type)));
  }
  if (count_numbers(type) > kMaxArrayElements) {
    fail("a local or constant array or struct may have at most {} elements", kMaxArrayElements);
  }
  has_private_memory = true;
  std::string& name = generated(signature(unqualified(type)));
  if (!name.empty()) return name;
  const std::string new_name = file_scope_name("type");
  add_to_file(type.is_array()
                  ? fmt::format("typedef {};", declaration(type, new_name))
                  : fmt::format("typedef {} {};", define_struct(*type.definition), new_name));
  return name = new_name;
}

// Padding is written out as members, since Mesa 22 miscompiles copies of a struct that has gaps.
std::string Emitter::define_struct(const Struct& definition) {
  std::string text = definition.is_union ? "union {" : "struct {";
  const auto pad = [&](int64_t bytes) {
    if (bytes == 4) text += fmt::format(" uint {};", local_name("gap"));
    if (bytes != 4 && bytes > 0) text += fmt::format(" uchar {}[{}];", local_name("gap"), bytes);
  };
  for (const Field& field : definition.fields) {
    pad(field.private_gap);
    text += fmt::format(" {};", declaration(field.type, field_name(definition, field)));
  }
  pad(definition.fields.empty() ? 1 : definition.private_gap);
  return text + " }";
}

std::string field_name(const Struct& owner, const Field& field) {
  return fmt::format("m{}", &field - owner.fields.data());
}

std::string Emitter::declaration(const Type& type, std::string_view name) {
  if (count_numbers(type) > kMaxArrayElements) return spell(type);  // which refuses it
  has_private_memory |= type.is_array() || type.is_struct();
  std::string text = fmt::format("{} {}", spell(leaf_of(type)), name);
  for (const Type* array = &type; array->is_array(); array = array->inner.get()) {
    if (array->extent == 0) fail("the size of this array is not known");
    text += fmt::format("[{}]", array->extent);
  }
  return text;
}

Layout Emitter::private_layout(const Type& type) const {
  constexpr Layout kFarPointer{32, 8};  // at most
  const Type leaf = leaf_of(type);
  Layout layout = leaf.is_struct() ? leaf.definition->private_layout : kFarPointer;
  if (leaf.is_scalar()) {
    layout.size = layout.alignment =
        itemsize(is_float(leaf.dtype) ? promoted(on_device(leaf.dtype)) : leaf.dtype);
  }
  layout.size *= leaf_count(type);
  return layout;
}

bool Emitter::is_faithful(const Type& type) const {
  const Type leaf = leaf_of(type);
  if (leaf.is_struct()) return leaf.definition->is_faithful;
  return leaf.form == Type::kVoid ||
         (leaf.is_scalar() && private_layout(leaf).size == size_of(leaf));
}

Value Emitter::literal(const Constant& constant) const {
  const Dtype dtype = on_device(constant.dtype);
  const std::string text =
      is_float(dtype) ? spell_real(constant.real, dtype) : spell_integer(constant.integer, dtype);
  Value value = scalar_value(constant.dtype, text[0] == '-' ? '(' + text + ')' : text);
  value.constant = constant;
  value.is_repeatable = true;
  return value;
}

}  // namespace clarray::dialect
