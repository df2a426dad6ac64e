"""The op tests on each simulated device."""

import pytest

from simulator import PROFILES, simulated
from suites import run_ops, run_product_grid

pytestmark = pytest.mark.slow


def refusals(run, selection, profile, folder):
    """The calls that the simulated device refuses in `run(selection)`."""
    log = folder / "broken limits"
    log.touch()
    # PoCL would otherwise compile each kernel a second time, for the size of its work-group.
    run(selection, POCL_WORK_GROUP_SPECIALIZATION=0, **simulated(profile, log))
    return log.read_text().splitlines()


@pytest.mark.parametrize("language", ["cpp", "python"])
@pytest.mark.parametrize("profile", PROFILES)
def test_ops_break_no_limit(profile, language, tmp_path):
    assert refusals(run_ops, language, profile, tmp_path) == []


@pytest.mark.parametrize("profile", PROFILES)
def test_every_product_breaks_no_limit(profile, tmp_path):
    assert refusals(run_product_grid, "Product*", profile, tmp_path) == []


@pytest.mark.parametrize("profile", ["overstated", "serial"])
def test_products_survive_refused_tiles(profile, tmp_path):
    tests = "Product.*:ProductFallback.*:-*DoesNotCopy*:*TakesTheNextTile*"  # those need one tile
    refused = refusals(run_product_grid, tests, profile, tmp_path)
    assert {line.rstrip("0123456789") for line in refused} == {
        "simulator: refused a work-group of "
    }
