// Checks a network's arguments, and takes it layer by layer.
#include "clarray/nn/recurrent.h"

#include "clarray/manipulation.h"
#include "clarray/nn/dropout.h"
#include "clarray/promotion.h"
#include "clarray/views.h"
#include "engine/command.h"
#include "nn/checks.h"
#include "nn/recurrent_layer.h"
#include "ops/reduction.h"
#include "runtime/fail.h"

namespace clarray::nn {

struct RnnTape::Record {
  Rnn rnn;
  std::vector<TimeStep> steps;
  int64_t batch;
  Dtype dtype, weights_dtype;  // the caller's
  Array weights;               // in the dtype of the arithmetic
  RnnDropout dropout;
  std::vector<LayerRecord> layers;
};

namespace {

constexpr std::string_view kOp = "rnn";

// Far more than any device holds, and few enough that counting them cannot overflow.
constexpr double kMostWeights = 1e18;

void check_weights(const Rnn& rnn, const Array& weights) {
  require_float(kOp, "weights", weights);
  if (weights.size() == rnn.weight_count()) return;
  fail<ValueError>("rnn: the network has {} weights, but their array has shape {}",
                   rnn.weight_count(), to_string(weights.shape()));
}

LayerWeights layer_with_part(const Rnn& rnn, const Array& weights, int64_t index, int64_t part) {
  check_weights(rnn, weights);
  if (!weights.is_c_contiguous()) {
    fail<ValueError>("rnn: only C-contiguous weights have views of their parts; copy them first");
  }
  const int64_t indices = rnn.layers() * rnn.directions(), parts = 2 * rnn.gates();
  if (index < 0 || index >= indices || part < 0 || part >= parts) {
    fail<IndexError>("rnn: there is no part {} at index {}; there are {} parts at each of {}", part,
                     index, parts, indices);
  }
  return {rnn, weights, index / rnn.directions()};
}

std::vector<TimeStep> to_steps(const std::vector<int64_t>& batch_sizes, int64_t rows,
                               int64_t batch) {
  std::vector<TimeStep> steps;
  steps.reserve(batch_sizes.size());
  int64_t total = 0;
  for (const int64_t size : batch_sizes) {
    if (size < 0 || size > batch) {
      fail<ValueError>("rnn: time step {} has a batch size of {}, but it must be from 0 to {}",
                       steps.size(), size, batch);
    }
    steps.push_back({total, size});
    if (size > rows - total) {
      fail<ValueError>("rnn: x has {} rows, but the batch sizes add up to more", rows);
    }
    total += size;
  }
  if (total != rows) {
    fail<ValueError>("rnn: x has {} rows, but the batch sizes add up to {}", rows, total);
  }
  return steps;
}

int64_t batch_of(const RnnState& state, const std::vector<int64_t>& batch_sizes) {
  const std::optional<Array>& given = state.h ? state.h : state.c;
  if (given && given->ndim() == 3) return given->shape()[1];
  int64_t most = 0;
  for (const int64_t size : batch_sizes) most = std::max(most, size);
  return most;
}

// A copy of each layer's state or of its gradient, which the layer then updates.
class RunningState {
 public:
  RunningState(const RnnTape::Record& record, const RnnState& first, std::string_view prefix)
      : dtype_(record.dtype),
        shape_{record.rnn.layers() * record.rnn.directions(), record.batch,
               record.rnn.hidden_size()},
        has_c_(record.rnn.cell() == Cell::kLstm),
        array_({record.rnn.layers(), has_c_ ? 2 : 1, record.rnn.directions(), shape_[1], shape_[2]},
               record.weights.dtype(), record.weights.device()) {
    if (first.c && !has_c_) fail<ValueError>("rnn: only an LSTM takes {}c", prefix);
    load(0, first.h, fmt::format("{}h", prefix));
    if (has_c_) load(1, first.c, fmt::format("{}c", prefix));
  }

  Array of_layer(int64_t layer) const { return squeeze(narrow(array_, 0, layer, 1), Dims{0}); }

  RnnState last() const { return {unload(0), has_c_ ? std::optional(unload(1)) : std::nullopt}; }

 private:
  void load(int64_t n, const std::optional<Array>& given, std::string_view name) const {
    const Array part = narrow(array_, 1, n, 1);
    if (given) require(kOp, name, *given, shape_, dtype_);
    engine::copy(kOp, part, given ? Operand(reshape(*given, part.shape())) : Operand(0));
  }

  Array unload(int64_t n) const {
    return reshape(engine::contiguous_as(narrow(array_, 1, n, 1), dtype_), shape_);
  }

