// Reading, writing and pointing at variables, and at the elements and fields of objects.
//
// A pointer into far memory counts in leaves (type.h), so one to an array is also one to its first
// element.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dialect/lowering/emitter.h"

namespace clarray::dialect {

// The value that a place holds, or the pointer that an array decays to.
Value read(Emitter& out, Value value);

// Stores `value`, converted, and gives what was stored.
Value write(Emitter& out, const Value& place, Value value);

Value address_of(Emitter& out, Value place);
Value dereference(Emitter& out, Value pointer);

// The pointer that stands for a reference to `value`, which is of the type `referent`. One that is
// no place is copied to a temporary.
Value bind_reference(Emitter& out, Value value, const Type& referent);

// A pointer into far memory that reaches `count` leaves from the bytes at `data`.
Value point_at(Emitter& out, const Type& type, std::string_view data, std::string_view count);

// `pointer + offset`
Value advance(Emitter& out, Value pointer, Value offset);

// A pointer into far memory as another such type.
Value recast(Emitter& out, Value pointer, const Type& type);

// By which pointers compare and subtract: the address of one into far memory, and else itself.
std::string position_of(Emitter& out, const Value& pointer);

// An index or offset, as a `user_index`.
Value as_index(Emitter& out, Value offset);

// With `is_for_address`, the index may also be the array's length.
Value subscript(Emitter& out, Value base, Value index, bool is_for_address = false);

Value field_of(Emitter& out, Value object, const Field& field);

// Evaluates values once, into temporaries, ahead of an expression that then uses them freely.
class Sequence {
 public:
  explicit Sequence(Emitter& out) : out_(out) {}

  Value save(Value value);        // a copy of the value as it is now
  Value pin(Value place);         // the same place, made repeatable
  void run(const Value& effect);  // evaluates and drops a value
  Value finish(Value result) const;
  Value finish_place(Value place) const;
  void finish_as_statement();  // ahead of the one at hand

 private:
  Emitter& out_;
  std::string steps_;
};

}  // namespace clarray::dialect
