"""Times Chainer's training step (784-1000-1000-10, batch 100, Adam) beside CuPy or NumPy.

A step uploads its batch, runs forward and backward, and updates. Chainer takes one `cupy` in a
process, so each library gets processes of its own, in turn.
"""

import argparse
import json
import statistics
import subprocess
import sys

import numpy

import clarray
from _timing import load, peer_name, print_devices, print_row, seconds_per_call
from clarray.chainer._compat import enable_chainer

BATCH_SIZE = 100
PROCESSES = 3
CHECKED_STEPS = 5


def measure(name: str) -> dict[str, float]:
    if name == "clarray":
        clarray.alias_cupy()
    enable_chainer()
    import chainer
    import chainer.functions as F
    import chainer.links as L

    numpy.random.seed(0)
    layers = L.Linear(784, 1000), F.relu, L.Linear(1000, 1000), F.relu, L.Linear(1000, 10)
    model = L.Classifier(chainer.Sequential(*layers))
    device = chainer.get_device(-1 if name == "numpy" else 0)
    device.use()
    model.to_device(device)
    optimizer = chainer.optimizers.Adam().setup(model)
    images = numpy.random.rand(BATCH_SIZE, 784).astype(numpy.float32)
    labels = numpy.random.randint(10, size=BATCH_SIZE, dtype=numpy.int32)

    def step() -> None:
        optimizer.update(model, device.send(images), device.send(labels))

    for _ in range(CHECKED_STEPS):
        step()
    return {"loss": float(model.loss.array), "ms": 1e3 * seconds_per_call(step, load(name).wait)}


def compare() -> None:
    names = ["clarray", peer_name()]
    times: dict[str, list[float]] = {name: [] for name in names}
    losses = []
    for name in names * PROCESSES:
        output = subprocess.check_output([sys.executable, __file__, "--only", name])
        result = json.loads(output)
        times[name].append(result["ms"])
        losses.append(result["loss"])
    if not numpy.ptp(losses) < 1e-3:
        raise SystemExit(f"The libraries' losses differ: {losses}")

    print_devices(map(load, names))
    print_row("MLP step, ms", "median", "fastest", "slowest")
    for name in names:
        print_row(name, statistics.median(times[name]), min(times[name]), max(times[name]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["clarray", "cupy", "numpy"], help="time one, as JSON")
    name = parser.parse_args().only
    if name is None:
        compare()
    else:
        print(json.dumps(measure(name)))


if __name__ == "__main__":
    main()
