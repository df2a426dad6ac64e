"""Streams and events.

Work on different streams may overlap, but two uses of the same memory always run in the order in
which they were issued, so every stream is safe whether or not it is `non_blocking`.
"""

import contextlib
import threading
from typing import Any, ClassVar

from clarray import _core


class _ThreadStreams(threading.local):
    def __init__(self) -> None:
        self.current: dict[int, Stream] = {}  # by device
        self.to_restore: list[tuple[int, Stream]] = []


_streams = _ThreadStreams()


class Stream:
    """A queue of work on the current device. `Stream.null` is each device's default one."""

    null: ClassVar["Stream"]

    def __init__(self, null: bool = False, non_blocking: bool = False, ptds: bool = False) -> None:
        self._own: Any = None if null else _core.Stream.create()

    @property
    def _queue(self) -> Any:
        return self._own or _core.Stream.null()

    @property
    def ptr(self) -> int:
        """The cl_command_queue, or 0 for the default stream."""
        return int(self._own.handle()) if self._own else 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._own is other._own

    def __hash__(self) -> int:
        return hash(self._own)

    def __enter__(self) -> "Stream":
        device = self._queue.device()
        _streams.to_restore.append((device, get_current_stream(device)))
        return self.use()

    def __exit__(self, *exception: object) -> None:
        device, previous = _streams.to_restore.pop()
        with _core.Device(device):
            previous.use()

    def use(self) -> "Stream":
        """Sends this thread's later work on the device to this stream."""
        queue = self._queue
        queue.use()
        _streams.current[queue.device()] = self
        return self

    def synchronize(self) -> None:
        self._queue.synchronize()

    def record(self, event: "Event | None" = None) -> "Event":
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: "Event") -> None:
        if event._mark is not None:
            self._queue.wait(event._mark)


Stream.null = Stream(null=True)


class Event:
    """A point in a stream. One that was never recorded counts as done."""

    def __init__(
        self, block: bool = False, disable_timing: bool = False, interprocess: bool = False
    ) -> None:
        self._keeps_time = not disable_timing
        self._mark: Any = None
        self._time: Any = None

    @property
    def done(self) -> bool:
        return self._mark is None or bool(self._mark.done())

    def record(self, stream: Stream | None = None) -> None:
        queue = (stream or get_current_stream())._queue
        if self._keeps_time:
            with using(stream):
                self._time = _core.Timestamp(queue.device())
        self._mark = queue.record()

    def synchronize(self) -> None:
        if self._mark is not None:
            self._mark.synchronize()


def get_elapsed_time(start_event: Event, end_event: Event) -> float:
    """The milliseconds between two events on one device. It waits for both."""
    if start_event._time is None or end_event._time is None:
        raise ValueError(
            "get_elapsed_time: both events must have been recorded, and not with disable_timing"
        )
    return float(end_event._time.seconds_since(start_event._time)) * 1e3


def get_current_stream(device_id: int = -1) -> Stream:
    device = _core.current_device() if device_id == -1 else device_id
    return _streams.current.get(device, Stream.null)


def using(stream: Stream | None) -> contextlib.AbstractContextManager[Any]:
    """The context for an optional `stream` argument."""
    return contextlib.nullcontext() if stream is None else stream
