"""Device memory and its pool."""

import ctypes
import math
import weakref
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import OutOfMemoryError as OutOfMemoryError
from clarray._core import ndarray

# Synthetic addresses start here, above any of the host's, and none is used twice.
_FIRST_ADDRESS = 1 << 62

# The living arrays that own an allocation whose address has been asked for, by that address.
_owners: weakref.WeakValueDictionary[int, ndarray] = weakref.WeakValueDictionary()


class Memory:
    """The whole allocation behind an array."""

    def __init__(self, array: ndarray) -> None:
        self.array = array
        self.ptr: int = array._address - array._byte_offset
        self.size: int = array._allocation_bytes
        _owners[self.ptr] = array if array.base is None else array.base


class MemoryPointer:
    """A place in an allocation. `ptr` is synthetic: only clarray's own calls can follow it."""

    def __init__(self, mem: Memory, offset: int) -> None:
        self.mem = mem
        self.ptr = mem.ptr + offset
        self.device = mem.array.device

    def __int__(self) -> int:
        return self.ptr

    def __add__(self, offset: int) -> "MemoryPointer":
        return MemoryPointer(self.mem, self.ptr - self.mem.ptr + offset)


def array_at(address: int, shape: tuple[int, ...], dtype: numpy.dtype[Any]) -> ndarray:
    """A C-contiguous view of the device memory at some array's `data.ptr`."""
    if 0 in shape:
        return _core.empty(shape, dtype, "C")
    start = address
    if start not in _owners:
        start = max((known for known in _owners if known <= address), default=0)
    owner = _owners.get(start)
    if owner is None or address >= start + owner._allocation_bytes:
        raise ValueError(
            f"no living clarray array has the address {address:#x}; "
            "pass an array's `data.ptr`, and hold the array until the call returns"
        )
    strides = [dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return _core.view_bytes(owner, shape, dtype, strides, address - start)


def host_values(address: int, count: int, dtype: DTypeLike) -> list[Any]:
    """The numbers at a host address, such as a NumPy array's `ctypes.data`."""
    if not 0 < address < _FIRST_ADDRESS:
        raise ValueError(f"{address:#x} is no host address; pass a NumPy array's `ctypes.data`")
    data = ctypes.string_at(address, count * numpy.dtype(dtype).itemsize)
    return list(numpy.frombuffer(data, dtype).tolist())


class MemoryPool:
    """The pool of the current device. There is one, which every instance stands for."""

    def __init__(self, allocator: None = None) -> None:
        _require_default(allocator)

    def malloc(self, size: int) -> MemoryPointer:
        return alloc(size)

    def used_bytes(self) -> int:
        return _core.pool_usage().used

    def free_bytes(self) -> int:
        return _core.pool_usage().cached

    def total_bytes(self) -> int:
        usage = _core.pool_usage()
        return usage.used + usage.cached

    def n_free_blocks(self) -> int:
        return _core.pool_usage().cached_blocks

    def free_all_blocks(self, stream: object = None) -> None:
        """Gives the unused blocks back to the driver. All streams share them."""
        _core.trim_pool()

    def get_limit(self) -> int:
        return _core.pool_usage().limit

    def set_limit(self, size: int | None = None, fraction: float | None = None) -> None:
        """Limits the pool to `size` bytes or to a fraction of the device. Zero means no limit."""
        if fraction is not None:
            if size is not None:
                raise ValueError("set_limit: give a size or a fraction, not both")
            if not 0 <= fraction <= 1:
                raise ValueError(f"set_limit: the fraction must be from 0 to 1, not {fraction}")
            size = int(fraction * _core.Device().mem_info[1])
        if size is not None and size < 0:
            raise ValueError(f"set_limit: the size must not be negative, but is {size}")
        _core.set_pool_limit(int(size or 0))


class PinnedMemoryPool:
    """Always empty: transfers pass through a small pinned ring instead."""

    def __init__(self, allocator: None = None) -> None:
        _require_default(allocator)

    def malloc(self, size: int) -> bytearray:
        return alloc_pinned_memory(size)

    def n_free_blocks(self) -> int:
        return 0

    def free_all_blocks(self) -> None:
        """There is nothing to free."""


def _require_default(allocator: object) -> None:
    if allocator is not None:
        raise NotImplementedError(f"clarray allocates from its own pool, and not from {allocator}")


_pool = MemoryPool()
_pinned_pool = PinnedMemoryPool()


def get_default_memory_pool() -> MemoryPool:
    """The pool from which the current device's arrays come."""
    return _pool


def get_default_pinned_memory_pool() -> PinnedMemoryPool:
    """A pool that is always empty, since transfers pass through a small pinned ring."""
    return _pinned_pool


def get_allocator() -> Callable[[int], MemoryPointer]:
    return _pool.malloc


def set_allocator(allocator: Callable[[int], object] | None = None) -> None:
    """Takes a pool's `malloc`, or None. Either way, arrays come from the device's one pool."""
    if not isinstance(getattr(allocator, "__self__", None), MemoryPool | PinnedMemoryPool):
        _require_default(allocator)


set_pinned_memory_allocator = set_allocator


def alloc(size: int) -> MemoryPointer:
    return MemoryPointer(Memory(_core.empty(size, "uint8", "C")), 0)


def alloc_pinned_memory(size: int) -> bytearray:
    """Ordinary host memory, since every transfer is staged and asynchronous already."""
    return bytearray(size)
