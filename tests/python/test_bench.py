"""The benchmark harness. Nothing here depends on how long anything takes."""

import importlib.util
import itertools
import json
import sys
from dataclasses import replace

import numpy
import pytest

from clarray._bench import runner
from clarray._bench.case import Case, Input, Lengths, Row, Suite
from clarray._bench.checking import Reference, WrongResult
from clarray._bench.inputs import CHECKED, TIMED, Inputs
from clarray._bench.libraries import LOADERS
from clarray._bench.suites import SUITES
from clarray._bench.summaries import mean_and_worst, mean_speed_up
from clarray._bench.timing import Loop, time_in_turn
from clarray._cli import main

NUMPY = LOADERS["numpy"]()
QUICK = ("--libraries", "numpy", "--seconds", "0.001")


@pytest.fixture
def bench(monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["clarray", "bench", *map(str, arguments)])
        assert main() == status
        return capsys.readouterr()

    return run


def choose(suite, size, **options):
    return runner.choose_cases(SUITES[suite], runner.Options(sizes=[size], **options), size)


def check(case, op, inputs=None):
    inputs = inputs or Inputs(case.elements)
    result = op(numpy, *inputs.on_device(case, CHECKED, NUMPY))
    Reference(case, inputs.on_host(case, CHECKED)).check(result, NUMPY)


def spoil_last(result):
    result.flat[-1] += 0.01
    return result


@pytest.mark.parametrize("rows", [10, 2001], ids=["whole", "in bands"])
@pytest.mark.parametrize(
    "spoil",
    [
        spoil_last,
        lambda result: result * numpy.float32("nan"),
        lambda result: result.astype("float64"),
        lambda result: result[:-1],
        lambda result: numpy.concatenate([result, result[:1]]),
        lambda result: result.ravel(),
        lambda result: (result, result),
    ],
)
def test_the_check_can_fail(spoil, rows):
    case = Case("add", lambda xp, a, b: a + b, [Input((rows, 999)), Input((999,))], split=-2)
    check(case, case.op)
    with pytest.raises(WrongResult):
        check(case, lambda xp, a, b: spoil(a + b))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_sum_that_misses_elements_is_wrong(dtype):
    case = Case("sum", lambda xp, a: a.sum(), [Input((100_000,))], dtype=dtype)
    check(case, case.op)
    with pytest.raises(WrongResult):
        check(case, lambda xp, a: a[:-1000].sum())


@pytest.mark.parametrize("suite", ["bandwidth", "expressions"])
def test_bands_agree_with_the_whole(suite):
    cases = choose(suite, 2**21, dtypes=["float64"], seed=3)
    inputs = Inputs(max(case.elements for case in cases))
    for case in cases:
        check(case, case.reference or case.op, inputs)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_optimisers_stay_finite_and_normal(dtype):
    for case in choose("expressions", 16, filters=["sgd", "mom", "rms", "adam *"], dtypes=[dtype]):
        operands = Inputs(case.elements).on_device(case, TIMED, NUMPY)
        for _ in range(5000):
            case.op(numpy, *operands)
        assert numpy.isfinite(operands).all()
        assert (numpy.abs(operands) >= numpy.finfo(dtype).smallest_normal).all()


def test_seeds_repeat():
    def shapes(seed):
        cases = choose("bandwidth", 2**26, seed=seed) + choose("expressions", 10**6, seed=seed)
        return [operand.shape for case in cases for operand in case.inputs]

    assert shapes(1) == shapes(1)
    assert shapes(None) != shapes(1) != shapes(2)
    assert {Lengths(seed)(4096) % 4 for seed in range(50)} == {0, 1, 2, 3}


def test_each_result_is_held_at_its_flush():
    events = []

    class Result:
        def __del__(self):
            events.append("drop")

    library = replace(NUMPY, flush=lambda: events.append("flush"))
    Loop(library, Result).run(2)
    assert events == ["flush", "drop", "flush", "drop"]
    events.clear()
    Loop(replace(library, wait=lambda: events.append("wait")), Result, kept=True).run()
    assert events[:3] == ["wait", "wait", "drop"]


@pytest.mark.parametrize(("compiling_calls", "expected"), [(0, 4), (2, 4), (6, 8)])
def test_warm_up_outlasts_compiling(compiling_calls, expected):
    calls = []
    library = replace(NUMPY, compile_count=lambda: min(len(calls), compiling_calls))
    Loop(library, lambda: calls.append(1)).warm_up()
    assert len(calls) == expected


