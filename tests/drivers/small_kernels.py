"""Cases that are small enough for Oclgrind. test_oclgrind.py runs them."""

import numpy
import pytest

import clarray
import convolution_reference
import layer_references
from fusion_mode import fusion
from reference import assert_same, check
from samples import needs_float64, whole_numbers


def flush_with_the_end(values):
    """Oclgrind sees only accesses beyond a buffer, and the pool rounds buffers up."""
    memory = numpy.zeros(max(512, 1 << (values.size - 1).bit_length()), values.dtype)
    memory[-values.size :] = values.ravel()
    return clarray.asarray(memory)[-values.size :].reshape(values.shape)


def check_flush(function, *operands):
    assert_same(function(clarray, *map(flush_with_the_end, operands)), function(numpy, *operands))


# Whole vectors that fill a buffer, and ragged rows. The last two take a second pass to reduce.
SHAPES = [(1, 1), (16, 32), (37, 19), (2, 17203), (2105, 2)]


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32"])
@pytest.mark.parametrize("shape", SHAPES[:4])
def test_maps(shape, dtype):
    values = whole_numbers(shape, dtype)
    check_flush(lambda xp, a: (a + a, a[::-1, ::-1] + a[0], a.T + 1), values)
    check(lambda xp, a: a + a, values)


@pytest.mark.parametrize("name", ["sum", "argmax"])
@pytest.mark.parametrize("shape", SHAPES)
def test_reductions(shape, name):
    values = whole_numbers(shape, "float32")
    for axis in (None, 0, 1):
        check_flush(lambda xp, a, axis=axis: getattr(a, name)(axis), values)
    check(lambda xp, a: getattr(a, name)(), values)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("shape", [(16, 32), (37, 19), (171, 3)])
def test_fused_kernels(shape, dtype):
    def work(xp, a):
        centred = a - a[:, :1]
        batch = [a[: n + 1] * n for n in range(3)]
        return centred.sum(0), centred, (a * a[0]).max(1), (a + a[0]) * 2, *batch

    with fusion("always"):
        check_flush(work, whole_numbers(shape, dtype))


def test_variance():
    values = whole_numbers((37, 19), "float32")
    for axis in (None, 0, 1):
        assert flush_with_the_end(values).var(axis).get() == pytest.approx(values.var(axis), 1e-5)


