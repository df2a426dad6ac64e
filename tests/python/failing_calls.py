"""Fails each OpenCL call of a training step in turn. Run it under the simulator.

Usage: failing_calls.py warm|cold STRIDE. A cold step starts with device discovery.
"""

import functools
import gc
import itertools
import os
import signal
import sys
import traceback

import numpy

import clarray
import simulator
from training_step import Training

BATCH_SIZE = 64  # enough bytes that a device with unified memory maps them
FOR_EVER = 2**40
ERRORS = (clarray.DeviceError, clarray.cuda.memory.OutOfMemoryError)

# Nothing can be done about the first two. A failed query means "absent", and a failed use of the
# disk cache costs a compile.
HARMLESS_WHEN_WARM = ("clRetain", "clRelease")
HARMLESS_WHEN_COLD = (
    *HARMLESS_WHEN_WARM,
    *("clGetPlatformInfo", "clGetDeviceIDs", "clGetDeviceInfo", "clGetProgramInfo"),
    *(
        "clCreateProgramWithBinary",
        "clBuildProgram",
        "clGetProgramBuildInfo",
        "clCreateKernelsInProgram",
    ),
)


def train(training):
    return [training.step(BATCH_SIZE), *training.weights()]


def attempt(work, expected, status, index, count, harmless):
    """Returns the function that failed, or an empty string if `work` has no such call."""
    simulator.fail(status, index, count)
    try:
        result = work()
    except ERRORS:
        result = None
    failed = simulator.stop_failing()
    if result is None:
        assert failed
    else:
        numpy.testing.assert_equal(result, expected, f"after {failed} failed")
        # What fails on the engine's own thread is tried again by the program's next flush.
        was_retried = status != simulator.INVALID_OPERATION or not simulator.failed_here()
        assert not failed or was_retried or failed.startswith(harmless), f"{failed} was ignored"
    return failed


def holdings():
    """What stays once the last transfers' events have been replaced and the pool is empty."""
    for _ in range(4):
        clarray.asarray(numpy.zeros(2**16, "u1"))
    gc.collect()
    clarray.cuda.Device().synchronize()
    pool = clarray.get_default_memory_pool()
    pool.free_all_blocks()
    kernels_and_programs = 2 * clarray._core.compile_count()
    return pool.total_bytes(), simulator.living_objects() - kernels_and_programs


def fail_warm_steps(stride):
    expected = train(Training())
    for _ in range(200):  # until every event that clarray keeps has been made
        train(Training())
    gc.freeze()
    before = holdings()
    failed = set()
    for status, count in (
        (simulator.INVALID_OPERATION, 1),
        (simulator.ALLOCATION_FAILURE, 1),
        (simulator.OUT_OF_RESOURCES, FOR_EVER),
    ):
        for index in itertools.count(0, stride):
            work = functools.partial(train, Training())
            clarray.get_default_memory_pool().free_all_blocks()
            name = attempt(work, expected, status, index, count, HARMLESS_WHEN_WARM)
            del work
            numpy.testing.assert_equal(train(Training()), expected)
            assert holdings() == before, f"{name} leaked: {holdings()}, not {before}"
            if not name:
                break
            failed.add(name)
        print(f"status {status}: {index // stride} calls failed")
    print(*sorted(failed))


def start_child(function):
    """Runs `function` in a fork, whose exit status it gives. The parent never opens a driver."""
    if child := os.fork():
        return child
    signal.alarm(300)
    try:
        status = function()
    except BaseException:
        traceback.print_exc()
        status = 1
    os._exit(status)


def fail_cold_steps(stride):
    no_such_call = 3
    reference = train(Training(device=-1))

    def cold_step(index):
        def matches():
            for actual, wanted in zip(train(Training()), reference, strict=True):
                numpy.testing.assert_allclose(actual, wanted, atol=1e-5)
            return True

        name = attempt(matches, True, simulator.INVALID_OPERATION, index, 1, HARMLESS_WHEN_COLD)
        if clarray.cuda.is_available():  # a device that failed a query stays unusable
            matches()
        return 0 if name else no_such_call

    os.waitpid(start_child(functools.partial(cold_step, FOR_EVER)), 0)  # fills the disk caches
    indices, statuses = itertools.count(0, stride), {}
    while no_such_call not in statuses.values():
        batch = itertools.islice(indices, os.cpu_count())
        children = {index: start_child(functools.partial(cold_step, index)) for index in batch}
        for index, child in children.items():
            statuses[index] = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    bad = {index: status for index, status in statuses.items() if status not in (0, no_such_call)}
    assert not bad, f"exit statuses by the call that failed: {bad}"
    print(f"{list(statuses.values()).count(0)} calls failed")


if __name__ == "__main__":
    {"warm": fail_warm_steps, "cold": fail_cold_steps}[sys.argv[1]](int(sys.argv[2]))
