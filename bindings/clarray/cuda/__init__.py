"""Devices, streams and memory. The name is CuPy's; everything here is OpenCL."""

from clarray._core import Device
from clarray.cuda import cudnn, memory, runtime
from clarray.cuda.memory import (
    MemoryPointer,
    MemoryPool,
    PinnedMemoryPool,
    alloc,
    alloc_pinned_memory,
    get_allocator,
    set_allocator,
    set_pinned_memory_allocator,
)
from clarray.cuda.runtime import getDevice as get_device_id
from clarray.cuda.runtime import is_available
from clarray.cuda.stream import Event, Stream, get_current_stream

__all__ = [
    "Device",
    "Event",
    "MemoryPointer",
    "MemoryPool",
    "PinnedMemoryPool",
    "Stream",
    "alloc",
    "alloc_pinned_memory",
    "cudnn",
    "get_allocator",
    "get_current_stream",
    "get_device_id",
    "is_available",
    "memory",
    "runtime",
    "set_allocator",
    "set_pinned_memory_allocator",
]
