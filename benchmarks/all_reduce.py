"""Times ChainerMN's mean of ResNet-50's gradients beside its two parts.

mpiexec -n 2 --bind-to none python -m clarray run benchmarks/all_reduce.py
"""

import argparse
import statistics
import time
from collections.abc import Callable

import chainer
import chainermn
import numpy
from mpi4py import MPI

import clarray
from clarray import _core
from clarray.chainer import _buckets

WORLD = MPI.COMM_WORLD


def resnet50_shapes() -> list[tuple[int, ...]]:
    convolutions, inputs = [(64, 3, 7, 7)], 64
    for width, blocks in (64, 3), (128, 4), (256, 6), (512, 3):
        convolutions.append((4 * width, inputs, 1, 1))
        for _ in range(blocks):
            convolutions += [(width, inputs, 1, 1), (width, width, 3, 3), (4 * width, width, 1, 1)]
            inputs = 4 * width
    normalized = [part for shape in convolutions for part in (shape, shape[:1], shape[:1])]
    return [*normalized, (1000, inputs), (1000,)]


def make_model(shapes: list[tuple[int, ...]]) -> chainer.Link:
    model = chainer.Link()
    with model.init_scope():
        for n, shape in enumerate(shapes):
            parameter = chainer.Parameter(clarray.zeros(shape, "float32"))
            parameter.grad = clarray.full(shape, WORLD.rank, "float32")
            setattr(model, f"p{n}", parameter)
    return model


def median_seconds(cases: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The cases take turns. The slowest rank counts, and the first three rounds do not."""
    times: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(3 + rounds):
        for name, case in cases.items():
            WORLD.Barrier()
            start = time.perf_counter()
            case()
            _core.Device().synchronize()
            times[name].append(WORLD.allreduce(time.perf_counter() - start, MPI.MAX))
    return {name: statistics.median(seconds[3:]) for name, seconds in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--copies", type=int, default=1, help="of the network in the model")
    parser.add_argument("--layers", type=int, help="take only so many of its arrays")
    options = parser.parse_args()

    model = make_model(resnet50_shapes()[: options.layers] * options.copies)
    size = model.count_params()
    on_host, on_device = numpy.zeros(size, "float32"), clarray.zeros(size, "float32")
    singles = chainermn.create_communicator()
    halves = chainermn.create_communicator(allreduce_grad_dtype="float16")
    seconds = median_seconds(
        {
            "bare MPI": lambda: WORLD.Allreduce(MPI.IN_PLACE, on_host),
            "round trip": lambda: _buckets.relay(on_device, lambda piece: None),
            "clarray": lambda: singles.multi_node_mean_grad(model),
            "clarray, float16": lambda: halves.multi_node_mean_grad(model),
        },
        options.rounds,
    )
    assert all((parameter.grad == (WORLD.size - 1) / 2).all() for parameter in model.params())
    if WORLD.rank == 0:
        print(f"{_core.device_table()[0]['name']}, {WORLD.size} ranks, {size:,} gradients")
        longer = max(seconds["bare MPI"], seconds["round trip"])
        for name, median in seconds.items():
            print(f"{name:20}{median * 1e3:9.2f} ms{median / longer:7.2f}")


if __name__ == "__main__":
    main()
