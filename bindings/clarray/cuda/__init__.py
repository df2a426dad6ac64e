"""Devices, streams and memory. The name is CuPy's; everything here is OpenCL."""

from clarray._core import Device
from clarray.cuda import cudnn, driver, memory, memory_hook, nvtx, runtime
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
from clarray.cuda.memory_hook import MemoryHook
from clarray.cuda.runtime import getDevice as get_device_id
from clarray.cuda.runtime import is_available
from clarray.cuda.stream import Event, Stream, get_current_stream, get_elapsed_time

nvtx_enabled = True

__all__ = [
    "Device",
    "Event",
    "MemoryHook",
    "MemoryPointer",
    "MemoryPool",
    "PinnedMemoryPool",
    "Stream",
    "alloc",
    "alloc_pinned_memory",
    "cudnn",
    "driver",
    "get_allocator",
    "get_current_stream",
    "get_device_id",
    "get_elapsed_time",
    "is_available",
    "memory",
    "memory_hook",
    "nvtx",
    "nvtx_enabled",
    "runtime",
    "set_allocator",
    "set_pinned_memory_allocator",
]
