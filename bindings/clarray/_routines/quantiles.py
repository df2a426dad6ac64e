"""Quantiles, whose fractions are read on the host."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

from clarray import _core
from clarray._core import ndarray, where
from clarray._routines.conversion import asnumpy, to_array
from clarray._routines.creation import zeros_like
from clarray._routines.operands import aligned_weights, as_default_float, real_on_device

__all__ = ["nanpercentile", "nanquantile", "percentile", "quantile"]

_METHODS = (  # in the order of Between
    "linear",
    "lower",
    "higher",
    "midpoint",
    "nearest",
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
)


def _fractions(op: str, parts: NDArray[Any], whole: int) -> NDArray[Any]:
    if parts.dtype.kind not in "biuf":
        raise TypeError(f"{op}: q must be real numbers, not {parts.dtype}")
    if parts.ndim > 2:
        raise ValueError(f"{op}: q must have at most two axes, not shape {parts.shape}")
    if (strays := parts[~((parts >= 0) & (parts <= whole))]).size:
        raise ValueError(f"{op}: {strays[0]} is not from 0 to {whole}")
    return numpy.asarray(parts / whole)


def _first_reaching(shares: Any, targets: Any) -> Any:
    """For each rising row, the first column that is positive and reaches each target."""
    length = shares.shape[1]
    passed: Any = zeros_like(shares, "int64", shape=(len(shares), targets.size))
    for bit in reversed(range(length.bit_length())):
        probe = (passed + (1 << bit)).clip(None, length)
        share = _core.take_along_axis(shares, probe - 1, 1)
        passed = where((share < targets) | (share == 0), probe, passed)
    return passed.clip(None, length - 1)


def _weighted(
    op: str, a: Any, weights: Any, fractions: NDArray[Any], axis: Any, keepdims: bool
) -> Any:
    axes = normalize_axis_tuple(range(a.ndim) if axis is None else axis, a.ndim)
    kept = [n for n in range(a.ndim) if n not in axes]
    sizes = [math.prod(a.shape[n] for n in group) for group in (kept, axes)]
    if sizes[1] == 0:
        raise ValueError(f"{op}: a zero-size array of shape {a.shape} has no value to give")
    weights = real_on_device(op, aligned_weights(op, weights, a, axis))
    rows, masses = (
        x.transpose(*kept, *axes).reshape(sizes) for x in _core.broadcast_arrays(a, weights)
    )
    order = rows.argsort()
    rows, masses = (_core.take_along_axis(x, order, 1) for x in (rows, masses))
    skips_nan = op.startswith("nan")
    totals = as_default_float(where(rows == rows, masses, 0) if skips_nan else masses).cumsum(1)
    shares = totals / totals[:, -1:]
    is_spoilt = rows[:, :1] if skips_nan else rows[:, -1:]
    is_spoilt = is_spoilt != is_spoilt
    if (weights < 0).any() | ((shares[:, -1:] != 1) & ~is_spoilt).any():
        raise ValueError(f"{op}: the weights must be finite, not negative, and not all zero")
    targets = to_array(fractions.ravel(), a, min(fractions.dtype, totals.dtype))
    found = _core.take_along_axis(rows, _first_reaching(shares.astype(targets.dtype), targets), 1)
    shape = [1 if n in axes else a.shape[n] for n in (range(a.ndim) if keepdims else kept)]
    return where(is_spoilt, rows[:, -1:], found).T.copy().reshape((*fractions.shape, *shape))


def _define(op: str, whole: int, doc: str) -> Callable[..., ndarray]:
    def find(
        a: ndarray,
        q: Any,
        axis: Any = None,
        out: ndarray | None = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
        *,
        weights: ndarray | None = None,
        interpolation: str | None = None,
    ) -> ndarray:
        if interpolation is not None:
            if method != "linear":
                raise TypeError(f"{op}: give `method` or `interpolation`, not both")
            warnings.warn(
                f"{op}: `interpolation` is now `method`", DeprecationWarning, stacklevel=2
            )
            method = interpolation
        if method not in _METHODS:
            raise ValueError(f"{op}: the method must be one of {_METHODS}, not {method!r}")
        a, parts = real_on_device(op, a), asnumpy(q)
        fractions = _fractions(op, parts, whole)
        if weights is None:
            if method == "linear" and whole == 1 and parts.dtype.kind in "iu" and a.size:
                method = "lower"  # the least and the greatest keep their dtype
            dtype = None if type(q) in (int, float) else fractions.dtype
            request = fractions.ravel().tolist(), fractions.shape, dtype, _METHODS.index(method)
            return _core.quantile(a, *request, axis, out, keepdims, op.startswith("nan"))
        if method != "inverted_cdf":
            raise ValueError(f"{op}: only the method 'inverted_cdf' takes weights, not {method!r}")
        result: ndarray = _weighted(op, a, weights, fractions, axis, keepdims)
        if out is None:
            return result
        if out.shape != result.shape:
            raise ValueError(f"{op}: the output has shape {out.shape}, not {result.shape}")
        _core.copyto(out, result)
        return out

    find.__name__ = find.__qualname__ = op
    find.__doc__ = f"{doc} The axes of `q` come first, and the input is never overwritten."
    return find


quantile = _define("quantile", 1, "The values below which the fractions `q` of the elements lie.")
percentile = _define("percentile", 100, "The values below which `q` percent of the elements lie.")
nanquantile = _define("nanquantile", 1, "The quantiles of the elements that are not NaN.")
nanpercentile = _define("nanpercentile", 100, "The percentiles of the elements that are not NaN.")
