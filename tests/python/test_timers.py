"""The times of events. These are ordered against the host's clock, and bound no speed."""

import threading
import time

import pytest

from clarray import cuda
from gate import Gate
from python_process import run_code
from simulator import simulated

PAUSE = 0.05


def check_that_times_follow_the_stream():
    start, stop, later = cuda.Event(), cuda.Event(), cuda.Event()
    before = time.perf_counter()
    start.record()
    start.synchronize()
    gate = Gate()
    stop.record()
    assert not stop.done
    threading.Timer(2 * PAUSE, gate.open).start()
    milliseconds = cuda.get_elapsed_time(start, stop)
    assert PAUSE < milliseconds / 1e3 < time.perf_counter() - before + PAUSE
    later.record(cuda.Stream())
    assert cuda.get_elapsed_time(stop, start) == -milliseconds
    assert cuda.get_elapsed_time(start, later) >= milliseconds


def test_times_follow_the_stream():
    check_that_times_follow_the_stream()


def test_the_hosts_clock_serves_on_apples_devices():
    code = "import test_timers; test_timers.check_that_times_follow_the_stream()"
    run_code(code, **simulated("apple-cpu"))


@pytest.mark.parametrize("untimed", [cuda.Event, lambda: cuda.Stream.null.record(cuda.Event(0, 1))])
def test_an_event_with_no_time_is_refused(untimed):
    with pytest.raises(ValueError, match="recorded, and not with disable_timing"):
        cuda.get_elapsed_time(cuda.Stream.null.record(), untimed())
