"""Distributions against SciPy's. Seeds are fixed, and a right sampler fails a test once in 10^6."""

import collections
import functools
import math

import numpy
import pytest
from scipy import stats

import clarray
from clarray.random import RandomState
from fusion_mode import computed_together
from reference import assert_same, device_dtype, quietly
from samples import FLOATS, grid

COUNT = 100_000
CHANCE = 1e-6

# Each distribution's reference, and parameters that reach each of its methods and extremes.
CONTINUOUS = {
    "beta": (stats.beta, [(2, 3), (0.3, 0.6), (0.2, 1e4), (1e6, 2e6)]),
    "chisquare": (stats.chi2, [(0.7,), (9,)]),
    "exponential": (lambda scale: stats.expon(0, scale), [(3,)]),
    "f": (stats.f, [(1, 0.8), (5, 12)]),
    "gamma": (lambda a, b: stats.gamma(a, 0, b), [(0.1, 2), (1, 1), (3.5, 0.5), (1e8, 1)]),
    "gumbel": (stats.gumbel_r, [(1, 2)]),
    "laplace": (stats.laplace, [(1, 2)]),
    "logistic": (stats.logistic, [(1, 2)]),
    "lognormal": (lambda mean, sigma: stats.lognorm(sigma, 0, math.exp(mean)), [(1, 2)]),
    "noncentral_chisquare": (stats.ncx2, [(0.5, 2), (3, 100)]),
    "noncentral_f": (stats.ncf, [(3, 7, 30)]),
    "pareto": (stats.lomax, [(0.5,), (1e6,)]),
    "power": (stats.powerlaw, [(0.4,), (5,)]),
    "rayleigh": (lambda scale: stats.rayleigh(0, scale), [(2,)]),
    "standard_cauchy": (stats.cauchy, [()]),
    "standard_exponential": (stats.expon, [()]),
    "standard_gamma": (stats.gamma, [(0.9,)]),
    "standard_t": (stats.t, [(0.5,), (7,), (math.inf,)]),
    "triangular": (
        lambda a, b, c: stats.triang((b - a) / (c - a), a, c - a),
        [(1, 2, 5), (0, 0, 1)],
    ),
    "vonmises": (lambda _, kappa: stats.vonmises(kappa), [(0, 1e-9), (0, 2), (0, 1e9)]),
    "wald": (lambda mean, scale: stats.invgauss(mean / scale, 0, scale), [(2, 3), (100, 0.01)]),
    "weibull": (stats.weibull_min, [(0.5,), (3,)]),
}
BY_REJECTION = {"beta", "chisquare", "f", "gamma", "noncentral_chisquare", "noncentral_f"}
BY_REJECTION |= {"standard_gamma", "standard_t", "vonmises"}
DISCRETE = {
    "binomial": (
        stats.binom,
        [(1, 0.3), (19, 0.5), (21, 0.5), (300, 0.9), (10**12, 2e-12), (10**11, 0.25)],
    ),
    "geometric": (stats.geom, [(0.4,), (1e-9,)]),
    "hypergeometric": (
        lambda good, bad, sample: stats.hypergeom(good + bad, good, sample),
        [(2, 3, 1), (7, 5, 9), (1, 500, 20), (32, 32, 32), (40, 33, 35), (300, 500, 200)],
    ),
    "logseries": (stats.logser, [(0.1,), (0.99,)]),
    "negative_binomial": (stats.nbinom, [(0.5, 0.1), (40, 0.5)]),
    "poisson": (stats.poisson, [(0.01,), (9.9,), (10,), (77.7,), (2.0**36,)]),
    "zipf": (stats.zipf, [(2.5,), (6,)]),
}
each_float = pytest.mark.parametrize("dtype", grid(FLOATS[1:], default=lambda d: d == "float32"))


def assert_fits(samples, edges, cdf):
    """Pearson's test, in bins up to and including each edge, and no correlation of neighbours."""
    bins = numpy.searchsorted(edges, samples)
    expected = numpy.diff(cdf(edges), prepend=0, append=1) * samples.size
    counts = numpy.bincount(bins, minlength=expected.size)
    assert not counts[expected == 0].any()
    assert stats.chisquare(counts[expected > 0], expected[expected > 0]).pvalue > CHANCE
    assert abs(numpy.corrcoef(bins[1:], bins[:-1])[0, 1]) < 5 / math.sqrt(samples.size)


TAIL = numpy.array([3e-4, 1e-3, 3e-3, 0.01])
QUANTILES = numpy.array([*TAIL, *numpy.linspace(0.03, 0.97, 30), *(1 - TAIL[::-1])])


def test_every_distribution_has_a_reference():
    assert sorted(CONTINUOUS | DISCRETE) == sorted(clarray._core.distributions)


def assert_continuous(samples, exact):
    """An edge lies midway between two numbers of the dtype, as rounding does."""
    edges = numpy.unique(exact.ppf(QUANTILES).astype(samples.dtype))
    edges = edges[(edges != 1) & ((edges == 0) | (abs(edges) > numpy.finfo(samples.dtype).tiny))]
    assert_fits(samples, edges + numpy.spacing(abs(edges)).astype("float64") / 2, exact.cdf)


