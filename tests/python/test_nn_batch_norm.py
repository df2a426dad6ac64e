import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import nn
from layer_references import assert_close, batch_norm, launches_of, normal, rarely
from layouts import Placed
from samples import needs_float64

EPS, DECAY = 1e-3, 0.75


def check(x, axes, dtype="float32", layout="contiguous", keepdims=False, eps=EPS):
    """`dtype` is the parameters'."""
    shape = x.sum(axes, keepdims=keepdims).shape
    computed = numpy.result_type(x.dtype, dtype, "float32")
    x, gy = Placed(x, layout), Placed(normal(x.shape, x.dtype, 1) + 1, layout)
    gamma, beta, old_mean, old_var = (normal(shape, dtype, seed) for seed in range(2, 6))
    y, mean, var, *gradients = batch_norm(x.host, gamma, beta, gy.host, axes, eps)

    gamma, beta, *running = map(clarray.asarray, (gamma, beta, old_mean, old_var))
    results = nn.batch_norm(x.device, gamma, beta, *running, eps, DECAY, axes)
    terms = x.host.size // gamma.size
    assert_close(results[0], y, x.host.dtype)
    assert_close(results[1], mean, computed)
    assert_close(results[2], (var + eps) ** -0.5, computed)
    assert_close(running[0], DECAY * old_mean.astype(float) + (1 - DECAY) * mean)
    unbiased = var * terms / max(terms - 1, 1)
    assert_close(running[1], DECAY * old_var.astype(float) + (1 - DECAY) * unbiased)

    results = nn.batch_norm_gradient(x.device, gamma, gy.device, *results[1:], axes)
    for triple in zip(results, gradients, (x.host.dtype, dtype, dtype), strict=True):
        assert_close(*triple)


@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((4, 3, 6, 8), (0, 2, 3)),
        rarely((9, 20), (0,)),
        ((3, 5, 7, 20), (0, 1, 2)),
        ((16, 3, 48, 48), (0, 2, 3)),
        rarely((4, 5, 7, 7), (0, -2, -1)),
        rarely((1, 6, 50, 1), (0, 2, 3)),
        rarely((6, 3, 4, 5), (0,)),
        rarely((6, 3, 4, 5), (3, 1)),
        rarely((6, 3), (0, 1)),
        rarely((1, 20), (0,)),
    ],
)
def test_axes(shape, axes):
    check(normal(shape) * 3 + 2, axes)


def test_parameters_may_keep_the_reduced_axes():
    check(normal((4, 3, 6, 8)), (0, 2, 3), keepdims=True)


@pytest.mark.parametrize(
    ("images", "parameters"),
    [
        ("float16", "float32"),
        rarely("float16", "float16"),
        rarely("float32", "float16"),
        pytest.param("float64", "float64", marks=[needs_float64, pytest.mark.exhaustive]),
        pytest.param("float16", "float64", marks=[needs_float64, pytest.mark.exhaustive]),
    ],
)
def test_dtypes(images, parameters):
    """The squares are beyond float16."""
    check(normal((4, 3, 6, 8), images) * 100, (0, 2, 3), parameters)


@pytest.mark.exhaustive
@pytest.mark.parametrize("layout", ["offset", "transposed", "stepped", "reversed", "broadcast"])
def test_layouts(layout):
    check(normal((4, 3, 6, 8)), (0, 2, 3), layout=layout)


def test_a_large_mean_with_a_small_spread():
    """Rounding the mean to float32 would alone put y out by a few hundredths."""
    check(normal((16, 3, 48, 48)) / 100 + 10_000, (0, 2, 3), eps=1e-8)


def test_nan_stays_in_its_channel():
    x = normal((4, 3, 6, 8))
    x[1, 1, 2, 3] = numpy.nan
    y, _, _ = nn.batch_norm(clarray.asarray(x), *clarray.ones((2, 3), "float32"))
    assert numpy.isnan(y.get()).mean((0, 2, 3)).tolist() == [0, 1, 0]


