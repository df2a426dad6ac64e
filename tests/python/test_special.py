"""cupyx.scipy.special against SciPy."""

import functools

import numpy
import pytest
import scipy.special

import clarray
from clarray.cupyx.scipy import special
from fusion_mode import computed_together
from reference import assert_within_ulps, device_dtype, quietly
from samples import FLOATS, grid

each_float = pytest.mark.parametrize("dtype", grid(FLOATS[1:], default=lambda d: d == "float32"))

EDGES = [-numpy.inf, -1e30, -3, -1, -0.0, 0, 1e-30, 0.5, 1, 2, 1e30, numpy.inf, numpy.nan]
POSITIVE = [*numpy.geomspace(1e-6, 1e6, 200), *numpy.linspace(0.01, 30, 600), 1.4616321]
NEGATIVE = [*numpy.linspace(-30.01, -0.01, 400), -1e-20]
UNIT = [*numpy.linspace(0, 1, 300), *numpy.geomspace(1e-35, 0.5), *(1 - numpy.geomspace(1e-7, 0.5))]
EVERYWHERE = EDGES + POSITIVE + NEGATIVE + UNIT

# The bounds, in ULPs, and the size below which a result near a root gets that size's tolerance.
ROWS = {
    "gamma": (16, 0),
    "gammaln": (16, 1),
    "digamma": (8, 4),
    "erfcx": (24, 0),
    "erfinv": (16, 0),
    "erfcinv": (16, 0),
    "ndtr": (24, 0),
    "ndtri": (16, 0),
    "log_ndtr": (24, 0),
    "expit": (6, 0),
    "logit": (6, 0),
}


def assert_as_scipy(name, arguments, dtype, ulps, least_scale=0):
    with quietly():
        arguments = [numpy.array(each, dtype) for each in arguments]
        exact = getattr(scipy.special, name)(*(each.astype("float64") for each in arguments))
    actual = getattr(special, name)(*map(clarray.asarray, arguments)).get()
    assert actual.dtype == dtype
    assert_within_ulps(actual, exact, ulps, least_scale)


@pytest.fixture(scope="module")
def fused_values():
    x = clarray.asarray(numpy.array(EVERYWHERE, "float32"))
    return computed_together({name: functools.partial(getattr(special, name), x) for name in ROWS})


@pytest.mark.parametrize("name", ROWS)
def test_values_and_poles_in_one_kernel(name, fused_values):
    with quietly():
        exact = getattr(scipy.special, name)(numpy.array(EVERYWHERE, "float32").astype("float64"))
    assert fused_values[name].dtype == "float32"
    assert_within_ulps(fused_values[name], exact, *ROWS[name])


@pytest.mark.exhaustive
@each_float
@pytest.mark.parametrize("name", ROWS)
def test_values_and_poles(name, dtype):
    x = numpy.array(EVERYWHERE)
    if dtype == "float64" and name in ("ndtr", "log_ndtr", "erfcx"):
        x = x[~((abs(x) > 3) & (abs(x) < 40))]  # where SciPy magnifies the rounding error of x^2
    if dtype == "float64" and name == "digamma":
        x = x[(x >= 0) | (x == numpy.floor(x))]  # SciPy loses digits beside the poles
    assert_as_scipy(name, [x], dtype, *ROWS[name])


def test_gamma_reaches_the_ends_of_its_range():
    assert_as_scipy("gamma", [[35.038, -35.99999, -36.000004]], "float32", *ROWS["gamma"])


@each_float
def test_digamma_keeps_its_digits_near_its_root(dtype):
    assert_as_scipy("psi", [POSITIVE], dtype, 8)


@each_float
def test_digamma_keeps_its_digits_beside_its_poles(dtype):
    x = numpy.array(NEGATIVE, dtype)
    terms = 1 / (x.astype(numpy.longdouble) + numpy.arange(40)[:, None])
    exact = scipy.special.psi(x.astype("float64") + 40) - terms.sum(0)
    assert_within_ulps(special.psi(clarray.asarray(x)).get(), exact, *ROWS["digamma"])


@each_float
def test_zeta(dtype):
    s = numpy.array([[0.5], [1], [1.001], [1.5], [2], [3], [7.25], [20], [numpy.nan]])
    assert_as_scipy("zeta", [s, [*POSITIVE, -2, 0, numpy.nan]], dtype, 32)
    assert_as_scipy("zeta", [[[2], [2.5], [6]], NEGATIVE], dtype, 32)
    assert_as_scipy("zeta", [[[3], [3]], NEGATIVE], dtype, 32, least_scale=8)
    far = special.zeta(clarray.array([[2], [2]], dtype), clarray.array([-1e6 - 0.5] * 2, dtype))
    assert far.get() == pytest.approx(numpy.pi**2)


@each_float
def test_polygamma(dtype):
    assert_as_scipy("polygamma", [[[-1], [0], [1], [2], [5]], [*POSITIVE, 0, -2]], dtype, 32)
    assert_as_scipy("polygamma", [[[1], [1]], NEGATIVE], dtype, 32)
    assert_as_scipy("polygamma", [[[40], [41]], [9, 15, 50]], dtype, 1024)  # 40! > float32


@pytest.mark.parametrize("dtype", grid(["int8", "int64", "float16"], default=lambda d: d == "int8"))
def test_results_are_at_least_float32(dtype):
    result = special.gamma(clarray.full(2, 10, dtype))
    assert result.dtype == device_dtype("float64" if dtype == "int64" else "float32")
    assert result.tolist() == [362880] * 2


@pytest.mark.exhaustive
def test_orders_may_be_an_array_of_integers():
    n, x = numpy.arange(3, dtype="int32"), numpy.float32([1.5, 2.5, 3.5])
    result = special.polygamma(clarray.asarray(n), clarray.asarray(x))
    assert_within_ulps(result.get(), scipy.special.polygamma(n, x.astype("float64")), 32)


@pytest.mark.parametrize("dtype", FLOATS[1:])
def test_the_fits_of_erfcinv_hold_over_its_whole_range(dtype):
    dtype = device_dtype(dtype)
    q = [*numpy.geomspace(numpy.finfo(dtype).tiny, 1, 3000), *numpy.linspace(0, 2, 3000)]
    assert_as_scipy("erfcinv", [q], dtype, *ROWS["erfcinv"])
