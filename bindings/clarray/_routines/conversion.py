"""Arrays from host data, and host data from arrays."""

import contextlib
import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

from clarray import _core
from clarray._core import ndarray
from clarray.cuda.stream import Stream, using

__all__ = [
    "array",
    "asanyarray",
    "asarray",
    "asarray_chkfinite",
    "ascontiguousarray",
    "asfarray",
    "asfortranarray",
    "asnumpy",
    "copy",
    "copyto",
    "get_array_module",
    "require",
]

Device = _core.Device | int


def host_order(host: Any, order: str) -> str:
    """What `order` means for host data: "K" and "A" follow a NumPy array."""
    if order not in ("K", "k", "A", "a"):
        return order
    return "F" if isinstance(host, numpy.ndarray) and host.flags.fnc else "C"


def using_device(device: Device | None) -> contextlib.AbstractContextManager[Any]:
    """The context for an optional `device` argument."""
    if device is None:
        return contextlib.nullcontext()
    if not isinstance(device, _core.Device | int | numpy.integer):
        raise ValueError(f"a device is a clarray.cuda.Device or its number, not {device!r}")
    return _core.Device(int(device))


def to_array(value: Any, beside: object = None, dtype: DTypeLike | None = None) -> ndarray:
    """An argument that may be host data. That goes to the device of `beside`, if it is an array."""
    if isinstance(value, ndarray):
        return value if dtype is None else value.astype(dtype, copy=False)
    return array(value, dtype, device=beside.device if isinstance(beside, ndarray) else None)


def to_operands(values: Iterable[Any], beside: object = None) -> list[Any]:
    """As `to_array` for each, but numbers stay as they are, so that Python's remain weak."""
    return [value if numpy.isscalar(value) else to_array(value, beside) for value in values]


def first_array(values: Iterable[Any]) -> ndarray | None:
    return next((value for value in values if isinstance(value, ndarray)), None)


def _is_here(obj: object) -> bool:
    return isinstance(obj, ndarray) and obj.device.id == _core.current_device()


def array(
    obj: Any,
    dtype: DTypeLike | None = None,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
    *,
    blocking: bool = False,
    device: Device | None = None,
) -> ndarray:
    """An array on `device`, or on the current one. `copy=False` copies only where it must.

    Host data has been read when the call returns, so `blocking` changes nothing.
    """
    if device is not None:
        with using_device(device):
            return array(obj, dtype, copy, order, subok, ndmin)
    order = order or "K"
    obj = _core.unwrap(obj)
    result: ndarray
    if _is_here(obj):
        result = obj if subok or type(obj) is ndarray else obj.view(ndarray)
        result = result.astype(obj.dtype if dtype is None else dtype, order, copy=bool(copy))
    elif isinstance(obj, numpy.ndarray) and host_order(obj, order) in ("F", "f"):
        result = _core.from_data(obj.T, dtype).T
    else:
        result = _core.from_data(obj, dtype)
        result = result.astype(result.dtype, order, copy=False)
        if subok and isinstance(obj, ndarray):
            result = _core.construct(type(obj), result, obj)
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


array.__module__ = "clarray"  # pickles name this function, so they must use its public name


def _convert(
    a: Any,
    dtype: DTypeLike | None,
    order: str | None,
    device: Device | None,
    copy: bool | None,
    subok: bool,
) -> ndarray:
    asks_nothing = dtype is None and order is None and device is None and copy is None
    if asks_nothing and type(a) is ndarray and _is_here(a):
        return a
    if copy is None or copy:
        return array(a, dtype, copy, order, subok, device=device)
    a = _core.unwrap(a)
    with using_device(a.device if device is None and isinstance(a, ndarray) else device):
        if _is_here(a) and (result := array(a, dtype, None, order, subok))._address == a._address:
            return result
    raise ValueError(
        "asarray: copy=False, but host data, or another device, dtype or order, needs a copy"
    )


def asarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: Device | None = None,
    copy: bool | None = None,
    blocking: bool = False,
) -> ndarray:
    """A plain ndarray on `device`, or on the current one, which is `a` itself if that will do.

    `copy=True` always copies, and `copy=False` raises ValueError instead of copying.
    """
    return _convert(a, dtype, order, device, copy, subok=False)


def asanyarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: Device | None = None,
    copy: bool | None = None,
    blocking: bool = False,
) -> ndarray:
    """As `asarray`, but an instance of a subclass keeps its class."""
    return _convert(a, dtype, order, device, copy, subok=True)


def ascontiguousarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    """An array in C order with at least one axis, which is `a` itself if that will do."""
    return array(a, dtype, False, "C", ndmin=1)


def asfortranarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    """An array in Fortran order with at least one axis, which is `a` itself if that will do."""
    return array(a, dtype, False, "F", ndmin=1)


def asarray_chkfinite(a: Any, dtype: DTypeLike | None = None, order: str | None = None) -> ndarray:
    """As `asarray`, but NaN or infinity is a ValueError. The check of floats takes a host read."""
    result = asarray(a, dtype, order)
    if result.dtype.kind in "fc" and not _core.ufuncs["isfinite"](result).all():
        raise ValueError("asarray_chkfinite: the array holds NaN or infinity")
    return result


def asfarray(a: Any, dtype: DTypeLike = float) -> ndarray:
    """As `asarray`, with the default float in place of a dtype that is not a float or complex."""
    return asarray(a, dtype if numpy.issubdtype(dtype, numpy.inexact) else float)


_REQUIREMENTS = {
    name: names[0]
    for names in (
        ("C", "C_CONTIGUOUS", "CONTIGUOUS"),
        ("F", "F_CONTIGUOUS", "FORTRAN"),
        ("A", "ALIGNED"),
        ("W", "WRITEABLE"),
        ("O", "OWNDATA"),
        ("E", "ENSUREARRAY"),
    )
    for name in names
}


def require(
    a: Any, dtype: DTypeLike | None = None, requirements: Iterable[str] | None = None
) -> ndarray:
    """An array with the flags that `requirements` names, such as "C", "F", "W" or "OWNDATA"."""
    names = [name.upper() for name in requirements or ()]
    wanted = {_REQUIREMENTS.get(name) for name in names}
    if None in wanted or wanted >= {"C", "F"}:
        raise ValueError(f"require: {names} must be among C, F, A, W, O and E, and not both orders")
    order = "C" if "C" in wanted else "F" if "F" in wanted else "K"
    result = array(a, dtype, None, order, subok="E" not in wanted)
    if all(result.flags[key] for key in "WO" if key in wanted):
        return result
    return result.copy(order)


def copy(a: Any, order: str = "K", subok: bool = False) -> ndarray:
    """A copy on the current device, by default with its axes in the same order in memory."""
    return array(a, order=order, subok=subok)


def copyto(dst: ndarray, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    """Broadcasts and casts `src` into `dst`, where the mask `where` is true.

    They may overlap, or be on different devices.
    """
    if isinstance(src, ndarray) and isinstance(dst, ndarray) and src.device != dst.device:
        src = array(src, device=dst.device)
    if isinstance(src, numpy.ndarray) and src.size == 1:
        src = src.flat[0]
    if where is True:
        return _core.copyto(dst, src, casting)
    if numpy.isscalar(where):
        where = bool(where)
    elif (where := to_array(where, dst, None if hasattr(where, "dtype") else bool)).dtype != bool:
        raise TypeError(f"copyto: `where` must be bool, not {where.dtype}")
    # These fuse into one launch, with no temporary.
    values = _core.empty_like(dst, dst.dtype, "K", None)
    _core.copyto(values, src, casting)
    _core.copyto(dst, _core.where(where, values, dst))


def asnumpy(
    a: Any,
    stream: Stream | None = None,
    order: str = "C",
    out: NDArray[Any] | None = None,
    *,
    blocking: bool = True,
) -> NDArray[Any]:
    """The elements as a NumPy array. It always waits for them."""
    a = _core.unwrap(a)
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
    for arg in args:
        if isinstance(arg, ndarray):
            return sys.modules["clarray"]
    return numpy
