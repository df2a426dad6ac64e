"""The op tests on Mesa's compiler, which Radeons use on Linux. llvmpipe runs it on the CPU."""

import pytest

from suites import run_ops, run_python

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("language", ["cpp", "python"])
def test_ops(language):
    run_ops(
        language,
        OCL_ICD_VENDORS="rusticl.icd",
        RUSTICL_ENABLE="llvmpipe",
        CLARRAY_DEVICE="llvmpipe",
    )


def test_beside_a_device_of_another_platform():
    """The next device after it is PoCL's. What is left out needs the simulator or float64."""
    files = "test_several_devices.py", "test_multiprocess_updater.py", "test_chainermn.py"
    selection = "not radeon and not pinned and not odd_gradients"
    run_python(*files, "-k", selection, RUSTICL_ENABLE="llvmpipe", CLARRAY_DEVICE="llvmpipe")
