"""Arrays with awkward strides, in memory whose other bytes are watched."""

import math

import numpy

import clarray

WRITEABLE_LAYOUTS = ("contiguous", "offset", "transposed", "stepped", "reversed")
LAYOUTS = (*WRITEABLE_LAYOUTS, "broadcast")

MARGIN = 64  # elements on each side: a multiple of any vector width
MARKER = 0x5A  # a large, finite number in every dtype


class Placed:
    """`values` in one layout, twice: `host` is a NumPy view and `device` the same view in clarray.

    The broadcast layout repeats the first row of `values`.
    """

    def __init__(self, values, layout):
        self._shape, self._layout = values.shape, layout
        count = math.prod(self._stored_shape()) + 2 * MARGIN
        self._memory = numpy.full(count * values.itemsize, MARKER, "uint8").view(values.dtype)
        stored = self._view(self._memory)
        stored[...] = values[tuple(map(slice, stored.shape))]
        self._device_memory = clarray.asarray(self._memory)
        self.host, self.device = stored, self._view(self._device_memory)
        if layout == "broadcast":
            self.host = numpy.broadcast_to(self.host, values.shape)
            self.device = clarray.broadcast_to(self.device, values.shape)

    def on(self, xp):
        return self.host if xp is numpy else self.device

    def read(self):
        """The device's elements. Fails if any byte around or between them has changed."""
        memory = self._device_memory.get()
        values = self._view(memory).copy()
        self._view(memory)[...] = self._view(self._memory)
        assert memory.tobytes() == self._memory.tobytes(), "a write fell outside the view"
        return numpy.broadcast_to(values, self._shape)

    def _stored_shape(self):
        shape = self._shape
        return {
            "transposed": shape[::-1],
            "stepped": tuple(2 * length + 1 for length in shape),
            "broadcast": tuple(min(length, 1) for length in shape[:1]) + shape[1:],
        }.get(self._layout, shape)

    def _view(self, memory):
        shape = self._stored_shape()
        start = MARGIN + (self._layout == "offset")
        block = memory[start : start + math.prod(shape)].reshape(shape)
        if self._layout == "transposed":
            return block.T
        steps = {"stepped": slice(1, None, 2), "reversed": slice(None, None, -1)}
        return block[(steps.get(self._layout, slice(None)),) * len(shape) + (...,)]
