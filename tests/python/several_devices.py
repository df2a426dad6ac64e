"""Runs code in a process that has two devices."""

import functools
from pathlib import Path

import pytest

from python_process import run_code

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread", "path": [Path(__file__).parent]}


@functools.cache
def _count_devices():
    code = "import clarray; print(clarray.cuda.runtime.getDeviceCount())"
    return int(run_code(code, **TWO_DEVICES).stdout)


def two_devices():
    """Settings for `python_process`."""
    if _count_devices() < 2:
        pytest.skip("there is one device, and no PoCL to make a second")
    return TWO_DEVICES
