"""The math functions that a CPU takes from kernels/cpu_math/ instead of from its driver."""

import functools
import math

import numpy
import pytest
import scipy.special

import clarray
from clarray.cupyx.scipy import special
from fusion_mode import computed_together
from reference import assert_within_ulps
from samples import DEVICE, FLOATS

pytestmark = [
    pytest.mark.skipif(DEVICE["type"] != "CPU", reason="a GPU uses its driver's functions"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]
each_float = pytest.mark.parametrize("dtype", FLOATS[1:])

ULPS = {
    "rint": 0,
    **dict.fromkeys(["cbrt", "hypot", "exp", "exp2", "power", "log", "log1p", "sin", "cos"], 1),
    **dict.fromkeys(["expm1", "cosh", "log2", "log10", "arcsin", "arccos"], 1.5),
    **dict.fromkeys(["sinh", "tanh", "arcsinh", "arctanh", "arctan", "arctan2"], 2),
    **dict.fromkeys(["arccosh", "tan"], 2.5),
}

# The numbers of each type that are nearest to a multiple of pi / 2.
NEAR_QUARTER_TURN = {"float32": 16367173 * 2.0**72, "float64": 6381956970095103 * 2.0**797}


@functools.cache
def operands(dtype, count=20_000):
    """Two arrays: every pair of edges, numbers of every size, and those near a change of method."""
    rng, limits = numpy.random.default_rng(0), numpy.finfo(dtype)
    edges = [0, 0.5, 1, 2, 3, 2**24, 1 / limits.eps + 1, NEAR_QUARTER_TURN[dtype], numpy.inf]
    edges += [numpy.nan, limits.smallest_subnormal, limits.tiny, limits.max, numpy.log(limits.max)]
    pairs = numpy.meshgrid(*[[*edges, *numpy.negative(edges)]] * 2)

    def draw():
        every_size = rng.integers(256, size=count * limits.bits // 8, dtype="uint8").view(dtype)
        scales = numpy.array([[0.01], [1], [4], [1.2 * limits.maxexp]])
        turns = rng.integers(10**5, size=count) * (numpy.pi / 2)
        return [every_size, *rng.uniform(-scales, scales, (4, count)), turns]

    # These give powers of every size.
    bases = rng.uniform(0.6, 1.5, count)
    exponents = rng.uniform(-1.2, 1.2, count) * limits.maxexp / numpy.log2(bases)
    return [
        numpy.concatenate([pair.ravel(), *draw(), last], dtype=dtype)
        for pair, last in zip(pairs, [bases, exponents], strict=True)
    ]


def call(xp, name, x, y):
    return getattr(xp, name)(*(x, y)[: getattr(numpy, name).nin])


@functools.cache
def fused_values(dtype):
    x, y = map(clarray.asarray, operands(dtype))
    return computed_together({name: functools.partial(call, clarray, name, x, y) for name in ULPS})


def assert_right(actual, exact, ulps):
    assert_within_ulps(actual, exact, ulps)
    rounded = exact.astype(actual.dtype)
    numbers = ~numpy.isnan(exact)
    assert (numpy.signbit(actual) == numpy.signbit(exact))[numbers].all()
    assert (actual != 0)[abs(rounded) > numpy.finfo(actual.dtype).smallest_subnormal].all()


@each_float
@pytest.mark.parametrize("name", ULPS)
def test_whole_range(name, dtype):
    wide = "float64" if dtype == "float32" else numpy.longdouble
    exact = call(numpy, name, *(each.astype(wide) for each in operands(dtype)))
    assert_right(fused_values(dtype)[name], exact, ULPS[name])


@pytest.mark.parametrize("name", ["tan", "power"])
def test_bits_depend_on_neither_fusion_nor_layout(name):
    expected = fused_values("float32")[name]
    x, y = map(clarray.asarray, operands("float32"))
    numpy.testing.assert_array_equal(call(clarray, name, x, y).get(), expected)
    numpy.testing.assert_array_equal(call(clarray, name, x[::-3], y[::-3]).get(), expected[::-3])
    too_few_for_a_vector = call(clarray, name, x[-3:], y[-3:])
    numpy.testing.assert_array_equal(too_few_for_a_vector.get(), expected[-3:])


@each_float
def test_exact_results_are_exact(dtype):
    n = numpy.arange(1, 251)
    m, tens, twos = n % 15 + 1, n % 11, n - 125
    cases = {
        "cbrt": (-(n**3), n, -n),
        "hypot": (n * n - m * m, 2 * n * m, n * n + m * m),
        "exp2": (twos, n, 2.0**twos),
        "log2": (2.0**twos, n, twos),
        "log10": (10.0**tens, n, tens),
        "power": (n % 31 - 15, n % 7, (n % 31 - 15) ** (n % 7)),
    }
    calls = {
        name: functools.partial(
            call, clarray, name, *(clarray.asarray(it, dtype) for it in row[:2])
        )
        for name, row in cases.items()
    }
    for name, result in computed_together(calls).items():
        numpy.testing.assert_array_equal(result, cases[name][2], name)


@pytest.mark.parametrize(
    ("name", "ulps"), [("erf", 1.5), ("erfc", 3), ("gamma", 1), ("gammaln", 1)]
)
def test_special_functions(name, ulps):
    if name.startswith("gamma") and not DEVICE["fp64"]:
        pytest.skip("these are worked out in float64")
    x = operands("float32")[0]
    exact = getattr(scipy.special, name)(x.astype("float64"))
    assert_within_ulps(getattr(special, name)(clarray.asarray(x)).get(), exact, ulps)


@pytest.mark.skipif(not DEVICE["fp64"], reason="the device has no float64")
def test_gamma_of_whole_numbers():
    result = special.gamma(clarray.arange(1.0, 172)).get()
    assert result[:23].tolist() == [math.factorial(n) for n in range(23)]
    assert_within_ulps(result, numpy.arange(171, dtype=numpy.longdouble).clip(1).cumprod(), 2)


@pytest.mark.parametrize("dtype", ["bool", "float16", "complex64"])
def test_strided_rows_longer_than_a_stage(dtype):
    host = (numpy.arange(3 * 1000).reshape(3, -1) % 7).astype(dtype)
    array = clarray.asarray(host)
    for each in (host, array):
        each[:, 1:900:3] *= each[:, :900:3]
    numpy.testing.assert_array_equal(array.get(), host)
    numpy.testing.assert_array_equal(abs(array[:, ::-3]).get(), abs(host[:, ::-3]))
