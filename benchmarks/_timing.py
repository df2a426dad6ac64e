"""What the Python benchmarks share: the libraries to compare, a clock and a table."""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import ModuleType

import numpy

import clarray

ROUNDS = 7
ROUND_SECONDS = 0.05


@dataclass
class Library:
    name: str
    xp: ModuleType
    device: str
    wait: Callable[[], None]


def load(name: str) -> Library:
    if name == "numpy":
        return Library(name, numpy, "the host", lambda: None)
    xp = importlib.import_module(name)
    if xp is clarray:
        device = clarray._core.device_table()[0]["name"]
    else:
        device = xp.cuda.runtime.getDeviceProperties(0)["name"].decode()
    return Library(name, xp, device, xp.cuda.Device().synchronize)


def peer_name() -> str:
    """CuPy where it is installed, and otherwise NumPy."""
    return "cupy" if importlib.util.find_spec("cupy") else "numpy"


def seconds_per_call(function: Callable[[], object], wait: Callable[[], None]) -> float:
    """The median of several rounds, each of which ends when the device has finished."""

    def run_round(calls: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            function()
        wait()
        return (time.perf_counter() - start) / calls

    run_round(2)  # compiles the kernels and fills the pool
    calls = max(1, round(ROUND_SECONDS / run_round(3)))
    return statistics.median(run_round(calls) for _ in range(ROUNDS))


def print_row(label: str, *cells: object) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"{label:<36}" + "".join(f"{text:>14}" for text in texts), flush=True)


def print_devices(libraries: Iterable[Library]) -> None:
    for library in libraries:
        print(f"{library.name} {library.xp.__version__} on {library.device}")
