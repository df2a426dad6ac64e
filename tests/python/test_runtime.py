"""Devices, streams and the disk cache, as CuPy's programs use them."""

import os
import threading

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import cuda
from python_process import run_code, without_drivers, write


def test_with_stream_nests_and_restores():
    outer, inner = cuda.Stream(), cuda.Stream(non_blocking=True)
    with outer:
        with pytest.raises(KeyError), inner:
            assert cuda.get_current_stream() is inner
            raise KeyError
        assert cuda.get_current_stream() is outer
    assert cuda.get_current_stream() == cuda.Stream.null != outer


def test_each_thread_has_its_own_current_stream():
    seen = []
    with cuda.Stream():
        thread = threading.Thread(target=lambda: seen.append(cuda.get_current_stream()))
        thread.start()
        thread.join()
    assert seen == [cuda.Stream.null]


def test_array_moves_between_streams_without_events():
    streams = [cuda.Stream(non_blocking=True) for _ in range(3)]
    a = clarray.zeros(100_000, "f")
    for step in range(30):
        with streams[step % 3]:
            a += clarray.asarray(numpy.full(a.shape, step, "f"))
    assert_array_equal(a.get(), sum(range(30)))


def test_event_is_done_after_a_stream_that_waited_for_it():
    producer, consumer = cuda.Stream(), cuda.Stream()
    with producer:
        a = clarray.zeros(4_000_000, "f")
        for _ in range(10):
            a += a
    event = producer.record()
    consumer.wait_event(event)
    consumer.synchronize()
    assert event.done


def test_unknown_device_is_refused_and_the_current_one_kept():
    with pytest.raises(ValueError, match="no device 99"), cuda.Device(99):
        pass
    assert cuda.Device().id == 0


def test_first_use_without_a_driver_says_what_to_install(tmp_path):
    code = """
        import clarray
        assert not clarray.cuda.is_available()
        clarray.zeros(3)
    """
    assert "pocl-opencl-icd" in run_code(code, status=1, **without_drivers(tmp_path)).stderr


def test_compiled_kernels_are_kept_in_the_cache_folder(tmp_path):
    folder = tmp_path / "déjà vu"
    code = "import clarray; assert clarray.full(3, 7, 'f').tolist() == [7, 7, 7]"
    run_code(code, CLARRAY_CACHE_DIR=folder)
    written = {file: file.stat().st_ino for file in folder.rglob("*.bin")}
    run_code(code, CLARRAY_CACHE_DIR=folder)
    assert written
    assert written == {file: file.stat().st_ino for file in folder.rglob("*.bin")}


def test_a_home_that_cannot_be_written_costs_only_the_cache(tmp_path):
    home = write(tmp_path / "home", "a file, in which not even root can make a folder")
    code = "import clarray; assert clarray.full(3, 7, 'f').tolist() == [7, 7, 7]"
    drivers_cache = os.environ.get("POCL_CACHE_DIR", tmp_path / "pocl")
    settings = {"XDG_CACHE_HOME": None, "CLARRAY_CACHE_DIR": None, "POCL_CACHE_DIR": drivers_cache}
    assert run_code(code, HOME=home, **settings).stderr == ""
