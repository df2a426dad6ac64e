"""Differences between neighbours, and the derivatives and integrals that they give."""

import operator
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import to_array
from clarray._routines.creation import empty_like
from clarray._routines.operands import along, inexact, is_single, on_device

__all__ = ["diff", "ediff1d", "gradient", "trapezoid", "trapz"]


def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    """Each element less the one before it along an axis, `n` times over. For bools it is `!=`."""
    if operator.index(n) < 0:
        raise ValueError(f"diff: the order, {n}, is negative")
    a = to_array(a)
    if n == 0:
        return a
    if a.ndim == 0:
        raise ValueError("diff: the array must have at least one axis")
    axis = normalize_axis_index(axis, a.ndim)
    if prepend is not None or append is not None:
        slab = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
        parts = [to_array(part, a) for part in (prepend, a, append) if part is not None]
        a = _core.concatenate([x if x.ndim else _core.broadcast_to(x, slab) for x in parts], axis)
    differ = operator.ne if a.dtype == bool else operator.sub
    for _ in range(min(n, a.shape[axis] + 1)):
        a = differ(along(a, axis, 1), along(a, axis, 0, -1))
    return a


def ediff1d(arr: ndarray, to_end: Any = None, to_begin: Any = None) -> Any:
    """The differences along the flattened array, between `to_begin` and `to_end`."""
    flat = on_device("ediff1d", arr).reshape(-1)
    steps = flat[1:] - flat[:-1]
    if to_begin is None and to_end is None:
        return steps
    parts = [to_array(part, flat) for part in (to_begin, steps, to_end) if part is not None]
    return _core.concatenate(parts, None, dtype=flat.dtype)


def _differentiate(f: Any, spacing: Any, edge_order: int, out: Any) -> None:
    """Along the last axis, by the parabola through each point and its neighbours."""
    if is_single(spacing):
        out[..., 1:-1] = (f[..., 2:] - f[..., :-2]) / (2.0 * spacing)
        ends = [spacing] * 4
    else:
        gaps = diff(inexact(to_array(spacing, f)))
        before, after = gaps[:-1], gaps[1:]
        low, middle, high = f[..., :-2], f[..., 1:-1], f[..., 2:]
        uneven = (middle - low) * (after / before) + (high - middle) * (before / after)
        out[..., 1:-1] = _core.where(before == after, high - low, uneven) / (before + after)
        ends = [gaps[0], gaps[edge_order - 1], gaps[-1], gaps[-edge_order]]
    for end, inward, near, far in (0, 1, *ends[:2]), (-1, -1, *ends[2:]):
        first, second = f[..., end], f[..., end + inward]
        slope = (second - first) / near
        if edge_order == 2:
            further = (f[..., end + 2 * inward] - second) / far
            slope = slope - (further - slope) * (near / (near + far))
        out[..., end] = slope if inward > 0 else -slope


def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    """The derivative along each axis, by central differences and one-sided ones at the ends.

    `varargs` is one spacing for all, or for each axis a spacing or an array of coordinates.
    """
    f = to_array(f)
    axes = normalize_axis_tuple(range(f.ndim) if axis is None else axis, f.ndim)
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and is_single(spacings[0]):
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: there are {len(varargs)} spacings for {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: edge_order must be 1 or 2, not {edge_order}")
    if f.dtype == bool:
        raise TypeError("gradient: bools have no difference; use astype")
    f = inexact(f)
    wide = f.astype("float32") if f.dtype == "float16" else f
    derivatives = []
    for n, spacing in zip(axes, spacings, strict=True):
        if f.shape[n] <= edge_order:
            raise ValueError(f"gradient: axis {n} of {f.shape} is too short for order {edge_order}")
        if not is_single(spacing) and numpy.shape(spacing) != (f.shape[n],):
            raise ValueError(
                f"gradient: coordinates of shape {numpy.shape(spacing)} do not fit axis {n} "
                f"of {f.shape}"
            )
        derivatives.append(empty_like(f))
        _differentiate(wide.swapaxes(n, -1), spacing, edge_order, derivatives[-1].swapaxes(n, -1))
    return derivatives[0] if len(axes) == 1 else tuple(derivatives)


def trapezoid(y: ndarray, x: ndarray | None = None, dx: Any = 1.0, axis: int = -1) -> Any:
    """The integral along an axis by the trapezoid rule, at the points `x` or else `dx` apart."""
    heights = on_device("trapezoid", y)
    n = normalize_axis_index(axis, heights.ndim)
    if x is not None and (points := on_device("trapezoid", x)).ndim == 1:
        dx = diff(points)[(..., *[None] * (heights.ndim - 1 - n))]
    elif x is not None:
        dx = diff(points, axis=axis)
    return (dx * (along(heights, n, 1) + along(heights, n, 0, -1)) / 2.0).sum(axis)


trapz = trapezoid
