#include "tuner/convolutions.h"

#include <cmath>

#include "clarray/clarray.h"
#include "nn/convolution/methods.h"
#include "tuner/timing.h"

namespace clarray::blas {
namespace {

using nn::Pass;
using Outcome = TuneTrial::Outcome;

// No tile divides the images, and each has padding on every side.
constexpr int64_t kHeight = 30, kWidth = 28, kTaps = 3;

// A figure lies within this factor of where it started.
constexpr double kWidestChange = 64;
constexpr double kNever = 1e3;  // seconds
constexpr int kTimings = 8;     // of which the fastest counts

struct Layer {
  std::string_view method;
  Pass pass;
  int64_t channels, filters, groups, stride;
};

// Each spends much of its time on the figure that it gives.
constexpr Layer kGathering[] = {{"implicit", Pass::kForward, 64, 128, 1, 1},
                                {"implicit", Pass::kFilter, 128, 128, 1, 1}};
constexpr std::pair<Layer, double PassSpeed::*> kPasses[] = {
    {{"winograd 4", Pass::kForward, 64, 64, 1, 1}, &PassSpeed::transform},
    {{"shares", Pass::kTranspose, 64, 16, 1, 2}, &PassSpeed::share},
    {{"direct", Pass::kForward, 1, 1, 64, 1}, &PassSpeed::turn}};

// Sums one element of a layer's result again.
struct HostLayer {
  // The product for one output, one of its group's channels and one tap, without the result's
  // factor.
  double term(int64_t output, int64_t channel, int64_t tap, int64_t wanted_input = -1) const {
    const int64_t across = c.window.outputs[1], places = c.window.outputs.product(),
                  plane = output / places;
    const int64_t row = output % places / across * c.window.stride[0] - 1 + tap / kTaps;
    const int64_t column = output % across * c.window.stride[1] - 1 + tap % kTaps;
    if (row < 0 || row >= kHeight || column < 0 || column >= kWidth) return 0;
    const int64_t input =
        ((plane / c.filters() * c.channels() + channel) * kHeight + row) * kWidth + column;
    const int64_t weight = (plane % c.w.shape()[0] * c.channels() + channel) * kTaps * kTaps + tap;
    if (c.pass == Pass::kTranspose) return input == wanted_input ? y[output] * w[weight] : 0;
    return x[input] * (c.pass == Pass::kForward ? w[weight] : y[output]);
  }

  // Only a forward pass may have groups.
  double element(int64_t index) const {
    const int64_t taps = kTaps * kTaps, places = c.window.outputs.product(),
                  image = c.filters() * places;
    double sum = 0;
    if (c.pass == Pass::kForward) {
      for (int64_t n = 0; n < c.channels() * taps; ++n) sum += term(index, n / taps, n % taps);
    } else if (c.pass == Pass::kFilter) {
      const int64_t first = index / taps / c.channels() * places;
      for (int64_t n = 0; n < c.batch() * places; ++n) {
        sum += term(first + n / places * image + n % places, index / taps % c.channels(),
                    index % taps);
      }
    } else {
      const int64_t plane = index / (kHeight * kWidth);
      for (int64_t n = 0; n < image * taps; ++n) {
        sum += term(plane / c.channels() * image + n / taps, plane % c.channels(), n % taps, index);
      }
    }
    return sum;
  }

  const nn::Convolution& c;
  std::vector<float> x, w, y;
};

// One layer, on a table of its own.
class Trial {
 public:
  Trial(const Layer& layer, Dtype dtype, int device, int64_t side)
      : method_(layer.method), scratch_(device), convolution_(make(layer, dtype, device, side)) {
    convolution_.table = &scratch_;
  }

  // Sets `figure`, which is in `table`, so that the predicted time is the measured one.
  TuneTrial run(const Table& table, double& figure, std::string name) {
    TuneTrial trial{convolution_.dtype(), std::move(name), Outcome::kKept, "", 0};
    try {
      const nn::Plan plan = plan_on(table);
      if (!is_right(plan)) {
        trial.outcome = Outcome::kWrong;
        trial.problem = "a wrong result";
        return trial;
      }
      double seconds = INFINITY;
      for (int timing = 0; timing < kTimings; ++timing) {
        seconds = std::min(seconds, least_seconds(convolution_.device(), [&] {
                             plan.run();
                             return convolution_.result();
                           }));
      }
      trial.flops = 2 * convolution_.steps() / seconds;
      for (double step = std::sqrt(kWidestChange); step > 1.001; step = std::sqrt(step)) {
        figure *= plan_on(table).seconds < seconds ? step : 1 / step;
      }
    } catch (const Error& error) {
      trial.outcome = Outcome::kFailed;
      trial.problem = error.what();
    }
    return trial;
  }

