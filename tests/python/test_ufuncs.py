"""Every elementwise op against NumPy: one row each."""

import inspect
import math
import pickle
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy
import pytest
import scipy.special
from numpy.testing import assert_array_equal

import clarray
from clarray.cupyx.scipy import special
from layouts import LAYOUTS, Placed
from reference import assert_within_ulps, check_or_refuse, device_dtype, quietly
from samples import DTYPES, SIGNED, UNSIGNED, combinations, edge_values, grid


def in_float(function):
    """A reference that NumPy lacks, with the dtypes of `sqrt`."""

    def reference(x):
        return function(x.astype(numpy.sqrt(x).dtype))

    return reference


def from_math(function):
    return in_float(lambda x: numpy.array([function(value) for value in x.tolist()], x.dtype))


def floor_divide(a, b):
    """Infinities follow the Array API standard."""
    quotient = numpy.floor_divide(a, b)
    if quotient.dtype.kind != "f":
        return quotient
    return numpy.where(numpy.isinf(a) | numpy.isinf(b), numpy.divide(a, b), quotient).astype(
        quotient.dtype
    )


def bessel_i0(x):
    """NumPy's overflows early, and gives NaN for infinity."""
    size = abs(x.astype(numpy.longdouble))
    values = scipy.special.i0e(size.astype(float)) * numpy.exp(size)
    return numpy.where(numpy.isinf(x), numpy.inf, values).astype((x * 1.0).dtype)


def sinc(x):
    """NumPy's rounds pi, and so misses the zeros."""
    wide, pi = x.astype(numpy.longdouble), numpy.arccos(numpy.longdouble(-1))
    whole = numpy.rint(wide)
    values = numpy.sin(pi * (wide - whole)) * (1 - 2 * (whole % 2)) / (pi * wide)
    return numpy.where(x == 0, 1, values).astype((x * 1.0).dtype)


@dataclass(frozen=True)
class Row:
    name: str
    ulps: float = 0  # from the OpenCL C specification's table for the full profile
    reference: Callable | None = None  # NumPy's function of that name, unless given
    integer_domain: Callable | None = None  # the integer operands with a defined result
    signed_zeros: bool = True
    least_scale: float = 0
    exponents: tuple | None = None  # the values of a second operand that is always an integer

    def on(self, xp):
        if xp is clarray:
            return clarray._core.ufuncs[self.name]
        return self.reference or getattr(numpy, self.name)

    def __str__(self):
        return self.name


