"""Writing elements by flat indices or masks, and the flat view of an array."""

import math
import operator
from typing import Any, NoReturn

import numpy
from numpy.lib.array_utils import normalize_axis_index

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import copyto, to_array
from clarray._routines.editing import resize
from clarray._routines.positions import confine, coordinates, integer_array
from clarray._routines.ranges import arange, spread_on_axis

__all__ = ["flatiter", "place", "put", "put_along_axis", "putmask"]


def _flat_place(a: ndarray, indices: Any) -> tuple[ndarray, tuple[Any, ...]]:
    """A view of `a`, and the key into it of the elements that flat indices count in C order."""
    if a.ndim == 1:
        return a, (indices,)
    view = a.reduced_view() if a.ndim > 0 else a[None]
    return view, coordinates(indices, view.shape)


def _flat_indices(op: str, indices: Any, a: ndarray) -> Any:
    """Host indices stay there, where a bad one is found at once."""
    if isinstance(indices, ndarray):
        return indices if a.ndim == 1 and indices.dtype.kind in "iu" else integer_array(op, indices)
    host = numpy.asarray(indices)
    if host.dtype.kind not in "biu" and host.size > 0:
        raise TypeError(f"{op}: indices must be integers, not {host.dtype}")
    return host.astype("int64", copy=False)


def _repeated(values: Any, shape: tuple[int, ...], a: ndarray) -> Any:
    """`values` for `a`, over and over, as what broadcasts to `shape`. None if there are none."""
    if numpy.isscalar(values):
        return values
    given = to_array(values, a, a.dtype)
    if given.shape == shape and given.size > 0:
        return given
    flat = given.reshape(-1)
    if flat.size <= 1:
        return flat.reshape(()) if flat.size else None
    count = math.prod(shape)
    return flat[:count].reshape(shape) if count <= flat.size else resize(flat, shape)


def put(a: ndarray, ind: Any, v: Any, mode: str | None = None) -> None:
    """Writes `v`, repeated as needed, at flat indices, which may "wrap" or "clip".

    With no mode, a bad index raises as in an assignment. "raise" finds it now, by a host read.
    """
    _check_target("put", a)
    if mode not in (None, "raise"):
        ind = confine("put", integer_array("put", ind, a), a.size, mode)
    ind = _flat_indices("put", ind, a)
    if mode == "raise" and ((ind < -a.size) | (ind >= a.size)).any():
        raise IndexError(f"put: an index is out of bounds for size {a.size}")
    if (values := _repeated(v, ind.shape, a)) is not None:
        view, key = _flat_place(a, ind)
        view[key] = values


def _check_target(op: str, a: object) -> None:
    if not isinstance(a, ndarray):
        raise TypeError(f"{op}: can only write to a clarray.ndarray, not to {type(a).__name__}")


def _mask_for(op: str, a: ndarray, mask: Any) -> ndarray:
    _check_target(op, a)
    truths = to_array(mask, a, bool)
    if truths.size != a.size:
        raise ValueError(
            f"{op}: the mask, {truths.shape}, and the array, {a.shape}, differ in size"
        )
    return truths.reshape(a.shape)


def putmask(a: ndarray, mask: Any, values: Any) -> None:
    """Sets `a.flat[n]` to `values.flat[n]` where `mask` is true. `values` repeats as needed."""
    truths = _mask_for("putmask", a, mask)
    if isinstance(values, ndarray | numpy.ndarray) and not numpy.can_cast(values.dtype, a.dtype):
        raise TypeError(f"putmask: cannot cast {values.dtype} to {a.dtype} safely; use astype")
    if (repeated := _repeated(values, a.shape, a)) is not None:
        copyto(a, repeated, "unsafe", truths)


def place(arr: ndarray, mask: Any, vals: Any) -> None:
    """Writes `vals` in turn, and from the start again, to the elements where `mask` is true."""
    truths = _mask_for("place", arr, mask)
    if not numpy.isscalar(vals):
        vals = to_array(vals, arr, arr.dtype).reshape(-1)
        if vals.size == 0:
            if truths.any():
                raise ValueError("place: there are no values to write")
            return
        if vals.size > 1:
            vals = vals[(truths.cumsum().reshape(arr.shape) - 1) % vals.size]
    copyto(arr, vals, "unsafe", truths)


