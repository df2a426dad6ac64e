"""`astype`, `copyto` and the rules for casting."""

import numpy
import pytest

import clarray
from layouts import LAYOUTS, Placed
from reference import assert_same, check, check_or_refuse, check_write
from samples import DTYPES, FLOATS, STORED_DTYPES, counting, edge_values, grid, needs_float64


def castable_values(source, target):
    """C leaves a float that the integer cannot hold undefined, and so does NumPy."""
    values = edge_values(source)
    if values.dtype.kind == "f" and numpy.dtype(target).kind in "iu":
        limits = numpy.iinfo(target)
        with numpy.errstate(over="ignore"):
            near_limits = numpy.array([0.75 * limits.max, limits.min]).astype(source)
        values = numpy.concatenate([values, near_limits])
        keep = [numpy.isfinite(x) and limits.min <= int(x) <= limits.max for x in values]
        return values[keep]
    return values


def is_default(source, target, layout):
    spanning = "float32" in (source, target) or {source, target} <= {
        "int8",
        "uint64",
        "float16",
        "float64",
    }
    return spanning and layout == "contiguous"


@pytest.mark.parametrize(
    ("source", "target", "layout"),
    grid(STORED_DTYPES, STORED_DTYPES, ("contiguous", "stepped"), default=is_default),
)
def test_astype(source, target, layout):
    check(lambda xp, a: a.astype(target), Placed(castable_values(source, target), layout))


@pytest.mark.both_shapes
@pytest.mark.parametrize("source", ["float32", "float64"])
def test_every_float16_and_every_tie_rounds_as_in_numpy(source):
    halves = numpy.arange(2**16, dtype="uint16").view("float16")
    check(lambda xp, a: a.astype(source), halves)
    finite = numpy.sort(halves[numpy.isfinite(halves)]).astype(source)
    ties = numpy.append((finite[1:] + finite[:-1]) / 2, numpy.array([65520, -65520], source))
    near = [numpy.nextafter(ties, limit) for limit in (-numpy.inf, numpy.inf)]
    check(lambda xp, a: a.astype("float16"), numpy.concatenate([ties, *near]))


def test_floats_beyond_an_integer_cast_alike_on_every_device():
    values = clarray.asarray([numpy.nan, numpy.inf, -numpy.inf, 1e30, -1], "float32")
    assert_same(values.astype("int32"), numpy.array([0, 2**31 - 1, -(2**31), 2**31 - 1, -1], "i"))
    assert values.astype("int64").tolist() == [0, 2**63 - 1, -(2**63), 2**63 - 1, -1]
    assert values.astype("uint64").tolist() == [0, 2**64 - 1, 2**63, 2**64 - 1, 2**64 - 1]
    assert values.astype("uint8").get()[-1] == 255


@pytest.mark.parametrize("dtype", FLOATS)
def test_copy_keeps_nan_payloads_and_subnormals(dtype):
    bits = numpy.dtype(f"u{numpy.dtype(dtype).itemsize}")
    patterns = numpy.array([1, numpy.array(numpy.inf, dtype).view(bits) + 1], bits)
    check(lambda xp, a: a.view(dtype).copy().view(bits), patterns)


@pytest.mark.parametrize("casting", ["no", "equiv", "safe", "same_kind", "unsafe"])
@pytest.mark.parametrize("source", DTYPES)
def test_casting_rules(source, casting):
    def copy_into(xp, destination, value):
        xp.copyto(destination, value, casting=casting)
        return destination

    array = numpy.empty(0, source)
    for target in DTYPES:
        check_or_refuse(lambda xp, a, dtype: a.astype(dtype, casting=casting), array, target)
        check_or_refuse(copy_into, numpy.empty(0, target), array)
        on_device = clarray.asarray(array)
        assert clarray.can_cast(on_device, target, casting) == numpy.can_cast(
            source, target, casting
        )
    if casting in ("safe", "same_kind", "unsafe"):
        for scalar in (True, 1, 1.5, numpy.int16(1), numpy.float32(1)):
            check_or_refuse(copy_into, array, scalar)


@pytest.mark.parametrize("dtype", DTYPES)
@needs_float64
def test_result_type(dtype):
    host = numpy.empty(0, dtype)
    for other in (*DTYPES, float, True, 1, 1.5, numpy.int16(1), numpy.empty(0, "int8")):
        for first in (dtype, host, clarray.asarray(host)):
            assert clarray.result_type(first, other) == numpy.result_type(dtype, other)


@pytest.mark.parametrize("order", "CFAK")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_copies_take_the_order_that_numpy_gives(layout, order):
    source = Placed(counting((2, 3, 4)), layout)
    for make in (
        lambda xp, a: a.astype("float32", order),
        lambda xp, a: a.copy(order),
        lambda xp, a: xp.copy(a.transpose(1, 0, 2), order),
        lambda xp, a: xp.zeros_like(a, order=order),
    ):
        check(make, source)
        assert make(clarray, source.device).strides == make(numpy, source.host).strides


def test_astype_copies_unless_told_that_it_need_not():
    array = clarray.asarray(counting((2, 3)))
    assert array.astype("float32").data.ptr != array.data.ptr
    assert array.astype("float32", copy=False) is array
    assert array.astype("float32", "F", copy=False).flags.f_contiguous
    assert array.astype("float64", copy=False).dtype == "float64"


@pytest.mark.parametrize("shape", [(), (4,), (3, 1), (3, 4), (1, 1, 3, 4)], ids=str)
def test_copyto_broadcasts(shape):
    target = Placed(numpy.zeros((3, 4), "f"), "stepped")
    check_write(lambda xp, a, b: xp.copyto(a, b), target, counting(shape) + 1)


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    "function",
    [
        lambda xp, mask: mask.astype("int8"),
        lambda xp, mask: mask.sum(),
        lambda xp, mask: mask.cumsum(),
        lambda xp, mask: xp.bincount(mask),
        lambda xp, mask: xp.arange(2).take(mask),
        pytest.param(
            lambda xp, mask: xp.logical_xor.accumulate(mask), marks=pytest.mark.exhaustive
        ),
        pytest.param(lambda xp, mask: mask @ xp.arange(mask.size), marks=pytest.mark.exhaustive),
    ],
)
def test_any_byte_but_zero_is_true_in_a_view_as_bool(function):
    image = numpy.tile(numpy.uint8([0, 255, 2, 1, 128]), 20)
    assert_same(function(clarray, clarray.asarray(image).view(bool)), function(numpy, image != 0))
