"""Times elementwise ops, reductions, transfers and products in float32, beside CuPy or NumPy."""

import argparse
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy

import clarray
from _timing import Library, load, peer_name, print_devices, print_row, seconds_per_call

# A label, the op, and how many arrays of the full size it reads or writes.
STREAMING: list[tuple[str, Callable[..., Any], int]] = [
    ("a.copy()", lambda a, b: a.copy(), 2),
    ("a + b", lambda a, b: a + b, 3),
    ("a * 2", lambda a, b: a * 2, 2),
    ("a + b[0]", lambda a, b: a + b[0], 2),
    ("a[:, 1:] + b[:, :-1]", lambda a, b: a[:, 1:] + b[:, :-1], 3),
    ("a.T + b.T", lambda a, b: a.T + b.T, 3),
    ("a.T.copy()", lambda a, b: a.T.copy(), 2),
    ("a.sum()", lambda a, b: a.sum(), 1),
    ("a.sum(axis=0)", lambda a, b: a.sum(axis=0), 1),
    ("a.sum(axis=1)", lambda a, b: a.sum(axis=1), 1),
    ("a.max()", lambda a, b: a.max(), 1),
    ("a.argmax()", lambda a, b: a.argmax(), 1),
]

TINY: list[tuple[str, Callable[..., Any]]] = [
    ("a + b", lambda a, b: a + b),
    ("a * 2", lambda a, b: a * 2),
    ("a.sum()", lambda a, b: a.sum()),
    ("float(a.sum())", lambda a, b: float(a.sum())),
    ("a[1:]", lambda a, b: a[1:]),
]

# M, N, K, and whether each operand is a transposed view.
PRODUCTS = [
    (100, 1000, 784, False, True),
    (1000, 784, 100, True, False),
    (256, 256, 256, False, False),
    (1025, 1025, 1025, False, False),
    (4096, 4096, 4096, False, False),
]


def random(*shape: int) -> Any:
    return numpy.random.default_rng(shape).random(shape, numpy.float32)


def to_host(array: Any) -> Any:
    return array.get() if hasattr(array, "get") else numpy.array(array)


def there_and_back(xp: Any, host: Any) -> Any:
    return to_host(xp.array(host))


def time_each(libraries: list[Library], op: Callable[..., Any], *inputs: Any) -> list[float]:
    """Microseconds for each library, once its result has been checked against NumPy's."""
    expected = op(*inputs)
    times = []
    for library in libraries:
        call = functools.partial(op, *map(library.xp.asarray, inputs))
        if not numpy.allclose(to_host(call()), expected, rtol=1e-4, atol=0):
            raise SystemExit(f"{library.name} gave a wrong result")
        times.append(1e6 * seconds_per_call(call, library.wait))
    return times


def print_heading(title: str, libraries: list[Library], *more: str) -> None:
    print()
    print_row(title, *(f"{library.name} µs" for library in libraries), "speed-up", *more)


def time_streaming(libraries: list[Library], side: int) -> None:
    print_heading(f"{side} x {side}", libraries, "GB/s", "% of copy")
    a = random(side, side)
    b = 1 - a
    copy_rate = None  # of whichever library copies faster
    for label, op, passes in STREAMING:
        ours, peers = time_each(libraries, op, a, b)
        gigabytes = passes * a.nbytes / 1e9
        copy_rate = copy_rate or 1e6 * gigabytes / min(ours, peers)
        rate = 1e6 * gigabytes / ours
        print_row(label, ours, peers, peers / ours, rate, 100 * rate / copy_rate)


def time_tiny(libraries: list[Library]) -> None:
    print_heading("16 elements", libraries)
    for label, op in TINY:
        ours, peers = time_each(libraries, op, random(16), random(16))
        print_row(label, ours, peers, peers / ours)


def time_transfers(libraries: list[Library], side: int) -> None:
    print_heading("to the device and back", libraries, "GB/s")
    for count in (1000, 100_000, side * side // 4):
        host = random(count)
        times = []
        for library in libraries:
            round_trip = functools.partial(there_and_back, library.xp, host)
            if not numpy.array_equal(round_trip(), host):
                raise SystemExit(f"{library.name} gave a wrong result")
            times.append(1e6 * seconds_per_call(round_trip, library.wait))
        ours, peers = times
        print_row(f"{count} elements", ours, peers, peers / ours, 2e-3 * host.nbytes / ours)


def time_products(libraries: list[Library], side: int) -> None:
    print_heading("a @ b, M x N x K", libraries, "GFLOP/s")
    for m, n, k, a_transposed, b_transposed in PRODUCTS:
        if max(m, n, k) > max(side // 2, 1025):
            continue
        a = random(k, m).T if a_transposed else random(m, k)
        b = random(n, k).T if b_transposed else random(k, n)
        ours, peers = time_each(libraries, lambda a, b: a @ b, a, b)
        label = f"{m} x {n} x {k}" + ", a.T" * a_transposed + ", b.T" * b_transposed
        print_row(label, ours, peers, peers / ours, 2e-3 * m * n * k / ours)


def default_side() -> int:
    """8192, which is 2^26 elements, or what a CPU or a small GPU can take."""
    device = clarray._core.device_table()[0]
    if device["type"] == "CPU":
        return 4096
    return min(8192, 2 ** int(math.log2(device["memory"] / 64) / 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, help="the length of the large arrays' two axes")
    side = parser.parse_args().side or default_side()
    libraries = [load("clarray"), load(peer_name())]
    print_devices(libraries)
    time_streaming(libraries, side)
    time_tiny(libraries)
    time_transfers(libraries, side)
    time_products(libraries, side)


if __name__ == "__main__":
    main()
