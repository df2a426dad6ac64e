"""Factorisations and eigenvalues."""

from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from clarray import _core
from clarray._core import ndarray
from clarray._error_state import linalg_raises
from clarray._routines.conversion import to_array


class EigResult(NamedTuple):
    """What `eig` gives."""

    eigenvalues: ndarray
    eigenvectors: ndarray


class EighResult(NamedTuple):
    """What `eigh` gives."""

    eigenvalues: ndarray
    eigenvectors: ndarray


class QRResult(NamedTuple):
    """What `qr` gives."""

    Q: ndarray
    R: ndarray


class SVDResult(NamedTuple):
    """What `svd` gives."""

    U: ndarray
    S: ndarray
    Vh: ndarray


def adjoint(a: ndarray) -> Any:
    return _core.swapaxes(a.conj(), -1, -2)


def cholesky(a: ndarray, *, upper: bool = False) -> Any:
    """The lower triangular L with `a = L @ L.conj().mT`, or with `upper` the second factor."""
    return _core.cholesky(a, not upper, linalg_raises.get())


def qr(a: ndarray, mode: str = "reduced") -> Any:
    """An orthonormal Q and an upper triangular R with `a = Q @ R`.

    With "complete" Q is square, "r" gives R alone, and "raw" gives LAPACK's reflections.
    """
    if mode in ("reduced", "complete"):
        return QRResult(*_core.qr(a, mode == "complete"))
    if mode == "r":
        return _core.qr_triangle(a)
    if mode == "raw":
        packed, taus = _core.qr_packed(a)
        return _core.swapaxes(packed, -1, -2), taus
    raise ValueError(f"qr: mode must be 'reduced', 'complete', 'r' or 'raw', not {mode!r}")


def svd(
    a: ndarray, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """U, S and Vh with `a = U @ diag(S) @ Vh`, or S alone. `hermitian` reads the lower triangle."""
    if hermitian:
        _core.require_square("svd", a)
        a = _core.tril(a) + adjoint(_core.tril(a, -1))
        if a.dtype.kind == "c":
            _core.diagonal(a.imag, 0, -2, -1).fill(0)
    return SVDResult(*_core.svd(a, bool(full_matrices))) if compute_uv else _core.svdvals(a)


def _is_lower(op: str, triangle: str) -> bool:
    if triangle not in ("L", "l", "U", "u"):
        raise ValueError(f"{op}: UPLO must be 'L' or 'U', not {triangle!r}")
    return triangle in "Ll"


def eigh(a: ndarray, UPLO: str = "L") -> EighResult:
    """A Hermitian matrix's eigenvalues, in ascending order, and its eigenvectors as columns."""
    return EighResult(*_core.eigh(a, _is_lower("eigh", UPLO)))


def eigvalsh(a: ndarray, UPLO: str = "L") -> Any:
    """A Hermitian matrix's eigenvalues, in ascending order."""
    return _core.eigvalsh(a, _is_lower("eigvalsh", UPLO))


def _to_host(op: str, a: ndarray) -> NDArray[Any]:
    _core.require_square(op, a)
    dtype = _core.working_dtype(op, [a])
    return _core.to_host(a).astype(dtype, copy=False)


def _to_complex(result: NDArray[Any], beside: ndarray) -> ndarray:
    """Older versions of NumPy give a real result where they can."""
    return to_array(result, beside, numpy.promote_types(result.dtype, numpy.complex64))


def eig(a: ndarray) -> EigResult:
    """Any square matrix's complex eigenvalues, and its eigenvectors as columns of length one.

    NumPy works them out on the host.
    """
    return EigResult(*(_to_complex(it, a) for it in numpy.linalg.eig(_to_host("eig", a))))


def eigvals(a: ndarray) -> ndarray:
    """Any square matrix's complex eigenvalues. NumPy works them out on the host."""
    return _to_complex(numpy.linalg.eigvals(_to_host("eigvals", a)), a)
