"""NumPy's array assertions, for device arrays too."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy

from clarray._routines.conversion import asnumpy

__all__ = [
    "assert_allclose",
    "assert_array_almost_equal",
    "assert_array_almost_equal_nulp",
    "assert_array_equal",
    "assert_array_less",
    "assert_array_list_equal",
    "assert_array_max_ulp",
    "assert_warns",
]


def assert_allclose(
    actual: Any,
    desired: Any,
    rtol: float = 1e-7,
    atol: float = 0,
    equal_nan: bool = True,
    err_msg: str = "",
    verbose: bool = True,
    *,
    strict: bool = False,
) -> None:
    """Fails where the difference is above `atol + rtol * abs(desired)`."""
    numpy.testing.assert_allclose(
        asnumpy(actual), asnumpy(desired), rtol, atol, equal_nan, err_msg, verbose, strict=strict
    )


def assert_array_almost_equal(
    actual: Any, desired: Any, decimal: int = 6, err_msg: str = "", verbose: bool = True
) -> None:
    """Fails unless the arrays agree to `decimal` places."""
    numpy.testing.assert_array_almost_equal(
        asnumpy(actual), asnumpy(desired), decimal, err_msg, verbose
    )


def assert_array_almost_equal_nulp(x: Any, y: Any, nulp: int = 1) -> None:
    """Fails where the difference is above `nulp` spacings of the larger number."""
    numpy.testing.assert_array_almost_equal_nulp(asnumpy(x), asnumpy(y), nulp)


def assert_array_max_ulp(a: Any, b: Any, maxulp: int = 1, dtype: Any = None) -> None:
    """Fails where more than `maxulp` floats of `dtype` separate the two."""
    numpy.testing.assert_array_max_ulp(asnumpy(a), asnumpy(b), maxulp, dtype)


def assert_array_equal(
    actual: Any,
    desired: Any,
    err_msg: str = "",
    verbose: bool = True,
    *,
    strict: bool = False,
    strides_check: bool = False,
) -> None:
    """Fails unless all elements are equal, and with `strides_check` the strides too."""
    numpy.testing.assert_array_equal(
        asnumpy(actual), asnumpy(desired), err_msg, verbose, strict=strict
    )
    if strides_check and actual.strides != desired.strides:
        note = f" {err_msg}" if err_msg else ""
        raise AssertionError(f"Strides are not equal:{note}\n{actual.strides}, {desired.strides}")


def assert_array_list_equal(
    xlist: Sequence[Any], ylist: Sequence[Any], err_msg: str = "", verbose: bool = True
) -> None:
    """Fails unless two lists, or two tuples, hold equal arrays."""
    if type(xlist) is not type(ylist) or not isinstance(xlist, list | tuple):
        raise AssertionError(
            f"expected two lists or two tuples, not {type(xlist)} and {type(ylist)}"
        )
    if len(xlist) != len(ylist):
        raise AssertionError(f"the lists hold {len(xlist)} and {len(ylist)} arrays")
    for x, y in zip(xlist, ylist, strict=True):
        assert_array_equal(x, y, err_msg, verbose)


def assert_array_less(
    x: Any, y: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Fails unless each element of `x` is below that of `y`."""
    numpy.testing.assert_array_less(asnumpy(x), asnumpy(y), err_msg, verbose, strict=strict)


@contextlib.contextmanager
def assert_warns(expected: type[Warning]) -> Iterator[None]:
    """Fails unless the `with` block gives a warning of this class."""
    with warnings.catch_warnings(record=True, action="always") as given:
        yield
    if not any(isinstance(warning.message, expected) for warning in given):
        raise AssertionError(f"no {expected} was given")
