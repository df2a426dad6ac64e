#include "dialect/lowering/type.h"

#include <fmt/core.h>

#include <algorithm>

namespace clarray::dialect {
namespace {

// In the order of Dtype.
constexpr std::string_view kCppNames[] = {"bool",
                                          "signed char",
                                          "short",
                                          "int",
                                          "long long",
                                          "unsigned char",
                                          "unsigned short",
                                          "unsigned int",
                                          "unsigned long long",
                                          "float16",
                                          "float",
                                          "double"};

}  // namespace

Type Type::target() const {
  Type type = *inner;
  if (!is_pointer()) {
    type.is_const = is_const;
    type.is_volatile = is_volatile;
  }
  return type;
}

int64_t Layout::append(const Layout& member) {
  const int64_t offset = Layout{size, member.alignment}.padded_size();
  size = offset + member.size;
  alignment = std::max(alignment, member.alignment);
  return offset;
}

Type struct_type(const Struct& definition) {
  Type type{Type::kStruct};
  type.definition = &definition;
  return type;
}

Type pointer_to(Type target, Space space) {
  Type type{Type::kPointer};
  type.space = space;
  type.inner = std::make_shared<Type>(std::move(target));
  return type;
}

Type array_of(Type element, int64_t extent) {
  Type type{Type::kArray, Dtype::kInt32, element.is_const, element.is_volatile};
  type.extent = extent;
  type.inner = std::make_shared<Type>(unqualified(std::move(element)));
  return type;
}

Type unqualified(Type type) {
  type.is_const = type.is_volatile = false;
  return type;
}

Type decayed(const Type& type, Space space) {
  if (type.is_array()) return pointer_to(type.target(), space);
  return type.is_object() ? unqualified(type) : type;
}

Type leaf_of(Type type) {
  while (type.is_array()) type = type.target();
  return type;
}

int64_t leaf_count(const Type& type) {
  return type.is_array() ? type.extent * leaf_count(*type.inner) : 1;
}

Layout layout_of(const Type& type) {
  const Type leaf = leaf_of(type);
  const int64_t bytes = leaf.is_scalar() ? itemsize(leaf.dtype) : leaf.is_pointer() ? 8 : 1;
  Layout layout = leaf.is_struct() ? leaf.definition->layout : Layout{bytes, bytes};
  layout.size *= leaf_count(type);
  return layout;
}

int64_t size_of(const Type& type) { return layout_of(type).size; }

int64_t count_numbers(const Type& type) {
  const Type leaf = leaf_of(type);
  return leaf_count(type) * (leaf.is_struct() ? leaf.definition->numbers : 1);
}

std::optional<Dtype> dtype_in(const Type& type) {
  const Type leaf = leaf_of(type);
  if (leaf.is_scalar()) return leaf.dtype;
  return leaf.is_struct() ? leaf.definition->only_dtype : std::nullopt;
}

int depth_of(const Type& type) {
  if (type.inner) return 1 + depth_of(*type.inner);
  return type.is_struct() ? type.definition->depth : 0;
}

bool is_same(const Type& a, const Type& b) {
  if (a.form != b.form || a.definition != b.definition || a.extent != b.extent) return false;
  if (!a.inner) return !a.is_scalar() || a.dtype == b.dtype;
  return a.inner->is_const == b.inner->is_const && is_same(*a.inner, *b.inner);
}

std::string describe(const Type& type) {
  if (type.form == Type::kIndexer) return "indexer";
  if (type.form == Type::kList) return "list in braces";
  if (type.form == Type::kRawArray) return "raw array of " + describe(*type.inner);
  if (type.is_pointer()) return describe(*type.inner) + (type.is_const ? "* const" : "*");
  const Type leaf = leaf_of(type);
  std::string text = type.is_const ? "const " : "";
  if (leaf.is_pointer()) {
    text = describe(leaf);
  } else if (leaf.definition) {
    text += leaf.definition->name;
  } else {
    text += leaf.is_scalar() ? kCppNames[ordinal(leaf.dtype)] : "void";
  }
  for (const Type* array = &type; array->is_array(); array = array->inner.get()) {
    text += fmt::format("[{}]", array->extent);
  }
  return text;
}

std::string signature(const Type& type) {
  const int64_t detail = type.definition     ? -1 - static_cast<int64_t>(type.definition->number)
                         : type.is_scalar()  ? static_cast<int64_t>(type.dtype)
                         : type.is_pointer() ? static_cast<int64_t>(type.space)
                                             : type.extent;
  return fmt::format("{}{:d}{:d}{}:{};", static_cast<int>(type.form), type.is_const,
                     type.is_volatile, detail, type.inner ? signature(*type.inner) : "");
}

}  // namespace clarray::dialect
