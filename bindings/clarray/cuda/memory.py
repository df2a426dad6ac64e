"""Device memory and its pool."""

from clarray import _core
from clarray._core import OutOfMemoryError, ndarray

__all__ = ["Memory", "MemoryPointer", "OutOfMemoryError", "alloc"]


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
    """The pool of the current device. Sizes are in bytes."""

    def used_bytes(self) -> int:
        return _core.pool_usage()[0]

    def free_bytes(self) -> int:
        return _core.pool_usage()[1]

    def total_bytes(self) -> int:
        return sum(_core.pool_usage())

    def free_all_blocks(self) -> None:
        _core.trim_pool()


class PinnedMemoryPool:
    """Always empty: each stream stages its transfers through a small pinned ring of its own."""

    def n_free_blocks(self) -> int:
        return 0

    def free_all_blocks(self) -> None:
        """There is nothing to free."""


_pool = MemoryPool()
_pinned_pool = PinnedMemoryPool()


def get_default_memory_pool() -> MemoryPool:
    return _pool


def get_default_pinned_memory_pool() -> PinnedMemoryPool:
    return _pinned_pool


def alloc(size: int) -> MemoryPointer:
    return MemoryPointer(Memory(_core.empty(size, "uint8", "C")), 0)


def alloc_pinned_memory(size: int) -> bytearray:
    """Ordinary host memory, since every transfer is staged and asynchronous already."""
    return bytearray(size)
