#include "clarray/nn/activation.h"
#include "nn/checks.h"
#include "nn/float_body.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {
namespace {

// The rows of an array along one axis.
class Rows {
 public:
  Rows(std::string_view op, std::string_view name, const Array& array, int64_t axis)
      : array_(array), axis_(normalize_axis(axis, array.ndim())) {
    require_float(op, name, array);
  }

  Dtype computed() const { return ops::widened(array_.dtype()); }
  AxisSet axis() const { return AxisSet().set(axis_); }

  Array one_for_each() const {
    Dims shape = array_.shape();
    shape[axis_] = 1;
    return {shape, computed(), array_.device()};
  }

 private:
  const Array& array_;
  int axis_;
};

const engine::BodyPtr& sums_body(bool is_log, Dtype dtype) {
  return ops::builtin_body(
      ops::typed_name(is_log ? "log_softmax_sums" : "softmax_sums", dtype), [&] {
        return float_recipe(dtype, {1, 0, 2}, runtime::kernel_file("nn/softmax_sums.cl"),
                            {{"IS_LOG", ops::flag(is_log)},
                             {"LARGEST", itemsize(dtype) == 8 ? "DBL_MAX" : "FLT_MAX"}},
                            ops::reduction_of(dtype, {"greatest", "sum"}));
      });
}

Array forward(std::string_view op, bool is_log, const Array& x, int64_t axis) {
  const Rows rows(op, "x", x, axis);
  const Array greatest = rows.one_for_each(), norm = rows.one_for_each();
  Array y(x.shape(), x.dtype(), x.device());
  engine::submit(op,
                 {sums_body(is_log, rows.computed()), x.shape(), {x, greatest, norm}, rows.axis()});
  engine::submit(op, {formula_body(op, rows.computed(), {"x", "greatest", "norm"},
                                   is_log ? "(x - greatest) - norm" : "exp(x - greatest) * norm"),
                      x.shape(),
                      {x, greatest, norm, y}});
  return y;
}

Array gradient(std::string_view op, bool is_log, const Array& y, const Array& gy, int64_t axis) {
  const Rows rows(op, "y", y, axis);
  require(op, "gy", gy, y.shape(), y.dtype());
  const Array total = rows.one_for_each();
  Array gx(y.shape(), y.dtype(), y.device());
  if (is_log) {
    engine::submit(op, {ops::sum_body(rows.computed()), y.shape(), {gy, total}, rows.axis()});
  } else {
    engine::submit(
        op, {ops::sum_products_body(rows.computed()), y.shape(), {gy, y, total}, rows.axis()});
  }
  engine::submit(op, {formula_body(op, rows.computed(), {"y", "gy", "total"},
                                   is_log ? "gy - exp(y) * total" : "y * (gy - total)"),
                      y.shape(),
                      {y, gy, total, gx}});
  return gx;
}

}  // namespace

Array softmax(const Array& x, int64_t axis) { return forward("softmax", false, x, axis); }

Array softmax_gradient(const Array& y, const Array& gy, int64_t axis) {
  return gradient("softmax_gradient", false, y, gy, axis);
}

Array log_softmax(const Array& x, int64_t axis) { return forward("log_softmax", true, x, axis); }

Array log_softmax_gradient(const Array& y, const Array& gy, int64_t axis) {
  return gradient("log_softmax_gradient", true, y, gy, axis);
}

}  // namespace clarray::nn
