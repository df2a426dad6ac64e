"""Views with other axes, and splitting."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import first_array, to_array
from clarray._routines.creation import empty

__all__ = [
    "apply_along_axis",
    "apply_over_axes",
    "array_split",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast",
    "dsplit",
    "fliplr",
    "flipud",
    "hsplit",
    "matrix_transpose",
    "permute_dims",
    "rot90",
    "split",
    "unstack",
    "vsplit",
]

permute_dims = _core.transpose

TO_1D = (None,)
TO_2D = ((None, None), None)
TO_3D = ((None, None, None), (None, ..., None), (..., None))


def with_axes(items: Iterable[Any], keys: Sequence[Any]) -> list[ndarray]:
    """Indexes each array that has n < len(keys) dimensions with keys[n]."""
    given = list(items)
    beside = first_array(given)
    arrays = [to_array(item, beside) for item in given]
    return [a[keys[a.ndim]] if a.ndim < len(keys) else a for a in arrays]


def _one_or_many(arrays: list[ndarray]) -> ndarray | tuple[ndarray, ...]:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def atleast_1d(*arys: Any) -> ndarray | tuple[ndarray, ...]:
    """Each argument as an array with at least one axis."""
    return _one_or_many(with_axes(arys, TO_1D))


def atleast_2d(*arys: Any) -> ndarray | tuple[ndarray, ...]:
    """Each argument as an array with at least two axes. A vector becomes a row."""
    return _one_or_many(with_axes(arys, TO_2D))


def atleast_3d(*arys: Any) -> ndarray | tuple[ndarray, ...]:
    """Each argument as an array with at least three axes: (1, n, 1), or (m, n, 1)."""
    return _one_or_many(with_axes(arys, TO_3D))


class broadcast:
    """The shape that some arrays or numbers broadcast to, and as `values` their views of it."""

    def __init__(self, *arrays: Any) -> None:
        self.values = _core.broadcast_arrays(*with_axes(arrays, ()))
        self.shape: tuple[int, ...] = self.values[0].shape if arrays else ()
        self.size = math.prod(self.shape)
        self.nd = self.ndim = len(self.shape)
        self.numiter = len(arrays)


def _count(sections: Any) -> int:
    """NumPy takes a whole float too, such as `len(a) / 2`."""
    is_whole = isinstance(sections, float | numpy.floating) and float(sections).is_integer()
    return int(sections) if is_whole else operator.index(sections)


def split(ary: ndarray, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    """Views of so many equal parts of an axis, or of the parts between indices."""
    if numpy.ndim(indices_or_sections) == 0:
        return _core.split_evenly(ary, _count(indices_or_sections), axis)
    if isinstance(indices_or_sections, ndarray):
        indices_or_sections = indices_or_sections.get()
    return _core.split_at(ary, list(map(operator.index, indices_or_sections)), axis)


def array_split(ary: ndarray, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    """As `split`, but the parts' lengths may differ by one, with the longer first."""
    if numpy.ndim(indices_or_sections) == 0:
        return _core.split_nearly_evenly(ary, _count(indices_or_sections), axis)
    return split(ary, indices_or_sections, axis)


def _split_axis(op: str, ary: ndarray, parts: Any, axis: int, least_ndim: int) -> list[ndarray]:
    if ary.ndim < least_ndim:
        raise ValueError(f"{op}: needs at least {least_ndim} axes, not shape {ary.shape}")
    return split(ary, parts, min(axis, ary.ndim - 1))


def hsplit(ary: ndarray, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the second axis, or along a vector."""
    return _split_axis("hsplit", ary, indices_or_sections, 1, 1)


def vsplit(ary: ndarray, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the first axis, of at least two."""
    return _split_axis("vsplit", ary, indices_or_sections, 0, 2)


def dsplit(ary: ndarray, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the third axis."""
    return _split_axis("dsplit", ary, indices_or_sections, 2, 3)


def unstack(x: ndarray, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    """A view of each entry of an axis."""
    return tuple(_core.moveaxis(x, axis, 0))


def matrix_transpose(x: ndarray, /) -> ndarray:
    """A view with the last two axes swapped."""
    return _core.swapaxes(x, -1, -2)


def flipud(a: ndarray) -> ndarray:
    """A view that runs backwards along the first axis."""
    return _core.flip(a, 0)


def fliplr(a: ndarray) -> ndarray:
    """A view that runs backwards along the second axis."""
    return _core.flip(a, 1)


def rot90(m: ndarray, k: int = 1, axes: Sequence[int] = (0, 1)) -> ndarray:
    """A view turned by `k` right angles, from the first of two axes towards the second."""
    if len(axes) != 2:
        raise ValueError(f"rot90: needs two axes, not {axes}")
    first, second = normalize_axis_tuple(axes, m.ndim)
    turns = operator.index(k) % 4
    flipped = _core.flip(m, [[], [second], [first, second], [first]][turns])
    return _core.swapaxes(flipped, first, second) if turns % 2 else flipped


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: Any, *args: Any, **kwargs: Any
) -> ndarray:
    """Calls `func1d` on each line along `axis`, one at a time, and puts its results there."""
    a = to_array(arr)
    axis = normalize_axis_index(axis, a.ndim)
    lines = _core.moveaxis(a, axis, -1)
    outer = lines.shape[:-1]
    if 0 in outer:
        raise ValueError(f"apply_along_axis: shape {a.shape} has no lines along axis {axis}")
    places = iter(numpy.ndindex(outer))
    first = to_array(func1d(lines[next(places)], *args, **kwargs), a)
    results = empty(outer + first.shape, first.dtype, device=a.device)
    results[(0,) * len(outer)] = first
    for place in places:
        results[place] = func1d(lines[place], *args, **kwargs)
    own_axes = range(len(outer), results.ndim)
    return to_array(_core.moveaxis(results, own_axes, range(axis, axis + first.ndim)))


def apply_over_axes(func: Callable[[ndarray, int], ndarray], a: Any, axes: Any) -> ndarray:
    """Calls `func(a, axis)` for each axis in turn. An axis that it removes stays, as one entry."""
    result = to_array(a)
    ndim = result.ndim
    for given in axes if numpy.iterable(axes) else [axes]:
        axis = normalize_axis_index(given, ndim)
        result = to_array(func(result, axis), result)
        if result.ndim == ndim - 1:
            result = _core.expand_dims(result, axis)
        if result.ndim != ndim:
            raise ValueError(
                f"apply_over_axes: the function gave shape {result.shape} for {ndim} axes"
            )
    return result
