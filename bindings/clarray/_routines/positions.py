"""Arrays of indices: of diagonals and triangles, and between flat and n-dimensional forms."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import first_array, to_array
from clarray._routines.creation import ones
from clarray._routines.operands import as_integers
from clarray._routines.ranges import arange, spread_on_axis

__all__ = [
    "diag_indices",
    "diag_indices_from",
    "ix_",
    "mask_indices",
    "ravel_multi_index",
    "tril_indices",
    "tril_indices_from",
    "triu_indices",
    "triu_indices_from",
    "unravel_index",
]

Indices = tuple[ndarray, ...]


def integer_array(op: str, indices: Any, beside: object = None) -> ndarray:
    """Indices as int64, in which arithmetic on them cannot overflow a narrow dtype."""
    array = to_array(indices, beside)
    if array.dtype.kind not in "biu" and (array.size > 0 or hasattr(indices, "dtype")):
        raise TypeError(f"{op}: indices must be integers, not {array.dtype}")
    return array.astype("int64", copy=False)


def confine(op: str, indices: ndarray, length: int, mode: str) -> ndarray:
    """Indices wrapped or clipped into an axis, or left alone if the mode is "raise"."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"{op}: the mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    if mode == "raise" or indices.size == 0:
        return indices
    if length == 0:
        raise IndexError(f"{op}: no index fits an empty axis")
    confined: ndarray = indices % length if mode == "wrap" else indices.clip(0, length - 1)
    return confined


def check_range(op: str, indices: Sequence[ndarray], lengths: Sequence[int]) -> None:
    """Raises ValueError unless each array is from zero up to its length. It takes a host read."""
    outside = [((i < 0) | (i >= n)).any() for i, n in zip(indices, lengths, strict=True)]
    if outside and (found := _core.stack(outside).get()).any():
        raise ValueError(f"{op}: an index is out of bounds for size {lengths[int(found.argmax())]}")


def coordinates(flat: Any, shape: Sequence[int]) -> tuple[Any, ...]:
    """Each axis' index, in C order. The first is negative or out of range if the flat one is."""
    found = []
    for length in reversed(shape[1:]):
        found.append(flat % length)
        flat = flat // length
    return (flat, *reversed(found))


def _c_order(op: str, order: str | None) -> slice:
    """What puts a sequence with an item for each axis in C order, and back."""
    if order not in ("C", "c", "F", "f", None):
        raise ValueError(f"{op}: the order must be 'C' or 'F', not {order!r}")
    return slice(None, None, -1 if order in ("F", "f") else 1)


def lengths_of(op: str, shape: Any) -> tuple[int, ...]:
    """A shape, which may be one number, as a tuple."""
    lengths = as_integers(shape)
    if any(length < 0 for length in lengths) or math.prod(lengths) >= 2**63:
        raise ValueError(f"{op}: the shape, {lengths}, has a negative length or too many elements")
    return lengths


def unravel_index(
    indices: Any, shape: Any = None, order: str | None = "C", *, dims: Any = None
) -> Indices:
    """The index along each axis of `shape`, for flat indices. Their check takes a host read."""
    if (shape is None) == (dims is None):
        raise TypeError("unravel_index: give the shape once, as `shape` or as CuPy's `dims`")
    shape = dims if shape is None else shape
    turn, lengths = _c_order("unravel_index", order), lengths_of("unravel_index", shape)
    flat = integer_array("unravel_index", indices)
    if not lengths and flat.ndim > 0:
        raise ValueError(f"unravel_index: a 0-d shape takes one index, not shape {flat.shape}")
    check_range("unravel_index", [flat], [math.prod(lengths)])
    if len(lengths) < 2:
        return tuple(flat.copy() for _ in lengths)
    return coordinates(flat, lengths[turn])[turn]


