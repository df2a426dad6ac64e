// Recurrent networks and the spatial transformer.
#include "clarray/error.h"
#include "clarray/nn/recurrent.h"
#include "clarray/nn/spatial_transformer.h"
#include "convert.h"
#include "module.h"

namespace clarray::python {
namespace {

using namespace pybind11::literals;
using nn::Rnn;
using MaybeArray = const std::optional<Array>&;

nn::Cell to_cell(const std::string& name) {
  if (name == "relu") return nn::Cell::kRelu;
  if (name == "tanh") return nn::Cell::kTanh;
  if (name == "gru") return nn::Cell::kGru;
  if (name == "lstm") return nn::Cell::kLstm;
  throw ValueError("rnn: the cell must be 'relu', 'tanh', 'gru' or 'lstm', not '" + name + "'");
}

std::vector<int64_t> to_sizes(const std::vector<Integer>& sizes) {
  return {sizes.begin(), sizes.end()};
}

void bind_rnn(py::module_& nn) {
  py::class_<nn::RnnTape>(nn, "RnnTape",
                          "What the gradients need from `Rnn.forward_training`. It shares `x` and "
                          "the weights, which must not change meanwhile.")
      .def(
          "backward",
          [](const nn::RnnTape& tape, const Array& gy, MaybeArray gh, MaybeArray gc) {
            const nn::RnnGradients g = tape.backward(gy, {gh, gc});
            return py::make_tuple(g.x, g.state.h, g.state.c, g.weights);
          },
          "gy"_a, "gh"_a = py::none(), "gc"_a = py::none(),
          "The gradients (gx, gh, gc, gweights), from those of `y` and of the last state.");

  py::class_<Rnn>(nn, "Rnn",
                  "The sizes of a stack of recurrent layers, whose cell is 'relu', 'tanh', 'gru' "
                  "or 'lstm'.\n\nIts weights are one array of `weight_count` elements.")
      .def(py::init([](const std::string& cell, Integer input_size, Integer hidden_size,
                       Integer layers, bool bidirectional) {
             return Rnn(to_cell(cell), input_size, hidden_size, layers, bidirectional);
           }),
           "cell"_a, "input_size"_a, "hidden_size"_a, "layers"_a = 1, "bidirectional"_a = false)
      .def_property_readonly("gates", &Rnn::gates)
      .def_property_readonly("weight_count", [](const Rnn& rnn) { return rnn.weight_count(); })
      .def(
          "matrix",
          [](const Rnn& rnn, Held weights, Integer index, Integer part) {
            return weights.derive(rnn.matrix(*weights, index, part));
          },
          "weights"_a, "index"_a, "part"_a,
          "A view of one gate's matrix in the weights, or in their gradient.\n\n`index` is layer * "
          "directions + direction. `part` counts the gates for the input, and then for the state: "
          "r, z, n in a GRU, and i, f, g, o in an LSTM.")
      .def(
          "bias",
          [](const Rnn& rnn, Held weights, Integer index, Integer part) {
            return weights.derive(rnn.bias(*weights, index, part));
          },
          "weights"_a, "index"_a, "part"_a, "A view of the bias that goes with that `matrix`.")
      .def(
          "forward",
          [](const Rnn& rnn, const Array& weights, const Array& x,
             const std::vector<Integer>& batch_sizes, MaybeArray h, MaybeArray c) {
            const nn::RnnResult result = rnn.forward(weights, x, to_sizes(batch_sizes), {h, c});
            return py::make_tuple(result.y, result.state.h, result.state.c);
          },
          "weights"_a, "x"_a, "batch_sizes"_a, "h"_a = py::none(), "c"_a = py::none(),
          "Returns (y, h, c), where only an LSTM has a `c`.\n\nTime step t is the next "
          "batch_sizes[t] rows of `x`, which belong to the first sequences. States are (layers * "
          "directions, batch, hidden_size), and start as zeros if not given.")
      .def(
          "forward_training",
          [](const Rnn& rnn, const Array& weights, const Array& x,
             const std::vector<Integer>& batch_sizes, MaybeArray h, MaybeArray c, double dropout,
             uint64_t seed, uint64_t draw) {
            const nn::RnnResult result = rnn.forward_training(weights, x, to_sizes(batch_sizes),
                                                              {h, c}, {dropout, seed, draw});
            return py::make_tuple(result.y, result.state.h, result.state.c, result.tape);
          },
          "weights"_a, "x"_a, "batch_sizes"_a, "h"_a = py::none(), "c"_a = py::none(),
          "dropout"_a = 0.0, "seed"_a = 0, "draw"_a = 0,
          "As `forward`, but returns (y, h, c, tape).\n\nLayer n above the first takes "
          "`nn.dropout(input, dropout, seed, draw + n - 1)`.");
}

void bind_spatial_transformer(py::module_& nn) {
  nn.def("affine_grid", nn::affine_grid, "theta"_a, "size"_a,
         "A grid (batch, rows, columns, 2) of theta @ (across, down, 1), for `size` = (rows, "
         "columns) points from -1 to 1. `theta` is (batch, 2, 3).");
  nn.def("affine_grid_gradient", nn::affine_grid_gradient, "ggrid"_a,
         "The gradient of `theta`, from that of its grid.");
  nn.def("grid_sample", nn::grid_sample, "x"_a, "grid"_a,
         "Bilinear samples of images (batch, channels, height, width), which are zero all "
         "round.\n\n`grid` gives each point's place across and then down, from -1 at the centre of "
         "the first pixel to 1 at that of the last.");
  nn.def(
      "grid_sample_gradient",
      [](const Array& x, const Array& grid, const Array& gy) {
        const nn::GridSampleGradients g = nn::grid_sample_gradient(x, grid, gy);
        return py::make_tuple(g.x, g.grid);
      },
      "x"_a, "grid"_a, "gy"_a, "The gradients (gx, ggrid).");
}

}  // namespace

void bind_recurrent(py::module_& nn) {
  bind_rnn(nn);
  bind_spatial_transformer(nn);
}

}  // namespace clarray::python
