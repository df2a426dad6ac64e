"""ElementwiseKernel and fuse: how a call's arguments reach the code, against NumPy."""

import copy
import pickle

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import CompileError, ElementwiseKernel
from layouts import LAYOUTS, WRITEABLE_LAYOUTS, Placed
from samples import DEVICE, FLOAT64

AFFINE = ElementwiseKernel("T x, T scale, T shift", "T y", "y = x * scale + shift", "affine")
ACCUMULATE = ElementwiseKernel("T x", "T total", "total += x", "accumulate")
MIRROR = ElementwiseKernel("raw T x", "raw T y", "y[i] = x[x.size() - 1 - i]", "mirror")
SCATTER = ElementwiseKernel("T x, int32 k", "raw T y", "atomicAdd(&y[k], x)", "scatter")


def counting(*shape, dtype="float32"):
    return numpy.arange(numpy.prod(shape, dtype=int)).reshape(shape).astype(dtype)


def assert_same(device, host):
    assert_array_equal(device.get(), host, strict=True)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32", FLOAT64])
def test_arrays_fix_a_placeholder_and_scalars_adapt(dtype):
    x = counting(7, 19, dtype=dtype)
    assert_same(AFFINE(clarray.asarray(x), 3, numpy.float64(2)), x * 3 + 2)


def test_placeholders_are_independent_and_an_output_can_fix_one():
    kernel = ElementwiseKernel("X x, Y y", "Z z, bool less", "z = x + y; less = x < y")
    x, y = numpy.array([-100, 100, 5], "int8"), numpy.array([0.5, 200.75, -9.5], "float32")
    z, less = clarray.empty(3, "int16"), clarray.empty(3, "bool")
    results = kernel(clarray.asarray(x), clarray.asarray(y), z, less)
    assert results[0] is z
    assert results[1] is less
    assert_same(z, (x + y).astype("int16"))
    assert_same(less, x < y)


@pytest.mark.parametrize(
    "shapes", [((5, 1), (7,), ()), ((2, 1, 3), (4, 1), (3,)), ((), (), ()), ((0, 3), (1, 3), (1,))]
)
def test_inputs_broadcast(shapes):
    x, scale, shift = (counting(*shape) + 1 for shape in shapes)
    assert_same(AFFINE(*map(clarray.asarray, (x, scale, shift))), x * scale + shift)


def test_an_output_takes_part_in_broadcasting():
    total = clarray.asarray(counting(4, 3))
    assert_same(ACCUMULATE(clarray.asarray(counting(3)), total), counting(4, 3) + counting(3))
    assert_same(ACCUMULATE(0.5, total), counting(4, 3) + counting(3) + 0.5)


@pytest.mark.parametrize(
    ("source", "target"), list(zip(LAYOUTS, WRITEABLE_LAYOUTS[::-1] * 2, strict=False))
)
def test_views_are_read_and_updated_in_place(source, target):
    x, total = Placed(counting(5, 9), source), Placed(counting(5, 9) * 100, target)
    ACCUMULATE(x.device, total.device)
    assert_array_equal(total.read(), total.host + x.host)


def test_an_input_that_overlaps_an_output_is_read_as_it_was():
    host = counting(40, 40)
    x = clarray.asarray(host)
    assert_same(ACCUMULATE(x.T, x), host + host.T)
    x = clarray.asarray(host)
    assert_same(MIRROR(x, x, size=x.size), host[::-1, ::-1])


def test_an_element_that_is_not_assigned_keeps_its_value():
    kernel = ElementwiseKernel(
        "int32 x", "int32 y", "if (x == 0) continue; if (x == 1) return; if (x != 2) y = x;"
    )
    x = counting(50, dtype="int32") % 5
    y = kernel(clarray.asarray(x), clarray.full(50, -1, "int32"))
    assert_same(y, numpy.where(x > 2, x, numpy.int32(-1)))


@pytest.mark.both_shapes
def test_the_index_counts_in_c_order_whatever_the_layout():
    kernel = ElementwiseKernel("", "int64 y", "y = i * 1000 + _ind.size()")
    for layout in ("contiguous", "transposed", "reversed"):
        y = Placed(numpy.zeros((3, 5, 7), "int64"), layout)
        kernel(y.device)
        assert_array_equal(y.read(), counting(3, 5, 7, dtype="int64") * 1000 + 105)


@pytest.mark.parametrize("layout", ["offset", "transposed", "stepped", "reversed"])
def test_raw_arrays_are_indexed_in_c_order(layout):
    x, y = Placed(counting(4, 6), layout), Placed(numpy.zeros((4, 6), "float32"), layout)
    MIRROR(x.device, y.device, size=24)
    assert_array_equal(y.read(), x.host[::-1, ::-1])


@pytest.mark.parametrize("layout", ["contiguous", "reversed", "broadcast"])
def test_raw_arrays_take_an_index_for_each_axis(layout):
    kernel = ElementwiseKernel(
        "raw T x",
        "T y, int64 stride",
        "int at[] = {i % x.shape()[0], i / x.shape()[0]}; y = x[at]; stride = x.strides()[i % 2]",
    )
    x = Placed(counting(4, 6), layout)
    y, stride = kernel(x.device, size=24)
    assert_same(y, x.host.T.ravel())
    assert tuple(stride.get()[:2]) == x.host.strides


def test_size_sets_the_loop_and_the_length_of_new_outputs():
    x = clarray.asarray(counting(10))
    assert_same(MIRROR(x, size=4), counting(10)[:5:-1])
    assert_same(MIRROR(x, size=0), counting(0))
    assert_array_equal(MIRROR(x, clarray.zeros(4, "float32"), size=2).get(), [9, 8, 0, 0])
    assert_same(AFFINE(x, 2, 1, size=-1), counting(10) * 2 + 1)


