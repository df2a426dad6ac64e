"""Runs a suite's cases untimed, in several processes at once, before one process times them.

That fills each library's cache of kernels on disk, and computes the references. The processes have
ended before anything is timed. Whatever goes wrong here is left for the timed run to report.
"""

import contextlib
import functools
import multiprocessing
import os
import sys
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from clarray import _core
from clarray._bench.case import Case, Lengths, Suite
from clarray._bench.inputs import TIMED, Inputs
from clarray._bench.libraries import LOADERS, Library
from clarray._bench.measure import SLOW_SECONDS, Job, make_loop
from clarray._bench.sampling import Expected, Key, Samples, key_of
from clarray._bench.suites import SUITES

_FEWEST_PROCESSES, _MOST_PROCESSES = 4, 16
_JOBS_FOR_A_PROCESS = 16  # fewer do not repay its start
_BYTES_FOR_A_PROCESS = 9 * 2**29  # of the device's memory
_CALLS_IN_A_TASK = 3  # neighbours tend to share operands and kernels

# A case's name, size and dtype, and the libraries that compile for it. Its op cannot be pickled.
Order = tuple[str, int, str, list[str]]


def useful_processes(jobs: list[Job]) -> int:
    """Zero unless the device is a GPU, and there are cores and memory for several."""
    device = _core.device_table()[0]
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    room: int = device["memory"] // _BYTES_FOR_A_PROCESS
    count = min(cores, room, len(jobs) // _JOBS_FOR_A_PROCESS, _MOST_PROCESSES)
    return count if device["type"] != "CPU" and count >= _FEWEST_PROCESSES else 0


def rehearse(
    suite: Suite, jobs: list[Job], seed: int | None, processes: int
) -> dict[Key, Expected]:
    """Returns the references that it could compute."""
    start = time.perf_counter()
    # All the sizes and layouts of a call go to one process, since they share kernels.
    by_call: dict[str, list[Order]] = {}
    for case, _, libraries in jobs:
        names = [library.name for library in libraries if library.name != "numpy"]
        by_call.setdefault(key_of(case)[0], []).append((case.name, case.size, case.dtype, names))
    calls = list(by_call.values())
    tasks = [
        [order for call in calls[first : first + _CALLS_IN_A_TASK] for order in call]
        for first in range(0, len(calls), _CALLS_IN_A_TASK)
    ]
    run = functools.partial(_run, suite.name, seed, max(case.elements for case, _, _ in jobs))
    known: dict[Key, Expected] = {}
    context = multiprocessing.get_context("spawn")
    with _one_blas_thread_each(), ProcessPoolExecutor(processes, context) as pool:
        try:
            for references in pool.map(run, tasks):
                known |= references
        except Exception as error:  # such as a process that crashed
            print(f"The rehearsal stopped early: {error}", file=sys.stderr)
    seconds = time.perf_counter() - start
    print(f"Rehearsed in {processes} processes for {seconds:.0f} s.", file=sys.stderr)
    return known


@contextlib.contextmanager
def _one_blas_thread_each() -> Iterator[None]:
    """Only new processes read these."""
    unset = {"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"} - os.environ.keys()
    os.environ.update(dict.fromkeys(unset, "1"))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]


@functools.cache
def _cases(suite: str, size: int, seed: int | None) -> dict[str, Case]:
    return {case.name: case for case in SUITES[suite].cases(size, Lengths(seed))}


@functools.cache
def _library(name: str) -> Library:
    return LOADERS[name]()


_inputs = functools.cache(Inputs)


def _run(suite: str, seed: int | None, most: int, orders: list[Order]) -> dict[Key, Expected]:
    warnings.simplefilter("ignore")
    inputs = _inputs(most)
    samples = Samples(inputs)
    for name, size, dtype, libraries in orders:
        case = replace(_cases(suite, size, seed)[name], size=size, dtype=dtype)
        with contextlib.suppress(Exception):
            samples.of(case)
        for library in libraries:
            with contextlib.suppress(Exception):
                make_loop(case, _library(library), inputs, TIMED).warm_up(SLOW_SECONDS)
    for library in {library for *_, libraries in orders for library in libraries}:
        with contextlib.suppress(Exception):
            _library(library).release()
    return samples.known
