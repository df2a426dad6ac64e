"""Discrete Fourier transforms, with NumPy's arguments."""

from typing import Any

from numpy.typing import DTypeLike

from clarray import _core
from clarray._routines.conversion import using_device

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

fft, fft2, fftn = _core.fft.fft, _core.fft.fft2, _core.fft.fftn
ifft, ifft2, ifftn = _core.fft.ifft, _core.fft.ifft2, _core.fft.ifftn
rfft, rfft2, rfftn = _core.fft.rfft, _core.fft.rfft2, _core.fft.rfftn
irfft, irfft2, irfftn = _core.fft.irfft, _core.fft.irfft2, _core.fft.irfftn
hfft, ihfft = _core.fft.hfft, _core.fft.ihfft
fftshift, ifftshift = _core.fft.fftshift, _core.fft.ifftshift


def fftfreq(n: int, d: float = 1.0, device: Any = None, *, dtype: DTypeLike | None = None) -> Any:
    """The frequency of each term of `fft`, for `n` samples that are `d` apart."""
    with using_device(device):
        return _core.fft.frequencies(False, n, d, dtype)


def rfftfreq(n: int, d: float = 1.0, device: Any = None, *, dtype: DTypeLike | None = None) -> Any:
    """The frequency of each term of `rfft`, for `n` samples that are `d` apart."""
    with using_device(device):
        return _core.fft.frequencies(True, n, d, dtype)
