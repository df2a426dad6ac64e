"""Copies of an array with entries added or removed."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import first_array, to_array
from clarray._routines.creation import Shape, empty_like, ones, zeros_like
from clarray._routines.operands import along, on_axis
from clarray._routines.positions import integer_array, lengths_of
from clarray._routines.ranges import arange

__all__ = ["append", "delete", "insert", "resize", "trim_zeros"]


def _array_and_axis(arr: Any, axis: int | None) -> tuple[ndarray, int]:
    a = to_array(arr)
    return (a.reshape(-1), 0) if axis is None else (a, normalize_axis_index(axis, a.ndim))


def _splice(a: ndarray, axis: int, start: int, stop: int, *middle: ndarray) -> ndarray:
    """`a` with `middle` in place of its entries from `start` up to `stop`."""
    before, after = along(a, axis, None, start), along(a, axis, stop)
    return _core.concatenate([before, *middle, after], axis)


def _position(op: str, index: int, length: int, last: int) -> int:
    if not -length <= index <= last:
        raise IndexError(f"{op}: index {index} is out of bounds for an axis of size {length}")
    return index + length if index < 0 else index


def append(arr: Any, values: Any, axis: int | None = None) -> ndarray:
    """`arr` and then `values`, along an axis or both flattened."""
    beside = first_array([arr, values])
    return _core.concatenate([to_array(arr, beside), to_array(values, beside)], axis)


def delete(arr: Any, obj: Any, axis: int | None = None) -> ndarray:
    """A copy without the entries that an index, a slice, indices or a mask pick along an axis.

    All but an integer or a slice with a step of one take a host read.
    """
    a, axis = _array_and_axis(arr, axis)
    length = a.shape[axis]
    if isinstance(obj, int | numpy.integer) and not isinstance(obj, bool):
        start = _position("delete", operator.index(obj), length, length - 1)
        return _splice(a, axis, start, start + 1)
    if isinstance(obj, slice) and (span := range(length)[obj]).step == 1:
        return _splice(a, axis, span.start, span.start + len(span))
    if not isinstance(obj, slice | ndarray | numpy.ndarray):
        obj = numpy.asarray(obj, None if numpy.size(obj) else "int64")
    if not isinstance(obj, slice) and obj.dtype == bool and obj.shape != (length,):
        raise ValueError(f"delete: a mask of shape {obj.shape} does not fit an axis of {length}")
    kept = ones(length, bool, device=a.device)
    kept[obj] = False
    return a.ravel()[kept] if a.ndim == 1 else a[on_axis(axis, kept)]  # contiguous, it packs faster


def _insert_block(a: ndarray, axis: int, index: int, values: ndarray) -> ndarray:
    start = _position("insert", index, a.shape[axis], a.shape[axis])
    shape = (*a.shape[:axis], values.shape[axis], *a.shape[axis + 1 :])
    return _splice(a, axis, start, start, _core.broadcast_to(values, shape))


def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> ndarray:
    """A copy with `values` before each of the entries that `obj` picks along an axis.

    All but one index on the host take a host read.
    """
    a, axis = _array_and_axis(arr, axis)
    length = a.shape[axis]
    values = to_array(values, a, a.dtype)
    if isinstance(obj, slice):
        obj = arange(*obj.indices(length), device=a.device)
    places = obj if isinstance(obj, ndarray) else numpy.asarray(obj)
    if places.ndim > 1 or (places.dtype == bool and places.ndim == 0):
        raise ValueError(f"insert: needs an index or a vector, not {places.dtype} {places.shape}")
    if places.dtype == bool:
        (places,) = places.nonzero()
    if places.size == 0:
        return a.copy()
    if places.size == 1:
        values = values[(None,) * (a.ndim - values.ndim)]
        if places.ndim == 0:
            values = _core.moveaxis(values, 0, axis)
        return _insert_block(a, axis, operator.index(places.item()), values)

    given = integer_array("insert", places, a)
    total = length + given.size
    # An index that is too low goes out of range at the top, and not to some other entry.
    targets = _core.where(given < -length, total, _core.where(given < 0, given + length, given))
    order = targets.argsort()
    targets[order] += arange(given.size, device=a.device)
    is_old = ones(total, bool, device=a.device)
    is_old[targets] = False
    result = empty_like(a, order="A", shape=(*a.shape[:axis], total, *a.shape[axis + 1 :]))
    result[on_axis(axis, is_old.nonzero()[0])] = a
    result[on_axis(axis, targets)] = values
    return result


def resize(a: Any, new_shape: Shape) -> ndarray:
    """An array of another shape, filled with the flat elements of `a` over and over."""
    flat, shape = to_array(a).reshape(-1), lengths_of("resize", new_shape)
    if flat.size == 0:
        return zeros_like(flat, shape=shape)
    result = empty_like(flat, shape=shape)
    rounds, rest = divmod(math.prod(shape), flat.size)
    elements, end = result.reshape(-1), rounds * flat.size
    elements[:end].reshape(rounds, flat.size)[...] = flat
    elements[end:] = flat[:rest]
    return result


def trim_zeros(filt: Any, trim: str = "fb", axis: int | Sequence[int] | None = None) -> ndarray:
    """A view without the zeros at the front ("f") or back ("b") of axes. It takes a host read."""
    a, ends = to_array(filt), trim.lower()
    if ends not in ("fb", "bf", "f", "b"):
        raise ValueError(f"trim_zeros: `trim` must be 'f', 'b' or 'fb', not {trim!r}")
    axes = range(a.ndim) if axis is None else normalize_axis_tuple(axis, a.ndim)
    if not axes:
        return a
    has_any, margins = False, []
    if a.size > 0:
        is_set = a != 0
        lines = [is_set.any(tuple(n for n in range(a.ndim) if n != kept)) for kept in axes]
        found = [end.argmax() for line in lines for end in (line, line[::-1])]
        has_any, *margins = _core.stack([lines[0].any(), *found]).tolist()
    key = [slice(None)] * a.ndim
    for n, kept in enumerate(axes):
        key[kept] = slice(0)
        if has_any:
            front, back = margins[2 * n] * ("f" in ends), margins[2 * n + 1] * ("b" in ends)
            key[kept] = slice(front, a.shape[kept] - back)
    return a[tuple(key)]
