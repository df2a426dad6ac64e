"""Forms of `concatenate`."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import first_array, to_array, to_operands, using_device
from clarray._routines.creation import full
from clarray._routines.manipulation import TO_1D, TO_2D, TO_3D, with_axes
from clarray._routines.ranges import arange, linspace

__all__ = ["block", "c_", "column_stack", "concat", "dstack", "hstack", "r_", "row_stack", "vstack"]

concat = _core.concatenate


def hstack(
    tup: Iterable[Any], *, dtype: DTypeLike | None = None, casting: str = "same_kind"
) -> ndarray:
    """Joins vectors end to end, and other arrays along their second axis."""
    arrays = with_axes(tup, TO_1D)
    axis = 0 if arrays and arrays[0].ndim == 1 else 1
    return _core.concatenate(arrays, axis, dtype=dtype, casting=casting)


def vstack(
    tup: Iterable[Any], *, dtype: DTypeLike | None = None, casting: str = "same_kind"
) -> ndarray:
    """Joins arrays along their first axis, with vectors as rows."""
    return _core.concatenate(with_axes(tup, TO_2D), 0, dtype=dtype, casting=casting)


def row_stack(
    tup: Iterable[Any], *, dtype: DTypeLike | None = None, casting: str = "same_kind"
) -> ndarray:
    """A deprecated name of `vstack`."""
    warnings.warn("row_stack is deprecated; use vstack", DeprecationWarning, stacklevel=2)
    return vstack(tup, dtype=dtype, casting=casting)


def dstack(tup: Iterable[Any]) -> ndarray:
    """Joins arrays along their third axis, as `atleast_3d` gives them."""
    return _core.concatenate(with_axes(tup, TO_3D), 2)


def column_stack(tup: Iterable[Any]) -> ndarray:
    """Joins arrays along their second axis, with vectors as columns."""
    return _core.concatenate(with_axes(tup, ((None, None), (..., None))), 1)


def _leaves(nested: Any, depth: int = 0) -> list[tuple[Any, int]]:
    """Each block, with the number of lists that it lies in."""
    if isinstance(nested, tuple):
        raise TypeError("block: blocks are arranged in lists, not in tuples")
    if not isinstance(nested, list):
        return [(nested, depth)]
    if not nested:
        raise ValueError("block: a list is empty")
    return [leaf for item in nested for leaf in _leaves(item, depth + 1)]


def block(arrays: Any) -> ndarray:
    """Joins nested lists of arrays: the innermost along the last axis, and so on outwards."""
    given, depths = zip(*_leaves(arrays), strict=True)
    if len(set(depths)) > 1:
        raise ValueError(f"block: the blocks lie at different depths, {sorted(set(depths))}")
    beside = first_array(given)
    blocks = [to_array(item, beside) for item in given]
    ndim = max(depths[0], *(item.ndim for item in blocks))
    dtype = _core.result_type(*blocks)
    remaining = (item[(None,) * (ndim - item.ndim)] for item in blocks)

    def join(nested: Any, axis: int) -> ndarray:
        if axis == 0:
            return next(remaining)
        return _core.concatenate([join(item, axis + 1) for item in nested], axis, dtype=dtype)

    return join(arrays, -depths[0]) if depths[0] else blocks[0].copy()


def _range_of(key: slice) -> Any:
    start = 0 if key.start is None else key.start
    if isinstance(key.step, complex | numpy.complexfloating):
        return linspace(start, key.stop, int(abs(complex(key.step))))
    return arange(start, key.stop, key.step)


class Concatenator:
    """Joins the arrays, numbers and ranges in an index: `r_[0:3, 7, a]`, or `c_[a, b]` as columns.

    A first item "axis,ndmin,place" gives the axis to join along, the fewest axes of an item, and
    where an item's own axes go among those that it gains.
    """

    def __init__(self, axis: int, ndmin: int, place: int) -> None:
        self._defaults = (axis, ndmin, place)

    def _settings(self, text: str) -> tuple[int, ...]:
        try:
            given = tuple(map(int, text.split(",", 2)))
        except ValueError:
            raise ValueError(
                f"{text!r} is not 'axis,ndmin,place', and clarray has no matrix class"
            ) from None
        return given + self._defaults[len(given) :]

    def __getitem__(self, key: Any) -> ndarray:
        items = list(key) if isinstance(key, tuple) else [key]
        has_settings = items and isinstance(items[0], str)
        axis, ndmin, place = self._settings(items.pop(0)) if has_settings else self._defaults
        beside = first_array(items)
        with using_device(None if beside is None else beside.device):
            operands = to_operands([_range_of(x) if isinstance(x, slice) else x for x in items])
            dtype = _core.result_type(*operands)
            parts = [x if isinstance(x, ndarray) else full(1, x, dtype) for x in operands]
        for n, part in enumerate(parts):
            if (added := ndmin - part.ndim) > 0:
                before = place if place >= 0 else place + added + 1
                parts[n] = part.reshape((1,) * before + part.shape + (1,) * (added - before))
        return _core.concatenate(parts, axis, dtype=dtype)


r_ = Concatenator(axis=0, ndmin=1, place=-1)
c_ = Concatenator(axis=-1, ndmin=2, place=0)
