"""Chainer through `clarray.cudnn`, against its NumPy path."""

import contextlib
import gc
from unittest import mock

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
from chainer_runs import (
    DEVICE,
    HOST,
    F,
    L,
    assert_close,
    assert_same_bits,
    chainer,
    noise,
    on_both,
    run,
)
from clarray import cudnn
from clarray.cuda import cudnn as libcudnn

ROWS, IMAGES = (6, 5), (2, 4, 7, 6)
exhaustive = pytest.mark.exhaustive


@contextlib.contextmanager
def calling(*names):
    """Fails unless each of those functions of the hook is called meanwhile."""
    with contextlib.ExitStack() as stack:
        spies = {}
        for name in names:
            module = cudnn if hasattr(cudnn, name) else libcudnn
            spy = mock.patch.object(module, name, wraps=getattr(module, name))
            spies[name] = stack.enter_context(spy)
        yield
    assert [name for name, spy in spies.items() if not spy.called] == []


def twice(function):
    """A function whose gradients are second ones of `function`."""

    def gradients(*inputs):
        y = function(*inputs)
        return tuple(chainer.grad([F.sum(y * y)], inputs, enable_double_backprop=True))

    return gradients


def transform(x, theta):
    return F.spatial_transformer_sampler(x, F.spatial_transformer_grid(theta, (4, 6)))


def infer(x, gamma, beta, mean, deviation):
    return F.fixed_batch_normalization(x, gamma, beta, mean, deviation * deviation + 1)


def convolve(x, w, b=None):
    return F.convolution_2d(x, w, b, stride=2, pad=1)


CONVOLUTION = ("convolution_forward", "convolution_backward_data", "convolution_backward_filter")
POOLING = ("pooling_forward", "pooling_backward")
ACTIVATION = ("activation_forward", "activation_backward")
SOFTMAX = ("softmax_forward", "softmax_backward")
BATCH_NORM = ("batch_normalization_forward_training_ex", "batch_normalization_backward")
GROUP_NORM = ("batch_normalization_forward_training", "batch_normalization_backward")
INFERENCE = ("batch_normalization_forward_inference",)
TRANSFORMER = tuple(name for name in vars(libcudnn) if name.startswith("spatialTf"))
RNN = ("rnn_forward_training", "rnn_backward_data", "rnn_backward_weights")
FILTER, CHANNELS = (3, 4, 3, 3), (4,)

# Each row: the calls that it must make, the function, and then its inputs.
FUNCTIONS = {
    "convolution": (CONVOLUTION, convolve, IMAGES, FILTER, (3,)),
    "max_pooling": (POOLING, lambda x: F.max_pooling_2d(x, 3, 2, 1), IMAGES),
    "average_pooling": (POOLING, lambda x: F.average_pooling_2d(x, 3, 2, 1), IMAGES),
    "relu": (ACTIVATION, F.relu, ROWS),
    "sigmoid": (ACTIVATION, F.sigmoid, ROWS),
    "tanh": (ACTIVATION, F.tanh, ROWS),
    "softmax": (SOFTMAX, F.softmax, ROWS),
    "log_softmax": (SOFTMAX, F.log_softmax, ROWS),
    "batch_norm": (BATCH_NORM, F.batch_normalization, IMAGES, CHANNELS, CHANNELS),
    "transformer": (TRANSFORMER, transform, IMAGES, (2, 2, 3)),
}
MORE_FUNCTIONS = {
    "clipped_relu": (ACTIVATION, lambda x: F.clipped_relu(x, 0.7), ROWS),
    "fixed_batch_norm": (INFERENCE, infer, IMAGES, *[CHANNELS] * 4),
    "transformer_transposed": (TRANSFORMER, lambda x, t: transform(x, t.T), IMAGES, (3, 2, 2)),
    "convolution_twice": (CONVOLUTION, twice(convolve), IMAGES, FILTER, (3,)),
    "convolution_3d": (CONVOLUTION, F.convolution_3d, (2, 2, 4, 3, 5), (3, 2, 2, 2, 2)),
    "convolution_4d": ((), F.convolution_nd, (2, 2, 3, 3, 3, 3), (3, 2, 2, 2, 2, 2)),
    "deconvolution": (CONVOLUTION, F.deconvolution_2d, IMAGES, (4, 3, 3, 2), (3,)),
    "max_pooling_twice": (POOLING, twice(lambda x: F.max_pooling_2d(x, 2)), IMAGES),
    "average_of_pixels": (POOLING, lambda x: F.average_pooling_nd(x, 3, 2, 1, None), IMAGES),
    "batch_norm_last": (
        BATCH_NORM,
        lambda *inputs: F.batch_normalization(*inputs, axis=(0, 1)),
        *((3, 5, 4), CHANNELS, CHANNELS),
    ),
    "group_norm": (
        GROUP_NORM,
        lambda x, *scales: F.group_normalization(x, 2, *scales),
        *(IMAGES, CHANNELS, CHANNELS),
    ),
}


