"""Callbacks for each array that a thread makes or drops."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Self

from clarray import _core


class MemoryHook:
    """Override any of the six methods, and enter the hook in a `with` statement.

    `malloc` is an array taking memory from the pool, `alloc` the pool taking it from the driver,
    and `free` an array giving it back. Frees are reported before the next `malloc`, or else as the
    hook is left. While a hook is on, each new array takes its buffer at once.
    """

    name = "MemoryHook"

    def __enter__(self) -> Self:
        hooks = get_memory_hooks()
        if self.name in hooks:
            raise KeyError(f"a memory hook named {self.name!r} is on already")
        with _reporting():
            hooks[self.name] = self
        _core.observe_memory(True)
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            with _reporting():
                pass
        finally:
            hooks = get_memory_hooks()
            del hooks[self.name]
            if not hooks:
                _core.observe_memory(False)
                _thread.unseen.clear()

    def alloc_preprocess(self, **details: int) -> None:
        """Takes `device_id` and `mem_size`."""

    def alloc_postprocess(self, **details: int) -> None:
        """Takes `device_id`, `mem_size` and `mem_ptr`."""

    def malloc_preprocess(self, **details: int) -> None:
        """Takes `device_id`, the array's `size` in bytes, and its block's `mem_size`."""

    def malloc_postprocess(self, **details: int) -> None:
        """Takes those, and `mem_ptr` and `pmem_id`, which are zero if there was no memory."""

    def free_preprocess(self, **details: int) -> None:
        """Takes `device_id`, `mem_size`, `mem_ptr` and `pmem_id`."""

    def free_postprocess(self, **details: int) -> None:
        """Takes the same."""


class _ThreadHooks(threading.local):
    def __init__(self) -> None:
        self.hooks: dict[str, MemoryHook] = {}
        self.is_reporting = False
        self.unseen: set[int] = set()  # addresses that no hook was given, and so are never freed


_thread = _ThreadHooks()


def get_memory_hooks() -> dict[str, MemoryHook]:
    """This thread's hooks, by name."""
    return _thread.hooks


def _call(method: str, **details: int) -> None:
    for hook in list(_thread.hooks.values()):
        getattr(hook, method)(**details)


@contextlib.contextmanager
def _reporting() -> Iterator[None]:
    """A scope for calling hooks, which starts with the frees so far."""
    was_reporting, _thread.is_reporting = _thread.is_reporting, True
    try:
        for device, _, size, address in _core.take_dropped_memory():
            if address in _thread.unseen:
                _thread.unseen.remove(address)
                continue
            for method in "free_preprocess", "free_postprocess":
                _call(method, device_id=device, mem_size=size, mem_ptr=address, pmem_id=address)
        yield
    finally:
        _thread.is_reporting = was_reporting


# For each new array, the compiled module calls the first of these, and then one of the other two.

_Memory = tuple[int, int, int, int]  # the device, the array's size, the block's, and the address


def _call_malloc(method: str, memory: _Memory, **details: int) -> None:
    device, size, block_size, _ = memory
    _call(method, device_id=device, size=size, mem_size=block_size, **details)


def _report_request(memory: _Memory) -> bool:
    """False for a hook's own array, which goes unseen, or the hook would call itself for ever."""
    _thread.unseen.add(memory[-1])
    if _thread.is_reporting:
        return False
    with _reporting():
        _call_malloc("malloc_preprocess", memory)
    return True


def _report_grant(memory: _Memory, bytes_from_driver: int) -> None:
    device, *_, address = memory
    with _reporting():
        if bytes_from_driver > 0:
            block = {"device_id": device, "mem_size": bytes_from_driver}
            _call("alloc_preprocess", **block)
            _call("alloc_postprocess", **block, mem_ptr=address)
        _thread.unseen.discard(address)
        _call_malloc("malloc_postprocess", memory, mem_ptr=address, pmem_id=address)


def _report_refusal(memory: _Memory) -> None:
    with _reporting():
        _call_malloc("malloc_postprocess", memory, mem_ptr=0, pmem_id=0)
