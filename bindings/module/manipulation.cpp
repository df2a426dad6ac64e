// Views, casts, copies and joins.
#include <pybind11/typing.h>

#include "array/shape.h"
#include "clarray/clarray.h"
#include "complex_parts.h"
#include "convert.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;
using Axis = std::optional<Integer>;
using Axes = std::optional<Dims>;

// `a.reshape(2, 3)` and `a.reshape((2, 3))` mean the same.
Dims spread_dims(const py::args& args) {
  return to_dims(args.size() == 1 ? py::object(args[0]) : py::object(args));
}

// Takes any iterable, an array's rows too.
std::vector<Array> to_arrays(py::handle arrays) {
  std::vector<Array> result;
  for (const py::handle item : arrays) result.push_back(to_array(item));
  return result;
}

py::typing::List<ArrayObject> derive_each(Held array, const std::vector<Array>& parts) {
  py::typing::List<ArrayObject> list;
  for (const Array& part : parts) list.append(array.derive(part));
  return list;
}

bool is_array_class(py::handle object) {
  return PyType_Check(object.ptr()) &&
         PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(object.ptr()), ndarray_type) != 0;
}

ArrayObject view_as(Held a, py::handle dtype, py::handle type) {
  if (is_array_class(dtype)) {
    if (!type.is_none()) throw ValueError("view: the class is given twice");
    std::swap(dtype, type);
  }
  const Array view = dtype.is_none() ? *a : reinterpret(*a, to_native_dtype(dtype));
  if (type.is_none()) return a.derive(view);
  if (!is_array_class(type)) {
    throw ValueError("view: the type must be a subclass of clarray.ndarray, not " +
                     std::string(py::repr(type)));
  }
  return wrap_as(reinterpret_cast<PyTypeObject*>(type.ptr()), view, a.object());
}

void bind_axes(py::module_& module) {
  constexpr char kTransposeDoc[] = "A view with its axes in the given order, or else reversed.";
  const auto permute = [](Held a, const Axes& axes) {
    return a.derive(axes ? transpose(*a, *axes) : transpose(*a));
  };
  module.def("transpose", permute, "a"_a, "axes"_a = py::none(), kTransposeDoc);
  def_method(
      "transpose",
      [permute](Held a, const py::args& axes) {
        const bool reverse = axes.empty() || (axes.size() == 1 && axes[0].is_none());
        return permute(a, reverse ? Axes() : spread_dims(axes));
      },
      kTransposeDoc);
  def_both(
      module, "swapaxes",
      [](Held a, Integer first, Integer second) { return a.derive(swapaxes(*a, first, second)); },
      "axis1"_a, "axis2"_a, "A view with two axes swapped.");
  module.def(
      "moveaxis",
      [](Held a, const Dims& from, const Dims& to) { return a.derive(moveaxis(*a, from, to)); },
      "a"_a, "source"_a, "destination"_a,
      "A view with some axes in new places, and the others in their order.");
  module.def(
      "rollaxis",
      [](Held a, Integer axis, Integer start) { return a.derive(rollaxis(*a, axis, start)); },
      "a"_a, "axis"_a, "start"_a = 0, "A view with `axis` moved to lie before the axis `start`.");
  module.def(
      "expand_dims", [](Held a, const Dims& axes) { return a.derive(expand_dims(*a, axes)); },
      "a"_a, "axis"_a, "A view with a new axis of length one at each given place of the result.");
  def_both(
      module, "squeeze", [](Held a, const Axes& axes) { return a.derive(squeeze(*a, axes)); },
      "axis"_a = py::none(), "A view without the given axes of length one, or without any.");
  module.def(
      "flip", [](Held a, const Axes& axes) { return a.derive(flip(*a, axes)); }, "a"_a,
      "axis"_a = py::none(), "A view that runs backwards along the given axes, or along all.");
}

