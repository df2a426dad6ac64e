#include "dialect/lowering/memory.h"

#include "dialect/lowering/conversions.h"
#include "dialect/spelling.h"

namespace clarray::dialect {
namespace {

std::string element_function(Emitter& out, std::string_view function, Dtype dtype) {
  const Dtype stored = out.on_device(dtype);
  return out.support(
      "element", function, dtype,
      {{"CLARRAY_STORAGE", std::string(storage_type(stored))},
       {"CLARRAY_LOAD(data, index)", load(stored, "data", "index")},
       {"CLARRAY_STORE(data, index, value)", store(stored, "data", "index", "value")}});
}

// The scalar that a pointer, an array or a raw array leads to.
Value element_of(const Type& container, Space space, std::string code) {
  Value element{scalar_type(container.dtype, container.is_const), std::move(code)};
  element.place = space;
  return element;
}

std::string layout_entry(const Value& array, int position) {
  return fmt::format("{}_layout[{}]", array.code, position);
}
std::string extent_of(const Value& array, int axis) { return layout_entry(array, 1 + axis); }
std::string stride_of(const Value& array, int axis) {
  return layout_entry(array, 1 + array.type.ndim + axis);
}

std::string point_into(Emitter& out, const Value& array, std::string_view index) {
  out.require("pointer");
  return fmt::format("user_point({}, {}, {})", array.code, index, layout_entry(array, 0));
}

// The neighbours in memory of a strided array's element need not belong to the array, so a pointer
// to it reaches that element alone.
Value raw_place(Emitter& out, const Value& array, std::string pointer) {
  if (!array.type.c_contiguous) {
    out.require("strided");
    pointer = fmt::format("user_isolate({}, {})", pointer, itemsize(array.type.dtype));
  }
  return element_of(array.type, Space::kRaw, std::move(pointer));
}

Value flat_element(Emitter& out, const Value& array, Value index) {
  std::string pointer = point_into(out, array, convert(out, std::move(index), Dtype::kInt64).code);
  if (!array.type.c_contiguous) {
    pointer = fmt::format("user_unravel({}, {}_layout, {})", pointer, array.code, array.type.ndim);
  }
  return raw_place(out, array, std::move(pointer));
}

Value integer_offset(Emitter& out, Value offset) {
  offset = read(out, std::move(offset));
  if (!offset.type.is_integral()) {
    out.fail("an index or offset must be an integer, not '{}'", describe(offset.type));
  }
  return convert(out, std::move(offset), Dtype::kInt64);
}

Value array_element(Emitter& out, const Value& array, Value index) {
  const int64_t extent = array.type.extents[0];
  index = integer_offset(out, std::move(index));
  if (!index.constant) {
    out.require("checked_index");
    index.code =
        fmt::format("user_checked_index({}, {}, {})", index.code, extent, out.faulting_site());
  } else if (index.constant->integer < 0 || index.constant->integer >= extent) {
    out.fail("index {} is out of range for '{}'", index.constant->integer, describe(array.type));
  }
  Value element = element_of(array.type, array.type.space, array.code + '[' + index.code + ']');
  element.is_repeatable = array.is_repeatable && index.constant;
  element.fits_index = array.fits_index;
  if (array.type.extents.size() > 1) {
    element.place.reset();
    element.type = array.type;
    element.type.extents.erase(element.type.extents.begin());
  }
  return element;
}

// `array[indices]`, where `indices` is itself an array.
Value element_at_indices(Emitter& out, const Value& array, Value indices) {
  if (indices.type.extents.size() != 1) out.fail("an array of indices must have one dimension");
  const int64_t count = indices.type.extents[0];
  Sequence sequence(out);
  if (!indices.is_repeatable) indices = sequence.save(std::move(indices));
  std::vector<Value> entries;
  for (int64_t axis = 0; axis < count; ++axis) {
    entries.push_back(subscript(out, indices, out.literal(integer_constant(Dtype::kInt32, axis))));
  }
  return sequence.finish(raw_element(out, array, std::move(entries)));
}

Value layout_array(Emitter& out, const Value& array, bool is_shape) {
  if (array.type.ndim == 0) out.fail("this raw array has no axes");
  std::vector<std::string> entries;
  for (int axis = 0; axis < array.type.ndim; ++axis) {
    entries.push_back(
        is_shape ? extent_of(array, axis)
                 : fmt::format("{} * {}L", stride_of(array, axis), itemsize(array.type.dtype)));
  }
  Type type{Type::kArray, Dtype::kInt64, /*is_const=*/true};
  type.extents = {array.type.ndim};
  Value result = out.temporary(type, '{' + comma_separated(entries) + '}');
  result.fits_index = is_shape;
  return result;
}

}  // namespace

Value read(Emitter& out, Value value) {
  if (value.constant) return out.literal(*value.constant);
  out.function.flow.read(std::exchange(value.output_bit, 0));
  if (value.place == Space::kRaw) {
    value.code = fmt::format("{}({}, {})", element_function(out, "user_load", value.type.dtype),
                             value.code, out.faulting_site());
    value.is_repeatable = false;
  }
  value.place.reset();
  value.type = decayed(std::move(value.type));
  value.fits_index &= value.type.is_scalar();
  return value;
}

Value write(Emitter& out, const Value& place, Value value) {
  if (!place.place) out.fail("this expression cannot be assigned to");
  if (place.type.is_scalar() && place.type.is_const) {
    out.fail("cannot assign to an input or a const");
  }
  const Value stored = convert(out, std::move(value), place.type);
  out.function.flow.write(place.output_bit);
  ++out.side_effects;
  if (place.place != Space::kRaw) {
    return {stored.type, fmt::format("({} = {})", place.code, stored.code)};
  }
  return {stored.type,
          fmt::format("{}({}, {}, {})", element_function(out, "user_store", stored.type.dtype),
                      place.code, stored.code, out.faulting_site())};
}

Value address_of(Emitter& out, Value place) {
  if (!place.place || !place.type.is_scalar()) {
    out.fail("only a scalar variable or an element has an address here, not this '{}'",
             describe(place.type));
  }
  out.function.flow.read(place.output_bit);
  Value pointer{{Type::kPointer, place.type.dtype, place.type.is_const, *place.place}};
  pointer.code = place.place == Space::kRaw ? std::move(place.code) : "(&" + place.code + ')';
  pointer.is_repeatable = place.is_repeatable;
  return pointer;
}

Value dereference(Emitter& out, Value pointer) {
  pointer = read(out, std::move(pointer));
  const Type& type = pointer.type;
  if (!type.is_pointer()) out.fail("'{}' is not a pointer", describe(type));
  Value place = element_of(type, type.space,
                           type.is_raw_pointer() ? pointer.code : "(*" + pointer.code + ')');
  place.is_repeatable = pointer.is_repeatable;
  return place;
}

Value bind_reference(Emitter& out, Value value, const Type& referent) {
  if (!referent.is_scalar()) out.fail("references to '{}' are not supported", describe(referent));
  Sequence sequence(out);
  if (!binds_directly(value, referent)) {
    if (!referent.is_const) {
      out.fail("'{}&' needs a variable or element of that type that can be assigned",
               describe(referent));
    }
    value = sequence.save(convert(out, std::move(value), referent));
  }
  value.type.is_const = referent.is_const;
  return sequence.finish(address_of(out, std::move(value)));
}

Value advance(Emitter& out, Value pointer, Value offset) {
  const std::string steps = integer_offset(out, std::move(offset)).code;
  return {pointer.type, pointer.type.is_raw_pointer()
                            ? fmt::format("user_advance({}, {})", pointer.code, steps)
                            : fmt::format("({} + {})", pointer.code, steps)};
}

std::string position_of(const Value& pointer) {
  if (!pointer.type.is_raw_pointer()) return pointer.code;
  return fmt::format("user_position({}, {})", pointer.code, itemsize(pointer.type.dtype));
}

Value subscript(Emitter& out, Value base, Value index) {
  if (base.type.form == Type::kArray) return array_element(out, base, std::move(index));
  if (base.type.is_pointer()) {
    return dereference(out, advance(out, read(out, std::move(base)), std::move(index)));
  }
  if (base.type.form != Type::kRawArray) {
    out.fail("'{}' cannot be indexed; only a raw parameter, an array or a pointer can",
             describe(base.type));
  }
  return index.type.form == Type::kArray ? element_at_indices(out, base, std::move(index))
                                         : flat_element(out, base, std::move(index));
}

Value raw_element(Emitter& out, const Value& array, std::vector<Value> indices) {
  if (array.type.form != Type::kRawArray) out.fail("only a raw array takes a list of indices");
  if (indices.size() != static_cast<size_t>(array.type.ndim)) {
    out.fail("{} indices for a raw array of {} dimension(s)", indices.size(), array.type.ndim);
  }
  std::string pointer = point_into(out, array, "0");
  out.require("strided");
  for (int axis = 0; axis < array.type.ndim; ++axis) {
    pointer = fmt::format("user_step({}, {}, {}, {})", pointer,
                          integer_offset(out, std::move(indices[axis])).code,
                          extent_of(array, axis), stride_of(array, axis));
  }
  return raw_place(out, array, std::move(pointer));
}

Value member(Emitter& out, const Value& object, std::string_view name) {
  if (object.type.form == Type::kIndexer) {
    if (name != "size") out.fail("an indexer's '{}' is not supported; only size() is", name);
    Value size = scalar_value(Dtype::kInt64, object.code);
    size.fits_index = object.fits_index;
    return size;
  }
  if (object.type.form == Type::kRawArray) {
    if (name == "size") return index_value(layout_entry(object, 0));
    if (name == "ndim") return out.literal(integer_constant(Dtype::kInt32, object.type.ndim));
    if (name == "shape" || name == "strides") return layout_array(out, object, name == "shape");
  }
  out.fail("'{}' has no member '{}'; a raw array has size(), shape(), strides() and ndim",
           describe(object.type), name);
}

Value Sequence::save(Value value) {
  value = read(out_, std::move(value));
  if (!value.type.is_scalar() && !value.type.is_pointer()) {
    out_.fail("'{}' cannot be used as a value", describe(value.type));
  }
  Value copy = out_.temporary(value.type);
  steps_ += fmt::format("{} = {}, ", copy.code, value.code);
  return copy;
}

Value Sequence::pin(Value place) {
  if (place.is_repeatable || !place.place) return place;
  return dereference(out_, save(address_of(out_, std::move(place))));
}

void Sequence::run(const Value& effect) { steps_ += fmt::format("(void){}, ", effect.code); }

// A place in a raw array stays one, since its code is a pointer.
Value Sequence::finish(Value result) const {
  if (steps_.empty()) return result;
  if (result.place != Space::kRaw) result = read(out_, std::move(result));
  Value whole{result.type, '(' + steps_ + result.code + ')'};
  whole.place = result.place;
  return whole;
}

}  // namespace clarray::dialect
