"""What all elementwise ops share: layouts, broadcasting, promotion, operators and `out`."""

import operator

import numpy
import pytest

import clarray
from layouts import LAYOUTS, WRITEABLE_LAYOUTS, Placed
from reference import assert_same, check, check_or_refuse, check_write
from samples import (
    DTYPES,
    INTEGERS,
    SHAPES,
    combinations,
    counting,
    edge_values,
    grid,
    needs_float64,
)
from samples import whole_numbers as numbers

ARITHMETIC = ("add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift")
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def python_operator(name):
    return lambda xp, *operands: getattr(operator, f"__{name}__")(*operands)


def add_into(xp, out, a, b):
    assert xp.add(a, b, out=out) is out


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    ("dtype", "layout", "out_layout"),
    grid(
        DTYPES,
        LAYOUTS,
        WRITEABLE_LAYOUTS,
        default=lambda dtype, layout, out_layout: (
            "contiguous" in (layout, out_layout)
            if dtype == "float32"
            else dtype in ("int8", "float16", "float64") and layout == out_layout == "contiguous"
        ),
    ),
)
def test_layouts_of_inputs_and_output(dtype, layout, out_layout):
    for shape in SHAPES:
        out = Placed(numbers(shape, dtype), out_layout)
        check_write(add_into, out, Placed(numbers(shape, dtype, 1), layout), numbers(shape, dtype))


@pytest.mark.both_shapes
def test_every_length_around_a_vector_at_every_offset():
    def add_part(xp, out, a, start, length):
        xp.add(a[start : start + length], a[:length], out=out[start : start + length])

    for start in range(5):
        for length in (*range(1, 19), 1023, 1024, 1025, 2049):
            out = Placed(numpy.zeros(2100, "float32"), "contiguous")
            check_write(add_part, out, counting(2100), start, length)


@pytest.mark.parametrize(
    "shapes",
    [
        ((), ()),
        ((), (5,)),
        ((4, 1), (8,)),
        ((4, 8), (8,)),
        ((4, 8), (4, 1)),
        ((2, 1, 3), (5, 1)),
        ((0, 1), (1, 3)),
        ((1,), (0,)),
        ((2, 1) * 4, (1, 2) * 4),
        ((1,) * 31 + (3,), (2, 1)),
    ],
    ids=str,
)
def test_broadcasting(shapes):
    check(python_operator("add"), counting(shapes[0]), counting(shapes[1]) * 1000)


def test_many_axes_that_cannot_merge():
    check(lambda xp, a: a + a.T, counting((2,) * 18))


def test_result_is_c_ordered():
    assert (clarray.ones((3, 4), "f").T * 2).flags.c_contiguous


MIXED = {("uint8", "int8"), ("int64", "uint64"), ("uint64", "int8"), ("int32", "float32")}
MIXED |= {("bool", "float16"), ("float16", "int16"), ("uint32", "int32")}


@pytest.mark.parametrize(("left", "right"), grid(DTYPES, DTYPES, default=lambda *p: p in MIXED))
@pytest.mark.parametrize("name", ["add", "lt"])
def test_mixed_dtypes(name, left, right):
    check(python_operator(name), *combinations(edge_values(left), edge_values(right)))


@pytest.mark.parametrize("name", COMPARISONS)
def test_signed_and_uint64_compare_exactly(name):
    signed = numpy.array([-(2**63), -1, 0, 2**63 - 2, 2**63 - 1])
    unsigned = numpy.array([0, 2**63 - 1, 2**63, 2**64 - 1], "uint64")
    check(python_operator(name), *combinations(signed, unsigned))


SCALARS = [True, 0, -1, 127, 128, 256, -129, 2**31, 2**63 - 1, 2**63, 2**64, -(2**63) - 1, 2**70]
SCALARS += [0.1, 1e5, 1e300, float("nan"), numpy.float64(0.1), numpy.uint8(200)]


