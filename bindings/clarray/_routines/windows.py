"""Window functions. Each has M points in the default float, and is symmetric."""

from typing import Any

from clarray import _core

__all__ = ["bartlett", "blackman", "hamming", "hanning", "kaiser"]


def bartlett(M: int) -> Any:
    """The triangular window, which is zero at its ends."""
    return _core.bartlett(float(M))


def blackman(M: int) -> Any:
    """Blackman's window: a constant and two cosines."""
    return _core.blackman(float(M))


def hamming(M: int) -> Any:
    """Hamming's window: a cosine that falls to 0.08 at the ends."""
    return _core.hamming(float(M))


def hanning(M: int) -> Any:
    """Hann's window: a cosine that falls to zero at the ends."""
    return _core.hanning(float(M))


def kaiser(M: int, beta: float) -> Any:
    """Kaiser's window, which narrows as `beta` grows."""
    return _core.kaiser(float(M), float(beta))
