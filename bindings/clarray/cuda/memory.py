"""Device memory and its pool."""

from collections.abc import Callable

from clarray import _core
from clarray._core import OutOfMemoryError as OutOfMemoryError
from clarray._core import ndarray


class Memory:
    """The whole allocation behind an array."""

    def __init__(self, array: ndarray) -> None:
        self.array = array
        self.ptr: int = array._address - array._byte_offset
        self.size: int = array._allocation_bytes


class MemoryPointer:
    """A place in an allocation. `ptr` is synthetic: it subtracts and compares, and that is all."""

    def __init__(self, mem: Memory, offset: int) -> None:
        self.mem = mem
        self.ptr = mem.ptr + offset
        self.device = mem.array.device

    def __int__(self) -> int:
        return self.ptr

    def __add__(self, offset: int) -> "MemoryPointer":
        return MemoryPointer(self.mem, self.ptr - self.mem.ptr + offset)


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
    return _pool


def get_default_pinned_memory_pool() -> PinnedMemoryPool:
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
