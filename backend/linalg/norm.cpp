#include <cmath>

#include "clarray/linalg.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/ufunc.h"
#include "linalg/stacks.h"
#include "ops/reduction.h"
#include "runtime/fail.h"

namespace clarray::linalg {
namespace {

// Norms of an array. Those of its methods may keep their reduced axes or not, until `finished`.
class Norms {
 public:
  explicit Norms(const Array& x)
      : x_(is_complex(x.dtype()) ? absolute(x) : x),
        result_dtype_(is_inexact(x.dtype()) ? x_.dtype() : default_float(x.device())),
        dtype_(ops::widened(result_dtype_)) {}

  // The greatest of none is zero.
  static Array extreme(const Array& sizes, const Dims& axes, double order) {
    const ReduceOptions options{axes, true};
    if (order < 0) return min(sizes, options);
    return sizes.size() == 0 ? sum(sizes, options) : max(sizes, options);
  }

  Array of_vectors(const Dims& axes, double order) const {
    const ReduceOptions options{axes, true, dtype_};
    if (std::isinf(order)) return extreme(sizes(), axes, order);
    if (order == 0) return sum(x_ != 0, options);
    if (order == 1) return sum(sizes(), options);
    if (order == 2) return euclidean(axes);
    return power(sum(power(sizes(), order), options), 1 / order);
  }

  Array finished(const Array& norms, const Dims& axes, bool keepdims) const {
    return reshape(as_dtype(norms, result_dtype_),
                   ops::ReducedAxes("norm", x_.shape(), axes, keepdims).result_shape());
  }

 private:
  Array sizes() const { return absolute.apply({x_}, {std::nullopt, dtype_}); }

  Array euclidean(const Dims& axes) const {
    const ops::ReducedAxes reduced("norm", x_.shape(), axes, true);
    const Array squares(reduced.result_shape(), dtype_, x_.device());
    engine::submit("norm",
                   {ops::sum_products_body(dtype_), x_.shape(), {x_, x_, squares}, reduced.set()});
    return sqrt(squares);
  }

  Array x_;
  Dtype result_dtype_, dtype_;
};

Dims axes_of(std::string_view op, const Array& x, const std::optional<Dims>& axes) {
  return axes ? normalize_axes(op, *axes, x.ndim()) : Dims::range(0, x.ndim());
}

std::string spell(const NormOrder& order) {
  const double* number = std::get_if<double>(&order);
  return number != nullptr ? fmt::format("{}", *number)
                           : fmt::format("'{}'", std::get<std::string>(order));
}

std::optional<Array> find_norm(const Array& x, const Norms& norms, const NormOrder& order,
                               const Dims& axes) {
  const auto is = [&](const char* name) { return order == NormOrder(std::string(name)); };
  const auto singular_values = [&] { return svdvals(moveaxis(x, axes, {-2, -1})); };
  const double* number = std::get_if<double>(&order);
  if (axes.size() == 1 && number != nullptr) return norms.of_vectors(axes, *number);
  if (axes.size() != 2) return std::nullopt;
  if (is("fro") || is("f")) return norms.of_vectors(axes, 2);
  if (is("nuc")) return sum(singular_values(), {Dims{-1}});
  if (number == nullptr) return std::nullopt;
  const double size = std::abs(*number);
  if (size == 2) return Norms::extreme(singular_values(), {-1}, *number);
  if (size != 1 && !std::isinf(size)) return std::nullopt;
  const int summed = size == 1 ? 0 : 1;
  return Norms::extreme(norms.of_vectors({axes[summed]}, 1), {axes[1 - summed]}, *number);
}

}  // namespace

Array norm(const Array& x, const std::optional<NormOrder>& order, const std::optional<Dims>& axes,
           bool keepdims) {
  const Dims over = axes_of("norm", x, axes);
  if ((order || axes) && over.size() != 1 && over.size() != 2) {
    fail<ValueError>("norm: takes vectors or matrices, not {} axes of shape {}", over.size(),
                     to_string(x.shape()));
  }
  const Norms norms(x);
  const std::optional<Array> found =
      order ? find_norm(x, norms, *order, over) : norms.of_vectors(over, 2);
  if (!found) {
    fail<ValueError>("norm: {} is not an order for {}, of shape {}", spell(*order),
                     over.size() == 1 ? "vectors" : "matrices", to_string(x.shape()));
  }
  return norms.finished(*found, over, keepdims);
}

Array vector_norm(const Array& x, double order, const std::optional<Dims>& axes, bool keepdims) {
  const Dims over = axes_of("vector_norm", x, axes);
  const Norms norms(x);
  return norms.finished(norms.of_vectors(over, order), over, keepdims);
}

}  // namespace clarray::linalg
