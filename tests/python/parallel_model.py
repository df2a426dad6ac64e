"""A small network and its batches, to train in several places and compare with one device."""

import os

import numpy
from numpy.testing import assert_allclose

import clarray
from chainer_runs import F, L, chainer, noise

BATCH, STEPS, RATE = 24, 6, 0.2


class Network(chainer.Chain):
    def __init__(self, normalization=None):
        super().__init__()
        self.second_device = None
        with self.init_scope():
            self.first = L.Linear(8, 16, initialW=noise(1, (16, 8), "float32") / 3)
            self.second = L.Linear(16, 4, initialW=noise(2, (4, 16), "float32") / 4)
            self.unused = L.Linear(2, 2, initialW=1)
            self.normalization = normalization or F.identity

    def forward(self, x, labels):
        hidden = F.tanh(self.normalization(self.first(x)))
        if self.second_device is None:
            scores = self.second(hidden)
        else:
            scores = F.copy(self.second(F.copy(hidden, self.second_device)), self.first.device)
        loss = F.softmax_cross_entropy(scores, labels)
        chainer.report({"loss": loss}, self)
        return loss


def examples():
    count = BATCH * STEPS
    return list(
        zip(noise(3, (count, 8), "float32"), numpy.arange(count, dtype="i4") % 4, strict=True)
    )


def batches(rank=0, ranks=1, repeat=True):
    """One rank's share of each batch."""
    return chainer.iterators.SerialIterator(examples()[rank::ranks], BATCH // ranks, repeat, False)


def optimizer_of(model):
    return chainer.optimizers.MomentumSGD(RATE).setup(model)


def train(updater, steps=STEPS):
    for _ in range(steps):
        updater.update()
    updater.finalize()


def trained_alone(model=None, steps=STEPS):
    model = (model or Network()).to_device(0)
    train(chainer.training.StandardUpdater(batches(), optimizer_of(model), device=0), steps)
    return model


def assert_same_parameters(model, expected, tolerance=2e-6):
    assert abs(expected.first.W.array.get() - Network().first.W.array).max() > 0.005
    pairs = zip(sorted(model.namedparams()), sorted(expected.namedparams()), strict=True)
    for (name, actual), (_, wanted) in pairs:
        assert_allclose(
            clarray.asnumpy(actual.array), wanted.array.get(), 0, tolerance, err_msg=name
        )


class Failing(Network):
    """Calls `fail` at its third step in a process other than the one that made it, or in that."""

    def __init__(self, fail, in_maker=False):
        super().__init__()
        self.fail, self.in_maker, self.maker, self.steps = fail, in_maker, os.getpid(), 0

    def forward(self, *batch):
        self.steps += 1
        if self.steps == 3 and (os.getpid() == self.maker) == self.in_maker:
            self.fail()
        return super().forward(*batch)
