"""Written by `make describe`."""

from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from clarray._core import Shape, ndarray

def fft(
    a: ndarray,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The discrete Fourier transform, along one axis. `n` is the length of the signal."""

def fft2(
    a: ndarray,
    s: Any = None,
    axes: Shape | None = (-2, -1),
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The discrete Fourier transform, along several axes. `s` is the shape of the signal."""

def fftn(
    a: ndarray,
    s: Any = None,
    axes: Shape | None = None,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The discrete Fourier transform, along several axes. `s` is the shape of the signal."""

def fftshift(x: ndarray, axes: Shape | None = None) -> ndarray:
    """Moves the term of frequency zero to the middle of each axis."""

def frequencies(
    arg0: bool, arg1: SupportsIndex, arg2: float, arg3: DTypeLike | None, /
) -> ndarray: ...
def hfft(
    a: ndarray,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The real spectrum of a Hermitian signal, from half of it, along one axis. `n` is the length of the signal."""

def ifft(
    a: ndarray,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The inverse discrete Fourier transform, along one axis. `n` is the length of the signal."""

def ifft2(
    a: ndarray,
    s: Any = None,
    axes: Shape | None = (-2, -1),
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The inverse discrete Fourier transform, along several axes. `s` is the shape of the signal."""

def ifftn(
    a: ndarray,
    s: Any = None,
    axes: Shape | None = None,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The inverse discrete Fourier transform, along several axes. `s` is the shape of the signal."""

def ifftshift(x: ndarray, axes: Shape | None = None) -> ndarray:
    """Moves the term of frequency zero from the middle of each axis to its start."""

def ihfft(
    a: ndarray,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """Half of a Hermitian signal, from its real spectrum, along one axis. `n` is the length of the signal."""

def irfft(
    a: ndarray,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """A real signal from half of its spectrum, along one axis. `n` is the length of the signal."""

def irfft2(
    a: ndarray,
    s: Any = None,
    axes: Shape | None = (-2, -1),
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """A real signal from half of its spectrum, along several axes. `s` is the shape of the signal."""

def irfftn(
    a: ndarray,
    s: Any = None,
    axes: Shape | None = None,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """A real signal from half of its spectrum, along several axes. `s` is the shape of the signal."""

def rfft(
    a: ndarray,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The half of a real signal's spectrum that fixes the rest, along one axis. `n` is the length of the signal."""

def rfft2(
    a: ndarray,
    s: Any = None,
    axes: Shape | None = (-2, -1),
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The half of a real signal's spectrum that fixes the rest, along several axes. `s` is the shape of the signal."""

def rfftn(
    a: ndarray,
    s: Any = None,
    axes: Shape | None = None,
    norm: Any = None,
    out: ndarray | None = None,
) -> ndarray:
    """The half of a real signal's spectrum that fixes the rest, along several axes. `s` is the shape of the signal."""
