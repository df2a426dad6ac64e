"""Preparing arrays of coefficients. Trimming one takes a host read."""

from collections.abc import Callable
from typing import Any

from clarray import _core
from clarray._core import ndarray
from clarray._routines.creation import zeros_like
from clarray._routines.operands import inexact, on_device, on_one_device
from clarray._routines.ranges import arange

__all__ = ["as_series", "trimcoef", "trimseq"]


def _used_length(c: Any, is_used: Callable[[Any], Any]) -> int:
    """The last coefficient nearly always settles it."""
    if c.size == 0 or is_used(c[-1]):
        return len(c)
    return int((arange(1, c.size + 1, device=c.device) * is_used(c)).max())


def trimseq(seq: ndarray) -> Any:
    """A view without the trailing zeros, though the first element stays."""
    c = on_device("trimseq", seq)
    if c.ndim != 1:
        error = ValueError if c.ndim else TypeError
        raise error(f"trimseq: coefficients must have one axis, not shape {c.shape}")
    return c[: max(_used_length(c, lambda x: x != 0), 1)]


def as_series(alist: Any, trim: bool = True) -> list[ndarray]:
    """Copies of the items as 1-d arrays of one inexact dtype, and with `trim` no trailing zeros."""
    series = on_one_device("as_series", *alist)
    for c in series:
        if c.size == 0 or c.ndim > 1 or c.dtype == bool:
            raise ValueError(
                f"as_series: needs numbers along one axis, not {c.dtype} of shape {c.shape}"
            )
    series = [inexact(trimseq(c) if trim and c.ndim else c.reshape(-1)) for c in series]
    dtype = _core.result_type(*{c.dtype for c in series}) if series else None
    return [c.astype(dtype) for c in series]


def trimcoef(c: ndarray, tol: float = 0) -> Any:
    """A copy without the trailing coefficients whose size is at most `tol`."""
    if tol < 0:
        raise ValueError(f"trimcoef: the tolerance, {tol}, is negative")
    series: Any = as_series([c], trim=False)[0]
    length = _used_length(series, lambda x: abs(x) > tol)
    return series[:length] if length else zeros_like(series[:1])