 private:
  // The images have about half as many elements as the square.
  static nn::Convolution make(const Layer& layer, Dtype dtype, int device, int64_t side) {
    const auto window = nn::Window::over("tune", {kHeight, kWidth}, {kTaps}, {layer.stride}, {1});
    const int64_t channels = layer.groups * layer.channels, filters = layer.groups * layer.filters;
    const int64_t batch = std::max<int64_t>(side * side / 2 / (channels * kHeight * kWidth), 2);
    std::mt19937 random;
    const auto draw = [&](const Dims& shape) {
      std::vector<int8_t> host(shape.product());
      for (int8_t& value : host) value = small_whole_number(random);
      const Array bytes(shape, Dtype::kInt8, device);
      upload(bytes, host.data());
      return engine::copy_as(bytes, dtype);
    };
    return {"tune",
            layer.pass,
            window,
            layer.groups,
            draw({batch, channels, kHeight, kWidth}),
            draw({filters, layer.channels, kTaps, kTaps}),
            draw(Dims{batch, filters} + window.outputs)};
  }

  nn::Plan plan_on(const Table& table) {
    scratch_.set(table);
    for (const nn::Plan& plan : nn::plans_for(convolution_)) {
      if (plan.method == method_) return plan;
    }
    throw Error("the device has no room or no tile for it");
  }

  // Whole numbers leave only Winograd's rounding, which is far below a half.
  bool is_right(const nn::Plan& plan) const {
    constexpr int kSamples = 32;
    const nn::Convolution& c = convolution_;
    engine::copy("tune", c.result(), NAN);
    plan.run();
    const auto host = [](const Array& array) {
      return to_vector<float>(engine::copy_as(array, Dtype::kFloat32));
    };
    const HostLayer layer{c, host(c.x), host(c.w), host(c.y)};
    const std::vector<float>& result = c.pass == Pass::kForward  ? layer.y
                                       : c.pass == Pass::kFilter ? layer.w
                                                                 : layer.x;
    std::mt19937 random;
    for (int n = 0; n < kSamples; ++n) {
      const auto index =
          static_cast<int64_t>(n == 0 ? result.size() - 1 : random() % result.size());
      if (std::round(result[index]) != layer.element(index)) return false;
    }
    return std::none_of(result.begin(), result.end(),
                        [](float value) { return std::isnan(value); });
  }

  std::string_view method_;
  TableInUse scratch_;
  nn::Convolution convolution_;
};

}  // namespace

void tune_convolutions(Table& table, Dtype dtype, int device, int64_t side,
                       const std::function<bool(std::string_view)>& may_start, TuneReport& report) {
  // Returns false if the trial went wrong.
  const auto attempt = [&](const Layer& layer, const Table& with, double& figure,
                           const std::string& name) {
    if (!may_start(name)) {
      ++report.untried;
      return true;
    }
    report.trials.push_back(Trial(layer, dtype, device, side).run(with, figure, name));
    return report.trials.back().outcome != Outcome::kWrong;
  };

  std::vector<Entry> kept;
  for (const Entry& entry : table.entries(dtype)) {
    Table alone;
    Entry& tuned = alone.entries(dtype).emplace_back(entry);
    bool is_right = true;
    for (size_t n = 0; n < std::size(kGathering) && is_right && !entry.tile.is_clblast(); ++n) {
      is_right = attempt(kGathering[n], alone, tuned.speed.gathering[n],
                         (n == 0 ? "convolve/" : "gradient/") + entry.tile.name());
    }
    if (is_right) kept.push_back(tuned);
  }
  table.entries(dtype) = kept;

  for (const auto& [layer, field] : kPasses) {
    double& figure = table.passes[Table::place(dtype)].*field;
    if (!attempt(layer, table, figure,
                 "convolve/" + std::string(layer.method.substr(0, layer.method.find(' ')))))
      figure = kNever;
  }
}

}  // namespace clarray::blas
