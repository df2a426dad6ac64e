"""Threads, signals, forks and exit."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from python_process import run_code
from simulator import simulated

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")

# Each of `waits` waits for the device. The last queues work until clarray holds it back.
WAITS = """
    import os, signal, sys, threading, pytest, clarray
    from gate import Gate
    small, large, scratch = (clarray.ones(size, "f") for size in (3, 10**6, 3))
    waits = [
        small.get,
        large.get,
        clarray.cuda.Device().synchronize,
        lambda: clarray.cuda.Stream.null.record().synchronize(),
        lambda: clarray.map_to_host(small),
        lambda: [scratch.fill(0) for _ in range(2000)],
    ]
    for wait in waits:
        wait()
"""


def run_with_waits(code):
    run_code(WAITS, code, path=[Path(__file__).parent], timeout=120)


def test_threads_share_arrays():
    total = clarray.zeros(300_000, "f")

    def work(seed):
        with clarray.cuda.Stream(null=seed % 2 == 0):
            for step in range(20):
                host = numpy.full(total.shape if step % 2 else 1000, seed, "f")
                assert_array_equal(clarray.asarray(host).get(), host)
                clarray.add(total, 1, out=total)
                assert len(numpy.unique(total.get())) == 1

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    assert_array_equal(total.get(), 80)


def test_other_threads_run_during_a_wait():
    run_with_waits("""
        sys.setswitchinterval(1000)  # so the other thread runs only if this one lets go

        def use_and_open():
            clarray.empty(3, "f")
            gate.open()

        for wait in waits:
            gate = Gate()
            threading.Timer(0.05, use_and_open).start()
            wait()
            assert gate.is_open
    """)


@posix_only
def test_ctrl_c_interrupts_a_wait_and_loses_nothing():
    run_with_waits("""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for wait in waits:
            gate = Gate()
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
                wait()
            gate.open()
            assert small.tolist() == [1, 1, 1] and (large.get() == 1).all()
    """)


@posix_only
def test_signal_handler_may_read_arrays_during_a_wait():
    run_with_waits("""
        seen = []
        signal.signal(signal.SIGALRM, lambda *_: (gate.open(), seen.append(large.get().sum())))
        for wait in waits:
            gate = Gate()
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            wait()
        assert seen == [10**6] * len(waits)
    """)


@posix_only
def test_other_streams_neither_block_nor_hide_ctrl_c():
    run_with_waits("""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        index = clarray.array([0])
        with clarray.cuda.Stream() as other:
            idle = clarray.ones(3, "f")
        small[index].get()
        with clarray.cuda.Stream():
            gate = Gate()
            small[index]
        small.fill(1)  # the dropped stream's last user lets go of it
        with other, pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            idle.get()
        gate.open()
    """)


def test_bad_index_reaches_its_own_thread_though_another_reads_first():
    result = clarray.ones(3, "f")[clarray.array([0, 7])]
    with ThreadPoolExecutor(1) as thread, pytest.raises(IndexError):
        thread.submit(result.get).result()
    with pytest.raises(IndexError, match="index 7"):
        result.get()
    clarray.cuda.Device().synchronize()


def test_threads_may_race_to_the_first_call():
    code = """
        import sys, threading, clarray
        sys.setswitchinterval(1e-6)
        start = threading.Barrier(4)
        first_call = lambda: (start.wait(), clarray.empty(3, "f"))
        for _ in range(4):
            threading.Thread(target=first_call).start()
    """
    for _ in range(3):
        assert run_code(code, timeout=120).stderr == ""


def test_exit_is_clean_with_a_thread_inside_numpy():
    code = """
        import threading, numpy, clarray
        a, doubles = clarray.empty(2_000_000, "f"), numpy.ones(2_000_000)
        has_written = threading.Event()

        def write_for_ever():
            while True:
                a[...] = doubles
                has_written.set()

        threading.Thread(target=write_for_ever, daemon=True).start()
        has_written.wait()
    """
    for _ in range(3):
        assert run_code(code).stderr == ""


def test_exit_is_clean_with_work_in_flight_and_a_thread_waiting():
    code = """
        import threading, clarray
        a = clarray.zeros(4_000_000, "f")
        mapped = clarray.map_to_host(clarray.empty(3, "f"))
        has_read = threading.Event()

        def read_for_ever():
            while True:
                a.get()
                has_read.set()

        threading.Thread(target=read_for_ever, daemon=True).start()
        has_read.wait()
        clarray.cuda.Stream().use()
        for _ in range(50):
            a += a
    """
    assert run_code(code).stderr == ""


FORK = """
    import os, sys, warnings, clarray
    warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads

    def child_status():
        return os.waitstatus_to_exitcode(os.wait()[1])
"""


@posix_only
@pytest.mark.parametrize("use", ["a + a", "a.get()", "clarray.empty(1)", "stream.synchronize()"])
def test_forked_child_is_told_to_spawn(use):
    code = f"""
        a, stream = clarray.zeros(3, "f"), clarray.cuda.Stream().use()
        event = stream.record()
        if os.fork() == 0:
            {use}
        assert (child_status(), a.tolist()) == (1, [0, 0, 0])
    """
    assert "spawn" in run_code(FORK, code).stderr


@posix_only
def test_fork_after_only_listing_devices_is_told_to_spawn():
    code = """
        clarray.cuda.runtime.getDeviceCount()
        if os.fork() == 0:
            clarray.zeros(3, "f")
        assert child_status() == 1
    """
    assert "spawn" in run_code(FORK, code).stderr


@posix_only
def test_fork_before_any_use_has_the_device_to_itself():
    code = """
        if os.fork() == 0:
            sys.exit(int(clarray.full(1, 5, "f")[0]))
        assert child_status() == 5
    """
    run_code(FORK, code)


@posix_only
def test_child_process_inherits_the_whole_list_of_drivers():
    code = """
        import os, clarray
        clarray.cuda.runtime.getDeviceCount()
        os.system("echo $OCL_ICD_FILENAMES")
    """
    drivers = os.environ.get("OCL_ICD_FILENAMES", "first.so") + ":last.so"
    settings = {"OCL_ICD_FILENAMES": drivers, "SIMULATOR_SPLITS_LIST": 1, **simulated()}
    assert run_code(code, **settings).stdout.strip() == drivers


def test_workers_forked_before_any_use_draw_different_numbers():
    code = """
        for _ in range(2):
            if os.fork() == 0:
                sys.exit(print(clarray.random.rand(3, dtype="f").tolist()))
            assert child_status() == 0
    """
    assert len(set(run_code(FORK, code, CUPY_SEED=None).stdout.splitlines())) == 2
    assert len(set(run_code(FORK, code, CUPY_SEED=5).stdout.splitlines())) == 1


@posix_only
def test_chainer_loads_data_in_forked_workers():
    code = """
        import multiprocessing, numpy
        multiprocessing.set_start_method("fork")
        clarray.alias_cupy()
        import chainer
        total = clarray.zeros(2, "f")
        data = numpy.arange(40, dtype="f").reshape(20, 2)
        with chainer.iterators.MultiprocessIterator(list(data), 1, False, n_processes=2) as batches:
            for batch in batches:
                total += chainer.dataset.concat_examples(batch, 0)[0]
        assert total.tolist() == data.sum(axis=0).tolist()
    """
    assert run_code(FORK, code).stderr == ""
