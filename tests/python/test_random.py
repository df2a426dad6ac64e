"""Random numbers. Seeds are fixed, and each statistical bound is at least five standard errors."""

import math

import numpy
import pytest

import clarray
from clarray.random import RandomState
from reference import assert_same, device_dtype
from samples import FLOATS, INTEGERS, grid, needs_float64

COUNT = 200_000
FIVE_ERRORS = 5 / math.sqrt(COUNT)
each_float = pytest.mark.parametrize("dtype", FLOATS[1:])
DRAWS = {
    "random_sample": lambda random, size: random.random_sample(size),
    "standard_normal": lambda random, size: random.standard_normal(size),
    "uniform": lambda random, size: random.uniform(-1, 1, size),
    "normal": lambda random, size: random.normal(1, 2, size),
    "randint": lambda random, size: random.randint(2**62, size=size),
}
each_draw = pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)


def assert_distributed(samples, cdf):
    """Kolmogorov and Smirnov's test, and no correlation within or between blocks."""
    below = cdf(numpy.sort(samples).astype("float64"))
    assert abs(below - numpy.arange(COUNT) / COUNT).max() < 0.6 * FIVE_ERRORS
    for lag in range(1, 9):
        assert abs(numpy.corrcoef(samples[lag:], samples[:-lag])[0, 1]) < FIVE_ERRORS


@pytest.mark.both_shapes
def test_bits_are_philox():
    """Random123's known answer for a key and a counter of zero."""
    words = numpy.array([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8])
    assert_same(RandomState(0).rand(4, dtype="float32"), ((words >> 8) / 2**24).astype("float32"))


@each_draw
def test_a_seed_repeats_and_nothing_else_does(draw):
    state = RandomState(7)
    first, second = draw(state, 99).get(), draw(state, 99).get()
    clarray.random.seed(7)
    assert_same([draw(clarray.random, 99), draw(clarray.random, 99)], [first, second])
    others = [draw(RandomState(seed), 99).get() for seed in (8, 7 + 2**32, None, None)]
    # In float32, about one run in a hundred has a number twice by chance.
    assert len(numpy.unique([first, second, *others])) > 6 * 99 - 4


@pytest.mark.parametrize("seed", [numpy.uint32(3), 2**64, [1, 2], numpy.array([1, 2])], ids=repr)
def test_kinds_of_seed(seed):
    expected = RandomState(seed).rand(3).get()
    assert_same(RandomState(seed).rand(3), expected)
    assert not numpy.isin(RandomState(0).rand(3).get(), expected).any()


def test_seed_on_the_device():
    assert_same(RandomState(clarray.asarray([1, 2])).rand(3), RandomState([1, 2]).rand(3).get())


@each_draw
@pytest.mark.parametrize("size", [None, (), 0, 1, (3, 0), (3, 5)], ids=str)
def test_shapes_and_default_dtypes(draw, size):
    ours, theirs = draw(clarray.random, size), numpy.asarray(draw(numpy.random, size))
    assert (ours.shape, ours.dtype) == (theirs.shape, device_dtype(theirs.dtype))
    assert ours.flags.c_contiguous


def test_rand_and_randn_take_lengths():
    assert_same(RandomState(1).rand(2, 3), RandomState(1).random_sample((2, 3)).get())
    assert_same(RandomState(1).randn(2, 3), RandomState(1).standard_normal((2, 3)).get())


@each_float
def test_uniform(dtype):
    samples = RandomState(1).random_sample(COUNT, dtype).get()
    assert samples.dtype == dtype
    assert 0 <= samples.min() < samples.max() < 1
    assert_distributed(samples, lambda x: x)
    assert_distributed(RandomState(2).uniform(-3, 5, COUNT, dtype).get(), lambda x: (x + 3) / 8)


@needs_float64
def test_float64_uses_all_its_digits():
    assert (RandomState(1).rand(100).get() * 2**52 % 1).any()


@each_float
def test_normal(dtype):
    samples = RandomState(3).normal(5, 2, COUNT, dtype).get()
    assert samples.dtype == dtype
    standard = (samples.astype("float64") - 5) / 2
    assert_distributed(standard, numpy.vectorize(lambda x: (1 + math.erf(x / math.sqrt(2))) / 2))
    assert abs(standard.mean()) < FIVE_ERRORS
    assert abs((standard**2).mean() - 1) < math.sqrt(2) * FIVE_ERRORS
    assert abs((standard**4).mean() - 3) < math.sqrt(96) * FIVE_ERRORS


def test_array_parameters_broadcast():
    low = numpy.array([[0], [10]], "float32")
    uniform = RandomState(4).uniform(low, clarray.asarray(low + numpy.ones(500, "float32"))).get()
    assert uniform.shape == (2, 500)
    assert (numpy.floor(uniform) == low).all()
    normal = RandomState(4).normal(low, [[0.0], [1.0]], (2, COUNT)).get()
    assert not normal[0].any()
    assert abs(normal[1].mean() - 10) < FIVE_ERRORS


@pytest.mark.parametrize(
    ("low", "high"), [(0, 1), (-3, 4), (2**63 - 5, 2**63), (-(2**63), 3 - 2**63)]
)
def test_each_integer_in_a_small_range_is_as_likely(low, high):
    values, counts = numpy.unique(
        RandomState(5).randint(low, high, COUNT).get(), return_counts=True
    )
    assert values.tolist() == list(range(low, high))
    assert abs(counts / COUNT - 1 / (high - low)).max() < FIVE_ERRORS / 2


def test_a_wide_range_has_no_modulo_bias():
    high = 3 * 2**62
    assert_distributed(
        RandomState(6).randint(high, None, COUNT, "uint64").get(), lambda x: x / high
    )


@pytest.mark.parametrize(
    "dtype", grid(INTEGERS, default=lambda d: d in ("int8", "int64", "uint64"))
)
def test_the_whole_range_of_a_dtype_sets_every_bit_half_the_time(dtype):
    limits = numpy.iinfo(dtype)
    samples = RandomState(7).randint(limits.min, limits.max + 1, COUNT, dtype).get()
    assert samples.dtype == dtype
    bits = numpy.unpackbits(samples.view("uint8")).reshape(COUNT, -1)
    assert abs(bits.mean(axis=0) - 0.5).max() < FIVE_ERRORS / 2


def test_bools():
    assert (
        abs(RandomState(8).randint(2, size=COUNT, dtype=bool).get().mean() - 0.5) < FIVE_ERRORS / 2
    )


def test_no_samples_need_no_range():
    assert clarray.random.randint(0, size=0).shape == (0,)