  Dtype dtype_;
  Dims shape_;
  bool has_c_;
  Array array_;
};

// What `layer` takes from the layer below, or the gradient that it hands back.
Array dropped(const RnnDropout& masks, int64_t layer, const Array& array) {
  if (layer == 0 || masks.ratio == 0) return array;
  return dropout(array, masks.ratio, masks.seed, masks.draw + layer - 1);
}

// It trains if there is `dropout`.
RnnResult run(const Rnn& rnn, const Array& weights, const Array& x,
              const std::vector<int64_t>& batch_sizes, const RnnState& first,
              const std::optional<RnnDropout>& dropout) {
  check_weights(rnn, weights);
  require_float(kOp, "x", x);
  if (x.ndim() != 2 || x.shape()[1] != rnn.input_size(0)) {
    fail<ValueError>("rnn: x must have shape (rows, {}), not {}", rnn.input_size(0),
                     to_string(x.shape()));
  }
  if (dropout && !(dropout->ratio >= 0 && dropout->ratio < 1)) {
    fail<ValueError>("rnn: dropout must be at least 0 and less than 1, not {}", dropout->ratio);
  }
  const Dtype arithmetic = ops::widened(result_type({x, weights}));
  const int64_t batch = batch_of(first, batch_sizes);
  const auto record = std::make_shared<RnnTape::Record>(RnnTape::Record{
      rnn, to_steps(batch_sizes, x.shape()[0], batch), batch, x.dtype(), weights.dtype(),
      engine::contiguous_as(weights, arithmetic), dropout.value_or(RnnDropout())});

  const RunningState state(*record, first, "");
  Array y = engine::contiguous_as(x, arithmetic);
  for (int64_t layer = 0; layer < rnn.layers(); ++layer) {
    y = RecurrentLayer(rnn, record->steps, {rnn, record->weights, layer})
            .forward(dropped(record->dropout, layer, y), state.of_layer(layer),
                     dropout ? &record->layers : nullptr);
  }
  return {engine::contiguous_as(y, x.dtype()), state.last(),
          dropout ? std::optional(RnnTape(record)) : std::nullopt};
}

}  // namespace

Rnn::Rnn(Cell cell, int64_t input_size, int64_t hidden_size, int64_t layers, bool bidirectional)
    : cell_(cell),
      input_size_(input_size),
      hidden_size_(hidden_size),
      layers_(layers),
      directions_(bidirectional ? 2 : 1) {
  const auto inputs = static_cast<double>(input_size), hidden = static_cast<double>(hidden_size);
  const double bound = 8 * (hidden + 1) * (inputs + 3 * hidden + 2) * static_cast<double>(layers);
  if (input_size < 0 || hidden_size < 0 || layers < 1 || bound > kMostWeights) {
    fail<ValueError>("rnn: there can be no network of {} layers of {} units over {} inputs", layers,
                     hidden_size, input_size);
  }
}

int64_t Rnn::weight_count(std::optional<int64_t> layer) const {
  const auto of_layer = [&](int64_t n) {
    return directions_ * gates() * hidden_size_ * (input_size(n) + hidden_size_ + 2);
  };
  const int64_t count = layer.value_or(layers_);
  return count == 0 ? 0 : of_layer(0) + (count - 1) * of_layer(1);
}

Array Rnn::matrix(const Array& weights, int64_t index, int64_t part) const {
  const LayerWeights layer = layer_with_part(*this, weights, index, part);
  const Array& stacked = part < gates() ? layer.input : layer.state;
  const int64_t columns = stacked.shape().back();
  const int64_t first_row = (index % directions_ * gates() + part % gates()) * hidden_size_;
  return weights.view({hidden_size_, columns}, {columns, 1},
                      stacked.offset() + first_row * columns);
}

Array Rnn::bias(const Array& weights, int64_t index, int64_t part) const {
  const Array biases = layer_with_part(*this, weights, index, part).biases;
  const int64_t group = part / gates() * directions_ + index % directions_;
  return weights.view({hidden_size_}, {1},
                      biases.offset() + (group * gates() + part % gates()) * hidden_size_);
}

RnnResult Rnn::forward(const Array& weights, const Array& x,
                       const std::vector<int64_t>& batch_sizes, const RnnState& state) const {
  return run(*this, weights, x, batch_sizes, state, std::nullopt);
}

RnnResult Rnn::forward_training(const Array& weights, const Array& x,
                                const std::vector<int64_t>& batch_sizes, const RnnState& state,
                                const RnnDropout& dropout) const {
  return run(*this, weights, x, batch_sizes, state, dropout);
}

RnnGradients RnnTape::backward(const Array& gy, const RnnState& gstate) const {
  const auto& [rnn, steps, batch, dtype, weights_dtype, weights, masks, layers] = *record_;
  require(kOp, "gy", gy, {layers[0].x.shape()[0], rnn.directions() * rnn.hidden_size()}, dtype);
  const RunningState state(*record_, gstate, "g");
  const Array gweights(weights.shape(), weights.dtype(), weights.device());
  Array gx = engine::contiguous_as(gy, weights.dtype());
  for (int64_t layer = rnn.layers() - 1; layer >= 0; --layer) {
    gx = RecurrentLayer(rnn, steps, {rnn, weights, layer})
             .backward(layers[layer], gx, state.of_layer(layer), {rnn, gweights, layer});
    gx = dropped(masks, layer, gx);
  }
  return {engine::contiguous_as(gx, dtype), state.last(),
          engine::contiguous_as(gweights, weights_dtype)};
}

}  // namespace clarray::nn
