// Stacks of recurrent layers, over a batch of sequences whose lengths may differ.
//
// Sequences are packed: `x` is (rows, input size), and time step t is its next batch_sizes[t] rows,
// which belong to the first sequences of the batch. The other sequences keep their state through
// that step. States are (layers * directions, batch, hidden size). Arrays may have any strides, and
// all but the weights have the same float dtype. The arithmetic is float64 if either dtype is, and
// otherwise float32 throughout.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "clarray/array.h"

namespace clarray::nn {

// A gate's input is a = W x + b + R h + d, and s is the sigmoid.
enum class Cell : uint8_t {
  kRelu,  // h = max(a, 0)
  kTanh,  // h = tanh(a)
  kGru,   // gates r, z, n: h = (1 - s(z)) tanh(W x + b + s(r) (R h + d)) + s(z) h
  kLstm,  // gates i, f, g, o: c = s(f) c + s(i) tanh(g), and h = s(o) tanh(c)
};

// Whatever is absent counts as zeros. Only an LSTM has `c`.
struct RnnState {
  std::optional<Array> h, c;
};

// Between layers, as by `dropout`. Layer n takes the mask `draw + n - 1` for its input.
struct RnnDropout {
  double ratio = 0;
  uint64_t seed = 0, draw = 0;
};

struct RnnGradients {
  Array x;
  RnnState state;
  Array weights;
};

// What the gradients need from a forward pass. It shares `x` and the weights, which must not change
// meanwhile.
class RnnTape {
 public:
  struct Record;
  explicit RnnTape(std::shared_ptr<const Record> record) : record_(std::move(record)) {}

  // From the gradients of `y` and of the last state. It may be called again.
  RnnGradients backward(const Array& gy, const RnnState& gstate = {}) const;

 private:
  std::shared_ptr<const Record> record_;
};

struct RnnResult {
  Array y;  // (rows, directions * hidden size), packed as `x` is
  RnnState state;
  std::optional<RnnTape> tape;  // from `forward_training`
};

// The sizes of a network. Its weights are one array of `weight_count()` elements, in any shape.
class Rnn {
 public:
  Rnn(Cell cell, int64_t input_size, int64_t hidden_size, int64_t layers = 1,
      bool bidirectional = false);

  Cell cell() const { return cell_; }
  int64_t input_size(int64_t layer) const {
    return layer == 0 ? input_size_ : directions_ * hidden_size_;
  }
  int64_t hidden_size() const { return hidden_size_; }
  int64_t layers() const { return layers_; }
  int64_t directions() const { return directions_; }
  int64_t gates() const { return cell_ == Cell::kLstm ? 4 : cell_ == Cell::kGru ? 3 : 1; }

  // Of the layers before `layer`, or of all.
  int64_t weight_count(std::optional<int64_t> layer = std::nullopt) const;

  // Views into C-contiguous weights, or into their gradient. `index` is layer * directions +
  // direction. `part` counts each gate's W or b, and then each gate's R or d.
  Array matrix(const Array& weights, int64_t index, int64_t part) const;
  Array bias(const Array& weights, int64_t index, int64_t part) const;

  RnnResult forward(const Array& weights, const Array& x, const std::vector<int64_t>& batch_sizes,
                    const RnnState& state = {}) const;
  RnnResult forward_training(const Array& weights, const Array& x,
                             const std::vector<int64_t>& batch_sizes, const RnnState& state = {},
                             const RnnDropout& dropout = {}) const;

 private:
  Cell cell_;
  int64_t input_size_, hidden_size_, layers_, directions_;
};

}  // namespace clarray::nn
