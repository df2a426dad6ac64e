import pytest
from hypothesis import HealthCheck, settings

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
