"""A convolution layer's three passes, on clarray, on PyTorch, and in NumPy as the reference."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.lib.stride_tricks import sliding_window_view

from clarray._bench.case import Case, Input, Op, Shape

PASSES = ("forward", "data", "filter")


@dataclass(frozen=True)
class Layer:
    """Padded so that a stride of 1 keeps the size."""

    batch: int
    channels: int
    filters: int
    size: Shape
    taps: int  # along each axis
    stride: int = 1
    dilation: int = 1
    groups: int = 1

    def __str__(self) -> str:
        options = {"k": self.taps, "s": self.stride, "d": self.dilation, "g": self.groups}
        words = [f"{key}{value}" for key, value in options.items() if value > 1 or key == "k"]
        size = "x".join(map(str, self.size))
        return " ".join([f"{self.batch}:{self.channels}>{self.filters}", size, *words])

    @property
    def pad(self) -> int:
        return self.taps // 2 * self.dilation

    @property
    def shapes(self) -> tuple[Shape, Shape, Shape]:
        """Of the images, the filter and the output."""
        return (
            (self.batch, self.channels, *self.size),
            (self.filters, self.channels // self.groups, *[self.taps] * len(self.size)),
            (self.batch, self.filters, *((n - 1) // self.stride + 1 for n in self.size)),
        )

    def cases(self, kind: str) -> list[Case]:
        """The gradients take `gy`, `x` and `w`, since PyTorch asks for all three."""
        x, w, y = self.shapes
        batch_axis = -len(x)
        operands = (x, w), (y, x, w), (y, x, w)
        splits = (batch_axis, None), (batch_axis, batch_axis, None), None
        references = _forward, _data_gradient, _filter_gradient
        ours, torch = _on_clarray(self), _on_torch(self)
        return [
            Case(
                f"{name} {self}",
                ours[index],
                list(map(Input, operands[index])),
                kind,
                variants={"torch": torch[index]},
                split=splits[index],
                reference=functools.partial(references[index], self),
                in_norm=True,
                flops=2 * math.prod(y) * math.prod(w[1:]),
            )
            for index, name in enumerate(PASSES)
        ]


def _on_clarray(layer: Layer) -> tuple[Op, Op, Op]:
    stride, pad, dilation, groups = layer.stride, layer.pad, layer.dilation, layer.groups
    size, taps = layer.size, layer.shapes[1][2:]
    return (
        lambda xp, x, w: xp.nn.convolution(
            x, w, stride=stride, pad=pad, dilation=dilation, groups=groups
        ),
        lambda xp, gy, x, w: xp.nn.convolution_transpose(
            gy, w, stride=stride, pad=pad, dilation=dilation, groups=groups, size=size
        ),
        lambda xp, gy, x, w: xp.nn.convolution_filter_gradient(
            x, gy, taps, stride=stride, pad=pad, dilation=dilation, groups=groups
        ),
    )


def _on_torch(layer: Layer) -> tuple[Op, Op, Op]:
    """The operators that its modules and its autograd call, without either."""
    stride, pad, dilation, zeros = (
        [value] * len(layer.size) for value in (layer.stride, layer.pad, layer.dilation, 0)
    )
    options = None, stride, pad, dilation, False, zeros, layer.groups

    def gradient(index: int) -> Op:
        rest = *options, [index == 0, index == 1, False]
        return lambda xp, *given: xp.ops.aten.convolution_backward.default(*given, *rest)[index]

    return lambda xp, x, w: xp.convolution(x, w, *options), gradient(0), gradient(1)


def _padded(layer: Layer, image: Any) -> Any:
    return numpy.pad(image, [(0, 0)] + [(layer.pad, layer.pad)] * len(layer.size))


def _windows(layer: Layer, padded: Any) -> Any:
    """A view of one image as (channel, taps..., output position...)."""
    rank = len(layer.size)
    view: Any = sliding_window_view(padded, (1, *layer.size), writeable=True)
    taps, positions = ([slice(None, None, step)] * rank for step in (layer.dilation, layer.stride))
    return view[:, *taps, 0, *positions]


def _by_group(layer: Layer, array: Any, columns: int) -> Any:
    return array.reshape(layer.groups, -1, columns)


def _forward(layer: Layer, _: Any, x: Any, w: Any) -> Any:
    shape = layer.shapes[2][1:]
    rows, positions = _by_group(layer, w, w[0].size), math.prod(shape[1:])
    columns = (_by_group(layer, _windows(layer, _padded(layer, image)), positions) for image in x)
    return numpy.stack([(rows @ each).reshape(shape) for each in columns])


def _data_gradient(layer: Layer, _: Any, gy: Any, x: Any, w: Any) -> Any:
    images = []
    for each in gy:
        padded = _padded(layer, numpy.zeros_like(x[0]))
        windows = _windows(layer, padded)
        terms = _by_group(layer, w, w[0].size).swapaxes(1, 2) @ _by_group(layer, each, each[0].size)
        for tap in numpy.ndindex(w.shape[2:]):
            windows[:, *tap] += terms.reshape(windows.shape)[:, *tap]
        images.append(padded[:, *[slice(layer.pad, layer.pad + n) for n in layer.size]])
    return numpy.stack(images)


def _filter_gradient(layer: Layer, _: Any, gy: Any, x: Any, w: Any) -> Any:
    total, positions = numpy.zeros_like(w), gy[0, 0].size
    for image, each in zip(x, gy, strict=True):
        columns = _by_group(layer, _windows(layer, _padded(layer, image)), positions)
        total += (_by_group(layer, each, positions) @ columns.swapaxes(1, 2)).reshape(w.shape)
    return total
