"""What CuPy keeps in `cupyx`."""

from typing import Any

import numpy

from clarray import _core
from clarray._error_state import errstate, geterr, seterr
from clarray._routines.assignment import scatter_max, scatter_min
from clarray._routines.memory_ranges import outline

__all__ = [
    "empty_like_pinned",
    "empty_pinned",
    "errstate",
    "get_runtime_info",
    "geterr",
    "rsqrt",
    "scatter_add",
    "scatter_max",
    "scatter_min",
    "seterr",
    "zeros_like_pinned",
    "zeros_pinned",
]

rsqrt = _core.ufuncs["rsqrt"]

# Every transfer passes through pinned memory already, so ordinary host arrays serve.
empty_pinned, zeros_pinned = numpy.empty, numpy.zeros


def empty_like_pinned(
    a: Any, dtype: Any = None, order: Any = "K", subok: None = None, shape: Any = None
) -> Any:
    """A host array like `a`, which may be on the device, whose elements are not set."""
    model = outline(a) if isinstance(a, _core.ndarray) else a
    return numpy.empty_like(model, dtype, order, False, shape)


def zeros_like_pinned(
    a: Any, dtype: Any = None, order: Any = "K", subok: None = None, shape: Any = None
) -> Any:
    """A host array of zeros like `a`, which may be on the device."""
    result = empty_like_pinned(a, dtype, order, subok, shape)
    result.fill(0)
    return result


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
