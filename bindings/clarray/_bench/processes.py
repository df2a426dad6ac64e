"""Measures a training step, with each library in processes of its own.

Chainer takes one `cupy` in a process. A case's `op(library name, dtype)` builds a model and returns
its step, which returns the loss. The loss after a few steps is checked against NumPy's in float64.
"""

import multiprocessing
import statistics
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import clarray
from clarray._bench.case import Case, Op, Row
from clarray._bench.checking import TOLERANCES, WrongResult
from clarray._bench.libraries import LOADERS, Library
from clarray._bench.measure import noting_trouble
from clarray._bench.timing import Loop, time_in_turn
from clarray.chainer._compat import enable_chainer

_PROCESSES = 3
_CHECKED_STEPS = 5
# Steps are long, and their errors add up.
_MORE_TIME, _MORE_TOLERANCE = 7, 10


def measure_in_processes(case: Case, row: Row, libraries: list[Library], seconds: float) -> None:
    expected = _spawn(case.op, LOADERS["numpy"](), "float64", 0)[0]
    for library in libraries * _PROCESSES:
        if library.name in row.outcomes:
            continue
        with noting_trouble(row, library):
            loss, each = _spawn(case.op, library, case.dtype, _MORE_TIME * seconds)
            if not abs(loss - expected) <= _MORE_TOLERANCE * TOLERANCES[case.dtype] * expected:
                raise WrongResult(f"the loss is {loss:.7g}, expected {expected:.7g}")
            row.rounds.setdefault(library.name, []).append(each)
    row.rounds = {name: times for name, times in row.rounds.items() if name not in row.outcomes}


def _spawn(build: Op, library: Library, dtype: str, seconds: float) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_train, build, library.name, library.device, dtype, seconds).result()


def _train(build: Op, name: str, device: str, dtype: str, seconds: float) -> tuple[float, float]:
    """The loss to check, and the median time of a step unless `seconds` is 0."""
    enable_chainer()
    library = LOADERS[name]()
    if library.device != device:
        raise RuntimeError(f"its process got {library.device}, and not {device}")
    if library.is_ours:
        clarray.alias_cupy()
    # A step changes the model, so none of it can be dropped, and it runs with no added flush.
    loop = Loop(replace(library, flush=lambda: None), build(name, dtype))
    loss = float(loop.run(_CHECKED_STEPS)[1])
    if not seconds:
        return loss, 0
    loop.warm_up()
    return loss, statistics.median(time_in_turn([loop], seconds)[name])
