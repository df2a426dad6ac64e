"""Holds back the device, so that a wait lasts exactly as long as a test wants."""

import ctypes
import ctypes.util
from ctypes import byref, c_size_t, c_void_p

import clarray

QUEUE_CONTEXT, COMPLETE = 0x1090, 0

opencl = ctypes.CDLL(ctypes.util.find_library("OpenCL"))
opencl.clCreateUserEvent.restype = c_void_p


def current_queue():
    return c_void_p(clarray.cuda.get_current_stream()._queue.handle())


def current_context():
    queue, context = current_queue(), c_void_p()
    size = c_size_t(ctypes.sizeof(context))
    assert opencl.clGetCommandQueueInfo(queue, QUEUE_CONTEXT, size, byref(context), None) == 0
    return context


class Gate:
    """Nothing queued after it on the current stream runs until it is opened."""

    def __init__(self):
        self._event = c_void_p(opencl.clCreateUserEvent(current_context(), None))
        assert (
            opencl.clEnqueueBarrierWithWaitList(current_queue(), 1, byref(self._event), None) == 0
        )
        self.is_open = False

    def open(self):
        self.is_open = True
        assert opencl.clSetUserEventStatus(self._event, COMPLETE) == 0
