"""Takes one case through every library: warm up, check, then time."""

import contextlib
import functools
import math
from collections.abc import Iterator

import numpy

from clarray._bench.case import Case, Row
from clarray._bench.checking import Reference, WrongResult
from clarray._bench.inputs import CHECKED, TIMED, Inputs
from clarray._bench.libraries import Absent, Library
from clarray._bench.sampling import Samples
from clarray._bench.timing import Loop, time_in_turn

# A case, the row to fill in, and the libraries that run it.
Job = tuple[Case, Row, list[Library]]

# In a brisk suite, a call that takes longer is timed only once, as it is checked.
SLOW_SECONDS = 0.05


@contextlib.contextmanager
def noting_trouble(row: Row, library: Library) -> Iterator[None]:
    """Turns an exception into the library's outcome, so that the run goes on."""
    try:
        yield
    except WrongResult as error:
        row.outcomes[library.name], row.reasons[library.name] = "wrong", str(error)
    except Exception as error:
        is_absent = isinstance(error, (Absent, *library.lacks))
        row.outcomes[library.name] = "absent" if is_absent else "failed"
        row.reasons[library.name] = _describe(error)


def make_loop(case: Case, library: Library, inputs: Inputs, which: int) -> Loop:
    op = case.variants.get(library.name) or case.op
    call = functools.partial(op, library.xp, *inputs.on_device(case, which, library))
    return Loop(library, call, case.kept)


@numpy.errstate(all="ignore")  # an overflow shows as a wrong result
def measure(job: Job, inputs: Inputs, seconds: float, samples: Samples | None = None) -> None:
    """Fills in the job's row. A brisk suite has `samples`."""
    case, row, libraries = job
    slow = SLOW_SECONDS if samples else math.inf
    try:
        reference = samples.of(case) if samples else Reference(case, inputs.on_host(case, CHECKED))
    except Exception as error:
        for library in libraries:
            row.outcomes[library.name] = "skipped"
            row.reasons[library.name] = f"the reference failed with {_describe(error)}"
        return

    loops = []
    for library in libraries:
        with noting_trouble(row, library):
            timed, checked = (make_loop(case, library, inputs, it) for it in (TIMED, CHECKED))
            timed.warm_up(slow)
            once, result = checked.run()
            written = reference.check(result, library)
            del checked, result
            row.bytes = row.bytes or written + reference.bytes_read
            if once > slow:
                row.rounds[library.name] = [once]
            else:
                loops.append(timed)

    uses_blas = case.flops > 0 or (case.uses_blas and not all(it.on_gpu for it in libraries))
    try:
        row.rounds |= time_in_turn(loops, seconds, uses_blas)
    except Exception:  # timing each alone shows whose it was
        for loop in loops:
            with noting_trouble(row, loop.library):
                row.rounds |= time_in_turn([loop], seconds, uses_blas)


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0]
