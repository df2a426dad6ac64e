#include "clarray/statistics.h"

#include <cmath>

#include "clarray/indexing.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/sort.h"
#include "clarray/transfer.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "ops/casting.h"
#include "ops/on_device.h"
#include "ops/reduction.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

// A float32 holds every place in such a row, and the halves between them.
constexpr int64_t kLongestForFloat32 = 1 << 23;

template <typename Real>
Real rounded_down(Real place) {
  return std::floor(place);
}
template <typename Real>
Real rounded(Real place) {
  return std::nearbyint(place);
}
Array rounded_down(const Array& place) { return floor(place); }
Array rounded(const Array& place) { return rint(place); }
template <typename Real>
Real rounded_up(const Real& place) {
  return -rounded_down(-place);
}

// Where the quantile at `q` lies among `n` sorted terms, counting from zero, though maybe beyond
// them. Real is a number of the host's, or an Array if the rows have counts of their own.
template <typename Real>
Real place_of(Between method, const Real& n, const Real& q) {
  const auto plotted = [&](double alpha, double beta) -> Real {
    return static_cast<Real>(n * q + (alpha + q * (1 - alpha - beta)) - 1);
  };
  switch (method) {
    case Between::kLinear:
      return (n - 1) * q;
    case Between::kLower:
      return rounded_down((n - 1) * q);
    case Between::kHigher:
      return rounded_up((n - 1) * q);
    case Between::kMidpoint:
      return (rounded_down((n - 1) * q) + rounded_up((n - 1) * q)) / 2;
    case Between::kNearest:
      return rounded((n - 1) * q);
    case Between::kInvertedCdf:
      return rounded_up(n * q) - 1;
    case Between::kAveragedInvertedCdf:
      return (rounded_down(n * q) + rounded_up(n * q) - 1) / 2;
    case Between::kClosestObservation:
      return rounded(n * q) - 1;
    case Between::kInterpolatedInvertedCdf:
      return plotted(0, 1);
    case Between::kHazen:
      return plotted(0.5, 0.5);
    case Between::kWeibull:
      return plotted(0, 0);
    case Between::kMedianUnbiased:
      return plotted(1.0 / 3, 1.0 / 3);
    default:
      return plotted(0.375, 0.375);
  }
}

bool gives_a_term(Between method) {
  return method == Between::kLower || method == Between::kHigher || method == Between::kNearest ||
         method == Between::kInvertedCdf || method == Between::kClosestObservation;
}

// The quantiles that a call asks for. As in NumPy, float32 fractions find their places in float32.
struct Request {
  const std::vector<double>& fractions;
  Between method;
  bool is_single_precision;
};

// A quantile is `weights` of the way from `lower` to `upper`, unless `last` is NaN.
struct Neighbours {
  Array lower, upper;
  Operand last, weights;
};

// Host numbers along the first of `ndim` axes. A single one needs no upload.
Operand column_of(const std::vector<double>& values, int ndim, Dtype dtype) {
  if (values.size() == 1) return Scalar(values[0]).to(dtype);
  const Dims shape = Dims{static_cast<int64_t>(values.size())} + Dims::filled(ndim - 1, 1);
  return engine::copy_as(from_vector(values, shape), dtype);
}

Array pick(const Array& sorted, const std::vector<int64_t>& places) {
  if (places.size() == 1) return narrow(sorted, 0, places[0], 1);
  return take(sorted, {from_vector(places, {static_cast<int64_t>(places.size())})}, 0);
}

// Here and below, `sorted` is in order along its first axis, where the result has its quantiles.
Neighbours among_all(const Array& sorted, const Request& request, Dtype weights_dtype) {
  const int64_t length = sorted.shape()[0];
  std::vector<int64_t> lower, upper;
  std::vector<double> weights;
  for (const double q : request.fractions) {
    const double unbounded =
        request.is_single_precision
            ? place_of(request.method, static_cast<float>(length), static_cast<float>(q))
            : place_of(request.method, static_cast<double>(length), q);
    const double place = std::clamp(unbounded, 0.0, static_cast<double>(length - 1));
    lower.push_back(static_cast<int64_t>(std::floor(place)));
    upper.push_back(static_cast<int64_t>(std::ceil(place)));
    weights.push_back(place - std::floor(place));
  }
  const Array below = pick(sorted, lower), last = narrow(sorted, 0, length - 1, 1);
  if (lower == upper) return {below, below, last, 0};
  return {below, pick(sorted, upper), last, column_of(weights, sorted.ndim(), weights_dtype)};
}

