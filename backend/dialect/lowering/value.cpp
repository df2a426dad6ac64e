#include "dialect/lowering/value.h"

#include <array>

namespace clarray::dialect {
namespace {

// In the order of Dtype.
constexpr std::array<std::string_view, kDtypes.size()> kCppNames = {"bool",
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

Type decayed(Type type) {
  if (type.is_scalar()) type.is_const = false;
  if (type.form == Type::kArray && type.extents.size() == 1) {
    type.form = Type::kPointer;
    type.extents.clear();
  }
  return type;
}

int64_t element_count(const Type& type) {
  int64_t count = 1;
  for (const int64_t extent : type.extents) count *= extent;
  return count;
}

std::string describe(const Type& type) {
  if (type.form == Type::kVoid) return "void";
  if (type.form == Type::kIndexer) return "indexer";
  std::string text(kCppNames[ordinal(type.dtype)]);
  if (type.form == Type::kRawArray) return "raw array of " + text;
  if (type.is_const) text = "const " + text;
  for (const int64_t extent : type.extents) text += fmt::format("[{}]", extent);
  return type.is_pointer() ? text + '*' : text;
}

std::string signature(const Type& type) {
  return fmt::format("{}@{};", describe(type), static_cast<int>(type.space));
}

Value index_value(std::string_view code) {
  Value value = scalar_value(Dtype::kInt64, fmt::format("(long){}", code));
  value.fits_index = true;
  return value;
}

Value variable(Type type, std::string code) {
  Value value{std::move(type), std::move(code)};
  if (value.type.is_scalar() || value.type.is_pointer()) value.place = Space::kPrivate;
  value.is_repeatable = true;
  return value;
}

}  // namespace clarray::dialect
