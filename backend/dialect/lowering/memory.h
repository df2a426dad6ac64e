// Reading, writing and pointing at variables, arrays and the elements of raw arrays.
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

// The pointer that stands for a reference of type `referent&` to `value`.
Value bind_reference(Emitter& out, Value value, const Type& referent);

// `pointer + offset`
Value advance(Emitter& out, Value pointer, Value offset);

// A number, of type `long` or of the pointer's own type, by which pointers compare and subtract.
std::string position_of(const Value& pointer);

Value subscript(Emitter& out, Value base, Value index);

// The element of a raw array that has one index for each axis.
Value raw_element(Emitter& out, const Value& array, std::vector<Value> indices);

// `x.size()`, `x.shape()` and the like.
Value member(Emitter& out, const Value& object, std::string_view name);

// Evaluates values once, into temporaries, ahead of an expression that then uses them freely.
class Sequence {
 public:
  explicit Sequence(Emitter& out) : out_(out) {}

  Value save(Value value);        // a copy of the value as it is now
  Value pin(Value place);         // the same place, made repeatable
  void run(const Value& effect);  // evaluates and drops a value
  Value finish(Value result) const;

 private:
  Emitter& out_;
  std::string steps_;
};

}  // namespace clarray::dialect
