"""`cumsum` and `cumprod`."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from layouts import LAYOUTS, Placed
from reference import check, check_or_refuse, check_write
from samples import DTYPES, grid, whole_numbers

# Short rows that share a tile, rows of a few tiles, and rows and columns that are cut into chunks.
SHAPES = [
    (1,),
    (3840,),
    (70_001,),
    (700, 3),
    (301, 37),
    (3, 4099),
    (2, 3, 300),
    (20_011, 3),
    (2, 700, 300),
]


def cumsum(xp, a, *args):
    return xp.cumsum(a, *args)


@pytest.mark.both_shapes
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_axis(shape):
    for axis in range(len(shape)):
        check(cumsum, whole_numbers(shape, "float32"), axis)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_many_lengths(dtype):
    for length in (1, 2, 6, 7, 8, 14, 15, 16, 255, 896, 1791, 1792, 1920, 1921, 3841, 15361, 2**21):
        for size in (3 * length, 2**21, 2**25 + 1):
            values = whole_numbers((size // length, length), "int8").astype(dtype)
            check(cumsum, values, 1, dtype)
            if size < 2**25:
                check(cumsum, values, 0, dtype)


@pytest.mark.parametrize(
    ("name", "dtype"),
    grid(
        ("cumsum", "cumprod"),
        (*DTYPES, "complex64"),
        default=lambda *case: (
            case in {("cumsum", "bool"), ("cumprod", "int8"), ("cumprod", "complex64")}
        ),
    ),
)
def test_dtypes(name, dtype):
    """Integers wrap. Other numbers are units, so that every total is exact."""
    values = whole_numbers(5000, "int8") | 1
    if dtype == "complex64":
        values = numpy.array([1, 1j, -1, -1j])[values // 2 % 4]
    elif dtype.startswith("float"):
        values = numpy.sign(values)
    check(lambda xp, a: getattr(a, name)(), values.astype(dtype))
    check(lambda xp, a: getattr(a, name)(dtype=dtype), values.astype(dtype))


@pytest.mark.parametrize("layout", [pytest.param(n, marks=pytest.mark.exhaustive) for n in LAYOUTS])
def test_layouts(layout):
    for axis in (None, 0, -1):
        check(cumsum, Placed(whole_numbers((37, 19), "float32"), layout), axis)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0)])
@pytest.mark.parametrize("axis", [None, 0, -1, 2])
def test_empty_and_0_d_arrays(shape, axis):
    check_or_refuse(cumsum, numpy.ones(shape, "float32"), axis)


@pytest.mark.parametrize("layout", ["offset", "transposed"])
def test_out(layout):
    def into_itself(xp, a):
        assert a.cumsum(1, out=a) is a

    values = whole_numbers((5, 7), "float32")
    check_write(into_itself, Placed(values, layout))
    check_write(lambda xp, out, a: a.cumsum(0, out=out), Placed(values, layout), values)
    with pytest.raises(ValueError, match=r"cumsum.*\(35,\)"):
        clarray.asarray(values).cumsum(out=clarray.asarray(values))


@pytest.mark.both_shapes
def test_a_long_sum_is_accurate_and_repeats():
    """Added one by one, these would be 4% off."""
    values = clarray.asarray(numpy.full(2**22, 0.1, "float32"))
    totals = values.cumsum().get()
    assert_allclose(totals, numpy.arange(1, 2**22 + 1) * float(numpy.float32(0.1)), rtol=1e-6)
    assert_array_equal(values.cumsum().get(), totals)


def test_float16_keeps_its_totals_in_float32():
    totals = clarray.asarray(numpy.ones(60_000, "float16")).cumsum().get()
    assert_array_equal(totals, numpy.arange(1, 60_001).astype("float16"), strict=True)


@pytest.mark.both_shapes
def test_special_values_reach_only_what_follows_them_in_their_row():
    values = whole_numbers((3, 50_000), "float32")
    values[0, 20_000], values[0, 45_000], values[1, 7] = numpy.inf, -numpy.inf, numpy.nan
    check(cumsum, values, 1)
    check(cumsum, values.reshape(-1, 10), 1)
    assert numpy.signbit(clarray.asarray(numpy.full(99, -0.0, "float32")).cumsum().get()).all()


def test_a_product_does_not_overflow_in_a_stretch_of_its_row():
    check(lambda xp, a: a.cumprod(), numpy.arange(70_000, dtype="float32"))
    swings = numpy.tile(numpy.array([2.0**100, 2.0**100, -(2.0**-100), 2.0**-100], "float32"), 999)
    check(lambda xp, a: a.cumprod(), numpy.roll(swings, 1))
    check(lambda xp, a: a.cumprod(), numpy.array([3, numpy.inf, -1, 0, 1], "float32"))


def test_imaginary_parts_are_not_dropped_without_a_warning():
    with pytest.warns(clarray.exceptions.ComplexWarning):
        clarray.empty(0, "complex64").cumsum(dtype="float32")