def test_libraries_take_turns():
    calls = []
    loops = [Loop(replace(NUMPY, name=name), lambda name=name: calls.append(name)) for name in "ab"]
    time_in_turn(loops, 1e-12)
    assert [name for name, _ in itertools.groupby(calls)] == ["a", "b"] * 4


def test_cliffs_are_left_out_of_means():
    rows = [Row("", "", 0, "", [], seconds={"clarray": 1, "cupy": x}) for x in (1, 4, 11)]
    assert mean_speed_up(rows, "cupy") == "2.00x over 2"


def test_a_wrong_result_is_not_timed_and_fails_the_run(bench, monkeypatch, tmp_path):
    cases = [
        Case("bad", lambda xp, a: a + (1 if xp is numpy else 2), [Input((9,))]),
        Case("lacking", lambda xp, a: a + 1, [Input((9,))], variants={"numpy": None}),
    ]
    suite = Suite("trial", lambda size, length: cases, lambda most: [9], mean_and_worst)
    monkeypatch.setitem(SUITES, "trial", suite)
    output = bench("trial", *QUICK, "--json", tmp_path / "out.json", status=1)
    assert "9 of 9 checked elements are wrong" in output.out
    assert "wrong result in: bad (float32, 9)." in output.err
    bad, lacking = json.loads((tmp_path / "out.json").read_text())["sections"][0]["rows"]
    assert (bad["outcomes"], list(bad["seconds"])) == ({"clarray": "wrong"}, ["numpy"])
    assert (lacking["outcomes"], list(lacking["seconds"])) == ({"numpy": "absent"}, ["clarray"])


def test_json_and_chart_in_a_folder_with_accents(bench, tmp_path):
    pytest.importorskip("matplotlib")
    folder = tmp_path / "résultats à Århus"
    folder.mkdir()
    saved, chart, again = (folder / name for name in ("é.json", "é.png", "é.svg"))
    choice = "-k", "a * 2", "-k", "sgd", "-k", "device", "--sizes", "2^10", "--seed", 5, "--unfused"
    first = bench(*choice, *QUICK, "--json", saved, "--chart", chart).out
    report = json.loads(saved.read_text())
    assert report["libraries"]["clarray"]["device"] in first
    assert report["options"]["seed"] == 5
    rows = report["sections"][0]["rows"]
    assert [row["name"] for row in rows] == ["a.copy()", "a * 2"] * 2
    assert rows[1]["bytes"] == 2 * 4 * rows[1]["shapes"][0][0]
    assert list(rows[1]["seconds"]) == ["clarray", "clarray-unfused", "numpy"]
    assert chart.read_bytes().startswith(b"\x89PNG")

    assert first.startswith(bench("--load", saved, "--chart", again).out)
    assert b"<svg" in again.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fast"], "there is no suite 'fast'. There are: all, bandwidth"),
        (["--libraries", "jax"], "there is no library 'jax'"),
        (["--libraries", "cupy"], "cupy cannot be used"),
        (["--dtypes", "int8"], "there is no dtype 'int8'"),
        *((["--sizes", size], "--sizes takes") for size in ("", "x", "0", "20.5", "inf", "9^999")),
        (["--sizes", "1e18"], "does not fit on the device"),
        *((["--seconds", time], "--seconds takes") for time in ("0", "nan")),
        (["-k", "nothing", *QUICK], "no case matches"),
        (["--json", "missing/out.json"], "there is no folder missing"),
        (["--json", "."], "it is a folder"),
        (["--chart", "out.txt"], "--chart takes a name that ends in"),
        (["--chart", "out.png"], "--chart needs matplotlib"),
        (["chainer", *QUICK], "needs Chainer"),
        (["--load", "missing.json"], "cannot read missing.json"),
        (["--load", "other.json"], "was not written by"),
    ],
)
def test_bad_options(bench, monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.json").write_text("[1]")
    for missing in ("cupy", "chainer", "matplotlib"):
        monkeypatch.setitem(sys.modules, missing, None)
    assert message in bench(*arguments, status=1).err


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("chainer"), reason="needs Chainer")
def test_every_case_is_right(bench):
    bench("all", "--sizes", "1e5", "--seed", 1, *QUICK)
