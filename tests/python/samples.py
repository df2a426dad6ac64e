"""The dtypes, shapes and values that tests draw on."""

import itertools

import numpy
import pytest

import clarray

DEVICE = clarray._core.device_table()[clarray.cuda.Device().id]
DEFAULT_FLOAT = "float64" if DEVICE["fp64"] else "float32"
needs_float64 = pytest.mark.skipif(not DEVICE["fp64"], reason="the device has no float64")
FLOAT64 = pytest.param("float64", marks=needs_float64)

SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGERS = SIGNED + UNSIGNED
FLOATS = ("float16", "float32", "float64") if DEVICE["fp64"] else ("float16", "float32")
DTYPES = ("bool", *INTEGERS, *FLOATS)
COMPLEX = ("complex64", "complex128") if DEVICE["fp64"] else ("complex64",)
DEFAULT_COMPLEX = COMPLEX[-1]
# Any device can store, copy and cast all of these.
STORED_DTYPES = ("bool", *INTEGERS, "float16", "float32", "float64")

# 0-d, empty, one element, less than a vector, whole vectors, and more than a work-group.
SHAPES = ((), (0,), (3, 0, 2), (1,), (1, 1), (3,), (5, 7), (4, 16), (3, 5, 8), (4099,))


def grid(*axes, default):
    """Every combination of the axes, marked `exhaustive` unless `default(*combination)` holds.

    Each new op, dtype or kind of layout costs a compile, which is why the default run takes few.
    """
    return [
        pytest.param(*case, marks=() if default(*case) else pytest.mark.exhaustive)
        for case in itertools.product(*axes)
    ]


def whole_numbers(shape, dtype, seed=0):
    """Random values so small that sums and products of them are exact in any order."""
    kind = numpy.dtype(dtype).kind
    low, high = {"b": (0, 1), "u": (0, 9)}.get(kind, (-9, 9))
    random = numpy.random.default_rng(seed)
    values = random.integers(low, high, shape, endpoint=True)
    if kind == "c":
        values = values + 1j * random.integers(low, high, shape, endpoint=True)
    return numpy.asarray(values, dtype)


def with_nans(shape, dtype="float32"):
    """Whole numbers, of which a quarter are NaN."""
    values = whole_numbers(shape, dtype)
    values[numpy.random.default_rng(1).random(shape) < 0.25] = numpy.nan
    return values


def counting(shape, dtype="float32"):
    """0, 1, 2, ...: no two elements are alike, so a misplaced one shows."""
    return numpy.arange(numpy.prod(shape, dtype=int)).astype(dtype).reshape(shape)


def edge_values(dtype):
    """The values at which C and NumPy may part, and some ordinary ones."""
    dtype = numpy.dtype(dtype)
    if dtype.kind == "b":
        return numpy.array([False, True])
    if dtype.kind == "f":
        limits = numpy.finfo(dtype)
        sizes = [0, limits.tiny, 1e-3, 0.1, 0.5, 1 - limits.epsneg, 1, 1.5, 2, 2.5, 3, 4.4, 10, 80]
        sizes += [1000, limits.max, numpy.inf]
        return numpy.array([*sizes, *(-float(size) for size in sizes), numpy.nan], dtype)
    limits = numpy.iinfo(dtype)
    values = {0, 1, 2, 3, 7, 100, limits.bits - 1, limits.bits, limits.bits + 1, limits.max // 2}
    values |= {limits.max - 1, limits.max}
    if dtype.kind == "i":
        values |= {-value for value in values} | {limits.min}
    return numpy.array(sorted(values), dtype)


def combinations(*columns):
    """One flat array for each column, which together hold every combination of their values."""
    return [axis.ravel() for axis in numpy.meshgrid(*columns, indexing="ij")]
