import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import nn
from layer_references import FLOAT64, Windows, assert_close, launches_of, normal, rarely
from layouts import Placed
from samples import DEVICE

# Elements that repay a kernel for one window alone.
UNROLLED_SIZE = min(DEVICE["compute_units"], 8) * 200_000


def tied(shape, dtype="float32"):
    """Few distinct values, as after a ReLU, some of them below the zeros that padding is not."""
    return normal(shape).round().astype(dtype)


def check(x, size, stride, pad, cover_all=False, layout="contiguous", counts=(True, False)):
    windows = Windows(x.shape, size, stride, pad, cover_all)
    x, gy = Placed(x, layout), Placed(normal(windows.y_shape, x.dtype, seed=1), layout)
    dtype, window = x.host.dtype, (size, stride, pad)

    y, gx = windows.max(x.host, gy.host)
    assert_array_equal(
        nn.max_pool(x.device, *window, cover_all).get(), y.astype(dtype), strict=True
    )
    assert_close(nn.max_pool_gradient(x.device, gy.device, *window), gx, dtype)
    for count_pad in counts:
        y, gx = windows.average(x.host, gy.host, count_pad)
        assert_close(nn.average_pool(x.device, *window, count_pad, cover_all), y, dtype)
        assert_close(nn.average_pool_gradient(gx.shape, gy.device, *window, count_pad), gx, dtype)


