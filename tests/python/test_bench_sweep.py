"""The sweep of every function. Only a few of its cases run on the device here."""

import importlib
import re
from dataclasses import replace

import numpy
import pytest

import clarray
from clarray._bench import measure, rehearsal, runner
from clarray._bench.case import STRIDED, Case, Input, Row
from clarray._bench.checking import WrongResult
from clarray._bench.inputs import CHECKED, Inputs
from clarray._bench.libraries import LOADERS, Absent
from clarray._bench.sampling import Samples, key_of
from clarray._bench.suites import sweep
from clarray._bench.suites.sweep.call import look_up

NUMPY = LOADERS["numpy"]()

MODULES = (
    "linalg fft random polynomial.polynomial polynomial.polyutils lib.stride_tricks "
    "cupyx cupyx.scipy.special cupyx.scipy.linalg"  # cupyx.scipy.fft only forwards to fft
)
LEFT_OUT = {
    "queries of types, shapes and addresses": """
        broadcast byte_bounds can_cast common_type einsum_path get_array_module isfortran
        may_share_memory min_scalar_type result_type shares_memory
    """,
    "printing": """
        array2string array_repr array_str format_float_positional format_float_scientific who
        show_config get_runtime_info
    """,
    "files, and NumPy's work followed by an upload": """
        frombuffer fromfile fromiter fromstring genfromtxt load loadtxt save savetxt savez
        savez_compressed dump dumps tofile tolist
    """,
    "handing memory over": """
        fromDlpack from_dlpack toDlpack map_to_host to_device reduced_view
        empty_like_pinned zeros_like_pinned
    """,
    "settings, state and decorators": """
        alias_cupy capture clear_memo flush fuse memoize profile set_fusion is_available errstate
        geterr seterr get_default_memory_pool get_default_pinned_memory_pool get_random_state
        set_random_state reset_states get_state set_state seed spawn
    """,
    "classes whose work is done by functions in the sweep": """
        ndarray ufunc flatiter poly1d BitGenerator Philox4x3210 Generator
    """,
    "made once, and then called in the sweep": """
        ElementwiseKernel ReductionKernel vectorize RandomState default_rng
    """,
    "in the suite raw-kernels": "RawKernel RawModule",
}


def public_callables(owner):
    """But for exceptions, and what is NumPy's own or merely imported."""
    for name in getattr(owner, "__all__", dir(owner)):
        it = getattr(owner, name)
        home = getattr(it, "__module__", None) or "clarray"
        is_error = isinstance(it, type) and issubclass(it, BaseException)
        is_helper = owner is not clarray and name in {"inexact", "to_array", "ndarray"}
        is_helper |= name in {"on_device", "on_one_device"}
        if name[0] != "_" and callable(it) and "clarray" in home and not (is_error or is_helper):
            yield name, it


def choose(size, *filters):
    return runner.choose_cases(sweep.SUITE, runner.Options(False, filters, [size], seed=1), size)


def check(case, op=None):
    inputs = Inputs(case.elements)
    loop = measure.make_loop(replace(case, op=op or case.op), NUMPY, inputs, CHECKED)
    Samples(inputs).of(case).check(loop.run()[1], NUMPY)


def test_every_public_callable_is_swept_or_has_a_reason():
    calls = sweep.all_calls()
    names = {name for call in calls for name in call.names}
    local = sweep.operands.inputs(100, 100).keys() | sweep.operands.numbers(100).keys()
    swept = {id(look_up(clarray, name)) for name in names if name.split(".")[0] not in local}
    modules = [clarray, *(importlib.import_module(f"clarray.{it}") for it in MODULES.split())]
    missing = {name for it in modules for name, f in public_callables(it) if id(f) not in swept}

    methods = set(re.findall(r"\.(\w+)\(", " ".join(call.text for call in calls)))
    for owner, functions in (
        (clarray.ndarray, clarray),
        (clarray.random.RandomState, clarray.random),
    ):
        missing |= {
            name
            for name, _ in public_callables(owner)
            if name not in methods and id(getattr(functions, name, None)) not in swept
        }
    missing |= {name for name, _ in public_callables(clarray.ufunc) if name not in methods}
    generator = clarray.random.Generator
    missing |= {name for name, _ in public_callables(generator) if f"rng.{name}" not in names}
    assert missing == set(" ".join(LEFT_OUT.values()).split())


