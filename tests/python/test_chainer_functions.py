"""Chainer's everyday functions, links and optimisers: on clarray, against Chainer's NumPy path."""

import numpy
import pytest

from chainer_runs import DEVICE, HOST, F, L, assert_close, chainer, noise, on_both, run
from samples import FLOATS

optimizers, optimizer_hooks = chainer.optimizers, chainer.optimizer_hooks

ROWS, IMAGES = (6, 5), (2, 4, 7, 6)
LABELS = numpy.array([0, 4, 2, 2, 1, 4], "int32")
SOME_IGNORED = numpy.array([0, -1, 2, 2, -1, 4], "int32")
FLAGS = numpy.arange(30, dtype="int32").reshape(ROWS) % 3 - 1
WEIGHTS = numpy.linspace(0.5, 2, 5, dtype="float32")


# Each row: the function, and then its inputs.
FUNCTIONS = {
    "get_item": (lambda x: (x[1:, ::2], x[0], x[..., -1, None]), ROWS),
    "relu": (F.relu, ROWS),
    "leaky_relu": (F.leaky_relu, ROWS),
    "clipped_relu": (lambda x: F.clipped_relu(x, 0.7), ROWS),
    "elu": (F.elu, ROWS),
    "sigmoid": (F.sigmoid, ROWS),
    "hard_sigmoid": (F.hard_sigmoid, ROWS),
    "tanh": (F.tanh, ROWS),
    "softplus": (F.softplus, ROWS),
    "softmax": (F.softmax, ROWS),
    "log_softmax": (F.log_softmax, ROWS),
    "arithmetic": (lambda x, y: (2 - x) * y / (y * y + 1) + x**2, ROWS, ROWS),
    "exp_log_sqrt": (lambda x: F.sqrt(F.log(F.exp(x) + 2)), ROWS),
    "absolute": (abs, ROWS),
    "clip": (lambda x: (F.clip(x, -0.5, 0.5), F.clip(x, None, numpy.float64(0.5))), ROWS),
    "maximum": (F.maximum, ROWS, ROWS),
    "where": (F.where, FLAGS > 0, ROWS, ROWS),
    "sum_mean_max": (lambda x: (F.sum(x, 0), F.mean(x), F.max(x, 1)), ROWS),
    "logsumexp": (lambda x: F.logsumexp(x, 1), ROWS),
    "batch_l2_norm_squared": (F.batch_l2_norm_squared, ROWS),
    "matmul": (lambda x, y: F.matmul(x, y, transb=True), ROWS, ROWS),
    "reshape_transpose": (lambda x: F.reshape(x.T, (3, -1)), ROWS),
    "concat_split": (lambda x, y: F.split_axis(F.concat((x, y)), [3], 1), ROWS, ROWS),
    "broadcast_to": (lambda x: F.broadcast_to(x, ROWS), (5,)),
    "pad_sequence": (lambda x, y: F.pad_sequence([x, y.T], 7, -1), ROWS, (5, 2)),
    "repeat": (lambda x: (F.repeat(x, True, 0), F.repeat(x, (1, 0, 2, 1, 3), 1)), ROWS),
    "masks": (lambda x, mask: x[mask], ROWS, FLAGS > 0),
    "cumsum": (lambda x: F.cumsum(x, 1), ROWS),
    "einsum": (lambda x, y: (F.einsum("ij,kj->ik", x, y), F.einsum("ii", x[1:])), ROWS, ROWS),
    "inv_det": (lambda x: (F.inv(x), F.det(x)), (3, 3)),
    "fft": (lambda real, imag: F.fft((real, imag)), (3, 4), (3, 4)),
    "normalize": (F.normalize, ROWS),
    "resize_images": (lambda x: F.resize_images(x, (9, 4)), IMAGES),
    "select_item": (F.select_item, ROWS, LABELS),
    "dropout": (lambda x, mask: F.dropout(x, mask=mask), ROWS, (FLAGS > 0) * numpy.float32(2)),
    "max_pooling_2d": (lambda x: F.max_pooling_2d(x, 3, 2, 1), IMAGES),
    "average_pooling_2d": (lambda x: F.average_pooling_2d(x, 3, 2, 1), IMAGES),
    "max_pooling_1d": (lambda x: F.max_pooling_1d(x, 2), (2, 3, 7)),
    "local_response_normalization": (lambda x: F.local_response_normalization(x, 3, 2, 1), IMAGES),
    "lstm": (F.lstm, ROWS, (6, 20)),
    "softmax_cross_entropy": (F.softmax_cross_entropy, ROWS, SOME_IGNORED),
    "softmax_cross_entropy_weighted": (
        lambda x, t, w: F.softmax_cross_entropy(x, t, class_weight=w, reduce="no"),
        *(ROWS, SOME_IGNORED, WEIGHTS),
    ),
    "sigmoid_cross_entropy": (F.sigmoid_cross_entropy, ROWS, FLAGS),
    "mean_squared_error": (F.mean_squared_error, ROWS, ROWS),
    "huber_loss": (lambda x, t: F.huber_loss(x, t, 1), ROWS, ROWS),
    "hinge": (F.hinge, ROWS, LABELS),
}
IN_OTHER_PRECISIONS = ("sigmoid", "lstm", "max_pooling_2d", "softmax_cross_entropy")


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        (name, dtype)
        for name in FUNCTIONS
        for dtype in (FLOATS if name in IN_OTHER_PRECISIONS else ["float32"])
    ],
)
def test_function(name, dtype):
    function, *inputs = FUNCTIONS[name]
    assert_close(run(DEVICE, function, inputs, dtype), run(HOST, function, inputs, dtype))


