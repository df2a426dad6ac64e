"""What CuPy keeps in `cupyx`."""

from typing import Any

from clarray import _core

rsqrt = _core.ufuncs["rsqrt"]


def scatter_add(a: _core.ndarray, slices: Any, value: Any) -> None:
    """`a[slices] += value`, where repeated indices add up."""
    a.scatter_add(slices, value)


def get_runtime_info() -> str:
    """A few lines that name the library and the current device."""
    device = _core.device_table()[_core.current_device()]
    return (
        f"clarray Version : {_core.__version__}\n"
        f"OpenCL Device   : {device['name']}\n"
        f"OpenCL Driver   : {device['platform']} {device['driver']}\n"
    )