def check_random_window(random, ndim, least_size=0):
    """Among them are strides beyond the size, and windows of nothing but padding."""
    limits = [[1], [1], [0], [0]], [[5 if ndim < 3 else 4], [5], [4], [9]]
    size, stride, pad, spare = random.integers(*limits, (4, ndim))
    lengths = (numpy.maximum(size - 2 * pad, 1) + spare).tolist()
    shape = (2, 3 + int(least_size * stride.prod() // numpy.prod(lengths)) // 2, *lengths)
    check(tied(shape), size.tolist(), stride.tolist(), pad.tolist(), bool(random.integers(2)))


@pytest.mark.parametrize("ndim", [rarely(1), 2, rarely(3)])
def test_random_windows(ndim):
    random = numpy.random.default_rng(ndim)
    for _ in range(60):
        check_random_window(random, ndim)


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(9))
def test_random_windows_in_unrolled_loops(seed):
    check_random_window(numpy.random.default_rng(seed), 1 + seed % 3, UNROLLED_SIZE // 4)


@pytest.mark.parametrize("dtype", ["float16", FLOAT64])
def test_dtypes(dtype):
    check(tied((2, 3, 9, 8), dtype), 3, 2, 1, counts=[])


@pytest.mark.parametrize(
    "layout", [rarely("offset"), "transposed", rarely("reversed"), rarely("broadcast")]
)
def test_layouts(layout):
    check(tied((2, 3, 9, 8)), 3, 2, 1, layout=layout, counts=[True])


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    ("lengths", "window", "dtype"),
    [
        ((112, 112), (3, 2, 0, True), "float32"),
        rarely((112, 112), (3, 2, 1, False), "float32"),
        rarely((112, 112), (2, 2, 0, False), "float32"),
        rarely((112, 112), (2, 2, 0, False), "float16"),
        rarely((111, 110), (3, 1, 1, False), "float16"),
        rarely((113, 111), (2, 2, 1, True), "float32"),
        rarely((12544,), (5, 3, 2, True), "float32"),
        rarely((16, 28, 28), (3, 2, 1, True), "float32"),
    ],
)
def test_images_that_are_large_enough_for_unrolled_loops(lengths, window, dtype):
    planes = UNROLLED_SIZE // int(numpy.prod(lengths)) // 2
    check(tied((2, planes, *lengths), dtype), *window, counts=[dtype == "float32"])


@pytest.mark.parametrize(
    ("size", "stride", "pad", "layout"),
    [
        ((20, 19), 1, 0, "contiguous"),
        rarely((20, 19), 1, 0, "stepped"),
        rarely((9, 8), (4, 5), 0, "reversed"),
        rarely((17, 17), 1, 0, "contiguous"),
        rarely((36, 35), 2, 9, "contiguous"),
    ],
)
def test_large_windows(size, stride, pad, layout):
    check(tied((2, 3, 20, 19)), size, stride, pad, layout=layout, counts=[True])


@pytest.mark.exhaustive
def test_a_long_window_stays_within_the_loops_that_llvmpipe_runs():
    check(tied((1, 1, 2048, 1, 1), "float16"), (1599, 1, 1), 1, (799, 0, 0), counts=[True])


@pytest.mark.exhaustive
@pytest.mark.parametrize("pad", [0, 1])
def test_a_huge_window_keeps_its_accuracy_and_takes_linear_time(pad):
    """Each of the million inputs lies in a few windows, of a million taps each."""
    x = clarray.full((1, 1, 1001, 1001), 0.1, "float32")
    y = nn.average_pool(x, 1000, 1, pad, count_pad=False)
    assert_close(y, numpy.full(y.shape, 0.1), tolerance=1e-4)
    gx = nn.max_pool_gradient(x, clarray.ones_like(y), 1000, 1, pad)
    assert float(gx.sum()) == float(gx[..., :3, :3].sum()) == y.size


@pytest.mark.parametrize("window", [(2, 2, 0), (3, 2, 1)])
def test_nan_and_infinities(window):
    values = numpy.array([numpy.nan, numpy.inf, -numpy.inf, -numpy.inf, -numpy.inf, 1], "float32")
    check(numpy.random.default_rng(0).choice(values, (4, 4, 8, 8)), *window)


def test_an_infinite_gradient_reaches_only_the_winner():
    x = clarray.arange(9, dtype="float32").reshape(1, 1, 3, 3)
    gx = nn.max_pool_gradient(x, clarray.full((1, 1, 1, 1), numpy.inf, "float32"), 2, 2)
    assert gx.ravel().tolist() == [0, 0, 0, 0, numpy.inf, 0, 0, 0, 0]


@pytest.mark.parametrize(("length", "outputs"), [(8, 3), (8, 4), (2, 1)])
def test_the_shape_of_out_implies_cover_all(length, outputs):
    x = tied((2, 3, length, length))
    out = Placed(numpy.zeros((2, 3, outputs, outputs), "float32"), "offset")
    assert nn.max_pool(clarray.asarray(x), 3, 2, out=out.device) is out.device
    assert_array_equal(out.read(), Windows(x.shape, 3, 2, 0, outputs != 3).gather(x, -9).max(0))


def test_out_may_be_the_input():
    x = tied((2, 3, 6, 6))
    y = clarray.asarray(x)
    nn.max_pool(y, 3, 1, 1, out=y)
    assert_array_equal(y.get(), Windows(x.shape, 3, 1, 1, False).gather(x, -9).max(0))


@pytest.mark.parametrize("size", [2, 4])
def test_an_empty_batch(size):
    x = clarray.empty((0, 3, 4, 4), "float32")
    y = nn.max_pool(x, size)
    assert y.shape == nn.average_pool(x, size).shape == (0, 3, 4 // size, 4 // size)
    assert nn.max_pool_gradient(x, y, size).shape == x.shape
    assert nn.average_pool_gradient(x.shape, y, size).shape == x.shape


def test_the_gradient_of_a_relu_joins_that_of_the_pooling():
    x, gy = clarray.asarray(tied((2, 3, 8, 8))), clarray.asarray(normal((2, 3, 4, 4)))
    launches = launches_of(lambda: [nn.relu_gradient(x, nn.max_pool_gradient(x, gy, 2))])
    assert launches == ["max_pool_gradient+relu_gradient"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: nn.max_pool(x[0, 0], 2), ValueError, r"max_pool: x needs .* \(6, 6\)"),
        (lambda x: nn.max_pool(x.view("int32"), 2), TypeError, "x must be float16"),
        (lambda x: nn.max_pool(x[..., :0], 2, 1, 1), ValueError, "images in x.* are empty"),
        (lambda x: nn.max_pool(x, 7), ValueError, "does not fit"),
        (lambda x: nn.max_pool(x, 0), ValueError, "size must be from 1"),
        (lambda x: nn.max_pool(x, (2, 2, 2)), ValueError, "each of 2 spatial axes"),
        (lambda x: nn.max_pool(x, 2, 0, out=x), ValueError, "stride must be from 1"),
        (lambda x: nn.average_pool(x, 2, 2, -1), ValueError, "pad must be from 0"),
        (lambda x: nn.average_pool(x, 2, out=x), ValueError, r"out must have shape \(2, 3, 3, 3\)"),
        (lambda x: nn.max_pool(x, 1, out=x.view("int32")), TypeError, "out must be float32"),
        (lambda x: nn.max_pool_gradient(x, x[0], 1), ValueError, "gy must have shape"),
        (lambda x: nn.average_pool_gradient((2, 3, 9, 9), x, 2), ValueError, "gy must have shape"),
        (lambda x: nn.average_pool_gradient((2, 3, -6, 6), x, 1), ValueError, "negative"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(clarray.empty((2, 3, 6, 6), "float32"))
