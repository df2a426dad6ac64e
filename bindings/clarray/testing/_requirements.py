"""Marks for tests that need packages, devices or time. They use pytest and its `packaging`."""

import importlib.metadata
from typing import Any

from clarray.cuda.runtime import getDeviceCount

__all__ = ["installed", "multi_gpu", "numpy_satisfies", "slow", "with_requires"]


def _marks() -> Any:
    import pytest

    return pytest.mark


def installed(*specifiers: str) -> bool:
    """Whether every requirement, such as "scipy>=1.15", is met."""
    from packaging.requirements import Requirement

    try:
        return all(
            wanted.specifier.contains(importlib.metadata.version(wanted.name), prereleases=True)
            for wanted in map(Requirement, specifiers)
        )
    except importlib.metadata.PackageNotFoundError:
        return False


def numpy_satisfies(version_range: str) -> bool:
    """Whether NumPy's version is in a range such as ">=2.1"."""
    return installed(f"numpy{version_range}")


def with_requires(*requirements: str) -> Any:
    """Skips a test unless the requirements are installed."""
    return _marks().skipif(
        not installed(*requirements), reason=f"requires: {','.join(requirements)}"
    )


def multi_gpu(gpu_num: int) -> Any:
    """Skips a test unless there are `gpu_num` devices."""
    return _marks().skipif(getDeviceCount() < gpu_num, reason=f"requires {gpu_num} devices")


def slow(test: Any) -> Any:
    """Gives a test pytest's mark `slow`."""
    return _marks().slow(test)
