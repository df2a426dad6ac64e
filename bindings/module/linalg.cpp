// einsum and linear algebra.
#include "clarray/linalg.h"

#include "array/shape.h"
#include "clarray/einsum.h"
#include "convert.h"
#include "linalg/stacks.h"
#include "runtime/fail.h"

namespace clarray::python {
namespace {

using linalg::Errors;
using linalg::Triangle;
using py::literals::operator""_a;

// The subscripts that a list of numbers and ellipses stands for.
std::string spell_sublist(py::handle sublist) {
  std::string text;
  for (const py::handle item : sublist) {
    if (item.ptr() == Py_Ellipsis) {
      text += "...";
      continue;
    }
    const int64_t label = to_one_integer(item);
    if (label < 0 || label >= 52) {
      fail<ValueError>("einsum: subscript {} is not within the valid range [0, 52)", label);
    }
    text += static_cast<char>(label < 26 ? 'A' + label : 'a' + (label - 26));
  }
  return text;
}

// The steps of ["einsum_path", (0, 1), ...]. Any other `optimize` has none.
std::vector<Dims> to_path(py::handle optimize) {
  std::vector<Dims> path;
  if (!py::isinstance<py::list>(optimize) && !py::isinstance<py::tuple>(optimize)) return path;
  const auto items = py::reinterpret_borrow<py::sequence>(optimize);
  if (items.empty() || !py::str("einsum_path").equal(items[0])) return path;
  for (size_t n = 1; n < items.size(); ++n) path.push_back(to_dims(py::object(items[n])));
  return path;
}

ArrayObject call_einsum(const py::args& args, const Out& out, std::optional<Dtype> dtype,
                        std::optional<Order> order, Casting casting, py::handle optimize) {
  if (args.size() < 2) throw ValueError("einsum: needs subscripts and at least one operand");
  std::string subscripts;
  std::vector<py::handle> objects;
  if (py::isinstance<py::str>(args[0]) || py::isinstance<py::bytes>(args[0])) {
    subscripts = args[0].cast<std::string>();
    for (size_t n = 1; n < args.size(); ++n) objects.push_back(args[n]);
  } else {
    for (size_t n = 0; n + 1 < args.size(); n += 2) {
      objects.push_back(args[n]);
      subscripts += (n > 0 ? "," : "") + spell_sublist(args[n + 1]);
    }
    if (args.size() % 2 == 1) subscripts += "->" + spell_sublist(args[args.size() - 1]);
  }
  std::vector<Operand> given;
  for (const py::handle object : objects) given.push_back(to_operand(object));
  std::vector<Array> operands;
  for (size_t n = 0; n < given.size(); ++n) {
    const Array* array = given[n].array();
    operands.push_back(array != nullptr ? *array
                                        : from_data(objects[n], std::nullopt, device_of(given)));
  }
  Array result =
      einsum(subscripts, operands,
             {out.array(), dtype, casting, order.value_or(Order::kKeep), to_path(optimize)});
  if (out.array() || as_ndarray(objects[0]) == nullptr) return out.result(std::move(result));
  return to_held(objects[0]).derive(std::move(result));
}

Triangle lower_if(bool is_lower) { return is_lower ? Triangle::kLower : Triangle::kUpper; }
Errors throw_if(bool raises) { return raises ? Errors::kThrow : Errors::kIgnore; }

}  // namespace

void bind_linalg(py::module_& module) {
  module.def(
      "einsum", &call_einsum, "out"_a = py::none(), "dtype"_a = py::none(), "order"_a = "K",
      "casting"_a = "same_kind", "optimize"_a = false,
      "Einstein's summation, as in NumPy. It chooses the order of the products itself, unless "
      "`optimize` is a path from `einsum_path`.");
  module.def("require_matrices", &linalg::require_matrices);
  module.def("require_square", &linalg::require_square);
  module.def("working_dtype", &linalg::working_dtype);
  module.def("cholesky", [](const Array& a, bool is_lower, bool raises) {
    return linalg::cholesky(a, lower_if(is_lower), throw_if(raises));
  });
  module.def("qr", [](const Array& a, bool is_complete) {
    const auto [q, r] = linalg::qr(a, is_complete);
    return std::pair(q, r);
  });
  module.def("qr_triangle", &linalg::qr_triangle);
  module.def("qr_packed", [](const Array& a) {
    const auto [packed, taus] = linalg::qr_packed(a);
    return std::pair(packed, taus);
  });
  module.def("det", &linalg::det, "a"_a, "The determinant of each matrix.");
  module.def("slogdet", [](const Array& a) {
    const auto [sign, logarithm] = linalg::slogdet(a);
    return std::pair(sign, logarithm);
  });
  module.def("inv", [](const Array& a, bool raises) { return linalg::inv(a, throw_if(raises)); });
  module.def("inverse_with_info", [](const Array& a) {
    const auto [inverse, info] = linalg::inverse_with_info(a);
    return std::pair(inverse, info);
  });
  module.def("solve", [](const Array& a, const Array& b, bool raises) {
    return linalg::solve(a, b, throw_if(raises));
  });
  module.def("solve_triangular",
             [](const Array& a, const Array& b, bool is_lower, bool is_unit, bool raises) {
               return linalg::solve_triangular(a, b, lower_if(is_lower), is_unit, throw_if(raises));
             });
  module.def("eigh", [](const Array& a, bool is_lower) {
    const auto [values, vectors] = linalg::eigh(a, lower_if(is_lower));
    return std::pair(values, vectors);
  });
  module.def("eigvalsh",
             [](const Array& a, bool is_lower) { return linalg::eigvalsh(a, lower_if(is_lower)); });
  module.def("svd", [](const Array& a, bool full_matrices) {
    const auto [u, s, vh] = linalg::svd(a, full_matrices);
    return std::tuple(u, s, vh);
  });
  module.def("svdvals", &linalg::svdvals, "x"_a,
             "The singular values of each matrix, largest first.");
  module.def("norm", &linalg::norm, "x"_a, "ord"_a = py::none(), "axis"_a = py::none(),
             "keepdims"_a = false,
             "The norm of vectors along one axis, or of matrices on two. With neither `ord` nor "
             "`axis`, it is the Euclidean norm of all the elements.");
  module.def("vector_norm", &linalg::vector_norm, "x"_a, py::kw_only(), "ord"_a = 2,
             "axis"_a = py::none(), "keepdims"_a = false,
             "The norm of the vectors that the axes hold, however many those are.");
}

}  // namespace clarray::python
