"""The op tests on Intel's runtime for CPUs, from the folder in which `make` installs it."""

import pytest

from suites import ROOT, run_ops

pytestmark = pytest.mark.slow

RUNTIME = ROOT / "build" / "intel-opencl"


@pytest.mark.parametrize("language", ["cpp", "python"])
def test_ops(language):
    run_ops(
        language,
        OCL_ICD_VENDORS=RUNTIME / "etc" / "OpenCL" / "vendors",
        LD_PRELOAD=RUNTIME / "lib" / "libstdc++.so.6",  # the system's may be too old for it
        CLARRAY_DEVICE="Intel",
    )
