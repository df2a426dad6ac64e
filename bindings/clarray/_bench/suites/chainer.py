"""Stock Chainer's training step: it uploads a batch, runs forward and backward, and updates."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy

from clarray._bench.case import Case, Row, Suite

_BATCH_SIZE = 100


def _mlp(library: str, dtype: str) -> Callable[[], Any]:
    """784-1000-1000-10, with Adam."""
    chainer = importlib.import_module("chainer")
    chainer.global_config.dtype = numpy.dtype(dtype)
    linear, relu = chainer.links.Linear, chainer.functions.relu
    numpy.random.seed(0)
    layers = linear(784, 1000), relu, linear(1000, 1000), relu, linear(1000, 10)
    model = chainer.links.Classifier(chainer.Sequential(*layers))
    device = chainer.get_device(-1 if library == "numpy" else 0)
    device.use()
    model.to_device(device)
    optimizer = chainer.optimizers.Adam().setup(model)
    images = numpy.random.rand(_BATCH_SIZE, 784).astype(dtype)
    labels = numpy.random.randint(10, size=_BATCH_SIZE, dtype=numpy.int32)

    def step() -> Any:
        optimizer.update(model, device.send(images), device.send(labels))
        return model.loss.array

    return step


def _summarize(rows: list[Row], peers: list[str]) -> list[str]:
    lines = []
    for row in rows:
        lines.append(f"{row.label}, ms for a step (the fastest and slowest process):")
        for name, times in row.rounds.items():
            ratio = row.speed_up(name) if name in peers else None
            lines.append(
                f"  {name:<16}{1e3 * row.seconds[name]:.2f} "
                f"({1e3 * min(times):.2f} to {1e3 * max(times):.2f})"
                + (f"; clarray is {ratio:.2f}x as fast" if ratio else "")
            )
    return lines


SUITE = Suite(
    "chainer",
    lambda size, length: [Case("MLP step", _mlp, variants={"pyopencl": None, "torch": None})],
    sizes=lambda most: [0],
    summarize=_summarize,
    fixed_sizes=True,
    in_processes=True,
)
