"""NumPy functions that are short spellings of the library's own."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy

from clarray import _core
from clarray._core import ndarray
from clarray._exchange import asarray

_ufuncs = _core.ufuncs


def can_cast(from_: Any, to: Any, casting: Any = "safe") -> bool:
    return numpy.can_cast(from_.dtype if isinstance(from_, ndarray) else from_, to, casting)


def _padded(arrays: Iterable[Any], keys: Sequence[Any]) -> list[ndarray]:
    """Indexes each array that has n < len(keys) dimensions with keys[n]."""
    return [a[keys[a.ndim]] if a.ndim < len(keys) else a for a in map(asarray, arrays)]


_TO_1D = (None,)
_TO_2D = ((None, None), None)
_TO_3D = ((None, None, None), (None, ..., None), (..., None))


def _one_or_many(arrays: list[ndarray]) -> ndarray | tuple[ndarray, ...]:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def atleast_1d(*arys: Any) -> ndarray | tuple[ndarray, ...]:
    return _one_or_many(_padded(arys, _TO_1D))


def atleast_2d(*arys: Any) -> ndarray | tuple[ndarray, ...]:
    return _one_or_many(_padded(arys, _TO_2D))


def atleast_3d(*arys: Any) -> ndarray | tuple[ndarray, ...]:
    return _one_or_many(_padded(arys, _TO_3D))


def hstack(tup: Iterable[ndarray], **options: Any) -> ndarray:
    arrays = _padded(tup, _TO_1D)
    return _core.concatenate(arrays, 0 if arrays and arrays[0].ndim == 1 else 1, **options)


def vstack(tup: Iterable[ndarray], **options: Any) -> ndarray:
    return _core.concatenate(_padded(tup, _TO_2D), 0, **options)


def dstack(tup: Iterable[ndarray]) -> ndarray:
    return _core.concatenate(_padded(tup, _TO_3D), 2)


def split(ary: ndarray, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    if numpy.ndim(indices_or_sections) == 0:
        return _core.split_evenly(ary, operator.index(indices_or_sections), axis)
    return _core.split_at(ary, list(map(operator.index, indices_or_sections)), axis)


def meshgrid(
    *xi: ndarray, indexing: str = "xy", copy: bool = True, sparse: bool = False
) -> list[ndarray]:
    """As in CuPy, the result is a list."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: the indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    grids = [
        _core.reshape(x, [-1 if n == axis else 1 for n in range(len(xi))])
        for x, axis in zip(xi, axes, strict=True)
    ]
    if not sparse:
        grids = list(_core.broadcast_arrays(*grids))
    return [grid.copy() for grid in grids] if copy else grids


def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> ndarray:
    if mode != "constant":
        raise NotImplementedError(f"pad: the only mode is 'constant', not {mode!r}")
    a = asarray(array)
    widths = numpy.broadcast_to(pad_width, (a.ndim, 2))
    if widths.dtype.kind not in "iu":
        raise TypeError(f"pad: the widths must be integers, not {pad_width}")
    if (widths < 0).any():
        raise ValueError(f"pad: the widths must not be negative, but are {pad_width}")
    values = numpy.broadcast_to(constant_values, (a.ndim, 2)).astype(a.dtype)
    padded = _core.empty_like(a, a.dtype, "C", (widths.sum(1, int) + a.shape).tolist())
    # From the last axis in, since its values take the corners.
    inner = padded
    for axis in reversed(range(a.ndim)):
        start = int(widths[axis, 0])
        before, inner, after = _core.split_at(inner, [start, start + a.shape[axis]], axis)
        before[...], after[...] = values[axis]
    inner[...] = a
    return padded


def flipud(a: ndarray) -> ndarray:
    return _core.flip(a, 0)


def fliplr(a: ndarray) -> ndarray:
    return _core.flip(a, 1)


def divmod(x1: Any, x2: Any) -> tuple[ndarray, ndarray]:
    return _ufuncs["floor_divide"](x1, x2), _ufuncs["remainder"](x1, x2)


def count_nonzero(a: ndarray, axis: Any = None, *, keepdims: bool = False) -> ndarray:
    return _core.sum(_ufuncs["not_equal"](a, False), axis, keepdims=keepdims)


def outer(a: ndarray, b: ndarray, out: ndarray | None = None) -> ndarray:
    return _ufuncs["multiply"](_core.reshape(a, (-1, 1)), _core.reshape(b, -1), out=out)


def vdot(a: ndarray, b: ndarray) -> ndarray:
    return _core.dot(_core.reshape(a, -1), _core.reshape(b, -1))


def _as_float(value: Any) -> Any:
    """Integers would wrap in a difference."""
    return value if _core.result_type(value).kind == "f" else value * 1.0


def isclose(
    a: Any, b: Any, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> ndarray:
    x = _as_float(asarray(a))
    y = _as_float(b if numpy.isscalar(b) else asarray(b))
    close = (abs(x - y) <= atol + rtol * abs(y)) & _ufuncs["isfinite"](y) | (x == y)
    return asarray(close | ((x != x) & (y != y)) if equal_nan else close)


def allclose(a: Any, b: Any, *args: Any, **kwargs: Any) -> ndarray:
    """Takes the arguments of `isclose`. As in CuPy, the result is a 0-d array."""
    return asarray(isclose(a, b, *args, **kwargs).all())


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> ndarray:
    """As in CuPy, the result is a 0-d array."""
    x: Any = asarray(a1)
    y: Any = asarray(a2)
    if x.shape != y.shape:
        return asarray(False)
    return asarray(((x == y) | ((x != x) & (y != y)) if equal_nan else x == y).all())
