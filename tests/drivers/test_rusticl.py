"""The op tests on Mesa's compiler, which Radeons use on Linux. llvmpipe runs it on the CPU."""

import pytest

from suites import run_ops

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("language", ["cpp", "python"])
def test_ops(language):
    run_ops(
        language,
        OCL_ICD_VENDORS="rusticl.icd",
        RUSTICL_ENABLE="llvmpipe",
        CLARRAY_DEVICE="llvmpipe",
    )
