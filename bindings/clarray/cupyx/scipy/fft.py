"""The transforms of `clarray.fft`, with SciPy's arguments. None overwrites its input."""

from collections.abc import Callable
from typing import Any

from clarray import fft as _fft
from clarray._core import ndarray

__all__ = _fft.__all__


def _named(function: Callable[..., Any], transform: Any) -> Callable[..., Any]:
    function.__name__ = function.__qualname__ = transform.__name__
    function.__doc__ = f"`clarray.fft.{transform.__name__}`, with SciPy's arguments."
    return function


def _along_line(transform: Any) -> Callable[..., Any]:
    def function(
        x: ndarray, n: Any = None, axis: int = -1, norm: Any = None, overwrite_x: bool = False
    ) -> Any:
        return transform(x, n, axis, norm)

    return _named(function, transform)


def _along_axes(transform: Any, usual: tuple[int, int] | None = None) -> Callable[..., Any]:
    def function(
        x: ndarray, s: Any = None, axes: Any = usual, norm: Any = None, overwrite_x: bool = False
    ) -> Any:
        return transform(x, s, axes, norm)

    return _named(function, transform)


fftfreq, rfftfreq = _fft.fftfreq, _fft.rfftfreq
fftshift, ifftshift = _fft.fftshift, _fft.ifftshift
fft, ifft, rfft, irfft, hfft, ihfft = map(
    _along_line, (_fft.fft, _fft.ifft, _fft.rfft, _fft.irfft, _fft.hfft, _fft.ihfft)
)
fftn, ifftn, rfftn, irfftn = map(_along_axes, (_fft.fftn, _fft.ifftn, _fft.rfftn, _fft.irfftn))
fft2, ifft2, rfft2, irfft2 = (
    _along_axes(each, (-2, -1)) for each in (_fft.fft2, _fft.ifft2, _fft.rfft2, _fft.irfft2)
)
