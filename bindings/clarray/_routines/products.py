"""Products of vectors and matrices."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import to_array

__all__ = [
    "cross",
    "einsum_path",
    "inner",
    "kron",
    "matmul",
    "matvec",
    "outer",
    "trace",
    "vdot",
    "vecdot",
    "vecmat",
]

Axes = Sequence[int | Sequence[int]]

_ufuncs = _core.ufuncs


def trace(
    a: ndarray,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The sum of a diagonal of two axes."""
    return _core.sum(_core.diagonal(a, offset, axis1, axis2), -1, dtype, out)


def outer(a: ndarray, b: ndarray, out: ndarray | None = None) -> ndarray:
    """The matrix of each element of `a` times each of `b`."""
    result: ndarray = _ufuncs["multiply"](_core.reshape(a, (-1, 1)), _core.reshape(b, -1), out=out)
    return result


def vdot(a: ndarray, b: ndarray) -> ndarray:
    """The sum of `conj(a) * b`, once both are flattened."""
    return _core.dot(_core.reshape(a, -1).conj(), _core.reshape(b, -1))


def _is_number(a: Any) -> bool:
    return not isinstance(a, ndarray) or a.ndim == 0


def inner(a: Any, b: Any) -> Any:
    """Sums the products along the last axis of each, for every pair of their rows."""
    return _core.dot(a, b) if _is_number(a) or _is_number(b) else _core.tensordot(a, b, (-1, -1))


def kron(a: Any, b: Any) -> Any:
    """Kronecker's product: `a`, with each element replaced by its multiple of `b`."""
    if _is_number(a) or _is_number(b):
        return _core.dot(a, b)
    ndim = max(a.ndim, b.ndim)
    blocks, block = ((1,) * (ndim - x.ndim) + x.shape for x in (a, b))
    left = a.reshape([side for length in blocks for side in (length, 1)])
    right = b.reshape([side for length in block for side in (1, length)])
    return (left * right).reshape([m * n for m, n in zip(blocks, block, strict=True)])


def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Any:
    """The cross product of vectors along an axis of each array; `axis` names all three.

    Vectors of two elements are deprecated. They lie in the plane, so two give just the third part.
    """
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = to_array(a, b), to_array(b, a)
    u, v = _core.moveaxis(a, axisa, 0), _core.moveaxis(b, axisb, 0)
    if not {len(u), len(v)} <= {2, 3}:
        raise ValueError(
            f"cross: needs vectors of length 3, not {len(u)} and {len(v)}, in shapes {a.shape} and "
            f"{b.shape}"
        )
    if 2 in (len(u), len(v)):
        warnings.warn("cross: vectors of length 2 are deprecated", DeprecationWarning, stacklevel=2)

    def term(i: int, j: int) -> Any:
        return u[i] * v[j] if i < len(u) and j < len(v) else 0

    if len(u) == len(v) == 2:
        return term(0, 1) - term(1, 0)
    parts = [term(i, j) - term(j, i) for i, j in ((1, 2), (2, 0), (0, 1))]
    return _core.moveaxis(_core.stack(parts, -1), -1, axisc)


def _check_cast(op: str, source: Any, target: Any, casting: Any) -> None:
    if not numpy.can_cast(source, target, casting):
        raise TypeError(f"{op}: cannot cast {source} to {target} under the rule {casting!r}")


def _core_axes(op: str, axes: Axes, counts: tuple[int, int, int]) -> list[Any]:
    """The core axes of both operands and the result, which may be left out if it has none."""
    entries = [tuple(numpy.atleast_1d(entry).tolist()) for entry in axes]
    if len(entries) == 2 and counts[2] == 0:
        entries.append(())
    if tuple(map(len, entries)) != counts:
        raise numpy.exceptions.AxisError(
            f"{op}: axes must name {counts[0]} and {counts[1]} axes of the operands and "
            f"{counts[2]} of the result, not {axes}"
        )
    return entries