void bind_views(py::module_& module) {
  def_both(
      module, "diagonal",
      [](Held a, Integer offset, Integer first, Integer second) {
        return a.derive(diagonal(*a, offset, first, second));
      },
      "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1,
      "A writeable view with a diagonal of two axes as its last axis.");
  module.def(
      "broadcast_to",
      [](Held a, const Dims& shape, bool subok) {
        return wrap_as(subok ? Py_TYPE(a.object().ptr()) : ndarray_type, broadcast_to(*a, shape),
                       a.object());
      },
      "array"_a, "shape"_a, "subok"_a = false,
      "A read-only view that repeats the elements to fill `shape`.");
  module.def(
      "broadcast_arrays",
      [](const py::args& arrays, bool subok) {
        const std::vector<Array> views = broadcast_arrays(to_arrays(arrays));
        py::tuple results(views.size());
        for (size_t i = 0; i < views.size(); ++i) {
          const py::object array = arrays[i];
          results[i] = wrap_as(subok ? Py_TYPE(array.ptr()) : ndarray_type, views[i], array);
        }
        return results;
      },
      "subok"_a = false, "Views of the arrays, all of the shape that they broadcast to.");
  module.def("split_evenly", [](Held a, Integer sections, Integer axis) {
    return derive_each(a, split(*a, sections, axis));
  });
  module.def("split_nearly_evenly", [](Held a, Integer sections, Integer axis) {
    return derive_each(a, array_split(*a, sections, axis));
  });
  module.def("split_at", [](Held a, const std::vector<int64_t>& boundaries, Integer axis) {
    return derive_each(a, split_at(*a, boundaries, axis));
  });
  def_method("view", view_as, "dtype"_a = py::none(), "type"_a = py::none(),
             "The same bytes as another dtype, or as another subclass of ndarray.");
  def_method(
      "reduced_view",
      [](Held a, std::optional<Dtype> dtype) {
        return a.derive(reinterpret(reduced_view(*a), dtype.value_or(a->dtype())));
      },
      "dtype"_a = py::none(),
      "A view of the same elements in the same order, on as few axes as the strides allow.");
  module.def("construct", [](py::handle type, const Array& array, py::handle model) {
    if (!is_array_class(type)) throw TypeError("ndarray.__new__: the class is not an ndarray");
    return wrap_as(reinterpret_cast<PyTypeObject*>(type.ptr()), array, model);
  });
  module.def("may_overlap", may_overlap);
}

constexpr char kReshapeDoc[] =
    "The same elements in another shape, of which one length may be -1. It is a view if the "
    "strides allow; `copy=True` always copies, and `copy=False` raises ValueError instead.";

ArrayObject reshape_or_copy(Held a, const Dims& shape, Order order, std::optional<bool> copies) {
  const Array result = reshape(*a, shape, order);
  const bool is_view = result.shares_allocation(*a);
  if (copies == false && !is_view) {
    throw ValueError(
        "reshape: Unable to avoid creating a copy, since these strides cannot take shape " +
        to_string(shape));
  }
  return a.derive(copies == true && is_view ? copy(result, resolve_order(*a, order)) : result);
}

void bind_copies(py::module_& module) {
  module.def(
      "reshape",
      [](Held a, const Axes& shape, Order order, const Axes& newshape, std::optional<bool> copies) {
        if (shape.has_value() == newshape.has_value()) {
          throw TypeError("reshape: give the shape once, as `shape` or as CuPy's `newshape`");
        }
        return reshape_or_copy(a, shape ? *shape : *newshape, order, copies);
      },
      "a"_a, "shape"_a = py::none(), "order"_a = "C", py::kw_only(), "newshape"_a = py::none(),
      "copy"_a = py::none(), kReshapeDoc);
  def_method(
      "reshape",
      [](Held a, const py::args& shape, Order order, std::optional<bool> copies) {
        return reshape_or_copy(a, spread_dims(shape), order, copies);
      },
      "order"_a = "C", "copy"_a = py::none(), kReshapeDoc);
  def_both(
      module, "ravel", [](Held a, Order order) { return a.derive(ravel(*a, order)); },
      "order"_a = "C", "The elements as a contiguous vector, which is a view if it can be.");
  def_method(
      "flatten",
      [](Held a, Order order) {
        const Array flat = ravel(*a, order);
        return a.derive(flat.shares_allocation(*a) ? copy(flat) : flat);
      },
      "order"_a = "C", "A copy of the elements as a vector.");
  def_method(
      "astype",
      [](Held a, py::handle given_dtype, std::optional<Order> given_order,
         std::optional<Casting> casting, std::optional<bool> subok, bool copy) {
        const Dtype dtype = to_native_dtype(given_dtype);
        const Order order = given_order.value_or(Order::kKeep);
        const bool keeps_class = subok.value_or(true) || !is_of_subclass(a.object());
        if (!copy && keeps_class && dtype == a->dtype() && has_order(*a, order)) return a.object();
        Array result = astype(*a, dtype, order, casting.value_or(Casting::kUnsafe));
        warn_if_discarding(a->dtype(), dtype);
        return keeps_class ? a.derive(std::move(result)) : wrap(std::move(result));
      },
      "dtype"_a, "order"_a = "K", "casting"_a = py::none(), "subok"_a = py::none(), "copy"_a = true,
      "A copy with another dtype. With `copy=False`, the array itself if that will do.");
  def_method(
      "copy", [](Held a, Order order) { return a.derive(copy(*a, order)); }, "order"_a = "C",
      "A copy on the same device.");
  module.def(
      "copyto",
      [](const Array& to, const Operand& from, Casting casting) {
        if (casting == Casting::kUnsafe && !from.is_weak())
          warn_if_discarding(from.dtype(), to.dtype());
        copyto(to, from, casting);
      },
      "dst"_a, "src"_a, "casting"_a = "same_kind");
}

