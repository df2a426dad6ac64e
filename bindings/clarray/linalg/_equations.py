"""Inverses, and solutions of linear equations."""

import math
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.linalg import LinAlgError

from clarray import _core
from clarray._core import ndarray
from clarray._error_state import linalg_raises
from clarray.linalg._factors import adjoint, svd
from clarray.linalg._measures import cutoff_of, epsilon_of

_FLOAT64_EPSILON = 2**-52


def inv(a: ndarray) -> Any:
    """The inverse of each matrix."""
    return _core.inv(a, linalg_raises.get())


def solve(a: ndarray, b: ndarray) -> Any:
    """The x with `a @ x = b`. A `b` of one axis is a vector, and any other a stack of matrices."""
    return _core.solve(a, b, linalg_raises.get())


def _as_matrix(op: str, a: ndarray, leading: int) -> ndarray:
    """With the first axes as rows and the rest as columns."""
    rows, columns = math.prod(a.shape[:leading]), math.prod(a.shape[leading:])
    if rows != columns:
        raise LinAlgError(
            f"{op}: the first {leading} axes of shape {a.shape} must hold as many elements as "
            "the rest"
        )
    return _core.reshape(a, (rows, columns))


def tensorinv(a: ndarray, ind: int = 2) -> Any:
    """The inverse of `a` under `tensordot` over `ind` axes."""
    if ind <= 0:
        raise ValueError(f"tensorinv: ind must be positive, not {ind}")
    return inv(_as_matrix("tensorinv", a, ind)).reshape(a.shape[ind:] + a.shape[:ind])


def tensorsolve(a: ndarray, b: ndarray, axes: Sequence[int] | None = None) -> Any:
    """The x with `tensordot(a, x, x.ndim) = b`, once the `axes` of `a` have moved to its end."""
    if axes is not None:
        a = _core.moveaxis(a, axes, tuple(range(-len(axes), 0)))
    x = solve(_as_matrix("tensorsolve", a, b.ndim), _core.reshape(b, b.size))
    return x.reshape(a.shape[b.ndim :])


def _noise_of(values: ndarray) -> float:
    """The fraction of the largest singular value up to which others may be only rounding errors.

    For a small matrix of float64 it is 1e-15, which is NumPy's default for `pinv`.
    """
    return epsilon_of(values) * max(1e-15 / _FLOAT64_EPSILON, 2 * math.sqrt(values.shape[-1]))


def _over_values(rows: Any, values: Any, is_zero: Any) -> Any:
    """Divides each row by its singular value, or clears it."""
    return _core.where(is_zero[..., None], 0, rows / values[..., None])


def pinv(a: ndarray, rcond: Any = None, hermitian: bool = False, *, rtol: Any = ...) -> Any:
    """The pseudo-inverse, in which singular values up to `rcond` times the largest count as zero.

    By default it drops those that may be rounding errors. `rtol` means the same as `rcond`, but
    None there is epsilon times the longer side.
    """
    if rcond is not None and rtol is not ...:
        raise ValueError("pinv: give `rcond` or `rtol`, not both")
    u, values, vh = svd(a, full_matrices=False, hermitian=hermitian)
    if rtol is ...:
        rtol = _noise_of(values) if rcond is None else rcond
    is_zero = values <= cutoff_of(values, rtol, a.shape)
    return adjoint(vh) @ _over_values(adjoint(u), values, is_zero)


def lstsq(a: ndarray, b: ndarray, rcond: float | None = None) -> tuple[Any, Any, Any, Any]:
    """The shortest x that minimises `|a @ x - b|`, its squared residuals, and the rank and singular
    values of `a`.

    Those up to `rcond` times the largest count as zero. There are residuals only if `a` is tall and
    of full rank.
    """
    dtype = _core.working_dtype("lstsq", [a, b])
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b):
        raise LinAlgError(
            "lstsq: needs a matrix, and a vector or matrix with as many rows, not shapes "
            f"{a.shape} and {b.shape}"
        )
    a, columns = a.astype(dtype, copy=False), (b[:, None] if b.ndim == 1 else b)
    columns = columns.astype(dtype, copy=False)
    u, values, vh = svd(a, full_matrices=False)
    if rcond is None:  # NumPy's is in units of float64's epsilon, even for float32
        rcond = max(max(a.shape) * _FLOAT64_EPSILON, _noise_of(values))
    elif not 0 < rcond < 1:  # as in LAPACK
        rcond = _noise_of(values)
    is_zero = values <= cutoff_of(values, rcond, a.shape)
    x = adjoint(vh) @ _over_values(adjoint(u) @ columns, values, is_zero)
    rank = _core.sum(~is_zero, dtype=numpy.int32)
    if a.shape[0] > a.shape[1] and int(rank) == a.shape[1]:
        residuals = _core.sum(abs(columns - a @ x) ** 2, 0)
    else:
        residuals = values[:0].copy()
    return (x[:, 0] if b.ndim == 1 else x), residuals, rank, values