def test_every_case_has_a_reference_that_numpy_meets():
    cases = choose(1000)
    assert len({case.name for case in cases}) == len(cases)
    inputs = Inputs(max(case.elements for case in cases))
    samples = Samples(inputs)
    for case in cases:
        reference = samples.of(case)
        try:
            reference.check(measure.make_loop(case, NUMPY, inputs, CHECKED).run()[1], NUMPY)
        except Absent:
            assert case.reference, case.name


def test_layouts_and_sizes():
    plain, strided = choose(1000, "transpose(A)")[:2]
    assert strided.name == plain.name + STRIDED
    (dense,), (spread,) = (Inputs(1000).on_device(it, CHECKED, NUMPY) for it in (plain, strided))
    assert (dense == spread).all()
    assert not spread.flags.forc
    assert not choose(10**5, "transpose(A)")


@pytest.mark.parametrize("size", [1000, 2**18], ids=["whole", "sampled"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda z, rest: (numpy.append(z[:-1], z[-1] + 0.01j), rest),
        lambda z, rest: (z[1:], rest),
        lambda z, rest: (z, [~rest[0], rest[1]]),
        lambda z, rest: (z, [rest[0], rest[1] + 1]),
        lambda z, rest: z,
    ],
)
def test_the_check_can_fail(spoil, size):
    case = Case("", lambda xp, a: (a * 1j, [a > 0, a.size]), [Input((size,))], widened=False)
    check(case)
    with pytest.raises(WrongResult):
        check(case, lambda xp, a: spoil(*case.op(xp, a)))


def measured(op, variant):
    case = Case("", op, [Input((9,))], variants={"other": variant})
    row, inputs = Row.of(case), Inputs(9)
    libraries = [NUMPY, replace(NUMPY, name="other")]
    measure.measure((case, row, libraries), inputs, 1e-4, Samples(inputs))
    return row


def test_a_late_failure_is_only_that_of_its_library():
    lives = iter(range(2))
    row = measured(lambda xp, a: a, lambda xp, a: (next(lives), a)[1])
    assert (list(row.rounds), row.outcomes) == (["numpy"], {"other": "failed"})


def test_a_failing_reference_skips_the_case():
    row = measured(lambda xp, a: 1 / 0, lambda xp, a: a)
    assert set(row.outcomes.values()) == {"skipped"}


def test_a_slow_call_runs_twice(monkeypatch):
    monkeypatch.setattr(measure, "SLOW_SECONDS", 0)
    calls = []
    row = measured(lambda xp, a: a, lambda xp, a: calls.append(1) or a)
    assert (len(calls), len(row.rounds["other"])) == (2, 1)


def test_a_rehearsal_gives_the_references():
    cases = choose(1000, "negative(a)", "A.mT")
    jobs = [(case, Row.of(case), [LOADERS["clarray"](), NUMPY]) for case in cases]
    inputs = Inputs(1000)
    samples = Samples(inputs)
    samples.known = rehearsal.rehearse(sweep.SUITE, jobs, 1, 1)
    assert samples.known.keys() == set(map(key_of, cases))
    for job in jobs:
        measure.measure(job, inputs, 1e-4, samples)
        assert list(job[1].rounds) == ["clarray", "numpy"]


@pytest.mark.parametrize(("on_gpu", "count"), [(["clarray"], "2 cases"), ([], "1 cases at 1e3")])
def test_the_summary(on_gpu, count):
    times = {("a", 100): (5, 2), ("a", 1000): (50, 50), ("b", 100): (1, 20), ("b", 1000): (40, 10)}
    rows = [
        Row(name, "", size, "f", [], work=size, seconds={"clarray": ours, "x": x}, on_gpu=on_gpu)
        for (name, size), (ours, x) in times.items()
    ]
    lines = sweep.SUITE.summarize(rows, ["x"])
    assert lines[:3] == [
        "Speed-up over x: geometric mean 0.46x over 3",
        "  at 100: 0.40x over 1",
        "  at 1e3: 0.50x over 2",
    ]
    assert lines[3].startswith(count)
    assert lines[4].startswith("    4.00x b (f, 1e3)")
    assert "1 of 2 cases" in lines[-2]
    assert lines[-1] == "    4.00x b (f, 1e3)"
