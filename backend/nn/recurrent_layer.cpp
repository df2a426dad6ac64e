#include "nn/recurrent_layer.h"

#include <fmt/core.h>

#include <array>

#include "blas/gemm.h"
#include "clarray/manipulation.h"
#include "clarray/reduction.h"
#include "clarray/views.h"
#include "ops/builtin.h"
#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {
namespace {

using ops::Passing;

constexpr std::array<std::string_view, 4> kCellNames = {"rnn_relu", "rnn_tanh", "gru", "lstm"};

// The units that a CPU's work-item takes, in a loop that its compiler can vectorise.
constexpr int64_t kCpuRun = 64;
constexpr double kStepsPerUnit = 128;

enum class Pass : uint8_t { kInference, kTraining, kBackward };

// The arrays of a layer's history.
int64_t kept_by(Cell cell) { return cell == Cell::kGru || cell == Cell::kLstm ? 2 : 1; }

const engine::BodyPtr& cell_body(const Rnn& rnn, Pass pass, Dtype dtype) {
  const int cell = static_cast<int>(rnn.cell());
  const std::string name = fmt::format("{}{}", kCellNames[cell], static_cast<int>(pass));
  return ops::builtin_body(ops::typed_name(name, dtype), [&] {
    const bool is_backward = pass == Pass::kBackward;
    dialect::Body body;
    body.source = runtime::kernel_file("nn/cell.cl");
    body.source += runtime::kernel_file(is_backward ? "nn/cell_backward.cl" : "nn/cell_forward.cl");
    body.source += "#undef WHOLE\n#undef VECTORIZED\n";
    const int inputs = is_backward ? 4 : 2;
    for (int n = 0; n < inputs + (pass == Pass::kTraining ? 4 : 3); ++n) {
      body.parameters.push_back({dtype, n < inputs ? Passing::kRawInput : Passing::kRawOutput});
    }
    body.uses_index = true;
    return ops::Recipe{dtype,
                       body,
                       {{"IS_RELU", ops::flag(rnn.cell() == Cell::kRelu)},
                        {"IS_GRU", ops::flag(rnn.cell() == Cell::kGru)},
                        {"IS_LSTM", ops::flag(rnn.cell() == Cell::kLstm)},
                        {"GATES", std::to_string(rnn.gates())},
                        {"KEPT", std::to_string(kept_by(rnn.cell()))},
                        {"TRAINS", ops::flag(pass == Pass::kTraining)}}};
  });
}

// A raw operand costs an argument for each axis.
Array flat(const Array& array) { return array.view({array.size()}, {1}, array.offset()); }

// The time steps that the two directions take together. A missing direction has no rows.
struct Turn {
  static Turn of(const Rnn& rnn, const std::vector<TimeStep>& steps, size_t n) {
    return {steps[n], rnn.directions() == 2 ? steps[steps.size() - 1 - n] : TimeStep{}};
  }

  int64_t rows() const { return std::max(onward.rows, reverse.rows); }

  TimeStep onward{}, reverse{};
};

// Takes a pass through time: a product and a cell kernel for each turn. The kernel finds its rows
// in whole arrays, so a turn needs no views of its own.
class Stepper {
 public:
  // The product is of `left` (directions, batch, terms) and `right` (directions, terms, columns).
  // `operands` are the kernel's others.
  Stepper(const Rnn& rnn, Pass pass, const Array& left, Array right,
          const std::vector<Array>& operands)
      : op_(kCellNames[static_cast<int>(rnn.cell())]),
        body_(cell_body(rnn, pass, left.dtype())),
        left_(left),
        left_rows_(left),
        right_(std::move(right)),
        hidden_(rnn.hidden_size()),
        run_(engine::tuning_of(left.device()).loops_in_runs ? kCpuRun : 1) {
    operands_.emplace_back(right_);  // never read: it stands in until there is a product
    for (const Array& operand : operands) operands_.emplace_back(flat(operand));
  }

  // For the rows that `turn` takes.
  void multiply(const Turn& turn) {
    multiplied_ = turn;
    if (turn.rows() == 0) return;
    if (left_rows_.shape()[1] != turn.rows()) left_rows_ = narrow(left_, 1, 0, turn.rows());
    operands_[0] = blas::gemm(left_rows_, right_, left_.dtype());
  }

