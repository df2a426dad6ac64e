"""CUDA's math functions and intrinsics in users' kernels, against the host's."""

import math
from statistics import NormalDist

import numpy
import pytest
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from samples import DEFAULT_FLOAT, FLOAT64

INF, NAN = math.inf, math.nan
normal_quantile = NormalDist().inv_cdf


def evaluate(expressions, x):
    """Maps each expression to its values at `x`, in the device's widest float, from one kernel."""
    kernel = clarray.ElementwiseKernel(
        "T x",
        f"raw {DEFAULT_FLOAT} out",
        "T p, q; int n;\n"
        + "\n".join(f"out[{k} * _ind.size() + i] = ({e});" for k, e in enumerate(expressions)),
    )
    out = kernel(clarray.asarray(x), clarray.empty((len(expressions), len(x))))
    return dict(zip(expressions, out.get(), strict=True))


def assert_within_ulps(actual, expected, dtype, expression):
    # OpenCL allows its least exact functions (erf, pow, tgamma) 16 ulps.
    assert_allclose(actual, expected, rtol=16 * numpy.finfo(dtype).eps, err_msg=expression)


AS_IN_PYTHON = "acos asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor"
AS_IN_PYTHON += " log1p sin sinh tan tanh trunc"
FUNCTIONS = {f"{name}(x)": getattr(math, name) for name in AS_IN_PYTHON.split()} | {
    "acosh(x + 2)": lambda x: math.acosh(x + 2),
    "log(x + 1)": math.log1p,
    "log2(x + 1)": lambda x: math.log2(x + 1),
    "log10(x + 1)": lambda x: math.log10(x + 1),
    "exp10(x)": lambda x: 10**x,
    "sqrt(x + 1)": lambda x: (x + 1) ** 0.5,
    "rsqrt(x + 1)": lambda x: (x + 1) ** -0.5,
    "rcbrt(x)": lambda x: 1 / math.cbrt(x),
    "tgamma(x)": math.gamma,
    "lgamma(x + 9)": lambda x: math.lgamma(x + 9),
    "sinpi(x)": lambda x: math.sin(math.pi * x),
    "pow(x, 3)": lambda x: x**3,
    "pow(2, x)": math.exp2,
    "atan2(x, -2)": lambda x: math.atan2(x, -2),
    "hypot(x, 2)": lambda x: math.hypot(x, 2),
    "rhypot(x, 2)": lambda x: 1 / math.hypot(x, 2),
    "norm4d(x, 1, 2, 3)": lambda x: math.hypot(x, 1, 2, 3),
    "fmod(x * 8, 3)": lambda x: math.fmod(x * 8, 3),
    "remainder(x * 8, 3)": lambda x: math.remainder(x * 8, 3),
    "fdim(x, 0.25f)": lambda x: max(x - 0.25, 0),
    "fma(x, 2, 3)": lambda x: x * 2 + 3,
    "copysign(2, x)": lambda x: math.copysign(2, x),
    "fmax(x, NAN) + min(x, NAN) + abs(x)": lambda x: 2 * x + abs(x),
    "rint(x * 4)": lambda x: round(x * 4),
    "llrint(x * 4)": lambda x: round(x * 4),
    "round(x * 4)": lambda x: math.trunc(x * 4 + math.copysign(0.5, x)),
    "ldexp(x, 3)": lambda x: x * 8,
    "p = frexp(x, &n), p + n * 10": lambda x: math.frexp(x)[0] + math.frexp(x)[1] * 10,
    "p = modf(x * 4, &q), p + q * 10": lambda x: math.modf(x * 4)[0] + math.modf(x * 4)[1] * 10,
    "sincos(x, &p, &q), p / q": math.tan,
    "signbit(x) + isinf(x / 0) * 2 + isnan(x * NAN) * 4 + isfinite(x) * 8": lambda x: 14 + (x < 0),
}


@pytest.mark.parametrize("dtype", ["float32", FLOAT64])
def test_math_functions(dtype):
    x = [-0.875, -0.625, -0.03125, 0.125, 0.375, 0.9375]
    for expression, values in evaluate(FUNCTIONS, numpy.array(x, dtype)).items():
        assert_within_ulps(values, list(map(FUNCTIONS[expression], x)), dtype, expression)


