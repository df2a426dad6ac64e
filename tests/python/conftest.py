import gc

import pytest
from hypothesis import HealthCheck, settings

import clarray

pytest.register_assert_rewrite("chainer_runs", "layouts", "reference")

# The same examples on every run, with no time limit: any of them may compile a kernel.
settings.register_profile(
    "clarray",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("clarray")


@pytest.fixture
def pool():
    gc.collect()
    pool = clarray.get_default_memory_pool()
    yield pool
    pool.set_limit(0)
