"""PyOpenCL in the part of a library that shares memory with clarray."""

import contextlib
import threading

import numpy
import pytest

import clarray
from clarray import opencl

cl = pytest.importorskip("pyopencl")
cl_array = pytest.importorskip("pyopencl.array")


def new_queue(**options):
    return cl.CommandQueue(opencl.get_context(), **options)


@contextlib.contextmanager
def delayed(queue, seconds=0.1):
    """Holds back a queue, so that work that does not wait for it runs first."""
    gate = cl.UserEvent(queue.context)
    cl.enqueue_barrier(queue, wait_for=[gate])
    timer = threading.Timer(seconds, gate.set_status, [cl.command_execution_status.COMPLETE])
    timer.start()
    try:
        yield
    finally:
        timer.join()


def fill(queue, buffer, value):
    """Fills a whole buffer with a float32, and tells no array of it."""
    return cl.enqueue_fill_buffer(queue, buffer, numpy.float32(value), 0, buffer.size)


def read(queue, buffer, count):
    """The first float32s of a buffer, with no wait but for the queue."""
    values = numpy.empty(count, "f")
    cl.enqueue_copy(queue, values, buffer)
    return values


def settle():
    """Waits for the device, after which clarray keeps no owner of memory that it has dropped."""
    clarray.cuda.Device().synchronize()