@pytest.mark.parametrize(
    "name", [*FUNCTIONS, *(pytest.param(name, marks=exhaustive) for name in MORE_FUNCTIONS)]
)
def test_function(name):
    calls, function, *inputs = (FUNCTIONS | MORE_FUNCTIONS)[name]
    with chainer.using_config("use_cudnn", "always"):
        with calling(*calls):
            actual = run(DEVICE, function, inputs, "float32")
        assert_same_bits(actual, run(DEVICE, function, inputs, "float32"))
    assert_close(actual, run(HOST, function, inputs, "float32"))


def test_four_axes_stay_with_chainer():
    x = clarray.empty((1,) * 6, "float32")
    assert not F.connection.convolution_nd.ConvolutionND(4)._use_cudnn(x, x)
    assert F.connection.convolution_nd.ConvolutionND(3)._use_cudnn(x, x)


@exhaustive
def test_a_bias_of_another_dtype():
    inputs = [IMAGES, FILTER, noise(0, 3, "float16")]
    assert_close(*(run(device, F.convolution_nd, inputs, "float32") for device in (DEVICE, HOST)))


@exhaustive
def test_channels_last():
    def results(layout, axes):
        x, w, y, gy = (
            clarray.asarray(noise(n, shape, "float32").transpose(axes).copy())
            for n, shape in enumerate([IMAGES, FILTER, (2, 3, 4, 3), (2, 3, 4, 3)])
        )
        gx, gw, gamma = clarray.empty_like(x), clarray.empty_like(w), clarray.ones(4, "float32")
        geometry, layouts = ((1, 1), (2, 2), (1, 1), 1), {"d_layout": layout, "w_layout": layout}
        cudnn.convolution_forward(x, w, None, y, *geometry, **layouts)
        cudnn.convolution_backward_data(w, gy, None, gx, *geometry, **layouts)
        cudnn.convolution_backward_filter(x, gy, gw, *geometry, **layouts)
        mode = (True, libcudnn.CUDNN_BATCHNORM_SPATIAL, False, layout)
        normal, *statistics = cudnn.batch_normalization_forward_training(
            x, gamma, gamma, gamma.copy(), gamma.copy(), None, None, 1e-5, 0.9, *mode
        )
        gnormal = cudnn.batch_normalization_backward(x, gamma, gx, *statistics, 1e-5, *mode)[0]
        return [a.transpose(numpy.argsort(axes)) for a in (y, gx, gw, normal, gnormal)]

    expected = [a.get() for a in results(libcudnn.CUDNN_TENSOR_NCHW, (0, 1, 2, 3))]
    assert_close(results(libcudnn.CUDNN_TENSOR_NHWC, (0, 2, 3, 1)), expected)


def test_dropout_repeats_its_mask_only_for_gradients():
    x = chainer.Variable(clarray.ones((40, 50), "float32"))
    with mock.patch.object(clarray._core.nn, "dropout", wraps=clarray.nn.dropout) as spy:
        y, other = F.dropout(x, 0.75), F.dropout(x, 0.75)
        [gx] = chainer.grad([y], [x], [x])
    assert spy.call_count == 3
    assert set(y.array.get().ravel()) == {0, 4}
    assert_same_bits([gx.array], [y.array])
    assert (y.array.get() != other.array.get()).any()


class Sequences(chainer.Chain):
    """Runs an N-step link over three sequences, and joins all that it gives."""

    def __init__(self, rnn, order=1):
        super().__init__(rnn=rnn)
        self.order = order

    def outputs(self, x):
        states = [None] * self.rnn.n_cells
        *last, ys = self.rnn(*states, list(F.split_axis(x, [1, 4], 0)))
        return F.concat([F.flatten(part) for part in (*last, *ys)], 0)

    def forward(self, x):
        return self.outputs(x) if self.order == 1 else twice(self.outputs)(x)


def check_link(link, *calls):
    link, twin = on_both(link)
    with calling(*calls):
        actual = run(DEVICE, twin, [ROWS], "float32")
    assert_close(actual, run(HOST, link, [ROWS], "float32"))


def rnn_kinds(*by_default):
    names = [
        f"NStep{bi}{cell}" for bi in ("", "Bi") for cell in ("LSTM", "GRU", "RNNTanh", "RNNReLU")
    ]
    marks = {name: [] if name in by_default else exhaustive for name in names}
    return [pytest.param(getattr(L, name), marks=marks[name], id=name) for name in names]


