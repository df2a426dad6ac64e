"""What a routine makes for itself goes to the device of its arrays, not to the current one."""

import pytest

from python_process import run_code
from several_devices import two_devices
from simulator import simulated

CALLS = [
    "cp.multiply.outer(a, 2)",
    "cp.clip(2, a, a)",
    "cp.isclose(a, 1)",
    "cp.digitize(2, a)",
    "cp.interp(2, a, a)",
    "cp.convolve(2, a)",
    "cp.union1d(2, a)",
    "cp.vectorize(lambda x, y: x if x > y else y)(2, a)",
    "cp.polyadd(2, a)",
    "cp.polyval(a, 2)",
    "cp.poly(a)",
    "cp.roots(a)",
    "cp.polyfit(a, a, 1)",
    "(1 - cp.poly1d(a) ** 2 * [1, 2]).deriv().integ().coeffs",
    "cp.polynomial.polynomial.polyval([1, 2], a)",
    "cp.polynomial.polynomial.polycompanion(a)",
]


@pytest.mark.exhaustive
def test_results_stay_on_the_device_of_the_arrays():
    code = f"""
        import clarray as cp
        a = cp.asarray([1, 2, 3], "float32", device=1)
        for call in {CALLS}:
            assert eval(call).device.id == 1, call
    """
    run_code(code, **two_devices())


def test_shuffles_choices_and_meshes_stay_there_too():
    code = """
        import clarray as cp
        a, rng = cp.asarray([3, 1, 2, 4], device=1), cp.random.default_rng(0)
        rng.shuffle(a)
        rng.permuted(a, out=a)
        assert sorted(a.tolist()) == [1, 2, 3, 4]
        made = cp.random.permutation(a), rng.choice(a, 2), rng.choice([5] * 4, 2, p=a / 10)
        assert [each.device.id for each in (*made, *cp.ix_(a, [0, 1]))] == [1] * 5
    """
    run_code(code, **two_devices())


@pytest.mark.exhaustive
def test_the_default_float_is_that_of_the_arrays_device():
    code = """
        import clarray as cp
        for device, current in (0, 1), (1, 0):
            a = cp.asarray([1, 2, 4], device=device)
            with cp.cuda.Device(current):
                assert a.mean().dtype != cp.zeros(1).dtype
                for made in (cp.gradient(a), cp.cov(a, aweights=a), cp.polyfit(a, a, 1),
                             cp.histogram(a, 2, density=True)[0], cp.interp(a, a, a, period=3),
                             cp.geomspace(a, a + 1, 3), cp.linspace(a, a + 1, 3)):
                    assert (made.device.id, made.dtype) == (device, a.mean().dtype)
    """
    run_code(code, **two_devices() | simulated("apple-cpu"), SIMULATOR_UNLIKE=1)
