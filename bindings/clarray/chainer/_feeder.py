"""Uploads a batch while the device still works on the one before."""

import contextlib
from typing import Any

import chainer
import numpy

from clarray import _core
from clarray._trees import Flat
from clarray.cuda import Stream

# A smaller batch uploads in less time than it takes to pass it from one stream to another.
_LEAST_BYTES = 1 << 20


class Feeder:
    """Runs the converter on a stream of its own.

    A buffer's next use waits for all that its last stream has been given, which would be the whole
    step before. So the next batch's buffers join the feeder's stream before this step is enqueued,
    and go back to the pool just as the converter asks for some.
    """

    def __init__(self) -> None:
        self._stream: Stream | None = None
        self._spares: list[_core.ndarray] = []

    def convert(self, converter: Any, examples: Any, device: Any) -> Any:
        stream = self._stream if self._spares else None
        if stream:
            _core.flush()  # or what that frees would be taken first
        self._spares = []
        with stream or contextlib.nullcontext():
            batch = chainer.dataset.convert._call_converter(converter, examples, device)
        self._set_aside_spares(Flat(batch).arrays)
        return batch

    def _set_aside_spares(self, arrays: list[_core.ndarray]) -> None:
        if sum(array.nbytes for array in arrays) < _LEAST_BYTES:
            return
        self._stream = self._stream or Stream(non_blocking=True)
        with self._stream:
            self._spares = [_core.ndarray(a.nbytes, numpy.uint8) for a in arrays if a.size]
            for spare in self._spares:
                spare[:1].set(numpy.zeros(1, numpy.uint8))
