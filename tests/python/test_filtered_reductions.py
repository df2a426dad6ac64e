"""Reductions and scans that skip NaN, or take `where`, `initial` or `mean`."""

import numpy
import pytest

import clarray
from fusion_mode import fusion
from layouts import LAYOUTS, Placed
from reference import assert_same, check, check_close, check_or_refuse
from samples import COMPLEX, FLOATS, grid, whole_numbers, with_nans

SKIPPING = ("nansum", "nanprod", "nanmin", "nanmax", "nanmean", "nanvar", "nanstd")
MASKED = ("sum", "prod", "min", "max", "any", "all", "mean", "var", "std", *SKIPPING)
DTYPES = ("int8", *FLOATS, *COMPLEX)


def sample(name, dtype):
    """Values whose products stay small, and among which are NaNs if the op skips them."""
    if dtype == "int8":
        return whole_numbers((5, 7), dtype)
    return (with_nans if name in SKIPPING else whole_numbers)((5, 7), dtype) / 8


def tolerance_of(dtype):
    return 1e-2 if dtype == "float16" else 1e-5


@pytest.mark.parametrize(
    ("name", "dtype"), grid(SKIPPING, DTYPES, default=lambda _, d: d == "float32")
)
def test_nan_is_skipped(name, dtype):
    values = sample(name, dtype)
    if dtype != "int8":
        values[0] = numpy.nan
    check_close(lambda xp, a: getattr(xp, name)(a, 1), values, tolerance=tolerance_of(dtype))


@pytest.mark.exhaustive
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_long_rows_in_every_layout(layout, axis):
    values = Placed(with_nans((301, 517)), layout)
    check_close(
        lambda xp, a: (xp.nanmean(a, axis), xp.nanvar(a, axis, ddof=1)), values, tolerance=1e-4
    )


def test_an_infinity_anywhere_spoils_the_variance():
    values = numpy.where(numpy.eye(5, 7), numpy.inf, with_nans((5, 7)))
    check(lambda xp, a: xp.nanvar(a, 1), values)


def test_a_large_mean_costs_the_variance_no_accuracy():
    values = with_nans((5, 7))
    actual = clarray.nanvar(clarray.asarray(values + 2**20), 1).get()
    numpy.testing.assert_allclose(actual, numpy.nanvar(values, 1), rtol=1e-5)


@pytest.mark.parametrize("dtype", grid(["float32", "complex64"], default="float32".__eq__))
def test_the_index_of_an_extreme_skips_nan(dtype):
    nan, inf = numpy.nan, numpy.inf
    values = numpy.array([[nan, 2, 1, 2], [nan, -inf, nan, -inf], [nan, nan, inf, nan], [nan] * 4])
    device = clarray.asarray(values.astype(dtype))
    assert_same(clarray.nanargmax(device, 1), numpy.array([1, 1, 2, -1]))
    assert_same(clarray.nanargmin(device, 1), numpy.array([2, 1, 2, -1]))


def test_an_index_takes_a_dtype_and_numpys_place_for_out():
    device, out = clarray.asarray(numpy.eye(3, dtype="float32")), clarray.empty(3, "int64")
    assert clarray.argmax(device, 1, out) is out
    assert_same(out, numpy.arange(3))
    assert_same(device.argmax(1, dtype="int8"), numpy.arange(3, dtype="int8"))


@pytest.mark.parametrize(
    ("name", "dtype"),
    grid(
        MASKED, DTYPES, default=lambda n, d: n in ("sum", "max", "mean", "var") and d == "float32"
    ),
)
def test_where_and_initial(name, dtype):
    values = sample(name, dtype)
    mask = whole_numbers((5, 7), "bool")
    mask[0] = False
    extra = {"initial": 2} if name.removeprefix("nan") in ("sum", "prod", "min", "max") else {}

    def reduce(xp, a, where):
        return getattr(xp, name)(a, 1, where=where, **extra)

    check_close(reduce, values, mask, tolerance=tolerance_of(dtype))


def test_initial_serves_an_empty_array_and_fills_out():
    values = numpy.empty((2, 0), "float32")
    check(lambda xp, a: a.max(1, xp.empty(2, "float32"), initial=-3), values)
    check_or_refuse(lambda xp, a: a.max(initial=-numpy.inf), numpy.ones(3, "int32"))