def test_integer_division_and_powers():
    values = whole_numbers(99, "int32")
    check_flush(lambda xp, a: (a // 4, a**3), values)


def test_gather_and_scatter():
    def move(xp, a, rows):
        taken = a[rows]
        a[rows] = taken[::-1]
        return taken, a

    check_flush(move, whole_numbers((16, 32), "float32"), whole_numbers(70, "int64") + 6)


def test_scatter_add():
    a = flush_with_the_end(numpy.zeros((4, 3), "float32"))
    a.scatter_add([3, 0, 3], 1)
    assert a[:, 2].tolist() == [1, 0, 0, 2]


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_recurrent_cells(cell):
    rnn = clarray.nn.Rnn(cell, 2, 4, bidirectional=True)
    weights = flush_with_the_end(whole_numbers(rnn.weight_count, "float32") / 16)
    x = flush_with_the_end(whole_numbers((4, 2), "float32"))
    y, *_, tape = rnn.forward_training(weights, x, [3, 1])
    assert_same(rnn.forward(weights, x, [3, 1])[0], y.get())
    gweights = tape.backward(flush_with_the_end(y.get()))[3].get()
    assert numpy.isfinite(gweights).all() and gweights.any()


def test_spatial_transformer():
    """The grid reaches a pixel beyond each side."""
    values = whole_numbers((1, 2, 3, 3), "float32")
    x, padded = flush_with_the_end(values), numpy.pad(values, [(0, 0), (0, 0), (1, 1), (1, 1)])
    grid = clarray.nn.affine_grid(2 * clarray.eye(2, 3, dtype="float32")[None], (5, 5))
    assert_same(clarray.nn.grid_sample(x, grid), padded)
    gx, ggrid = clarray.nn.grid_sample_gradient(x, grid, flush_with_the_end(padded))
    assert_same(gx, values)
    assert ggrid.get().any()


def test_bad_indices():
    a = flush_with_the_end(whole_numbers(512, "float32"))
    bad = clarray.asarray(numpy.arange(500, 600))
    for use in (lambda: a[bad], lambda: a.__setitem__(bad, 1)):
        with pytest.raises(IndexError):
            use()
            a.get()


def test_random_numbers():
    values = clarray.random.RandomState(0).rand(127, dtype="float32").get()
    assert len(set(values)) == 127


def test_products():
    """Narrower ones would all go to the reduction. test_oclgrind.py runs the C++ grid too."""
    a, b = whole_numbers((9, 17), "float32"), whole_numbers((17, 11), "float32")
    check_flush(lambda xp, a, b: (a @ b, b.T @ a.T, a @ b[:, 0]), a, b)


@pytest.mark.parametrize(
    ("x_shape", "w_shape", "options"),
    [
        ((1, 2, 5, 7), (2, 1, 3, 3), {"pad": 1, "groups": 2}),
        ((2, 8, 15, 19), (8, 1, 3, 3), {"pad": 1, "groups": 8}),
        ((2, 16, 16, 32), (16, 1, 3, 3), {"stride": 2, "pad": 1, "groups": 16}),
        ((2, 16, 8, 8), (32, 16, 3, 3), {"stride": 2, "pad": 1}),
        ((1, 32, 16, 16), (32, 32, 3, 3), {"pad": 1}),
        ((1, 32, 17, 15), (32, 32, 3, 3), {"pad": 1}),
    ],
    ids=str,
)
def test_convolutions(x_shape, w_shape, options):
    """Some arrays fill their buffers. test_oclgrind.py forces each method in C++ too."""
    host = convolution_reference.draw(x_shape, w_shape, **options)
    x, w, gy = map(flush_with_the_end, host)
    gx, gw, y = map(flush_with_the_end, host)
    clarray.nn.convolution(x, w, out=y, **options)
    clarray.nn.convolution_transpose(gy, w, out=gx, **options)
    clarray.nn.convolution_filter_gradient(x, gy, w_shape[2:], out=gw, **options)
    for pair in zip((y, gx, gw), convolution_reference.reference(*host, **options), strict=True):
        layer_references.assert_close(*pair, tolerance=1e-4)


@pytest.mark.parametrize("planes", [1, 24])
@pytest.mark.parametrize("window", [(3, 2, 1), (2, 2, 0)])
def test_pooling(window, planes):
    """The larger images have unrolled loops."""
    x = whole_numbers((1, planes, 23, 20), "float32")
    windows = layer_references.Windows(x.shape, *window, True)
    gy = whole_numbers(windows.y_shape, "float32")
    expected = *windows.max(x, gy), *windows.average(x, gy, False)
    x, gy = flush_with_the_end(x), flush_with_the_end(gy)
    actual = (
        clarray.nn.max_pool(x, *window, True),
        clarray.nn.max_pool_gradient(x, gy, *window),
        clarray.nn.average_pool(x, *window, False, True),
        clarray.nn.average_pool_gradient(x.shape, gy, *window, False),
    )
    for pair in zip(actual, expected, strict=True):
        layer_references.assert_close(*pair)


def test_batch_norm_softmax_and_dropout():
    x, gy = (layer_references.normal((3, 5, 19), seed=seed) for seed in range(2))
    gamma, beta = layer_references.normal((2, 5))
    y, _, _, gx, _, _ = layer_references.batch_norm(x, gamma, beta, gy, (0, 2), 2e-5)
    log_softmax = layer_references.log_softmax(x, 2)
    x, gy, *parameters = map(flush_with_the_end, (x, gy, gamma, beta, gamma, beta))
    result, *statistics = clarray.nn.batch_norm(x, *parameters)
    gradient, _, _ = clarray.nn.batch_norm_gradient(x, parameters[0], gy, *statistics)
    for pair in ((result, y), (gradient, gx), (clarray.nn.log_softmax(x), log_softmax)):
        layer_references.assert_close(*pair)
    assert set((clarray.nn.dropout(x, 0.5, 0) / x).get().ravel()) == {0, 2}


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_float_atomics(dtype):
    add = clarray.ElementwiseKernel("", "raw T y", "atomicAdd(&y[i % 3], 1)")
    assert add(flush_with_the_end(numpy.zeros(3, dtype)), size=2100).tolist() == [700] * 3


@needs_float64
def test_wide_atomics():
    code = "atomicAdd(&y[0], 1); atomicMax(&y[1], i)"
    kernel = clarray.ElementwiseKernel("", "raw int64 y", code)
    assert kernel(flush_with_the_end(numpy.zeros(2, "int64")), size=2100).tolist() == [2100, 2099]


def test_casts_of_float64():
    check_flush(lambda xp, a: a.astype("float32").astype("float64"), whole_numbers(99, "float64"))
