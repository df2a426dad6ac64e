#include "dialect/lowering/conversions.h"

#include "dialect/lowering/memory.h"
#include "dialect/spelling.h"

namespace clarray::dialect {
namespace {

[[noreturn]] void fail_to_convert(const Emitter& out, const Type& from, const Type& to) {
  out.fail("cannot convert '{}' to '{}'{}", describe(from), describe(unqualified(to)),
           from.form == Type::kRawArray ? "; index it, as in x[i] or &x[0]" : "");
}

// The same address, as a pointer to another type.
Value repoint(Emitter& out, Value pointer, const Type& type) {
  const Type from = leaf_of(*pointer.type.inner);
  const Type to = leaf_of(*type.inner);
  if (type.is_far_pointer()) return recast(out, std::move(pointer), type);
  if (is_same(*pointer.type.inner, *type.inner)) {
    pointer.type = type;
    return pointer;
  }
  if (!is_same(from, to) && !(out.is_faithful(from) && out.is_faithful(to))) {
    out.fail(
        "a cast from '{}' to '{}' is not supported for a local variable, which holds a "
        "float16 as a float; use __half_as_ushort or its kin",
        describe(pointer.type), describe(type));
  }
  return {type, fmt::format("(({}){})", out.spell(type), pointer.code)};
}

bool has_same_spaces(const Type& a, const Type& b) {
  if (!a.inner || !b.inner) return true;
  return (!a.is_pointer() || !b.is_pointer() || a.space == b.space) &&
         has_same_spaces(*a.inner, *b.inner);
}

Type with_spaces(Type declared, const Type& first) {
  if (!declared.inner || !first.inner) return declared;
  if (declared.is_pointer() && first.is_pointer()) declared.space = first.space;
  declared.inner = std::make_shared<Type>(with_spaces(*declared.inner, *first.inner));
  return declared;
}

}  // namespace

Value convert(Emitter& out, Value value, Dtype dtype) {
  value = read(out, std::move(value));
  if (value.type.is_pointer() && dtype == Dtype::kBool) {
    return scalar_value(dtype, fmt::format("({}{} != 0)", value.code,
                                           value.type.is_far_pointer() ? ".extent" : ""));
  }
  if (!value.type.is_scalar()) fail_to_convert(out, value.type, scalar_type(dtype));
  value.type.definition = nullptr;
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
  if (type.is_scalar()) {
    value = convert(out, std::move(value), type.dtype);
    value.type.definition = type.definition;
    return value;
  }
  if (type.is_pointer() && is_null_constant(value)) return zero_of(out, type);
  value = read(out, std::move(value));
  const Type& from = value.type;
  if (type.is_struct() && is_same(from, type)) return value;
  if (!is_pointer_conversion(from, type)) fail_to_convert(out, from, type);
  if (!has_same_spaces(from, type)) {
    out.fail(
        "one pointer cannot reach more than one of the kernel's arrays, shared memory, local "
        "variables and const tables; its first value chooses, and one in a struct is for the "
        "kernel's arrays");
  }
  return repoint(out, std::move(value), unqualified(type));
}

bool is_pointer_conversion(const Type& from, const Type& to) {
  return from.is_pointer() && to.is_pointer() && from.inner->is_const <= to.inner->is_const &&
         (is_same(*from.inner, *to.inner) || to.inner->form == Type::kVoid);
}

Value explicit_cast(Emitter& out, Value value, const Type& type) {
  if (type.form == Type::kVoid && value.place) return {type, "(void)" + value.code};
  value = read(out, std::move(value));
  if (type.form == Type::kVoid)
    return value.code.empty() ? nothing() : Value{type, "(void)" + value.code};
  if (value.type.is_pointer() && type.is_integral() && type.dtype != Dtype::kBool) {
    const std::string address = position_of(out, value);
    value = scalar_value(Dtype::kInt64,
                         value.type.is_far_pointer() ? address : "(long)(size_t)" + address);
  }
  if (!type.is_pointer() || is_null_constant(value)) {
    return convert(out, value, with_space_of(type, value));
  }
  if (value.type.is_integral()) {
    out.fail(
        "an integer cannot become a pointer, since OpenCL buffers have no addresses; pass the "
        "array itself");
  }
  if (!value.type.is_pointer()) fail_to_convert(out, value.type, type);
  const Type target = unqualified(with_space_of(type, value));
  if (value.type.inner->is_const && !target.inner->is_const) {
    out.grid.drops_const |= target.space == Space::kGlobal;
  }
  return repoint(out, std::move(value), target);
}

Value zero_of(Emitter& out, const Type& type) {
  if (type.is_scalar()) return convert(out, out.integer(0), type);
  if (type.is_array()) out.fail("'{}' cannot be used as a value", describe(type));
  const bool is_braced = type.is_struct() || type.is_far_pointer();
  return {unqualified(type), fmt::format("(({}){})", out.spell(type), is_braced ? "{0}" : "0")};
}

Type with_space_of(const Type& declared, const Value& first) {
  if (first.type.form != Type::kList) {
    return with_spaces(declared, declared.is_array() ? first.type : first.decayed());
  }
  if (first.items.empty() || !leaf_of(declared).is_pointer()) return declared;
  if (!declared.is_array()) return with_space_of(declared, first.items[0]);
  const bool has_own_list = first.items[0].type.form == Type::kList || !declared.inner->is_array();
  return array_of(with_space_of(declared.target(), has_own_list ? first.items[0] : first),
                  declared.extent);
}

bool is_null_constant(const Value& value) {
  return value.type.is_integral() && value.constant && value.constant->is_zero();
}

bool binds_directly(const Value& value, const Type& referent) {
  return value.place && is_same(value.type, referent) &&
         (referent.is_const || !value.type.is_const);
}

}  // namespace clarray::dialect
