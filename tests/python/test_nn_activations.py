"""Activations, softmax and dropout."""

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import nn
from layer_references import FLOAT64, FLOATS, assert_close, launches_of, log_softmax, normal, rarely
from layouts import Placed
from reference import quietly

CEILING = 0.7  # which float16 rounds up, and float32 down

# Each one's further arguments, its value, and its slope where it has the value y.
ACTIVATIONS = {
    "relu": ((), lambda x: numpy.maximum(x, 0), lambda x, y: x > 0),
    "clipped_relu": (
        (CEILING,),
        lambda x: x.clip(0, CEILING),
        lambda x, y: (x > 0) & (x < CEILING),
    ),
    "sigmoid": ((), lambda x: 1 / (1 + numpy.exp(-x)), lambda x, y: y * (1 - y)),
    "tanh": ((), numpy.tanh, lambda x, y: 1 - y * y),
}


@pytest.mark.parametrize("dtype", [rarely("float16"), "float32", FLOAT64])
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations(name, dtype):
    extra, value, slope = ACTIVATIONS[name]
    for x in (
        normal(200, dtype),
        numpy.array([0, 1e3, -1e3, numpy.inf, -numpy.inf, numpy.nan], dtype),
    ):
        gy = normal(x.shape, dtype, seed=1)
        y = getattr(nn, name)(clarray.asarray(x), *extra)
        gx = getattr(nn, f"{name}_gradient")(y, clarray.asarray(gy), *extra)
        with quietly():
            assert_close(y, value(x.astype(float)), dtype)
            assert_close(
                gx, slope(x.astype(float), y.get().astype(float)) * gy.astype(float), dtype
            )


def check_softmax(x, axis, layout="contiguous"):
    dtype = x.dtype
    x, gy = Placed(x, layout), Placed(normal(x.shape, dtype, seed=1), layout)
    expected, g = log_softmax(x.host, axis), gy.host.astype(float)

    y = nn.softmax(x.device, axis)
    assert_close(y, numpy.exp(expected), dtype)
    p = y.get().astype(float)
    gx = p * (g - (g * p).sum(axis, keepdims=True))
    assert_close(nn.softmax_gradient(y, gy.device, axis), gx, dtype)

    y = nn.log_softmax(x.device, axis)
    assert_close(y, expected, dtype)
    gx = g - numpy.exp(y.get().astype(float)) * g.sum(axis, keepdims=True)
    assert_close(nn.log_softmax_gradient(y, gy.device, axis), gx, dtype)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((7, 40), 1),
        ((2, 300_000), -1),
        rarely((5, 10, 3, 7), 1),
        rarely((3000, 20), 0),
        rarely((9, 3), 1),
    ],
)
def test_softmax(shape, axis):
    check_softmax(normal(shape) * 3 + 1000, axis)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("layout", ["contiguous", "transposed", "stepped"])
def test_softmax_in_any_dtype_and_layout(dtype, layout):
    check_softmax(normal((7, 40), dtype), 1, layout)


def test_softmax_of_extremes():
    x = normal((7, 4000))
    x[0, :3990] = x[1, ::2] = x[2] = -numpy.inf
    x[3, 5], x[4, 5] = numpy.nan, numpy.inf
    x[5] = numpy.finfo("float32").min
    x[6] = numpy.linspace(-200, 200, 4000)
    check_softmax(x, 1)


def test_softmax_of_nothing():
    for shape in [(0, 40), (7, 0)]:
        y = nn.softmax(clarray.empty(shape, "float32"))
        assert y.get().shape == nn.softmax_gradient(y, y).get().shape == shape


@pytest.mark.exhaustive
def test_softmax_takes_two_kernels_with_its_neighbours():
    x = clarray.asarray(normal((7, 40)))
    assert launches_of(lambda: [nn.softmax(x * 2) + 1]) == ["multiply+softmax", "softmax+add"]


def philox(key, counters, draw):
    """Four words for each counter, from the paper's description."""
    low = numpy.uint64(2**32 - 1)
    x, y = counters & low, counters >> 32
    z, w = (numpy.full_like(counters, word) for word in (draw % 2**32, draw >> 32))
    for turn in range(10):
        key0, key1 = (key + turn * 0x9E3779B9) % 2**32, ((key >> 32) + turn * 0xBB67AE85) % 2**32
        first, second = z * 0xCD9E8D57, x * 0xD2511F53
        x, y, z, w = first >> 32 ^ y ^ key0, first & low, second >> 32 ^ w ^ key1, second & low
    return numpy.stack([x, y, z, w], 1).ravel()


@pytest.mark.parametrize(
    ("dtype", "layout"),
    [("float32", "contiguous"), ("float16", "transposed"), rarely("float32", "reversed")],
)
def test_the_mask_of_dropout_follows_the_seed_and_the_position(dtype, layout):
    x, seed, draw = Placed(normal((37, 19), dtype), layout), 2**63 + 12345, 2**40 + 7
    words = philox(seed, numpy.arange(176, dtype="uint64"), draw)[:703].reshape(37, 19)
    expected = x.host.astype("float32") * (words >= int(0.3 * 2**32)) * numpy.float32(1 / 0.7)
    assert_array_equal(
        nn.dropout(x.device, 0.3, seed, draw).get(), expected.astype(dtype), strict=True
    )


@pytest.mark.parametrize("dtype", ["float32", FLOAT64])
@pytest.mark.parametrize("ratio", [0, 0.1, 0.5, 1])
def test_dropout_drops_its_share_independently(ratio, dtype):
    ones = clarray.ones(100_000, dtype)
    first, second, third = (nn.dropout(ones, ratio, *key).get() for key in [(1, 0), (1, 1), (2, 0)])
    assert set(first) <= {0, ones.dtype.type(1 / (1 - ratio) if ratio < 1 else 0)}
    assert (first == 0).mean() == pytest.approx(ratio, abs=0.02 * (ratio * (1 - ratio)) ** 0.5)
    for other in (second, third, numpy.roll(first, 1)):
        assert ((first == 0) & (other == 0)).mean() == pytest.approx(ratio**2, abs=0.008)


@pytest.mark.exhaustive
def test_dropout_joins_an_activation():
    x = clarray.asarray(normal((7, 40)))
    assert launches_of(lambda: [nn.dropout(nn.sigmoid(x), 0.5, 1)]) == ["sigmoid+dropout"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: nn.relu(x.view("int32")), TypeError, "relu: x must be float16"),
        (
            lambda x: nn.tanh_gradient(x, x[0]),
            ValueError,
            r"gy must have shape \(2, 3\), not \(3,\)",
        ),
        (lambda x: nn.relu_gradient(x, x.view("int32")), TypeError, "gy must be float32"),
        (lambda x: nn.clipped_relu(x, -1), ValueError, "ceiling must be 0 or more"),
        (lambda x: nn.softmax(x, 2), IndexError, "axis 2"),
        (lambda x: nn.log_softmax_gradient(x, x.T), ValueError, "gy must have shape"),
        (lambda x: nn.dropout(x, numpy.nan, 0), ValueError, "ratio must be from 0 to 1"),
        (lambda x: nn.dropout(x.view("int32"), 0.5, 0), TypeError, "dropout: x must be float16"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(clarray.empty((2, 3), "float32"))
