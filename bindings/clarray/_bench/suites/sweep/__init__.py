"""Every public function that runs on the device, at three sizes, contiguous and strided."""

from dataclasses import replace

from clarray._bench.case import STRIDED, Case, Lengths, Suite
from clarray._bench.suites.sweep import functions, operands, ufuncs
from clarray._bench.suites.sweep.call import Call
from clarray._bench.suites.sweep.summary import summarize

_TINY, _MEDIUM, _LARGE = 1000, 10**5, 2**24


def all_calls() -> list[Call]:
    return [*functions.CALLS, *ufuncs.calls()]


def _cases(size: int, length: Lengths) -> list[Case]:
    count = length(size)
    numbers, inputs = operands.numbers(count), operands.inputs(count, size)
    cases = []
    for call in all_calls():
        if call.only_tiny and size > _TINY:
            continue
        names = [name for name in call.words if name in inputs]
        case = Case(
            call.text,
            call.as_op(names, numbers),
            [inputs[name] for name in names],
            kind=call.kind,
            reference=Call(call.reference).as_op(names, numbers) if call.reference else None,
            widened=call.is_summed,
            in_norm=call.is_summed,
            exact=call.is_exact,
            undefined=call.is_undefined,
            uses_blas=call.order > 1 and size > _TINY,
            work=count**call.order,
        )
        cases.append(case)
        strided = [replace(it, strided=not it.on_host) for it in case.inputs]
        if strided != case.inputs and call.takes_strides:
            cases.append(replace(case, name=case.name + STRIDED, inputs=strided))
    return cases


SUITE = Suite(
    "sweep",
    _cases,
    sizes=lambda most: sorted({_TINY, min(_MEDIUM, most), min(_LARGE, most)}),
    summarize=summarize,
    brisk=True,
    without=("torch", "pyopencl", "clblast"),
    bytes_for_an_element=300,
    most_on_cpu=2**22,
)
