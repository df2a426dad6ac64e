"""Generator, and the routines that it shares with RandomState. Seeds are fixed."""

import itertools
import math

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import clarray
from clarray.random import Philox4x3210, RandomState, default_rng
from reference import assert_same
from samples import DEFAULT_FLOAT, INTEGERS, counting, grid

COUNT = 20_000
CHANCE = 1e-6


def assert_frequencies(samples, outcomes, probabilities):
    """Pearson's test of rows, which must all be among the outcomes."""
    counts = numpy.array([(samples == outcome).all(-1).sum() for outcome in outcomes])
    expected = numpy.asarray(probabilities) * len(samples)
    assert counts[expected > 0].sum() == len(samples)
    assert stats.chisquare(counts[expected > 0], expected[expected > 0]).pvalue > CHANCE


def shares_of(total, parts):
    return [it for it in itertools.product(range(total + 1), repeat=parts) if sum(it) == total]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("random", ()),
        ("standard_normal", ()),
        ("standard_exponential", ()),
        ("standard_gamma", (2,)),
        ("gamma", (2, 3)),
    ],
)
def test_it_draws_what_random_state_would(name, parameters):
    """The other tests check RandomState's distributions."""
    ours, legacy = (
        getattr(source, name)(*parameters, size=(10, 100), dtype="float32")
        for source in (default_rng(1), RandomState(Philox4x3210(1)))
    )
    assert_same(ours, legacy.get())


@pytest.mark.parametrize("name", ["random", "standard_normal", "standard_exponential"])
@pytest.mark.parametrize(("start", "shape"), [(4, (2, 4)), (1, (2, 4)), (4, (3, 3)), (4, (0, 1))])
def test_out_is_filled_as_it_lies_and_no_further(name, start, shape):
    stop = start + math.prod(shape)
    expected = numpy.full(16, -9, "f")
    expected[start:stop] = getattr(default_rng(2), name)(stop - start, "f").get()
    for order in "CF":
        memory = clarray.asarray(numpy.full(16, -9, "f"))
        out = memory[start:stop].reshape(shape, order=order)
        assert getattr(default_rng(2), name)(dtype="f", out=out) is out
        assert_same(memory, expected)


def test_bad_outs():
    rng, out = default_rng(3), clarray.empty((2, 4), "f")
    with pytest.raises(TypeError, match="out must be a device array of float32, not ndarray"):
        rng.random(dtype="f", out=numpy.empty(2, "f"))
    with pytest.raises(TypeError, match="not int32"):
        rng.random(dtype="f", out=out.view("i4"))
    with pytest.raises(ValueError, match=r"size is 8, but out has shape \(2, 4\)"):
        rng.standard_normal(8, "f", out)
    with pytest.raises(ValueError, match="contiguous in C or F order"):
        rng.random(dtype="f", out=out[:, ::2])
    with pytest.raises(ValueError, match="contiguous in C order"):
        rng.standard_gamma(1, dtype="f", out=out.T)
    with pytest.raises(TypeError, match="float32 or float64, not float16"):
        rng.standard_exponential(2, "float16")


@pytest.mark.parametrize("endpoint", [False, True])
@pytest.mark.parametrize("place", [list, numpy.array, clarray.array])
def test_integers_between_arrays(place, endpoint):
    low, high = [-3, 0, 2**63 - 4], [-1, 3, 2**63 - 1]
    samples = default_rng(4).integers(place(low), place(high), (COUNT, 3), endpoint=endpoint).get()
    for first, last, column in zip(low, high, samples.T, strict=True):
        values, counts = numpy.unique(column, return_counts=True)
        assert values.tolist() == list(range(first, last + endpoint))
        assert stats.chisquare(counts).pvalue > CHANCE


@pytest.mark.parametrize("dtype", grid(INTEGERS, default=lambda d: d in ("int8", "uint64")))
def test_bounds_reach_the_ends_of_a_dtype_and_no_further(dtype):
    rng, least, most = default_rng(5), numpy.iinfo(dtype).min, numpy.iinfo(dtype).max
    ends = numpy.array([least, most], dtype)
    assert_same(rng.integers([least, most], [least + 1, most + 1], dtype=dtype), ends)
    assert_same(rng.integers(ends, ends, dtype=dtype, endpoint=True), ends)
    assert rng.integers(most, most, dtype=dtype, endpoint=True).item() == most
    for low, high in (least - 1, 1), (0, most + 2), (1, 1), (0, 0), (1, -1):
        for place in (lambda bound: bound, lambda bound: [bound, bound]):
            with pytest.raises(ValueError, match=r"out of (range|bounds)|do not fit"):
                rng.integers(place(low), place(high), dtype=dtype).get()