@pytest.mark.parametrize(
    ("dtype", "name"),
    grid(
        DTYPES,
        ("add", "lt", "eq"),
        default=lambda dtype, name: name != "eq" and dtype in ("int8", "uint64", "float16"),
    ),
)
def test_scalars_of_every_size(dtype, name):
    for scalar in SCALARS:
        if dtype == "bool" and type(scalar) is int and not -(2**63) <= scalar < 2**63:
            continue  # NumPy refuses to compare these with bools alone; clarray gives the answer
        check_or_refuse(python_operator(name), edge_values(dtype), scalar)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", [*ARITHMETIC, "truediv", *COMPARISONS])
def test_operators_promote_and_refuse_as_numpy_does(name, dtype):
    """The arrays are empty, so nothing is compiled."""
    array = numpy.empty(0, dtype)
    for other in [*(numpy.empty(0, other) for other in DTYPES), True, 3, 300, 2**40, 1.5]:
        check_or_refuse(python_operator(name), array, other)
        check_or_refuse(python_operator(name), other, array)
        if name not in COMPARISONS:
            check_or_refuse(python_operator("i" + name), array, other)


def test_scalars_alone_give_a_0d_array():
    check(lambda xp: xp.add(1, 2))
    check(lambda xp: xp.add(1, 0.5))
    check(lambda xp: xp.add(numpy.float32(1), 0.5))


def test_0d_array_is_not_weak():
    check(python_operator("add"), numbers(3, "float32"), numpy.array(0.1))


@pytest.mark.parametrize("name", [*ARITHMETIC, *COMPARISONS])
def test_binary_operator(name):
    check(python_operator(name), *combinations(numpy.arange(-5, 6), numpy.arange(4)))


def test_true_division_of_integers():
    check(python_operator("truediv"), numpy.arange(-5, 6, dtype="int8"), 4)


@pytest.mark.parametrize("name", ["neg", "pos", "abs", "invert"])
def test_unary_operator(name):
    check(python_operator(name), numpy.arange(-5, 6))


@pytest.mark.parametrize("scalar", [7, 7.5, numpy.float32(7), numpy.int8(7)], ids=repr)
def test_scalar_on_the_left(scalar):
    check(python_operator("sub"), scalar, counting(5))
    check(python_operator("lt"), scalar, counting(9))


@pytest.mark.parametrize("name", [*ARITHMETIC, "truediv"])
def test_in_place_operator_writes_through_a_view(name):
    dtype = "float32" if name == "truediv" else "int64"

    def update(xp, a, b):
        assert python_operator("i" + name)(xp, a, b) is a

    check_write(
        update, Placed(counting(9, dtype), "offset"), numpy.resize([1, 2, 4], 9).astype(dtype)
    )


@needs_float64
def test_in_place_computes_in_the_promoted_dtype():
    target = Placed(numpy.ones(3, "float32"), "contiguous")
    check_write(python_operator("iadd"), target, numpy.full(3, 2.0**-24 + 2.0**-50))


def test_foreign_operand_gets_its_turn():
    class Foreign:
        def __radd__(self, other):
            return "reflected"

    array = clarray.ones(2, "f")
    assert array + Foreign() == "reflected"


@pytest.mark.parametrize("other", [None, object()], ids=["None", "object"])
def test_no_element_equals_a_plain_object(other):
    check(lambda xp, a: (a == other, other != a), counting(3))


def test_out_may_be_positional_a_tuple_or_wider():
    def into(xp, out, a):
        assert xp.add(a, a, out) is out
        assert xp.add(out, a, out=(out,)) is out

    check_write(into, Placed(counting((3, 8)), "contiguous"), counting(8))


def test_out_of_another_dtype_takes_the_wrapped_result():
    a = numpy.array([100, 200], "uint8")
    check_write(add_into, Placed(counting(2), "contiguous"), a, a)


def test_dtype_and_casting_arguments():
    a = numpy.array([100, 200], "uint8")
    check(lambda xp, a: xp.add(a, a, dtype="int32"), a)
    check(lambda xp, a: xp.add(a, a, dtype="int32", casting="unsafe"), numpy.array([1.7, -1.7]))


