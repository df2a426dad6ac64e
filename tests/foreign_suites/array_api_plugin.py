"""A pytest plugin that judges clarray by data-apis/array-api-tests. `make test-array-api` uses it.

Their known failures are in known_array_api.
"""

from verdicts import Judge


def pytest_configure(config):
    config.pluginmanager.register(Judge("known_array_api", {"skipped": "skip themselves"}))
