"""Questions about the memory that arrays lie in."""

import sys
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy
from numpy.typing import NDArray

from clarray import _core
from clarray._core import ndarray

__all__ = ["byte_bounds", "may_share_memory", "shares_memory", "who"]

# CuPy's names for NumPy's numbers.
_EFFORTS = {"MAY_SHARE_BOUNDS": 0, "MAY_SHARE_EXACT": -1}


def byte_bounds(a: ndarray) -> tuple[int, int]:
    """The lowest address in an array, and one past the highest, as `data.ptr` counts them."""
    start: int = a._address
    if a.size == 0:
        return start, start
    reaches = [(length - 1) * stride for length, stride in zip(a.shape, a.strides, strict=True)]
    below = sum(reach for reach in reaches if reach < 0)
    return start + below, start + sum(reaches) - below + a.itemsize


def outline(a: ndarray) -> NDArray[Any]:
    """A NumPy array with the same layout and no memory. Reading its elements would crash."""
    layout = {"shape": a.shape, "strides": a.strides, "typestr": a.dtype.str, "version": 3}
    address = a._byte_offset + 16  # which must not be null
    return numpy.asarray(SimpleNamespace(__array_interface__={**layout, "data": (address, True)}))


def shares_memory(a: ndarray, b: ndarray, max_work: int | str | None = None) -> bool:
    """Whether two arrays have a byte in common. Beyond `max_work` it raises TooHardError."""
    if not _core.may_overlap(a, b):
        return False
    effort: Any = -1 if max_work is None else _EFFORTS.get(str(max_work), max_work)
    return bool(numpy.shares_memory(outline(a), outline(b), max_work=effort))


def may_share_memory(a: ndarray, b: ndarray, max_work: int | str | None = None) -> bool:
    """Whether the bounds of two arrays overlap. With `max_work`, it tries to rule out more."""
    if max_work is None:
        return bool(_core.may_overlap(a, b))
    try:
        return shares_memory(a, b, max_work)
    except numpy.exceptions.TooHardError:
        return True


def who(vardict: Mapping[str, object] | None = None) -> None:
    """Prints the shape, bytes and dtype of each array in `vardict` or the caller's globals."""
    variables = sys._getframe(1).f_globals if vardict is None else vardict
    arrays = {name: value for name, value in variables.items() if isinstance(value, ndarray)}
    rows = [
        (name, " x ".join(map(str, a.shape)), str(a.nbytes), a.dtype.name)
        for name, a in arrays.items()
    ]
    if rows:
        rows.insert(0, ("Name", "Shape", "Bytes", "Type"))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            print("   ".join(map(str.ljust, row, widths)).rstrip())
    total = sum({id(a): a.nbytes for a in arrays.values()}.values())
    print(f"\nUpper bound on total bytes  =       {total}")