ROWS = [
    Row("add"),
    Row("subtract"),
    Row("multiply"),
    Row("divide", 2.5),
    Row("floor_divide", 4, floor_divide),  # a division between two subtractions
    Row("remainder"),
    Row("fmod"),
    Row("divmod", 4, lambda a, b: (floor_divide(a, b), numpy.remainder(a, b))),
    Row("power", 16, integer_domain=lambda base, exponent: exponent >= 0),
    Row("float_power", 16),
    Row("negative"),
    Row("positive", reference=numpy.copy),  # early releases of NumPy 2 refuse bool
    Row("conjugate"),
    Row("absolute"),
    Row("fabs"),
    Row("sign"),
    Row("copysign"),
    Row("square"),
    Row("reciprocal", 2.5, integer_domain=lambda x: x != 0),
    Row("heaviside"),
    Row("gcd"),
    Row("lcm"),
    Row("maximum", signed_zeros=False),
    Row("minimum", signed_zeros=False),
    Row("fmax", signed_zeros=False),
    Row("fmin", signed_zeros=False),
    Row("clip_between", reference=numpy.clip, signed_zeros=False),
    Row("floor"),
    Row("ceil"),
    Row("trunc"),
    Row("rint"),
    Row("modf"),
    Row("frexp"),
    Row("ldexp", exponents=(0, 1, -3, 15, 127, -100, 1023, 2**40, -(2**63))),
    Row("nextafter", signed_zeros=False),  # NumPy's releases differ for two zeros
    Row("spacing"),
    Row("sqrt", 3),
    Row("rsqrt", 2, in_float(lambda x: 1 / numpy.sqrt(x))),
    Row("cbrt", 2),
    Row("hypot", 4),
    Row("exp", 3),
    Row("exp2", 3),
    Row("expm1", 3),
    Row("log", 3),
    Row("log2", 3),
    Row("log10", 3),
    Row("log1p", 2),
    Row("logaddexp", 6, least_scale=1),  # exp, log1p and two sums, of terms up to 1
    Row("logaddexp2", 6, least_scale=1),
    Row("i0", 24, bessel_i0),  # a series of up to 36 terms
    Row("erf", 16, from_math(math.erf)),
    Row("erfc", 16, from_math(math.erfc)),
    Row("sin", 4),
    Row("cos", 4),
    Row("tan", 5),
    Row("sinc", 8, sinc, signed_zeros=False),  # sinpi, a product and a quotient
    Row("arcsin", 4),
    Row("arccos", 4),
    Row("arctan", 5),
    Row("arctan2", 6),
    Row("sinh", 4),
    Row("cosh", 4),
    Row("tanh", 5),
    Row("arcsinh", 4),
    Row("arccosh", 4),
    Row("arctanh", 5),
    Row("degrees", 2),
    Row("radians", 2),
    Row("equal"),
    Row("not_equal"),
    Row("less"),
    Row("less_equal"),
    Row("greater"),
    Row("greater_equal"),
    Row("isnan"),
    Row("isinf"),
    Row("isposinf"),
    Row("isneginf"),
    Row("isfinite"),
    Row("signbit"),
    Row("logical_and"),
    Row("logical_or"),
    Row("logical_xor"),
    Row("logical_not"),
    Row("bitwise_and"),
    Row("bitwise_or"),
    Row("bitwise_xor"),
    Row("invert"),
    Row("bitwise_count"),
    Row("left_shift"),
    Row("right_shift"),
]


def each_result(results):
    return results if isinstance(results, tuple) else (results,)


def result_dtype(row, dtype):
    """That of NumPy's first result, for operands of `dtype`; None if it refuses them."""
    operands = [numpy.empty(0, dtype)] * row.on(clarray).nin
    if row.exponents:
        operands[1] = numpy.empty(0, int)
    try:
        return each_result(row.on(numpy)(*operands))[0].dtype
    except TypeError:
        return None