def put_along_axis(arr: ndarray, indices: Any, values: Any, axis: int | None) -> None:
    """For each line along `axis`, writes `values` at that line's own indices."""
    _check_target("put_along_axis", arr)
    indices = to_array(indices, arr)
    if indices.dtype.kind not in "iu":
        raise IndexError(f"put_along_axis: indices must be integers, not {indices.dtype}")
    if indices.ndim != (1 if axis is None else arr.ndim):
        raise ValueError(
            f"put_along_axis: indices of shape {indices.shape} have the wrong number of axes "
            f"for axis {axis} of shape {arr.shape}"
        )
    if axis is None:
        return put(arr, indices, values)
    axis = normalize_axis_index(axis, arr.ndim)
    key = tuple(
        indices if n == axis else spread_on_axis(arange(length, device=arr.device), n, arr.ndim)
        for n, length in enumerate(arr.shape)
    )
    arr[key] = values


def scatter_max(a: ndarray, slices: Any, value: Any) -> None:
    """Raises `a[slices]` to `value`. A repeated index gets the greatest of its values."""
    _core.ufuncs["maximum"].at(a, slices, value)


def scatter_min(a: ndarray, slices: Any, value: Any) -> None:
    """Lowers `a[slices]` to `value`. A repeated index gets the least of its values."""
    _core.ufuncs["minimum"].at(a, slices, value)


class flatiter:
    """An array's elements in C order, to iterate over, index and assign to. It is `a.flat`."""

    def __init__(self, base: ndarray) -> None:
        self.base = base
        self.index = 0

    @property
    def coords(self) -> tuple[int, ...]:
        """The index of the next element along each axis."""
        shape = [max(length, 1) for length in self.base.shape]
        return coordinates(self.index, shape) if shape else ()

    def copy(self) -> ndarray:
        """All the elements, as a new vector."""
        return to_array(self.base.flatten())

    __cupy_get_ndarray__ = copy

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("a device array is never converted implicitly; call .copy().get()")

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> "flatiter":
        return self

    def __next__(self) -> ndarray:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def __eq__(self, other: object) -> Any:
        return self.copy() == other

    def __ne__(self, other: object) -> Any:
        return self.copy() != other

    def _locate(self, key: Any) -> tuple[ndarray, Any, tuple[int, ...]]:
        """A view, a key into it, and the shape of what that picks."""
        a = self.base
        if isinstance(key, tuple) and len(key) == 1:
            (key,) = key
        if key is None or isinstance(key, tuple | bool):
            raise IndexError(f"flat: takes one integer, slice, index array or mask, not {key!r}")
        if key is Ellipsis or isinstance(key, slice):
            key = slice(None) if key is Ellipsis else key
            picked = range(a.size)[key]
            view, _ = _flat_place(a, 0)
            if view.ndim == 1:
                return view, key, (len(picked),)
            if picked == range(a.size):
                return view, ..., view.shape
            key = arange(picked.start, picked.stop, picked.step, device=a.device)
        elif isinstance(key, int | numpy.integer):
            if not -a.size <= key < a.size:
                raise IndexError(f"flat: index {key} is out of bounds for size {a.size}")
            return *_flat_place(a, operator.index(key)), ()
        key = key if isinstance(key, ndarray) else numpy.asarray(key)
        if key.dtype == bool:
            if key.shape != (a.size,):
                raise IndexError(f"flat: a mask of shape {key.shape} does not fit size {a.size}")
            (key,) = key.nonzero()
        if key.dtype.kind not in "iu" and key.size > 0:
            raise IndexError(f"flat: indices must be integers, not {key.dtype}")
        return *_flat_place(a, _flat_indices("flat", key, a)), key.shape

    def __getitem__(self, key: Any) -> ndarray:
        view, where, _ = self._locate(key)
        if where is Ellipsis:
            return self.copy()
        picked = view[where]
        return picked if picked.base is None else picked.copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        view, where, shape = self._locate(key)
        if isinstance(key, int | numpy.integer):
            view[where] = value
        elif (values := _repeated(value, shape, view)) is not None:
            view[where] = values