def test_an_empty_raw_array_can_fix_a_type():
    kernel = ElementwiseKernel("raw T unused, int32 x", "int32 y", "y = (T)x")
    y = kernel(clarray.empty(0, "uint8"), clarray.asarray(numpy.array([7, 300], "int32")))
    assert_array_equal(y.get(), [7, 44])


def test_float16_is_computed_in_float32_and_rounded_where_it_is_stored():
    kernel = ElementwiseKernel(
        "T x, T c, raw T r", "T once, T twice", "once = x * c - r[i]; T p = x * c; twice = p - r[i]"
    )
    x = numpy.random.default_rng(0).normal(size=301).astype("float16")
    c = numpy.float16(1.1)
    once, twice = kernel(clarray.asarray(x), 1.1, clarray.asarray(x))
    assert_same(once, (x.astype("float32") * c - x).astype("float16"))
    assert_same(twice, x * c - x)


@pytest.mark.parametrize("dtype", ["int32", "uint64", "float16", "float32", FLOAT64])
def test_atomic_add_loses_no_update(dtype):
    # Each sum is a whole number that float16 holds exactly.
    k = numpy.random.default_rng(0).integers(101, size=50_000, dtype="int32")
    x = (k % 3).astype(dtype)
    y = Placed(numpy.zeros(101, dtype), "offset")
    arguments = clarray.asarray(x), clarray.asarray(k), y.device
    if x.itemsize == 8 and not DEVICE["int64_atomics"]:
        with pytest.raises(CompileError, match=r"error.*no 64-bit atomics"):
            SCATTER(*arguments)
        return
    SCATTER(*arguments)
    assert_array_equal(y.read(), numpy.bincount(k, x))


def test_a_float_atomic_add_gives_each_old_value_once():
    kernel = ElementwiseKernel("", "float32 old, raw float32 y", "old = atomicAdd(&y[0], 1)")
    old, y = kernel(clarray.empty(50_000, "float32"), clarray.zeros(1, "float32"))
    assert_array_equal(numpy.sort(old.get()), numpy.arange(50_000))
    assert y.get() == 50_000


def test_integer_atomics():
    kernel = ElementwiseKernel(
        "int32 x",
        "int32 ticket, raw int32 y",
        """ticket = atomicAdd(&y[0], 1); atomicSub(&y[1], x); atomicMin(&y[2], x);
        atomicMax(&y[3], x); atomicOr(&y[4], x); atomicXor(&y[5], x); atomicAnd(&y[6], x | 64);
        if (x == 7) atomicExch(&y[7], x); atomicCAS(&y[8], x, 1000 + x);""",
    )
    x = counting(100, dtype="int32") - 2
    y = clarray.asarray(numpy.array([0, 0, 0, 0, 0, 1, -1, 0, 9], "int32"))
    ticket, _ = kernel(clarray.asarray(x), clarray.empty(100, "int32"), y)
    assert sorted(ticket.get()) == list(range(100))
    parity = numpy.bitwise_xor.reduce(x) ^ 1
    assert_array_equal(y.get(), [100, -x.sum(), -2, 97, -1, parity, 64, 7, 1009])


def test_preamble_loop_prep_and_after_loop():
    kernel = ElementwiseKernel(
        "T x",
        "T y, raw int32 odd",
        "y = cube(x) + shift; seen += i % 2",
        preamble="__device__ T cube(T v) { return v * v * v; }",
        loop_prep="const T shift = 2; int seen = 0;",
        after_loop="atomicAdd(&odd[0], seen)",
    )
    y, odd = kernel(clarray.asarray(counting(9)), clarray.empty(9, "f"), clarray.zeros(1, "i"))
    assert_same(y, counting(9) ** 3 + 2)
    assert odd.item() == 4


def test_options_choose_what_a_call_returns():
    definition = ("T x", "T total", "total += x")
    x, total = clarray.ones(3, "float32"), clarray.zeros(3, "float32")
    assert ElementwiseKernel(*definition, no_return=True)(x, total) is None
    (result,) = ElementwiseKernel(*definition, return_tuple=True)(x, total)
    assert result is total
    assert ACCUMULATE(x, total, stream=clarray.cuda.Stream(), block_size=64) is total
    assert_array_equal(total.get(), [3, 3, 3])


def test_kernels_of_one_name_keep_their_own_code():
    x = clarray.asarray(counting(6))
    assert_same(ElementwiseKernel("T x", "T y", "y = -x", "same")(x), -counting(6))
    assert_same(ElementwiseKernel("T x", "T y", "y = x * x", "same")(x), counting(6) ** 2)


def test_kernels_can_be_copied_and_pickled():
    for kernel in (copy.deepcopy(AFFINE), pickle.loads(pickle.dumps(AFFINE))):
        assert (kernel.name, kernel.nin, kernel.nout) == ("affine", 3, 1)
        assert_same(kernel(clarray.asarray(counting(6)), 2, 1), counting(6) * 2 + 1)


@pytest.mark.parametrize("fuse", [clarray.fuse, clarray.fuse(), clarray.fuse(kernel_name="k")])
def test_a_fused_function_runs_on_device_and_host_arrays(fuse):
    @fuse
    def step(x, total):
        total += x * x
        return total.sum(), x - 1

    for xp in (clarray, numpy):
        total = xp.ones(5, "float32")
        grand, shifted = step(xp.asarray(counting(5)), total)
        assert isinstance(shifted, xp.ndarray)
        assert_array_equal(clarray.asnumpy(shifted), counting(5) - 1)
        assert_array_equal(clarray.asnumpy(total), counting(5) ** 2 + 1)
        assert float(grand) == 35
