"""Casts, and questions about dtypes."""

from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import Device, array

__all__ = ["astype", "can_cast", "common_type", "min_scalar_type"]


def astype(
    x: ndarray, dtype: DTypeLike, /, *, copy: bool = True, device: Device | None = None
) -> ndarray:
    """`x` in another dtype. With `copy=False` it is `x` itself if nothing has to change."""
    if not isinstance(x, ndarray):
        raise TypeError(f"astype: expected a clarray.ndarray, not {type(x).__name__}")
    return array(x, dtype, copy, subok=True, device=x.device if device is None else device)


def can_cast(from_: Any, to: DTypeLike, casting: Any = "safe") -> bool:
    """Whether the rule `casting` lets an array or a dtype become the dtype `to`."""
    return numpy.can_cast(from_.dtype if isinstance(from_, ndarray) else from_, to, casting)


def common_type(*arrays: ndarray) -> type[numpy.generic]:
    """The float or complex scalar type that holds all the arrays. Integers count as floats."""
    if any(a.dtype.kind == "b" for a in arrays):
        raise TypeError("common_type: a bool array is not numeric")
    dtypes = [_core.default_float_of(a) if a.dtype.kind in "iu" else a.dtype for a in arrays]
    return numpy.result_type(numpy.float16, *dtypes).type


def min_scalar_type(a: Any) -> numpy.dtype[Any]:
    """The smallest dtype that holds a number. As in CuPy, a device array keeps its dtype."""
    return a.dtype if isinstance(a := _core.unwrap(a), ndarray) else numpy.min_scalar_type(a)
