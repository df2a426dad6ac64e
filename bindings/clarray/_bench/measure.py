"""Takes one case through every library: warm up, check, then time."""

import contextlib
import functools
from collections.abc import Iterator

import numpy

from clarray._bench.case import Case, Row
from clarray._bench.checking import Reference, WrongResult
from clarray._bench.inputs import CHECKED, TIMED, Inputs
from clarray._bench.libraries import Library
from clarray._bench.timing import Loop, time_in_turn

# A case, the row to fill in, and the libraries that run it.
Job = tuple[Case, Row, list[Library]]


@contextlib.contextmanager
def noting_trouble(row: Row, library: Library) -> Iterator[None]:
    """Turns an exception into the library's outcome, so that the run goes on."""
    try:
        yield
    except WrongResult as error:
        row.outcomes[library.name], row.reasons[library.name] = "wrong", str(error)
    except Exception as error:
        row.outcomes[library.name] = "absent" if isinstance(error, library.lacks) else "failed"
        row.reasons[library.name] = f"{type(error).__name__}: {error}".splitlines()[0]


@numpy.errstate(all="ignore")  # an overflow shows as a wrong result
def measure(case: Case, row: Row, libraries: list[Library], inputs: Inputs, seconds: float) -> None:
    operands = inputs.on_host(case, CHECKED)
    reference = Reference(case, operands)

    def make_loop(library: Library, which: int) -> Loop:
        op = case.variants.get(library.name) or case.op
        call = functools.partial(op, library.xp, *inputs.on_device(case, which, library))
        return Loop(library, call, case.kept)

    loops = []
    for library in libraries:
        with noting_trouble(row, library):
            loop = make_loop(library, TIMED)
            loop.warm_up()
            written = reference.check(make_loop(library, CHECKED).run()[1], library)
            row.bytes = row.bytes or written + sum(operand.nbytes for operand in operands)
            loops.append(loop)
    row.rounds = time_in_turn(loops, seconds, uses_blas=case.flops > 0)
