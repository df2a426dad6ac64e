#include "clarray/nn/spatial_transformer.h"

#include "blas/gemm.h"
#include "clarray/manipulation.h"
#include "clarray/nn/convolution.h"
#include "clarray/views.h"
#include "dialect/spelling.h"
#include "nn/checks.h"
#include "nn/slices.h"
#include "ops/exact_sum.h"
#include "ops/reduction.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {
namespace {

using ops::Passing;
using ops::widened;

constexpr double kStepsPerSample = 128;

const engine::BodyPtr& lattice_body(Dtype dtype) {
  return ops::builtin_body(ops::typed_name("lattice", dtype), [&] {
    dialect::Body body;
    body.source = runtime::kernel_file("nn/lattice.cl");
    body.parameters = {{dtype, Passing::kOutput}};
    body.uses_index = true;
    return ops::Recipe{dtype, body, {}};
  });
}

const engine::BodyPtr& gather_body(bool gradient, Dtype dtype) {
  return ops::builtin_body(ops::typed_name(gradient ? "grid_gradient" : "grid_sample", dtype), [&] {
    dialect::Body body;
    body.source = runtime::kernel_file("nn/bilinear.cl");
    body.source += runtime::kernel_file("nn/bilinear_gather.cl");
    body.parameters = {{dtype, Passing::kInput}, {dtype, Passing::kInput}};
    if (gradient) body.parameters.push_back({dtype, Passing::kInput});
    body.parameters.push_back({dtype, Passing::kRawInput});
    body.parameters.insert(body.parameters.end(), gradient ? 2 : 1, {dtype, Passing::kOutput});
    body.uses_index = true;
    body.accumulator_bytes = gradient ? 2 * itemsize(widened(dtype)) : 0;
    return ops::Recipe{dtype,
                       body,
                       {{"GRADIENT", ops::flag(gradient)},
                        {"STORED", std::string(dialect::storage_type(dtype))},
                        {"LOAD(at)", dialect::load(dtype, "x", "(at)")}}};
  });
}

// (rows * columns, 3), in the dtype that `like` is computed in.
Array lattice(std::string_view op, int64_t rows, int64_t columns, const Array& like) {
  const Array points({rows, columns, 3}, widened(like.dtype()), like.device());
  engine::KernelCommand command{lattice_body(points.dtype()), points.shape(), {points}};
  command.geometry.numbers = {rows, columns};
  engine::submit(op, std::move(command));
  return reshape(points, {rows * columns, 3});
}

Array product_as(Dtype dtype, const Array& a, const Array& b) {
  return engine::contiguous_as(blas::gemm(a, b, widened(dtype)), dtype);
}

void check_grid(std::string_view op, std::string_view name, const Array& grid) {
  require_float(op, name, grid);
  if (grid.ndim() == 4 && grid.shape()[3] == 2) return;
  fail<ValueError>("{}: {} must have shape (batch, rows, columns, 2), not {}", op, name,
                   to_string(grid.shape()));
}

// One coordinate of each point, as (batch, 1, rows, columns).
Array coordinate(const Array& grid, int64_t axis) {
  return transpose(narrow(grid, 3, axis, 1), {0, 3, 1, 2});
}

// The samples that a grid takes of some images.
class Sampling {
 public:
  Sampling(std::string_view op, const Array& x, const Array& grid) : grid_(grid) {
    require_float(op, "x", x);
    if (x.ndim() != 4) {
      fail<ValueError>("{}: x must have shape (batch, channels, height, width), not {}", op,
                       to_string(x.shape()));
    }
    check_grid(op, "grid", grid);
    const Dims size = grid.shape().slice(1, 3);
    require(op, "grid", grid, Dims{x.shape()[0]} + size + Dims{2}, x.dtype());
    shape_ = x.shape().slice(0, 2) + size;
    numbers_.numbers = {x.shape()[2], x.shape()[3], x.shape()[1]};
    numbers_.add_divisor(std::max<int64_t>(points(), 1));
  }

  const Dims& shape() const { return shape_; }
  int64_t points() const { return shape_[2] * shape_[3]; }

  // Runs over the samples. The body's first operands are their coordinates.
  engine::KernelCommand command(const engine::BodyPtr& body,
                                const std::vector<Operand>& operands) const {
    engine::KernelCommand command{body, shape_, {coordinate(grid_, 0), coordinate(grid_, 1)}};
    command.operands.insert(command.operands.end(), operands.begin(), operands.end());
    command.geometry = numbers_;
    command.geometry.steps = kStepsPerSample * static_cast<double>(shape_.product());
    return command;
  }