@pytest.mark.parametrize("casting", ["no", "equiv", "safe", "same_kind", "unsafe"])
@pytest.mark.parametrize("name", ["add", "less", "hypot", "logical_and", "divide"])
@needs_float64
def test_casting_rules(name, casting):
    dtypes = ("bool", "uint8", "int8", "int64", "float32", "float64")
    for first, second, third in zip(*combinations(dtypes, dtypes, dtypes), strict=True):
        arrays = [numpy.empty(0, dtype) for dtype in (first, second, third)]
        check_or_refuse(lambda xp, a, b, c: getattr(xp, name)(a, b, c, casting=casting), *arrays)
        if name != "logical_and":
            check_or_refuse(
                lambda xp, a, b, c: getattr(xp, name)(a, b, dtype=c.dtype, casting=casting), *arrays
            )


@pytest.mark.parametrize(
    ("dtype", "layout"),
    grid(
        DTYPES,
        LAYOUTS,
        default=lambda *case: case in {("float32", "stepped"), ("float16", "contiguous")},
    ),
)
def test_where(dtype, layout):
    values = edge_values(dtype)
    a = Placed(numpy.stack([values, values[::-1]]), layout)
    check(lambda xp, *operands: xp.where(*operands), numbers(a.host.shape, "bool"), a, values[::-1])


def test_where_takes_any_condition_and_scalars():
    check(lambda xp, c: xp.where(c, 1, 2.5), numpy.array([0, -0.0, numpy.nan, 0.25], "f"))
    check(lambda xp, a: xp.where(a > 2, a, 0), counting(5))


@pytest.mark.parametrize("dtype", DTYPES)
def test_where_and_clip_promote_as_numpy_does(dtype):
    array = numpy.empty(0, dtype)
    for other in [*(numpy.empty(0, other) for other in DTYPES), True, 1, 1.5]:
        check(lambda xp, a, b: xp.where(a, a, b), array, other)
        check(lambda xp, a, b: xp.clip(a, b, None), array, other)
        check(lambda xp, a, b: a.clip(None, b), array, other)


@pytest.mark.parametrize(
    "bounds", [(-1, 2), (None, 2), (-1, None), (None, None), (2, -1), (numpy.nan, 2)], ids=str
)
def test_clip(bounds):
    check(lambda xp, a: xp.clip(a, *bounds), edge_values("float32"))
    check(lambda xp, a: a.clip(min=bounds[0], max=bounds[1]), edge_values("float32"))


def test_clip_in_place():
    target = Placed(counting(9), "contiguous")
    check_write(lambda xp, a: xp.clip(a, 2, 5, out=a), target)


@pytest.mark.parametrize("dtype", grid(INTEGERS, default=lambda dtype: dtype == "uint8"))
def test_clip_to_bounds_beyond_the_dtype(dtype):
    for bounds in [(-(2**70), 5), (5, 2**70), (-(2**70), 2**70)]:
        check(lambda xp, a, low, high: xp.clip(a, low, high), edge_values(dtype), *bounds)


@pytest.mark.parametrize("equal_nan", [False, True])
def test_isclose_and_its_relatives(equal_nan):
    values = numpy.array([0, 1e-9, 1, 1 + 5e-6, 1 + 5e-5, numpy.inf, -numpy.inf, numpy.nan], "f")
    a, b = combinations(values, values)
    check(lambda xp, a, b: xp.isclose(a, b, equal_nan=equal_nan), a, b)
    for other in (a, b):
        check(lambda xp, a, b: xp.allclose(a, b, equal_nan=equal_nan), a, other)
        check(lambda xp, a, b: xp.array_equal(a, b, equal_nan=equal_nan), a, other)
    check(lambda xp, a: xp.array_equal(a[:1], a[:2]), a)


@pytest.mark.exhaustive
def test_isclose_does_not_wrap_integers():
    a, b = numpy.array([3, 4, 0], "uint8"), numpy.array([4, 3, 255], "uint8")
    check(lambda xp, a, b: xp.isclose(a, b, atol=1), a, b)


def test_negative_integer_power_on_the_device_raises_at_the_next_read():
    result = clarray.arange(3) ** clarray.asarray([1, -4, 2])
    with pytest.raises(ValueError, match=r"negative integer powers.*-4"):
        result.get()
    assert_same(clarray.arange(3), numpy.arange(3))
