"""A class label or an embedding's id that is out of range raises IndexError, and harms nothing."""

import numpy
import pytest

import clarray
from chainer_runs import DEVICE, HOST, F, L, assert_close, chainer, noise, run
from fusion_mode import fusion

ROWS, CLASSES = 4, 5


def negative_sampling(x, t):
    link = L.NegativeSampling(CLASSES, [1] * CLASSES, 2).to_device(DEVICE)
    return link(x, t)


def hierarchical_softmax(x, t):
    return L.BinaryHierarchicalSoftmax(CLASSES, ((0, 1), (2, (3, 4)))).to_device(DEVICE)(x, t)


def ctc(x, t):
    return F.connectionist_temporal_classification([x, x], t[:, None], 0)


USES = {
    "softmax_cross_entropy": F.softmax_cross_entropy,
    "unreduced": lambda x, t: F.softmax_cross_entropy(x, t, reduce="no"),
    "twice_differentiable": lambda x, t: F.softmax_cross_entropy(x, t, enable_double_backprop=True),
    "for_each_pixel": lambda x, t: F.softmax_cross_entropy(x.reshape(2, -1, 2), t.reshape(2, 2)),
    "select_item": F.select_item,
    "hinge": F.hinge,
    "embed_id": lambda x, t: F.embed_id(t, x.T),
    "embed_id_ignoring": lambda x, t: F.embed_id(t, x.T, ignore_label=-1),
    "negative_sampling": negative_sampling,
    "hierarchical_softmax": hierarchical_softmax,
    "ctc": ctc,
}
EVERYDAY = ("softmax_cross_entropy", "select_item")


@pytest.mark.parametrize(
    "name",
    [pytest.param(it, marks=() if it in EVERYDAY else pytest.mark.exhaustive) for it in USES],
)
@fusion("off")
def test_a_label_out_of_range_raises_and_leaves_other_arrays_alone(name):
    scores = noise(0, (ROWS, CLASSES), "float32")
    x = chainer.Variable(DEVICE.send(scores))
    neighbours = [clarray.full(ROWS * CLASSES, 7, "float32") for _ in range(8)][::2]
    for label in CLASSES, -CLASSES - 1, 2**31 - 1, 2**32 // CLASSES + 1:
        t = DEVICE.send(numpy.array([1, label, 3, 2], "int32"))
        with pytest.raises(IndexError, match="out of bounds"):
            F.sum(USES[name](x, t)).backward()
            clarray.cuda.Device().synchronize()
    assert (x.array.get() == scores).all()
    assert all((neighbour.get() == 7).all() for neighbour in neighbours)


@pytest.mark.parametrize("label", [CLASSES, -2])
@fusion("off")
def test_until_the_error_is_raised_the_sample_is_ignored(label):
    bad, ignored = (numpy.array([1, it, 3, 2], "int32") for it in (label, -1))
    actual = run(DEVICE, F.softmax_cross_entropy, [(ROWS, CLASSES), bad], "float32")
    with pytest.raises(IndexError, match=f"index {label} is out of bounds for size {CLASSES}"):
        actual[0].get()
    assert_close(actual, run(HOST, F.softmax_cross_entropy, [(ROWS, CLASSES), ignored], "float32"))


@fusion("off")
def test_the_twice_differentiable_loss_checks_its_labels_too():
    x, t = DEVICE.send([noise(0, (2, CLASSES), "float32"), numpy.array([1, CLASSES], "int32")])
    with pytest.raises(IndexError, match="out of bounds"):
        F.softmax_cross_entropy(x, t, reduce="no", enable_double_backprop=True).array.get()


def test_checked_labels():
    labels = clarray.array([0, 2, 3, -1], "int8")
    assert clarray.nn.checked_labels(labels, 1000, ignored=-1).tolist() == [0, 2, 3, -1]
    for ignored in None, 255:
        checked = clarray.nn.checked_labels(labels, 4, ignored)
        with pytest.raises(IndexError, match="index -1 is out of bounds for size 4"):
            checked.get()
        assert checked.tolist() == [0, 2, 3, 0]
    with pytest.raises(TypeError, match="signed integers"):
        clarray.nn.checked_labels(clarray.zeros(3, "float32"), 4)
    with pytest.raises(ValueError, match="0 classes"):
        clarray.nn.checked_labels(labels, 0)
