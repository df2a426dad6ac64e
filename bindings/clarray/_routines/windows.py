"""Window functions. Each has M points in the default float, and is symmetric."""

import math
from typing import Any

from clarray import _core
from clarray._routines.ranges import arange

__all__ = ["bartlett", "blackman", "hamming", "hanning", "kaiser"]


_cos, _i0, _sqrt = (_core.ufuncs[name] for name in ("cos", "i0", "sqrt"))


def _positions(count: float) -> Any:
    """Evenly from -1 to 1, where a lone point is the middle."""
    last = float(count) - 1
    return (2 * arange(last + 1, dtype=float) - last) / (last or 1)


def bartlett(M: int) -> Any:
    """The triangular window, which is zero at its ends."""
    return 1 - abs(_positions(M))


def blackman(M: int) -> Any:
    """Blackman's window: a constant and two cosines."""
    angles = math.pi * _positions(M)
    return 0.42 + 0.5 * _cos(angles) + 0.08 * _cos(2 * angles)


def hamming(M: int) -> Any:
    """Hamming's window: a cosine that falls to 0.08 at the ends."""
    return 0.54 + 0.46 * _cos(math.pi * _positions(M))


def hanning(M: int) -> Any:
    """Hann's window: a cosine that falls to zero at the ends."""
    return 0.5 + 0.5 * _cos(math.pi * _positions(M))


def kaiser(M: int, beta: float) -> Any:
    """Kaiser's window, which narrows as `beta` grows."""
    x, beta = _positions(M), float(beta)
    return _i0(beta * _sqrt(abs((1 - x) * (1 + x)))) / _i0(beta)
