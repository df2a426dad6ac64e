"""`python -m clarray check`, on the real device and on one that is made to misbehave."""

import platform
import re
import sys
import textwrap

import numpy
import pytest

import clarray
from clarray._cli import check_cases
from clarray._cli.check_cases import CHECKS
from python_process import python, without_drivers, write

CHECK = ("-m", "clarray", "check")


def verdicts(report):
    return dict(re.findall(r"^(\w+) +(\w+) +\d+\.\d s$", report, re.MULTILINE))


def check_with_fault(folder, function, fault, *arguments, status=1, **settings):
    """The report when `fault` runs before each call of `clarray.<function>`."""
    write(
        folder / "sitecustomize.py",
        "import atexit, os, sys, time, clarray\n"
        f"real = clarray.{function}\n"
        "def faulty(*args):\n"
        f"{textwrap.indent(textwrap.dedent(fault), '    ')}\n"
        "    return real(*args)\n"
        f"clarray.{function} = faulty\n",
    )
    process = python(*CHECK, *arguments, status=status, path=[folder], **settings)
    assert "Traceback" not in process.stderr
    return process.stdout + process.stderr


def test_the_device_passes_and_is_described():
    report = python(*CHECK).stdout
    device = clarray._core.device_table()[0]
    results = verdicts(report)
    assert list(results) == ["find_device", *CHECKS, "exit"]
    assert results.pop("float64") == ("ok" if device["fp64"] else "skipped")
    assert results.pop("gemm_large") in ("ok", "skipped")
    assert set(results.values()) == {"ok"}
    for fact in (clarray.__version__, numpy.__version__, platform.machine(), device["name"]):
        assert fact in report
    assert f"work-groups of up to {device['max_work_group_size']}" in report


@pytest.mark.parametrize("name", CHECKS)
def test_each_check_notices_one_wrong_element(name, monkeypatch):
    def spoilt(array, get=clarray.ndarray.get):
        host = numpy.array(get(array))
        host.flat[-1:] = host.flat[-1:] == 0
        return host

    monkeypatch.setattr(clarray.ndarray, "get", spoilt)
    monkeypatch.setattr(check_cases, "_LONGEST_MEDIUM_GEMM", numpy.inf)
    if name == "float64" and not clarray._core.device_table()[0]["fp64"]:
        pytest.skip("the device has no float64")
    with numpy.errstate(all="ignore"), pytest.raises(check_cases.WrongResult, match=": 1 of "):
        CHECKS[name]()


def test_wrong_result_names_its_first_element(tmp_path):
    fault = "args = (args[0].copy(),); args[0][-1] += 1"
    report = check_with_fault(tmp_path, "asarray", fault, "fills", "philox")
    assert verdicts(report)["fills"] == "WRONG"
    assert verdicts(report)["philox"] == "ok"
    assert "a[1:-1] = 0: 1 of 5 uint8 elements are wrong; at [4] got 10, expected 9" in report
    assert "the device failed: fills." in report


def test_crash_is_named_and_later_checks_run(tmp_path):
    fault = "os.write(1, b'LLVM ERROR: cannot select \\xff'); os.abort()"
    report = check_with_fault(tmp_path, "asarray", fault, "fills", "philox")
    assert verdicts(report) == {
        "find_device": "ok",
        "fills": "CRASHED",
        "philox": "ok",
        "exit": "ok",
    }
    assert "LLVM ERROR: cannot select" in report
    assert ("exit status" if sys.platform == "win32" else "killed by signal 6") in report


def test_hangs_are_named_and_two_end_the_run(tmp_path):
    checks = ("--timeout", "4", "transfers", "fills", "views")
    report = check_with_fault(tmp_path, "asarray", "time.sleep(600)", *checks)
    assert verdicts(report) == {"find_device": "ok", "transfers": "HUNG", "fills": "HUNG"}
    assert "Not run, after 2 hangs: views, exit" in report


def test_crash_at_exit_fails(tmp_path):
    report = check_with_fault(tmp_path, "asarray", "atexit.register(os._exit, 3)", "transfers")
    assert verdicts(report) == {"find_device": "ok", "transfers": "ok", "exit": "CRASHED"}
    assert "exit status 3" in report


def test_crash_while_listing_devices_is_reported(tmp_path):
    report = check_with_fault(tmp_path, "_core.device_table", "os.abort()")
    assert verdicts(report) == {"find_device": "CRASHED"}
    assert clarray.__version__ in report


def test_what_a_driver_prints_does_not_disturb_the_report(tmp_path):
    fault = """os.write(1, b'["WRONG", ""]\\n' * 100_000)"""
    report = check_with_fault(tmp_path, "asarray", fault, "transfers", status=0)
    assert "WRONG" not in report


def test_exception_is_reported_without_private_names(tmp_path):
    home, user, host = tmp_path / "home", "jdoe", platform.node()
    fault = f"raise OSError({f'{home}/.cache/k.cl and /tmp/cl_{user}/k.o on {host} (ajdoe)'!r})"
    names = {
        "HOME": home,
        "USERPROFILE": home,
        "LOGNAME": user,
        "CLARRAY_CACHE_DIR": home / "kernels",
    }
    report = check_with_fault(tmp_path, "asarray", fault, "fills", **names)
    assert verdicts(report)["fills"] == "ERROR"
    assert "OSError: ~/.cache/k.cl and /tmp/cl_<user>/k.o on <host> (ajdoe)" in report
    assert str(home) not in report


def test_float64_is_skipped_where_the_device_has_none(tmp_path):
    fault = "return [device | {'fp64': False} for device in real()]"
    report = check_with_fault(tmp_path, "_core.device_table", fault, "float64", status=0)
    assert verdicts(report)["float64"] == "skipped"


def test_without_a_driver_it_says_what_to_install(tmp_path):
    report = python(*CHECK, status=1, **without_drivers(tmp_path)).stdout
    assert verdicts(report) == {"find_device": "ERROR"}
    assert "install" in report.lower()


def test_clarray_device_chooses_what_is_tested():
    report = python(*CHECK, status=1, CLARRAY_DEVICE="no such card").stdout
    assert "CLARRAY_DEVICE=no such card matches no device" in report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["fils"], "no check 'fils'. There are: transfers, fills"), (["--timeout", "0"], "positive")],
)
def test_bad_arguments_say_why(arguments, message):
    assert message in python(*CHECK, *arguments, status=1).stderr
