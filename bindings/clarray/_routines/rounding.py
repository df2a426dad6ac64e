"""Rounding, and other short chains of ufuncs that fuse into one kernel."""

import math
import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy

from clarray import _core
from clarray._core import ndarray, where
from clarray._routines.operands import on_device

__all__ = ["around", "nan_to_num", "round_", "unwrap"]

_ufuncs = _core.ufuncs
_rint, _isfinite = _ufuncs["rint"], _ufuncs["isfinite"]


def _on_parts(function: Callable[[Any], Any], a: Any) -> Any:
    """Applies a function of real arrays to each part of `a`."""
    if a.dtype.kind != "c":
        return function(a)
    result = _core.empty_like(a, a.dtype, "C", None)
    _core.copyto(result.real, function(a.real))
    _core.copyto(result.imag, function(a.imag))
    return result


def _round_floats(a: Any, decimals: int) -> Any:
    """A number with no digits that far down stays as it is."""
    wide = a.astype("float32") if a.itemsize == 2 else a
    scale = float(f"1e{abs(decimals)}")
    if decimals > 0:
        scaled = wide * scale
        rounded = where(_isfinite(scaled), _rint(scaled) / scale, wide)
    else:
        units = _rint(wide / scale)
        rounded = where(_isfinite(wide), where(units == 0, units, units * scale), wide)
    return rounded.astype(a.dtype, copy=False)


def _round_integers(a: Any, digits: int) -> Any:
    wide = a.astype("uint64" if a.dtype.kind == "u" else "int64", copy=False)
    unit = 10 ** min(digits, 20)
    if unit > numpy.iinfo(wide.dtype).max:
        return a * 0
    units, rest = wide // unit, wide % unit
    goes_up = (rest > unit // 2) | ((rest == unit // 2) & (units % 2 == 1))
    return ((units + goes_up) * unit).astype(a.dtype, copy=False)


def around(a: ndarray, decimals: int = 0, out: ndarray | None = None) -> ndarray:
    """Rounds to a number of decimal places. Halves go to the even neighbour."""
    a = on_device("round", a)
    decimals = operator.index(decimals)
    result: ndarray
    if a.dtype.kind in "iu":
        result = _round_integers(a, -decimals) if decimals < 0 else a.copy()
    elif decimals == 0 or a.dtype.kind == "b":
        result = _rint(a)
    else:
        result = _on_parts(lambda part: _round_floats(part, decimals), a)
    if out is not None:
        _ufuncs["positive"](result, out=out)
    return result if out is None else out


def round_(a: ndarray, decimals: int = 0, out: ndarray | None = None) -> ndarray:
    """The same as `round`, under a name that CuPy has deprecated."""
    warnings.warn("round_ is deprecated; use round", DeprecationWarning, stacklevel=2)
    return around(a, decimals, out)


def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    """Replaces NaN and the infinities, by default with zero and the dtype's extremes."""
    x = on_device("nan_to_num", x)
    if x.dtype.kind not in "fc":
        return x.copy() if copy else x
    limits = numpy.finfo(x.dtype)
    high = limits.max if posinf is None else posinf
    low = limits.min if neginf is None else neginf

    def replace(part: Any) -> Any:
        stand_ins = where(part != part, nan, where(part == numpy.inf, high, low))
        if stand_ins.shape != x.shape:
            raise ValueError(f"nan_to_num: a replacement does not broadcast to shape {x.shape}")
        return where(
            _isfinite(part), part, stand_ins.astype(part.dtype, casting="same_kind", copy=False)
        )

    result = _on_parts(replace, x)
    if copy:
        return result
    _core.copyto(x, result)
    return x


def unwrap(p: Any, discont: Any = None, axis: int = -1, *, period: Any = 2 * math.pi) -> Any:
    """Adds whole periods along an axis, to shrink each jump of more than `discont`.

    That is half a period by default, and no jump is left greater than that.
    """
    p = on_device("unwrap", p)
    dtype = _core.result_type(p, period)
    if dtype.kind == "c":
        raise TypeError(f"unwrap does not take {dtype}; use angle")
    result = p.astype(dtype)
    line = _core.moveaxis(result, axis, -1)
    half = period / 2 if dtype.kind == "f" else period // 2
    jumps = line[..., 1:] - line[..., :-1]
    wrapped = (jumps + half) % period - half
    if dtype.kind == "f" or period % 2 == 0:  # a jump of just half a period keeps its sign
        wrapped = where((wrapped == -half) & (jumps > 0), half, wrapped)
    is_small = abs(jumps) < (period / 2 if discont is None else discont)
    line[..., 1:] += where(is_small, 0, wrapped - jumps).cumsum(-1, dtype)
    return result
