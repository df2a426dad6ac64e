"""A pytest plugin that judges clarray by CuPy's own tests. `make test-cupy` uses it.

The tests compare through CuPy's `testing` package, from beside them, and not through clarray's.
Their known failures are in known_cupy.
"""

import importlib.util
import os
import sys

import pytest

import cupy_stand_ins
from verdicts import Judge, seed_all

os.environ["CUPY_TEST_GPU_LIMIT"] = "1"

HEADINGS = {
    "internals": "left out: test CUDA or CuPy's private code",
    "gpus": "not run: need several GPUs",
    "skipped": "skip themselves under CuPy too",
}

judge = Judge("known_cupy", HEADINGS)


class FolderFinder:
    """Finds `cupy.testing` and its modules in CuPy's own folder."""

    def __init__(self, folder):
        self.folder = folder

    def find_spec(self, name, path=None, target=None):
        package, _, module = name.partition("cupy.testing")
        if package:
            return None
        path = self.folder / f"{module[1:] or '__init__'}.py"
        return importlib.util.spec_from_file_location(name, path)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    cupy_stand_ins.install()
    sys.meta_path.insert(0, FolderFinder(early_config.rootpath / "cupy" / "testing"))
    importlib.import_module("cupy.testing")


def pytest_configure(config):
    config.pluginmanager.register(judge)


def pytest_collectstart(collector):
    seed_all(collector.nodeid)  # each module draws its pairs of dtypes as it loads


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("multi_gpu"):
            judge.pass_over(item, "gpus")