def test_intrinsics():
    x = numpy.array([-2.5, -0.75, 0.5, 1.5, 1000.25], "float32")
    bits = x.view("uint32")
    expected = {
        "__float2int_rd(x)": numpy.floor(x),
        "__float2int_ru(x)": numpy.ceil(x),
        "__float2ll_rz(x)": numpy.trunc(x),
        "__double2int_rn(x)": numpy.rint(x),
        "__float2uint_rz(x)": numpy.trunc(x.clip(0)),
        "__int2float_ru(16777217 + i * 2)": 16777218 + numpy.arange(5) * 2,
        "__half2float(__float2half(x))": x.astype("float16"),
        "__float_as_uint(x)": bits,
        "__int_as_float(__float_as_int(x) + 1)": (bits + 1).view("float32"),
        "__popc(__float_as_int(x))": numpy.bitwise_count(bits),
        "__clz(i) * 100 + __clzll(i)": [3264, 3163, 3062, 3062, 2961],
        "__umulhi(__float_as_uint(x), 16)": bits >> 28,
        "__saturatef(x)": x.clip(0, 1),
        "__fmul_rn(x, 0.1)": x * numpy.float32(0.1),
        "floorf(16777217.0 + i * 4)": 16777216 + numpy.arange(5) * 4,
        "abs((int)x) - 3": numpy.abs(numpy.trunc(x)) - 3,
    }
    for expression, values in evaluate(expected, x).items():
        assert_array_equal(values, numpy.array(expected[expression], DEFAULT_FLOAT), expression)


def erfcx(x):
    if x < 25:
        return math.exp(x * x) * math.erfc(x)
    terms = (math.prod(-(2 * k + 1) / (2 * x * x) for k in range(n)) for n in range(12))
    return math.fsum(terms) / (x * math.sqrt(math.pi))


def erfcinv(q):
    return -normal_quantile(q / 2) / math.sqrt(2)


def normcdf(x):
    """The lower tail is Laplace's continued fraction, since erfc would magnify rounding there."""
    if x > -2:
        return math.erfc(-x / math.sqrt(2)) / 2
    denominator = -x
    for k in range(500, 0, -1):
        denominator = -x + k / denominator
    return math.exp(-x * x / 2) / math.sqrt(2 * math.pi) / denominator


def erfinv(y):
    return y * math.sqrt(math.pi) / 2 if abs(y) < 1e-9 else erfcinv(1 - y)


# For each function: its reference, points where that is exact enough, and values at the edges.
EIGHTHS = [k / 8 for k in range(-72, 73)]
FRACTIONS = [k / 64 for k in range(1, 64)] + [2**-12, 2**-23, 1 - 2**-12, 1 - 2**-23]
TINY = [2**-40, 2**-100]
SPECIAL = {
    "erfcx": (erfcx, [*EIGHTHS, 20, 30, 2**20, 2**100], {-30: INF, -INF: INF, INF: 0}),
    "erfinv": (
        erfinv,
        [*FRACTIONS[:63], 1 - 2**-23, *TINY, -0.25, -0.75],
        {0: 0, 1: INF, -1: -INF, 1.5: NAN},
    ),
    "erfcinv": (erfcinv, [*FRACTIONS, *TINY, 1.25, 1.75], {0: INF, 1: 0, 2: -INF, -1: NAN, 3: NAN}),
    "normcdf": (normcdf, [*EIGHTHS, -12], {-INF: 0, -100: 0, INF: 1}),
    "normcdfinv": (normal_quantile, FRACTIONS + TINY, {0: -INF, 1: INF, -1: NAN, 2: NAN}),
}


@pytest.mark.parametrize("dtype", ["float32", FLOAT64])
def test_special_functions_that_opencl_lacks(dtype):
    for name, (reference, points, edges) in SPECIAL.items():
        cases = {x: reference(x) for x in points} | edges | {NAN: NAN}
        results = evaluate([f"{each}(x)" for each in SPECIAL], numpy.array(list(cases), dtype))
        assert_within_ulps(results[f"{name}(x)"], list(cases.values()), dtype, name)


def test_bessel_functions():
    x = numpy.array([0, 1e-12, 1e-5, 0.3, 1, 2.5, 9, 24.9, 25, 31, 80, numpy.nan], DEFAULT_FLOAT)
    special = scipy.special
    functions = {"j0(-x)": special.j0, "-j1(-x)": special.j1, "y0(x)": special.y0}
    functions |= {
        "y1(x)": special.y1,
        "cyl_bessel_i0(x)": special.i0,
        "cyl_bessel_i1(x)": special.i1,
    }
    functions |= {"jn(30, x)": lambda x: special.jv(30, x), "yn(2, x)": lambda x: special.yn(2, x)}
    tolerance = 100 * numpy.finfo(DEFAULT_FLOAT).eps
    for expression, actual in evaluate(list(functions), x).items():
        expected = functions[expression](x.astype("float64"))
        assert_allclose(actual, expected, rtol=tolerance, atol=tolerance / 10, err_msg=expression)
