"""The layers in PyTorch."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn import functional as F

from clarray._bench.libraries import torch_device
from clarray._bench.training.kit import MOMENTUM, NORM_EPSILON, Kit, Layer, Rule


def _start(layer: Layer, **weights: Any) -> Layer:
    """Gives these weights to the layer, and zeros to its other parameters."""
    for name, parameter in layer.named_parameters():
        parameter.data.zero_()
        if name in weights:
            parameter.data = torch.from_numpy(weights[name]).reshape(parameter.shape)
    return layer


class Residual(nn.Module):
    def __init__(self, branch: list[Layer], shortcut: list[Layer]) -> None:
        super().__init__()
        self.branch = nn.Sequential(*branch)
        self.shortcut = nn.Sequential(*shortcut) if shortcut else None

    def forward(self, x: Any) -> Any:
        return self.branch(x) + (x if self.shortcut is None else self.shortcut(x))


class Classifier(nn.Sequential):
    def forward(self, examples: Any, labels: Any) -> Any:
        scores = super().forward(examples)
        self.accuracy = (scores.argmax(1) == labels).float().mean()
        return F.cross_entropy(scores, labels)


class LanguageModel(nn.Module):
    def __init__(self, kit: Kit, words: int, units: int) -> None:
        super().__init__()
        self.dropout = 0.0
        self.embed = _start(nn.Embedding(words, units), weight=kit.draw_embedding(words, units))
        self.output = kit.linear(units, words)

    def loss(self, h: Any, successors: Any) -> Any:
        return F.cross_entropy(self.output(F.dropout(h, self.dropout)), successors)


class StepwiseModel(LanguageModel):
    def __init__(self, kit: Kit, words: int, units: int, layers: int) -> None:
        super().__init__(kit, words, units)
        self.cells = nn.ModuleList(nn.LSTMCell(units, units) for _ in range(layers))
        self.states: list[Any] = [None] * layers
        for cell in self.cells:
            _start(cell, weight_ih=kit.draw_gates(units), weight_hh=kit.draw_gates(units))
            cell.bias_hh.requires_grad = False  # Chainer's cell has one bias

    def forward(self, words: Any, successors: Any) -> Any:
        loss, states = 0, self.states
        for word, successor in zip(words, successors, strict=True):
            h = self.embed(word)
            for index, cell in enumerate(self.cells):
                h, _ = states[index] = cell(F.dropout(h, self.dropout), states[index])
            loss += self.loss(h, successor)
        self.states = [(h.detach(), c.detach()) for h, c in states]
        return loss / len(words)

    def carried(self) -> list[Any]:
        return [tensor for state in self.states for tensor in state]


class NStepModel(LanguageModel):
    def __init__(self, kit: Kit, words: int, units: int, layers: int) -> None:
        super().__init__(kit, words, units)
        names = [f"weight_{side}_l{layer}" for layer in range(layers) for side in ("ih", "hh")]
        weights = {name: kit.draw_gates(units) for name in names}
        self.lstm = _start(nn.LSTM(units, units, layers), **weights)
        self.state: Any = None

    def forward(self, words: Any, successors: Any) -> Any:
        self.lstm.dropout = self.dropout
        outputs, (h, c) = self.lstm(F.dropout(self.embed(words), self.dropout), self.state)
        self.state = h.detach(), c.detach()
        return self.loss(outputs.flatten(0, 1), successors.flatten())

    def carried(self) -> list[Any]:
        return list(self.state)


class TorchKit(Kit):
    _adam: Callable[..., Any] = torch.optim.Adam

    def __init__(self, dtype: str) -> None:
        super().__init__(dtype)
        self._device = torch_device(torch)

    def convolution(self, inputs: int, outputs: int, taps: int, stride: int, groups: int) -> Layer:
        layer = nn.Conv2d(inputs, outputs, taps, stride, taps // 2, groups=groups, bias=False)
        return _start(layer, weight=self.draw(*layer.weight.shape))

    def linear(self, inputs: int, outputs: int) -> Layer:
        return _start(nn.Linear(inputs, outputs), weight=self.draw(outputs, inputs))

    def batch_norm(self, channels: int) -> Layer:
        return nn.BatchNorm2d(channels, eps=NORM_EPSILON)

    def relu(self) -> Layer:
        return nn.ReLU(inplace=True)

    def max_pooling(self, taps: int, stride: int, pad: int = 0) -> Layer:
        return nn.MaxPool2d(taps, stride, pad)

    def global_average(self) -> Layer:
        return nn.AdaptiveAvgPool2d(1)

    def flatten(self) -> list[Layer]:
        return [nn.Flatten()]

    def residual(self, branch: list[Layer], shortcut: list[Layer]) -> Layer:
        return Residual(branch, shortcut)

    def classifier(self, layers: list[Layer]) -> Layer:
        return Classifier(*layers)

    def language_model(self, words: int, units: int, layers: int, stepwise: bool) -> Layer:
        return (StepwiseModel if stepwise else NStepModel)(self, words, units, layers)

    def make_step(self, model: Layer, rule: Rule, rate: float) -> Callable[[Any, Any], Any]:
        device = self._device
        model.to(device, getattr(torch, self.dtype))
        optimizer = {
            "adam": self._adam,
            "momentum": functools.partial(torch.optim.SGD, momentum=MOMENTUM),
            "sgd": torch.optim.SGD,
        }[rule](model.parameters(), rate)

        def train(examples: Any, labels: Any) -> Any:
            optimizer.zero_grad()
            loss = model(examples, labels)
            loss.backward()
            optimizer.step()
            return loss.detach()

        run = self._prepare(train, model)
        return lambda examples, labels: run(
            torch.from_numpy(examples), torch.from_numpy(labels.astype("int64"))
        )

    def _prepare(self, train: Callable[..., Any], model: Layer) -> Callable[..., Any]:
        """A function that takes the batch on the host."""
        return lambda *batch: train(*(each.to(self._device, non_blocking=True) for each in batch))

    def count_parameters(self, model: Layer) -> int:
        return sum(each.numel() for each in model.parameters() if each.requires_grad)

    def pool_bytes(self) -> int:
        return torch.cuda.memory_reserved() if self._device.type == "cuda" else 0

    def peak_array_bytes(self, step: Callable[[], Any]) -> int:
        """By PyTorch's own count, which includes cuDNN's workspace."""
        if self._device.type != "cuda":
            return 0
        torch.cuda.reset_peak_memory_stats()
        step()
        return int(torch.cuda.max_memory_allocated())


class GraphKit(TorchKit):
    """The whole step as one CUDA graph, which is captured once dropout is on."""

    steps_to_settle = 8
    _EAGER_STEPS = 6
    _adam = staticmethod(functools.partial(torch.optim.Adam, capturable=True))

    def _prepare(self, train: Callable[..., Any], model: Layer) -> Callable[..., Any]:
        torch.cuda.set_stream(stream := torch.cuda.Stream())  # the default one cannot be captured
        torch.cuda.synchronize()
        eager, calls = super()._prepare(train, model), itertools.count()
        graph, carried = torch.cuda.CUDAGraph(), getattr(model, "carried", list)
        inputs: list[Any] = []
        kept: list[Any] = []  # the loss, and then the state that the graph reads

        def run(*batch: Any) -> Any:
            if next(calls) < self._EAGER_STEPS:
                return eager(*batch)
            if not inputs:
                inputs.extend(each.to(self._device) for each in batch)
                state: list[Any] = carried()
                model.zero_grad()
                with torch.cuda.graph(graph, stream=stream):
                    kept.extend([train(*inputs), *state])
                    for old, new in zip(state, carried(), strict=True):
                        old.copy_(new)
            for placed, each in zip(inputs, batch, strict=True):
                placed.copy_(each, non_blocking=True)
            graph.replay()
            return kept[0]

        return run

    def peak_array_bytes(self, step: Callable[[], Any]) -> int:
        """Since the start, as a replay allocates nothing."""
        return int(torch.cuda.max_memory_allocated())
