"""The benchmark harness. Nothing here depends on how long anything takes."""

import importlib.util
import itertools
import json
import os
import subprocess
import sys
from dataclasses import replace
from unittest import mock

import numpy
import pytest

from clarray import _core
from clarray._bench import runner, timing
from clarray._bench.case import Case, Input, Lengths, Row, Suite
from clarray._bench.checking import Reference, WrongResult
from clarray._bench.convolution import Layer
from clarray._bench.inputs import CHECKED, TIMED, Inputs
from clarray._bench.libraries import LOADERS
from clarray._bench.suites import SUITES
from clarray._bench.summaries import mean_and_worst, mean_speed_up
from clarray._bench.timing import Loop, time_in_turn
from clarray._bench.training.processes import check_losses
from clarray._cli import main
from python_process import run_code

NUMPY = LOADERS["numpy"]()
QUICK = ("--libraries", "numpy", "--seconds", "0.001")

needs_chainer = pytest.mark.skipif(not importlib.util.find_spec("chainer"), reason="needs Chainer")
needs_clblast = pytest.mark.skipif(
    sys.platform != "linux" or not importlib.util.find_spec("pyopencl"),
    reason="needs PyOpenCL and an ELF loader",
)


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


@pytest.mark.parametrize(
    ("kind", "gibibytes", "missing"),
    [("GPU", 78, []), ("CPU", 4, ["8192x8192x8192"]), ("CPU", 64, ["8192x8192x8192"])],
)
def test_products_that_a_device_gets(monkeypatch, kind, gibibytes, missing):
    device = {"memory": gibibytes * 2**30, "max_allocation": gibibytes * 2**28}
    monkeypatch.setattr(_core, "device_table", lambda: [device])
    names = "clarray", "pyopencl", "clblast", "torch", "numpy"
    libraries = [replace(NUMPY, name=name, on_gpu=kind == "GPU") for name in names]
    suite = SUITES["products"]
    cases = runner.choose_cases(suite, runner.Options(), runner.most_elements(suite, libraries))
    left_out = {case.name for case in choose("products", 2**28)} - {case.name for case in cases}
    assert [name.split()[-1] for name in left_out] == missing
    assert len(cases) == 32 - len(missing)


def test_a_seed_redraws_every_product():
    for standard, drawn in zip(
        *(choose("products", 2**28, seed=s) for s in (None, 1)), strict=True
    ):
        assert standard.inputs != drawn.inputs
        if drawn.kind == "odd":
            assert all(length % 2 for operand in drawn.inputs for length in operand.shape)


@pytest.mark.parametrize("name", ["lstm a.T @ b 2600", "a @ b.T 4096x", "batch a @ b 512"])
def test_large_products_are_checked_in_bands(name):
    (case,) = choose("products", 2**26, filters=[name])
    assert case.split is not None
    check(case, case.op)
    with pytest.raises(WrongResult):
        check(case, lambda xp, a, b: spoil_last(case.op(xp, a, b) / 100) * 100)


def test_a_product_in_tf32_is_wrong():
    (case,) = choose("products", 2**16)
    with pytest.raises(WrongResult):
        check(case, lambda xp, *ab: xp.matmul(*(x.astype("f2").astype("f4") for x in ab)))


@pytest.mark.parametrize("name", ["cupy", "torch"])
def test_tf32_is_turned_off(monkeypatch, name):
    switches = "NVIDIA_TF32_OVERRIDE", "CUPY_TF32", "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE"
    for switch in switches:
        monkeypatch.setenv(switch, "1")
    module = mock.MagicMock(__version__="1")
    monkeypatch.setitem(sys.modules, name, module)
    LOADERS[name]()
    assert {os.environ[switch] for switch in switches} == {"0"}
    if name == "torch":
        module.set_float32_matmul_precision.assert_called_once_with("highest")
        assert module.backends.cudnn.allow_tf32 is False
        assert module.backends.cudnn.benchmark is True