def is_default(row, dtype, layout):
    """float32, and a dtype for each other piece of the row's code. Rows take turns at widths."""
    turn = zlib.crc32(row.name.encode())
    chosen = ["float32", ("float16", "float64")[turn % 2]]
    if result_dtype(row, dtype) in (dtype, "bool", "uint8"):
        chosen += ["bool", SIGNED[turn // 2 % 4], UNSIGNED[turn // 8 % 4]]
    return layout == "contiguous" and dtype in chosen


def operands_for(row, dtype):
    """Every combination of edge values, and random floats of many sizes, as matrices."""
    arity = row.on(clarray).nin
    columns = combinations(*[edge_values(dtype)] * arity)
    if row.exponents:
        columns = combinations(edge_values(dtype), row.exponents)
    elif numpy.dtype(dtype).kind == "f":
        random = numpy.random.default_rng(0)
        scales = 10.0 ** random.integers(-2, 3, (arity, 500))
        ordinary = (random.standard_normal((arity, 500)) * scales).astype(dtype)
        columns = numpy.concatenate([columns, ordinary], axis=1)
    elif row.integer_domain:
        columns = [column[row.integer_domain(*columns)] for column in columns]
    return [numpy.stack([column, column[::-1]]) for column in columns]


def test_every_op_has_a_row():
    """But for those of test_special.py."""
    elsewhere = vars(special).keys() - {"erf", "erfc"}
    assert sorted(row.name for row in ROWS) == sorted(clarray._core.ufuncs.keys() - elsewhere)


VALUE_CASES = [
    case
    for case in grid(ROWS, DTYPES, LAYOUTS, default=is_default)
    if result_dtype(*case.values[:2]) is not None
]


@pytest.mark.parametrize(("row", "dtype", "layout"), VALUE_CASES, ids=str)
def test_values(row, dtype, layout):
    operands = [Placed(values, layout) for values in operands_for(row, dtype)]
    results = each_result(row.on(clarray)(*(operand.device for operand in operands)))
    computed = device_dtype(result_dtype(row, dtype))
    assert (results[0].shape, results[0].dtype) == (operands[0].host.shape, computed)

    inputs = [operand.host.ravel() for operand in operands]
    with quietly():
        for n in range(1 if row.exponents else len(inputs)) if computed.kind == "f" else ():
            inputs[n] = (
                inputs[n].astype(computed).astype(numpy.longdouble if row.ulps else computed)
            )
        references = each_result(row.on(numpy)(*inputs))
    for result, expected in zip(results, references, strict=True):
        assert_as_row_allows(row, result.get().ravel(), expected, inputs)


def assert_as_row_allows(row, actual, expected, inputs):
    if actual.dtype.kind != "f":
        assert actual.tobytes() == expected.tobytes(), numpy.transpose(inputs)[actual != expected]
        return
    assert_within_ulps(actual, expected, row.ulps, row.least_scale)
    if row.signed_zeros:
        zeros = (expected == 0) & (actual == 0)
        assert_array_equal(numpy.signbit(actual[zeros]), numpy.signbit(expected[zeros]))


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_result_dtype_for_every_mix_of_operands(row):
    """The arrays are empty, so nothing is compiled."""
    arrays = [numpy.empty(0, dtype) for dtype in DTYPES]
    others = [*arrays, True, 1, 1.0, numpy.int8(1), numpy.uint64(1), numpy.float64(1)]
    arity = row.on(clarray).nin
    cases = [(array,) for array in arrays]
    for _ in range(arity - 1):
        cases = [(*case, other) for case in cases for other in others]
    if arity == 2 and not row.exponents:  # NumPy scales a Python number in float16
        cases += [case[::-1] for case in cases]
    for case in cases:
        check_or_refuse(lambda xp, *operands: row.on(xp)(*operands), *case)


@pytest.mark.parametrize("row", [row for row in ROWS if row.reference is None], ids=str)
def test_ufunc_is_public_and_describes_itself(row):
    ours, theirs = getattr(clarray, row.name), getattr(numpy, row.name)
    assert ours is row.on(clarray)
    assert ours is pickle.loads(pickle.dumps(ours))
    assert ours.__name__ == row.name and ours.__doc__.endswith(".")
    assert list(inspect.signature(ours).parameters)[ours.nin] == "out"
    if isinstance(theirs, numpy.ufunc):
        for name in ("nin", "nout", "nargs", "identity", "signature"):
            assert repr(getattr(ours, name)) == repr(getattr(theirs, name))


@pytest.mark.parametrize(
    "name", ["add", "sin", "absolute", "float_power", "divmod", "frexp", "gcd"]
)
def test_types(name):
    types = [each for each in getattr(numpy, name).types if not set(each) & set("gGmMO")]
    assert getattr(clarray, name).types == list(dict.fromkeys(types))


@pytest.mark.parametrize(
    "alias",
    [name for name, each in clarray._ufuncs.PUBLIC.items() if name != each.name],
)
def test_alias_computes_what_numpy_does(alias):
    ours = getattr(clarray, alias)
    x = numpy.array([-7, 2]) if "bitwise" in alias else numpy.array([-7.5, 2.5, 0.5])
    operands = [x, x[::-1] * 2][: ours.nin]
    with quietly():
        assert_array_equal(getattr(numpy, ours.name)(*operands), getattr(numpy, alias)(*operands))
