"""`nn.Rnn`, against Chainer's NumPy path in float64."""

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from chainer_runs import F, assert_near_float64, assert_same_bits, chainer, noise
from clarray import nn
from layouts import Placed
from samples import FLOATS

GATES = {"relu": 1, "tanh": 1, "gru": 3, "lstm": 4}
RAGGED = (4, 4, 3, 1, 1)
SEED, DRAW = 5, 9
exhaustive = pytest.mark.exhaustive


class Case:
    """A network with its weights, its inputs and the gradients of its outputs."""

    def __init__(
        self,
        cell,
        dtype="float32",
        sizes=RAGGED,
        batch=4,
        inputs=3,
        hidden=5,
        layers=2,
        directions=2,
    ):
        self.cell, self.sizes, self.layers, self.directions = cell, sizes, layers, directions
        self.rnn = nn.Rnn(cell, inputs, hidden, layers, directions == 2)
        self.weights = clarray.asarray(noise(0, self.rnn.weight_count, dtype) / (hidden + 1) ** 0.5)
        states = [(layers * directions, batch, hidden)] * (2 if cell == "lstm" else 1)
        x_shape, y_shape = (sum(sizes), inputs), (sum(sizes), directions * hidden)
        self.inputs = [noise(1 + n, shape, dtype) for n, shape in enumerate([x_shape, *states])]
        self.seeds = [noise(4 + n, shape, dtype) for n, shape in enumerate([y_shape, *states])]

    def parts(self, weights):
        """The matrices and the biases, for each layer and direction."""
        indices, parts = range(self.layers * self.directions), range(2 * GATES[self.cell])
        views = (self.rnn.matrix, self.rnn.bias)
        return [[[view(weights, n, part) for part in parts] for n in indices] for view in views]

    def run(self, dropout=0.0, place=clarray.asarray):
        """The outputs, and then the gradients of the inputs and of each part of the weights."""
        x, *state = map(place, self.inputs)
        *outputs, tape = self.rnn.forward_training(
            place(self.weights.get()), x, self.sizes, *state, dropout=dropout, seed=SEED, draw=DRAW
        )
        *gradients, gweights = tape.backward(*map(place, self.seeds))
        return [a for a in outputs + gradients if a is not None] + flat(self.parts(gweights))

    def layer_on_host(self, x, state, ws, bs):
        steps = F.split_axis(x, numpy.cumsum(self.sizes)[:-1], 0)
        bi = "bi" * (self.directions == 2)
        if GATES[self.cell] == 1:
            *last, ys = getattr(F, f"n_step_{bi}rnn")(1, 0, *state, ws, bs, steps, self.cell)
        else:
            *last, ys = getattr(F, f"n_step_{bi}{self.cell}")(1, 0, *state, ws, bs, steps)
        return F.concat(ys, 0), last

    def reference(self, dropout=0.0):
        def exact(array):
            return chainer.Variable(clarray.asnumpy(array).astype("float64"))

        ws, bs = ([list(map(exact, row)) for row in rows] for rows in self.parts(self.weights))
        y, *first = inputs = list(map(exact, self.inputs))
        lasts = []
        for layer in range(self.layers):
            if layer > 0 and dropout:
                kept = nn.dropout(clarray.ones(y.shape, "f"), dropout, SEED, DRAW + layer - 1) > 0
                y = y * (kept.get() / (1 - dropout))
            own = slice(layer * self.directions, (layer + 1) * self.directions)
            y, last = self.layer_on_host(y, [part[own] for part in first], ws[own], bs[own])
            lasts.append(last)
        outputs = [y, *(F.concat(parts, 0) for parts in zip(*lasts, strict=True))]
        gradients = chainer.grad(outputs, inputs + flat([ws, bs]), list(map(exact, self.seeds)))
        return [variable.array for variable in outputs + gradients]

    def check(self, dropout=0.0):
        assert_near_float64(self.run(dropout), self.reference(dropout), self.weights.dtype.name)


