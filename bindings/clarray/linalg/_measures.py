"""Numbers that describe a matrix."""

from typing import Any, NamedTuple

import numpy
from numpy.linalg import LinAlgError
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._error_state import linalg_raises
from clarray._routines import products
from clarray._routines.conversion import to_array
from clarray.linalg._factors import svd

_isnan = _core.ufuncs["isnan"]


class SlogdetResult(NamedTuple):
    """What `slogdet` gives."""

    sign: ndarray
    logabsdet: ndarray


def slogdet(a: ndarray) -> SlogdetResult:
    """The sign or phase of the determinant, and the logarithm of its size."""
    return SlogdetResult(*_core.slogdet(a))


def trace(x: ndarray, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> ndarray:
    """The sum of a diagonal of the last two axes."""
    return products.trace(x, offset, -2, -1, dtype)


def matrix_norm(x: ndarray, /, *, keepdims: bool = False, ord: float | str = "fro") -> Any:
    """The norm of the matrices on the last two axes."""
    return _core.norm(x, ord, (-2, -1), keepdims)


def epsilon_of(values: ndarray) -> float:
    return float(numpy.finfo(values.dtype).eps)


def _for_each_matrix(tolerance: Any, values: ndarray) -> Any:
    if not isinstance(tolerance, ndarray) and numpy.ndim(tolerance) == 0:
        return float(tolerance)
    return to_array(tolerance, values, values.dtype)[..., None]


def cutoff_of(values: Any, rtol: Any, shape: tuple[int, ...]) -> Any:
    """The greatest that counts as zero, among the singular values of matrices of that shape."""
    if rtol is None:
        rtol = max(shape[-2:]) * epsilon_of(values)
    return values[..., :1] * _for_each_matrix(rtol, values)


def matrix_rank(M: ndarray, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    """The number of singular values above `tol`, or above `rtol` times the largest.

    By default `rtol` is the dtype's epsilon times the longer side. The check for NaN takes a host
    read.
    """
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank: give `tol` or `rtol`, not both")
    if isinstance(M, ndarray) and M.ndim < 2:
        return M.any().astype(numpy.intp)
    values = svd(M, compute_uv=False, hermitian=hermitian)
    if linalg_raises.get() and _isnan(values).any():
        raise LinAlgError(f"matrix_rank: the array, of shape {M.shape}, holds NaN or infinity")
    cutoff = cutoff_of(values, rtol, M.shape) if tol is None else _for_each_matrix(tol, values)
    return _core.sum(values > cutoff, -1)


def cond(x: Any, p: float | str | None = None) -> Any:
    """The condition number in the norm of order `p`, which is 2 by default."""
    x = to_array(x)
    _core.require_matrices("cond", x)
    if 0 in x.shape[-2:]:
        raise LinAlgError(f"cond is not defined on empty arrays, as of shape {x.shape}")
    if p is None or p in (2, -2):
        values = _core.svdvals(x)
        largest, least = values[..., 0], values[..., -1]
        ratio = least / largest if p == -2 else largest / least
        is_singular = _isnan(ratio)
    else:
        _core.require_square("cond", x)
        inverse, info = _core.inverse_with_info(x)
        ratio = matrix_norm(x, ord=p) * matrix_norm(inverse, ord=p)
        is_singular = (info != 0) | _isnan(ratio)
    return _core.where(is_singular & ~_isnan(x).any((-2, -1)), numpy.inf, ratio)