def test_legacy_integers():
    state = RandomState(6)
    assert set(state.random_integers(3, size=99).tolist()) == {1, 2, 3}
    assert set(state.random_integers(-1, 1, 99).tolist()) == {-1, 0, 1}
    assert stats.kstest(state.tomaxint(COUNT).get() / 2**63, "uniform").pvalue > CHANCE


def test_bytes():
    rng = default_rng(7)
    assert [len(rng.bytes(length)) for length in (0, 1, 9)] == [0, 1, 9]
    assert stats.chisquare(numpy.bincount(list(rng.bytes(COUNT)), minlength=256)).pvalue > CHANCE
    with pytest.raises(ValueError, match="negative"):
        rng.bytes(-1)


def test_only_generator_draws_no_items_from_an_urn():
    none = clarray.asarray(numpy.zeros(2, "int64"))
    assert_same(default_rng(8).hypergeometric(3, 4, none), none.get())
    for nsample in 0, none, none.view("uint64"):
        with pytest.raises(ValueError, match=r"nsample < 1|out of range"):
            clarray.random.hypergeometric(3, 4, nsample).get()


def test_an_array_of_counts_may_be_floats_but_not_fractions():
    rng, counts = default_rng(19), clarray.asarray(numpy.float32([2, 3, 2.5]))
    assert rng.binomial(counts[:2], 1).tolist() == [2, 3]
    with pytest.raises(ValueError, match="out of range for sample 2"):
        rng.binomial(counts, 1).get()


def test_some_legacy_routines_refuse_a_bad_array_at_once():
    scales = clarray.asarray(numpy.float32([1, -1]))
    with pytest.raises(ValueError, match="out of range for sample 1"):
        clarray.random.exponential(scales, dtype="f")
    samples = default_rng(9).exponential(scales, dtype="f")
    with pytest.raises(ValueError, match="out of range for sample 1"):
        samples.get()


def test_continuous_samples_can_be_cast_to_integers():
    floats, integers = (RandomState(10).gamma(9, 1, 1000, it) for it in (float, "int64"))
    assert_same(integers, floats.get().astype("int64"))


@pytest.mark.parametrize("make", [default_rng, RandomState])
def test_multinomial(make):
    p = [0.25, 0, 0.125, 0.5, 0.125]
    samples = make(11).multinomial(3, p, COUNT).get()
    assert samples.dtype == "int64"
    outcomes = shares_of(3, 5)
    assert_frequencies(samples, outcomes, stats.multinomial(3, p).pmf(outcomes))


def test_multinomial_broadcasts_and_gives_the_last_outcome_what_is_left():
    rng = default_rng(12)
    counts = rng.multinomial([[2], [2**60]], [[1, 0, 0], [0, 0, 0.5]])
    assert_same(counts, numpy.array([[2], [2**60]])[..., None] * [[1, 0, 0], [0, 0, 1]])
    assert_same(rng.multinomial(5, [1], 2), numpy.array([[5], [5]]))
    assert rng.multinomial(5, [0.5, 0.5], 0).shape == (0, 2)
    assert rng.multinomial(2**60, [0.1] * 10 + [0]).tolist()[-1] == 0


@pytest.mark.exhaustive
def test_multinomial_takes_rounded_probabilities_from_the_device():
    counts = default_rng(13).multinomial(10**9, clarray.asarray(numpy.array([0.1] * 10 + [0])))
    assert counts.tolist()[-1] == 0
    assert stats.chisquare(counts.get()[:-1]).pvalue > CHANCE


def test_multivariate_hypergeometric():
    rng, colors = default_rng(14), [3, 0, 5, 2, 4]
    outcomes = shares_of(4, 5)
    assert_frequencies(
        rng.multivariate_hypergeometric(colors, 4, COUNT).get(),
        outcomes,
        stats.multivariate_hypergeom(colors, 4).pmf(outcomes),
    )
    assert rng.multivariate_hypergeometric([], 0, 2).shape == (2, 0)