def flat(parts):
    return [part for rows in parts for row in rows for part in row]


@pytest.mark.parametrize("directions", [1, 2])
@pytest.mark.parametrize("cell", GATES)
def test_outputs_and_gradients(cell, directions):
    Case(cell, directions=directions).check()


@pytest.mark.both_shapes
def test_dropout_between_layers():
    Case("lstm", layers=3).check(dropout=0.4)


@exhaustive
@pytest.mark.parametrize("dtype", [dtype for dtype in FLOATS if dtype != "float32"])
@pytest.mark.parametrize("cell", GATES)
def test_other_precisions(cell, dtype):
    Case(cell, dtype).check(dropout=0.3)


@pytest.mark.parametrize(
    "sizes", [(4,), (2, 2), (1, 3, 2, 4, 1), (3, 0, 2)], ids=["one", "idle", "any_order", "gap"]
)
@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_sequences_outside_a_step_keep_their_state(cell, sizes):
    Case(cell, sizes=sizes).check()


@exhaustive
@pytest.mark.parametrize("cell", GATES)
@pytest.mark.parametrize(("hidden", "directions"), [(1, 2), (67, 2), (256, 1)])
def test_long_and_wide(cell, hidden, directions):
    sizes = (33,) * 40 + tuple(range(33, 0, -1))
    case = Case(cell, sizes=sizes, batch=33, inputs=50, hidden=hidden, directions=directions)
    case.weights /= 2  # so that ReLUs do not grow without bound
    case.check(dropout=0.2)
    assert_same_bits(case.run(0.2), case.run(0.2))


@exhaustive
def test_weights_may_be_wider_than_the_data():
    case = Case("lstm", "float16")
    case.weights = case.weights.astype("float32")
    actual, expected = case.run(), case.reference()
    assert_near_float64(actual[:6], expected[:6], "float16")
    assert_near_float64(actual[6:], expected[6:], "float32")


def test_more_units_than_one_run():
    Case("lstm", sizes=(2, 1), batch=2, hidden=67, layers=1).check()


@pytest.mark.parametrize("layout", ["offset", "transposed", "stepped"])
def test_strides_change_no_bit(layout):
    case = Case("lstm")
    assert_same_bits(case.run(0.3, lambda a: Placed(a, layout).device), case.run(0.3))


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_inference_matches_training_and_leaves_its_inputs(cell):
    case = Case(cell)
    x, *state = inputs = list(map(clarray.asarray, case.inputs))
    outputs = case.rnn.forward(case.weights, x, case.sizes, *state)[: len(inputs)]
    assert_same_bits(outputs, case.run()[: len(inputs)])
    assert_same_bits(inputs, case.inputs)


def test_what_is_absent_counts_as_zeros_and_a_tape_serves_twice():
    case = Case("lstm")
    x, gy = clarray.asarray(case.inputs[0]), clarray.asarray(case.seeds[0])
    zeros = clarray.zeros_like(case.inputs[1])
    *absent, tape = case.rnn.forward_training(case.weights, x, case.sizes)
    assert_same_bits(absent, case.rnn.forward(case.weights, x, case.sizes, zeros, zeros))
    assert_same_bits(tape.backward(gy), tape.backward(gy, zeros, zeros))


@exhaustive
def test_no_time_steps():
    case = Case("lstm", sizes=())
    y, h, c, gx, gh, gc, *gweights = case.run()
    assert (y.shape, gx.shape) == ((0, 10), (0, 3))
    assert_same_bits([h, c, gh, gc], case.inputs[1:] + case.seeds[1:])
    assert not any(part.get().any() for part in gweights)


