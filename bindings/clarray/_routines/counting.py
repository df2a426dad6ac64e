"""Counting elements, alone and in bins. NumPy works out the edges of bins on the host."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import NDArray

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import asnumpy, to_array
from clarray._routines.differences import diff
from clarray._routines.operands import (
    as_default_float,
    inexact,
    is_single,
    on_device,
    real_on_device,
    total_dtype,
)
from clarray._routines.quantiles import percentile

__all__ = [
    "count_nonzero",
    "digitize",
    "histogram",
    "histogram2d",
    "histogram_bin_edges",
    "histogramdd",
]


def count_nonzero(a: ndarray, axis: Any = None, *, keepdims: bool = False) -> ndarray:
    """How many elements over the axes are not zero."""
    is_mask = isinstance(a, ndarray) and a.dtype == bool
    return _core.sum(a if is_mask else _core.ufuncs["not_equal"](a, False), axis, keepdims=keepdims)


def _host_bins(bins: Any) -> Any:
    is_sequence = isinstance(bins, list | tuple)
    return numpy.asarray([asnumpy(edge) for edge in bins]) if is_sequence else asnumpy(bins)


def _upload(edges: NDArray[Any], beside: Any) -> Any:
    """float64 is NumPy's default, and stands for the device's."""
    return to_array(edges, beside, float if edges.dtype == "float64" else None)


def digitize(x: ndarray, bins: Any, right: bool = False) -> Any:
    """The index of each element's bin, given rising or falling edges, which are read to check.

    A bin holds its lower edge or, with `right`, its upper one.
    """
    values, host = real_on_device("digitize", x, bins), _host_bins(bins)
    edges = real_on_device("digitize", bins if isinstance(bins, ndarray) else _upload(host, x))
    if host.ndim != 1:
        raise ValueError(f"digitize: the bins must have one axis, not shape {host.shape}")
    side = "left" if right else "right"
    if _rises(host):
        return edges.searchsorted(values, side)
    if _rises(host[::-1]):
        return edges.size - edges[::-1].searchsorted(values, side)
    raise ValueError("digitize: the bins must rise or fall monotonically")


def _rises(edges: NDArray[Any]) -> bool:
    return bool(((edges[:-1] <= edges[1:]) | numpy.isnan(edges[1:])).all())


def _extremes(points: Any, axis: int | None = None) -> NDArray[Any]:
    """The least and greatest points, in one host read: all that NumPy needs to find edges."""
    if points.size == 0:
        return numpy.empty((0,) if axis is None else (0, points.shape[1]), points.dtype)
    return asnumpy(_core.stack([points.min(axis), points.max(axis)]))


def _host_range(limits: Any) -> Any:
    if limits is None:
        return None
    return [asnumpy(end)[()] if isinstance(end, ndarray) else end for end in limits]


def _interquartile_width(x: Any, span: float, limits: Any) -> float:
    low, high = percentile(x, [25, 75]).tolist()
    return float(2 * (high - low) * x.size ** (-1 / 3))


def _skewed_width(x: Any, span: float, limits: Any) -> float:
    n, x = x.size, inexact(x)
    if n <= 2 or not (deviation := float(x.std())):
        return 0
    skew = float((((x - x.mean()) / deviation) ** 3).mean())
    skew_error = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return span / (1 + math.log2(n) + math.log2(1 + abs(skew) / skew_error))


def _cross_validated_width(x: Any, span: float, limits: Any) -> float:
    """Tries each count of bins, by searching for its edges among the sorted points."""
    ordered, no_points = _core.sort(x), numpy.empty(0, x.dtype)

    def risk(count: int) -> Any:
        inner = _upload(numpy.histogram_bin_edges(no_points, count, limits)[1:-1], x)
        shares = diff(ordered.searchsorted(inner), prepend=0, append=x.size) / x.size
        return (2 - (x.size + 1) * (shares * shares).sum()) * count

    risks = [risk(count) for count in range(1, max(100, math.isqrt(x.size)) + 1)]
    return span / (int(_core.stack(risks).argmin()) + 1)


def _automatic_width(x: Any, span: float, limits: Any) -> float:
    fd, root, sturges = (_WIDTHS[rule](x, span, limits) for rule in ("fd", "sqrt", "sturges"))
    return min(max(fd, root / 2), sturges)


# The width of a bin by each rule, from the points, their span and the outer edges.
_WIDTHS: dict[str, Callable[[Any, float, Any], float]] = {
    "auto": _automatic_width,
    "doane": _skewed_width,
    "fd": _interquartile_width,
    "rice": lambda x, span, _: span / (2 * x.size ** (1 / 3)),
    "scott": lambda x, span, _: (24 * math.sqrt(math.pi) / x.size) ** (1 / 3) * float(x.std()),
    "sqrt": lambda x, span, _: span / math.sqrt(x.size),
    "stone": _cross_validated_width,
    "sturges": lambda x, span, _: span / (math.log2(x.size) + 1),
}


def _estimate_count(rule: str, x: Any, extremes: NDArray[Any], limits: Any) -> int:
    if rule not in _WIDTHS:
        raise ValueError(f"histogram: the rule must be one of {tuple(_WIDTHS)}, not {rule!r}")
    low, high = numpy.histogram_bin_edges(extremes, 1, limits).tolist()
    if limits is not None:
        x = x[(x >= low) & (x <= high)]
        extremes = _extremes(x)
    span = extremes[1].item() - extremes[0].item() if x.size else 0
    width = _WIDTHS[rule](x.reshape(-1), span, (low, high)) if span else 0
    return math.ceil((high - low) / max(width, x.dtype.kind in "iu")) if width else 1


def _points(a: Any) -> Any:
    points = real_on_device("histogram", a)
    return points.view("uint8") if points.dtype == bool else points


def histogram_bin_edges(
    a: ndarray, bins: Any = 10, range: Any = None, weights: ndarray | None = None
) -> Any:
    """The edges that `histogram` uses: `bins` is their array, a count of bins, or a rule's name."""
    points, limits = _points(a), _host_range(range)
    if weights is not None and (shape := on_device("histogram", weights).shape) != points.shape:
        raise ValueError(f"histogram: the weights have shape {shape}, not {points.shape}")
    if weights is not None and isinstance(bins, str):
        raise TypeError(f"histogram: the rule {bins!r} does not take weights")
    host = bins if isinstance(bins, str) else _host_bins(bins)[()]
    spans_points = limits is None and numpy.ndim(host) == 0
    extremes = _extremes(points) if spans_points else numpy.empty(0, points.dtype)
    if isinstance(bins, str):
        host = _estimate_count(bins, points, extremes, limits)
    edges = numpy.histogram_bin_edges(extremes, host, limits)
    return bins if isinstance(bins, ndarray) and bins.ndim else _upload(edges, points)


