"""Batch normalisation, pooling and softmax, each forward and then backward.

A case gives the layer's output and the gradient for its input. Its batch is cut to fit the size.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy

from clarray._bench import summaries
from clarray._bench.case import Case, Input, Lengths, Op, Suite

_EPSILON = 2e-5
_ALL_BUT_CHANNELS = 0, 2, 3


def _with_autograd(forward: Op) -> Op:
    def op(torch: Any, x: Any, gy: Any, *parameters: Any) -> Any:
        inputs = [each.detach().requires_grad_() for each in (x, *(p.ravel() for p in parameters))]
        y = forward(torch.nn.functional, *inputs)
        return y.detach(), torch.autograd.grad(y, inputs, gy)[0]

    return op


def _batch_norm(name: str, shape: tuple[int, ...]) -> Case:
    def op(xp: Any, x: Any, gy: Any, gamma: Any, beta: Any) -> Any:
        gamma = gamma.ravel()
        y, mean, inv_std = xp.nn.batch_norm(x, gamma, beta.ravel(), eps=_EPSILON)
        return y, xp.nn.batch_norm_gradient(x, gamma, gy, mean, inv_std)[0]

    def reference(_: Any, x: Any, gy: Any, gamma: Any, beta: Any) -> Any:
        def mean(array: Any) -> Any:
            return array.mean(_ALL_BUT_CHANNELS, keepdims=True)

        std = numpy.sqrt(x.var(_ALL_BUT_CHANNELS, keepdims=True) + _EPSILON)
        normal = (x - mean(x)) / std
        return gamma * normal + beta, gamma / std * (gy - mean(gy) - normal * mean(gy * normal))

    torch = _with_autograd(
        lambda F, x, *both: F.batch_norm(x, None, None, *both, True, 0, _EPSILON)
    )
    inputs = [Input(shape)] * 2 + [Input((shape[1], 1, 1))] * 2
    return Case(name, op, inputs, variants={"torch": torch}, split=-3, reference=reference)


def _max_pooling(name: str, shape: tuple[int, ...]) -> Case:
    """ResNet's: 3x3 windows with a stride of 2."""

    def op(xp: Any, x: Any, gy: Any) -> Any:
        return xp.nn.max_pool(x, 3, 2, 1), xp.nn.max_pool_gradient(x, gy, 3, 2, 1)

    def reference(_: Any, x: Any, gy: Any) -> Any:
        padded = numpy.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=-math.inf)
        taps = [
            numpy.s_[..., i : i + x.shape[2] : 2, j : j + x.shape[3] : 2]
            for i, j in numpy.ndindex(3, 3)
        ]
        windows, gx = numpy.stack([padded[tap] for tap in taps]), numpy.zeros_like(padded)
        greatest = windows.argmax(0)
        for index, tap in enumerate(taps):
            gx[tap] += gy * (greatest == index)
        return windows.max(0), gx[..., 1:-1, 1:-1]

    torch = _with_autograd(lambda F, x: F.max_pool2d(x, 3, 2, 1))
    inputs = [Input(shape), Input((*shape[:2], *((n + 1) // 2 for n in shape[2:])))]
    return Case(name, op, inputs, variants={"torch": torch}, split=-4, reference=reference)


def _softmax(name: str, shape: tuple[int, ...]) -> Case:
    def op(xp: Any, x: Any, gy: Any) -> Any:
        y = xp.nn.softmax(x)
        return y, xp.nn.softmax_gradient(y, gy)

    def reference(_: Any, x: Any, gy: Any) -> Any:
        y = numpy.exp(x) / numpy.exp(x).sum(-1, keepdims=True)
        return y, y * (gy - (y * gy).sum(-1, keepdims=True))

    torch = _with_autograd(lambda F, x: F.softmax(x, -1))
    inputs = [Input(shape)] * 2
    return Case(name, op, inputs, variants={"torch": torch}, split=-2, reference=reference)


_LAYERS: list[tuple[str, Callable[[str, tuple[int, ...]], Case], tuple[int, ...]]] = [
    ("batch norm", _batch_norm, (64, 256, 56, 56)),
    ("batch norm", _batch_norm, (64, 1024, 14, 14)),
    ("max pooling", _max_pooling, (64, 64, 112, 112)),
    ("softmax", _softmax, (4096, 10000)),
    ("softmax", _softmax, (49152, 512)),
]


def _cases(size: int, length: Lengths) -> list[Case]:
    cases = []
    for name, make, standard in _LAYERS:
        batch, *rest = map(length, standard)
        if batch := min(batch, size // math.prod(rest)):
            shape = batch, *rest
            cases.append(make(f"{name} {'x'.join(map(str, shape))}", shape))
    return cases


SUITE = Suite(
    "layers",
    _cases,
    sizes=lambda most: [min(2**26, 2 ** (most.bit_length() - 1))],
    summarize=summaries.mean_and_worst,
    without=("cupy", "pyopencl", "clblast", "numpy"),
    most_on_cpu=2**22,
)
