// Variances and standard deviations.
#include <limits>

#include "clarray/complex.h"
#include "clarray/ufunc.h"
#include "clarray/views.h"
#include "ops/reduction.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

// What NumPy divides by when there are no degrees of freedom.
double no_freedom(const ops::Reduction& reduction) {
  return reduction.filter().skips_nan ? std::numeric_limits<double>::quiet_NaN() : 0;
}

double freedom(const ops::Reduction& reduction, double ddof) {
  return std::max(static_cast<double>(reduction.axes().terms()) - ddof, 0.0);
}

Array variance_about_mean(const ops::Reduction& reduction, const Array& array, Dtype computed) {
  const ReduceOptions options = reduction.masking_nan();
  const Array deviations =
      (is_complex(array.dtype()) ? array : engine::copy_as(array, computed)) - *options.mean;
  if (deviations.shape() != array.shape()) {
    fail<ValueError>("{}: `mean`, of shape {}, does not broadcast to the array's shape {}",
                     reduction.op(), to_string(options.mean->array()->shape()),
                     to_string(array.shape()));
  }
  ReduceOptions plain{options.axes, options.keepdims};
  plain.mask = options.mask;
  const Array squares = sum(real(deviations * conjugate(deviations)), plain);
  if (!options.mask) return squares / freedom(reduction, options.ddof);
  const Array left =
      sum(broadcast_to(*options.mask, array.shape()), {options.axes, options.keepdims}) -
      options.ddof;
  return squares / where(left > 0, left, no_freedom(reduction));
}

// The variances of the two parts add.
Array complex_variance(const ops::Reduction& reduction, const Array& array, Dtype computed) {
  ReduceOptions of_part = reduction.masking_nan();
  of_part.out.reset();
  of_part.dtype = computed;
  return var(real(array), of_part) + var(imag(array), of_part);
}

const engine::BodyPtr& variance_body(bool root, Dtype dtype, ops::Filter filter) {
  return ops::builtin_body(filter.name(root ? "std" : "var", dtype), [&] {
    const bool is_filtered = filter.is_active();
    dialect::Body body = ops::moments(dtype);
    body.source += runtime::kernel_file(is_filtered ? "reductions/filtered_variance.cl"
                                                    : "reductions/variance.cl");
    body.parameters = {{dtype, Passing::kInput}};
    body.parameters.resize(is_filtered ? 3 : 2, {dtype, Passing::kUniform});
    body.parameters.push_back({dtype, Passing::kOutput});
    const ops::Recipe recipe{
        dtype,
        body,
        {{"UNIFORMS", is_filtered ? "T ddof, T nothing" : "T divisor"}, {"ROOT", ops::flag(root)}}};
    return is_filtered ? filter.added_to(recipe) : recipe;
  });
}

Array spread(bool root, const Array& array, const ReduceOptions& options) {
  const ops::Reduction reduction(root ? "nanstd" : "nanvar", array, options);
  const auto [natural, inexact] = ops::average_dtypes(array, options);
  const Dtype result = options.dtype.value_or(real_dtype(natural)), computed = real_dtype(inexact);
  if (options.mean || is_complex(array.dtype())) {
    const Array variance =
        (options.mean ? variance_about_mean : complex_variance)(reduction, array, computed);
    return reduction.finish(root ? sqrt(variance) : variance, result);
  }
  const engine::BodyPtr& body = variance_body(root, computed, reduction.filter());
  if (reduction.filter().is_active()) {
    return reduction.run(body, result, {options.ddof, no_freedom(reduction)});
  }
  return reduction.run(body, result, {freedom(reduction, options.ddof)});
}

}  // namespace

Array var(const Array& array, const ReduceOptions& options) {
  return spread(false, array, options);
}

Array stddev(const Array& array, const ReduceOptions& options) {
  return spread(true, array, options);
}

}  // namespace clarray
