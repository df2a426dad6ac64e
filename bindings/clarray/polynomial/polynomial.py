"""Evaluating power series, and their matrices."""

import operator
from typing import Any

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import to_array
from clarray._routines.creation import empty, eye
from clarray._routines.operands import inexact, on_device
from clarray.polynomial.polyutils import as_series

__all__ = ["polycompanion", "polyval", "polyvalfromroots", "polyvander"]

_MOST_STEPS = 8  # products that fuse, and so beat a scan


def polyvander(x: ndarray, deg: int) -> Any:
    """The powers of `x` from 0 to `deg`, along a new last axis."""
    if operator.index(deg) < 0:
        raise ValueError(f"polyvander: the degree, {deg}, is negative")
    points = inexact(on_device("polyvander", x))
    powers: Any = empty((deg + 1, *(points.shape or (1,))), points.dtype, device=points.device)
    powers[0] = 1
    if deg <= _MOST_STEPS and points.dtype != "float16":  # whose scan keeps float32 totals
        for n in range(deg):
            _core.ufuncs["multiply"](powers[n], points, powers[n + 1])
    else:
        powers[1:] = points
        powers = powers.cumprod(0)
    return _core.moveaxis(powers, 0, -1)


def polycompanion(c: ndarray) -> Any:
    """The matrix whose eigenvalues are the series' roots."""
    series: Any = as_series([c])[0]
    if series.size < 2:
        raise ValueError("polycompanion: the series is a constant, which has no roots")
    matrix = eye(series.size - 1, k=-1, dtype=series.dtype, device=series.device)
    matrix[:, -1] = -series[:-1] / series[-1]
    return matrix


def _aligned(x: Any, c: Any, tensor: bool) -> tuple[Any, Any]:
    """With `tensor`, each column of `c` meets every `x`."""
    x = to_array(x, c) if isinstance(x, list | tuple) else x
    c = inexact(to_array(c, x))
    c = c if c.ndim else c[None]
    return x, c[(..., *[None] * x.ndim)] if tensor and isinstance(x, ndarray) else c


def polyval(x: Any, c: Any, tensor: bool = True) -> Any:
    """The value at `x` of the series along the first axis of `c`."""
    x, c = _aligned(x, c, tensor)
    value = c[-1] + x * 0
    for coefficient in c[-2::-1]:
        value = value * x + coefficient
    return value


def polyvalfromroots(x: Any, r: Any, tensor: bool = True) -> Any:
    """The value at `x` of the monic polynomial whose roots lie along the first axis of `r`."""
    x, r = _aligned(x, r, tensor)
    if isinstance(x, ndarray) and x.ndim >= r.ndim:
        raise ValueError(f"polyvalfromroots: x, {x.shape}, needs fewer axes than r, {r.shape}")
    return (x - r).prod(0)