def test_the_summary_of_products():
    def summarize(on_gpu):
        times = {"a": {"cupy": 2, "torch": 0.5}, "b": {"cupy": 32, "torch": 50}}
        rows = [
            Row(name, "", 0, "f", [], seconds={"clarray": 1, **peers}, on_gpu=on_gpu)
            for name, peers in times.items()
        ]
        return SUITES["products"].summarize(rows, ["cupy", "torch"])

    assert summarize(["cupy", "torch"])[2] == (
        "Speed-up over cuBLAS, the faster of cupy and torch: geometric mean 4.00x over 2 "
        "(without wins above 10x: 0.50x over 1), worst 0.50x a (f)"
    )
    assert "mean 8.00x over 2" in summarize(["cupy"])[2]
    assert len(summarize([])) == 2


def test_convolutions_fit_by_their_batch():
    def batches(size):
        return [case.inputs[0].shape[0] for case in choose("convolutions", size)]

    assert batches(2**27) == [64] * 18
    assert batches(2**21)[::3] == [2, 2, 4, 4, 8]


def test_a_seed_draws_other_convolutions():
    first, again, other = (choose("convolutions", 2**27, seed=seed) for seed in (1, 1, 2))
    assert [case.name for case in first] == [case.name for case in again]
    assert not {case.name for case in first} & {case.name for case in other}
    drawn = [case for seed in range(30) for case in choose("convolutions", 2**27, seed=seed)]
    batches = {case.inputs[0].shape[0] for case in drawn}
    assert min(batches) == 1
    assert 120 < max(batches) <= 128


@pytest.mark.parametrize("size", [(9,), (9, 6), (5, 4, 6)])
def test_the_reference_gradients_are_those_of_its_convolution(size):
    layer = Layer(2, 4, 6, size, 3, stride=2, dilation=2, groups=2)
    forward, data, filters = (case.reference for case in layer.cases(""))
    x, w, gy = map(numpy.random.default_rng(0).standard_normal, layer.shapes)
    product = pytest.approx(numpy.vdot(forward(numpy, x, w), gy))
    assert numpy.vdot(data(numpy, gy, x, w), x) == product
    assert numpy.vdot(filters(numpy, gy, x, w), w) == product


@pytest.mark.parametrize("name", ["forward", "data", "filter"])
def test_a_convolution_in_tf32_is_wrong(name):
    (case,) = choose("convolutions", 2**22, filters=[f"{name} 8:64>64"])
    check(case, case.reference)
    with pytest.raises(WrongResult):
        check(case, lambda xp, *xs: case.reference(xp, *(x.astype("f2").astype("f4") for x in xs)))


def test_numpy_names_its_blas(monkeypatch):
    blas = numpy.show_config("dicts")["Build Dependencies"]["blas"]["name"]
    if "openblas" not in blas or sys.platform == "win32":
        pytest.skip("needs OpenBLAS")
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Haswell")
    assert " threads; OPENBLAS_CORETYPE=Haswell" in LOADERS["numpy"]().version


def test_turns_wait_for_threads_on_the_processor(monkeypatch):
    events = []
    monkeypatch.setattr(timing, "wait_until_idle", lambda: events.append("."))
    loops = [
        Loop(replace(NUMPY, name=name, on_gpu=name == "g"), lambda name=name: events.append(name))
        for name in "abgc"
    ]
    time_in_turn(loops, 1e-12, uses_blas=True)
    assert "".join(events) == "abgc" + ".a.b.gc" * 3


def test_waiting_outlasts_a_busy_thread(monkeypatch):
    used = iter([0, 0.02, 0.02, 0.04, 0.04, 0.04])
    monkeypatch.setattr(timing, "time", mock.Mock(process_time=used.__next__))
    timing.wait_until_idle()
    assert timing.time.sleep.call_count == 3


