"""Measures training steps, with a process for each network and library.

The processes start together and compile their kernels, and then only one works at a time. A case's
`op()` gives its network.
"""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from typing import Any

from clarray import _core
from clarray._bench.case import Case, Row
from clarray._bench.checking import TOLERANCES, WrongResult
from clarray._bench.libraries import TF32, Library
from clarray._bench.measure import Job, noting_trouble
from clarray._bench.training.networks import Network
from clarray._bench.training.trainer import Trainer

# The first of these that runs gives the losses that the others must match.
_REFERENCES = ("cupy", "numpy", "torch")
# How far a later loss may be from the reference's, as a share of how far that one has moved.
_DRIFT = 0.05

_ROUNDS = 7
_MORE_TIME = 14
# What all libraries together take for one network, on average.
_CORES_FOR_A_JOB, _BYTES_FOR_A_JOB = 2, 16 * 2**30

# By default glibc may give NumPy's temporaries back in every step, which can triple its time.
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**32), "MALLOC_MMAP_MAX_": "0"}

_trainer: Trainer  # of a worker's process


def _start(network: Network, name: str, device: str, dtype: str) -> None:
    global _trainer
    _trainer = Trainer(network, name, dtype)
    if _trainer.library.device != device:
        raise RuntimeError(f"its process got {_trainer.library.device}, and not {device}")
    if not name.startswith(
        "torch"
    ):  # whose first step times cuDNN's algorithms, and needs an idle GPU
        _trainer.first_losses()


def _call(method: Callable[..., Any], *arguments: Any) -> Any:
    return method(_trainer, *arguments)


class _Worker:
    def __init__(self, case: Case, library: Library) -> None:
        self.library = library
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.started: Future[None] = self._process.submit(
            _start, case.op(), library.name, library.device, case.dtype
        )

    def ask(self, method: Callable[..., Any], *arguments: Any) -> Any:
        self.started.result()
        return self._process.submit(_call, method, *arguments).result()

    def close(self) -> None:
        self._process.shutdown()


def measure_in_processes(jobs: list[Job], seconds: float) -> Iterator[Job]:
    """Fills in each job's row, and yields it."""
    device = _core.device_table()[0]
    room = min((os.cpu_count() or 1) // _CORES_FOR_A_JOB, device["memory"] // _BYTES_FOR_A_JOB)
    together = 1 if device["type"] == "CPU" else max(1, room)
    if device["type"] == "CPU":
        os.environ.update(_KEEP_FREED_MEMORY)  # which only new processes read
    for first in range(0, len(jobs), together):
        wave = jobs[first : first + together]
        teams = [[_Worker(case, it) for it in libraries] for case, _, libraries in wave]
        workers = [worker for team in teams for worker in team]
        try:
            wait([worker.started for worker in workers])
            for job, team in zip(wave, teams, strict=True):
                _measure(job[1], team, _MORE_TIME * seconds)
                yield job
        finally:
            with ThreadPoolExecutor() as threads:
                list(threads.map(_Worker.close, workers))


def check_losses(losses: list[float], expected: list[float], dtype: str) -> None:
    for loss, reference in zip(losses, expected, strict=True):
        bound = TOLERANCES[dtype] * expected[0] + _DRIFT * abs(reference - expected[0])
        if not abs(loss - reference) <= bound:
            raise WrongResult(f"the first losses are {losses}, expected {expected}")


def _measure(row: Row, team: list[_Worker], seconds: float) -> None:
    def for_each(action: Callable[[_Worker, str], None]) -> None:
        for worker in team:
            if worker.library.name not in row.outcomes:
                with noting_trouble(row, worker.library):
                    action(worker, worker.library.name)

    steps: dict[str, int] = {}
    compiled: dict[str, int] = {}

    def read_losses(worker: _Worker, name: str) -> None:
        row.losses[name] = worker.ask(Trainer.first_losses)

    def prepare(worker: _Worker, name: str) -> None:
        reference = next((peer for peer in _REFERENCES if peer in row.losses), name)
        precision = "float16" if name == TF32 else row.dtype  # both keep 10 bits
        check_losses(row.losses[name], row.losses[reference], precision)
        steps[name] = worker.ask(Trainer.warm_up, seconds / _ROUNDS)
        compiled[name] = worker.ask(Trainer.compile_count)

    def time_round(worker: _Worker, name: str) -> None:
        row.rounds.setdefault(name, []).append(worker.ask(Trainer.time, steps[name]))

    def read_counts(worker: _Worker, name: str) -> None:
        row.late_compiles[name] = worker.ask(Trainer.compile_count) - compiled[name]
        pool, arrays = worker.ask(Trainer.memory)
        if pool:
            row.pool_bytes[name], row.array_bytes[name] = pool, arrays

    for action in read_losses, prepare, *[time_round] * _ROUNDS, read_counts:
        for_each(action)
    row.rounds = {name: times for name, times in row.rounds.items() if name not in row.outcomes}