def _densities(totals: Any, edges: list[Any]) -> Any:
    densities = totals
    for axis, ends in enumerate(edges, 1):
        widths = as_default_float(diff(inexact(ends)))
        densities = densities / widths[(..., *[None] * (len(edges) - axis))]
    return densities / totals.sum()


def histogram(
    x: ndarray,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = False,
    weights: ndarray | None = None,
) -> tuple[ndarray, ndarray]:
    """How many elements lie in each bin, or the sum of their weights, and the bins' edges.

    A bin holds its lower edge, and the last holds both. With `density`, the area is one.
    """
    edges = histogram_bin_edges(x, bins, range, weights)
    dtype = "int64" if weights is None else total_dtype(weights)
    totals = _core.histogram([_points(x)], [edges], weights, dtype)
    return _densities(totals, [edges]) if density else totals, edges


def _for_each_axis(name: str, given: Any, axes: int) -> list[Any]:
    if len(given) != axes:
        raise ValueError(f"histogramdd: `{name}` has {len(given)} entries for {axes} coordinates")
    return list(given)


def histogramdd(
    sample: Any,
    bins: Any = 10,
    range: Any = None,
    weights: ndarray | None = None,
    density: bool | None = False,
) -> tuple[ndarray, list[ndarray]]:
    """The histogram of points on a grid, as floats, and the edges on each axis.

    `sample` has a row for each point, or is a sequence with an array for each coordinate.
    """
    points = _points(sample if isinstance(sample, ndarray) else _core.stack(sample).T)
    points = points if points.ndim > 1 else points.reshape(-1, 1)
    if points.ndim != 2:
        raise ValueError(f"histogramdd: the sample must have two axes, not shape {points.shape}")
    axes = points.shape[1]
    counts = [bins] * axes if is_single(bins) else _for_each_axis("bins", bins, axes)
    ranges = [None] * axes if range is None else _for_each_axis("range", range, axes)
    spans_points = [
        limits is None and is_single(n) for n, limits in zip(counts, ranges, strict=True)
    ]
    extremes = _extremes(points if any(spans_points) else points[:0], 0)
    edges = []
    for ends, given, limits in zip(extremes.T, counts, ranges, strict=True):
        host = operator.index(given) if is_single(given) else _host_bins(given)
        found = numpy.histogramdd(ends[:, None], [host], [_host_range(limits)])[1][0]
        edges.append(given if isinstance(given, ndarray) and given.ndim else _upload(found, points))
    totals = _core.histogram(list(points.T), edges, weights, "int64" if weights is None else float)
    return _densities(totals, edges) if density else inexact(totals), edges


def histogram2d(
    x: ndarray,
    y: ndarray,
    bins: Any = 10,
    range: Any = None,
    weights: ndarray | None = None,
    density: bool | None = None,
) -> tuple[ndarray, ndarray, ndarray]:
    """The histogram of points in a plane, and the edges in `x` and in `y`."""
    is_shared = not is_single(bins) and len(bins) > 2
    totals, edges = histogramdd(
        [x, y], [bins, bins] if is_shared else bins, range, weights, density
    )
    return totals, edges[0], edges[1]
