"""Convolutions, against NumPy in float64. tests/cpp checks each method by itself."""

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clarray
from clarray import nn
from convolution_reference import draw, reference
from fusion_mode import fusion

BOUNDS = {"float16": 1e-3, "float32": 1e-4, "float64": 1e-13}


def exhaustive(*values):
    return pytest.param(*values, marks=pytest.mark.exhaustive)


def passes(x, w, gy, **options):
    return [
        nn.convolution(x, w, **options).get(),
        nn.convolution_transpose(gy, w, size=x.shape[2:], **options).get(),
        nn.convolution_filter_gradient(x, gy, w.shape[2:], **options).get(),
    ]


def assert_close(actual, expected):
    assert actual.shape == expected.shape
    error = numpy.linalg.norm(actual - expected)
    assert error <= BOUNDS[actual.dtype.name] * numpy.linalg.norm(expected)


def check(x_shape, w_shape, dtype="float32", **options):
    host = draw(x_shape, w_shape, dtype, **options)
    arrays = [clarray.asarray(array) for array in host]
    results = passes(*arrays, **options)
    for actual, expected in zip(results, reference(*host, **options), strict=True):
        assert actual.dtype == dtype
        assert_close(actual, expected)
    with fusion("off"):
        numpy.testing.assert_equal(passes(*arrays, **options), results)


@pytest.mark.parametrize("dtype", ["float32", exhaustive("float16"), exhaustive("float64")])
@pytest.mark.parametrize(
    ("x_shape", "w_shape", "options"),
    [
        ((3, 6, 9, 11), (10, 3, 3, 3), {"pad": 1, "groups": 2}),
        exhaustive((16, 3, 112, 112), (64, 3, 7, 7), {"stride": 2, "pad": 3}),
        exhaustive((16, 64, 56, 56), (64, 64, 3, 3), {"pad": 1}),
        exhaustive((8, 512, 7, 7), (512, 512, 3, 3), {"pad": 1}),
        exhaustive((128, 256, 2, 2), (256, 256, 3, 3), {"pad": 1}),
        exhaustive((128, 32, 55, 55), (32, 32, 5, 5), {"pad": 2}),
        exhaustive((16, 1024, 14, 14), (256, 1024, 1, 1), {}),
        exhaustive((16, 256, 28, 28), (512, 256, 1, 1), {"stride": 2}),
        exhaustive((4, 128, 33, 33), (128, 128, 3, 3), {"pad": 2, "dilation": 2}),
        exhaustive((16, 128, 28, 28), (128, 1, 3, 3), {"pad": 1, "groups": 128}),
        exhaustive((16, 96, 29, 29), (96, 1, 5, 5), {"stride": 2, "pad": 2, "groups": 96}),
        exhaustive((16, 256, 14, 14), (256, 8, 3, 3), {"pad": 1, "groups": 32}),
        exhaustive((8, 64, 4000), (128, 64, 9), {"stride": 4, "pad": 4}),
        exhaustive((2, 16, 16, 24, 24), (32, 16, 3, 3, 3), {"pad": 1}),
    ],
    ids=str,
)
def test_layer(x_shape, w_shape, options, dtype):
    check(x_shape, w_shape, dtype, **options)


