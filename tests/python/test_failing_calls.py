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