@pytest.mark.parametrize(
    ("name", "dtype"),
    grid(CONTINUOUS, FLOATS[1:], default=lambda name, d: name in BY_REJECTION and d == "float32"),
)
def test_continuous(name, dtype):
    reference, cases = CONTINUOUS[name]
    for parameters in cases:
        samples = getattr(RandomState(1), name)(*parameters, size=COUNT, dtype=dtype).get()
        assert samples.dtype == dtype
        assert_continuous(samples, reference(*parameters))


def test_direct_distributions_fuse_and_are_independent():
    state, cases = RandomState(1), {n: c for n, c in CONTINUOUS.items() if n not in BY_REJECTION}
    drawn = computed_together(
        {
            name: functools.partial(getattr(state, name), *first, size=COUNT, dtype="float32")
            for name, (_, (first, *_)) in cases.items()
        }
    )
    for name, (reference, (first, *_)) in cases.items():
        assert_continuous(drawn[name], reference(*first))
    correlations = numpy.corrcoef([each > numpy.median(each) for each in drawn.values()])
    assert abs(numpy.triu(correlations, 1)).max() < 6 / math.sqrt(COUNT)


@pytest.mark.parametrize("name", DISCRETE)
def test_discrete(name):
    reference, cases = DISCRETE[name]
    for parameters in cases:
        samples = getattr(RandomState(2), name)(*parameters, size=COUNT).get()
        assert samples.dtype == "int64"
        edges = numpy.unique(numpy.quantile(samples, QUANTILES, method="lower"))
        assert_fits(samples, edges, reference(*parameters).cdf)


def test_counts_near_the_end_of_int64():
    state = RandomState(3)
    for samples, mean, variance in (
        (state.poisson(2.0**62, COUNT), 2**62, 2**62),
        (state.binomial(2**62, 0.75, COUNT), 3 * 2**60, 3 * 2**58),
    ):
        assert stats.kstest((samples.get() - mean) / variance**0.5, "norm").pvalue > CHANCE
    assert (state.geometric(1e-30, 9).get() == 2**63 - 1).all()
    assert (state.zipf(1.001, 999).get() >= 1).all()


def test_certain_outcomes():
    state = RandomState(4)
    for name, parameters, value in [
        ("binomial", (7, 1), 7),
        ("binomial", (7, 0), 0),
        ("binomial", (0, 0.5), 0),
        ("poisson", (0,), 0),
        ("geometric", (1,), 1),
        ("logseries", (0,), 1),
        ("zipf", (math.inf,), 1),
        ("hypergeometric", (3, 0, 2), 2),
        ("hypergeometric", (3, 4, 7), 3),
    ]:
        assert_same(getattr(state, name)(*parameters, 99), numpy.full(99, value))
    for shape, value in ((0, 0), (math.inf, math.inf), (math.nan, math.nan)):
        assert_same(state.gamma(shape, 1, 99, "float32"), numpy.full(99, value, "float32"))


@each_float
def test_tiny_shapes_pick_corners_in_proportion(dtype):
    state = RandomState(5)
    beta = state.beta(1e-30, 3e-30, COUNT, dtype).get()
    assert set(beta) == {0, 1}
    assert stats.binomtest(int(beta.sum()), COUNT, 0.25).pvalue > CHANCE
    alpha = numpy.array([1e3, 3e3], dtype) * numpy.finfo(dtype).tiny
    corners = state.dirichlet(alpha, COUNT, dtype).get()
    assert (corners.sum(1) == 1).all()
    assert stats.binomtest(int(corners[:, 0].sum()), COUNT, 0.25).pvalue > CHANCE


