"""ChainerMN's `send`, `gather` and their kin, for device arrays.

Each runs its own code for NumPy on host copies. A copy's class says that it stands for a device
array, and travels in the header that ChainerMN sends first, so the receiver knows to upload.
"""

import functools
import inspect
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy

import clarray
from clarray import _core

COMMUNICATES = "exchanges data with other processes"
_METHODS = "allgather", "allreduce", "alltoall", "bcast", "gather", "recv", "scatter", "send"


class HostCopy(numpy.ndarray[Any, Any]):
    def __getitem__(self, key: Any) -> Any:
        """As on the device, an element is an array."""
        return super().__getitem__((key, ...) if isinstance(key, int) else key)


class WidenedHalves(HostCopy):
    """MPI has no float16, so those travel as float32."""


def _copy_class(value: Any) -> type[HostCopy] | None:
    first = next(iter(value), None) if isinstance(value, tuple | list) else value
    return type(first) if isinstance(first, HostCopy) else None


def _download(value: Any) -> Any:
    if isinstance(value, tuple | list):
        kinds = {(type(item), getattr(item, "dtype", None)) for item in value}
        if len(kinds) > 1 and any(isinstance(item, _core.ndarray) for item in value):
            raise TypeError("the arrays of a message must all be on devices, and of one dtype")
        return [_download(item) for item in value]
    if not isinstance(value, _core.ndarray):
        return value
    if value.dtype == "float16":
        return clarray.asnumpy(value.astype("float32")).view(WidenedHalves)
    return clarray.asnumpy(value).view(HostCopy)


def _upload(value: Any, sent_class: type[HostCopy] | None) -> Any:
    if isinstance(value, tuple):
        return tuple(_upload(item, sent_class) for item in value)
    copy_class = _copy_class(value) or sent_class
    if value is None or copy_class is None:
        return value
    array = clarray.asarray(numpy.asarray(value))
    return array.astype("float16") if copy_class is WidenedHalves else array


def _staged(method: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(method)
    name = next((name for name in ("x", "xs", "data") if name in signature.parameters), "")
    only_root_sends = method.__name__ in ("bcast", "scatter")

    @functools.wraps(method)
    def staged(self: Any, *args: Any, **kwargs: Any) -> Any:
        _core.interrupt_recording(COMMUNICATES)
        arguments = signature.bind(self, *args, **kwargs).arguments
        if not name or (only_root_sends and self.rank != arguments.get("root", 0)):
            return _upload(method(**arguments), None)
        sent = _download(arguments[name])
        result = method(**arguments | {name: sent})
        return arguments[name] if result is sent else _upload(result, _copy_class(sent))

    return staged


def stage_through_host(module: ModuleType) -> None:
    header = module._MessageType
    describe = header.__init__

    def describe_with_class(self: Any, value: Any) -> None:
        describe(self, value)
        self.copy_class = _copy_class(value) or numpy.ndarray

    def array_module(self: Any) -> Any:
        return SimpleNamespace(empty=self.copy_class)

    header.__init__, header.get_array_module = describe_with_class, array_module
    for name in _METHODS:
        method = getattr(module.MpiCommunicatorBase, name)
        setattr(module.MpiCommunicatorBase, name, _staged(method))
