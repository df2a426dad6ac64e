"""Shares contexts, queues and arrays with PyOpenCL, which is imported only when it is needed."""

from typing import Any

from clarray import _core
from clarray._core import Device, ndarray
from clarray.cuda.stream import Stream

__all__ = ["from_pyopencl", "get_context", "get_queue", "to_pyopencl", "use_context", "use_queue"]


def _pyopencl() -> Any:
    try:
        import pyopencl.array
    except ImportError as error:
        raise ImportError("clarray.opencl needs PyOpenCL: pip install pyopencl") from error
    return pyopencl


def _check(op: str, value: Any, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{op}: expected PyOpenCL's {kind.__name__}, not {type(value).__name__}")


def get_context(device: Device | int | None = None) -> Any:
    """The `pyopencl.Context` in which clarray works on a device, by default the current one."""
    return _pyopencl().Context.from_int_ptr(_core.opencl_context(Device(device).id))


def get_queue(device: Device | int | None = None) -> Any:
    """The `pyopencl.CommandQueue` of a device's current stream."""
    return _pyopencl().CommandQueue.from_int_ptr(_core.opencl_queue(Device(device).id))


def use_context(context: Any) -> Device:
    """Has clarray work in a context of one device, which becomes the current device.

    Call it before anything else uses that device.
    """
    _check("use_context", context, _pyopencl().Context)
    return Device(_core.use_context(context.int_ptr))


def use_queue(queue: Any) -> Stream:
    """Uses an in-order queue's context, and makes the queue this thread's current stream."""
    _check("use_queue", queue, _pyopencl().CommandQueue)
    stream = Stream(null=True)
    stream._own = _core.use_queue(queue.int_ptr)
    return stream.use()


def to_pyopencl(a: ndarray, queue: Any = None) -> Any:
    """A `pyopencl.array.Array` in the same memory, on `queue` or else on the current stream's.

    From now on, ops on that memory and commands on that queue run in the order of their calls.
    """
    pyopencl = _pyopencl()
    if not isinstance(a, ndarray):
        raise TypeError(f"to_pyopencl: expected a clarray array, not {type(a).__name__}")
    if not a.flags.writeable:
        raise ValueError("to_pyopencl: PyOpenCL has no read-only arrays; copy this one first")
    queue = get_queue(a.device) if queue is None else queue
    _check("to_pyopencl", queue, pyopencl.CommandQueue)
    buffer = None
    if handle := _core.export_buffer(a, queue.int_ptr):
        buffer = pyopencl.Buffer.from_int_ptr(handle)
        buffer._clarray_array = a  # and with it the memory's owner, if it was imported
    result = pyopencl.array.Array(
        queue, a.shape, a.dtype, data=buffer, offset=a._byte_offset, strides=a.strides
    )
    result.add_event(pyopencl.enqueue_marker(queue))  # PyOpenCL waits for it on any other queue
    queue.flush()  # or that wait might never end
    return result


def from_pyopencl(a: Any, queue: Any = None, *, copy: bool | None = False) -> ndarray:
    """An array in the memory of a `pyopencl.array.Array`, ordered against `queue` or else its own.

    Memory of another context is an error, unless `copy` is True, or None for a copy where needed.
    """
    pyopencl = _pyopencl()
    _check("from_pyopencl", a, pyopencl.array.Array)
    if not a.dtype.isnative:
        raise TypeError(f"from_pyopencl: {a.dtype} is not in the machine's byte order")
    dtype = _core.to_dtype(a.dtype)
    if a.size == 0:
        return _core.empty(a.shape, dtype, "C")
    if not isinstance(a.base_data, pyopencl.MemoryObjectHolder):
        raise TypeError("from_pyopencl: the array is in shared virtual memory, not in a buffer")
    if any(step % dtype.itemsize and n > 1 for step, n in zip(a.strides, a.shape, strict=True)):
        raise ValueError(f"from_pyopencl: strides {a.strides} are not whole elements of {dtype}")
    queue = a.queue if queue is None else queue
    if queue is None:
        a.finish()
    else:
        _check("from_pyopencl", queue, pyopencl.CommandQueue)
        for event in a.events:
            if event.command_queue is not None:
                event.command_queue.flush()  # or a wait from another queue might never end
        if a.events and queue.context == a.base_data.context:  # or the import is refused
            pyopencl.enqueue_barrier(queue, wait_for=a.events)
    result: ndarray = _core.import_buffer(
        a.base_data.int_ptr,
        a.offset,
        dtype,
        a.shape,
        [step // dtype.itemsize for step in a.strides],
        0 if queue is None else queue.int_ptr,
        a.base_data,
        None if copy is None else bool(copy),
    )
    return result
