"""Differences, derivatives, integrals, convolution and interpolation."""

import itertools

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
from fusion_mode import fusion
from layouts import LAYOUTS, Placed
from reference import check, check_close
from samples import COMPLEX, DTYPES, grid, needs_float64, whole_numbers

EVERY_DTYPE = grid((*DTYPES, *COMPLEX), default=lambda dtype: dtype == "float32")
KNOTS = numpy.array([-6, -2, -1, 1, 5, 7], "float32")


@pytest.mark.parametrize("dtype", EVERY_DTYPE)
def test_diff(dtype):
    def differences(xp, a):
        return [*(xp.diff(a, n) for n in (0, 1, 3, 9)), xp.diff(a, prepend=a[0], append=a[:2])]

    check(differences, whole_numbers(7, dtype))


@pytest.mark.exhaustive
def test_diff_on_either_axis():
    check(lambda xp, a: (xp.diff(a, 2, 0), xp.diff(a, append=1)), whole_numbers((4, 5), "uint8"))


def test_ediff1d():
    check(lambda xp, a: (xp.ediff1d(a), xp.ediff1d(a, a[:2], a[0])), whole_numbers(7, "float32"))


@pytest.mark.parametrize("edge_order", grid([1, 2], default=lambda order: order == 2))
@fusion("always")
def test_gradient(edge_order):
    def derivatives(xp, a, x):
        return [xp.gradient(a, spacing, edge_order=edge_order) for spacing in (0.5, x)]

    check_close(derivatives, whole_numbers(6, "float32"), KNOTS)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", ["uint8", "float16", "complex64"])
def test_gradient_on_several_axes(dtype):
    values = whole_numbers((6, 2, 4), dtype)
    check_close(lambda xp, a, x: xp.gradient(a, 2, x, axis=(-1, 0)), values, KNOTS, tolerance=1e-2)
    check(lambda xp, a: xp.gradient(a), values)


def test_trapezoid():
    values = whole_numbers(6, "float32")
    check(lambda xp, a, x: (xp.trapezoid(a, dx=2), xp.trapezoid(a, x)), values, KNOTS)


@pytest.mark.parametrize("dtype", EVERY_DTYPE)
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_convolve_and_correlate(mode, dtype):
    for lengths in itertools.product((4, 7), repeat=2):
        a, v = (whole_numbers(length, dtype, seed) for seed, length in enumerate(lengths))
        check(lambda xp, a, v: (xp.convolve(a, v, mode), xp.correlate(a, v, mode)), a, v)


def test_a_nan_reaches_only_the_sums_that_take_it():
    taps = numpy.array([numpy.nan, 1, 2, numpy.inf], "float32")
    check(lambda xp, a, v: xp.convolve(a, v), numpy.arange(1, 8, dtype="float32"), taps)


@pytest.mark.exhaustive
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("taps", [1, 3, 700, 4999])
def test_long_convolutions(taps, layout):
    a, v = (Placed(whole_numbers(length, "float32"), layout) for length in (5001, taps))
    check(lambda xp, a, v: (xp.convolve(a, v), xp.correlate(a, v)), a, v)


@needs_float64
@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_the_longest_take_a_transform(dtype):
    a, v = whole_numbers(70_000, dtype), numpy.zeros(70_000, dtype)
    v[0], v[-1] = 2, -1
    expected = numpy.pad(2 * a, (0, a.size - 1)) - numpy.pad(a, (a.size - 1, 0))
    with clarray.profile() as profile:
        actual = clarray.convolve(clarray.asarray(a), clarray.asarray(v)).get()
    assert "convolve" not in str(profile)
    assert_allclose(actual, expected, atol=1e-12, strict=True)


@pytest.mark.parametrize("dtype", grid(["float32", "int8", "complex64"], default="float32".__eq__))
def test_interp(dtype):
    x = numpy.append(numpy.arange(-8, 9, 0.5), [numpy.nan, numpy.inf]).astype("float32")
    heights = whole_numbers(6, dtype)
    check_close(lambda xp, *it: (xp.interp(*it), xp.interp(*it, 30, -30)), x, KNOTS, heights)


def test_interp_beside_infinities():
    heights = numpy.array([1, numpy.inf, numpy.inf, 2, -numpy.inf, numpy.inf], "float32")
    check(lambda xp, *it: xp.interp(*it), numpy.arange(-8, 9, 0.5, "float32"), KNOTS, heights)


@pytest.mark.exhaustive
def test_periodic_interp():
    x, heights = whole_numbers((4, 9), "int16") * 3, whole_numbers(6, "float32")
    check_close(lambda xp, *it: xp.interp(*it, period=-15), x, KNOTS, heights)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: clarray.diff(a, -1), ValueError, "negative"),
        (lambda a: clarray.diff(a[0]), ValueError, "one axis"),
        (lambda a: clarray.ediff1d(a, 1j), TypeError, "complex"),
        (lambda a: clarray.gradient(a, 1, 2), TypeError, "2 spacings for 1"),
        (lambda a: clarray.gradient(a, a[1:]), ValueError, r"\(2,\).*\(3,\)"),
        (lambda a: clarray.gradient(a[1:], edge_order=2), ValueError, "too short"),
        (lambda a: clarray.convolve(a, a[:0]), ValueError, r"convolve.*\(3,\) and \(0,\)"),
        (lambda a: clarray.correlate(a, a, "half"), ValueError, "correlate.*half"),
        (lambda a: clarray.interp(a, a, a[1:]), ValueError, r"interp.*\(3,\) and \(2,\)"),
        (lambda a: clarray.interp(a, a, a, period=0), ValueError, "period"),
        (lambda a: clarray.interp(a, a, a, 1j), TypeError, "complex"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(clarray.ones(3, "float32"))
