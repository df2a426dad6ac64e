"""Weighted means, covariances and correlation coefficients."""

import warnings
from typing import Any

from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import to_array
from clarray._routines.creation import empty_like, full_like
from clarray._routines.operands import (
    aligned_weights,
    as_default_float,
    on_device,
    real_on_device,
    wide_dtype,
)

__all__ = ["average", "corrcoef", "cov"]

_ufuncs = _core.ufuncs


def average(
    a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    """The weighted mean over the axes, and with `returned` the sum of the weights.

    Weights that sum to zero are an error, so they take a host read.
    """
    a = to_array(a)
    if weights is None:
        mean = a.mean(axis, keepdims=keepdims)
        return (mean, full_like(mean, a.size / max(mean.size, 1))) if returned else mean
    weights = aligned_weights("average", weights, a, axis)
    dtype = _core.result_type(a, weights) if a.dtype.kind in "fc" else wide_dtype(weights)
    wide = "float32" if dtype == "float16" else dtype
    total = weights.sum(axis, wide, keepdims=keepdims)
    mean = _ufuncs["multiply"](a, weights, dtype=wide).sum(axis, keepdims=keepdims) / total
    if not total.all():
        raise ZeroDivisionError("average: the weights sum to zero")
    mean = mean.astype(dtype, copy=False)
    return (mean, _core.broadcast_to(total, mean.shape).astype(dtype, "C")) if returned else mean


def _variables(a: Any, rowvar: bool) -> Any:
    """A row for each variable."""
    if a.ndim > 2:
        raise ValueError(f"cov: the arrays must have at most two axes, not shape {a.shape}")
    return a.reshape(1, a.size) if a.ndim < 2 else a if rowvar else a.T


def _checked_weights(name: str, given: Any, rows: Any) -> Any:
    weights = as_default_float(real_on_device("cov", given))
    if weights.shape != rows.shape[1:]:
        raise RuntimeError(f"cov: {name} has shape {weights.shape}, not {rows.shape[1:]}")
    if name == "fweights" and given.dtype.kind == "f" and (weights % 1).any():
        raise TypeError("cov: fweights must be whole numbers")
    if (weights < 0).any():
        raise ValueError(f"cov: {name} has a negative element")
    return weights


def cov(
    a: ndarray,
    y: ndarray | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ndarray | None = None,
    aweights: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Any:
    """The covariance of each pair of variables: the rows of `a` and `y`, or else their columns.

    `fweights` counts each observation and `aweights` rates it. Checking them takes host reads.
    """
    if ddof is not None and ddof != int(ddof):
        raise ValueError(f"cov: ddof must be a whole number, not {ddof}")
    ddof = int(not bias) if ddof is None else ddof
    parts = [_variables(on_device("cov", a), rowvar)]
    if y is not None:  # as in NumPy, a single row here is one variable
        parts.append(_variables(on_device("cov", y), rowvar or y.shape[:1] == (1,)))
    if len(parts[0]) == 0:
        return empty_like(a, _core.default_float_of(a), shape=(0, 0))
    dtype = wide_dtype(*parts) if dtype is None else _core.to_dtype(dtype)
    if dtype.kind not in "fc":
        raise TypeError(f"cov: the dtype must be a float or complex, not {dtype}")
    wide = "float32" if dtype == "float16" else dtype
    parts = [part.astype(wide, copy=False) for part in parts]
    rows: Any = parts[0] if y is None else _core.concatenate(parts)

    counts = None if fweights is None else _checked_weights("fweights", fweights, rows)
    ratings = None if aweights is None else _checked_weights("aweights", aweights, rows)
    weights = ratings if counts is None else counts if ratings is None else counts * ratings
    deviations = rows - average(rows, 1, weights, keepdims=True).astype(wide, copy=False)
    if weights is None:
        freedom, weighted = rows.shape[1] - ddof, deviations
    else:
        share = 1 if ratings is None else average(ratings, weights=weights)
        freedom, weighted = float(weights.sum() - ddof * share), deviations * weights
    if freedom <= 0:
        warnings.warn("cov: there are no degrees of freedom", RuntimeWarning, stacklevel=2)
    products = deviations @ weighted.conj().T
    result = (products * (1 / freedom if freedom > 0 else float("inf"))).squeeze()
    return result if weights is not None else result.astype(dtype, copy=False)


def corrcoef(
    a: ndarray,
    y: ndarray | None = None,
    rowvar: bool = True,
    bias: object = None,
    ddof: object = None,
    *,
    dtype: DTypeLike | None = None,
) -> Any:
    """Pearson's correlation of each pair of variables, which are as in `cov`."""
    if bias is not None or ddof is not None:
        warnings.warn("corrcoef: bias and ddof have no effect", DeprecationWarning, stacklevel=2)
    c = cov(a, y, rowvar, dtype=dtype)
    if c.ndim == 0:
        return c / c
    deviations: Any = _ufuncs["sqrt"](c.diagonal().real)
    c = c / deviations[:, None] / deviations
    for part in (c.real, c.imag) if c.dtype.kind == "c" else (c,):
        part.clip(-1, 1, out=part)
    return c
