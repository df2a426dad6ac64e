"""A small Chainer model and its step, for tests that run in a process of their own."""

import numpy

import clarray

clarray.alias_cupy()

import chainer  # noqa: E402
import chainer.functions as F  # noqa: E402
import chainer.links as L  # noqa: E402

FEATURES = 300


class Training:
    def __init__(self, hidden=24, device=0):
        numpy.random.seed(0)
        self.model = L.Classifier(
            chainer.Sequential(L.Linear(FEATURES, hidden), F.relu, L.Linear(hidden, 10))
        )
        self.device = chainer.get_device(device)
        self.model.to_device(self.device)
        self.optimizer = chainer.optimizers.MomentumSGD(lr=0.05).setup(self.model)

    def step(self, batch_size):
        """Trains on a batch that its size fixes, and returns the loss."""
        labels = numpy.arange(batch_size, dtype=numpy.int32) % 10
        images = numpy.eye(10, FEATURES, dtype=numpy.float32)[labels]
        self.optimizer.update(self.model, self.device.send(images), self.device.send(labels))
        return float(self.model.loss.array)

    def weights(self):
        return [clarray.asnumpy(parameter.array) for parameter in self.model.params()]
