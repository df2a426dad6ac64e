// Every plan for a convolution, against plain loops on the host.
#include <set>

#include "blas/core.h"
#include "nn/convolution/methods.h"
#include "product_support.h"

namespace clarray::test {
namespace {

using nn::Pass;

struct Layer {
  std::string name() const { return label; }

  std::string label;
  Dims x, w, stride, pad, dilation = {1};
  bool has_bias = true;
  Dtype dtype = Dtype::kFloat32;
};

void PrintTo(const Layer& layer, std::ostream* stream) { *stream << layer.label; }

// Only the first runs outside the full grid.
const Layer kLayers[] = {
    {"padded", {3, 6, 9, 11}, {10, 3, 3, 3}, {1}, {1}},
    {"unpadded", {2, 5, 10, 14}, {7, 5, 3, 3}, {1}, {0}, {1}, false},
    {"overpadded", {2, 3, 4, 6}, {5, 3, 3, 3}, {1}, {3, 4}},
    {"five_taps", {2, 4, 8, 8}, {4, 4, 5, 5}, {1}, {2}},
    {"strided", {2, 5, 13, 10}, {7, 5, 3, 2}, {2, 3}, {2, 1}, {1, 2}},
    {"dilated", {2, 3, 9, 8}, {4, 3, 3, 3}, {1}, {2, 5}, {2, 3}},
    {"pointwise", {5, 24, 4, 6}, {20, 24, 1, 1}, {1}, {0}},
    {"pointwise_odd", {5, 9, 7, 7}, {6, 3, 1, 1}, {1}, {0}},
    {"pointwise_strided", {3, 4, 6, 7}, {5, 4, 1, 1}, {2}, {1}},
    {"one_pixel", {7, 24, 1, 1}, {20, 24, 1, 1}, {1}, {0}},
    {"one_window", {7, 3, 4, 5}, {6, 3, 4, 5}, {1}, {0}},
    {"depthwise", {2, 4, 8, 12}, {8, 1, 3, 3}, {2}, {1}},
    {"line", {3, 4, 23}, {6, 2, 4}, {2}, {3}, {3}},
    {"volume", {2, 4, 5, 6, 7}, {6, 2, 2, 3, 2}, {1}, {1, 0, 1}, {1, 1, 2}},
    {"many_channels", {1, 150, 4, 4}, {9, 150, 3, 3}, {1}, {1}},
    {"float16", {3, 6, 8, 12}, {10, 3, 3, 3}, {1}, {1}, {1}, true, Dtype::kFloat16},
    {"float64", {3, 6, 8, 12}, {10, 3, 3, 3}, {1}, {1}, {1}, true, Dtype::kFloat64},
};

// For the unrolled loops, and a CPU's lanes. Rows end at each place in a vector. Only the first
// runs outside the full grid.
const Layer kUnrolledLayers[] = {
    {"strided", {1, 4, 9, 45}, {4, 2, 3, 3}, {2}, {1}},
    {"depthwise", {1, 3, 6, 36}, {3, 1, 3, 3}, {1}, {1}, {1}, false},
    {"unused_rows", {1, 2, 10, 32}, {4, 1, 3, 3}, {2}, {0}},
    {"overpadded", {1, 2, 3, 5}, {2, 1, 2, 3}, {1, 2}, {3, 19}},
    {"gaps", {1, 2, 11, 67}, {2, 2, 2, 1}, {3, 2}, {0, 1}},
    {"long_stride", {1, 2, 5, 48}, {2, 1, 2, 5}, {1, 4}, {1, 2}},
    {"dilated", {1, 2, 9, 23}, {2, 2, 3, 2}, {2, 1}, {2, 5}, {2, 3}},
    {"dilated_down", {1, 2, 12, 20}, {2, 1, 2, 2}, {2}, {1}, {3, 1}},
    {"one_column", {1, 2, 21, 1}, {2, 1, 3, 3}, {1}, {1}},
    {"one_pixel", {1, 2, 1, 1}, {2, 2, 3, 3}, {2}, {1}},
    {"seven_taps", {1, 1, 9, 15}, {1, 1, 7, 7}, {1}, {3}},
    {"line", {1, 2, 1100}, {2, 1, 4}, {2}, {3}},
    {"volume", {1, 2, 4, 5, 18}, {2, 1, 2, 3, 2}, {2, 1, 2}, {1, 0, 1}},
    {"float16", {1, 4, 7, 29}, {4, 2, 3, 3}, {2}, {1}, {1}, true, Dtype::kFloat16},
    {"float64", {1, 4, 7, 29}, {4, 2, 3, 3}, {2}, {1}, {1}, true, Dtype::kFloat64},
};

nn::Window window_of(const Layer& layer) {
  return nn::Window::over("test", layer.x.slice(2, layer.x.size()),
                          layer.w.slice(2, layer.w.size()), layer.stride, layer.pad,
                          layer.dilation);
}

// One pass on whole numbers, and its exact result.
class Case {
 public:
  Case(const Layer& layer, Pass pass)
      : window_(window_of(layer)),
        convolution{"test",
                    pass,
                    window_,
                    layer.x[1] / layer.w[1],
                    draw(layer.x, layer.dtype, x_),
                    draw(layer.w, layer.dtype, w_),
                    draw(Dims{layer.x[0], layer.w[0]} + window_.outputs, layer.dtype, y_)} {
    const Dims& shape = convolution.result().shape();
    expected_ = Table::Zero(shape[0] * shape[1], shape.slice(2, shape.size()).product());
    if (layer.has_bias && pass != Pass::kFilter) {
      Table bias;
      convolution.bias = draw(Dims{shape[1]} + Dims::filled(window_.ndim(), 1), layer.dtype, bias);
      expected_ = bias.replicate(shape[0], expected_.cols());
    }
    for (int64_t plane = 0; plane < y_.rows(); ++plane) add_products_of(plane);
  }

