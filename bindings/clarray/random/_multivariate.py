"""Distributions of vectors. `state` is the compiled module's RandomState."""

import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core, linalg
from clarray._routines.conversion import asarray, get_array_module
from clarray._routines.creation import zeros
from clarray.random._arguments import Size, lengths


def _share_out(totals: Any, weights: Any, draw: Callable[[Any, Any, Any], Any]) -> Any:
    """Shares `totals` among the entries of the last axis of `weights`, by halving that axis.

    `draw(counts, left, right)` gives the part of each count that goes to the left of two weights.
    So the launches grow with the logarithm of the entries, and not at all with the totals.
    """
    entries = weights.shape[-1]
    padded = zeros((*weights.shape[:-1], 1 << (entries - 1).bit_length()), weights.dtype)
    padded[..., :entries] = weights
    levels = []
    while padded.shape[-1] > 1:
        left, right = padded[..., ::2], padded[..., 1::2]
        levels.append((left, right))
        padded = left + right
    counts = totals[..., None]
    for depth, (left, right) in reversed(list(enumerate(levels))):
        used = counts.shape[-1]
        first = draw(counts, left[..., :used], right[..., :used])
        halves = _core.stack([first, counts - first], -1).reshape(*totals.shape, 2 * used)
        counts = halves[..., : -(-entries >> depth)]
    return counts if levels and counts.flags.c_contiguous else counts.copy()


def _completed(pvals: Any) -> Any:
    """The probabilities, checked where they are, with what the others leave over in the last."""
    xp = get_array_module(pvals)
    given = xp.asarray(pvals)
    if given.ndim == 0 or given.shape[-1] == 0 or given.dtype.kind == "c":
        raise ValueError(f"multinomial: pvals must be real and have entries, not {given.shape}")
    p = given.astype(float)
    dtypes = [each.dtype for each in (given, p) if each.dtype.kind == "f"]
    slack = max(1e-12, *(4 * float(numpy.finfo(dtype).eps) for dtype in dtypes))
    rest = 1 - p[..., :-1].sum(-1)
    if not ((p >= 0) & (p <= 1) & (rest[..., None] >= -slack)).all():
        raise ValueError(
            "multinomial: pvals must be from 0 to 1, and all but the last must add up to at most 1"
        )
    # What only rounding leaves over must not make an impossible outcome possible.
    p[..., -1] = xp.where(abs(rest - p[..., -1]) <= slack, p[..., -1], xp.maximum(rest, 0))
    return asarray(p, float)


def multinomial(state: Any, n: Any, pvals: Any, size: Size) -> Any:
    def draw(counts: Any, left: Any, right: Any) -> Any:
        # Of the less likely side, whose probability keeps its digits.
        is_left, least = left <= right, _core.where(left <= right, left, right)
        chance = _core.where(least > 0, least / (left + right), 0)
        drawn = state.sample("binomial", (counts, chance), None, int, False)
        return _core.where(is_left, drawn, counts - drawn)

    p = _completed(pvals)
    n = get_array_module(n).asarray(n)
    if n.dtype.kind not in "biu" and n.ndim > 0:
        raise TypeError(f"multinomial: n must be integers, not {n.dtype}")
    if not (n >= 0).all():
        raise ValueError("multinomial: n cannot be negative")
    natural = numpy.broadcast_shapes(n.shape, p.shape[:-1])
    shape = natural if size is None else lengths(size)
    if numpy.broadcast_shapes(natural, shape) != shape:
        raise ValueError(f"multinomial: parameters of shape {natural} do not fit size {shape}")
    return _share_out(_core.broadcast_to(asarray(n, numpy.int64), shape), p, draw)


def multivariate_hypergeometric(state: Any, colors: Any, nsample: int, size: Size) -> Any:
    colors, nsample = get_array_module(colors).asarray(colors), operator.index(nsample)
    if colors.ndim != 1 or (colors.size > 0 and colors.dtype.kind not in "iu"):
        raise ValueError("multivariate_hypergeometric: colors must be one axis of integers")
    is_valid = (colors >= 0).all() & (colors.sum(dtype=float) < 4e18) & (colors.sum() >= nsample)
    if nsample < 0 or not is_valid:
        raise ValueError(
            "multivariate_hypergeometric: colors cannot be negative or add up to 4e18, and nsample "
            f"must be from 0 to their sum, but is {nsample}"
        )
    if colors.size == 0:
        return zeros((*lengths(size), 0), numpy.int64)
    return _share_out(
        _core.broadcast_to(asarray(nsample, numpy.int64), lengths(size)),
        asarray(colors, numpy.int64),
        lambda counts, *sides: state.sample("hypergeometric", (*sides, counts), None, int, False),
    )


def _root_of(cov: Any, check_valid: str, tol: float, method: str) -> Any:
    """A matrix whose product with its transpose is `cov`."""
    root = None
    if method == "cholesky":
        try:
            root = linalg.cholesky(cov)
        except linalg.LinAlgError:  # a singular one may be valid all the same
            check_valid = "raise" if check_valid == "ignore" else check_valid
    if root is None:
        values, vectors = linalg.eigh(cov)  # which for a covariance is also its SVD
        root = vectors * abs(values) ** 0.5
    if check_valid == "ignore":
        return root
    largest = abs(cov).sum(0).max()  # no eigenvalue is above it
    rounding = largest * (8 * len(cov) * float(numpy.finfo(cov.dtype).eps))
    if not (abs(root @ root.T - cov) <= tol * (1 + abs(cov)) + rounding).all():
        message = "multivariate_normal: the covariance is not symmetric positive-semidefinite"
        if check_valid == "raise":
            raise linalg.LinAlgError(message)
        warnings.warn(message, RuntimeWarning, stacklevel=4)
    return root


def multivariate_normal(
    state: Any,
    mean: Any,
    cov: Any,
    size: Size,
    check_valid: str,
    tol: float,
    method: str,
    dtype: DTypeLike,
) -> Any:
    if method not in ("cholesky", "eigh", "svd"):
        raise ValueError(f"multivariate_normal: method is cholesky, eigh or svd, not {method!r}")
    if check_valid not in ("ignore", "warn", "raise"):
        raise ValueError(
            f"multivariate_normal: check_valid is ignore, warn or raise, not {check_valid!r}"
        )
    mean, cov = asarray(mean), asarray(cov)
    if "c" in (mean.dtype.kind, cov.dtype.kind):
        raise TypeError("multivariate_normal: the parameters cannot be complex")
    if mean.ndim != 1 or cov.shape != mean.shape * 2:
        raise ValueError(
            "multivariate_normal: needs a mean of shape (n,) and a covariance of shape (n, n), "
            f"not {mean.shape} and {cov.shape}"
        )
    normals = state.standard_normal((*lengths(size), len(mean)), dtype)
    if len(mean) == 0:
        return normals
    # A float32 covariance is judged in float32, since it may be singular but for that rounding.
    is_rough = cov.dtype.kind == "f" and cov.itemsize <= 4
    judged = asarray(cov, numpy.float32 if is_rough else normals.dtype)
    root = asarray(_root_of(judged, check_valid, tol, method), normals.dtype)
    return normals @ root.T + asarray(mean, normals.dtype)
