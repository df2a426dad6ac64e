"""The module in raw_kernels.cu, and what its tests share."""

from pathlib import Path

import numpy
import pytest

import clarray

MODULE = clarray.RawModule(code=Path(__file__).with_suffix(".cu").read_text())
_WAIT = clarray.RawKernel("__global__ void wait() { __syncthreads(); }", "wait")


def needs_threads(count):
    return pytest.mark.skipif(
        _WAIT.max_threads_per_block < count, reason=f"needs blocks of {count} threads"
    )


def whole_numbers(*shape):
    return numpy.random.default_rng(shape).integers(-9, 10, shape).astype("float32")