  // Only Winograd's method rounds.
  testing::AssertionResult is_right(const nn::Plan& plan) const {
    const Array& result = convolution.result();
    copyto(result, std::numeric_limits<float>::quiet_NaN());
    plan.run();
    if (plan.method.substr(0, 8) != "winograd")
      return equals(reshape(result, {expected_.rows(), -1}), expected_);
    const Table actual = download_table(reshape(result, {expected_.rows(), -1}));
    const double error = (actual - expected_).matrix().norm() / expected_.matrix().norm();
    const double bound = result.dtype() == Dtype::kFloat16   ? 5e-4
                         : result.dtype() == Dtype::kFloat32 ? 1e-5
                                                             : 1e-14;
    return error < bound ? testing::AssertionSuccess()
                         : testing::AssertionFailure() << "the error is " << error;
  }

 private:
  // `values` gets a row for each plane.
  static Array draw(const Dims& shape, Dtype dtype, Table& values) {
    values = small_integers(shape[0] * shape[1], shape.slice(2, shape.size()).product());
    return reshape(upload_table(values, dtype), shape);
  }

  // Or -1 for padding.
  int64_t input_under(int64_t output, int64_t tap) const {
    int64_t input = 0, step = 1;
    for (int axis = window_.ndim() - 1; axis >= 0; --axis) {
      const int64_t at = output % window_.outputs[axis] * window_.stride[axis] - window_.pad[axis] +
                         tap % window_.taps[axis] * window_.dilation[axis];
      if (at < 0 || at >= window_.inputs[axis]) return -1;
      input += at * step;
      step *= window_.inputs[axis];
      output /= window_.outputs[axis];
      tap /= window_.taps[axis];
    }
    return input;
  }

  void add_products_of(int64_t y_plane) {
    const nn::Convolution& c = convolution;
    for (int64_t channel = 0; channel < c.channels(); ++channel) {
      const int64_t x_plane = y_plane / c.filters() * c.channels() + channel;
      const int64_t w_plane = y_plane % c.w.shape()[0] * c.channels() + channel;
      for (int64_t n = 0; n < y_.cols() * w_.cols(); ++n) {
        const int64_t output = n / w_.cols(), tap = n % w_.cols(), input = input_under(output, tap);
        if (input < 0) continue;
        const double x = x_(x_plane, input), w = w_(w_plane, tap), y = y_(y_plane, output);
        if (c.pass == Pass::kForward) expected_(y_plane, output) += x * w;
        if (c.pass == Pass::kTranspose) expected_(x_plane, input) += y * w;
        if (c.pass == Pass::kFilter) expected_(w_plane, tap) += x * y;
      }
    }
  }

  nn::Window window_;
  Table x_, w_, y_, expected_;

