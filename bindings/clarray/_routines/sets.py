"""Distinct elements, and arrays as sets. Each count of them takes a host read."""

import math
from typing import Any, NamedTuple

from numpy.lib.array_utils import normalize_axis_index

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import to_array
from clarray._routines.creation import empty_like, ones_like, zeros_like
from clarray._routines.operands import on_device, on_one_device
from clarray._routines.sorting import lexsort

__all__ = [
    "in1d",
    "intersect1d",
    "isin",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]


class UniqueAllResult(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    values: ndarray
    inverse_indices: ndarray


def _boundaries(ordered: Any, equal_nan: bool = False) -> Any:
    """True at both ends of the first axis, and between neighbours that differ."""
    earlier, later = ordered[:-1], ordered[1:]
    differs = earlier != later
    if ordered.ndim > 1:
        differs = differs.any(tuple(range(1, ordered.ndim)))
    elif equal_nan and ordered.dtype.kind in "fc":
        differs &= earlier == earlier  # only NaN follows NaN
    boundaries = ones_like(ordered, bool, shape=len(ordered) + 1)
    boundaries[1:-1] = differs
    return boundaries


def _order_of(items: Any) -> Any:
    """The indices that sort the first axis, whose entries may be arrays."""
    if items.ndim == 1:
        return items.argsort()
    columns = items.reshape(len(items), math.prod(items.shape[1:])).T[::-1]
    return lexsort(columns if len(columns) else [zeros_like(items, shape=len(items))])


def unique(
    ar: ndarray,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements, or slices along `axis`, always in order.

    It can add where each first occurs, the indices that rebuild the array, and their counts. As in
    NumPy, slices that hold NaN are distinct whatever `equal_nan` is.
    """
    a = to_array(ar)
    axis = None if axis is None else normalize_axis_index(axis, a.ndim)
    items: Any = a.reshape(-1) if axis is None else _core.moveaxis(a, axis, 0)
    needs_order = return_index or return_inverse or items.ndim > 1
    order: Any = _order_of(items) if needs_order else None
    ordered = items[order] if needs_order else _core.sort(items)
    boundaries = _boundaries(ordered, equal_nan)
    places: Any = _core.flatnonzero(boundaries) if return_index or return_counts else None
    values = ordered[boundaries[:-1] if places is None else places[:-1]]
    results = [_core.moveaxis(values, 0, axis or 0)]
    if return_index:
        results.append(order[places[:-1]])
    if return_inverse:
        inverse = empty_like(order)
        inverse[order] = boundaries[:-1].cumsum() - 1
        results.append(inverse.reshape(a.shape) if axis is None else inverse)
    if return_counts:
        results.append(places[1:] - places[:-1])
    return tuple(results) if len(results) > 1 else results[0]


def unique_all(x: ndarray, /) -> UniqueAllResult:
    """All four results of `unique`, where each NaN is distinct."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: ndarray, /) -> UniqueCountsResult:
    """The distinct elements and their counts, where each NaN is distinct."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ndarray, /) -> UniqueInverseResult:
    """The distinct elements and the indices that rebuild the array, where each NaN is distinct."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: ndarray, /) -> Any:
    """The distinct elements in order, where each NaN is distinct."""
    return unique(x, equal_nan=False)


def _meet_as_floats(a: Any, b: Any) -> bool:
    """As uint64 and a signed integer do, which would round them."""
    return {a.dtype.kind, b.dtype.kind} == {"i", "u"} and "uint64" in (a.dtype, b.dtype)


def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Any:
    """Whether each element equals one of `test_elements`. Every `kind` takes the same method."""
    if kind not in (None, "sort", "table"):
        raise ValueError(f"isin: the kind must be None, 'sort' or 'table', not {kind!r}")
    sought = to_array(element, test_elements)
    return _core.isin(sought, to_array(test_elements, sought), bool(invert))


def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> Any:
    """`isin` for the flattened `ar1`."""
    return isin(ar1, ar2, invert=invert).reshape(-1)


def _members(a: Any, assume_unique: bool) -> Any:
    return a.reshape(-1) if assume_unique else unique(a)


def intersect1d(
    arr1: ndarray, arr2: ndarray, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The distinct values in both arrays, in order, and if asked their first index in each."""
    first, second = (a.reshape(-1) for a in on_one_device("intersect1d", arr1, arr2))
    values, places = unique(first, True) if return_indices else (unique(first), None)
    is_shared = _core.flatnonzero(isin(values, second))
    dtype = "int64" if _meet_as_floats(first, second) else _core.result_type(first, second)
    shared = values[is_shared].astype(dtype, copy=False)
    if places is None:
        return shared
    second = second.astype(dtype, copy=False)
    order = second.argsort()
    return shared, places[is_shared], order[second.searchsorted(shared, sorter=order)]


def setdiff1d(ar1: ndarray, ar2: ndarray, assume_unique: bool = False) -> Any:
    """The distinct values of `ar1` that are not in `ar2`: sorted, unless `assume_unique`."""
    values = _members(on_device("setdiff1d", ar1, ar2), assume_unique)
    return values[isin(values, ar2, invert=True)]


def setxor1d(ar1: ndarray, ar2: ndarray, assume_unique: bool = False) -> Any:
    """The distinct values that are in just one of the arrays, in order."""
    sets = [_members(a, assume_unique) for a in on_one_device("setxor1d", ar1, ar2)]
    both = _core.sort(_core.concatenate(sets))
    boundaries = _boundaries(both)
    return both[boundaries[:-1] & boundaries[1:]]


def union1d(arr1: ndarray, arr2: ndarray) -> Any:
    """The distinct values that are in either array, in order."""
    return unique(_core.concatenate(on_one_device("union1d", arr1, arr2), None))