def ravel_multi_index(
    multi_index: Iterable[Any],
    dims: Any,
    mode: str | Sequence[str] = "raise",
    order: str | None = "C",
) -> ndarray:
    """The flat indices, for an index along each axis. The mode "raise" takes a host read."""
    op = "ravel_multi_index"
    turn, lengths = _c_order(op, order), lengths_of(op, dims)
    given = list(multi_index)
    beside = first_array(given)
    arrays = [integer_array(op, index, beside) for index in given]
    modes = [mode] * len(lengths) if isinstance(mode, str) else mode
    if not len(arrays) == len(modes) == len(lengths):
        raise ValueError(
            f"{op}: shape {lengths} needs an index and a mode for each axis, "
            f"not {len(arrays)} and {len(modes)}"
        )
    if 0 in lengths and all(array.size > 0 for array in arrays):
        raise ValueError(f"{op}: no index fits shape {lengths}")
    arrays = [confine(op, *axis) for axis in zip(arrays, lengths, modes, strict=True)]
    checked = [axis for axis, its_mode in enumerate(modes) if its_mode == "raise"]
    check_range(op, [arrays[axis] for axis in checked], [lengths[axis] for axis in checked])
    flat: Any = 0
    for index, length in zip(arrays[turn], lengths[turn], strict=True):
        flat = flat * length + index
    return to_array(flat)


def ix_(*args: Any) -> Indices:
    """Vectors of indices, or masks, each along an axis of its own, to index their cross product."""
    vectors, beside = [], first_array(args)
    for axis, given in enumerate(args):
        vector = to_array(given, beside)
        if vector.ndim != 1:
            raise ValueError(f"ix_: argument {axis} must be a vector, not of shape {vector.shape}")
        if vector.dtype == bool:
            vector = _core.flatnonzero(vector)
        elif vector.size == 0 and not hasattr(given, "dtype"):
            vector = vector.astype("int64")
        vectors.append(spread_on_axis(vector, axis, len(args)))
    return tuple(vectors)


def mask_indices(n: int, mask_func: Callable[[ndarray, int], ndarray], k: int = 0) -> Indices:
    """The indices that a function such as `triu` keeps of a square matrix. It takes a host read."""
    return tuple(_core.nonzero(mask_func(ones((n, n), int), k)))


def diag_indices(n: int, ndim: int = 2) -> Indices:
    """The indices of the main diagonal of an array whose `ndim` axes have length `n`."""
    return (arange(n),) * ndim


def diag_indices_from(arr: ndarray) -> Indices:
    """The indices of the main diagonal of `arr`."""
    if arr.ndim < 2 or len(set(arr.shape)) > 1:
        raise ValueError(
            f"diag_indices_from: needs two or more axes of one length, not shape {arr.shape}"
        )
    return (arange(len(arr), device=arr.device),) * arr.ndim


def _triangle(n: int, k: int, m: int | None) -> tuple[int, int, int]:
    """Its rows and columns, and a diagonal that lies no further out than the matrix does."""
    n, k, m = map(operator.index, (n, k, n if m is None else m))
    return n, m, max(-n, min(k, m))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> Indices:
    """The rows and columns on and below diagonal `k` of a matrix of `n` rows and `m` columns."""
    return tuple(_core.tril_indices(*_triangle(n, k, m)))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> Indices:
    """The rows and columns on and above diagonal `k` of a matrix of `n` rows and `m` columns."""
    return tuple(_core.triu_indices(*_triangle(n, k, m)))


def _triangle_of(function: Callable[..., Indices], arr: ndarray, k: int) -> Indices:
    if arr.ndim != 2:
        raise ValueError(f"{function.__name__}_from: needs a matrix, not shape {arr.shape}")
    with arr.device:
        return function(arr.shape[0], k, arr.shape[1])


def tril_indices_from(arr: ndarray, k: int = 0) -> Indices:
    """The rows and columns on and below diagonal `k` of the matrix `arr`."""
    return _triangle_of(tril_indices, arr, k)


def triu_indices_from(arr: ndarray, k: int = 0) -> Indices:
    """The rows and columns on and above diagonal `k` of the matrix `arr`."""
    return _triangle_of(triu_indices, arr, k)
