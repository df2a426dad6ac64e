// Implicit conversions and casts. Each of these reads its operand first.
#pragma once

#include "dialect/lowering/emitter.h"

namespace clarray::dialect {

Value convert(Emitter& out, Value value, Dtype dtype);
Value convert(Emitter& out, Value value, const Type& type);

// Whether one pointer converts to the other without a cast.
bool is_pointer_conversion(const Type& from, const Type& to);

// An explicit cast, which may also go to void or change what a pointer points at.
Value explicit_cast(Emitter& out, Value value, const Type& type);

// Zero, a null pointer, or a struct of those.
Value zero_of(Emitter& out, const Type& type);

// `declared`, with the spaces of its first value for its pointers. Null reaches global memory.
Type with_space_of(const Type& declared, const Value& first);

bool is_null_constant(const Value& value);

// Whether a reference to `referent` would name `value` itself, and not a copy.
bool binds_directly(const Value& value, const Type& referent);

}  // namespace clarray::dialect
