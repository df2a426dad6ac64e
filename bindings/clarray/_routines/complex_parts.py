"""The parts of complex arrays."""

from typing import Any

import numpy

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import to_array
from clarray._routines.operands import on_device

__all__ = ["angle", "imag", "iscomplex", "isreal", "real", "real_if_close"]


def real(val: Any) -> Any:
    """The real parts: a view, or the array itself if it is real."""
    return _core.real(on_device("real", val))


def imag(val: Any) -> Any:
    """The imaginary parts: a view, or new zeros if the array is real."""
    return _core.imag(on_device("imag", val))


def angle(z: Any, deg: bool = False) -> Any:
    """The angle from the positive real axis, from -pi to pi, or in degrees."""
    return _core.angle(on_device("angle", z), bool(deg))


def iscomplex(x: Any) -> Any:
    """Whether each element has an imaginary part other than zero."""
    return imag(to_array(x)) != 0


def isreal(x: Any) -> Any:
    """Whether each element's imaginary part is zero."""
    return imag(to_array(x)) == 0


def real_if_close(a: Any, tol: float = 100) -> Any:
    """The real parts, if all the imaginary ones are below `tol`, which takes a host read.

    A `tol` above one counts the dtype's epsilons.
    """
    a = on_device("real_if_close", a)
    if a.dtype.kind != "c":
        return a
    bound = tol * numpy.finfo(a.dtype).eps if tol > 1 else tol
    return a.real if (abs(a.imag) < bound).all() else a


def conjugate(self: ndarray) -> ndarray:
    """The complex conjugates, or the array itself if it is real."""
    result: ndarray = _core.ufuncs["conjugate"](self) if self.dtype.kind == "c" else self
    return result


def set_real(self: ndarray, value: Any) -> None:
    _core.real(self)[...] = value


def set_imag(self: ndarray, value: Any) -> None:
    if self.dtype.kind != "c":
        raise TypeError(f"a {self.dtype} array has no imaginary part to set")
    _core.imag(self)[...] = value
