"""The op tests on each simulated device."""

import pytest

from simulator import PROFILES, simulated
from suites import run_ops

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("language", ["cpp", "python"])
@pytest.mark.parametrize("profile", PROFILES)
def test_ops_break_no_limit(profile, language, tmp_path):
    log = tmp_path / "broken limits"
    log.touch()
    # PoCL would otherwise compile each kernel a second time, for the size of its work-group.
    run_ops(language, POCL_WORK_GROUP_SPECIALIZATION=0, **simulated(profile, log))
    assert log.read_text() == ""
