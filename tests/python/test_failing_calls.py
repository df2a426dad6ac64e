"""Any OpenCL call may fail. That must give an exception, and no crash, leak or wrong number."""

from pathlib import Path

import pytest

from python_process import python, run_code
from simulator import simulated, slow

SCRIPT = Path(__file__).parent / "failing_calls.py"


@pytest.mark.parametrize(
    ("profile", "stride"), [("radeon", 7), slow("radeon", 1), slow("vivante", 1)]
)
def test_each_call_of_a_training_step(profile, stride):
    failed = python(SCRIPT, "warm", str(stride), **simulated(profile)).stdout
    assert "clEnqueueNDRangeKernel" in failed


@pytest.mark.slow
def test_each_call_of_the_first_training_step():
    python(SCRIPT, "cold", "1", timeout=3600, **simulated("radeon"))


def test_error_names_the_call_the_code_and_a_remedy():
    code = """
        import clarray, simulator
        simulator.fail(simulator.OUT_OF_RESOURCES, count=2, only="clEnqueueNDRangeKernel")
        clarray.ones(3, "f")
    """
    error = run_code(code, status=1, **simulated("radeon")).stderr
    assert "clEnqueueNDRangeKernel failed with CL_OUT_OF_RESOURCES (-5): " in error


def test_bad_index_is_not_forgotten_when_the_read_of_it_fails():
    code = """
        import clarray, pytest, simulator
        clarray.ones(3, "f")[clarray.array([5])]
        simulator.fail(simulator.INVALID_OPERATION, only="clEnqueueReadBuffer")
        for error in (clarray.DeviceError, IndexError):
            with pytest.raises(error):
                clarray.cuda.Device().synchronize()
    """
    run_code(code, **simulated("radeon"))
