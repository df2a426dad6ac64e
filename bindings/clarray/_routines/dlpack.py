"""The DLPack protocol, in both directions."""

import operator
from typing import Any

from clarray import _core
from clarray._core import Device, ndarray
from clarray._routines.conversion import array, asarray
from clarray.cuda.stream import Stream

__all__ = ["fromDlpack", "from_dlpack"]

_CPU, _OPENCL = (1, 0), 4
_HOST_TYPES = (1, 3, 11)  # the last two are CUDA's and ROCm's pinned memory
_VERSION = (1, 0)
_LEAST_ADDRESS = 4096


class CannotShareError(BufferError, ValueError):
    """Memory that cannot be handed over as asked. The Array API names both types for this."""


def _refuse_copy(op: str, copy: bool | None, place: str) -> None:
    if copy is not None and not copy:
        raise CannotShareError(f"{op}: the data can reach {place} only by a copy, but copy=False")


def dlpack_device(self: ndarray) -> tuple[int, int]:
    """DLPack's number for OpenCL, and the id of the array's device."""
    return _OPENCL, self.device.id


def _consumer_queue(stream: Any) -> int:
    """The cl_command_queue that `stream` names on the current device. 0 is the current stream's."""
    if stream is None:
        return 0
    if isinstance(stream, Stream):
        device = stream._queue.device()
        with stream:
            return int(_core.opencl_queue(device))
    number = operator.index(getattr(stream, "int_ptr", stream))
    if number in (0, 1, 2):  # the default streams of CUDA and ROCm
        return _consumer_queue(Stream.null)
    if number != -1 and not _LEAST_ADDRESS <= number < 2**64:
        raise ValueError(f"__dlpack__: the stream must be -1 or a cl_command_queue, not {number}")
    return max(number, 0)


def export(
    self: ndarray,
    /,
    *,
    stream: Any = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[Any, int] | None = None,
    copy: bool | None = None,
) -> Any:
    """A DLPack capsule of the array's own buffer, or of a copy if `dl_device` or `copy` needs one.

    `stream` is the queue on which the consumer will use it. With None, this waits for the array.
    """
    is_versioned = max_version is not None and max_version[0] >= _VERSION[0]
    kind, number = dlpack_device(self) if dl_device is None else dl_device
    kind = getattr(kind, "value", kind)
    if (kind, number) == _CPU:
        if stream is not None:
            raise ValueError(f"__dlpack__: the host has no streams, but was given {stream}")
        if not _core.device_table()[self.device.id]["unified_memory"]:
            _refuse_copy("__dlpack__", copy, "the host")
        return _core.host_capsule(self, copy is None or bool(copy), is_versioned)
    moves = number != self.device.id
    if kind != _OPENCL or (moves and not 0 <= number < len(_core.device_table())):
        raise BufferError(f"__dlpack__: clarray cannot put an array on DLPack's device {dl_device}")
    if moves:
        _refuse_copy("__dlpack__", copy, f"device {number}")
    with Device(number):
        queue = _consumer_queue(stream)
        result = array(self) if copy else asarray(self)
        capsule = _core.device_capsule(result, queue, moves or bool(copy), is_versioned)
        if stream is None:
            _core.Stream.current().synchronize()
    return capsule


def to_dlpack(self: ndarray) -> Any:
    """A legacy DLPack capsule of the array's buffer, to be used on the current stream."""
    return export(self, stream=-1)


def _capsule_of(x: Any, copy: bool | None) -> Any:
    """A producer is given no stream, since OpenCL has no agreed form of one. So it must wait."""
    if type(x).__name__ == "PyCapsule":
        return x
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"from_dlpack: {type(x).__name__} has no __dlpack__; use asarray")
    kind, _ = x.__dlpack_device__()
    kind = getattr(kind, "value", kind)
    options: dict[str, Any] = {}
    if kind != _OPENCL:
        _refuse_copy("from_dlpack", copy, "an OpenCL device")
        if kind not in _HOST_TYPES:
            options["dl_device"] = _CPU
    elif copy is not None:
        options["copy"] = bool(copy)
    try:
        return x.__dlpack__(max_version=_VERSION, **options)
    except TypeError:  # a producer from before DLPack 1.0
        return x.__dlpack__()


def from_dlpack(
    x: Any, /, *, device: Device | int | None = None, copy: bool | None = None
) -> ndarray:
    """An array of another library's data, from an object with `__dlpack__` or from a capsule.

    It shares a buffer of clarray's OpenCL context, and copies anything else unless `copy=False`.
    """
    if isinstance(x, ndarray):
        with x.device:
            result = array(x) if copy else asarray(x)[...]
    else:
        capsule = _capsule_of(x, copy)
        with Device(device):
            try:
                result = _core.from_capsule(capsule, None if copy is None else bool(copy))
            except ValueError as error:
                raise CannotShareError(f"from_dlpack: {error}") from None
    if device is None:
        return result
    with Device(device) as target:
        if result.device != target:
            _refuse_copy("from_dlpack", copy, f"device {target.id}")
        return asarray(result)


def fromDlpack(dltensor: Any) -> ndarray:
    """CuPy's older name for `from_dlpack` of a capsule."""
    return from_dlpack(dltensor)