  // The numbers are those of kernels/nn/cell.cl.
  void run_cell(const Turn& turn) const {
    const int64_t directions = left_.shape()[0], rows = std::max(turn.rows(), multiplied_.rows());
    if (rows == 0 || hidden_ == 0) return;
    const int64_t runs = ceil_divide(hidden_, run_);
    engine::KernelCommand command{body_, {directions * rows * runs}, operands_};
    command.geometry.numbers = {directions,
                                left_.shape()[1],
                                hidden_,
                                run_,
                                rows,
                                multiplied_.rows(),
                                turn.onward.first_row,
                                turn.reverse.first_row,
                                turn.onward.rows,
                                turn.reverse.rows,
                                multiplied_.onward.rows,
                                multiplied_.reverse.rows};
    command.geometry.add_divisor(runs);
    command.geometry.steps = kStepsPerUnit * static_cast<double>(directions * rows * hidden_);
    engine::submit(op_, std::move(command));
  }

 private:
  std::string_view op_;
  const engine::BodyPtr& body_;
  Array left_, left_rows_, right_;
  int64_t hidden_, run_;
  std::vector<Operand> operands_;
  Turn multiplied_;
};

Array view_at(const Array& array, const Dims& shape, int64_t offset) {
  return array.view(shape, contiguous_strides(shape), offset);
}

Array view_after(const Array& array, const Dims& shape) {
  return view_at(array, shape, array.offset() + array.size());
}

// array[n]
Array entry(const Array& array, int64_t n) { return squeeze(narrow(array, 0, n, 1), Dims{0}); }

}  // namespace

LayerWeights::LayerWeights(const Rnn& rnn, const Array& weights, int64_t layer)
    : input(view_at(weights,
                    {rnn.directions() * rnn.gates() * rnn.hidden_size(), rnn.input_size(layer)},
                    weights.offset() + rnn.weight_count(layer))),
      state(view_after(input,
                       {rnn.directions(), rnn.gates() * rnn.hidden_size(), rnn.hidden_size()})),
      biases(view_after(state, {2, input.shape()[0]})) {}

Array RecurrentLayer::forward(const Array& x, const Array& state,
                              std::vector<LayerRecord>* records) const {
  const int64_t rows = x.shape()[0], directions = rnn_.directions(), hidden = rnn_.hidden_size();
  const Array gates = blas::gemm(x, transpose(weights_.input), x.dtype());
  Array y({rows, directions * hidden}, x.dtype(), x.device());
  std::vector<Array> operands = {weights_.biases, gates, state, y};
  if (records != nullptr) {
    operands.emplace_back(Dims{rows, directions, kept_by(rnn_.cell()), hidden}, x.dtype(),
                          x.device());
    records->push_back({x, gates, operands.back()});
  }
  Stepper stepper(rnn_, records != nullptr ? Pass::kTraining : Pass::kInference, entry(state, 0),
                  swapaxes(weights_.state, 1, 2), operands);
  for (size_t n = 0; n < steps_.size(); ++n) {
    const Turn turn = Turn::of(rnn_, steps_, n);
    stepper.multiply(turn);
    stepper.run_cell(turn);
  }
  return y;
}

Array RecurrentLayer::backward(const LayerRecord& record, const Array& gy, const Array& state,
                               const LayerWeights& gweights) const {
  const Dtype dtype = gy.dtype();
  const int64_t rows = gy.shape()[0], directions = rnn_.directions();
  const int64_t units = weights_.state.shape()[1];

  // The gradients of W x + b and, since a GRU's differ, of its R h + d.
  const int64_t sides = rnn_.cell() == Cell::kGru ? 2 : 1;
  const Array ggates({rows, sides, directions * units}, dtype, gy.device());

  // The latter for one turn. The product also reads the rows that only the other direction takes.
  const Array latest({directions, state.shape()[2], units}, dtype, gy.device());
  if (directions == 2) engine::copy("rnn", latest, 0);

  Stepper stepper(rnn_, Pass::kBackward, latest, weights_.state,
                  {gy, record.gates, record.history, state, ggates, latest});
  for (size_t n = steps_.size(); n-- > 0;) {
    const Turn turn = Turn::of(rnn_, steps_, n);
    stepper.run_cell(turn);
    stepper.multiply(turn);
  }
  stepper.run_cell({});

  const Array by_side = transpose(ggates, {1, 2, 0});
  const Array ginputs = entry(by_side, 0);
  const Array gstates = reshape(entry(by_side, sides - 1), {directions, units, rows});
  const Array previous = entry(transpose(record.history, {2, 1, 0, 3}), 0);
  engine::copy("rnn", gweights.input, blas::gemm(ginputs, record.x, dtype));
  engine::copy("rnn", gweights.state, blas::gemm(gstates, previous, dtype));
  engine::copy("rnn", gweights.biases, sum(ggates, {Dims{0}}));
  return blas::gemm(transpose(ginputs), weights_.input, dtype);
}

}  // namespace clarray::nn
