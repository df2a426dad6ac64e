#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/operators.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {

Value Translator::assignment(const Expression& expression) {
  return assign_value(expression, /*wants_place=*/false);
}

// C++17 evaluates the right side first and C may not, which shows if either changes something.
Value Translator::assign_value(const Expression& expression, bool wants_place) {
  const Expression& target = *expression.operands[0];
  const size_t side_effects = out_.side_effects;
  Value value = evaluate(*expression.operands[1]);
  if (target.kind == Expression::kName) {
    const auto* pointer = std::get_if<std::shared_ptr<LatePointer>>(lookup(*target.name));
    if (pointer) settle(**pointer, value);
  }
  out_.function.flow.read(value.output_bit);
  Value place = evaluate_place(target);
  out_.move_to(expression.where);
  return finish_assignment(expression.text, std::move(place), std::move(value),
                           out_.side_effects != side_effects, wants_place);
}

Value Translator::finish_assignment(std::string_view op, Value place, Value value, bool has_effects,
                                    bool wants_place) {
  Sequence sequence(out_);
  const bool may_be_referred_to = place.type.definition && value.place;
  if (has_effects && !value.constant && value.type.is_object()) {
    value = may_be_referred_to || value.type.is_struct() ? sequence.pin(std::move(value))
                                                         : read(out_, std::move(value));
    if (!value.place) value = read(out_, sequence.save(std::move(value)));
  }
  if (place.type.is_volatile && place.place == Space::kShared && !place.type.is_struct()) {
    return assign_in_step(op, std::move(place), std::move(value), sequence);
  }
  if (wants_place) place = sequence.pin(std::move(place));
  Value result = assign_to(op, place, std::move(value));
  if (result.place) return sequence.finish_place(std::move(result));
  if (!wants_place || result.type.form == Type::kVoid || !is_same(result.type, place.type)) {
    return sequence.finish(std::move(result));
  }
  sequence.run(result);
  return sequence.finish_place(std::move(place));
}

Value Translator::assign_to(std::string_view op, const Value& place, Value value) {
  if (std::optional<Value> result = call_operator(op, {place, value})) return std::move(*result);
  if (op != "=") {
    if (place.type.is_struct())
      out_.fail("'{}' cannot take '{}' and '{}'", op, describe(unqualified(place.type)),
                describe(value.decayed()));
    return assign(out_, op, place, to_builtin(std::move(value)));
  }
  if (!place.place || place.type.is_array()) out_.fail("this expression cannot be assigned to");
  if (!place.type.is_struct() || !is_same(value.type, place.type)) {
    value = coerce(std::move(value), place.type);
    if (place.type.is_struct()) return assign_to(op, place, std::move(value));
  }
  if (!place.type.is_struct() || !place.type.definition->has_field_that_copies) {
    return write(out_, place, std::move(value));
  }
  const NestingGuard guard(depth_, out_.where);
  Sequence sequence(out_);
  std::vector<Value> sources;
  std::vector<Value> targets;
  add_parts(value.place ? sequence.pin(std::move(value)) : sequence.save(std::move(value)),
            sources);
  const Value whole = sequence.pin(place);
  add_parts(whole, targets);
  for (size_t k = 0; k < targets.size(); ++k) sequence.run(assign_to(op, targets[k], sources[k]));
  return sequence.finish_place(whole);
}

// Code that writes volatile shared memory counts on a warp's threads moving in step: all of them
// read, then all write. Barriers make that so on any device.
Value Translator::assign_in_step(std::string_view op, Value place, Value value,
                                 Sequence& sequence) {
  value = to_builtin(std::move(value));
  place = sequence.pin(std::move(place));
  if (op != "=") value = binary(out_, op.substr(0, op.size() - 1), place, std::move(value));
  const Value result = read(out_, sequence.save(coerce(std::move(value), place.type)));
  sequence.finish_as_statement();
  out_.barrier();
  out_.line(write(out_, place, result).code);
  out_.barrier();
  return result;
}

}  // namespace clarray::dialect
