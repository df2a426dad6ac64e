"""Arrays from host data, and host data from arrays."""

import sys
from types import ModuleType
from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

from clarray import _core
from clarray._core import ndarray
from clarray.cuda.stream import Stream, using


class ImplicitTransferError(TypeError):
    """NumPy asked for a device array's elements."""


def host_array(data: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """`numpy.asarray`, but Python's floats take the device's default float."""
    host = numpy.asarray(data, _core.default_float() if dtype is float else dtype)
    if dtype is None and host.dtype == numpy.float64 and not hasattr(data, "dtype"):
        return host.astype(_core.default_float(), copy=False)
    return host


def _upload(data: Any, dtype: DTypeLike | None, order: str) -> ndarray:
    try:
        host = host_array(data, dtype)
    except ImplicitTransferError:  # a sequence with device arrays in it
        stacked = _core.stack([asarray(item, dtype) for item in data])
        return stacked.astype(stacked.dtype, order, copy=False)
    keeps_fortran = order in "KkAa" and host.flags.f_contiguous and not host.flags.c_contiguous
    if keeps_fortran or order in "Ff":
        return _core.from_host(host.T).T
    uploaded = _core.from_host(host)
    return uploaded.astype(uploaded.dtype, order, copy=False)


def array(
    obj: Any,
    dtype: DTypeLike | None = None,
    copy: bool | None = True,
    order: str | None = "K",
    subok: object = False,
    ndmin: int = 0,
    *,
    blocking: bool = False,
) -> ndarray:
    """An array on the current device. As in CuPy, `copy=False` copies only where it must.

    Host data has been read when the call returns, so `blocking` changes nothing.
    """
    order = order or "K"
    if isinstance(obj, ndarray):
        if obj.device.id != _core.current_device():
            obj, copy = _core.to_current_device(obj), False
        if dtype is float:
            dtype = _core.default_float()
        result: ndarray = obj.astype(obj.dtype if dtype is None else dtype, order, copy=bool(copy))
    else:
        result = _upload(obj, dtype, order)
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


array.__module__ = "clarray"  # pickles name this function, so they must use its public name


def asarray(
    a: Any, dtype: DTypeLike | None = None, order: str | None = None, *, blocking: bool = False
) -> ndarray:
    return array(a, dtype, False, order)


asanyarray = asarray


def ascontiguousarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    return array(a, dtype, False, "C", ndmin=1)


def asfortranarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    return array(a, dtype, False, "F", ndmin=1)


def copy(a: Any, order: str = "K") -> ndarray:
    return array(a, order=order)


def asnumpy(
    a: Any,
    stream: Stream | None = None,
    order: str = "C",
    out: NDArray[Any] | None = None,
    *,
    blocking: bool = True,
) -> NDArray[Any]:
    """The elements as a NumPy array. It always waits for them."""
    if not isinstance(a, ndarray):
        return numpy.asarray(a, order=order)  # type: ignore[call-overload,no-any-return]
    if out is not None and out.dtype != a.dtype:
        raise TypeError(f"get: the output is {out.dtype}, but the array is {a.dtype}")
    if out is not None and out.shape != a.shape:
        raise ValueError(f"get: the output has shape {out.shape}, but the array {a.shape}")
    fortran = order in "Ff" or (order in "Aa" and a._f_contiguous)
    with using(stream):
        host = _core.to_host(a.T).T if fortran else _core.to_host(a)
    if out is None:
        return host
    out[...] = host
    return out


def get_array_module(*args: object) -> ModuleType:
    """clarray if any argument is a device array, and otherwise NumPy."""
    return sys.modules["clarray"] if any(isinstance(arg, ndarray) for arg in args) else numpy
