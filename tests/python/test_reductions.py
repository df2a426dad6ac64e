"""Reductions over any axes, against NumPy."""

import itertools
import math

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
from layouts import LAYOUTS, WRITEABLE_LAYOUTS, Placed
from reference import (
    assert_same,
    assert_within_ulps,
    call,
    check,
    check_or_refuse,
    check_write,
    device_dtype,
)
from samples import DTYPES, FLOATS, edge_values, grid, needs_float64, whole_numbers

EXACT = ("sum", "prod", "min", "max", "argmin", "argmax", "any", "all")
AVERAGES = ("mean", "var", "std")
REDUCTIONS = EXACT + AVERAGES


def reduction(name, **options):
    return lambda xp, a: getattr(xp, name)(a, **options)


def terms_for(name, shape, dtype):
    """Values whose result is exact in any order, and which each term can change."""
    random = numpy.random.default_rng(1)
    values = whole_numbers(shape, dtype)
    rare = random.integers(values.size, size=min(values.size, 3)) if values.size else []
    if name == "prod":
        values[...] = numpy.where(values < 0, -1, 1)
        values.flat[rare] = 0 if dtype == "bool" else 2
    elif name in ("any", "all"):
        values[...] = name == "all"
        values.flat[rare] = 2 * (name == "any")
    elif "min" in name or "max" in name:
        values[...] = random.integers(0, 2 if dtype == "bool" else 100, shape) - 50 * (values < 0)
    return values


def check_reduction(name, array, **options):
    if name in EXACT:
        # NumPy sums float16 in float16 along outer axes, so its own error would show.
        if name == "sum" and array.host.dtype == "float16":
            expected = array.host.sum(dtype="float32", **options).astype("float16")
            return assert_same(array.device.sum(**options), expected)
        return check(reduction(name, **options), array)
    result = getattr(array.device, name)(**options)
    expected = call(numpy, reduction(name, **options), [array])
    assert (result.shape, result.dtype) == (expected.shape, device_dtype(expected.dtype))
    exact = call(numpy, reduction(name, **options), [array.host.astype(numpy.longdouble)])
    # A mean of whole numbers rounds once. A variance's rounding errors grow as a random walk.
    terms = array.host.size // max(expected.size, 1)
    assert_within_ulps(result.get(), exact, 2.5 if name == "mean" else 8 + math.sqrt(terms))


def axis_choices(name, ndim):
    if name.startswith("arg"):
        return [None, *range(-ndim, ndim)]
    subsets = (itertools.combinations(range(ndim), count) for count in range(ndim + 1))
    return [None, *range(-ndim, 0), *itertools.chain(*subsets)]


SECOND_DTYPES = {
    "sum": ("bool", "int8", "uint32", "float16", "float64"),
    "prod": ("int16", "float16"),
    "min": ("bool", "int8", "uint64"),
    "max": ("int64", "uint8", "float16"),
    "argmin": ("uint16", "float64"),
    "argmax": ("bool", "int64"),
    "any": ("bool",),
    "all": ("int32",),
    "mean": ("int32", "float16"),
    "var": ("uint8",),
    "std": ("float16",),
}


def is_default(name, dtype, layout="contiguous"):
    return layout == "contiguous" and dtype in ("float32", *SECOND_DTYPES[name])


@pytest.mark.parametrize(
    ("name", "dtype", "layout"), grid(REDUCTIONS, DTYPES, LAYOUTS, default=is_default)
)
def test_rows_and_whole_arrays(name, dtype, layout):
    for shape in [(1, 1), (3, 32), (5, 320), (2, 8192)]:
        array = Placed(terms_for(name, shape, dtype), layout)
        for axis in (None, 1):
            check_reduction(name, array, axis=axis)


@pytest.mark.parametrize(
    ("name", "layout"),
    grid(
        REDUCTIONS,
        LAYOUTS,
        default=lambda name, layout: (
            name == "sum" or (name, layout) in {("argmax", "transposed"), ("var", "contiguous")}
        ),
    ),
)
def test_every_choice_of_axes(name, layout):
    array = Placed(terms_for(name, (3, 5, 7), "float32"), layout)
    for axis, keepdims in itertools.product(axis_choices(name, 3), (False, True)):
        check_reduction(name, array, axis=axis, keepdims=keepdims)


def test_alternate_axes_of_many():
    array = Placed(whole_numbers((2, 3) * 4, "float32"), "contiguous")
    check_reduction("sum", array, axis=(6, 0, -4, 2))


# Around a vector, a work-group and a run, and long enough for three passes.
LENGTHS = [1, 2, 3, 15, 16, 17, 255, 256, 257, 1023, 1025, 4097, 65537, 300_001, 2**22 + 3]
MATRICES = [(70001, 3), (3, 70001), (1025, 513), (20001, 1), (20001, 33), (2, 2), (257, 4096)]


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    ("name", "dtype"),
    grid(
        REDUCTIONS,
        ("int8", "int64", *FLOATS),
        default=lambda *case: (
            case
            in {("sum", "float32"), ("argmax", "float32"), ("min", "int8"), ("mean", "float16")}
        ),
    ),
)
def test_sizes_that_take_several_passes(name, dtype):
    for length in LENGTHS:
        check_reduction(name, Placed(terms_for(name, length, dtype), "contiguous"))
    for shape in MATRICES:
        array = Placed(terms_for(name, shape, dtype), "contiguous")
        check_reduction(name, array, axis=0)
        check_reduction(name, array, axis=1)


