"""Histograms and `digitize`."""

import numpy
import pytest

import clarray
from reference import assert_same, check, check_close
from samples import COMPLEX, DTYPES, FLOATS, grid, needs_float64, whole_numbers

EDGES = numpy.array([-7, -2, -2, 0.5, 3, 8], "float32")
RULES = ("auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges")


@pytest.mark.parametrize("dtype", grid(DTYPES, default=lambda dtype: dtype == "float32"))
@pytest.mark.parametrize("size", [0, 1, 5000])
def test_even_bins(size, dtype):
    check(
        lambda xp, a: (*xp.histogram(a, 4), *xp.histogram(a, 8, (1, 5))), whole_numbers(size, dtype)
    )


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    "edges", [[-numpy.inf, 0, numpy.inf], [-3e38, 1, 3e38], [2, 2], [0, 1e-30, 2, 2, 2, 9]], ids=str
)
def test_edges_that_mislead_a_guess(edges):
    values = numpy.array([*range(-9, 10), numpy.nan, numpy.inf, -numpy.inf, 3e38], "float32")
    edges = numpy.array(edges, "float32")
    check(lambda xp, a, edges: xp.histogram(a[::-1], edges)[0], values, edges)


@pytest.mark.parametrize("dtype", grid(FLOATS, default=lambda dtype: dtype == "float32"))
def test_values_at_and_beside_the_edges(dtype):
    edges = numpy.histogram_bin_edges(numpy.empty(0, dtype), 37, (0.1, 3.3))
    beside = [numpy.nextafter(edges, edges + step) for step in (-1, 1)]
    values = numpy.concatenate([edges, *beside, [numpy.nan, numpy.inf]], dtype=dtype)
    check(lambda xp, a: xp.histogram(a, 37, (0.1, 3.3)), values)


def test_given_edges():
    values = whole_numbers(500, "float32")
    check(lambda xp, a, edges: xp.histogram(a, edges), values, EDGES)
    check(lambda xp, a: xp.histogram(a, list(EDGES)), values)
    check_close(lambda xp, a: xp.histogram(a, EDGES[2:], density=True), values)


@pytest.mark.parametrize("dtype", grid(("int64", *FLOATS, *COMPLEX), default="float32".__eq__))
def test_weights(dtype):
    values, weights = whole_numbers(500, "float32"), whole_numbers(500, dtype, seed=1)
    check(lambda xp, a, w: xp.histogram(a, 4, weights=w), values, weights)


@pytest.mark.exhaustive
def test_narrow_weights_do_not_wrap():
    totals, _ = clarray.histogram(
        clarray.zeros(300, "float32"), 1, weights=clarray.ones(300, "int8")
    )
    assert_same(totals, numpy.array([300]))


@pytest.mark.parametrize(
    ("rule", "limits"), grid(RULES, [None, (-1, 2)], default=lambda *case: case == ("fd", None))
)
def test_rules(rule, limits):
    values = numpy.random.default_rng(0).gamma(4, 0.3, 400).astype("float32")
    check(lambda xp, a: xp.histogram_bin_edges(a, rule, limits), values)


def test_grids():
    x, y, z = whole_numbers((3, 400), "float32")
    check(lambda xp, x, y: xp.histogram2d(x, y, [3, EDGES]), x, y)
    check(lambda xp, x, y, z: xp.histogramdd([x, y, z], (2, 3, 4))[0], x, y, z)


@needs_float64
@pytest.mark.exhaustive
def test_weighted_densities_on_a_grid():
    def find(xp, points, w):
        totals, edges = xp.histogramdd(points, 3, [None, (-3, 3)], weights=w, density=True)
        return totals, *edges

    check_close(find, whole_numbers((400, 2), "int16"), abs(whole_numbers(400, "int8")))


@pytest.mark.parametrize("right", [False, True])
def test_digitize(right):
    values = numpy.append(whole_numbers(60, "float32"), numpy.float32("nan"))
    for edges in (EDGES, EDGES[::-1], EDGES[:0]):
        check(lambda xp, a, edges: xp.digitize(a, edges, right), values, edges)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: clarray.histogram(a, a), ValueError, "monotonically"),
        (lambda a: clarray.histogram(a, 0), ValueError, "positive"),
        (lambda a: clarray.histogram(a, "guess"), ValueError, "guess"),
        (lambda a: clarray.histogram(a, "fd", weights=a), TypeError, "weights"),
        (lambda a: clarray.histogram(a / 0), ValueError, "not finite"),
        (lambda a: clarray.histogram(a, weights=a[1:]), ValueError, r"\(2,\), not \(3,\)"),
        (lambda a: clarray.histogram(a.get()), TypeError, "asarray"),
        (lambda a: clarray.histogramdd(a[None], [2, 2]), ValueError, "2 entries for 3"),
        (lambda a: clarray.digitize(a, a), ValueError, "monotonically"),
        (lambda a: clarray.digitize(1j, a), TypeError, "digitize.*complex"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(clarray.asarray([1, 3, 2], "float32"))
