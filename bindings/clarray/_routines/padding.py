"""`pad`, with the forms that NumPy's arguments take."""

from collections.abc import Callable
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import asnumpy, to_array

__all__ = ["pad"]

# The keyword that each mode takes, in the order of PadMode.
_KEYWORDS = {
    "constant": "constant_values",
    "edge": None,
    "reflect": "reflect_type",
    "symmetric": "reflect_type",
    "wrap": None,
    "linear_ramp": "end_values",
    "maximum": "stat_length",
    "minimum": "stat_length",
    "mean": "stat_length",
    "median": "stat_length",
    "empty": None,
}
_MODES = list(_KEYWORDS)


def _pairs(name: str, given: Any, ndim: int) -> numpy.ndarray[Any, Any]:
    """What goes before and after each axis."""
    values = asnumpy(given)
    pairs = numpy.empty((ndim, 2), values.dtype)
    try:
        pairs[...] = values
    except ValueError:
        raise ValueError(f"pad: {name}, {given}, is no pair for each of {ndim} axes") from None
    return pairs


def _lengths(name: str, given: Any, ndim: int) -> Any:
    lengths = asnumpy(given)
    if lengths.dtype.kind not in "iu":
        raise TypeError(f"pad: {name} must be integers, not {given}")
    return _pairs(name, lengths, ndim).tolist()


def _pad_by_calls(a: ndarray, widths: Any, function: Callable[..., Any], options: Any) -> ndarray:
    padded = pad(a, widths)
    for axis, pair in enumerate(widths):
        lines = _core.moveaxis(padded, axis, -1)
        for index in numpy.ndindex(lines.shape[:-1]):
            function(lines[index], tuple(pair), axis, options)
    return padded


def pad(
    array: Any, pad_width: Any, mode: str | Callable[..., Any] = "constant", **kwargs: Any
) -> ndarray:
    """A copy with so many entries before and after each axis, or each in a dictionary of axes.

    A function as the mode is called with each line of the result, which it fills in.
    """
    a = to_array(array)
    if isinstance(pad_width, dict):
        by_axis = {normalize_axis_index(axis, a.ndim): pair for axis, pair in pad_width.items()}
        pad_width = [numpy.broadcast_to(by_axis.get(axis, 0), 2) for axis in range(a.ndim)] or 0
    widths = _lengths("pad_width", pad_width, a.ndim)
    if callable(mode):
        return _pad_by_calls(a, widths, mode, kwargs)
    if mode not in _KEYWORDS:
        raise ValueError(f"pad: the mode must be one of {_MODES}, not {mode!r}")
    keyword = _KEYWORDS[mode]
    if unknown := kwargs.keys() - {keyword}:
        raise ValueError(f"pad: the mode {mode!r} does not take {sorted(unknown)}")
    values, lengths = [], []
    if keyword in ("constant_values", "end_values") and keyword in kwargs:
        pairs = _pairs(keyword, kwargs[keyword], a.ndim)
        # As in NumPy, an integer wraps into an unsigned dtype. Others out of range are refused.
        is_cast = mode == "constant" and pairs.dtype.kind != "f" and a.dtype.kind != "i"
        values = (pairs.astype(a.dtype) if is_cast else pairs).tolist()
    if kwargs.get("stat_length") is not None:
        lengths = _lengths("stat_length", kwargs["stat_length"], a.ndim)
    reflection = kwargs.get("reflect_type", "even")
    if reflection not in ("even", "odd"):
        raise ValueError(f"pad: reflect_type must be 'even' or 'odd', not {reflection!r}")
    return _core.pad(a, widths, _MODES.index(mode), values, lengths, reflection == "odd")
