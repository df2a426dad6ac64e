#include "dialect/lowering/storage.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "dialect/spelling.h"

namespace clarray::dialect {
namespace {

using fmt::format;

// Writes the statements that copy an object, one number or one vector at a time.
struct Copier {
  std::string copy(const Type& type, const std::string& object, const std::string& bytes,
                   int depth = 0) {
    check_storable(out, type, space);
    if (type.is_scalar()) return copy_number(type.dtype, object, format("({})", bytes), "0");
    if (type.is_array()) {
      const std::string k = format("k{}", depth);
      return format("for (int {0} = 0; {0} < {1}; ++{0}) {{ {2}}} ", k, type.extent,
                    copy(*type.inner, format("{}[{}]", object, k),
                         format("{} + {} * {}", bytes, k, size_of(*type.inner)), depth + 1));
    }
    const Struct& definition = *type.definition;
    if (is_vector(definition)) return copy_vector(definition, object, bytes);
    std::string text;
    for (const Field& field : definition.fields) {
      text += copy(field.type, format("{}.{}", object, field_name(definition, field)),
                   format("{} + {}", bytes, field.offset), depth);
    }
    return text;
  }

  std::string copy_number(Dtype dtype, const std::string& object, const std::string& base,
                          std::string_view index) const {
    const bool is_half = dtype == Dtype::kFloat16;
    const std::string stored =
        format("(({}{}*){})[{}]", qualifiers, is_half ? "ushort" : out.spell(dtype), base, index);
    return is_store
               ? format("{} = {}({}); ", stored, is_half ? "clarray_half_bits" : "", object)
               : format("{} = {}({}); ", object, is_half ? "clarray_half_from_bits" : "", stored);
  }

  // As float4 is: alike numbers, aligned as a whole.
  bool is_vector(const Struct& definition) const {
    const std::vector<Field>& fields = definition.fields;
    const auto is_like_first = [&](const Field& field) {
      return field.type.is_scalar() && field.type.dtype == fields[0].type.dtype;
    };
    const auto count = static_cast<int64_t>(fields.size());
    return is_far(space) && (count == 2 || count == 4) && definition.is_faithful &&
           !definition.is_union && std::all_of(fields.begin(), fields.end(), is_like_first) &&
           definition.layout.alignment == count * size_of(fields[0].type);
  }

  std::string copy_vector(const Struct& definition, const std::string& object,
                          const std::string& bytes) const {
    const std::vector<Field>& fields = definition.fields;
    const std::string type = format("{}{}", out.spell(fields[0].type.dtype), fields.size());
    const std::string stored = format("*({}{}*)({})", qualifiers, type, bytes);
    std::vector<std::string> members;
    std::string loads;
    for (const Field& field : fields) {
      members.push_back(format("{}.{}", object, field_name(definition, field)));
      loads += format("{} = whole.s{}; ", members.back(), members.size() - 1);
    }
    return is_store ? format("{} = ({})({}); ", stored, type, comma_separated(members))
                    : format("{{ const {} whole = {}; {}}} ", type, stored, loads);
  }

  Emitter& out;
  Space space;
  std::string qualifiers;
  bool is_store;
};

std::string access(Emitter& out, const Value& place, const std::string* value) {
  const Type& type = place.type;
  const Space space = *place.place;
  check_storable(out, type, space);
  std::string& name = out.generated(format("{}{}{:d}{:d}", signature(type), qualifier_of(space),
                                           place.is_in_bounds, value != nullptr));
  if (name.empty()) {
    const std::string spelled = out.spell(type);
    Copier copier{out, space,
                  format("{}{}", type.is_volatile ? "volatile " : "", qualifier_of(space)),
                  value != nullptr};
    const bool is_plain = type.is_scalar() && out.on_device(type.dtype) == type.dtype;
    const std::string copy =
        is_plain ? copier.copy_number(type.dtype, "value", "pointer.data", "pointer.index")
                 : copier.copy(type, "value",
                               format("pointer.data + (long)pointer.index * {}", size_of(type)));
    const std::string check = place.is_in_bounds
                                  ? ""
                                  : format("if ({}(pointer, USER_WITNESSED)) ",
                                           out.pointer_support("user_reaches", space));
    name = out.file_scope_name(value ? "store" : "load");
    out.add_to_file(format("{} {}({} pointer{}{}) {{\n{}  {}{{ {}}}\n  return value;\n}}", spelled,
                           name, out.pointer_support("user_pointer", space),
                           value ? format(", {} value", spelled) : "",
                           place.is_in_bounds ? "" : ", USER_WITNESS",
                           value ? "" : format("  {} value = {{0}};\n", spelled), check, copy));
  }
  return format("{}({}{}{})", name, place.code, value ? ", " + *value : "",
                place.is_in_bounds ? "" : ", " + out.witness());
}

// `value` is a float16 already.
uint16_t half_bits(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (!std::isfinite(value))
    return static_cast<uint16_t>(sign | (std::isnan(value) ? 0x7e00 : 0x7c00));
  const int exponent = value == 0 ? -14 : std::max(std::ilogb(value), -14);
  const auto digits = static_cast<int>(std::ldexp(std::fabs(value), 10 - exponent));
  return static_cast<uint16_t>(sign | (((exponent + 14) << 10) + digits));
}

template <typename T>
std::string bytes_as(T value) {
  std::string bytes(sizeof(value), '\0');
  std::memcpy(bytes.data(), &value, sizeof(value));
  return bytes;
}

}  // namespace

void check_storable(const Emitter& out, const Type& type, Space space) {
  const Type leaf = leaf_of(type);
  if (leaf.is_pointer() || (leaf.is_struct() && leaf.definition->holds_pointer)) {
    out.fail("only a local variable can hold a pointer, since OpenCL buffers have no addresses");
  }
  if (leaf.is_scalar() && out.on_device(leaf.dtype) != leaf.dtype && space != Space::kShared) {
    out.fail("a double in the kernel's arrays or arguments needs a device with float64");
  }
}

// A kernel that reads floats from an array that it may write could be reading those that it adds
// to. In shared memory, it waits at a barrier first.
std::string load_far(Emitter& out, const Value& place) {
  const Type& type = place.type;
  const bool may_be_float = !type.is_integral() && !type.is_const;
  out.watchers_of(*place.place) +=
      may_be_float && (place.place == Space::kGlobal || type.is_volatile);
  return access(out, place, nullptr);
}

std::string store_far(Emitter& out, const Value& place, const std::string& value) {
  return access(out, place, &value);
}

std::string unpack(Emitter& out, const Type& type, const std::string& variable,
                   const std::string& bytes) {
  return Copier{out, Space::kPrivate, "", /*is_store=*/false}.copy(type, variable, bytes);
}

std::string bytes_of(const Constant& constant) {
  if (constant.dtype == Dtype::kFloat64) return bytes_as(constant.real);
  if (constant.dtype == Dtype::kFloat32) return bytes_as(static_cast<float>(constant.real));
  if (constant.dtype == Dtype::kFloat16) return bytes_as(half_bits(constant.real));
  switch (itemsize(constant.dtype)) {
    case 1:
      return bytes_as(static_cast<int8_t>(constant.integer));
    case 2:
      return bytes_as(static_cast<int16_t>(constant.integer));
    case 4:
      return bytes_as(static_cast<int32_t>(constant.integer));
    default:
      return bytes_as(constant.integer);
  }
}

}  // namespace clarray::dialect
