"""Sorts by several keys, and other short forms of `sort`."""

import warnings
from typing import Any

from clarray import _core
from clarray._core import ndarray
from clarray._routines.operands import on_device, wide_dtype

__all__ = ["lexsort", "msort", "sort_complex"]

_MOST_SORTS = 8
_MOST_RANKS = 2**31  # so that a pair of them fits in an int64


def _paired(keys: Any) -> Any:
    """Half as many keys that give the same order: each holds the ranks of two."""
    ranks = _core.sort(keys, None).searchsorted(keys)
    pairs = ranks[::2].copy()
    pairs[: len(keys) // 2] += ranks[1::2] * keys.size
    return pairs


def lexsort(keys: Any, axis: int = -1) -> Any:
    """The indices that sort by the last key, with ties broken by the one before it, and so on."""
    while isinstance(keys, ndarray) and len(keys) > _MOST_SORTS and keys.size <= _MOST_RANKS:
        keys = _paired(keys)
    return _core.lexsort(list(keys), axis)


def sort_complex(a: ndarray) -> Any:
    """A copy that is sorted along the last axis, as complex numbers."""
    ordered = _core.sort(on_device("sort_complex", a))
    if ordered.dtype.kind == "c":
        return ordered
    is_narrow = ordered.dtype.kind in "iu" and ordered.itemsize <= 2
    return ordered.astype("complex64" if is_narrow else _core.result_type(wide_dtype(ordered), 1j))


def msort(a: ndarray) -> Any:
    """A deprecated name for a sort along the first axis."""
    warnings.warn("`msort` is deprecated; use `sort(a, axis=0)`", DeprecationWarning, stacklevel=2)
    return _core.sort(a, 0)
