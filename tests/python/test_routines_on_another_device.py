"""What a routine makes for itself goes to the device of its arrays, not to the current one."""

import pytest

from python_process import run_code
from several_devices import two_devices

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