@pytest.mark.parametrize("kind", rnn_kinds("NStepBiLSTM"))
def test_rnn(kind):
    check_link(Sequences(kind(2, 5, 5, 0)), *RNN)


@pytest.mark.parametrize("kind", rnn_kinds())
def test_rnn_second_gradients(kind):
    check_link(Sequences(kind(2, 5, 5, 0), order=2), *RNN)


@pytest.mark.parametrize("kind", rnn_kinds("NStepRNNTanh"))
def test_rnn_gradients_in_test_mode(kind):
    with chainer.using_config("train", False):
        check_link(Sequences(kind(2, 5, 5, 0.5)), "rnn_forward_inference")


@exhaustive
def test_rnn_masks_are_fresh_and_serve_both_kinds_of_gradient():
    _, link = on_both(Sequences(L.NStepRNNTanh(3, 5, 5, 0.5)))
    x = chainer.Variable(DEVICE.send(noise(0, ROWS, "float32")))
    y = link(x)
    assert (y.array.get() != link(x).array.get()).any()
    plain, differentiable = (
        chainer.grad([y], [x, *link.params()], [y], enable_double_backprop=again)
        for again in (False, True)
    )
    assert_close([g.array for g in differentiable], [g.array.get() for g in plain])


def on_host(*values, dtype="float32"):
    return numpy.array(values, dtype)


def descriptor_of_samples(*shape):
    lengths = on_host(*shape, dtype="int32")
    return cudnn.create_spatial_transformer_descriptor(
        libcudnn.CUDNN_SAMPLER_BILINEAR, numpy.dtype("float32"), 4, lengths.ctypes.data
    )


def test_addresses_within_arrays_and_factors():
    x, grid, y = (
        clarray.asarray(noise(n, shape, "float32"))
        for n, shape in enumerate([(3, 4, 7, 6), (3, 2, 5, 2), (3, 4, 2, 5)])
    )
    expected = y.get()
    expected[1:] = 2 * clarray.nn.grid_sample(x[1:], grid[1:]).get() - expected[1:] / 2
    alpha, beta = on_host(2), on_host(-0.5)
    libcudnn.spatialTfSamplerForward(
        *(cudnn.get_handle(), descriptor_of_samples(2, 4, 2, 5).value, alpha.ctypes.data),
        *(cudnn.create_tensor_descriptor(x[1:]).value, x[1:].data.ptr, grid[1:].data.ptr),
        *(beta.ctypes.data, cudnn.create_tensor_descriptor(y[1:]).value, y[1:].data.ptr),
    )
    assert_allclose(y.get(), expected, rtol=1e-6)


def test_bad_addresses():
    theta, grid = clarray.zeros((1, 2, 3), "float32"), clarray.zeros((1, 2, 2, 2), "float32")

    def generate(address):
        descriptor = descriptor_of_samples(1, 1, 2, 2).value
        libcudnn.spatialTfGridGeneratorForward(0, descriptor, address, grid.data.ptr)

    stale = theta.copy().data.ptr
    gc.collect()
    for address in (stale, 0, on_host(1).ctypes.data, theta.data.ptr + 24):
        with pytest.raises(ValueError, match="no living clarray array has the address"):
            generate(address)
    with pytest.raises(ValueError, match="outside"):
        generate(theta.data.ptr + 4)
    for address in (0, theta.data.ptr):
        with pytest.raises(ValueError, match="no host address"):
            cudnn.create_spatial_transformer_descriptor(0, theta.dtype, 4, address)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: cudnn.activation_forward(x, 9),
        lambda x: cudnn.activation_backward(x, x, x, 9),
        lambda x: cudnn.softmax_forward(x, 0, 9),
        lambda x: cudnn.softmax_backward(x, x, 0, 9),
        lambda x: cudnn.pooling_forward(x, x, (1,), (1,), (0,), 9),
        lambda x: cudnn.pooling_backward(x, x, x, (1,), (1,), (0,), 9),
        lambda x: cudnn.convolution_forward(x, x, None, x, (0,), (1,), (1,), 1, d_layout=9),
        lambda x: cudnn.rnn_forward_inference(None, 0, 9, x, None, x, x[0], [1]),
        lambda x: cudnn.create_rnn_descriptor(1, 1, None, 0, 9, 0, 0),
    ],
)
def test_unknown_constants(call):
    with pytest.raises(ValueError, match=r"9 is not .*CUDNN_"):
        call(clarray.zeros((1, 1, 1), "float32"))
