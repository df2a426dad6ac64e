"""CLBlast as shipped, through its C API, on PyOpenCL's pooled buffers.

clarray overrides the parameters of the CLBlast that it links, so this uses a private copy. A call's
constant arguments are converted once for each shape.
"""

import atexit
import ctypes
import functools
import importlib
import math
from collections.abc import Callable
from ctypes import byref, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy

from clarray._bench import private_copy
from clarray._bench.case import Shape

NAME = "libclblast.so.1"
ROW_MAJOR, AS_IS, TRANSPOSED = 101, 111, 112

_TYPES = {"f": ("S", ctypes.c_float), "d": ("D", ctypes.c_double)}
_ZERO, _ONE = c_size_t(0), c_size_t(1)

Launch = Callable[[c_void_p, c_void_p, c_void_p], int]


@dataclass
class Result:
    """Takes less time to make than PyOpenCL's array."""

    buffer: Any
    shape: Shape
    dtype: Any
    on_host: Any = None


class CLBlast:
    """An `xp` with only `gemm` and `gemv`, whose operands are C-contiguous."""

    def __init__(self, opencl: Any) -> None:
        self.opencl = opencl  # from pyopencl_xp
        path = private_copy.file_of(NAME, "CLBlastSgemm").resolve()
        self.version = path.name.removeprefix("libclblast.so.")
        self.api = private_copy.load(path)
        atexit.register(self.api.CLBlastClearCache)  # while the driver is still there
        self._cl = importlib.import_module("pyopencl")
        self._allocate = self.opencl.pool.allocate
        self._queue = byref(c_void_p(self.opencl.queue.int_ptr))
        self._gemm_plan = functools.cache(self._plan_gemm)
        self._gemv_plan = functools.cache(self._plan_gemv)

    def gemm(self, a: Any, b: Any, a_turned: bool, b_turned: bool) -> Result:
        return self._run(a, b, *self._gemm_plan(a.shape, b.shape, a.dtype, a_turned, b_turned))

    def gemv(self, a: Any, b: Any) -> Result:
        """`a @ b`, where one of them is a vector."""
        turned = len(a.shape) == 1
        matrix, vector = (b, a) if turned else (a, b)
        plan = self._gemv_plan(matrix.shape, a.dtype, turned)
        # Gemv keeps a NaN that is already in its output, even with beta = 0.
        return self._run(matrix, vector, *plan, zeroed=True)

    def download(self, result: Result, part: tuple[slice, ...]) -> Any:
        if result.on_host is None:
            result.on_host = numpy.empty(result.shape, result.dtype)
            self._cl.enqueue_copy(self.opencl.queue, result.on_host, result.buffer)
        return result.on_host[part]

    def _run(self, a: Any, b: Any, shape: Shape, launch: Launch, zeroed: bool = False) -> Result:
        size = math.prod(shape) * a.dtype.itemsize
        c = self._allocate(size)
        if zeroed:
            self._cl.enqueue_fill_buffer(self.opencl.queue, c, b"\0\0\0\0", 0, size)
        a_memory, b_memory = c_void_p(a.base_data.int_ptr), c_void_p(b.base_data.int_ptr)
        _check(launch(a_memory, b_memory, c_void_p(c.int_ptr)))
        return Result(c, shape, a.dtype)

    def _plan_gemm(
        self, a_shape: Shape, b_shape: Shape, dtype: Any, a_turned: bool, b_turned: bool
    ) -> tuple[Shape, Launch]:
        letter, one, zero = _scalars(dtype)
        m, k = a_shape[-2:][:: -1 if a_turned else 1]
        n = b_shape[-2 if b_turned else -1]
        flags = (TRANSPOSED if turned else AS_IS for turned in (a_turned, b_turned))
        head = ROW_MAJOR, *flags, *map(c_size_t, (m, n, k))
        # Each matrix's offset and row length.
        at_a, at_b, at_c = ((_ZERO, c_size_t(row)) for row in (a_shape[-1], b_shape[-1], n))
        queue = self._queue

        if len(a_shape) == 3:
            batched = self.api[f"CLBlast{letter}gemmStridedBatched"]
            step_a, step_b, step_c, count = map(c_size_t, (m * k, k * n, m * n, a_shape[0]))
            return (a_shape[0], m, n), lambda a, b, c: batched(
                *head, one, a, *at_a, step_a, b, *at_b, step_b, zero, c, *at_c, step_c,
                count, queue, None,
            )  # fmt: skip

        needed = c_size_t()
        measure = self.api[f"CLBlast{letter}GemmTempBufferSize"]
        _check(measure(*head, *at_a, *at_b, *at_c, queue, byref(needed)))
        gemm = self.api[f"CLBlast{letter}gemmWithTempBuffer"]

        def launch(a: c_void_p, b: c_void_p, c: c_void_p) -> Any:
            # The queue is in order, so the pool may hand this out again at once.
            temporary = self._allocate(needed.value) if needed else None
            memory = None if temporary is None else c_void_p(temporary.int_ptr)
            return gemm(*head, one, a, *at_a, b, *at_b, zero, c, *at_c, queue, None, memory)

        return (m, n), launch

    def _plan_gemv(self, shape: Shape, dtype: Any, turned: bool) -> tuple[Shape, Launch]:
        letter, one, zero = _scalars(dtype)
        gemv = self.api[f"CLBlast{letter}gemv"]
        m, n = map(c_size_t, shape)
        head = ROW_MAJOR, TRANSPOSED if turned else AS_IS, m, n, one
        return (shape[1 if turned else 0],), lambda a, x, y: gemv(
            *head, a, _ZERO, n, x, _ZERO, _ONE, zero, y, _ZERO, _ONE, self._queue, None
        )


def _scalars(dtype: Any) -> tuple[str, Any, Any]:
    """The letter of a dtype's routines, and its one and zero."""
    if dtype.char not in _TYPES:
        raise NotImplementedError("its float16 products add in float16")
    letter, scalar = _TYPES[dtype.char]
    return letter, scalar(1), scalar(0)


def _check(status: int) -> None:
    if status:
        raise RuntimeError(f"CLBlast returned status {status}")
