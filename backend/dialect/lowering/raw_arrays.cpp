#include "dialect/lowering/raw_arrays.h"

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"

namespace clarray::dialect {
namespace {

using fmt::format;

std::string layout_entry(const Value& array, int64_t position) {
  return format("{}_layout[{}]", array.code, position);
}
std::string extent_of(const Value& array, int64_t axis) { return layout_entry(array, 1 + axis); }
std::string stride_of(const Value& array, int64_t axis) {
  return layout_entry(array, 1 + array.type.extent + axis);
}

Value start_of(Emitter& out, const Value& array) {
  return point_at(out, pointer_to(array.type.target(), Space::kGlobal),
                  "(__global uchar*)" + array.code, layout_entry(array, 0));
}

// The neighbours in memory of a strided array's element need not belong to the array, so a pointer
// to it reaches that element alone.
Value place_at(Emitter& out, const Value& array, Value pointer) {
  if (!array.type.c_contiguous) {
    pointer.code = format("user_isolate({}, {})", pointer.code, size_of(*array.type.inner));
  }
  pointer.is_repeatable = false;
  return dereference(out, std::move(pointer));
}

Value flat_element(Emitter& out, const Value& array, Value index) {
  Value pointer = advance(out, start_of(out, array), convert(out, std::move(index), Dtype::kInt64));
  if (!array.type.c_contiguous) {
    out.require("strided");
    pointer.code =
        format("user_unravel({}, {}_layout, {})", pointer.code, array.code, array.type.extent);
  }
  return place_at(out, array, std::move(pointer));
}

Value element_at(Emitter& out, const Value& array, std::vector<Value> indices) {
  if (indices.size() != static_cast<size_t>(array.type.extent)) {
    out.fail("{} indices for a raw array of {} dimension(s)", indices.size(), array.type.extent);
  }
  Value pointer = start_of(out, array);
  out.require("strided");
  for (int64_t axis = 0; axis < array.type.extent; ++axis) {
    pointer.code = format("user_step({}, {}, {}, {})", pointer.code,
                          as_index(out, std::move(indices[axis])).code, extent_of(array, axis),
                          stride_of(array, axis));
  }
  return place_at(out, array, std::move(pointer));
}

// A const array of these int64s. They must be known when the function starts.
Value table(Emitter& out, const std::vector<std::string>& entries, bool fits_index) {
  if (entries.empty()) out.fail("this array has no axes");
  Value result = out.temporary(
      array_of(scalar_type(Dtype::kInt64, /*is_const=*/true), static_cast<int64_t>(entries.size())),
      '{' + comma_separated(entries) + '}');
  result.fits_index = fits_index;
  return result;
}

Value layout_table(Emitter& out, const Value& array, bool is_shape) {
  std::vector<std::string> entries;
  for (int64_t axis = 0; axis < array.type.extent; ++axis) {
    entries.push_back(is_shape
                          ? extent_of(array, axis)
                          : format("{} * {}L", stride_of(array, axis), size_of(*array.type.inner)));
  }
  return table(out, entries, is_shape);
}

Value indexer_member(Emitter& out, const Value& indexer, std::string_view name) {
  if (name == "size") {
    Value size = scalar_value(Dtype::kInt64, indexer.code);
    size.fits_index = indexer.fits_index;
    return size;
  }
  if (indexer.items.empty() || !is_among(name, "get ndim shape")) {
    out.fail(
        "this indexer has no member '{}'; each has size(), and an elementwise kernel's has "
        "get(), shape() and ndim",
        name);
  }
  const size_t ndim = indexer.items.size() - 1;
  if (name == "ndim") return out.integer(static_cast<int64_t>(ndim));
  std::vector<std::string> entries(ndim);
  std::string rest = "(clarray_index)" + indexer.items[0].code;
  for (size_t axis = ndim; axis-- > 0;) {
    const std::string extent = "(clarray_index)" + indexer.items[1 + axis].code;
    entries[axis] = name == "shape" ? extent : axis == 0 ? rest : format("{} % {}", rest, extent);
    rest += " / " + extent;
  }
  return table(out, entries, /*fits_index=*/true);
}

}  // namespace

Value raw_element(Emitter& out, const Value& array, Value index) {
  if (index.type.form == Type::kList) return element_at(out, array, std::move(index.items));
  if (!index.type.inner) return flat_element(out, array, std::move(index));
  const int64_t count = index.type.is_array() ? index.type.extent : array.type.extent;
  Sequence sequence(out);
  if (!index.is_repeatable) index = sequence.save(std::move(index));
  std::vector<Value> entries;
  for (int64_t axis = 0; axis < count; ++axis) {
    entries.push_back(subscript(out, index, out.integer(axis)));
  }
  return sequence.finish_place(element_at(out, array, std::move(entries)));
}

Value builtin_member(Emitter& out, const Value& object, std::string_view name) {
  if (object.type.form == Type::kIndexer) return indexer_member(out, object, name);
  if (object.type.form != Type::kRawArray)
    out.fail("'{}' has no member '{}'", describe(object.type), name);
  if (name == "size") return index_value(layout_entry(object, 0));
  if (name == "ndim") return out.integer(object.type.extent);
  if (name == "data") return address_of(out, flat_element(out, object, out.integer(0)));
  if (name == "shape" || name == "strides") return layout_table(out, object, name == "shape");
  out.fail("'{}' has no member '{}'; a raw array has size(), shape(), strides(), data() and ndim",
           describe(object.type), name);
}

}  // namespace clarray::dialect
