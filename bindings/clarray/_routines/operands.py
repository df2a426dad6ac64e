"""Checks and conversions that the routines make of their operands."""

import operator
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import first_array, to_array


def on_device(op: str, value: Any, beside: object = None) -> Any:
    """A number becomes a 0-d array, on the device of `beside`. Host arrays are refused."""
    if isinstance(value, ndarray):
        return value
    if numpy.isscalar(value):
        return to_array(value, beside)
    raise TypeError(
        f"{op}: needs a device array or a number, not {type(value).__name__}; "
        "copy it to the device with clarray.asarray"
    )


def on_one_device(op: str, *values: Any) -> list[Any]:
    """As `on_device` for each, where numbers join the first array."""
    beside = first_array(values)
    return [on_device(op, value, beside) for value in values]


def as_default_float(a: Any) -> Any:
    """In float64, or in float32 if the array's device lacks that."""
    return a.astype(_core.default_float_of(a), copy=False)


def inexact(a: Any) -> Any:
    """The array itself, or its integers in the default float."""
    return a if a.dtype.kind in "fc" else as_default_float(a)


def total_dtype(a: Any) -> Any:
    """The dtype of the array's sum."""
    return {"b": "int64", "i": "int64", "u": "uint64"}.get(a.dtype.kind, a.dtype)


def wide_dtype(*arrays: Any) -> numpy.dtype[Any]:
    """The dtype in which the arrays meet the default float."""
    widest = (a.dtype for a in arrays if a.dtype.kind in "fc")
    return numpy.result_type(_core.default_float_of(arrays[0]), *widest)


def real_on_device(op: str, value: Any, beside: object = None) -> Any:
    """As `on_device`, for an op that has no use for complex numbers."""
    a = on_device(op, value, beside)
    if a.dtype.kind == "c":
        raise TypeError(f"{op} does not take {a.dtype}; use the real and imaginary parts")
    return a


def is_single(value: Any) -> bool:
    """Whether it is one number, where a sequence or an array could stand too."""
    return not isinstance(value, list | tuple) and numpy.ndim(value) == 0


def as_integers(value: Any) -> tuple[int, ...]:
    """An integer or a sequence of them, as a tuple."""
    return tuple(map(operator.index, value)) if numpy.iterable(value) else (operator.index(value),)


def on_axis(axis: int, key: Any) -> tuple[Any, ...]:
    """An index that applies `key` to one axis, which is not negative."""
    return (*[slice(None)] * axis, key)


def along(a: Any, axis: int, start: int | None, stop: int | None = None) -> Any:
    """A slice of one axis, which is not negative."""
    return a[on_axis(axis, slice(start, stop))]


def aligned_weights(op: str, weights: Any, a: Any, axis: Any) -> Any:
    """Weights that have the shape of `a` or of its reduced axes, so that they broadcast to it."""
    weights = to_array(weights, a)
    if weights.shape == a.shape:
        return weights
    if axis is None:
        raise TypeError(f"{op}: weights of shape {weights.shape} for {a.shape} need an axis")
    axes = normalize_axis_tuple(axis, a.ndim)
    if weights.shape != tuple(a.shape[n] for n in axes):
        raise ValueError(
            f"{op}: weights of shape {weights.shape} do not fit axes {axes} of {a.shape}"
        )
    padded = weights[(..., *[None] * (a.ndim - len(axes)))]
    return _core.moveaxis(padded, tuple(range(len(axes))), axes)
