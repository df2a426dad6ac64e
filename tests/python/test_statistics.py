"""`bincount`, quantiles, medians, weighted means and covariances."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from fusion_mode import fusion
from reference import check, check_close, check_or_refuse
from samples import COMPLEX, DTYPES, INTEGERS, grid, whole_numbers, with_nans

METHODS = (
    *("linear", "lower", "higher", "midpoint", "nearest", "inverted_cdf", "averaged_inverted_cdf"),
    *("closest_observation", "interpolated_inverted_cdf", "hazen", "weibull", "median_unbiased"),
    "normal_unbiased",
)


@pytest.mark.parametrize(("size", "bins"), [(0, 1), (50, 200), (100_000, 3)])
def test_bincount(size, bins):
    labels = numpy.random.default_rng(0).integers(bins, size=size, dtype="int32")
    check(lambda xp, a: (xp.bincount(a), xp.bincount(a, minlength=9)), labels)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_bincount_of_every_dtype(dtype):
    labels = numpy.array([0, 127, 200 if dtype[0] == "u" else 1, 127]).astype(dtype)
    assert_array_equal(
        clarray.bincount(clarray.asarray(labels)).get(), numpy.bincount(labels.astype(int))
    )


def test_weights_are_summed_accurately_with_the_same_bits_each_time():
    generator = numpy.random.default_rng(0)
    labels, weights = generator.integers(5, size=50_000), generator.random(50_000, "float32")
    first, second = (clarray.bincount(*map(clarray.asarray, (labels, weights))).get() for _ in "12")
    assert_allclose(first, numpy.bincount(labels, weights), rtol=4 * numpy.finfo(first.dtype).eps)
    assert_array_equal(first, second)


@pytest.mark.parametrize("method", METHODS[:5])
def test_methods(method):
    """The fractions are eighths, so every result is exact."""
    values = whole_numbers((3, 6), "float32")
    for q in (37.5, numpy.array([[0, 12.5, 50], [62.5, 87.5, 100]], "float32")):
        check(lambda xp, a, q: xp.percentile(a, q, 1, method=method), values, q)


def test_whole_fractions_keep_the_dtype():
    check(lambda xp, a: xp.quantile(a, [0, 1], 1), whole_numbers((3, 6), "float32"))


@pytest.mark.parametrize("method", METHODS)
def test_methods_at_every_sixteenth(method):
    values = numpy.random.default_rng(0).permutation(24).astype("float32").reshape(3, 8)
    q = numpy.linspace(0, 1, 17, dtype="float32")
    check_close(lambda xp, a, q: xp.quantile(a, q, 1, method=method), values, q)


@fusion("always")
def test_a_median_that_skips_nan():
    check(lambda xp, a: xp.nanmedian(a, 1), with_nans((3, 6)))


@pytest.mark.exhaustive
@pytest.mark.parametrize("method", METHODS)
def test_quantiles_that_skip_nan(method):
    values = with_nans((6, 9))
    values[0], values[1, 1:] = numpy.nan, numpy.nan
    q = numpy.linspace(0, 100, 9, dtype="float32")
    check_close(lambda xp, a, q: xp.nanpercentile(a, q, 1, method=method), values, q)
    check_close(
        lambda xp, a: (xp.nanquantile(a, 0.5, 1, method=method), xp.nanmedian(a, 1)), values
    )


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
def test_weighted_quantiles(name):
    values, weights = whole_numbers((3, 7), "float32"), abs(whole_numbers(7, "float32")) % 4
    values[0, 2] = numpy.nan
    if name == "nanquantile":  # NumPy's cannot broadcast them
        weights = numpy.tile(weights, (3, 1))

    def find(xp, a, w):
        return getattr(xp, name)(a, [0, 0.3, 0.5, 1], 1, method="inverted_cdf", weights=w)

    check(find, values, weights)
    with pytest.raises(ValueError, match="not all zero"):
        find(clarray, clarray.asarray(values), weights * 0)


@pytest.mark.parametrize("dtype", grid(COMPLEX, default=lambda dtype: False))
def test_complex_medians(dtype):
    values = with_nans((5, 4), dtype)
    check(lambda xp, a: (xp.median(a, 0), xp.median(a, 1), xp.nanmedian(a, 1)), values)


def test_averages():
    values, weights = whole_numbers((3, 4), "float32"), numpy.arange(1, 5, dtype="float32")
    check_close(lambda xp, a, w: xp.average(a, 1, w, returned=True), values, weights)
    check_close(lambda xp, a: xp.average(a, 1, returned=True), values)
    with pytest.raises(ZeroDivisionError):
        clarray.average(values, 1, weights * 0)
    with pytest.raises(TypeError, match=r"average.*\(4,\).*\(3, 4\)"):
        clarray.average(values, weights=weights)


@pytest.mark.exhaustive
def test_weights_follow_the_order_of_the_axes():
    weights = abs(whole_numbers((4, 2), "int32")) + 1
    check_close(
        lambda xp, a, w: xp.average(a, (2, 0), w), whole_numbers((2, 3, 4), "int8"), weights
    )


@pytest.mark.parametrize("dtype", grid(["float32", "complex64"], default="float32".__eq__))
def test_covariances(dtype):
    values = whole_numbers((3, 8), dtype)
    check_close(lambda xp, a: (xp.cov(a, dtype=dtype), xp.corrcoef(a, dtype=dtype)), values)


@pytest.mark.exhaustive
@pytest.mark.parametrize("ddof", [None, 0, 2])
def test_weighted_covariances(ddof):
    values, weights = whole_numbers((8, 3), "int16"), abs(whole_numbers(8, "int16")) + 1

    def find(xp, a, w):
        choices = (None, None), (w, None), (None, w / 2), (w, w / 2)
        return [xp.cov(a, a[:, 0], False, False, ddof, *choice) for choice in choices]

    check_close(find, values, weights, tolerance=1e-4)


@pytest.mark.parametrize("axis", [None, 0, (0, 2)])
def test_axes(axis):
    values = whole_numbers((2, 3, 4), "float32")
    check(lambda xp, a: xp.quantile(a, 0.25, axis, keepdims=True), values)
    check(lambda xp, a: xp.median(a, axis), values)


@pytest.mark.parametrize("dtype", grid(DTYPES[1:], default=lambda dtype: dtype == "float32"))
def test_dtypes(dtype):
    values = whole_numbers(500, dtype)
    check(lambda xp, a: (xp.percentile(a, (25, 50)), xp.quantile(a, 0.5), xp.median(a)), values)


def test_special_values():
    values = numpy.array([[1, numpy.nan], [1, numpy.inf], [numpy.inf] * 2, [-0.5, 2]], "float32")
    check(lambda xp, a: xp.median(a, 1), values)
    check(lambda xp, a: xp.quantile(a, 0, 1, method="lower"), values)
    check(lambda xp, a: (xp.median(a, 0), xp.median(a, 1)), numpy.ones((0, 2), "float32"))
    check_or_refuse(lambda xp, a: xp.median(a), numpy.array(3, "float32"))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: clarray.bincount(a - 1), ValueError, "negative"),
        (lambda a: clarray.bincount(a[None]), ValueError, r"\(1, 3\)"),
        (lambda a: clarray.bincount(a, a[1:]), ValueError, r"\(3,\) and \(2,\)"),
        (lambda a: clarray.bincount(a, minlength=-1), ValueError, "minlength"),
        (lambda a: clarray.bincount(a.view("float32")), TypeError, "float32"),
        (lambda a: clarray.percentile(a, [5, 101]), ValueError, "0 to 100"),
        (lambda a: clarray.quantile(a, numpy.nan), ValueError, "nan"),
        (lambda a: clarray.quantile(a, 0.5, method="guess"), ValueError, "guess"),
        (lambda a: clarray.quantile(a, 0.5, weights=a), ValueError, "inverted_cdf"),
        (lambda a: clarray.cov(a[None, None]), ValueError, r"cov.*\(1, 1, 3\)"),
        (lambda a: clarray.cov(a, fweights=a - 1), ValueError, "negative"),
        (lambda a: clarray.quantile(clarray.empty(3, "complex64"), 1), TypeError, "complex64"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(clarray.asarray(numpy.arange(3, dtype="int32")))
