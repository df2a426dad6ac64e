#include "dialect/lowering/memory.h"

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/raw_arrays.h"
#include "dialect/lowering/storage.h"

namespace clarray::dialect {
namespace {

using fmt::format;

std::string advanced(Emitter& out, Space space, const std::string& pointer,
                     const std::string& steps) {
  return format("{}({}, {})", out.pointer_support("user_advance", space), pointer, steps);
}

Value array_element(Emitter& out, Value array, Value index, bool is_for_address) {
  const int64_t limit = array.type.extent + is_for_address;
  index = as_index(out, std::move(index));
  if (index.constant && (index.constant->integer < 0 || index.constant->integer >= limit)) {
    // A RawKernel may have it in a branch that its template's arguments rule out.
    if (!out.is_grid()) {
      out.fail("index {} is out of range for '{}'", index.constant->integer, describe(array.type));
    }
    index.constant.reset();
  }
  array.type = array.type.target();
  array.is_repeatable &= index.constant.has_value();
  if (!index.constant && array.place == Space::kGlobal) {
    array.code = format("{}({}, {}, {}, {}, {})", out.pointer_support("user_pick", Space::kGlobal),
                        array.code, index.code, limit, leaf_count(array.type), out.witness());
    array.is_in_bounds = false;
    return array;
  }
  // Elsewhere a bad index may become 0, which is cheaper: that memory ends with the kernel.
  if (!index.constant) {
    index.code = format("user_checked_index({}, {}, {})", index.code, limit, out.witness());
  }
  array.code = array.is_far() ? advanced(out, *array.place, array.code,
                                         format("{} * {}", index.code, leaf_count(array.type)))
                              : format("{}[{}]", array.code, index.code);
  return array;
}

void note_escape(Emitter& out, const Value& place) {
  out.has_private_memory |= place.place == Space::kPrivate;
  if (place.place == Space::kPrivate && !place.type.is_const) out.note_unknown_write(place.code);
}

}  // namespace

Value read(Emitter& out, Value value) {
  if (value.constant) {
    Value literal = out.literal(*value.constant);
    literal.type.definition = value.type.definition;
    return literal;
  }
  out.function.flow.read(std::exchange(value.output_bit, 0));
  if (value.type.is_array()) {
    note_escape(out, value);
  } else if (value.is_far()) {
    value.code = load_far(out, value);
    value.is_repeatable = false;
    if (value.type.is_volatile) {  // another thread may change it at any time
      const Value copy = out.temporary(unqualified(value.type));
      out.note_unknown_write(copy.code);
      value.code = format("({} = {})", copy.code, value.code);
    }
  }
  value.type = value.decayed();
  value.place.reset();
  value.is_in_bounds = false;
  value.fits_index &= !value.type.is_pointer();
  return value;
}

Value write(Emitter& out, const Value& place, Value value) {
  if (!place.place || place.type.is_array()) out.fail("this expression cannot be assigned to");
  if (place.type.is_const || place.place == Space::kConstant) {
    out.fail("cannot assign to an input or a const");
  }
  const Value stored = convert(out, std::move(value), place.type);
  out.function.flow.write(place.output_bit);
  ++out.side_effects;
  if (place.is_far()) return {stored.type, store_far(out, place, stored.code)};
  out.note_write(place.code, stored.code);
  if (out.function.position == Position::kConditional) out.note_unknown_write(place.code);
  return {stored.type, format("({} = {})", place.code, stored.code)};
}

Value address_of(Emitter& out, Value place) {
  if (!place.place) {
    out.fail("only a variable or an element has an address, not this '{}'", describe(place.type));
  }
  note_escape(out, place);
  out.function.flow.read(place.output_bit);
  Value pointer{pointer_to(place.type, *place.place)};
  pointer.code = place.is_far() ? std::move(place.code) : "(&" + place.code + ')';
  pointer.is_repeatable = place.is_repeatable;
  return pointer;
}

Value dereference(Emitter& out, Value pointer) {
  pointer = read(out, std::move(pointer));
  const Type& type = pointer.type;
  if (!type.is_pointer()) out.fail("'{}' is not a pointer", describe(type));
  if (!type.inner->is_object()) out.fail("'{}' points at no type; cast it", describe(type));
  Value place{type.target(), type.is_far_pointer() ? pointer.code : "(*" + pointer.code + ')'};
  place.place = type.space;
  place.is_repeatable = pointer.is_repeatable;
  return place;
}

Value bind_reference(Emitter& out, Value value, const Type& referent) {
  Sequence sequence(out);
  if (!value.place) value = sequence.save(std::move(value));
  value.type.is_const = referent.is_const;
  value.type.is_volatile |= referent.is_volatile;
  return sequence.finish(address_of(out, std::move(value)));
}

Value point_at(Emitter& out, const Type& type, std::string_view data, std::string_view count) {
  Value pointer{type,
                format("{}({}, {})", out.pointer_support("user_point", type.space), data, count)};
  pointer.is_repeatable = true;
  return pointer;
}

Value as_index(Emitter& out, Value offset) {
  offset = read(out, std::move(offset));
  if (!offset.type.is_integral()) {
    out.fail("an index or offset must be an integer, not '{}'", describe(offset.type));
  }
  if (!out.is_grid()) return convert(out, std::move(offset), Dtype::kInt64);
  if (itemsize(offset.type.dtype) == 8) {
    offset = convert(out, std::move(offset), Dtype::kInt64);
    offset.code = format("user_narrow({})", offset.code);
  } else {
    offset.code = "(user_index)" + offset.code;
  }
  return offset;
}

Value advance(Emitter& out, Value pointer, Value offset) {
  const Type& type = pointer.type;
  if (!type.inner->is_object()) out.fail("'{}' points at no type; cast it", describe(type));
  std::string steps = as_index(out, std::move(offset)).code;
  if (!type.is_far_pointer()) return {type, format("({} + {})", pointer.code, steps)};
  if (const int64_t count = leaf_count(*type.inner); count != 1) {
    steps = format("user_narrow((long)((ulong){} * {}))", steps, count);
  }
  return {type, advanced(out, type.space, pointer.code, steps)};
}

Value recast(Emitter& out, Value pointer, const Type& type) {
  const Layout from = layout_of(leaf_of(*pointer.type.inner));
  const Layout to = layout_of(leaf_of(*type.inner));
  if (from.size == 0 || to.size == 0)
    out.fail("a pointer to a struct that is not defined cannot be cast");
  pointer.type = type;
  if (from.size == to.size && from.alignment >= to.alignment) return pointer;
  return {type, format("{}({}, {}, {}, {})", out.pointer_support("user_recast", type.space),
                       pointer.code, from.size, to.size, to.alignment)};
}

std::string position_of(Emitter& out, const Value& pointer) {
  if (!pointer.type.is_far_pointer()) return pointer.code;
  return format("{}({}, {})", out.pointer_support("user_address", pointer.type.space), pointer.code,
                size_of(leaf_of(*pointer.type.inner)));
}

Value subscript(Emitter& out, Value base, Value index, bool is_for_address) {
  if (base.type.form == Type::kRawArray) return raw_element(out, base, std::move(index));
  if (base.type.is_array() && !(base.is_far() && is_for_address)) {
    return array_element(out, std::move(base), std::move(index), is_for_address);
  }
  base = read(out, std::move(base));
  if (!base.type.is_pointer()) {
    out.fail("'{}' cannot be indexed; only a raw parameter, an array or a pointer can",
             describe(base.type));
  }
  return dereference(out, advance(out, std::move(base), std::move(index)));
}

Value field_of(Emitter& out, Value object, const Field& field) {
  if (!object.place && field.type.is_array()) {
    const Type type = object.type;
    object = dereference(out, bind_reference(out, std::move(object), type));
  }
  out.function.flow.read(std::exchange(object.output_bit, 0));
  const Struct& owner = *object.type.definition;
  Type type = field.type;
  type.is_const |= object.type.is_const && !field.is_mutable;
  type.is_volatile |= object.type.is_volatile;
  if (object.is_far()) {
    object.code = format("{}({}, {}, {}, {})", out.pointer_support("user_part", *object.place),
                         object.code, owner.layout.size, field.offset,
                         (owner.layout.size - field.offset) / size_of(leaf_of(type)));
  } else {
    object.code += '.' + field_name(owner, field);
  }
  object.type = std::move(type);
  return object;
}

Value Sequence::save(Value value) {
  value = read(out_, std::move(value));
  if (!value.type.is_object()) out_.fail("'{}' cannot be used as a value", describe(value.type));
  Value copy = out_.temporary(value.type);
  out_.note_write(copy.code, value.code);
  steps_ += format("{} = {}, ", copy.code, value.code);
  return copy;
}

Value Sequence::pin(Value place) {
  if (place.is_repeatable || !place.place) return place;
  const bool is_in_bounds = place.is_in_bounds;
  place = dereference(out_, save(address_of(out_, std::move(place))));
  place.is_in_bounds = is_in_bounds;
  return place;
}

void Sequence::run(const Value& effect) { steps_ += format("(void){}, ", effect.code); }

Value Sequence::finish(Value result) const {
  if (steps_.empty()) return result;
  result = read(out_, std::move(result));
  return {result.type, '(' + steps_ + result.code + ')'};
}

Value Sequence::finish_place(Value place) const {
  if (steps_.empty() || !place.place) return finish(std::move(place));
  return dereference(out_, finish(address_of(out_, std::move(place))));
}

void Sequence::finish_as_statement() {
  if (!steps_.empty()) out_.line(steps_.substr(0, steps_.size() - 2));
  steps_.clear();
}

}  // namespace clarray::dialect