@st.composite
def layers(draw, most_channels):
    ndim = draw(st.integers(1, 3))

    def each_axis(least, most):
        return draw(st.tuples(*[st.integers(least, most)] * ndim))

    taps, pad, dilation = each_axis(1, 4), each_axis(0, 3), each_axis(1, 2)
    least = (numpy.array(taps) - 1) * dilation + 1 - 2 * numpy.array(pad)
    size = numpy.maximum(least, 1) + each_axis(0, 24 // ndim)
    batch, groups = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    channels, filters = (draw(st.integers(1, most_channels)) for _ in range(2))
    options = {"stride": each_axis(1, 3), "pad": pad, "dilation": dilation, "groups": groups}
    return (batch, groups * channels, *size.tolist()), (groups * filters, channels, *taps), options


@pytest.mark.exhaustive
@settings(max_examples=100)
@given(layers(most_channels=70))
def test_any_layer(layer):
    x_shape, w_shape, options = layer
    check(x_shape, w_shape, **options)


@pytest.mark.parametrize(
    ("x_shape", "w_shape"),
    [
        ((1, 1, 1, 2**17 + 3), (1, 1, 1, 2**17)),
        ((1, 2**17, 1, 1), (1, 2**17, 1, 1)),
        exhaustive((1, 2**14, 3, 32), (1, 2**14, 3, 3)),
    ],
    ids=str,
)
def test_a_long_sum_keeps_its_accuracy(x_shape, w_shape):
    y = nn.convolution(clarray.full(x_shape, 0.1, "f"), clarray.ones(w_shape, "f")).get()
    assert_close(y, numpy.full(y.shape, 0.1 * numpy.prod(w_shape)))


@pytest.mark.exhaustive
@pytest.mark.parametrize("outputs", [(512, 512), (2**18, 1)])
def test_the_gradient_over_a_large_image_keeps_its_accuracy(outputs):
    x = clarray.full((1, 2, outputs[0] + 2, outputs[1]), 0.1, "f")
    gw = nn.convolution_filter_gradient(x, clarray.ones((1, 2, *outputs), "f"), (3, 1), groups=2)
    assert_close(gw.get(), numpy.full(gw.shape, 0.1 * 2**18))


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_large_filters_stay_within_the_loops_that_llvmpipe_runs(dtype):
    check((1, 1, 3000, 1, 1), (1, 1, 2999, 1, 1), dtype, pad=(1499, 0, 0))
    check((1, 1, 160, 160), (1, 1, 96, 96), dtype, stride=32)


def test_any_strides_a_bias_and_out():
    x, w, gy = draw((3, 6, 9, 11), (10, 3, 3, 3), pad=1, groups=2)
    y, gx, gw = reference(x, w, gy, pad=1, groups=2)
    options = {"pad": 1, "groups": 2}

    def channels_last(array):
        return clarray.asarray(array.transpose(0, 2, 3, 1).copy()).transpose(0, 3, 1, 2)

    bias = numpy.arange(20, dtype="f")
    out = channels_last(gy)
    arguments = channels_last(x), channels_last(w), clarray.asarray(bias)[::-2]
    assert nn.convolution(*arguments, out=out, **options) is out
    assert_close(out.get(), y + bias[::-2, None, None])

    out = channels_last(x)
    arguments = channels_last(gy), channels_last(w), clarray.asarray(bias)[:6]
    nn.convolution_transpose(*arguments, out=out, **options)
    assert_close(out.get(), gx + bias[:6, None, None])

    out = channels_last(w)
    nn.convolution_filter_gradient(channels_last(x), channels_last(gy), 3, out=out, **options)
    assert_close(out.get(), gw)


def test_out_may_be_the_input():
    x, w, gy = draw((3, 6, 9, 11), (6, 3, 3, 3), pad=1, groups=2)
    array = clarray.asarray(x)
    nn.convolution(array, clarray.asarray(w), pad=1, groups=2, out=array)
    assert_close(array.get(), reference(x, w, gy, pad=1, groups=2)[0])


def test_empty_arrays():
    def ones(*shape):
        return clarray.ones(shape, "f")

    assert nn.convolution(ones(0, 2, 5), ones(3, 2, 2)).shape == (0, 3, 4)
    assert nn.convolution(ones(1, 2, 5), ones(0, 2, 2)).shape == (1, 0, 4)
    assert_array_equal(
        nn.convolution(ones(1, 0, 5), ones(3, 0, 2), ones(3)).get(), ones(1, 3, 4).get()
    )
    gw = nn.convolution_filter_gradient(ones(0, 2, 5), ones(0, 3, 4), 2)
    assert_array_equal(gw.get(), numpy.zeros((3, 2, 2)))


def test_transpose_gives_the_least_size_by_default():
    x, w = clarray.ones((0, 4, 5, 6), "f"), clarray.ones((4, 3, 3, 2), "f")
    assert nn.convolution_transpose(x, w, stride=2, pad=(1, 0), groups=2).shape == (0, 6, 9, 12)


def test_workspace_limit():
    default = nn.workspace_limit()
    try:
        nn.set_workspace_limit(1024)
        assert nn.workspace_limit() == 1024
        nn.set_workspace_limit(2**62)
        assert default < nn.workspace_limit() <= clarray.cuda.Device().mem_info[1] // 4
        with pytest.raises(ValueError, match="-1 bytes"):
            nn.set_workspace_limit(-1)
    finally:
        nn.set_workspace_limit(None)
    assert nn.workspace_limit() == default


X, W, Y = (2, 4, 6, 6), (8, 4, 3, 3), (2, 8, 4, 4)


@pytest.mark.parametrize(
    ("function", "shapes", "options", "message"),
    [
        (nn.convolution, [(2, 4), (8, 4)], {}, "one to three spatial"),
        (nn.convolution, [X, (8, 4, 3)], {}, "w needs 4 axes"),
        (nn.convolution, [X, (8, 3, 3, 3)], {}, r"\(8, 3, 3, 3\) do not go together in 1 group"),
        (nn.convolution, [X, (7, 2, 3, 3)], {"groups": 2}, "2 groups"),
        (nn.convolution, [X, W], {"groups": 0}, "groups must be positive"),
        (nn.convolution, [X, W, (4,)], {}, r"bias must have shape \(8,\)"),
        (nn.convolution, [X, W], {"dilation": 3}, "does not fit"),
        (nn.convolution, [X, W], {"stride": 0}, "stride must be from 1"),
        (nn.convolution, [X, W], {"pad": -1}, "pad must be from 0"),
        (nn.convolution, [X, W], {"pad": (1, 1, 1)}, "each of 2 spatial axes"),
        (nn.convolution, [X, W], {"pad": 2**30}, "too large"),
        (nn.convolution_transpose, [X, W], {}, "do not go together"),
        (nn.convolution_transpose, [Y, W], {"size": 7}, r"give outputs of \(5, 5\), not \(4, 4\)"),
        (nn.convolution_transpose, [Y, W], {"size": 2**40}, "size must be from 0"),
        (nn.convolution_filter_gradient, [X, Y], {"taps": 2}, "give outputs of"),
        (nn.convolution_filter_gradient, [X, (3, 8, 4, 4)], {"taps": 3}, "do not go together"),
    ],
)
def test_bad_shapes(function, shapes, options, message):
    with pytest.raises(ValueError, match=f"^{function.__name__}: .*{message}"):
        function(*(clarray.empty(shape, "f") for shape in shapes), **options)


def test_bad_dtypes():
    with pytest.raises(TypeError, match="x must be float16, float32 or float64, not int32"):
        nn.convolution(clarray.empty(X, "i"), clarray.empty(W, "i"))
    with pytest.raises(TypeError, match="w must be float32, not float16"):
        nn.convolution(clarray.empty(X, "f"), clarray.empty(W, "e"))