@pytest.mark.exhaustive
def test_unusual_arguments():
    values = with_nans((5, 7))
    check(lambda xp, a: (xp.nansum(a, dtype="int32"), xp.nanprod(a[0], dtype="int32")), values)
    check(
        lambda xp, a: (
            a.sum(where=False),
            a[0].sum(where=1),
            xp.nanmin(a, 1, initial=xp.nanmax(a[0])),
        ),
        values,
    )
    check_close(lambda xp, a: xp.nanvar(a, 0, ddof=3), values)
    check_close(lambda xp, a: xp.var(a, 1, ddof=2, where=a[0] == a[0]), values)


@pytest.mark.parametrize(
    ("name", "dtype"),
    grid(
        ("std", "nanvar"),
        ("float32", "complex64"),
        default=lambda *case: case == ("std", "float32"),
    ),
)
@fusion("always")
def test_a_given_mean(name, dtype):
    values = sample(name, dtype)
    centres = whole_numbers((5, 1), dtype)
    check_close(lambda xp, a, c: getattr(xp, name)(a, 1, mean=c, correction=1), values, centres)


@fusion("always")
def test_ranges_and_counts():
    check(lambda xp, a: (xp.ptp(a, 1), xp.count_nonzero(a, 1)), whole_numbers((5, 7), "float32"))


@pytest.mark.parametrize(
    "total",
    [
        lambda xp, z, dtype: z.sum(dtype=dtype),
        *(
            pytest.param(total, marks=pytest.mark.exhaustive)
            for total in [
                lambda xp, z, dtype: z.cumsum(dtype=dtype),
                lambda xp, z, dtype: xp.maximum.reduce(z, dtype=dtype),
                lambda xp, z, dtype: xp.multiply.accumulate(z, dtype=dtype),
                lambda xp, z, dtype: xp.add.reduceat(z, [1, 0], dtype=dtype),
            ]
        ),
    ],
)
def test_a_real_total_of_complex_numbers_warns(total):
    z = numpy.array([3j, 1 + 2j], "complex64")
    with pytest.warns(clarray.exceptions.ComplexWarning):
        actual = total(clarray, clarray.asarray(z), "float32")
    assert_same(actual, total(numpy, z.real, "float32"))


@pytest.mark.exhaustive
def test_a_total_in_bools_sees_imaginary_parts():
    check(lambda xp, z: z.cumsum(dtype=bool), numpy.array([0, 3j], "complex64"))


def test_integers_add_into_a_float_output_on_any_device():
    check(lambda xp, a: a.sum(1, out=xp.empty(2, "float32")), whole_numbers((2, 3), "int64"))


def test_running_totals():
    values = with_nans((2, 5))
    check(lambda xp, a: (xp.nancumsum(a, 1), xp.nancumprod(a, 1)), values)
    device = clarray.asarray([2, 3, 4], "float32")
    assert clarray.cumulative_sum(device, include_initial=True).tolist() == [0, 2, 5, 9]
    assert clarray.cumulative_prod(device, include_initial=True).tolist() == [1, 2, 6, 24]
    assert clarray.cumulative_sum(device[None], axis=-1).tolist() == [[2, 5, 9]]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: a.sum(where=a), TypeError, "sum: `where`.*float32"),
        (lambda a: a[0].sum(where=a > 0), ValueError, r"\(2, 200\).*\(200,\)"),
        (lambda a: a.sum(where=[True]), TypeError, "asarray"),
        (lambda a: a.max(where=a > 0), ValueError, "max.*initial"),
        (lambda a: a.sum(initial=a), ValueError, r"initial.*\(2, 200\)"),
        (lambda a: clarray.nanmin(a[:0]), ValueError, "nanmin: a zero-size"),
        (lambda a: a.var(ddof=1, correction=1), ValueError, "not both"),
        (lambda a: a[0].var(mean=a), ValueError, r"`mean`.*\(2, 200\)"),
        (lambda a: a.argmax(dtype="int8"), ValueError, "int8.*400"),
        (lambda a: clarray.cumulative_sum(a), ValueError, "needs an axis"),
        (lambda a: clarray.nancumsum([1.0]), TypeError, "nancumsum.*asarray"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(clarray.ones((2, 200), "float32"))