def test_fixed_statistics():
    x, gy = normal((4, 3, 6, 8)), normal((4, 3, 6, 8), seed=1)
    parameters = abs(normal((4, 3), seed=2))
    gamma, beta, mean, var = parameters.astype(float)[..., None, None]
    x_hat = (x - mean) / numpy.sqrt(var + EPS)
    expected = (
        gy * gamma / numpy.sqrt(var + EPS),
        (gy * x_hat).sum((0, 2, 3)),
        gy.sum((0, 2, 3), float),
    )
    y = x_hat * gamma + beta

    x, gy, gamma, beta, mean, var = map(clarray.asarray, (x, gy, *parameters))
    assert_close(nn.fixed_batch_norm(x, gamma, beta, mean, var, EPS), y, "float32")
    for pair in zip(
        nn.fixed_batch_norm_gradient(x, gamma, gy, mean, var, EPS), expected, strict=True
    ):
        assert_close(*pair, "float32")


def test_a_decay_of_one_writes_nothing():
    """Chainer's group normalisation passes one array as beta and as both running statistics."""
    x, gamma, beta = (
        clarray.full((4, 3, 6, 8), numpy.nan, "float32"),
        *clarray.ones((2, 3), "float32"),
    )
    nn.batch_norm(x, gamma, beta, beta, beta, decay=1)
    assert beta.tolist() == [1, 1, 1]


def test_an_empty_batch_changes_nothing():
    x, parameters = clarray.empty((0, 3, 6, 8), "float32"), clarray.ones((4, 3), "float32")
    y, mean, inv_std = nn.batch_norm(x, *parameters)
    gx, ggamma, gbeta = nn.batch_norm_gradient(x, parameters[0], x, mean, inv_std)
    assert y.shape == gx.shape == x.shape
    assert ggamma.tolist() == gbeta.tolist() == [0, 0, 0]
    assert_array_equal(parameters.get(), 1)


@pytest.mark.exhaustive
def test_parameters_that_are_computed_just_before_and_overwritten_just_after():
    """With one sample, they have the images' shape, but must not join the reduction."""
    x = clarray.asarray(normal((1, 20)))

    def work():
        beta = x + 1
        y, _, _ = nn.batch_norm(x, beta, beta, axis=0)
        beta.fill(0)
        return [y]

    launches_of(work)
    assert_array_equal(work()[0].get(), x.get() + 1)


def test_a_residual_block_takes_two_kernels_each_way():
    x, shortcut, gy = (clarray.asarray(normal((4, 3, 6, 16), seed=seed)) for seed in range(3))
    gamma, beta = clarray.asarray(normal((2, 3)))

    def work():
        y, mean, inv_std = nn.batch_norm(x, gamma, beta)
        y = nn.relu(y + shortcut)
        clarray.flush()
        return y, *nn.batch_norm_gradient(x, gamma, nn.relu_gradient(y, gy), mean, inv_std)

    assert launches_of(work) == [
        "batch_norm",
        "batch_norm+add+maximum",
        "relu_gradient+batch_norm_gradient",
        "batch_norm_gradient",
    ]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda x, p: nn.batch_norm(x, p[0, 1:], p[1]),
            ValueError,
            r"gamma must have shape \(3,\)",
        ),
        (lambda x, p: nn.batch_norm(x, p[0], p[1, 1:], *p[2:]), ValueError, "beta must have shape"),
        (
            lambda x, p: nn.batch_norm(x, *p[:3], p[3, 1:]),
            ValueError,
            "running_var must have shape",
        ),
        (lambda x, p: nn.batch_norm(x, *p[:3]), ValueError, "both running_mean and running_var"),
        (lambda x, p: nn.batch_norm(x, *p[:3], p[2]), ValueError, "arrays of their own"),
        (lambda x, p: nn.batch_norm(x, *p, decay=1.5), ValueError, "decay must be from 0 to 1"),
        (lambda x, p: nn.batch_norm(x, *p, eps=-1), ValueError, "eps must be 0 or more"),
        (lambda x, p: nn.batch_norm(x, *p, axis=(0, 4)), IndexError, "axis 4"),
        (lambda x, p: nn.batch_norm(x, *p, axis=(0, 0)), ValueError, "batch_norm"),
        (lambda x, p: nn.batch_norm(x.view("int32"), *p), TypeError, "x must be float16"),
        (lambda x, p: nn.fixed_batch_norm(x, *p[:3], p[3].view("int32")), TypeError, "var must be"),
        (lambda x, p: nn.batch_norm_gradient(x, p[0], x[1:], *p[2:]), ValueError, "gy must have"),
    ],
)
def test_bad_input_changes_nothing(call, error, message):
    parameters = clarray.ones((4, 3), "float32")
    with pytest.raises(error, match=message):
        call(clarray.zeros((4, 3, 6, 8), "float32"), parameters)
    assert_array_equal(parameters.get(), 1)
