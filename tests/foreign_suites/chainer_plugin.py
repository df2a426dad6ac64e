"""A pytest plugin that judges clarray by Chainer's own tests. `make test-chainer` uses it.

It picks the pairwise set of GPU and cuDNN cases. Their known failures are in known_chainer.
"""

import os
import re

import numpy

from verdicts import Judge

os.environ["CHAINER_TEST_GPU_LIMIT"] = "1"
os.environ["CHAINER_TEST_PAIRWISE_PARAMETERIZATION"] = "always"

# Names from NumPy 1 that only the tests use.
vars(numpy).update(
    int=int, float=float, object=object, product=numpy.prod, complex_=numpy.complex128
)

HEADINGS = {
    "chainerx": "left out: need ChainerX",
    "gpus": "left out: need several GPUs",
    "numpy": "left out: the NumPy twin fails too",
    "skipped": "left out: skip themselves on every backend",
}

judge = Judge("known_chainer", HEADINGS)


def pytest_configure(config):
    config.pluginmanager.register(judge)


def foreign_need(item):
    """Which of ChainerX and several GPUs the case needs, if either."""
    # Without ChainerX, Chainer's conftest turns that mark into a bare skip.
    if any(not mark.args and not mark.kwargs for mark in item.iter_markers("skip")):
        return "chainerx"
    reasons = [getattr(it, "__unittest_skip_why__", "") for it in (item.cls, item.obj)]
    return "gpus" if any(reason.endswith("GPUs required") for reason in reasons) else None


def pytest_collection():
    from chainer.backends import cuda
    from chainer.testing import parameterized

    cuda.check_cuda_available()  # or the GPU cases would all be skipped
    # Addresses in the names of cases would differ among xdist's workers.
    describe = parameterized._param_to_str
    parameterized._param_to_str = lambda value: re.sub(r" at 0x\w+", "", describe(value))
    numpy.random.seed(0)  # and so would random parameters


def pytest_collection_modifyitems(items):
    kept = []
    for item in items:
        marks = {mark.name for mark in item.iter_markers()}
        if not marks & {"gpu", "cudnn"} or "slow" in marks:
            continue
        if need := foreign_need(item):
            judge.pass_over(item, need)
        else:
            kept.append(item)
    items[:] = kept