 public:
  nn::Convolution convolution;
};

// Gives the methods that ran, which are all of them or else those `wanted`.
std::set<std::string_view> check_plans(const Layer& layer,
                                       const std::set<std::string_view>& wanted = {}) {
  std::set<std::string_view> methods;
  for (const Pass pass : {Pass::kForward, Pass::kTranspose, Pass::kFilter}) {
    const Case test(layer, pass);
    for (const nn::Plan& plan : nn::plans_for(test.convolution)) {
      if (plan.method == "winograd 2" && !is_full_grid()) continue;
      if (!wanted.empty() && wanted.count(plan.method) == 0) continue;
      EXPECT_TRUE(test.is_right(plan)) << plan.method << ", pass " << static_cast<int>(pass);
      methods.insert(plan.method);
    }
  }
  return methods;
}

class ProductConvolution : public testing::TestWithParam<Layer> {};

TEST_P(ProductConvolution, IsRightByEveryPlan) {
  if (!has_dtype(GetParam().dtype)) GTEST_SKIP() << "the device has no float64";
  for (const Path& path : paths(GetParam().dtype)) {
    if (!path.is_core()) continue;
    const OnlyPath only(path);
    EXPECT_THAT(check_plans(GetParam()), testing::IsSupersetOf({"implicit", "shares", "direct"}))
        << path.name();
  }
}

INSTANTIATE_TEST_SUITE_P(, ProductConvolution,
                         testing::ValuesIn(kLayers,
                                           is_full_grid() ? std::end(kLayers) : kLayers + 1),
                         ByName());

class ProductConvolutionUnrolled : public testing::TestWithParam<Layer> {};

// The batch grows until even the sum of the shares, which has the fewest steps, repays a compile.
TEST_P(ProductConvolutionUnrolled, IsRightInLoops) {
  Layer layer = GetParam();
  if (!has_dtype(layer.dtype)) GTEST_SKIP() << "the device has no float64";
  const nn::Window window = window_of(layer);
  const int64_t shares = layer.x[1] * window.taps.product() * window.outputs.product();
  while (!nn::WindowLoops(window, static_cast<double>(layer.x[0] * shares), 0).is_unrolled())
    layer.x[0] += layer.x[0] / 8 + 1;
  const OnlyPath only(core_paths().front());
  EXPECT_THAT(check_plans(layer, {"direct", "shares"}), testing::SizeIs(2));
}

INSTANTIATE_TEST_SUITE_P(, ProductConvolutionUnrolled,
                         testing::ValuesIn(kUnrolledLayers, is_full_grid()
                                                                ? std::end(kUnrolledLayers)
                                                                : kUnrolledLayers + 1),
                         ByName());

// These limits leave room for two images, for some channels of one, and for nothing.
TEST(ProductConvolutionSlices, StayWithinTheWorkspace) {
  const OnlyPath only(core_paths().front());
  const auto methods_within = [](int64_t bytes) {
    nn::set_workspace_limit(bytes);
    const std::set<std::string_view> methods = check_plans(kLayers[0]);
    nn::set_workspace_limit(std::nullopt);
    return methods;
  };
  EXPECT_THAT(methods_within(60'000), testing::IsSupersetOf({"winograd 4", "shares"}));
  EXPECT_THAT(methods_within(15'000), testing::ElementsAre("direct", "implicit", "shares"));
  EXPECT_THAT(methods_within(0), testing::ElementsAre("direct", "implicit"));
}

// The terms are split, and taken in several launches.
TEST(ProductConvolutionSlices, AddTheBiasOnce) {
  const Path path = core_paths().front();
  const int64_t depth = path.tile->depth, terms = 5 * depth;
  const Stack a = place(small_integers(3, terms), {}, Dtype::kFloat32, {1});
  const Stack b = place(small_integers(terms, 8), {}, Dtype::kFloat32, {1});
  const Table bias = small_integers(3, 1), sums = product_of(a, b) + bias.replicate(1, 8);
  const Array out({2, 3, 4}, Dtype::kFloat32);
  const blas::Cut cut{path.tile->rows, path.tile->columns, depth, 2 * depth};
  blas::run_core("test",
                 {blas::Factor::of_rows(a.array), blas::Factor::of_columns(b.array),
                  Dtype::kFloat32, out, to_array(bias), 4},
                 {*path.tile, cut});
  Table expected(6, 4);
  expected << sums.leftCols(4), sums.rightCols(4);
  EXPECT_TRUE(equals(out, expected));
}

}  // namespace
}  // namespace clarray::test
