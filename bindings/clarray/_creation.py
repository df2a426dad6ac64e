"""New arrays, with NumPy's arguments and defaults."""

from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._exchange import asarray, host_order

Shape = int | Sequence[int]


def _filled(array: ndarray, value: Any) -> ndarray:
    array[...] = value
    return array


def empty(shape: Shape, dtype: DTypeLike | None = float, order: str = "C") -> ndarray:
    return _core.empty(shape, dtype, order)


def zeros(shape: Shape, dtype: DTypeLike | None = float, order: str = "C") -> ndarray:
    return _filled(empty(shape, dtype, order), 0)


def ones(shape: Shape, dtype: DTypeLike | None = float, order: str = "C") -> ndarray:
    return _filled(empty(shape, dtype, order), 1)


def full(
    shape: Shape, fill_value: Any, dtype: DTypeLike | None = None, order: str = "C"
) -> ndarray:
    if not numpy.isscalar(fill_value):
        fill_value = asarray(fill_value, dtype)
    if dtype is None:
        typed = fill_value if isinstance(fill_value, ndarray) else numpy.asarray(fill_value)
        dtype = float if type(fill_value) is float else typed.dtype
    return _filled(empty(shape, dtype, order), fill_value)


def empty_like(
    prototype: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: object = None,
    shape: Shape | None = None,
) -> ndarray:
    """`prototype` may be a NumPy array. A device array's copy is on the same device."""
    if not hasattr(prototype, "shape"):
        prototype = asarray(prototype)
    dtype = prototype.dtype if dtype is None else dtype
    if isinstance(prototype, ndarray):
        return _core.empty_like(prototype, dtype, order or "K", shape)
    shape = prototype.shape if shape is None else shape
    return _core.empty(shape, dtype, host_order(prototype, order or "K"))


def zeros_like(a: Any, *args: Any, **kwargs: Any) -> ndarray:
    """Takes the arguments of `empty_like`."""
    return _filled(empty_like(a, *args, **kwargs), 0)


def ones_like(a: Any, *args: Any, **kwargs: Any) -> ndarray:
    """Takes the arguments of `empty_like`."""
    return _filled(empty_like(a, *args, **kwargs), 1)


def full_like(a: Any, fill_value: Any, *args: Any, **kwargs: Any) -> ndarray:
    """After `fill_value`, takes the arguments of `empty_like`."""
    return _filled(empty_like(a, *args, **kwargs), fill_value)


def eye(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = float, order: str = "C"
) -> ndarray:
    matrix = _core.eye(N, N if M is None else M, k, dtype)
    return matrix.astype(matrix.dtype, order, copy=False)


def identity(n: int, dtype: DTypeLike | None = float) -> ndarray:
    return eye(n, dtype=dtype)


def arange(start: Any, stop: Any = None, step: Any = 1, dtype: DTypeLike | None = None) -> ndarray:
    if stop is None:
        start, stop = 0, start
    if step is None:
        step = 1
    if step == 0:
        raise ZeroDivisionError("arange: the step is zero")
    return _core.arange(start, stop, step, dtype)


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    return _core.linspace(start, stop, num, endpoint, dtype)
