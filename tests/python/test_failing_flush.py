"""An op that fails after its call has returned loses nothing, and never leaves a stale value."""

from python_process import run_code
from simulator import simulated

START = """
    import numpy, pytest, clarray, simulator
    clarray.set_fusion("always")
    weights, other = clarray.asarray(numpy.ones(5, "f")), clarray.asarray(numpy.ones(5, "f"))
    (weights * 2 + other * 2).get()  # from here on, this much memory is known to be there

    def break_launches(status=simulator.INVALID_OPERATION, only="clEnqueueNDRangeKernel"):
        simulator.fail(status, count=2**40, only=only)
"""


def run(code):
    run_code(START, code, **simulated("radeon"))


def test_the_next_flush_tries_again_and_applies_each_op_once():
    run("""
        break_launches()
        weights += other * 2
        doubled = weights * 2
        with pytest.raises(clarray.DeviceError, match="clEnqueueNDRangeKernel"):
            doubled.get()
        simulator.stop_failing()
        assert weights.tolist() == [3] * 5 and doubled.tolist() == [6] * 5
    """)


def test_a_second_failure_spoils_only_what_depends_on_it():
    run("""
        break_launches()
        weights += 1
        derived = weights * 2 + other
        with pytest.raises(clarray.DeviceError):
            clarray.flush()
        assert other.tolist() == [1] * 5
        simulator.stop_failing()
        for spoiled in (weights, weights[1:], derived):
            for use in (spoiled.get, spoiled.sum, lambda: clarray.map_to_host(spoiled)):
                with pytest.raises(clarray.DeviceError, match="no value.*clEnqueueNDRangeKernel"):
                    use()
        with pytest.raises(clarray.DeviceError, match="no value"):
            other += derived
        assert (other * 2).tolist() == [2] * 5
        weights[:2] = 7
        with pytest.raises(clarray.DeviceError, match="no value"):
            weights.get()
        weights[...] = 7
        derived.set(numpy.zeros(5, "f"))
        assert (weights + derived).tolist() == [7] * 5
    """)


def test_memory_that_others_hold_never_costs_an_array_its_value():
    run("""
        simulator.hold_memory(200 * 2**20)
        for megabytes in (100, 100, 90):
            with pytest.raises(MemoryError):
                weights += clarray.ones(megabytes * 2**18, "f")[::-1].max()
            assert weights.tolist() == other.tolist() == [1] * 5
        weights += clarray.ones(10 * 2**18, "f")[::-1].max()
        assert weights.tolist() == [2] * 5
    """)


def test_a_kernel_that_the_driver_refuses_fails_in_its_own_call():
    run("""
        double = clarray.ElementwiseKernel("", "float32 y", "y *= 2")
        break_launches(simulator.BUILD_PROGRAM_FAILURE, "clBuildProgram")
        for _ in range(3):
            with pytest.raises(clarray.CompileError):
                double(weights)
        assert weights.tolist() == [1] * 5
    """)


def test_an_op_that_fails_in_its_own_call_has_no_effect():
    run("""
        clarray.set_fusion("off")
        break_launches()
        with pytest.raises(clarray.DeviceError):
            weights += 1
        simulator.stop_failing()
        assert weights.tolist() == [1] * 5
    """)


def test_ops_run_apart_if_the_driver_cannot_build_them_together():
    run("""
        clarray.set_fusion("off")
        weights * 2 - 1
        clarray.set_fusion("auto")
        simulator.fail(simulator.BUILD_PROGRAM_FAILURE, count=2**40, only="clBuildProgram")
        for _ in range(10):
            assert (weights * 2 - 1).tolist() == [1] * 5
        assert simulator.stop_failing() == "clBuildProgram"
    """)