 private:
  Array grid_;
  Dims shape_;
  engine::Geometry numbers_;
};

// A pixel takes at most one term from each point.
void scatter(std::string_view op, const Array& grid, const Array& gy, const Array& gx) {
  const auto make_body = [&] {
    dialect::Body body;
    body.source = runtime::kernel_file("nn/bilinear.cl");
    body.source += runtime::kernel_file("nn/bilinear_scatter.cl");
    body.parameters.assign(3, {gx.dtype(), Passing::kInput});
    return body;
  };
  const Sampling sampling(op, gx, grid);
  ops::sum_exactly(op, {"pixels", make_body, sampling.command(nullptr, {gy}), sampling.points()},
                   gx);
}

// The sums are larger than the images, so it takes as many planes at once as the workspace holds.
Array image_gradient(std::string_view op, const Array& x, const Array& grid, const Array& gy) {
  Array gx(x.shape(), x.dtype(), x.device());
  if (gx.size() == 0) return gx;
  const int64_t batch = x.shape()[0], channels = x.shape()[1];
  const int64_t plane_bytes = x.size() / (batch * channels) * ops::exact_sum_bytes(x.dtype());
  const int64_t planes = std::max<int64_t>(workspace_limit(x.device()) / plane_bytes, 1);
  const int64_t images = std::max<int64_t>(planes / channels, 1);
  for_slices(batch, images, [&](int64_t image, int64_t image_count) {
    const auto some = [&](const Array& array) { return narrow(array, 0, image, image_count); };
    for_slices(channels, planes, [&](int64_t channel, int64_t count) {
      scatter(op, some(grid), narrow(some(gy), 1, channel, count),
              narrow(some(gx), 1, channel, count));
    });
  });
  return gx;
}

}  // namespace

Array affine_grid(const Array& theta, const Dims& size) {
  constexpr std::string_view kOp = "affine_grid";
  require_float(kOp, "theta", theta);
  if (theta.ndim() != 3 || theta.shape().slice(1, 3) != Dims{2, 3}) {
    fail<ValueError>("{}: theta must have shape (batch, 2, 3), not {}", kOp,
                     to_string(theta.shape()));
  }
  if (size.size() != 2 || size[0] < 0 || size[1] < 0) {
    fail<ValueError>("{}: the size must be (rows, columns), not {}", kOp, to_string(size));
  }
  const Array points = lattice(kOp, size[0], size[1], theta);
  return reshape(product_as(theta.dtype(), points, swapaxes(theta, 1, 2)),
                 {theta.shape()[0], size[0], size[1], 2});
}

Array affine_grid_gradient(const Array& ggrid) {
  constexpr std::string_view kOp = "affine_grid_gradient";
  check_grid(kOp, "ggrid", ggrid);
  const Dims& shape = ggrid.shape();
  const Array points = lattice(kOp, shape[1], shape[2], ggrid);
  const Array by_point = reshape(ggrid, {shape[0], points.shape()[0], 2});
  return product_as(ggrid.dtype(), swapaxes(by_point, 1, 2), points);
}

Array grid_sample(const Array& x, const Array& grid) {
  const Sampling sampling("grid_sample", x, grid);
  Array y(sampling.shape(), x.dtype(), x.device());
  engine::submit("grid_sample",
                 sampling.command(gather_body(false, x.dtype()), {contiguous(x), y}));
  return y;
}

GridSampleGradients grid_sample_gradient(const Array& x, const Array& grid, const Array& gy) {
  constexpr std::string_view kOp = "grid_sample_gradient";
  const Sampling sampling(kOp, x, grid);
  require(kOp, "gy", gy, sampling.shape(), x.dtype());
  const Array ggrid(grid.shape(), x.dtype(), x.device());
  engine::KernelCommand command =
      sampling.command(gather_body(true, x.dtype()),
                       {gy, contiguous(x), coordinate(ggrid, 0), coordinate(ggrid, 1)});
  command.reduced = to_set({1});
  engine::submit(kOp, std::move(command));
  return {image_gradient(kOp, x, grid, gy), ggrid};
}

}  // namespace clarray::nn
