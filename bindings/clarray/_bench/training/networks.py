"""The networks that the suite `chainer` trains."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from clarray._bench.training.kit import Kit, Layer, Rule

_WORDS = 10_000


@dataclass(frozen=True)
class Network:
    name: str
    build: Callable[[Kit], Layer]
    example: tuple[int, ...]  # the shape of one
    classes: int
    batch: int
    elements: int  # that the layers with weights give for one example, roughly
    rule: Rule
    rate: float  # so low that rounding does not grow over the first steps
    reads_words: bool = False
    dropout: float = 0

    def draw_batch(self, kit: Kit) -> tuple[Any, Any]:
        if self.reads_words:
            shape = self.example[0] + 1, self.batch
            words = kit.random.integers(self.classes, size=shape, dtype="int32")
            return words[:-1], words[1:]
        examples = kit.random.random((self.batch, *self.example)).astype(kit.dtype)
        return examples, kit.random.integers(self.classes, size=self.batch, dtype="int32")


def _normalized(
    kit: Kit, inputs: int, outputs: int, taps: int, stride: int = 1, groups: int = 1
) -> list[Layer]:
    return [kit.convolution(inputs, outputs, taps, stride, groups), kit.batch_norm(outputs)]


def _mlp(kit: Kit) -> Layer:
    hidden = [kit.linear(784, 1000), kit.relu(), kit.linear(1000, 1000), kit.relu()]
    return kit.classifier([*hidden, kit.linear(1000, 10)])


def _example(kit: Kit) -> Layer:
    """The CNN of examples/train_fashion_mnist.py."""
    layers = []
    for inputs, outputs in (1, 16), (16, 32):
        layers += [*_normalized(kit, inputs, outputs, 3), kit.relu(), kit.max_pooling(2, 2)]
    layers += [*_normalized(kit, 32, 32, 3), kit.relu(), *kit.flatten()]
    return kit.classifier([*layers, kit.linear(32 * 7 * 7, 128), kit.relu(), kit.linear(128, 10)])


def _vgg(kit: Kit) -> Layer:
    layers, channels = [], 3
    for width, depth in (64, 2), (128, 2), (256, 4), (512, 4), (512, 4):
        for _ in range(depth):
            layers += [*_normalized(kit, channels, width, 3), kit.relu()]
            channels = width
        layers.append(kit.max_pooling(2, 2))
    return kit.classifier([*layers, *kit.flatten(), kit.linear(channels, 10)])


def _resnet50(kit: Kit) -> Layer:
    """With each stride on a 3x3 convolution."""
    layers, channels = [*_normalized(kit, 3, 64, 7, 2), kit.relu(), kit.max_pooling(3, 2, 1)], 64
    for width, depth, first_stride in (64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2):
        for block in range(depth):
            stride = 1 if block else first_stride
            branch = [*_normalized(kit, channels, width, 1), kit.relu()]
            branch += [*_normalized(kit, width, width, 3, stride), kit.relu()]
            branch += _normalized(kit, width, 4 * width, 1)
            shortcut = [] if block else _normalized(kit, channels, 4 * width, 1, stride)
            layers += [kit.residual(branch, shortcut), kit.relu()]
            channels = 4 * width
    layers += [kit.global_average(), *kit.flatten()]
    return kit.classifier([*layers, kit.linear(channels, 1000)])


def _mobilenet(kit: Kit) -> Layer:
    """Version 1, at full width."""
    layers, channels = [*_normalized(kit, 3, 32, 3, 2), kit.relu()], 32
    for width, depth in (64, 1), (128, 2), (256, 2), (512, 6), (1024, 2):
        for block in range(depth):
            stride = 1 if block or width == 64 else 2
            layers += [*_normalized(kit, channels, channels, 3, stride, channels), kit.relu()]
            layers += [*_normalized(kit, channels, width, 1), kit.relu()]
            channels = width
    layers += [kit.global_average(), *kit.flatten()]
    return kit.classifier([*layers, kit.linear(channels, 1000)])


def _lstm(name: str, stepwise: bool) -> Network:
    build = operator.methodcaller("language_model", _WORDS, units=650, layers=2, stepwise=stepwise)
    return Network(name, build, (35,), _WORDS, 20, 530_000, "sgd", 1, reads_words=True, dropout=0.5)


NETWORKS = [
    Network("MLP", _mlp, (784,), 10, 100, 2_000, "adam", 1e-3),
    Network("example CNN", _example, (1, 28, 28), 10, 128, 21_000, "adam", 1e-4),
    Network("VGG", _vgg, (3, 32, 32), 10, 128, 300_000, "momentum", 1e-4),
    Network("ResNet-50", _resnet50, (3, 224, 224), 1000, 32, 11_000_000, "momentum", 1e-5),
    Network("MobileNet", _mobilenet, (3, 224, 224), 1000, 32, 5_000_000, "momentum", 1e-4),
    _lstm("stepwise LSTM", stepwise=True),
    _lstm("N-step LSTM", stepwise=False),
]
