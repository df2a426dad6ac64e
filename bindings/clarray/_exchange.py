"""Arrays from host data, and host data from arrays."""

import sys
from types import ModuleType
from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

from clarray import _core
from clarray._core import ndarray
from clarray.cuda.stream import Stream, using


def host_order(host: Any, order: str) -> str:
    """What `order` means for host data: "K" and "A" follow a NumPy array."""
    if order not in ("K", "k", "A", "a"):
        return order
    return "F" if isinstance(host, numpy.ndarray) and host.flags.fnc else "C"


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
    if isinstance(obj, ndarray) and obj.device.id == _core.current_device():
        result = obj.astype(obj.dtype if dtype is None else dtype, order, copy=bool(copy))
    elif isinstance(obj, numpy.ndarray) and host_order(obj, order) in ("F", "f"):
        result = _core.from_data(obj.T, dtype).T
    else:
        result = _core.from_data(obj, dtype)
        result = result.astype(result.dtype, order, copy=False)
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
    with using(stream):
        host = _core.to_host(a, order)
    if out is None:
        return host
    out[...] = host
    return out


def get_array_module(*args: object) -> ModuleType:
    """clarray if any argument is a device array, and otherwise NumPy."""
    return sys.modules["clarray"] if ndarray in map(type, args) else numpy
