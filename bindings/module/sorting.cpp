// Scans, sorts and searches.
#include <fmt/core.h>

#include "clarray/clarray.h"
#include "complex_parts.h"
#include "convert.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;
using Axis = std::optional<Integer>;
using Name = std::optional<std::string>;
using Flag = std::optional<bool>;

// Checks NumPy's arguments. Every sort is stable, which satisfies any of its kinds.
Direction to_direction(const Name& kind, py::handle order, Flag descending) {
  constexpr std::string_view kKinds[] = {"quicksort", "mergesort", "heapsort", "stable",
                                         "introselect"};
  if (kind && std::count(std::begin(kKinds), std::end(kKinds), *kind) == 0) {
    throw ValueError(
        fmt::format("the kind of sort must be 'quicksort', 'mergesort', 'heapsort', 'stable' or "
                    "'introselect', not '{}'",
                    *kind));
  }
  if (!order.is_none()) throw ValueError("a sort's `order` names fields, and the array has none");
  return descending.value_or(false) ? Direction::kDescending : Direction::kAscending;
}

std::vector<int64_t> to_places(py::handle kth) {
  if (!has_length(kth)) return {to_one_integer(kth)};
  std::vector<int64_t> places;
  for (const py::handle place : kth) places.push_back(to_one_integer(place));
  return places;
}

void bind_scans(py::module_& module) {
  for (const auto& [name, scan, doc] :
       {std::tuple("cumsum", &cumsum, "The running sums along an axis, or of the flattened array."),
        std::tuple("cumprod", &cumprod,
                   "The running products along an axis, or of the flattened array.")}) {
    def_both(
        module, name,
        [scan = scan](const Array& a, Axis axis, std::optional<Dtype> dtype, const Out& out) {
          return out.result(scan(terms_for(a, dtype), {axis, dtype, out.array()}));
        },
        "axis"_a = py::none(), "dtype"_a = py::none(), "out"_a = py::none(), doc);
  }
}

void bind_sorts(py::module_& module) {
  const py::arg_v axis = "axis"_a = -1;
  const py::arg_v kind = "kind"_a = py::none();
  const py::arg_v order = "order"_a = py::none();
  const py::arg_v stable = "stable"_a = py::none();
  const py::arg_v descending = "descending"_a = false;
  const auto whole = [](auto arrange) {
    return
        [arrange](const Array& a, Axis along, const Name& name, py::handle fields, Flag /*stable*/,
                  Flag down) { return arrange(a, along, to_direction(name, fields, down)); };
  };
  module.def("sort", whole(sort), "a"_a, axis, kind, order, py::kw_only(), stable, descending,
             "A copy that is sorted along an axis, with NaN last. Every sort is stable.");
  def_both(module, "argsort", whole(argsort), axis, kind, order, py::kw_only(), stable, descending,
           "The indices that sort the array along an axis. Equal elements keep their order.");
  def_method(
      "sort",
      [](const Array& a, Integer along, const Name& name, py::handle fields, Flag /*stable*/,
         Flag down) { copyto(a, sort(a, along, to_direction(name, fields, down))); },
      axis, kind, order, py::kw_only(), stable, descending, "Sorts the array in place.");
  module.def("lexsort",
             [](const std::vector<Array>& keys, Integer along) { return lexsort(keys, along); });

  const auto around = [](auto arrange) {
    return [arrange](const Array& a, py::handle kth, Axis along, const Name& name,
                     py::handle fields, Flag down) {
      return arrange(a, to_places(kth), along, to_direction(name, fields, down));
    };
  };
  module.def("partition", around(partition), "a"_a, "kth"_a, axis, kind, order, descending,
             "A copy in which each element `kth` is in its sorted place, between those that go "
             "before and after it.");
  def_both(module, "argpartition", around(argpartition), "kth"_a, axis, kind, order, descending,
           "The indices that partition the array around each element `kth`.");
  def_method(
      "partition",
      [](const Array& a, py::handle kth, Integer along, const Name& name, py::handle fields,
         Flag down) {
        copyto(a, partition(a, to_places(kth), along, to_direction(name, fields, down)));
      },
      "kth"_a, axis, kind, order, descending, "Partitions the array in place.");

  def_both(
      module, "searchsorted",
      [](const Array& a, const Operand& values, const std::string& side,
         const std::optional<Array>& sorter) {
        if (side != "left" && side != "right") {
          throw ValueError(
              fmt::format("searchsorted: the side must be 'left' or 'right', not '{}'", side));
        }
        return searchsorted(a, values, side == "left" ? Side::kLeft : Side::kRight, sorter);
      },
      "v"_a, "side"_a = "left", "sorter"_a = py::none(),
      "Where each of `v` would go in the sorted 1-d array: before its equals, or after them.");
}

}  // namespace

void bind_sorting(py::module_& module) {
  bind_scans(module);
  bind_sorts(module);
  module.def("isin", isin);
}

}  // namespace clarray::python
