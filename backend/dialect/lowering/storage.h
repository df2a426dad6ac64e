// Moves objects between private variables and memory that holds them as C++ lays them out.
#pragma once

#include <string>

#include "dialect/lowering/emitter.h"

namespace clarray::dialect {

// Fails if far memory cannot hold the type on this device.
void check_storable(const Emitter& out, const Type& type, Space space);

// The code that reads or writes a place in far memory. Out of range, a load gives zero and a store
// is dropped.
std::string load_far(Emitter& out, const Value& place);
std::string store_far(Emitter& out, const Value& place, const std::string& value);

// Statements that fill a variable from the bytes at a private `uchar*`.
std::string unpack(Emitter& out, const Type& type, const std::string& variable,
                   const std::string& bytes);

// The bytes of a constant in memory.
std::string bytes_of(const Constant& constant);

}  // namespace clarray::dialect
