"""The parts of `ndarray` that are about Python: conversion, printing, pickling and iteration."""

import operator
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy
from numpy.typing import DTypeLike, NDArray

from clarray import _core
from clarray._core import ndarray
from clarray._creation import Shape, empty, zeros_like
from clarray._exchange import array, asarray, asnumpy
from clarray.cuda.memory import Memory, MemoryPointer
from clarray.cuda.stream import Stream, using


class Flags:
    """An array's layout, as attributes or by NumPy's keys."""

    _KEYS = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE")

    def __init__(self, a: ndarray) -> None:
        self._array = a

    c_contiguous = contiguous = property(lambda self: self._array._c_contiguous)
    f_contiguous = property(lambda self: self._array._f_contiguous)
    forc = property(lambda self: self.c_contiguous or self.f_contiguous)
    owndata = property(lambda self: self._array.base is None)
    writeable = property(lambda self: self._array._writeable)

    def __getitem__(self, key: str) -> bool:
        if key not in self._KEYS:
            raise KeyError(key)
        return bool(getattr(self, key.lower()))

    def __repr__(self) -> str:
        return "\n".join(f"  {key} : {self[key]}" for key in self._KEYS)


def _new(
    cls: type,
    shape: Shape,
    dtype: DTypeLike = float,
    memptr: MemoryPointer | None = None,
    strides: Shape | None = None,
    order: str = "C",
) -> ndarray:
    if memptr is None:
        if strides is not None:
            raise ValueError("ndarray: `strides` needs `memptr`")
        return empty(shape, dtype, order)
    dtype = _core.to_dtype(dtype)
    if strides is None:
        lengths = numpy.atleast_1d(shape).tolist()
        step = 1 if order in "Ff" else -1
        strides = (dtype.itemsize * numpy.cumprod([1, *lengths[::step]]))[:-1][::step].tolist()
    return _core.view_bytes(memptr.mem.array, shape, dtype, strides, memptr.ptr - memptr.mem.ptr)


def _set(self: ndarray, arr: NDArray[Any], stream: Stream | None = None) -> None:
    """Copies a NumPy array of the same shape and dtype to the device."""
    if not isinstance(arr, numpy.ndarray):
        raise TypeError(f"set: expected a numpy.ndarray, not {type(arr).__name__}")
    with using(stream):
        _core.set_from_host(self, arr)


def _item(self: ndarray) -> Any:
    if self.size != 1:
        raise ValueError(f"only an array of one element is a scalar, not one of shape {self.shape}")
    return _core.to_host(self).item()


def _as_scalar(self: ndarray) -> Any:
    if self.size != 1:
        raise TypeError(f"only an array of one element is a scalar, not one of shape {self.shape}")
    return _item(self)


def _bool(self: ndarray) -> bool:
    if self.size != 1:
        raise ValueError(
            f"the truth value of an array of shape {self.shape} is ambiguous; use any() or all()"
        )
    return bool(_item(self))


def _index(self: ndarray) -> int:
    if self.ndim != 0 or self.dtype.kind not in "iu":
        raise TypeError(f"a {self.dtype} array of shape {self.shape} is not an integer")
    return operator.index(_item(self))


def _iterate(self: ndarray) -> Iterator[ndarray]:
    if self.ndim == 0:
        raise TypeError("iteration over a 0-d array")
    return (self[row] for row in range(len(self)))


def _refuse_conversion(self: ndarray, dtype: object = None, copy: object = None) -> NoReturn:
    raise TypeError("a device array is never converted to a NumPy array implicitly; call .get()")


def _deepcopy(self: ndarray, memo: object) -> ndarray:
    return self.copy("K")


_MEMBERS = {
    "__new__": staticmethod(_new),
    "get": asnumpy,
    "set": _set,
    "item": _item,
    "tolist": lambda self: asnumpy(self).tolist(),
    "tobytes": lambda self, order="C": asnumpy(self, order="A").tobytes(order),
    "conj": lambda self: self,
    "flags": property(Flags),
    "data": property(lambda self: MemoryPointer(Memory(self), self._byte_offset)),
    "real": property(lambda self: self),
    "imag": property(zeros_like),
    "__bool__": _bool,
    "__int__": lambda self: int(_as_scalar(self)),
    "__float__": lambda self: float(_as_scalar(self)),
    "__complex__": lambda self: complex(_as_scalar(self)),
    "__index__": _index,
    "__iter__": _iterate,
    "__reversed__": lambda self: iter(self[::-1]),
    "__contains__": lambda self, value: bool(asarray(self == value).any()),
    "__repr__": lambda self: repr(asnumpy(self)),
    "__str__": lambda self: str(asnumpy(self)),
    "__format__": lambda self, spec: format(asnumpy(self), spec),
    "__reduce__": lambda self: (array, (asnumpy(self, order="A"),)),
    "__copy__": lambda self: self.copy("K"),
    "__deepcopy__": _deepcopy,
    "__array__": _refuse_conversion,
    # NumPy's operators then defer to ours, and its ufuncs refuse instead of converting.
    "__array_ufunc__": None,
    "__array_priority__": 100,
}


def attach() -> None:
    for name, member in _MEMBERS.items():
        setattr(ndarray, name, member)
