// Implicit conversions and casts. Each of these reads its operand first.
#pragma once

#include "dialect/lowering/emitter.h"

namespace clarray::dialect {

Value convert(Emitter& out, Value value, Dtype dtype);
Value convert(Emitter& out, Value value, const Type& type);

// An explicit cast, which may also go to void or change what a pointer points at.
Value explicit_cast(Emitter& out, Value value, const Type& type);

// Zero, or a null pointer.
Value zero_of(Emitter& out, const Type& type);

// `declared`, and if that is a pointer, with the space of its first value. A pointer that starts
// as null is taken to be for raw arrays.
Type with_space_of(Type declared, const Value& first);

bool is_null_constant(const Value& value);

// Whether a reference to `referent` would name `value` itself, and not a copy.
bool binds_directly(const Value& value, const Type& referent);

}  // namespace clarray::dialect
