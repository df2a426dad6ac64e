"""New arrays."""

import numpy
import pytest

import clarray
from layouts import WRITEABLE_LAYOUTS, Placed
from reference import assert_same, assert_within_ulps, check, check_write, device_dtype
from samples import DTYPES, SHAPES, counting, edge_values, grid, needs_float64

some_dtypes = pytest.mark.parametrize(
    "dtype", grid(DTYPES, default=lambda dtype: dtype in ("bool", "uint64", "float16", "float32"))
)


@some_dtypes
def test_zeros_ones_and_full(dtype):
    for shape in SHAPES:
        check(lambda xp, shape: (xp.ones(shape, dtype), xp.zeros(shape, dtype)), shape)
    for value in edge_values(dtype):
        check(lambda xp, value: (xp.full(3, value), xp.full(3, value.item(), dtype)), value)


@pytest.mark.parametrize(
    "value", [True, 3, 2**63, 0.5, [1, 2], numpy.array([[1], [2]], "f")], ids=str
)
def test_full_takes_its_dtype_from_the_value(value):
    check(lambda xp, value: xp.full((2, 2), value), value)


@pytest.mark.parametrize(
    "dtype", [None, float, int, bool, "f", "<u2", numpy.dtype("e"), numpy.intc]
)
def test_spellings_of_a_dtype(dtype):
    assert clarray.empty(2, dtype).dtype == device_dtype(numpy.dtype(dtype))


@pytest.mark.parametrize(
    "shape", [3, numpy.int8(3), [2, 3], range(3), numpy.array([2, 3]), numpy.array(2)], ids=repr
)
def test_spellings_of_a_shape(shape):
    assert clarray.empty(shape).shape == clarray.ndarray(shape).shape == numpy.empty(shape).shape


@pytest.mark.parametrize("order", "CF")
def test_attributes(order):
    ours, theirs = (xp.empty((2, 3, 4), "int16", order) for xp in (clarray, numpy))
    for name in ("shape", "strides", "ndim", "size", "itemsize", "nbytes", "dtype", "base"):
        assert getattr(ours, name) == getattr(theirs, name)
    for key in ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE"):
        assert ours.flags[key] == theirs.flags[key]
    assert (len(ours), ours.device) == (2, clarray.cuda.Device())


def test_like():
    def make(xp, a):
        return xp.zeros_like(a), xp.ones_like(a, "bool"), xp.full_like(a, 2.5, shape=4), a.imag

    check(make, counting((2, 3), "int32"))
    check(lambda xp: (xp.ones_like([[1.0, 2]]), xp.ones_like(numpy.float32(3))))


@pytest.mark.parametrize("order", ["C", "F", "A", "K", None])
@pytest.mark.parametrize("shape", [None, (4, 5), (4, 5, 6)], ids=str)
@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 1, 0), (1, 0, 2)], ids=str)
def test_like_follows_the_prototypes_order(axes, shape, order):
    ours, theirs = (
        xp.empty_like(xp.empty((2, 3, 4), "float32").transpose(axes), order=order, shape=shape)
        for xp in (clarray, numpy)
    )
    assert ours.strides == theirs.strides


def test_like_a_host_array():
    assert clarray.empty_like(counting((2, 3)).T).strides == (4, 12)


@pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
def test_fill(layout):
    for value in (7, numpy.array(2.5, "float32")):
        check_write(lambda xp, a, value: a.fill(value), Placed(counting((3, 5)), layout), value)


def test_eye_and_identity():
    for rows, columns in [(0, 0), (1, 1), (3, None), (2, 5), (5, 2)]:
        for k in range(-6, 7):
            check(lambda xp, *sizes: xp.eye(*sizes, "float32"), rows, columns, k)
    check(lambda xp: xp.identity(3))
    assert clarray.eye(2, 3, dtype="float32", order="F").flags.f_contiguous


@pytest.mark.parametrize(
    "arguments",
    [
        (0,),
        (5,),
        (-5,),
        (5000,),
        (2, 11, 3),
        (2, 12, 3),
        (11, 2, -3),
        (2, 11, -3),
        (2**62, 2**62 + 3),
        (-(2**62), 2**62 + 1, 2**61),
        (numpy.int8(3),),
        (2.5,),
        pytest.param((0, 1, 0.1), marks=needs_float64),
        pytest.param((1, 1.3, 0.1), marks=needs_float64),
        (1, -1, -0.25),
        (0, 1, numpy.inf),
        (1, 0, numpy.inf),
        (0, 1, 0.1, "float32"),
        (0, 1, 0.1, "float16"),
        (0.5, 4, 1, "int64"),
        (-3, 3, 0.5, "int64"),
        (200, 300, 7, "uint8"),
        (9, 0, -2, "uint8"),
        (0, 2, 1, "bool"),
    ],
    ids=str,
)
def test_arange(arguments):
    check(lambda xp: xp.arange(*arguments))


@pytest.mark.parametrize("step", [1, -1])
def test_bool_range_holds_only_zeros_and_ones(step):
    check(lambda xp: xp.arange(1, 1 + 2 * step, step, "bool").view("uint8"))


@pytest.mark.parametrize("endpoint", [True, False])
@pytest.mark.parametrize("count", [0, 1, 2, 7, 50])
@needs_float64
def test_linspace(count, endpoint):
    for dtype in (None, "float32", "int64"):
        check(lambda xp, dtype: xp.linspace(-3, 0.7, count, endpoint, dtype=dtype), dtype)


def test_long_float32_range_does_not_accumulate_error():
    values = clarray.arange(0, 2**17, 0.1, "float32").get()
    assert_within_ulps(values, numpy.arange(values.size) * float(numpy.float32(0.1)), 0.5)


def test_new_arrays_ignore_what_the_pool_held():
    clarray.full(1000, numpy.nan, "float32")
    assert_same(clarray.zeros(1000, "float32"), numpy.zeros(1000, "float32"))
