"""`python -m clarray tune`, on the real device and on one whose kernels misbehave."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys

import pytest

from python_process import environment, python, run_code, without_drivers, write
from samples import DEVICE
from tuning_files import (
    ODD_TILE,
    device_of,
    entry,
    path_of,
    save,
    saved_tiles,
    serving,
    table,
    tuned,
)

TUNE = ("-m", "clarray", "tune")
ONE_TRIAL = ("--seconds", "0.001")
PROGRESS = r"\[[# ]{24}\] +\d+% float(32|64)"

needs_terminal = pytest.mark.skipif(not hasattr(os, "openpty"), reason="it needs a terminal")


def outcomes(report):
    return dict(re.findall(r"^  float32  (\S+) +(\w+)", report, re.MULTILINE))


def refusal(*arguments, status=1, **settings):
    """The message of a run that must end before it has begun to measure."""
    printed = python(*TUNE, *arguments, status=status, **settings).stderr
    assert "Traceback" not in printed and not re.search(PROGRESS, printed)
    return printed


def test_a_first_short_run_saves_the_file_that_later_processes_read(tmp_path):
    folder = tmp_path / "mes données" / "缓存"
    process = python(*TUNE, *ONE_TRIAL, CLARRAY_CACHE_DIR=folder)
    first, trial, advice, last = process.stdout.splitlines()
    assert first == f"Tuning {DEVICE['name']}, driver {DEVICE['driver']}"
    assert re.fullmatch(r"  float32  \S+ +(kept|slower) +[\d,.]+ GFLOP/s", trial)
    assert re.match(r"There was no time for \d+ more. A larger --seconds", advice)
    path = path_of(folder)
    assert last == f"Saved {path}"
    assert list(path.parent.iterdir()) == [path]

    lines = re.findall(f"^{PROGRESS}.*\n", process.stderr, re.MULTILINE)
    assert 1 <= len(lines) <= 11

    assert serving(CLARRAY_CACHE_DIR=folder)[1] == [] and saved_tiles(path)
    if DEVICE["fp64"]:  # it is untried, and an empty list would mean that no tile is right
        assert json.loads(path.read_bytes())["float64"] != []


@contextlib.contextmanager
def on_terminal(*arguments, **settings):
    """Gives the process, and a function that reads its screen up to some text."""
    ours, theirs = os.openpty()
    with (
        open(ours, "rb", buffering=0) as screen,
        subprocess.Popen(
            [sys.executable, *TUNE, *arguments],
            env=environment(COLUMNS=70, **settings),
            stdout=theirs,
            stderr=theirs,
            # A test run in the background inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
    ):
        os.close(theirs)

        def read(until=None):
            shown = b""
            with contextlib.suppress(OSError):  # how Linux reports the end
                while not (until and until.encode() in shown) and (more := screen.read(4096)):
                    shown += more
            return shown.decode()

        try:
            yield process, read
        finally:
            process.kill()


@needs_terminal
def test_a_second_run_redraws_one_line_and_replaces_the_file_in_one_step(tmp_path):
    path = save(tmp_path, old := table(entry(ODD_TILE)))
    os.link(path, tmp_path / "as a reader has it open")
    with on_terminal(*ONE_TRIAL, CLARRAY_CACHE_DIR=tmp_path) as (process, read):
        shown = read()
        assert process.wait() == 0, shown
    *bars, blank, trial = shown.split("\r\n")[1].split("\r")
    assert len(bars) > 1 and all(re.match(PROGRESS, bar) and len(bar) == 69 for bar in bars)
    assert blank == " " * 69
    assert outcomes(trial) == {ODD_TILE: "kept"}

    assert (tmp_path / "as a reader has it open").read_bytes() == old != path.read_bytes()
    assert serving(CLARRAY_CACHE_DIR=tmp_path) == (["3x8x8"], [])


@needs_terminal
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_an_interrupted_run_leaves_the_old_file(tmp_path, name, status):
    path = save(tmp_path, old := table(entry(ODD_TILE)))
    with on_terminal(CLARRAY_CACHE_DIR=tmp_path) as (process, read):
        assert ODD_TILE in read(until=ODD_TILE)
        process.send_signal(getattr(signal, name))
        assert not re.search("Traceback|Saved", read())
        assert process.wait() == status
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == old


@pytest.mark.slow
def test_no_trial_begins_after_the_time_is_up(tmp_path):
    """One that has begun may end late, by as much as the machine's load decides."""
    code = """
        import time, clarray
        shares, begun, start = [], {}, time.monotonic()

        def note(share, label):
            shares.append(share)
            begun.setdefault(label, time.monotonic() - start)

        _, trials, untried = clarray._core.tune(30, note)
        assert len(trials) > 1, trials
        assert shares == sorted(shares) and 0 <= shares[0] < shares[-1] <= 1
        firsts = {dtype: kernel for dtype, kernel, *_ in reversed(trials)}
        for dtype, kernel, outcome, *_ in trials:
            assert outcome in ("kept", "slower"), trials
            assert kernel == firsts[dtype] or begun[f"{dtype} {kernel}"] < 30, begun
    """
    run_code(code, CLARRAY_CACHE_DIR=tmp_path)


@pytest.mark.parametrize("seconds", ["0", "-5", "nan", "inf", "2m"])
def test_bad_seconds(tmp_path, seconds):
    status, cause = (2, "--seconds: invalid") if seconds == "2m" else (1, "positive number")
    message = refusal("--seconds", seconds, status=status, CLARRAY_CACHE_DIR=tmp_path)
    assert cause in message and seconds in message
    assert not path_of(tmp_path).exists()


def test_with_no_cache_folder():
    assert "no folder to save in; set CLARRAY_CACHE_DIR" in refusal(CLARRAY_CACHE_DIR="")


