#include "dialect/lowering/conversions.h"

#include "dialect/lowering/memory.h"
#include "dialect/spelling.h"

namespace clarray::dialect {
namespace {

[[noreturn]] void fail_to_convert(const Emitter& out, const Type& from, const Type& to) {
  out.fail("cannot convert '{}' to '{}'{}", describe(from), describe(decayed(to)),
           from.form == Type::kRawArray ? "; index it, as in x[i] or &x[0]" : "");
}

// Whether memory that holds one type can be read as the other. A private float16 is a float, and
// so is a double without fp64, so their bits are not what the user expects.
bool shares_layout(const Emitter& out, const Type& from, Dtype to) {
  const auto is_faithful = [&](Dtype dtype) {
    return dtype != Dtype::kBool && out.on_device(dtype) == dtype &&
           (dtype != Dtype::kFloat16 || from.space == Space::kRaw);
  };
  return itemsize(from.dtype) == itemsize(to) && is_faithful(from.dtype) && is_faithful(to);
}

}  // namespace

Value convert(Emitter& out, Value value, Dtype dtype) {
  value = read(out, std::move(value));
  if (value.type.is_pointer() && dtype == Dtype::kBool) {
    return scalar_value(dtype, fmt::format("({} != 0)", position_of(value)));
  }
  if (!value.type.is_scalar()) fail_to_convert(out, value.type, scalar_type(dtype));
  if (value.type.dtype == dtype) return value;
  if (value.constant) {
    if (const auto folded = converted(*value.constant, dtype)) return out.literal(*folded);
  }
  const Dtype from = out.on_device(value.type.dtype);
  const Dtype to = out.on_device(dtype);
  if (from == to || (from == Dtype::kFloat16 && to == Dtype::kFloat32)) {
    value.type.dtype = dtype;
    return value;
  }
  return scalar_value(dtype, cast(value.code, from, to));
}

Value convert(Emitter& out, Value value, const Type& type) {
  if (type.is_scalar()) return convert(out, std::move(value), type.dtype);
  if (type.is_pointer() && is_null_constant(value)) return zero_of(out, type);
  value = read(out, std::move(value));
  const Type& from = value.type;
  if (!type.is_pointer() || !from.is_pointer() || from.dtype != type.dtype ||
      (from.is_const && !type.is_const)) {
    fail_to_convert(out, from, type);
  }
  if (from.space != type.space) {
    out.fail(
        "one pointer cannot reach more than one of raw arrays, local variables and the preamble's "
        "arrays; its initializer chooses, and without one it is for raw arrays");
  }
  value.type = type;
  return value;
}

Value explicit_cast(Emitter& out, Value value, const Type& type) {
  value = read(out, std::move(value));
  if (type.form == Type::kVoid) return {type, "(void)" + value.code};
  if (!type.is_pointer() || is_null_constant(value)) {
    return convert(out, value, with_space_of(type, value));
  }
  if (value.type.is_integral()) {
    out.fail(
        "an integer cannot become a pointer, since OpenCL buffers have no addresses; pass the "
        "array as a raw parameter");
  }
  if (!value.type.is_pointer()) fail_to_convert(out, value.type, type);
  if (value.type.dtype != type.dtype && !shares_layout(out, value.type, type.dtype)) {
    out.fail("a cast from '{}' to '{}' is not supported", describe(value.type), describe(type));
  }
  const Type target = with_space_of(type, value);
  if (target.space == Space::kConstant && !target.is_const) {
    out.fail("an array in the preamble cannot lose its const");
  }
  if (target.is_raw_pointer()) return {target, value.code};
  return {target, fmt::format("({}){}", out.declaration(target), value.code)};
}

Value zero_of(Emitter& out, const Type& type) {
  if (!type.is_pointer()) {
    return explicit_cast(out, out.literal(integer_constant(Dtype::kInt32, 0)), type);
  }
  if (!type.is_raw_pointer()) return {type, fmt::format("({})0", out.declaration(type))};
  out.require("pointer");
  return {type, "user_point(0, 0, 0)"};
}

Type with_space_of(Type declared, const Value& first) {
  if (declared.is_pointer())
    declared.space = first.type.is_scalar() ? Space::kRaw : first.type.space;
  return declared;
}

bool is_null_constant(const Value& value) {
  return value.type.is_integral() && value.constant && value.constant->is_zero();
}

bool binds_directly(const Value& value, const Type& referent) {
  return value.place && value.type.is_scalar() && value.type.dtype == referent.dtype &&
         (referent.is_const || !value.type.is_const);
}

}  // namespace clarray::dialect
