"""Every elementwise op against NumPy: one row each."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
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


@dataclass(frozen=True)
class Row:
    name: str
    ulps: float = 0  # from the OpenCL C specification's table for the full profile
    reference: Callable | None = None  # NumPy's function of that name, unless given
    integer_domain: Callable | None = None  # the integer operands with a defined result
    signed_zeros: bool = True
    least_scale: float = 0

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
    Row("floor_divide", 4),  # a division between two subtractions
    Row("remainder"),
    Row("fmod"),
    Row("power", 16, integer_domain=lambda base, exponent: exponent >= 0),
    Row("negative"),
    Row("positive", reference=numpy.copy),  # early releases of NumPy 2 refuse bool
    Row("conjugate"),
    Row("absolute"),
    Row("fabs"),
    Row("sign"),
    Row("copysign"),
    Row("square"),
    Row("reciprocal", 2.5, integer_domain=lambda x: x != 0),
    Row("maximum", signed_zeros=False),
    Row("minimum", signed_zeros=False),
    Row("fmax", signed_zeros=False),
    Row("fmin", signed_zeros=False),
    Row("clip_between", reference=numpy.clip, signed_zeros=False),
    Row("floor"),
    Row("ceil"),
    Row("trunc"),
    Row("rint"),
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
    Row("erf", 16, from_math(math.erf)),
    Row("erfc", 16, from_math(math.erfc)),
    Row("sin", 4),
    Row("cos", 4),
    Row("tan", 5),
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
    Row("left_shift"),
    Row("right_shift"),
]


def result_dtype(row, dtype):
    """NumPy's, for operands that all have `dtype`; None if it refuses them."""
    try:
        return row.on(numpy)(*[numpy.empty(0, dtype)] * row.on(clarray).nin).dtype
    except TypeError:
        return None


def is_default(row, dtype, layout):
    """float32, and a dtype for each other piece of the row's code. Rows take turns at widths."""
    turn = zlib.crc32(row.name.encode())
    chosen = ["float32", ("float16", "float64")[turn % 2]]
    if result_dtype(row, dtype) in (dtype, "bool"):
        chosen += ["bool", SIGNED[turn // 2 % 4], UNSIGNED[turn // 8 % 4]]
    return layout == "contiguous" and dtype in chosen


def operands_for(row, dtype):
    """Every combination of edge values, and random floats of many sizes, as matrices."""
    arity = row.on(clarray).nin
    columns = combinations(*[edge_values(dtype)] * arity)
    if numpy.dtype(dtype).kind == "f":
        random = numpy.random.default_rng(0)
        scales = 10.0 ** random.integers(-2, 3, (arity, 500))
        ordinary = (random.standard_normal((arity, 500)) * scales).astype(dtype)
        columns = numpy.concatenate([columns, ordinary], axis=1)
    elif row.integer_domain:
        columns = [column[row.integer_domain(*columns)] for column in columns]
    return [numpy.stack([column, column[::-1]]) for column in columns]


def test_every_op_has_a_row():
    assert sorted(row.name for row in ROWS) == sorted(clarray._core.ufuncs)


VALUE_CASES = [
    case
    for case in grid(ROWS, DTYPES, LAYOUTS, default=is_default)
    if result_dtype(*case.values[:2]) is not None
]


@pytest.mark.parametrize(("row", "dtype", "layout"), VALUE_CASES, ids=str)
def test_values(row, dtype, layout):
    operands = [Placed(values, layout) for values in operands_for(row, dtype)]
    result = row.on(clarray)(*(operand.device for operand in operands))
    assert result.shape == operands[0].host.shape
    assert result.dtype == device_dtype(result_dtype(row, dtype))

    actual = result.get().ravel()
    inputs = [operand.host.ravel() for operand in operands]
    if actual.dtype.kind == "f":
        wide = numpy.longdouble if row.ulps > 0 else actual.dtype
        inputs = [x.astype(actual.dtype).astype(wide) for x in inputs]
    with quietly():
        expected = row.on(numpy)(*inputs)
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
    if arity == 2:
        cases += [case[::-1] for case in cases]
    for case in cases:
        check_or_refuse(lambda xp, *operands: row.on(xp)(*operands), *case)


@pytest.mark.parametrize("row", [row for row in ROWS if row.reference is None], ids=str)
def test_ufunc_is_public_and_describes_itself(row):
    ours, theirs = getattr(clarray, row.name), getattr(numpy, row.name)
    assert ours is row.on(clarray)
    assert (ours.__name__, ours.nin, ours.nout) == (row.name, theirs.nin, theirs.nout)


@pytest.mark.parametrize(
    "alias",
    ["abs", "bitwise_not", "conj", "deg2rad", "fix", "mod", "pow", "rad2deg", "true_divide"],
)
def test_alias_computes_what_numpy_does(alias):
    ours = getattr(clarray, alias)
    x = numpy.array([-7, 2]) if alias == "bitwise_not" else numpy.array([-7.5, 2.5])
    operands = [x, x[::-1] * 2][: ours.nin]
    with quietly():
        assert_array_equal(getattr(numpy, ours.name)(*operands), getattr(numpy, alias)(*operands))