@pytest.mark.both_shapes
@pytest.mark.parametrize("layout", ["offset", "stepped", "reversed"])
def test_long_sums_over_views(layout):
    array = Placed(whole_numbers((301, 1001), "float32"), layout)
    for axis in (None, 0, 1):
        check_reduction("sum", array, axis=axis)


@pytest.mark.both_shapes
def test_argmax_finds_the_first_peak_wherever_it_is():
    length = 300_001
    for position in (0, 1, 255, 4096, length // 2, length - 2, length - 1):
        for peak in (1, numpy.nan):
            values = numpy.zeros(length, "float32")
            values[position::1021] = peak
            assert clarray.asarray(values).argmax() == position


@pytest.mark.both_shapes
def test_long_float32_sums_do_not_drift():
    """One running total would be out by several percent."""
    count = 2**23
    tenths = clarray.full(count, 0.1, "float32")
    assert_allclose(tenths.sum().get(), count * 0.1, rtol=2e-6)
    assert_allclose(tenths.reshape(-1, 2).sum(axis=0).get(), count * 0.05, rtol=2e-6)


def test_variance_survives_a_large_mean():
    values = numpy.tile(numpy.array([9999, 10001], "float32"), 512)
    assert_within_ulps(clarray.asarray(values).var().get(), numpy.float64(1), 2.5)


@pytest.mark.parametrize(
    ("name", "dtype"),
    grid(("min", "max", "argmin", "argmax", "any", "all"), DTYPES, default=is_default),
)
def test_edge_values(name, dtype):
    values = edge_values(dtype)
    pairs = numpy.array(list(itertools.product(values, repeat=2)), dtype)
    check(reduction(name, axis=1), numpy.tile(pairs, 16))


@pytest.mark.parametrize("name", ["sum", "prod"])
def test_integers_wrap(name):
    check(reduction(name), numpy.array([2**62 + 1, 2**62 + 3, 2**62 + 5]))


@pytest.mark.parametrize("name", REDUCTIONS)
def test_result_dtypes(name):
    """There are no outputs, so nothing is compiled."""
    for dtype in DTYPES:
        array = numpy.empty((0, 2), dtype)
        check(reduction(name, axis=1), array)
        for asked in {"sum": DTYPES, "prod": DTYPES}.get(name, FLOATS * (name in AVERAGES)):
            check(reduction(name, axis=1, dtype=asked), array)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_0d_and_empty_arrays(name):
    check(reduction(name), numpy.array(3, "float32"))
    for shape, axis in [((0,), None), ((0, 3), 0), ((0, 3), 1), ((0, 0), 0), ((2, 0, 3), 1)]:
        check_or_refuse(reduction(name, axis=axis), numpy.empty(shape, "float32"))


@needs_float64
def test_dtype_sets_the_accumulator():
    check(reduction("sum", dtype="int8"), numpy.array([100, 100], "int32"))
    check(reduction("sum", dtype="int32"), numpy.array([1.75, 1.75], "float32"))
    check(reduction("sum", dtype="float64"), numpy.array([2**24, 1], "float32"))
    check(reduction("mean", dtype="float64"), numpy.array([2**24, 1], "float32"))


@pytest.mark.parametrize("ddof", [1, 1.5, 4, 5])
@pytest.mark.parametrize("name", ["var", "std"])
def test_ddof(name, ddof):
    check_reduction(name, Placed(whole_numbers(4, "float32"), "contiguous"), ddof=ddof)


@pytest.mark.parametrize(
    ("name", "layout"),
    grid(
        (*EXACT, "mean"),
        WRITEABLE_LAYOUTS,
        default=lambda name, layout: name == "sum" or layout == "offset",
    ),
)
def test_out(name, layout):
    def reduce_into(xp, out, a):
        assert getattr(a, name)(axis=2, out=out) is out

    array = terms_for(name, (3, 5, 32), "float32")
    check_write(reduce_into, Placed(reduction(name, axis=2)(numpy, array[::-1]), layout), array)


@needs_float64
def test_out_of_another_dtype():
    values = numpy.array([[2**24, 1]], "float32")
    check_write(lambda xp, out, a: a.sum(1, out=out), Placed(numpy.zeros(1), "offset"), values)


def test_count_nonzero_amax_and_amin():
    values = whole_numbers((4, 32), "float32")
    for name in ("count_nonzero", "amax", "amin"):
        check(reduction(name, axis=1, keepdims=True), values)
    assert clarray.count_nonzero(clarray.asarray(values)) == numpy.count_nonzero(values)


def test_argmax_over_several_axes_counts_in_c_order():
    values = terms_for("argmax", (3, 4, 8), "float32")
    assert_same(clarray.asarray(values).argmax((1, 2)), values.reshape(3, -1).argmax(1))
