"""Comparisons of whole arrays, and within a tolerance."""

from typing import Any

import numpy

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import asarray, to_array

__all__ = ["allclose", "array_equal", "array_equiv", "isclose", "isfortran"]

_ufuncs = _core.ufuncs


def _as_float(value: Any) -> Any:
    """Integers would wrap in a difference."""
    return value if _core.result_type(value).kind in "fc" else value * 1.0


def isclose(
    a: Any, b: Any, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> Any:
    """Whether |a - b| <= atol + rtol * |b|, for each pair of elements."""
    x = a if numpy.isscalar(a) and not numpy.isscalar(b) else to_array(a, b)
    y = _as_float(b if numpy.isscalar(b) else to_array(b, a))
    is_finite = _ufuncs["isfinite"](y) if isinstance(y, ndarray) else numpy.isfinite(y)
    close = (abs(x - y) <= atol + rtol * abs(y)) & is_finite | (x == y)
    return close | ((x != x) & (y != y)) if equal_nan else close


def allclose(
    a: Any, b: Any, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> Any:
    """Whether `isclose` holds everywhere. As in CuPy, the result is a 0-d array."""
    return isclose(a, b, rtol, atol, equal_nan).all()


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> Any:
    """Whether the shapes and the elements are the same. As in CuPy, the result is a 0-d array."""
    x: Any = to_array(a1, a2)
    y: Any = to_array(a2, a1)
    if x.shape != y.shape:
        return asarray(False, device=x.device)
    return ((x == y) | ((x != x) & (y != y)) if equal_nan else x == y).all()


def array_equiv(a1: Any, a2: Any) -> Any:
    """Whether the arrays are equal once broadcast. As in CuPy, the result is a 0-d array."""
    x: Any = to_array(a1, a2)
    y: Any = to_array(a2, a1)
    try:
        numpy.broadcast_shapes(x.shape, y.shape)
    except ValueError:
        return asarray(False, device=x.device)
    return (x == y).all()


def isfortran(a: ndarray) -> bool:
    """Whether the array lies in memory in Fortran's order, and not also in C's."""
    return bool(a.flags.fnc)