@pytest.mark.parametrize("method", ["cholesky", "eigh"])
@pytest.mark.parametrize("root", [[[2, 0], [-1, 0.5]], [[2, 0], [1, 0]]], ids=["full", "singular"])
def test_multivariate_normal(method, root):
    mean, cov = numpy.float32([1, -2]), numpy.float32(root) @ numpy.float32(root).T
    rng = default_rng(15)
    samples = rng.multivariate_normal(mean, cov, COUNT, "raise", method=method, dtype="f").get()
    assert (samples.shape, samples.dtype) == ((COUNT, 2), "float32")
    for direction in numpy.array([[1, 0], [0, 1], [1, 1], [1, -1]]):
        exact = stats.norm(direction @ mean, math.sqrt(direction @ cov @ direction))
        assert stats.kstest(samples @ direction, exact.cdf).pvalue > CHANCE
    if not root[1][1]:
        assert_allclose((samples - mean) @ [1, -2], 0, atol=0.01)


@pytest.mark.parametrize("method", ["cholesky", "svd"])
@pytest.mark.parametrize("cov", [[[1, 2], [2, 1]], [[1, 5], [0, 1]]], ids=["negative", "skew"])
def test_a_bad_covariance(method, cov):
    arguments = numpy.zeros(2, "f"), numpy.float32(cov), COUNT
    draw = default_rng(16).multivariate_normal
    with pytest.raises(ValueError, match="not symmetric positive-semidefinite"):
        draw(*arguments, check_valid="raise", method=method, dtype="f")
    with pytest.warns(RuntimeWarning, match="not symmetric positive-semidefinite"):
        draw(*arguments, method=method, dtype="f")


@pytest.mark.exhaustive
def test_legacy_multivariate_normal_has_the_default_float():
    samples = clarray.random.multivariate_normal([1, 2], [[0, 0], [0, 0]], (2, 1))
    assert_same(samples, numpy.array([[[1, 2]]] * 2, DEFAULT_FLOAT))


def test_each_line_is_permuted_by_itself():
    lines = numpy.tile(numpy.arange(4), (COUNT, 1))
    orders = list(itertools.permutations(range(4)))
    rows = default_rng(17).permuted(lines, axis=1).get()
    assert_frequencies(rows, orders, [1 / 24] * 24)
    assert stats.chisquare(numpy.bincount(rows[::2, 0] * 4 + rows[1::2, 0])).pvalue > CHANCE
    columns = clarray.asarray(lines.T.copy())
    assert default_rng(17).permuted(columns, axis=0, out=columns) is columns
    assert_same(columns, rows.T)


def test_whole_slices_move_along_an_axis():
    host = counting((2, 9), "int64")
    order = default_rng(18).permutation(9).get()
    assert_same(default_rng(18).permutation(host, axis=-1), host[:, order])
    assert_same(default_rng(18).choice(host, 4, replace=False, axis=1), host[:, order[:4]])
    a = clarray.asarray(host)
    default_rng(18).shuffle(a, axis=1)
    assert_same(a, host[:, order])
    flat = default_rng(18).permutation(18).get()
    assert_array_equal(default_rng(18).permuted(host).get(), flat.reshape(2, 9))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        ("multinomial(-1, [1])", ValueError, "negative"),
        ("multinomial([1.5], [1])", TypeError, "integers"),
        ("multinomial(1, [0.6, 0.6, 0])", ValueError, "at most 1"),
        ("multinomial(1, [float('nan'), 1])", ValueError, "from 0 to 1"),
        ("multinomial(1, [])", ValueError, "have entries"),
        ("multinomial([1, 2], [1], 1)", ValueError, "do not fit size"),
        ("multivariate_hypergeometric([1, 2], 4)", ValueError, "their sum"),
        ("multivariate_hypergeometric([1.5], 1)", ValueError, "integers"),
        ("multivariate_hypergeometric([1], 1, method='x')", ValueError, "marginals or count"),
        ("multivariate_normal([0, 0], [[1]])", ValueError, r"\(2,\) and \(1, 1\)"),
        ("multivariate_normal([0], [[1]], method='x')", ValueError, "cholesky, eigh or svd"),
        ("multivariate_normal([0], [[1]], check_valid='x')", ValueError, "ignore, warn or raise"),
        ("permuted([[1]], axis=2)", numpy.exceptions.AxisError, "axis 2"),
        ("permuted([1], out=clarray.empty(2))", ValueError, r"shape \(2,\)"),
        ("choice([[1]], axis=2)", numpy.exceptions.AxisError, "axis 2"),
        ("integers(2, dtype='f')", TypeError, "float32"),
    ],
)
def test_bad_arguments(call, error, cause):
    with pytest.raises(error, match=cause):
        eval(f"default_rng(0).{call}")