# Below XGEMM_MIN_INDIRECT_SIZE a product needs no temporary, so its size shows the parameter.
OVERRIDES = """
from ctypes import CDLL, byref, c_char_p, c_size_t, c_void_p
from clarray._bench import clblast_xp as api
from clarray._bench.libraries import LOADERS
import os, sys

shared = CDLL(api.NAME, getattr(os, sys.argv[1]))
xp = LOADERS["clblast"]().xp
queue = xp.opencl.queue

def override(library, value):
    names, values = (c_char_p * 1)(b"XGEMM_MIN_INDIRECT_SIZE"), (c_size_t * 1)(value)
    device = c_void_p(queue.device.int_ptr)
    assert not library.CLBlastOverrideParameters(
        device, b"GemmRoutine", 32, c_size_t(1), names, values)

def needs_temporary(library):
    size, lengths = c_size_t(), map(c_size_t, [9, 9, 9] + [0, 9] * 3)
    assert not library.CLBlastSGemmTempBufferSize(
        api.ROW_MAJOR, api.AS_IS, api.AS_IS, *lengths, byref(c_void_p(queue.int_ptr)), byref(size))
    return bool(size)

override(shared, 1)
assert needs_temporary(shared) and not needs_temporary(xp.api)
override(shared, 100)
override(xp.api, 1)
assert needs_temporary(xp.api) and not needs_temporary(shared)
"""


@needs_clblast
@pytest.mark.parametrize("mode", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_clblast_shares_no_parameters_with_ours(mode):
    subprocess.run([sys.executable, "-c", OVERRIDES, mode], check=True)


@needs_clblast
def test_clblast_has_no_column_in_other_suites(bench):
    out = bench("tiny", "-k", "empty", "--libraries", "clblast", "--seconds", "0.001").out
    assert "clblast" not in out[out.index("TINY") :]


@pytest.mark.slow
@needs_clblast
def test_clblast_is_right():
    library = LOADERS["clblast"]()
    names = ["128x", "1025x", "mlp", "4096:", "a.T @ b 96:", "a @ b.T 96:"]
    cases = choose("products", 2**26, filters=names, seed=1)
    cases += choose("products-extra", 2**20, filters=["vector"], seed=1)
    inputs = Inputs(max(case.elements for case in cases))
    for case in cases:
        result = case.variants["clblast"](library.xp, *inputs.on_device(case, CHECKED, library))
        Reference(case, inputs.on_host(case, CHECKED)).check(result, library)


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


def test_networks_fit_by_their_batch():
    def batches(size):
        return [case.op().batch for case in choose("chainer", size)]

    assert batches(2**29) == [100, 128, 128, 32, 32, 20, 20]
    assert batches(2**20) == [100, 32, 2, 1, 1]


@pytest.mark.parametrize(
    "losses", [[2.001, 1.5, 1], [2, 1.55, 1], [2, 1.5, 0.9], [2, 2, 2], [2, 1.5, float("nan")]]
)
def test_other_losses_are_wrong(losses):
    check_losses([2.0001, 1.51, 0.98], [2, 1.5, 1], "float32")
    with pytest.raises(WrongResult):
        check_losses(losses, [2, 1.5, 1], "float32")


# ResNet-50 and MobileNet have the counts of their published forms.
PARAMETERS = [1_796_010, 216_250, 20_035_018, 25_557_032, 4_231_976, 19_775_200, 19_780_400]


@pytest.mark.parametrize(("library", "package"), [("numpy", "chainer"), ("torch", "torch")])
def test_twins_have_the_same_parameters(library, package):
    if not importlib.util.find_spec(package):
        pytest.skip(f"needs {package}")
    run_code(f"""
        from clarray._bench.libraries import LOADERS
        from clarray._bench.training import networks, trainer
        kit = trainer.load_kit(LOADERS[{library!r}](), "float32")
        counts = [kit.count_parameters(network.build(kit)) for network in networks.NETWORKS]
        assert counts == {PARAMETERS}, counts
    """)


@pytest.mark.slow
@needs_chainer
def test_a_step_is_checked_and_measured(bench, tmp_path):
    bench("chainer", "-k", "mlp", "--sizes", "2^14", *QUICK, "--json", tmp_path / "out.json")
    (row,) = json.loads((tmp_path / "out.json").read_text())["sections"][0]["rows"]
    assert list(row["seconds"]) == list(row["losses"]) == ["clarray", "numpy", "clarray-captured"]
    # Adam holds a gradient and two moments beside each weight.
    assert 16 * PARAMETERS[0] < row["array_bytes"]["clarray"] <= row["pool_bytes"]["clarray"]


@pytest.mark.slow
@needs_chainer
def test_every_case_is_right(bench):
    bench("all", "--sizes", "1e5", "--seed", 1, *QUICK)
