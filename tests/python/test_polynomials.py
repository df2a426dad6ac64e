"""`poly1d`, its functions, and `clarray.polynomial`."""

import numpy
import numpy.polynomial.polyutils
import pytest

import clarray
from reference import check, check_close
from samples import whole_numbers

LONG, SHORT = numpy.array([0, 2, -3, 0, 1], "float32"), numpy.array([1, 4], "float32")


def test_arithmetic():
    def combine(xp, a, b):
        return xp.polyadd(b, a), xp.polysub(b, a), xp.polymul(a, b), xp.polyval(a, b), xp.poly(a)

    check(combine, LONG, SHORT)


def test_the_class():
    def combine(xp, a, b):
        p, q = xp.poly1d(a), xp.poly1d(b)
        assert (p.order, len(q), p == p, p != q) == (3, 1, True, True)
        q[2] = 5
        return p(b), p[1], *(r.coeffs for r in (p + q, p - q, p * q, -p, 2 * p, p / 2))

    check(combine, LONG, SHORT)
    assert str(clarray.poly1d(LONG, variable="z")) == str(numpy.poly1d(LONG, variable="z"))


@pytest.mark.exhaustive
def test_powers_and_calculus():
    def combine(xp, a, b):
        p, q = xp.poly1d(a), xp.poly1d(b)
        return [r.coeffs for r in (q**5, p(q), 1 - p, p.deriv(2), p.integ(2, [1, 2]))]

    check_close(combine, LONG, SHORT)


@pytest.mark.exhaustive
def test_roots():
    def find(xp, a):
        return xp.sort(xp.roots(a)), xp.poly(xp.roots(a[1:4] * a[1:4]))

    check_close(find, numpy.array([0, 1, -3, 2, 0], "float32"), tolerance=1e-3)


@pytest.mark.exhaustive
@pytest.mark.parametrize("shape", [(9,), (9, 2)], ids=str)
def test_polyfit(shape):
    x, y = numpy.arange(9) - 4, whole_numbers(shape, "int64")
    check_close(lambda xp, x, y: xp.polyfit(x, y, 2, w=x + 5, cov=True), x, y, tolerance=1e-3)
    with pytest.warns(clarray.exceptions.RankWarning):
        clarray.polyfit(clarray.asarray(x[:2]), clarray.asarray(y[:2]), 3)


@pytest.mark.exhaustive
def test_a_fit_to_points_that_are_all_at_zero_is_their_mean():
    with pytest.warns(clarray.exceptions.RankWarning):
        fit = clarray.polyfit(clarray.zeros(3), clarray.arange(3), 1)
    assert fit.tolist() == pytest.approx([0, 1])


def test_power_series():
    def combine(xp, c, x):
        series, tools = xp.polynomial.polynomial, xp.polynomial.polyutils
        values = series.polyval(x, c), series.polyvalfromroots(x, c), series.polyvander(x, 3)
        trimmed = tools.trimseq(c[:4]), tools.trimcoef(c, 1), *tools.as_series([c, x])
        return *values, *trimmed, series.polycompanion(c)

    check(combine, LONG, SHORT)


@pytest.mark.parametrize("degree", [0, 1, 8, 9])
def test_powers_by_products_and_by_a_scan(degree):
    def powers(xp, x):
        return [xp.polynomial.polynomial.polyvander(it, degree) for it in (x, x.T, x[:0], x[0, 1])]

    check(powers, numpy.array([[0, -2, 0.5], [3, -1.5, 1]], "float32"))


@pytest.mark.parametrize("series", [[0], [0, 0], [1, 0, 2], [0, 3, 0, 0], [1, 0, 1e-3, 0]], ids=str)
def test_trimming(series):
    def trim(xp, c):
        tools = xp.polynomial.polyutils
        return tools.trimseq(c), tools.trimseq(c[::-1]), tools.trimseq(c[:0]), tools.trimcoef(c, 1)

    check(trim, numpy.array(series, "float32"))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: clarray.polyadd(a[None], a), ValueError, r"polyadd.*\(1, 3\)"),
        (lambda a: clarray.polyval(2, a), TypeError, "polyval"),
        (lambda a: clarray.poly1d(a) ** -1, ValueError, "exponent"),
        (lambda a: numpy.asarray(clarray.poly1d(a)), TypeError, "get"),
        (lambda a: clarray.polyfit(a, a[1:], 1), TypeError, r"polyfit.*\(2,\)"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(clarray.ones(3, "float32"))
