// One recurrent layer, in one direction or in both at once. Its arrays are C-contiguous, and all
// float32 or all float64.
#pragma once

#include "clarray/nn/recurrent.h"

namespace clarray::nn {

// A layer's part of the weights, in the order in which they lie.
struct LayerWeights {
  LayerWeights(const Rnn& rnn, const Array& weights, int64_t layer);

  Array input;   // W: (directions * gates * hidden, inputs)
  Array state;   // R: (directions, gates * hidden, hidden)
  Array biases;  // b, then d: (2, directions * gates * hidden)
};

// The rows of a packed sequence that a time step takes.
struct TimeStep {
  int64_t first_row, rows;
};

// What a layer keeps for its gradients.
struct LayerRecord {
  Array x;
  Array gates;    // (rows, directions * gates * hidden), after their activations
  Array history;  // (rows, directions, kept, hidden): see kernels/nn/cell.cl
};

// `state` is h and then any c: (1 or 2, directions, batch, hidden). Both passes update it in place.
class RecurrentLayer {
 public:
  RecurrentLayer(const Rnn& rnn, const std::vector<TimeStep>& steps, LayerWeights weights)
      : rnn_(rnn), steps_(steps), weights_(std::move(weights)) {}

  // Returns y, and adds to `records` unless that is null.
  Array forward(const Array& x, const Array& state, std::vector<LayerRecord>* records) const;

  // Returns the gradient of x, and fills `gweights`. Here `state` holds gradients.
  Array backward(const LayerRecord& record, const Array& gy, const Array& state,
                 const LayerWeights& gweights) const;

 private:
  const Rnn& rnn_;
  const std::vector<TimeStep>& steps_;
  LayerWeights weights_;
};

}  // namespace clarray::nn
