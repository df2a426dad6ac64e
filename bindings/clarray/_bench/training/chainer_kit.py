"""The layers in stock Chainer, on whichever `cupy` the process has, or on NumPy."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import chainer
import chainer.functions as F
import chainer.links as L
import numpy

from clarray._bench.training.kit import MOMENTUM, NORM_EPSILON, Kit, Layer, Rule
from clarray.chainer import CapturedUpdater


class Residual(chainer.Chain):
    def __init__(self, branch: list[Layer], shortcut: list[Layer]) -> None:
        super().__init__()
        with self.init_scope():
            self.branch = chainer.Sequential(*branch)
            self.shortcut = chainer.Sequential(*shortcut) if shortcut else None

    def forward(self, x: Any) -> Any:
        return self.branch(x) + (x if self.shortcut is None else self.shortcut(x))


class StepwiseModel(chainer.Chain):
    def __init__(self, kit: Kit, words: int, units: int, layers: int) -> None:
        super().__init__()
        self.dropout = 0.0
        with self.init_scope():
            self.embed = L.EmbedID(words, units, initialW=kit.draw_embedding(words, units))
            self.cells = chainer.ChainList(*(L.LSTM(units, units) for _ in range(layers)))
            self.output = kit.linear(units, words)
        for cell in self.cells:
            cell.upward.b.array[:] = 0
            for link in cell.upward, cell.lateral:
                # This link interleaves the gates, with the candidate first.
                gates = kit.draw_gates(units)[[2, 0, 1, 3]]
                link.W.array[:] = gates.swapaxes(0, 1).reshape(-1, units)

    def forward(self, words: Any, successors: Any) -> Any:
        loss = 0
        for word, successor in zip(words, successors, strict=True):
            h = self.embed(word)
            for cell in self.cells:
                h = cell(F.dropout(h, self.dropout))
            loss += F.softmax_cross_entropy(self.output(F.dropout(h, self.dropout)), successor)
        return loss / len(words)


class NStepModel(chainer.Chain):
    def __init__(self, kit: Kit, words: int, units: int, layers: int) -> None:
        super().__init__()
        self.dropout = 0.0
        self.state = None, None
        with self.init_scope():
            self.embed = L.EmbedID(words, units, initialW=kit.draw_embedding(words, units))
            self.lstm = L.NStepLSTM(layers, units, units, self.dropout)
            self.output = kit.linear(units, words)
        for matrices in self.lstm.ws:
            gates = [*kit.draw_gates(units), *kit.draw_gates(units)]
            for matrix, gate in zip(matrices, gates, strict=True):
                matrix.array[:] = gate

    def forward(self, words: Any, successors: Any) -> Any:
        self.lstm.dropout = self.dropout
        texts = F.separate(F.dropout(self.embed(words.T), self.dropout))
        h, c, outputs = self.lstm(*self.state, texts)
        self.state = h.array, c.array
        scores = self.output(F.dropout(F.concat(outputs, axis=0), self.dropout))
        return F.softmax_cross_entropy(scores, successors.T.ravel())


class ChainerKit(Kit):
    def __init__(self, dtype: str, device: int) -> None:
        super().__init__(dtype)
        chainer.global_config.dtype = numpy.dtype(dtype)
        self._device = chainer.get_device(device)
        self._device.use()
        self._pool = self._device.xp.get_default_memory_pool() if device >= 0 else None

    def convolution(self, inputs: int, outputs: int, taps: int, stride: int, groups: int) -> Layer:
        weights = self.draw(outputs, inputs // groups, taps, taps)
        return L.Convolution2D(
            inputs, outputs, taps, stride, taps // 2, nobias=True, initialW=weights, groups=groups
        )

    def linear(self, inputs: int, outputs: int) -> Layer:
        return L.Linear(inputs, outputs, initialW=self.draw(outputs, inputs))

    def batch_norm(self, channels: int) -> Layer:
        return L.BatchNormalization(channels, eps=NORM_EPSILON)

    def relu(self) -> Layer:
        return F.relu

    def max_pooling(self, taps: int, stride: int, pad: int = 0) -> Layer:
        return functools.partial(
            F.max_pooling_2d, ksize=taps, stride=stride, pad=pad, cover_all=False
        )

    def global_average(self) -> Layer:
        return lambda x: F.average_pooling_2d(x, x.shape[2:])

    def flatten(self) -> list[Layer]:
        return []

    def residual(self, branch: list[Layer], shortcut: list[Layer]) -> Layer:
        return Residual(branch, shortcut)

    def classifier(self, layers: list[Layer]) -> Layer:
        return L.Classifier(chainer.Sequential(*layers))

    def language_model(self, words: int, units: int, layers: int, stepwise: bool) -> Layer:
        return (StepwiseModel if stepwise else NStepModel)(self, words, units, layers)

    def make_optimizer(self, model: Layer, rule: Rule, rate: float) -> Any:
        model.to_device(self._device)
        return {
            "adam": chainer.optimizers.Adam,
            "momentum": functools.partial(chainer.optimizers.MomentumSGD, momentum=MOMENTUM),
            "sgd": chainer.optimizers.SGD,
        }[rule](rate).setup(model)

    def make_step(self, model: Layer, rule: Rule, rate: float) -> Callable[[Any, Any], Any]:
        optimizer = self.make_optimizer(model, rule, rate)
        send, has_state = self._device.send, isinstance(model, StepwiseModel)

        def step(examples: Any, labels: Any) -> Any:
            loss = model(send(examples), send(labels))
            model.cleargrads()
            loss.backward()
            if has_state:
                loss.unchain_backward()
            optimizer.update()
            return loss.array

        return step

    def count_parameters(self, model: Layer) -> int:
        return int(model.count_params())

    def pool_bytes(self) -> int:
        return self._pool.total_bytes() if self._pool else 0

    def peak_array_bytes(self, step: Callable[[], Any]) -> int:
        """Looks at every Python call and return, so it misses what lives only inside one op."""
        if self._pool is None:
            return 0
        peak, used = 0, self._pool.used_bytes

        def look(*_: object) -> None:
            nonlocal peak
            peak = max(peak, used())

        sys.setprofile(look)
        try:
            step()
        finally:
            sys.setprofile(None)
        return peak


class _Batches(chainer.dataset.Iterator):
    """Gives whatever batch it was last given, in an epoch that never ends."""

    is_new_epoch = False
    batch: Any = None

    def __next__(self) -> Any:
        return self.batch


class CapturedKit(ChainerKit):
    steps_to_settle = 8  # two recordings, the first replays and the first check

    def make_step(self, model: Layer, rule: Rule, rate: float) -> Callable[[Any, Any], Any]:
        batches, reporter = _Batches(), chainer.Reporter()
        reporter.add_observer("main", model)

        def find_loss(examples: Any, labels: Any) -> Any:
            for cell in getattr(model, "cells", ()):
                if cell.h is not None:
                    cell.h.unchain_backward()
            loss = model(examples, labels)
            chainer.report({"loss": loss})
            return loss

        self._updater: CapturedUpdater = CapturedUpdater(
            batches,
            self.make_optimizer(model, rule, rate),
            lambda batch, _: tuple(map(self._device.send, batch)),
            self._device,
            find_loss,
        )

        def step(*batch: Any) -> Any:
            batches.batch = batch
            with reporter:
                self._updater.update()
            if reason := self._updater.report().why_eager:
                raise RuntimeError(f"the step is not replayed, since it {reason}")
            return reporter.observation["loss"].array

        return step

    def peak_array_bytes(self, step: Callable[[], Any]) -> int:
        return super().peak_array_bytes(step) + self._updater.report().temporary_bytes
