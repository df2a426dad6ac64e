"""Puts tests/simulator between a process and its OpenCL driver, and controls it from within."""

import ctypes
import functools
import sys
from pathlib import Path

import pytest

LAYER = Path(__file__).resolve().parents[1] / "simulator" / "simulator.so"
PROFILES = ("vivante", "radeon", "apple-cpu")

ALLOCATION_FAILURE, OUT_OF_RESOURCES, BUILD_PROGRAM_FAILURE, INVALID_OPERATION = -4, -5, -11, -59


def slow(*values):
    """Parameters of a test case that `make test` leaves out."""
    return pytest.param(*values, marks=pytest.mark.slow)


def simulated(profile=None, log=None):
    """Settings for `python_process`. Broken limits go to the file `log`, or to standard error."""
    if sys.platform != "linux":
        pytest.skip("the OpenCL loader takes no layers here")
    assert LAYER.exists(), "build the simulator target first"
    return {
        "OPENCL_LAYERS": LAYER,
        "SIMULATOR_PROFILE": profile,
        "SIMULATOR_LOG": log,
        "path": [Path(__file__).parent],
    }


@functools.cache
def _library():
    return ctypes.CDLL(str(LAYER))


def _call(name, *arguments, result=ctypes.c_int64):
    function = getattr(_library(), f"simulator_{name}")
    function.restype = result
    return function(*(a.encode() if isinstance(a, str) else ctypes.c_int64(a) for a in arguments))


def fail(status, skipped=0, count=1, only=""):
    _call("fail", skipped, count, status, only, result=None)


def stop_failing():
    """Returns the first function that was made to fail, if any was."""
    name = _call("first_failed", result=ctypes.c_char_p).decode()
    fail(0, count=0)
    return name


def failed_here():
    """Whether the last first failure was on this thread."""
    return bool(_call("failed_here"))


def calls(name):
    return _call("calls", name)


def living_objects():
    return _call("living_objects")


def resident_bytes():
    return _call("resident_bytes")


def hold_memory(count):
    _call("hold_memory", count, result=None)
