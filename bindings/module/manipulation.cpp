// Views, casts, copies and joins.
#include "clarray/clarray.h"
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

py::list derive_each(Held array, const std::vector<Array>& parts) {
  py::list list;
  for (const Array& part : parts) list.append(array.derive(part));
  return list;
}

void bind_views(py::module_& module) {
  const auto permute = [](Held a, const Axes& axes) {
    return a.derive(axes ? transpose(*a, *axes) : transpose(*a));
  };
  module.def("transpose", permute, "a"_a, "axes"_a = py::none());
  def_method("transpose", [permute](Held a, const py::args& axes) {
    const bool reverse = axes.empty() || (axes.size() == 1 && axes[0].is_none());
    return permute(a, reverse ? Axes() : spread_dims(axes));
  });
  def_both(
      module, "swapaxes",
      [](Held a, Integer first, Integer second) { return a.derive(swapaxes(*a, first, second)); },
      "axis1"_a, "axis2"_a);
  module.def(
      "moveaxis",
      [](Held a, const Dims& from, const Dims& to) { return a.derive(moveaxis(*a, from, to)); },
      "a"_a, "source"_a, "destination"_a);
  module.def(
      "rollaxis",
      [](Held a, Integer axis, Integer start) { return a.derive(rollaxis(*a, axis, start)); },
      "a"_a, "axis"_a, "start"_a = 0);
  module.def(
      "expand_dims", [](Held a, const Dims& axes) { return a.derive(expand_dims(*a, axes)); },
      "a"_a, "axis"_a);
  def_both(
      module, "squeeze", [](Held a, const Axes& axes) { return a.derive(squeeze(*a, axes)); },
      "axis"_a = py::none());
  module.def(
      "flip", [](Held a, const Axes& axes) { return a.derive(flip(*a, axes)); }, "a"_a,
      "axis"_a = py::none());
  def_both(
      module, "diagonal",
      [](Held a, Integer offset, Integer first, Integer second) {
        return a.derive(diagonal(*a, offset, first, second));
      },
      "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1);
  module.def(
      "broadcast_to", [](Held a, const Dims& shape) { return a.derive(broadcast_to(*a, shape)); },
      "array"_a, "shape"_a);
  module.def("broadcast_arrays", [](const py::args& arrays) {
    const std::vector<Array> views = broadcast_arrays(to_arrays(arrays));
    py::tuple results(views.size());
    for (size_t i = 0; i < views.size(); ++i) results[i] = to_held(arrays[i]).derive(views[i]);
    return results;
  });
  module.def("split_evenly", [](Held a, Integer sections, Integer axis) {
    return derive_each(a, split(*a, sections, axis));
  });
  module.def("split_at", [](Held a, const std::vector<int64_t>& boundaries, Integer axis) {
    return derive_each(a, split_at(*a, boundaries, axis));
  });
  def_method(
      "view",
      [](Held a, std::optional<Dtype> dtype) {
        return a.derive(reinterpret(*a, dtype.value_or(a->dtype())));
      },
      "dtype"_a = py::none());
  def_method("reduced_view", [](Held a) { return a.derive(reduced_view(*a)); });
}

void bind_copies(py::module_& module) {
  module.def(
      "reshape",
      [](Held a, const Dims& shape, Order order) { return a.derive(reshape(*a, shape, order)); },
      "a"_a, "shape"_a, "order"_a = "C");
  def_method(
      "reshape",
      [](Held a, const py::args& shape, Order order) {
        return a.derive(reshape(*a, spread_dims(shape), order));
      },
      "order"_a = "C");
  def_both(
      module, "ravel", [](Held a, Order order) { return a.derive(ravel(*a, order)); },
      "order"_a = "C");
  def_method(
      "flatten",
      [](const Array& a, Order order) {
        const Array flat = ravel(a, order);
        return flat.shares_allocation(a) ? copy(flat) : flat;
      },
      "order"_a = "C");
  def_method(
      "astype",
      [](Held a, Dtype dtype, std::optional<Order> given_order, std::optional<Casting> casting,
         py::handle /*subok*/, bool copy) {
        const Order order = given_order.value_or(Order::kKeep);
        if (!copy && dtype == a->dtype() && has_order(*a, order)) return a.object();
        return wrap(astype(*a, dtype, order, casting.value_or(Casting::kUnsafe)));
      },
      "dtype"_a, "order"_a = "K", "casting"_a = py::none(), "subok"_a = py::none(),
      "copy"_a = true);
  def_method(
      "copy", [](const Array& a, Order order) { return copy(a, order); }, "order"_a = "C");
  module.def(
      "copyto",
      [](const Array& to, const Operand& from, Casting casting) { copyto(to, from, casting); },
      "dst"_a, "src"_a, "casting"_a = "same_kind");
  def_both(
      module, "take",
      [](const Array& a, py::handle indices, Axis axis, const Out& out) {
        return out.result(take(a, to_index_array(indices, a.device()), axis, out.array()));
      },
      "indices"_a, "axis"_a = py::none(), "out"_a = py::none());
  module.def("tile", tile, "A"_a, "reps"_a);
  def_both(
      module, "repeat",
      [](const Array& a, Integer repeats, Axis axis) { return repeat(a, repeats, axis); },
      "repeats"_a, "axis"_a = py::none());

  const auto def_join = [&](const char* name, auto join) {
    module.def(
        name,
        [join](py::handle arrays, Axis axis, const Out& out, const std::optional<Dtype>& dtype,
               Casting casting) {
          return out.result(join(to_arrays(arrays), axis, {out.array(), dtype, casting}));
        },
        "tup"_a, "axis"_a = 0, "out"_a = py::none(), py::kw_only(), "dtype"_a = py::none(),
        "casting"_a = "same_kind");
  };
  def_join("concatenate", concatenate);
  def_join("stack", [](const std::vector<Array>& arrays, std::optional<int64_t> axis,
                       const JoinOptions& options) {
    if (!axis) throw TypeError("stack: the axis must be an integer, not None");
    return stack(arrays, *axis, options);
  });
}

}  // namespace

void bind_manipulation(py::module_& module) {
  def_method(
      "scatter_add",
      [](const Array& array, py::handle key, py::handle value) {
        scatter_add(array, to_indices(key, array.device()), to_assigned(value, array));
      },
      "slices"_a, "value"_a, "`self[slices] += value`, where repeated indices add up.");
  bind_views(module);
  bind_copies(module);
}

}  // namespace clarray::python
