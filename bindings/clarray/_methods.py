"""The parts of `ndarray` that are about Python: conversion, printing, pickling and iteration."""

import operator
from collections.abc import Iterator
from types import GenericAlias
from typing import Any, NoReturn

import numpy
from numpy.typing import DTypeLike, NDArray

from clarray import _core
from clarray._array_api import array_namespace
from clarray._array_function import array_function
from clarray._core import ndarray
from clarray._flags import Flags
from clarray._routines import (
    assignment,
    bits,
    complex_parts,
    dlpack,
    files,
    products,
    rounding,
    selection,
)
from clarray._routines.conversion import Device, array, asanyarray, asarray, asnumpy
from clarray._routines.creation import Shape, empty
from clarray._routines.operands import as_integers
from clarray._ufuncs import array_ufunc
from clarray.cuda.memory import Memory, MemoryPointer
from clarray.cuda.stream import Stream, using


def _new(
    cls: type,
    shape: Shape,
    dtype: DTypeLike = float,
    memptr: MemoryPointer | None = None,
    strides: Shape | None = None,
    order: str = "C",
) -> ndarray:
    """An array whose elements are not set, or a view of the memory at `memptr`."""
    if memptr is None and strides is None:
        return _core.construct(cls, empty(shape, dtype, order), None)
    dtype = _core.to_dtype(dtype)
    if memptr is None:
        memptr = empty(shape, dtype, order).data
    if strides is None:
        lengths = as_integers(shape)
        step = 1 if order in ("F", "f") else -1
        strides = (dtype.itemsize * numpy.cumprod([1, *lengths[::step]]))[:-1][::step].tolist()
    owner = memptr.mem.array
    try:
        view = _core.view_bytes(owner, shape, dtype, strides, memptr.ptr - memptr.mem.ptr)
    except ValueError as error:
        raise ValueError(f"ndarray() with strides {strides}: {error}") from None
    return view if cls is type(view) else view.view(cls)


def _finalize(self: ndarray, obj: ndarray | None, /) -> None:
    """Called for each new instance of a subclass, with the array that it comes from, if any."""


def _to_device(self: ndarray, device: Device, /, *, stream: Stream | None = None) -> ndarray:
    """The array itself if it is on `device`, and otherwise a copy there."""
    with using(stream):
        return asanyarray(self, device=device)


def _set(self: ndarray, arr: NDArray[Any], stream: Stream | None = None) -> None:
    """Copies a NumPy array of the same shape and dtype to the device."""
    if not isinstance(arr, numpy.ndarray):
        raise TypeError(f"set: expected a numpy.ndarray, not {type(arr).__name__}")
    with using(stream):
        _core.set_from_host(self, arr)


def _item(self: ndarray, *index: Any) -> Any:
    """The only element as a Python number, or the one at a flat or a full index."""
    if len(index) == 1 and isinstance(index[0], tuple):
        index = index[0]
    if len(index) == 1:
        self = self.flat[operator.index(index[0])]
    elif index:
        if len(index) != self.ndim:
            raise ValueError(f"item: {len(index)} indices do not fit shape {self.shape}")
        self = self[tuple(map(operator.index, index))]
    if self.size != 1:
        raise ValueError(f"only an array of one element is a scalar, not one of shape {self.shape}")
    return _core.to_host(self).item()


def _tolist(self: ndarray) -> Any:
    """The elements as Python numbers in nested lists."""
    return asnumpy(self).tolist()


def _tobytes(self: ndarray, order: Any = "C") -> bytes:
    """The elements' raw bytes, in C or Fortran order."""
    return asnumpy(self, order="A").tobytes(order)


def _compress(
    self: ndarray, condition: Any, axis: int | None = None, out: ndarray | None = None
) -> ndarray:
    """The entries of an axis, or the flat elements, where a vector is true."""
    return selection.compress(condition, self, axis, out)


def _put(self: ndarray, indices: Any, values: Any, mode: str | None = None) -> None:
    """Writes `values`, repeated as needed, at flat indices, which may "wrap" or "clip"."""
    assignment.put(self, indices, values, mode)


def _set_flat(self: ndarray, values: Any) -> None:
    self.flat[...] = values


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


def _reduce(self: ndarray) -> tuple[Any, ...]:
    if type(self) is ndarray:
        return array, (asnumpy(self, order="A"),)
    return operator.methodcaller("view", type(self)), (self.view(ndarray),)


def _deepcopy(self: ndarray, memo: object) -> ndarray:
    return self.copy("K")


_MEMBERS = {
    "__new__": staticmethod(_new),
    "__array_finalize__": _finalize,
    "to_device": _to_device,
    "get": asnumpy,
    "set": _set,
    "item": _item,
    "tolist": _tolist,
    "tobytes": _tobytes,
    "tofile": files.tofile,
    "dump": files.dump,
    "dumps": files.dumps,
    "byteswap": bits.byteswap,
    "take": selection.take,
    "put": _put,
    "choose": selection.choose,
    "conj": complex_parts.conjugate,
    "conjugate": complex_parts.conjugate,
    "round": rounding.around,
    "scatter_max": assignment.scatter_max,
    "scatter_min": assignment.scatter_min,
    "trace": products.trace,
    "compress": _compress,
    "flat": property(assignment.flatiter, _set_flat),
    "flags": property(Flags),
    "data": property(
        lambda self: MemoryPointer(Memory(self), self._byte_offset),
        doc="The place of the first element in its allocation.",
    ),
    "real": property(_core.real, complex_parts.set_real),
    "imag": property(_core.imag, complex_parts.set_imag),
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
    "__reduce__": _reduce,
    "__bytes__": _tobytes,
    "__class_getitem__": classmethod(GenericAlias),
    "__copy__": lambda self: self.copy("K"),
    "__deepcopy__": _deepcopy,
    "__dlpack__": dlpack.export,
    "__dlpack_device__": dlpack.dlpack_device,
    "toDlpack": dlpack.to_dlpack,
    "__array_namespace__": array_namespace,
    "__array_function__": array_function,
    "__array__": _refuse_conversion,
    "__array_ufunc__": array_ufunc,
    "__array_priority__": 100,
}


def attach() -> None:
    for name, member in _MEMBERS.items():
        setattr(ndarray, name, member)