def test_accuracy():
    scores = noise(0, ROWS, "float32")
    scores[[0, 2], SOME_IGNORED[[0, 2]]] = 9
    scores[[3, 5], SOME_IGNORED[[3, 5]]] = -9
    accuracy = F.accuracy(DEVICE.send(scores), DEVICE.send(SOME_IGNORED), ignore_label=-1)
    assert accuracy.item() == 0.5


def test_classification_summary():
    inputs = noise(0, (60, 3), "float32"), numpy.arange(60, dtype="int32") % 3
    actual = F.classification_summary(*map(DEVICE.send, inputs))
    for on_device, on_host in zip(actual, F.classification_summary(*inputs), strict=True):
        numpy.testing.assert_allclose(on_device.array.get(), on_host.array, rtol=1e-6)


class TwoSteps(chainer.Chain):
    def __init__(self, cell):
        super().__init__(cell=cell)

    def forward(self, first, second):
        return self.cell(first), self.cell(second)


LINKS = {
    "Linear": (lambda: L.Linear(5, 3), ROWS),
    "Convolution2D": (lambda: L.Convolution2D(4, 3, 3, stride=2, pad=1), IMAGES),
    "Convolution2D_dilated": (lambda: L.Convolution2D(4, 6, 2, dilate=2), IMAGES),
    "Deconvolution2D": (lambda: L.Deconvolution2D(4, 3, 3, stride=2, pad=1), IMAGES),
    "Convolution1D": (lambda: L.Convolution1D(3, 4, 3, pad=1), (2, 3, 7)),
    "BatchNormalization": (lambda: L.BatchNormalization(4), IMAGES),
    "LayerNormalization": (lambda: L.LayerNormalization(5), ROWS),
    "GroupNormalization": (lambda: L.GroupNormalization(2, 4), IMAGES),
    "EmbedID": (lambda: L.EmbedID(5, 3, ignore_label=-1), SOME_IGNORED),
    "HierarchicalSoftmax": (
        lambda: L.BinaryHierarchicalSoftmax(5, ((0, 1), (2, (3, 4)))),
        *(ROWS, LABELS),
    ),
    "PReLU": (lambda: L.PReLU((5,)), ROWS),
    "LSTM": (lambda: TwoSteps(L.LSTM(5, 5)), ROWS, ROWS),
    "GRU": (lambda: TwoSteps(L.GRU(5, 5)), ROWS, ROWS),
}


@pytest.mark.parametrize("name", LINKS)
def test_link(name):
    make, *inputs = LINKS[name]
    link, twin = on_both(make())
    assert_close(run(DEVICE, twin, inputs, "float32"), run(HOST, link, inputs, "float32"))


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", FUNCTIONS | LINKS)
def test_without_the_cudnn_hook(name):
    with chainer.using_config("use_cudnn", "never"):
        if name in LINKS:
            test_link(name)
        else:
            test_function(name, "float32")


def test_batch_normalization_infers_from_its_running_statistics():
    link, twin = on_both(L.BatchNormalization(4, decay=0.5))
    for train in (True, False):
        with chainer.using_config("train", train):
            actual = run(DEVICE, twin, [IMAGES], "float32")
            expected = run(HOST, link, [IMAGES], "float32")
        assert_close(
            [*actual, twin.avg_mean, twin.avg_var], [*expected, link.avg_mean, link.avg_var]
        )


OPTIMIZERS = {
    "SGD": (lambda: optimizers.SGD(0.1),),
    "MomentumSGD": (lambda: optimizers.MomentumSGD(0.1),),
    "NesterovAG": (lambda: optimizers.NesterovAG(0.1),),
    "AdaGrad": (lambda: optimizers.AdaGrad(0.1),),
    "AdaDelta": (lambda: optimizers.AdaDelta(eps=1e-2),),
    "RMSprop": (optimizers.RMSprop,),
    "Adam": (lambda: optimizers.Adam(0.1),),
    "AdamW": (lambda: optimizers.AdamW(0.1, weight_decay_rate=0.1),),
    "AMSGrad": (lambda: optimizers.AMSGrad(0.1),),
    "AdaBound": (lambda: optimizers.AdaBound(0.1),),
    "hooks": (
        lambda: optimizers.SGD(0.1),
        optimizer_hooks.WeightDecay(0.3),
        optimizer_hooks.Lasso(0.2),
        optimizer_hooks.GradientClipping(2),
        optimizer_hooks.GradientHardClipping(-0.4, 0.4),
    ),
}


@pytest.mark.parametrize(
    ("name", "dtype"), [(name, "float32") for name in OPTIMIZERS] + [("Adam", "float16")]
)
def test_optimizer(name, dtype):
    make, *hooks = OPTIMIZERS[name]
    with chainer.using_config("dtype", numpy.dtype(dtype)):
        link, twin = on_both(L.Linear(5, 6))
    for model in (link, twin):
        optimizer = make().setup(model)
        for hook in hooks:
            optimizer.add_hook(hook)
        for step in range(3):
            for parameter in model.params():
                parameter.grad = model.device.send(noise(step, parameter.shape, dtype))
            optimizer.update()
    assert_close([twin.W.array, twin.b.array], [link.W.array, link.b.array])