def test_dirichlet():
    alpha = numpy.float32([0.5, 2, 7])
    samples = RandomState(6).dirichlet(alpha, (COUNT // 2, 2), "float32").get()
    assert samples.shape == (COUNT // 2, 2, 3)
    assert abs(samples.sum(-1) - 1).max() < 1e-6
    for own, column in zip(alpha, samples.T, strict=True):
        assert stats.kstest(column.ravel(), stats.beta(own, 9.5 - own).cdf).pvalue > CHANCE


def test_parameters_broadcast_from_either_side_and_have_names():
    n, p = [[0], [10], [1000]], clarray.array([0, 1], "float32")
    expected = numpy.array([[0, 0], [0, 10], [0, 1000]])
    assert_same(clarray.random.binomial(n, p), expected)
    result = clarray.random.binomial(p=p, n=numpy.array(n), size=(2, 3, 2), dtype="float32")
    assert_same(result, numpy.float32([expected, expected]))
    assert clarray.random.gamma(2).shape == ()
    assert clarray.random.gumbel(size=(0, 3)).dtype == device_dtype("float64")
    assert clarray.random.gumbel(scale=2, size=0, dtype="float16").dtype == "float16"


def test_a_seed_repeats_and_calls_differ():
    clarray.random.seed(7)
    first, second = (clarray.random.gamma(2, size=99, dtype="float32").get() for _ in range(2))
    assert_same(RandomState(7).gamma(2, size=99, dtype="float32"), first)
    assert not numpy.isin(first, second).any()


@pytest.mark.parametrize("name", CONTINUOUS | DISCRETE)
def test_bad_scalars_are_refused_as_by_numpy(name):
    usual = (CONTINUOUS | DISCRETE)[name][1][0]
    for position, bad in numpy.ndindex(len(usual), 4):
        parameters = list(usual)
        parameters[position] = (-1, 0, 2, math.nan)[bad]
        if name in DISCRETE and bad == 3:
            continue  # NumPy lets some of these through
        try:
            with quietly():
                getattr(numpy.random, name)(*parameters, size=0)
        except ValueError:
            with pytest.raises(ValueError):
                getattr(clarray.random, name)(*parameters, size=0)
        else:
            getattr(clarray.random, name)(*parameters, size=0)


def test_errors():
    with pytest.raises(ValueError, match=r"gamma: .*shape < 0 or scale < 0.* scale=-2"):
        clarray.random.gamma(clarray.ones(2), -2)
    with pytest.raises(ValueError, match=r"poisson: .*\(2,\).*\(3,\)"):
        clarray.random.poisson([1, 2], 3)
    with pytest.raises(ValueError, match=r"poisson: .*NaN"):
        clarray.random.poisson(math.nan)
    with pytest.raises(TypeError, match="beta: the dtype cannot be complex64"):
        clarray.random.beta(1, 1, dtype="complex64")
    with pytest.raises(ValueError, match="dirichlet: alpha must be positive"):
        clarray.random.dirichlet([1, 0])
    for bad in (2, math.nan):
        with pytest.raises(ValueError, match="out of range for sample 1"):
            clarray.random.binomial([[1], [1], [1]], clarray.array([1, bad], "float32")).get()


@pytest.mark.parametrize("count", [0, 1, 2, 63, 64, 65, 100_003])
def test_a_permutation_has_each_number_once(count):
    assert (numpy.sort(RandomState(8).permutation(count).get()) == numpy.arange(count)).all()


def test_every_permutation_is_as_likely():
    state = RandomState(9)
    drawn = [state.permutation(4) for _ in range(2400)]
    counts = collections.Counter(tuple(each.tolist()) for each in drawn)
    assert len(counts) == 24
    assert stats.chisquare(list(counts.values())).pvalue > CHANCE


def test_a_long_permutation_shows_no_pattern():
    order = RandomState(10).permutation(COUNT).get()
    for before in (numpy.arange(COUNT), *(numpy.roll(order, lag) for lag in (1, 2, 316, 317))):
        assert stats.chisquare(numpy.histogram2d(before, order, 20)[0].ravel()).pvalue > CHANCE
        assert stats.chisquare(numpy.bincount((before - order) % 316)).pvalue > CHANCE


def test_shuffle_moves_whole_rows():
    rows = numpy.arange(60).reshape(20, 3)
    order = RandomState(11).permutation(20).get()
    assert_same(RandomState(11).permutation(rows), rows[order])
    on_device = clarray.asarray(rows)
    assert RandomState(11).shuffle(on_device) is None
    assert_same(on_device, rows[order])
    with pytest.raises(TypeError, match="shuffle: needs a device array"):
        clarray.random.shuffle(rows)


def test_choice():
    state, p = RandomState(12), numpy.float32([0, 0.5, 0, 0.125, 0.375, 0])
    assert_fits(state.choice(6, COUNT, p=p).get(), numpy.arange(5), lambda k: p.cumsum()[k])
    assert set(state.choice([7, 9], (9, 9)).get().ravel()) == {7, 9}
    assert state.choice(5).shape == ()
    assert state.choice([], 0).shape == (0,)
    assert len(set(state.choice(2**62, 999, replace=False).tolist())) == 999


def test_weighted_choice_without_replacement():
    state, p = RandomState(13), numpy.float32([0, 0.5, 0, 0.125, 0.375, 0])
    drawn = numpy.array([state.choice(6, 3, False, p).get() for _ in range(600)])
    assert (numpy.sort(drawn) == [1, 3, 4]).all()
    assert_fits(drawn[:, 0], numpy.arange(5), lambda k: p.cumsum()[k])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0, 1), "population of 0"),
        ((2.5, 1), "1-dimensional or an integer"),
        (([[1]], 1), "1-dimensional or an integer"),
        ((2, 3, False), "3 samples from a population of 2"),
        ((2, 1, True, [1.0]), r"shape \(2,\)"),
        ((2, 1, True, [0.5, 0.6]), "do not sum to 1"),
        ((2, 1, True, [1.5, -0.5]), "not non-negative"),
        ((2, 1, True, [1, math.nan]), "NaN"),
        ((2, 2, False, [1.0, 0]), "fewer non-zero"),
    ],
)
def test_bad_choices(arguments, cause):
    with pytest.raises(ValueError, match=f"choice: .*{cause}"):
        clarray.random.choice(*arguments)
