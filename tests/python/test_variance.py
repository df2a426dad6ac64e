"""var and std on data that upsets one-pass formulas, against float64."""

import math

import numpy
import pytest

import clarray
from reference import assert_within_ulps, device_dtype, quietly
from samples import FLOATS, grid

# Each is a shape and the axes to reduce.
GEOMETRIES = {
    "whole": [((length,), (0,)) for length in (2, 3, 17, 1025, 300_001)],
    "rows": [((5, 20_001), (1,)), ((1001, 7), (1,))],
    "columns": [((20_001, 5), (0,)), ((7, 1001), (0,))],
    "channels": [((33, 3, 17, 19), (0, 2, 3))],
}


def with_term(values, position, term):
    values[:, position] = term
    return values


# Each turns rows of standard normal numbers into the terms of one result each.
DATA = {
    "plain": lambda x: x,
    "large mean": lambda x: x + 3000,
    "unlike means": lambda x: x + 1000 * (numpy.arange(len(x))[:, None] % 5 - 2),
    "outlier first": lambda x: with_term(x, 0, 30_000),
    "outlier last": lambda x: with_term(x, -1, 30_000),
    "zero first": lambda x: with_term(x + 3000, 0, 0),
    "ascending": lambda x: numpy.sort(x) + 100,
    "descending": lambda x: -numpy.sort(numpy.exp(x)),
    "step": lambda x: x + 100 * (numpy.arange(x.shape[1]) > x.shape[1] // 2),
}


def samples(geometry, dtype, transform):
    for shape, axes in GEOMETRIES[geometry]:
        order = [axis for axis in range(len(shape)) if axis not in axes] + list(axes)
        terms = math.prod(shape[axis] for axis in axes)
        rows = transform(
            numpy.random.default_rng(0).normal(size=(math.prod(shape) // terms, terms))
        )
        values = rows.reshape([shape[axis] for axis in order]).transpose(numpy.argsort(order))
        yield numpy.ascontiguousarray(values, dtype), axes


def check_spread(name, values, axes, ddof=0):
    """Allows a stable update's error, linear in mean / std. A sum of squares has its square."""
    result = getattr(clarray.asarray(values), name)(axes, ddof=ddof).get()
    assert result.dtype == (values.dtype if values.dtype.kind == "f" else device_dtype("float64"))
    with quietly():
        wide = values.astype(numpy.longdouble)
        exact = getattr(wide, name)(axes, ddof=ddof)
        ratios = numpy.nan_to_num(abs(wide.mean(axes)) / wide.std(axes), posinf=0)
    assert result.shape == exact.shape
    ulps = 8 + math.sqrt(values.size / max(result.size, 1))
    # Results with like ratios are checked together.
    allowances = 2 ** numpy.ceil(numpy.log2(ulps + 2 * numpy.asarray(ratios, "float64")))
    for allowance in numpy.unique(allowances):
        chosen = allowances == allowance
        assert_within_ulps(result[chosen], exact[chosen], allowance)


def is_default(name, dtype, geometry):
    if name == "var":
        return dtype == "float32" and geometry != "channels"
    return (dtype, geometry) in {("float16", "whole"), ("float32", "channels")}


CASES = pytest.mark.parametrize(
    ("name", "dtype", "geometry"), grid(("var", "std"), FLOATS, GEOMETRIES, default=is_default)
)


@pytest.mark.both_shapes
@CASES
@pytest.mark.parametrize("data", DATA)
def test_accuracy(name, dtype, geometry, data):
    for values, axes in samples(geometry, dtype, DATA[data]):
        check_spread(name, values, axes)


def assert_no_spread(name, dtype, geometry, constant):
    for values, axes in samples(geometry, dtype, lambda x: numpy.full_like(x, constant)):
        assert not getattr(clarray.asarray(values), name)(axes).get().any(), values.shape


@pytest.mark.both_shapes
@CASES
def test_a_power_of_two_has_no_spread(name, dtype, geometry):
    """The largest has no finite square, which a merge with an empty part must not take."""
    for constant in (0, -1, 2.0 ** (numpy.finfo(dtype).maxexp * 3 // 4)):
        assert_no_spread(name, dtype, geometry, constant)


@CASES
def test_a_constant_whose_sum_rounds_has_no_spread(name, dtype, geometry):
    for constant in (0.1, -12345.678):
        assert_no_spread(name, dtype, geometry, constant)


@pytest.mark.both_shapes
@CASES
@pytest.mark.parametrize("term", [numpy.inf, -numpy.inf, numpy.nan])
def test_a_term_that_is_not_finite_spoils_only_its_own_result(name, dtype, geometry, term):
    for values, axes in samples(geometry, dtype, DATA["plain"]):
        for position in (0, values.size // 2, -1):
            spoilt = values.copy()
            spoilt.flat[position] = term
            check_spread(name, spoilt, axes)
    check_spread(name, numpy.full(1, term, dtype), 0)


@pytest.mark.both_shapes
@CASES
def test_overflow_gives_infinity(name, dtype, geometry):
    """Not NaN. float16 is computed in float32, so its std survives."""
    size = 2.0 ** (numpy.finfo(dtype).maxexp * 3 // 4)
    for values, axes in samples(geometry, dtype, lambda x: with_term(x.clip(-1, 1), 0, 4) * size):
        if dtype == "float16":
            check_spread(name, values, axes)
        else:
            assert (getattr(clarray.asarray(values), name)(axes).get() == numpy.inf).all()


@CASES
def test_ddof(name, dtype, geometry):
    for values, axes in samples(geometry, dtype, DATA["plain"]):
        terms = math.prod(values.shape[axis] for axis in axes)
        for ddof in (1, -2, terms - 0.5, terms, terms + 1):
            check_spread(name, values, axes, ddof)


@pytest.mark.parametrize("ddof", [0, 1])
def test_one_term_or_none(ddof):
    for shape in [(3, 1), (3, 0), (0, 3)]:
        check_spread("var", numpy.full(shape, 7, "float32"), 1, ddof)


@pytest.mark.parametrize(
    ("dtype", "geometry"),
    grid(
        ("bool", "int8", "uint8", "int16", "int32", "uint32", "int64", "uint64"),
        GEOMETRIES,
        default=lambda *case: case == ("int32", "rows"),
    ),
)
def test_integers(dtype, geometry):
    """Differences and squares of these would wrap in their own dtype."""
    low, high = (0, 1) if dtype == "bool" else (numpy.iinfo(dtype).min, numpy.iinfo(dtype).max)
    low, high = max(low, -(2**50)), min(high, 2**50)
    top = min(high, 2**20)
    transforms = [lambda x: numpy.where(x < 0, low, high), lambda x: top - (x < 0)]
    for transform in transforms:
        for values, axes in samples(geometry, dtype, transform):
            check_spread("var", values, axes)