@exhaustive
@pytest.mark.parametrize("empty", [{"inputs": 0}, {"hidden": 0}, {"batch": 0, "sizes": (0, 0)}])
def test_empty_axes(empty):
    case = Case("gru", **empty)
    y, h, gx, gh, *gweights = case.run()
    assert [a.shape for a in (gx, gh, y, h)] == [a.shape for a in case.inputs + case.seeds]
    assert all(numpy.isfinite(a.get()).all() for a in (y, h, gx, gh, *gweights))


@pytest.mark.parametrize("cell", ["relu", "lstm"])
def test_nan_stays_in_its_sequence(cell):
    case = Case(cell, sizes=(4, 4, 4))
    case.inputs[0][5, 0] = numpy.nan
    is_nan = numpy.isnan(case.run()[0].get()).reshape(3, 4, -1)
    assert_array_equal(is_nan, numpy.broadcast_to(numpy.arange(4)[:, None] == 1, is_nan.shape))


def test_parts_cover_the_weights_once():
    case = Case("gru", layers=3)
    counts = numpy.arange(case.rnn.weight_count, dtype="float32")
    found = [part.get().ravel() for part in flat(case.parts(clarray.asarray(counts)))]
    assert_array_equal(numpy.sort(numpy.concatenate(found)), counts)


def ones(*shape, dtype="float32"):
    return clarray.ones(shape, dtype)


GRU = nn.Rnn("gru", 2, 1)  # of 15 weights
BAD_CALLS = [
    (lambda: nn.Rnn("elman", 2, 3), ValueError, "'lstm', not 'elman'"),
    (lambda: nn.Rnn("gru", 2, 3, 0), ValueError, "no network of 0 layers"),
    (lambda: nn.Rnn("gru", 2, -3), ValueError, "of -3 units"),
    (lambda: nn.Rnn("gru", 2, 2**40), ValueError, "no network"),
    (lambda: GRU.matrix(ones(15), 1, 0), IndexError, "no part 0 at index 1"),
    (lambda: GRU.bias(ones(15), 0, 6), IndexError, "there are 6 parts"),
    (lambda: GRU.bias(ones(30)[::2], 0, 0), ValueError, "C-contiguous"),
    (lambda: GRU.forward(ones(14), ones(3, 2), [3]), ValueError, r"15 weights.*\(14,\)"),
    (lambda: GRU.forward(ones(15, dtype="i"), ones(3, 2), [3]), TypeError, "not int32"),
    (lambda: GRU.forward(ones(15), ones(3, 2, dtype="i"), [3]), TypeError, "x must be float16"),
    (lambda: GRU.forward(ones(15), ones(3), [3]), ValueError, r"\(rows, 2\), not \(3,\)"),
    (lambda: GRU.forward(ones(15), ones(3, 4), [3]), ValueError, r"\(rows, 2\), not \(3, 4\)"),
    (lambda: GRU.forward(ones(15), ones(3, 2), [2]), ValueError, "add up to 2"),
    (lambda: GRU.forward(ones(15), ones(3, 2), [2, 2]), ValueError, "add up to more"),
    (lambda: GRU.forward(ones(15), ones(3, 2), [-1, 4]), ValueError, "batch size of -1"),
    (lambda: GRU.forward(ones(15), ones(3, 2), [3], ones(1, 2, 1)), ValueError, "from 0 to 2"),
    (lambda: GRU.forward(ones(15), ones(3, 2), [3], ones(2, 3, 1)), ValueError, "h must have"),
    (lambda: GRU.forward(ones(15), ones(3, 2), [3], c=ones(1, 3, 1)), ValueError, "only an LSTM"),
    (lambda: GRU.forward_training(ones(15), ones(3, 2), [3], dropout=1), ValueError, "less than 1"),
    (
        lambda: GRU.forward_training(ones(15), ones(0, 2), [])[3].backward(ones(3, 1)),
        ValueError,
        r"gy must have shape \(0, 1\)",
    ),
]


@pytest.mark.parametrize(("call", "error", "message"), BAD_CALLS)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=f"^rnn: .*{message}"):
        call()
