"""New arrays that are empty or hold one value, and simple matrices."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import Device, asarray, host_order, to_array, using_device

__all__ = [
    "diag",
    "diagflat",
    "empty",
    "empty_like",
    "eye",
    "full",
    "full_like",
    "identity",
    "ones",
    "ones_like",
    "tril",
    "triu",
    "vander",
    "zeros",
    "zeros_like",
]

Shape = int | Sequence[int]


def _filled(array: ndarray, value: Any) -> ndarray:
    array[...] = value
    return array


def empty(
    shape: Shape, dtype: DTypeLike | None = float, order: str = "C", *, device: Device | None = None
) -> ndarray:
    """A new array whose elements are not set."""
    if device is None:
        return _core.empty(shape, dtype, order)
    with using_device(device):
        return _core.empty(shape, dtype, order)


def zeros(
    shape: Shape, dtype: DTypeLike | None = float, order: str = "C", *, device: Device | None = None
) -> ndarray:
    """A new array of zeros."""
    return _filled(empty(shape, dtype, order, device=device), 0)


def ones(
    shape: Shape, dtype: DTypeLike | None = float, order: str = "C", *, device: Device | None = None
) -> ndarray:
    """A new array of ones."""
    return _filled(empty(shape, dtype, order, device=device), 1)


def full(
    shape: Shape,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: Device | None = None,
) -> ndarray:
    """A new array filled with a number, or with an array that broadcasts to `shape`."""
    if not numpy.isscalar(fill_value):
        fill_value = asarray(fill_value, dtype, device=device)
    if dtype is None:
        typed = fill_value if isinstance(fill_value, ndarray) else numpy.asarray(fill_value)
        dtype = type(fill_value) if type(fill_value) in (float, complex) else typed.dtype
    return _filled(empty(shape, dtype, order, device=device), fill_value)


def empty_like(
    prototype: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool | None = True,
    shape: Shape | None = None,
    *,
    device: Device | None = None,
) -> ndarray:
    """An array whose elements are not set, with the shape, dtype, order and device of another.

    `prototype` may be a NumPy array, which is not uploaded.
    """
    if not hasattr(prototype, "shape"):
        prototype = asarray(prototype, device=device)
    if not isinstance(prototype, ndarray):
        dtype = _core.to_dtype(prototype.dtype) if dtype is None else dtype
        shape = prototype.shape if shape is None else shape
        return empty(shape, dtype, host_order(prototype, order or "K"), device=device)
    if not subok and type(prototype) is not ndarray:
        prototype = prototype.view(ndarray)
    dtype = prototype.dtype if dtype is None else dtype
    like = _core.empty_like(prototype, dtype, order or "K", shape)
    if device is None:
        return like
    memory = empty(like.size, dtype, device=device)
    strides = [stride // like.itemsize * memory.itemsize for stride in like.strides]
    moved = _core.view_bytes(memory, like.shape, memory.dtype, strides, 0)
    return _core.construct(type(prototype), moved, prototype)


def zeros_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool | None = True,
    shape: Shape | None = None,
    *,
    device: Device | None = None,
) -> ndarray:
    """Zeros, with the shape, dtype, order and device of `a`."""
    return _filled(empty_like(a, dtype, order, subok, shape, device=device), 0)


def ones_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool | None = True,
    shape: Shape | None = None,
    *,
    device: Device | None = None,
) -> ndarray:
    """Ones, with the shape, dtype, order and device of `a`."""
    return _filled(empty_like(a, dtype, order, subok, shape, device=device), 1)


def full_like(
    a: Any,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool | None = True,
    shape: Shape | None = None,
    *,
    device: Device | None = None,
) -> ndarray:
    """`fill_value` throughout, with the shape, dtype, order and device of `a`."""
    return _filled(empty_like(a, dtype, order, subok, shape, device=device), fill_value)


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = float,
    order: str = "C",
    *,
    device: Device | None = None,
) -> ndarray:
    """A matrix with ones on the diagonal that lies `k` above the main one, and zeros elsewhere."""
    M = N if M is None else M
    k = max(-operator.index(N), min(operator.index(k), operator.index(M)))
    with using_device(device):
        if order in ("F", "f"):
            return _core.eye(M, N, -k, dtype).T
        matrix = _core.eye(N, M, k, dtype)
    return matrix.astype(matrix.dtype, order, copy=False)


def identity(n: int, dtype: DTypeLike | None = float) -> ndarray:
    """The identity matrix of `n` rows."""
    return eye(n, dtype=dtype)


def diag(v: Any, k: int = 0) -> ndarray:
    """A view of a matrix's diagonal `k`, or a new matrix with a vector on that diagonal."""
    return _core.diag(to_array(v), k)


def diagflat(v: Any, k: int = 0) -> ndarray:
    """A matrix with the flattened `v` on its diagonal `k`."""
    return diag(to_array(v).reshape(-1), k)


def tril(m: Any, k: int = 0) -> ndarray:
    """A copy with zeros above diagonal `k` of the last two axes."""
    return _core.tril(to_array(m), k)


def triu(m: Any, k: int = 0) -> ndarray:
    """A copy with zeros below diagonal `k` of the last two axes."""
    return _core.triu(to_array(m), k)


def vander(x: Any, N: int | None = None, increasing: bool = False) -> ndarray:
    """The matrix whose columns are the powers of a vector, from N - 1 down to 0, or from 0 up."""
    x = to_array(x)
    if x.ndim != 1:
        raise ValueError(f"vander: needs a vector, not shape {x.shape}")
    columns = len(x) if N is None else N
    result = empty((len(x), columns), _core.result_type(x.dtype, "int64"), device=x.device)
    rising = result if increasing else result[:, ::-1]
    rising[:, :1] = 1
    if columns > 1:
        factors = _core.broadcast_to(x[:, None], (len(x), columns - 1))
        _core.cumprod(factors, 1, result.dtype, rising[:, 1:])
    return result
