"""Any OpenCL call may fail. That must give an exception, and no crash, leak or wrong number."""

from pathlib import Path

import pytest

from python_process import python, run_code
from simulator import simulated, slow
from tuning_files import CLBLAST, entry, tuned

SCRIPT = Path(__file__).parent / "failing_calls.py"


@pytest.mark.parametrize(
    ("profile", "stride"), [("radeon", 7), slow("radeon", 1), slow("vivante", 1)]
)
def test_each_call_of_a_training_step(profile, stride):
    failed = python(SCRIPT, "warm", str(stride), **simulated(profile)).stdout
    assert "clEnqueueNDRangeKernel" in failed


@pytest.mark.slow
def test_each_call_of_a_training_step_on_clblast(tmp_path):
    settings = tuned(tmp_path, entry(CLBLAST), profile="radeon")
    failed = python(SCRIPT, "warm", "1", timeout=3600, **settings).stdout
    assert "clGetMemObjectInfo" in failed  # only CLBlast asks


@pytest.mark.slow
def test_each_call_of_the_first_training_step():
    python(SCRIPT, "cold", "1", timeout=3600, **simulated("radeon"))


@pytest.mark.parametrize("call", ["clEnqueueNDRangeKernel", "clCreateBuffer"])
def test_out_of_resources_is_retried_and_then_a_memory_error(call):
    code = f"""
        import clarray, pytest, simulator
        kept = clarray.ones(3, "f")
        kept.get()
        simulator.fail(simulator.OUT_OF_RESOURCES, count=1, only="{call}")
        also_kept = clarray.ones(3, "f")
        clarray.flush()
        simulator.fail(simulator.OUT_OF_RESOURCES, count=2**40, only="{call}")
        with pytest.raises(MemoryError, match="of the 268435456 bytes"):
            clarray.ones(3, "f").get()
        simulator.stop_failing()
        assert kept.tolist() == also_kept.tolist() == [1, 1, 1]
    """
    run_code(code, **simulated("radeon"))


@pytest.mark.parametrize("mapping", ["clarray.map_to_host(a)", "a.get()", "a.set(ones)"])
def test_failed_map_or_unmap_leaves_the_array_usable(mapping):
    code = f"""
        import contextlib, numpy, clarray, simulator
        ones = numpy.ones(50_000, "f")
        a = clarray.asarray(ones)
        for index in range(30):
            simulator.fail(simulator.INVALID_OPERATION, index)
            with contextlib.suppress(clarray.DeviceError):
                {mapping}
            failed = simulator.stop_failing()
            assert (a.get() == 1).all()
        assert not failed
    """
    assert "refused" not in run_code(code, **simulated("vivante")).stderr


def test_bad_index_is_not_forgotten_when_the_read_of_it_fails():
    code = """
        import clarray, pytest, simulator
        clarray.ones(3, "f")[clarray.array([5])]
        clarray.flush()
        simulator.fail(simulator.INVALID_OPERATION, only="clEnqueueReadBuffer")
        for error in (clarray.DeviceError, IndexError):
            with pytest.raises(error):
                clarray.cuda.Device().synchronize()
    """
    run_code(code, **simulated("radeon"))


@pytest.mark.parametrize("stride", [5, slow(1)])
def test_each_call_of_a_recording_and_of_a_replay(stride):
    code = f"""
        import itertools, numpy, clarray, simulator
        from failing_calls import FOR_EVER, HARMLESS_WHEN_WARM, attempt, holdings
        x = clarray.arange(1 << 14, dtype="float32").reshape(128, 128) % 7

        def function(x):
            return (clarray.maximum(x @ x.T - 1000, 0)[clarray.array([1, 5])] + 1).sum(axis=1)

        def after(calls):
            captured = clarray.capture(function)
            for _ in range(calls):
                captured(x).get()
            return lambda: captured(x).get()

        expected = function(x).get()
        for _ in range(200):  # until every event that clarray keeps has been made
            after(2)()
            x.get()
        before = holdings()
        failures = (simulator.INVALID_OPERATION, 1), (simulator.OUT_OF_RESOURCES, FOR_EVER)
        for calls, (status, count) in itertools.product(range(3), failures):
            for index in itertools.count(0, {stride}):
                work = after(calls)
                failed = attempt(work, expected, status, index, count, HARMLESS_WHEN_WARM)
                for _ in range(3):
                    numpy.testing.assert_equal(work(), expected)
                del work
                assert holdings() == before, (failed, holdings(), before)
                if not failed:
                    break
                print(failed)
    """
    assert "clEnqueueNDRangeKernel" in run_code(code, **simulated("radeon")).stdout
