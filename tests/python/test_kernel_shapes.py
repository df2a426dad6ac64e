"""Kernels have one shape for GPUs and one for CPUs. Any device can run both."""

from pathlib import Path

from python_process import python
from samples import DEVICE


def test_the_shape_that_this_device_does_not_choose():
    python(
        *("-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).parent),
        *("-m", "both_shapes and not exhaustive"),
        CLARRAY_KERNEL_SHAPE="gpu" if DEVICE["type"] == "CPU" else "cpu",
    )
