"""PyOpenCL's own functions under the names that the cases use. What it lacks stays missing."""

import functools
import importlib
from collections.abc import Mapping
from types import ModuleType
from typing import Any


def make(device: Mapping[str, Any]) -> Any:
    """An `xp` on the device that a row of clarray's device table describes, with a memory pool."""
    cl, arrays, clmath, tools, elementwise = (
        importlib.import_module(f"pyopencl{part}")
        for part in ("", ".array", ".clmath", ".tools", ".elementwise")
    )
    queue = cl.CommandQueue(cl.Context([_find(cl, device)]))
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    # Results take their operands' class, and so these methods.
    methods = {
        "sum": lambda self: arrays.sum(self),
        "max": lambda self: arrays.max(self),
        "mean": lambda self: arrays.sum(self) / self.dtype.type(self.size),
    }
    empty = functools.partial(type("Array", (arrays.Array,), methods), queue, allocator=pool)

    def array(host: Any) -> Any:
        result = empty(host.shape, host.dtype)
        result.set(host)
        return result

    xp = ModuleType("pyopencl_xp")
    vars(xp).update(
        {name: getattr(clmath, name) for name in ("exp", "log", "log1p", "sqrt", "tanh")},
        maximum=lambda a, number: arrays.maximum(a, a.dtype.type(number)),
        where=arrays.if_positive,
        empty=empty,
        array=array,
        asnumpy=arrays.Array.get,
        ElementwiseKernel=functools.partial(elementwise.ElementwiseKernel, queue.context),
        version=cl.VERSION_TEXT,
        queue=queue,
        pool=pool,
    )
    return xp


def _find(cl: Any, wanted: Mapping[str, Any]) -> Any:
    """Goes by names, since PyOpenCL may bring a loader that orders platforms differently."""
    for platform in cl.get_platforms():
        if platform.name.strip() == wanted["platform"]:
            for device in platform.get_devices()[wanted["device_index"] :][:1]:
                if device.name.strip() == wanted["name"]:
                    return device
    raise LookupError(f"it does not see {wanted['name']}")
