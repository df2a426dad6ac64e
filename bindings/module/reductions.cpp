// Reductions, and their forms that skip NaN.
#include "clarray/error.h"
#include "clarray/reduction.h"
#include "complex_parts.h"
#include "convert.h"
#include "ufuncs.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;
using Axes = std::optional<Dims>;
using InDtype = std::optional<Dtype>;
using Value = std::optional<Operand>;

struct Row {
  bool skips_nan() const { return std::string_view(name).substr(0, 3) == "nan"; }

  // `where` is True, False or a mask.
  ArrayObject call(const Array& a, const Out& out, py::handle where, ReduceOptions& options) const {
    options.out = out.array();
    options.skips_nan = skips_nan();
    options.mask = to_mask(where, a.device());
    return out.result(reduce(a, options));
  }

  const char* name;
  Array (*reduce)(const Array&, const ReduceOptions&);
  const char* doc;
};

// As in NumPy, the forms that skip NaN are not methods.
template <typename Function, typename... Extra>
void def_reduction(py::module_& module, const Row& row, const Function& function,
                   const Extra&... extra) {
  if (!row.skips_nan()) def_method(row.name, function, extra..., row.doc);
  module.def(row.name, function, "a"_a, extra..., row.doc);
}

struct Arguments {
  py::arg_v axis = "axis"_a = py::none();
  py::arg_v dtype = "dtype"_a = py::none();
  py::arg_v out = "out"_a = py::none();
  py::arg_v keepdims = "keepdims"_a = false;
  py::arg_v initial = "initial"_a = py::none();
  py::arg_v where = "where"_a = true;
};

void bind_folds(py::module_& module, const Arguments& the) {
  for (const Row& row :
       {Row{"sum", sum, "The sum over the axes. Integers are added in 64 bits."},
        Row{"nansum", sum, "The sum of the elements that are not NaN."},
        Row{"prod", prod, "The product over the axes. Integers are multiplied in 64 bits."},
        Row{"nanprod", prod, "The product of the elements that are not NaN."}}) {
    def_reduction(
        module, row,
        [row](const Array& a, const Axes& axes, InDtype dtype, const Out& out, bool keepdims,
              const Value& initial, py::handle where) {
          ReduceOptions options{axes, keepdims, dtype};
          options.initial = initial;
          return row.call(terms_for(a, dtype), out, where, options);
        },
        the.axis, the.dtype, the.out, the.keepdims, the.initial, the.where);
  }
  for (const Row& row :
       {Row{"min", min, "The least element over the axes, or NaN if there is one."},
        Row{"nanmin", min, "The least element that is not NaN, or NaN if all are."},
        Row{"max", max, "The greatest element over the axes, or NaN if there is one."},
        Row{"nanmax", max, "The greatest element that is not NaN, or NaN if all are."}}) {
    def_reduction(
        module, row,
        [row](const Array& a, const Axes& axes, const Out& out, bool keepdims, const Value& initial,
              py::handle where) {
          ReduceOptions options{axes, keepdims};
          options.initial = initial;
          return row.call(a, out, where, options);
        },
        the.axis, the.out, the.keepdims, the.initial, the.where);
  }
  for (const Row& row : {Row{"any", any, "Whether some element over the axes is not zero."},
                         Row{"all", all, "Whether no element over the axes is zero."}}) {
    def_reduction(
        module, row,
        [row](const Array& a, const Axes& axes, const Out& out, bool keepdims, py::handle where) {
          ReduceOptions options{axes, keepdims};
          return row.call(a, out, where, options);
        },
        the.axis, the.out, the.keepdims, py::kw_only(), the.where);
  }
  def_both(
      module, "ptp",
      [](const Array& a, const Axes& axes, const Out& out, bool keepdims) {
        return out.result(ptp(a, {axes, keepdims, std::nullopt, out.array()}));
      },
      the.axis, the.out, the.keepdims, "The greatest element over the axes less the least.");
}

void bind_searches(py::module_& module, const Arguments& the) {
  for (const Row& row :
       {Row{"argmin", argmin, "The index of the first least element, or of the first NaN."},
        Row{"nanargmin", argmin, "The index of the first least number, or -1 if all are NaN."},
        Row{"argmax", argmax, "The index of the first greatest element, or of the first NaN."},
        Row{"nanargmax", argmax,
            "The index of the first greatest number, or -1 if all are NaN."}}) {
    const auto method = [row](const Array& a, const Axes& axes, const Out& out, InDtype dtype,
                              bool keepdims) {
      ReduceOptions options{axes, keepdims, dtype};
      return row.call(a, out, py::none(), options);
    };
    if (!row.skips_nan()) {
      def_method(row.name, method, the.axis, the.out, the.dtype, the.keepdims, row.doc);
    }
    // CuPy's functions have `dtype` where its methods and NumPy have `out`.
    module.def(
        row.name,
        [method](const Array& a, const Axes& axes, py::handle dtype, py::handle out,
                 bool keepdims) {
          if (as_ndarray(dtype) != nullptr && out.is_none()) std::swap(dtype, out);
          return method(a, axes, Out(out), dtype.cast<InDtype>(), keepdims);
        },
        "a"_a, the.axis, the.dtype, the.out, the.keepdims, row.doc);
  }
}

void bind_moments(py::module_& module, const Arguments& the) {
  for (const Row& row : {Row{"mean", mean, "The mean over the axes."},
                         Row{"nanmean", mean, "The mean of the elements that are not NaN."}}) {
    def_reduction(
        module, row,
        [row](const Array& a, const Axes& axes, InDtype dtype, const Out& out, bool keepdims,
              py::handle where) {
          ReduceOptions options{axes, keepdims, dtype};
          return row.call(terms_for(a, dtype), out, where, options);
        },
        the.axis, the.dtype, the.out, the.keepdims, py::kw_only(), the.where);
  }
  for (const Row& row :
       {Row{"var", var, "The variance over the axes. It divides by the count less `ddof`."},
        Row{"nanvar", var, "The variance of the elements that are not NaN."},
        Row{"std", stddev, "The standard deviation over the axes: the root of `var`."},
        Row{"nanstd", stddev, "The standard deviation of the elements that are not NaN."}}) {
    def_reduction(
        module, row,
        [row](const Array& a, const Axes& axes, InDtype dtype, const Out& out, double ddof,
              bool keepdims, py::handle where, const Value& mean,
              std::optional<double> correction) {
          if (correction && ddof != 0) {
            throw ValueError(std::string(row.name) + ": give `ddof` or `correction`, not both");
          }
          ReduceOptions options{axes, keepdims, dtype, std::nullopt, correction.value_or(ddof)};
          options.mean = mean;
          return row.call(a, out, where, options);
        },
        the.axis, the.dtype, the.out, "ddof"_a = 0, the.keepdims, py::kw_only(), the.where,
        "mean"_a = py::none(), "correction"_a = py::none());
  }
}

}  // namespace

void bind_reductions(py::module_& module) {
  const Arguments arguments;
  bind_folds(module, arguments);
  bind_searches(module, arguments);
  bind_moments(module, arguments);
}

}  // namespace clarray::python