@pytest.mark.parametrize("obstacle", ["a file", "no permission"])
def test_with_a_folder_that_cannot_be_written(tmp_path, obstacle):
    folder = tmp_path / "mes données"
    if obstacle == "a file":
        write(folder)
    else:
        (folder / "tuning").mkdir(parents=True)
        (folder / "tuning").chmod(0o500)
        if os.access(folder / "tuning", os.W_OK):
            pytest.skip("this user can write anywhere")
    message = refusal(CLARRAY_CACHE_DIR=folder)
    assert f"cannot write in {folder / 'tuning'}: " in message and "CLARRAY_CACHE_DIR" in message


def test_a_folder_in_place_of_the_file_is_reported_before_the_time_is_spent(tmp_path):
    path_of(tmp_path).mkdir(parents=True)
    message = refusal(*ONE_TRIAL, CLARRAY_CACHE_DIR=tmp_path).splitlines()[-1]
    assert message.startswith("clarray tune: ") and str(path_of(tmp_path)) in message


def test_without_a_driver_it_says_what_to_install(tmp_path):
    assert "install" in refusal(CLARRAY_CACHE_DIR=tmp_path, **without_drivers(tmp_path)).lower()


def test_a_damaged_file_is_replaced_as_its_warning_promises(tmp_path):
    save(tmp_path, b"{")
    python(*TUNE, *ONE_TRIAL, CLARRAY_CACHE_DIR=tmp_path)
    assert serving(CLARRAY_CACHE_DIR=tmp_path)[1] == []


def tune_with_faults(folder, tiles, unlaunchable=(), working=(), status=0, **settings):
    """Tunes a file of `tiles`. No other kernel builds, so the run ends long before its time."""
    code = f"""
        import sys, simulator
        from clarray import _cli, _core

        def tune(seconds, show, real=_core.tune):
            def prepare(share, label):
                tile = label.partition(" ")[2]
                simulator.stop_failing()
                if tile in {unlaunchable}:
                    simulator.fail(simulator.INVALID_OPERATION, 0, 2**40, "clEnqueueNDRangeKernel")
                elif tile and tile not in {[*tiles, *working]}:
                    simulator.fail(simulator.BUILD_PROGRAM_FAILURE, 0, 2**40, "clBuildProgram")

            return real(seconds, prepare)

        _core.tune, sys.argv[1:] = tune, ["tune", "--seconds", "9999"]
        sys.exit(_cli.main())
    """
    entries = [entry(tile, 1e-12 if tile == ODD_TILE else 1e-9) for tile in tiles]
    return run_code(code, status=status, **tuned(folder, *entries, profile="radeon"), **settings)


def test_kernels_that_fail_to_build_or_to_launch_are_survived(tmp_path):
    unlaunchable = "blocks_2x4x4_2x4_4_1"
    report = tune_with_faults(tmp_path, [unlaunchable, ODD_TILE], [unlaunchable]).stdout
    results = outcomes(report)
    assert results.pop(ODD_TILE) == "kept"
    assert len(results) > 10 and set(results.values()) == {"failed"}
    assert re.search(f"{unlaunchable} +failed +.*clEnqueueNDRangeKernel", report)
    assert saved_tiles(path_of(tmp_path, device_of("radeon"))) == [ODD_TILE]


def test_nothing_is_saved_if_no_kernel_runs(tmp_path):
    process = tune_with_faults(tmp_path, [ODD_TILE], [ODD_TILE], status=1)
    assert "clarray tune: no kernel ran, so nothing was saved" in process.stderr
    assert path_of(tmp_path, device_of("radeon")).read_bytes() == table(entry(ODD_TILE))


@pytest.mark.slow
@pytest.mark.skipif("Portable" not in DEVICE["platform"], reason="it needs PoCL's options")
def test_a_kernel_with_wrong_results_is_not_saved_though_it_is_the_fastest(tmp_path):
    # Every condition holds in a kernel whose ROWS starts with a 7, so that it returns at once.
    options = "-DQUOTE(x)=#x -DTEXT(x)=QUOTE(x) -Dif(x)=if(TEXT(ROWS)[0]==55||(x))"
    wrong = "blocks_7x4x4_7x4_4_1"
    report = tune_with_faults(tmp_path, [wrong, ODD_TILE], POCL_EXTRA_BUILD_FLAGS=options).stdout
    assert re.search(f"{wrong} +wrong +a wrong result at", report)
    assert saved_tiles(path_of(tmp_path, device_of("radeon"))) == [ODD_TILE]


@pytest.mark.slow
@pytest.mark.skipif("Portable" not in DEVICE["platform"], reason="it needs PoCL's options")
def test_convolutions_are_timed_and_a_method_that_is_wrong_is_ruled_out(tmp_path):
    # No condition holds in a transform from six points, so that it stores nothing.
    options = "-DQUOTE(x)=#x -DTEXT(x)=QUOTE(x) -Dif(x)=if(TEXT(FROM)[0]!=54&&(x))"
    trials = [f"convolve/{name}" for name in (ODD_TILE, "winograd", "shares", "direct")]
    trials.append(f"gradient/{ODD_TILE}")
    report = tune_with_faults(tmp_path, [ODD_TILE], working=trials, POCL_EXTRA_BUILD_FLAGS=options)
    results = [outcomes(report.stdout)[name] for name in trials]
    assert results == ["kept", "wrong", "kept", "kept", "kept"]
    saved = json.loads(path_of(tmp_path, device_of("radeon")).read_bytes())
    speeds = saved["float32_convolution"]
    assert max(speeds["turn"], speeds["share"]) < 1e-6 and speeds["transform"] == 1000
    assert len(saved["float32"][0]["gathering"]) == 2