void bind_rearrangements(py::module_& module) {
  module.def(
      "take",
      [](Held a, py::handle indices, Axis axis, const Out& out) {
        const Array result = take(*a, to_index_array(indices, a->device()), axis, out.array());
        return out.array() ? out.result(result) : a.derive(result);
      },
      "a"_a, "indices"_a, "axis"_a = py::none(), "out"_a = py::none());
  module.def(
      "tile", [](Held a, const Dims& repeats) { return a.derive(tile(*a, repeats)); }, "A"_a,
      "reps"_a, "The whole array, repeated so many times along each axis.");
  def_both(
      module, "repeat",
      [](Held a, py::handle repeats, Axis axis) {
        if (PyBool_Check(repeats.ptr()))
          return a.derive(repeat(*a, int64_t{repeats.cast<bool>()}, axis));
        if (!has_length(repeats)) return a.derive(repeat(*a, to_one_integer(repeats), axis));
        return a.derive(repeat(*a, to_index_array(repeats, a->device()).indices, axis));
      },
      "repeats"_a, "axis"_a = py::none(),
      "Each entry of an axis, or each element, repeated. A count for each takes a host read.");
  module.def(
      "roll",
      [](Held a, const Dims& shifts, const Axes& axes) { return a.derive(roll(*a, shifts, axes)); },
      "a"_a, "shift"_a, "axis"_a = py::none(),
      "A copy shifted along some axes, or as if flat. What leaves one end enters the other.");

  const auto def_join = [&](const char* name, auto join, const char* doc) {
    module.def(
        name,
        [join](py::handle sequence, Axis axis, const Out& out, const std::optional<Dtype>& dtype,
               Casting casting) {
          const std::vector<Array> arrays = to_arrays(sequence);
          if (casting == Casting::kUnsafe && !arrays.empty() && (dtype || out.array())) {
            warn_if_discarding(result_type({arrays.begin(), arrays.end()}),
                               dtype ? *dtype : out.array()->dtype());
          }
          return out.result(join(arrays, axis, {out.array(), dtype, casting}));
        },
        "tup"_a, "axis"_a = 0, "out"_a = py::none(), py::kw_only(), "dtype"_a = py::none(),
        "casting"_a = "same_kind", doc);
  };
  def_join("concatenate", concatenate,
           "Joins arrays along an axis that they have, or flattened if `axis` is None.");
  def_join(
      "stack",
      [](const std::vector<Array>& arrays, std::optional<int64_t> axis,
         const JoinOptions& options) {
        if (!axis) throw TypeError("stack: the axis must be an integer, not None");
        return stack(arrays, *axis, options);
      },
      "Joins arrays of one shape along a new axis.");
}

}  // namespace

void bind_manipulation(py::module_& module) {
  def_method(
      "scatter_add",
      [](const Array& array, py::handle key, py::handle value) {
        scatter_add(array, to_indices(key, array.device()), to_assigned(value, array));
      },
      "slices"_a, "value"_a, "`self[slices] += value`, where repeated indices add up.");
  bind_axes(module);
  bind_views(module);
  bind_copies(module);
  bind_rearrangements(module);
}

}  // namespace clarray::python
