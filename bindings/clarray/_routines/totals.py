"""Running totals, and the older names of sums and products."""

import warnings
from typing import Any

from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._routines.creation import empty_like
from clarray._routines.operands import along, on_device, total_dtype

__all__ = [
    "alltrue",
    "cumproduct",
    "cumulative_prod",
    "cumulative_sum",
    "nancumprod",
    "nancumsum",
    "product",
    "sometrue",
]

alltrue = _core.all
sometrue = _core.any


def _without_nan(op: str, a: Any, identity: int) -> Any:
    a = on_device(op, a)
    return _core.where(a == a, a, identity) if a.dtype.kind in "fc" else a


def nancumsum(
    a: ndarray, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> Any:
    """The running sums, in which NaN counts as zero."""
    return _core.cumsum(_without_nan("nancumsum", a, 0), axis, dtype, out)


def nancumprod(
    a: ndarray, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> Any:
    """The running products, in which NaN counts as one."""
    return _core.cumprod(_without_nan("nancumprod", a, 1), axis, dtype, out)


def _cumulative(
    op: str, x: Any, axis: int | None, dtype: DTypeLike | None, out: Any, include_initial: bool
) -> Any:
    scan, identity = (_core.cumsum, 0) if op == "cumulative_sum" else (_core.cumprod, 1)
    x = on_device(op, x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"{op}: an array of shape {x.shape} needs an axis")
    x = x if x.ndim else x[None]
    axis = normalize_axis_index(axis or 0, x.ndim)
    if not include_initial:
        return scan(x, axis, dtype, out)
    shape = tuple(length + (n == axis) for n, length in enumerate(x.shape))
    if out is None:
        dtype = total_dtype(x) if dtype is None else dtype
        out = empty_like(x, dtype, "C", shape=shape)
    elif on_device(op, out).shape != shape:
        raise ValueError(f"{op}: the output has shape {out.shape}, not {shape}")
    scan(x, axis, dtype, along(out, axis, 1))
    along(out, axis, 0, 1)[...] = identity
    return out


def cumulative_sum(
    x: ndarray,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> Any:
    """The running sums along an axis, which with `include_initial` start from a zero."""
    return _cumulative("cumulative_sum", x, axis, dtype, out, include_initial)


def cumulative_prod(
    x: ndarray,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> Any:
    """The running products along an axis, which with `include_initial` start from a one."""
    return _cumulative("cumulative_prod", x, axis, dtype, out, include_initial)


def product(
    a: ndarray,
    axis: Any = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> Any:
    """A deprecated name for `prod`."""
    warnings.warn("`product` is deprecated; use `prod`", DeprecationWarning, stacklevel=2)
    return _core.prod(a, axis, dtype, out, keepdims)


def cumproduct(
    a: ndarray, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> Any:
    """A deprecated name for `cumprod`."""
    warnings.warn("`cumproduct` is deprecated; use `cumprod`", DeprecationWarning, stacklevel=2)
    return _core.cumprod(a, axis, dtype, out)