Neighbours among_numbers(const Array& sorted, const Request& request) {
  const Dtype real = request.is_single_precision ? Dtype::kFloat32 : default_float(sorted.device());
  const Array counts = sum(equal(sorted, sorted), {Dims{0}, true});
  const Array fractions(
      Dims{static_cast<int64_t>(request.fractions.size())} + Dims::filled(sorted.ndim() - 1, 1),
      real, sorted.device());
  copyto(fractions, column_of(request.fractions, sorted.ndim(), real));
  const Array places = place_of(request.method, astype(counts, real), fractions);
  const auto terms_at = [&](const Array& whole) {
    return take_along_axis(sorted, maximum(minimum(astype(whole, Dtype::kInt64), counts - 1), 0),
                           0);
  };
  return {terms_at(floor(places)), terms_at(ceil(places)), 0, places - floor(places)};
}

void interpolate(std::string_view op, const Neighbours& around, const Array& result) {
  if (is_complex(result.dtype())) {  // only a median can be
    const Array middle =
        where(around.lower == around.upper, around.lower, around.lower * 0.5 + around.upper * 0.5);
    return engine::copy(op, result,
                        where(not_equal(around.last, around.last), around.last, middle));
  }
  if (!is_float(result.dtype())) return engine::copy(op, result, around.lower);
  const Dtype dtype = ops::widened(result.dtype());
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("interpolate", dtype), [&] {
    dialect::Body line;
    line.source = runtime::kernel_file("interpolate.cl");
    line.parameters.assign(4, {dtype, Passing::kInput});
    line.parameters.push_back({dtype, Passing::kOutput});
    return ops::Recipe{dtype, line};
  });
  engine::submit(
      op,
      {body, result.shape(), {around.lower, around.upper, around.last, around.weights, result}});
}

Dtype quantile_dtype(const Array& array, Between method, std::optional<Dtype> fractions) {
  if (gives_a_term(method)) return array.dtype();
  const Dtype widest = default_float(array.device());
  if (!fractions || !is_float(*fractions))
    return is_inexact(array.dtype()) ? array.dtype() : widest;
  return result_type({array, Scalar(0).to(std::min(*fractions, widest))});
}

Array find_quantiles(std::string_view op, const Array& array, const std::vector<double>& fractions,
                     const Dims& leading, Between method, const ReduceOptions& options) {
  const ops::ReducedAxes axes(op, array.shape(), options.axes, options.keepdims);
  const auto count = static_cast<int64_t>(fractions.size());
  const Dims kept = without(array.shape(), axes.set());
  const Array result(Dims{count} + kept, quantile_dtype(array, method, options.dtype),
                     array.device());
  if (axes.terms() == 0) {
    if (!is_inexact(result.dtype())) axes.require_terms();
    engine::copy(op, result, NAN);
  } else if (result.size() > 0) {
    const ops::OnDevice here(array.device());
    const Dims all = Dims::range(0, array.ndim());
    const Array rows = transpose(array, without(all, axes.set()) + without(all, ~axes.set()));
    const Array sorted = moveaxis(sort(reshape(rows, kept + Dims{axes.terms()})), {-1}, {0});
    const Request request{fractions, method,
                          options.dtype == Dtype::kFloat32 && axes.terms() <= kLongestForFloat32};
    interpolate(op,
                options.skips_nan && is_inexact(array.dtype())
                    ? among_numbers(sorted, request)
                    : among_all(sorted, request, ops::widened(real_dtype(result.dtype()))),
                result);
  }
  return ops::deliver(op, reshape(result, leading + axes.result_shape()), options.out);
}

}  // namespace

Array quantile(const Array& array, const std::vector<double>& fractions, const Dims& leading,
               Between method, const ReduceOptions& options) {
  const std::string_view op = options.skips_nan ? "nanquantile" : "quantile";
  ops::check_real(op, array.dtype());
  for (const double fraction : fractions) {
    if (fraction >= 0 && fraction <= 1) continue;
    fail<ValueError>("{}: {} is not from 0 to 1, as percentiles are from 0 to 100", op, fraction);
  }
  return find_quantiles(op, array, fractions, leading, method, options);
}

Array median(const Array& array, const ReduceOptions& options) {
  return find_quantiles(options.skips_nan ? "nanmedian" : "median", array, {0.5}, {},
                        Between::kMidpoint, options);
}

}  // namespace clarray
