"""Comparisons with NumPy."""

import warnings
from contextlib import contextmanager

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from layouts import Placed
from samples import DEVICE


@contextmanager
def quietly():
    """NumPy warns of overflow, division by zero and empty means; a device does not."""
    with numpy.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def operand_on(xp, operand):
    """A `Placed` or a NumPy array as `xp`'s own array. Anything else is left alone."""
    if isinstance(operand, Placed):
        return operand.on(xp)
    return xp.array(operand) if isinstance(operand, numpy.ndarray) else operand


def call(xp, function, operands):
    with quietly():
        return function(xp, *(operand_on(xp, operand) for operand in operands))


def device_dtype(dtype):
    """What the device gives where NumPy chooses `dtype` by default."""
    narrower = {} if DEVICE["fp64"] else {"float64": "float32", "complex128": "complex64"}
    return numpy.dtype(narrower.get(numpy.dtype(dtype).name, dtype))


def assert_same(actual, expected):
    """The same shape, dtype and values. Lists and tuples are compared item by item."""
    if isinstance(expected, list | tuple):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
        return
    assert isinstance(actual, clarray.ndarray)
    expected = numpy.asarray(expected)
    if actual.dtype == device_dtype(expected.dtype):
        with quietly():
            expected = expected.astype(actual.dtype)
    assert_array_equal(actual.get(), expected, strict=True)


def promotes_to_float64(operands):
    """Whether the operands that have a dtype meet in float64. Python's floats do not count."""
    values = (operand.host if isinstance(operand, Placed) else operand for operand in operands)
    dtypes = [value.dtype for value in values if isinstance(value, numpy.ndarray | numpy.generic)]
    return any(numpy.promote_types(a, b) == "float64" for a in dtypes for b in dtypes)


def assert_gives(function, operands, expected):
    try:
        actual = call(clarray, function, operands)
    except TypeError as refusal:
        if DEVICE["fp64"] or not promotes_to_float64(operands) or "float64" not in str(refusal):
            raise
    else:
        assert_same(actual, expected)


def check(function, *operands):
    """`function(xp, *operands)` gives exactly the same on both libraries.

    A device without float64 may instead refuse operands that promote to it.
    """
    assert_gives(function, operands, call(numpy, function, operands))


def check_close(function, *operands, tolerance=1e-5):
    """The same as `check`, for results that may round differently."""
    actual, expected = (call(xp, function, operands) for xp in (clarray, numpy))
    if not isinstance(expected, list | tuple):
        actual, expected = [actual], [expected]
    for ours, theirs in zip(actual, expected, strict=True):
        assert ours.shape == numpy.shape(theirs)
        assert ours.dtype in (theirs.dtype, device_dtype(theirs.dtype))
        assert_allclose(ours.get(), theirs, rtol=tolerance, atol=tolerance)


def check_or_refuse(function, *operands):
    """The same as `check`, except that if NumPy refuses, clarray must too, with the same type."""
    try:
        expected = call(numpy, function, operands)
    except (TypeError, ValueError, OverflowError, IndexError) as refusal:
        with pytest.raises(public_type(refusal)):
            call(clarray, function, operands)
    else:
        assert_gives(function, operands, expected)


def check_write(function, target, *operands):
    """`function(xp, target, *operands)` changes the `Placed` target alike, and nothing near it."""
    call(clarray, function, (target, *operands))
    call(numpy, function, (target, *operands))
    assert_array_equal(target.read(), target.host, strict=True)


def public_type(error):
    """NumPy raises private subclasses of TypeError."""
    return next(kind for kind in type(error).__mro__ if not kind.__module__.startswith("numpy._"))


def ulp(values, dtype):
    """The gap between neighbouring numbers of `dtype` around each value, subnormals included."""
    limits = numpy.finfo(dtype)
    size = numpy.clip(abs(numpy.asarray(values, numpy.longdouble)), limits.tiny, limits.max)
    return numpy.ldexp(numpy.longdouble(limits.eps), numpy.frexp(size)[1] - 1)


def assert_within_ulps(actual, exact, ulps, least_scale=0):
    """`actual`, a host array, is as near `exact` as a kernel with that error bound must be.

    float16 is computed in float32 and rounded. float32 may flush subnormals to zero. Results
    below `least_scale` get the tolerance of that value.
    """
    dtype, exact = actual.dtype, numpy.asarray(exact)
    if ulps > 0 and numpy.finfo(exact.dtype).eps >= numpy.finfo(dtype).eps:
        ulps += 1  # the reference has no digits to spare
    if ulps > 0 and dtype == numpy.float16:
        ulps = 0.5 + ulps / 2**13
    with quietly():
        bound = ulps * ulp(numpy.maximum(abs(exact), least_scale), dtype)
        good = abs(actual.astype(numpy.longdouble) - exact) <= bound
        good |= (actual == exact.astype(dtype)) | (numpy.isnan(actual) & numpy.isnan(exact))
    if dtype == numpy.float32:
        good |= (actual == 0) & (abs(exact) < numpy.finfo(dtype).tiny)
    assert good.all(), f"at {numpy.argwhere(~good)[:5]}: {actual[~good][:5]} != {exact[~good][:5]}"
