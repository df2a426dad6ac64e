"""Kernels have one shape for GPUs and one for CPUs. Any device can run both."""

from pathlib import Path

import clarray
from python_process import python


def test_the_shape_that_this_device_does_not_choose():
    device = clarray._core.device_table()[clarray.cuda.Device().id]
    python(
        *("-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).parent),
        *("-m", "both_shapes and not exhaustive"),
        CLARRAY_KERNEL_SHAPE="gpu" if device["type"] == "CPU" else "cpu",
    )