def _over_stacks(
    op: str,
    multiply: Callable[[Any, Any], Any],
    counts: tuple[int, int, int],
    operands: tuple[Any, Any],
    out: ndarray | None,
    axes: Axes | None,
    casting: str,
    order: str,
    dtype: DTypeLike | None,
) -> Any:
    """Gives a product the keywords of NumPy's generalised ufuncs.

    `counts` are the numbers of last axes that it takes from each operand and gives the result.
    """
    common = _core.result_type(*operands) if dtype is None else _core.to_dtype(dtype)
    places = None if axes is None else _core_axes(op, axes, counts)
    last = [tuple(range(-count, 0)) for count in counts]
    factors = []
    for n, x in enumerate(operands):
        if numpy.ndim(x) < counts[n]:
            raise ValueError(f"{op}: operand {n} needs {counts[n]} axes, but has {numpy.shape(x)}")
        x = _core.moveaxis(x, places[n] if places else (), last[n] if places else ())
        _check_cast(op, x.dtype, common, casting)
        factors.append(x if dtype is None else x.astype(common, copy=False))
    result = multiply(*factors)
    if places:
        result = _core.moveaxis(result, last[2], places[2])
    if out is None:
        return result.astype(result.dtype, order, copy=False)
    if out.shape != result.shape:
        raise ValueError(f"{op}: the result has shape {result.shape}, but the output {out.shape}")
    _check_cast(op, result.dtype, out.dtype, casting)
    _core.copyto(out, result, "unsafe")
    return out


def matmul(
    x1: ndarray,
    x2: ndarray,
    out: ndarray | None = None,
    *,
    axes: Axes | None = None,
    casting: str = "same_kind",
    order: str = "K",
    dtype: DTypeLike | None = None,
) -> Any:
    """The products of stacks of matrices, which broadcast. An operand with one axis is a vector."""
    if axes is None and dtype is None and casting == "same_kind" and order == "K":
        return _core.matmul(x1, x2, out)
    left, right = (1 if numpy.ndim(x) < 2 else 2 for x in (x1, x2))
    counts = (left, right, left + right - 2)
    return _over_stacks("matmul", _core.matmul, counts, (x1, x2), out, axes, casting, order, dtype)


def _aligned(op: str, rows: ndarray, columns: ndarray) -> Any:
    if rows.shape[-1] != columns.shape[-2]:
        raise ValueError(
            f"{op}: the summed axes have lengths {rows.shape[-1]} and {columns.shape[-2]}"
        )
    return _core.matmul(rows, columns)


def matvec(
    x1: ndarray,
    x2: ndarray,
    out: ndarray | None = None,
    *,
    axes: Axes | None = None,
    casting: str = "same_kind",
    order: str = "K",
    dtype: DTypeLike | None = None,
) -> Any:
    """A stack of matrices times a stack of vectors."""

    def multiply(a: ndarray, b: ndarray) -> Any:
        return _aligned("matvec", a, b[..., None])[..., 0]

    return _over_stacks("matvec", multiply, (2, 1, 1), (x1, x2), out, axes, casting, order, dtype)


def vecmat(
    x1: ndarray,
    x2: ndarray,
    out: ndarray | None = None,
    *,
    axes: Axes | None = None,
    casting: str = "same_kind",
    order: str = "K",
    dtype: DTypeLike | None = None,
) -> Any:
    """The conjugates of a stack of vectors times a stack of matrices."""

    def multiply(a: ndarray, b: ndarray) -> Any:
        return _aligned("vecmat", a.conj()[..., None, :], b)[..., 0, :]

    return _over_stacks("vecmat", multiply, (1, 2, 1), (x1, x2), out, axes, casting, order, dtype)


def vecdot(
    x1: ndarray,
    x2: ndarray,
    out: ndarray | None = None,
    *,
    axis: int | None = None,
    axes: Axes | None = None,
    keepdims: bool = False,
    casting: str = "same_kind",
    order: str = "K",
    dtype: DTypeLike | None = None,
) -> Any:
    """The sum of `conj(x1) * x2` along one axis, which is the last by default."""
    counts = (1, 1, 1 if keepdims else 0)
    if axis is not None:
        if axes is not None:
            raise TypeError("vecdot: give `axis` or `axes`, not both")
        axes = [(axis,) * count for count in counts]

    def multiply(a: ndarray, b: ndarray) -> Any:
        sums = _aligned("vecdot", a.conj()[..., None, :], b[..., None])
        return sums[..., 0] if keepdims else sums[..., 0, 0]

    return _over_stacks("vecdot", multiply, counts, (x1, x2), out, axes, casting, order, dtype)


def einsum_path(*operands: Any, optimize: Any = "greedy") -> tuple[list[Any], str]:
    """An order of products for `einsum`'s `optimize`, and a report of its cost.

    NumPy searches for it, from the shapes alone.
    """
    shapes = [numpy.broadcast_to(0, x.shape) if isinstance(x, ndarray) else x for x in operands]
    return numpy.einsum_path(*shapes, optimize=optimize)
