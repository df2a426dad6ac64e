"""The compiled module. Its slots and attributes are here, and `make describe` writes the rest."""

from collections.abc import Iterator, Sequence
from typing import Any, Self, SupportsIndex, TypeAlias

import numpy
from numpy.typing import DTypeLike

from clarray._flags import Flags
from clarray._routines.assignment import flatiter
from clarray._stubs import fft as fft
from clarray._stubs import nn as nn
from clarray._stubs.core import *
from clarray.cuda.memory import MemoryPointer

Dtype: TypeAlias = numpy.dtype[Any]
Number: TypeAlias = complex | numpy.generic
Operand: TypeAlias = ndarray | Number
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

__version__: str
distributions: Any
max_ndim: int
most_piece_bytes: int
ufuncs: dict[str, ufunc]

class DeviceError(RuntimeError):
    status: int

class CompileError(RuntimeError): ...
class OutOfMemoryError(MemoryError): ...

class Device:
    id: int
    mem_info: tuple[int, int]
    def __init__(self, device: int | Device | None = None) -> None: ...
    def __enter__(self) -> Device: ...
    def __exit__(self, *exception: object) -> None: ...
    def __int__(self) -> int: ...
    def use(self) -> Device: ...
    def synchronize(self) -> None: ...

class ndarray(ArrayMethods):
    """An n-dimensional array in the memory of an OpenCL device."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: Dtype
    ndim: int
    size: int
    itemsize: int
    nbytes: int
    device: Device
    base: ndarray | None
    T: ndarray
    mT: ndarray
    real: ndarray
    imag: ndarray
    data: MemoryPointer
    flags: Flags
    flat: flatiter
    def __new__(
        cls,
        shape: Shape,
        dtype: DTypeLike = ...,
        memptr: MemoryPointer | None = None,
        strides: Shape | None = None,
        order: str = "C",
    ) -> Self: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[ndarray]: ...
    def __getitem__(self, key: Any) -> ndarray: ...
    def __setitem__(self, key: Any, value: Any) -> None: ...
    def __eq__(self, other: object) -> ndarray: ...  # type: ignore[override]
    def __ne__(self, other: object) -> ndarray: ...  # type: ignore[override]
    def __divmod__(self, other: Operand) -> tuple[ndarray, ndarray]: ...
    def __rdivmod__(self, other: Operand) -> tuple[ndarray, ndarray]: ...

class ufunc(UfuncMethods):
    """An elementwise function, with NumPy's promotion."""

    __name__: str
    def __call__(
        self,
        *operands: Any,
        out: ndarray | tuple[ndarray | None, ...] | None = None,
        where: Operand = True,
        dtype: DTypeLike | None = None,
        casting: str = "same_kind",
    ) -> Any: ...
