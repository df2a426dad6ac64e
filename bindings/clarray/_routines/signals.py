"""Convolution and interpolation of 1-d arrays."""

from typing import Any

from clarray import _core
from clarray._core import ndarray
from clarray._routines.operands import as_default_float, on_one_device, wide_dtype

__all__ = ["convolve", "correlate", "interp"]

_fft: Any = _core.fft
_ufuncs = _core.ufuncs

# A transform's error follows the largest outputs and not each one, so it serves only where the
# direct sums would be slow.
_MOST_DIRECT_TERMS = 2048
_MOST_DIRECT_PRODUCTS = 2**32


def _suits_transform(a: Any, v: Any, length: int) -> bool:
    """It needs float64, and would spread one NaN or infinity over every output."""
    terms = min(a.size, v.size)
    return (
        min(terms, length) > _MOST_DIRECT_TERMS
        and terms * length > _MOST_DIRECT_PRODUCTS
        and _core.result_type(a, v).kind in "fc"
        and _core.default_float_of(a) == "float64"
        and bool(_ufuncs["isfinite"](a).all() & _ufuncs["isfinite"](v).all())
    )


def _convolve(op: str, a: Any, v: Any, mode: str, leans_right: bool = False) -> Any:
    if a.ndim != 1 or v.ndim != 1 or a.size == 0 or v.size == 0:
        raise ValueError(f"{op}: needs 1-d arrays that are not empty, not {a.shape} and {v.shape}")
    short, long = sorted((a.size, v.size))
    stretches = {
        "full": (0, long + short - 1),
        "same": ((short - 1 + leans_right) // 2, long),
        "valid": (short - 1, long - short + 1),
    }
    if mode not in stretches:
        raise ValueError(f"{op}: the mode must be 'full', 'same' or 'valid', not {mode!r}")
    start, length = stretches[mode]
    if not _suits_transform(a, v, length):
        return _core.convolve(a, v, start, length)
    wide, size = wide_dtype(a, v), 1 << (long + short - 2).bit_length()
    forward, back = (_fft.fft, _fft.ifft) if wide.kind == "c" else (_fft.rfft, _fft.irfft)
    full = back(forward(a.astype(wide), size) * forward(v.astype(wide), size), size)
    return full[start : start + length].astype(_core.result_type(a, v))


def convolve(a: ndarray, v: ndarray, mode: str = "full") -> Any:
    """The convolution of two 1-d arrays: all of it, its middle, or where they overlap fully."""
    first, second = (x if x.ndim else x[None] for x in on_one_device("convolve", a, v))
    return _convolve("convolve", first, second, mode)


def correlate(a: ndarray, v: ndarray, mode: str = "valid") -> Any:
    """The sums of `a` times the conjugate of `v` at each shift, with the modes of `convolve`."""
    first, second = on_one_device("correlate", a, v)
    return _convolve("correlate", first, _core.flip(second).conj(), mode, second.size > first.size)


def interp(
    x: Any,
    xp: ndarray,
    fp: ndarray,
    left: Any = None,
    right: Any = None,
    period: float | None = None,
) -> Any:
    """The value at each `x` of the straight lines through the points, whose `xp` must increase.

    Beyond them it is `left` and `right`, or else the nearest value. With `period`, they repeat.
    """
    x, knots, values = on_one_device("interp", x, xp, fp)
    if period is not None and knots.ndim == 1 and knots.shape == values.shape:
        if period == 0:
            raise ValueError("interp: the period is zero")
        period, left, right = abs(period), None, None
        x, knots = (as_default_float(it) % period for it in (x, knots))
        order = knots.argsort()
        knots, values = knots[order], values[order]
        knots = _core.concatenate([knots[-1:] - period, knots, knots[:1] + period])
        values = _core.concatenate([values[-1:], values, values[:1]])
    return _core.interp(x, knots, values, left, right)
