"""Everyday CUDA C, run through RawKernel and RawModule."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from raw_kernels import MODULE, needs_threads, whole_numbers
from samples import DEVICE, needs_float64


def run(name, grid, block, *arguments, **options):
    """Launches with copies of the NumPy arrays, and returns what they then hold."""
    given = [clarray.asarray(a) if isinstance(a, numpy.ndarray) else a for a in arguments]
    MODULE.get_function(name)(grid, block, tuple(given), **options)
    return [a.get() for a in given if isinstance(a, clarray.ndarray)]


@needs_threads(24)
def test_three_axes_of_blocks_and_threads():
    [out] = run("locate", (2, 3, 2), (4, 2, 3), numpy.zeros((6, 6, 8, 3), "uint32"))
    assert_array_equal(out, numpy.moveaxis(numpy.indices((6, 6, 8))[::-1], 0, -1))


@needs_threads(64)
def test_a_tiled_product_and_a_transpose():
    a, b = whole_numbers(13, 21), whole_numbers(21, 10)
    *_, c = run("product<float, 8>", (2, 2), (8, 8), a, b, numpy.zeros((13, 10), "f"), 13, 10, 21)
    assert_array_equal(c, a @ b)
    _, flipped = run("transpose", (3, 2), (8, 4), a, numpy.zeros((21, 13), "f"), 13, 21)
    assert_array_equal(flipped, a.T)


@needs_threads(64)
@pytest.mark.parametrize("name", ["tree_sum", "warp_sum", "leaving_sum"])
def test_sums_in_shared_memory(name):
    x = whole_numbers(150)
    _, sums = run(name, (3,), (64,), x, numpy.zeros(3, "f"), 150, shared_mem=64 * 4)
    assert_array_equal(sums, numpy.add.reduceat(x, [0, 64, 128]))


@needs_threads(16)
def test_threads_that_part_ways_around_barriers():
    x = numpy.arange(16, dtype="int32")
    expected, alive = x.copy(), x < 13
    for turn in range(6):
        moving = alive & (x % 5 + 1 >= turn) & ((x + turn) % 3 != 0)
        expected = numpy.where(moving, expected + numpy.roll(expected, -1), expected)
    out, counts = run("part_ways", (1,), (16,), x, numpy.zeros(16, "int32"))
    assert_array_equal(out, expected)
    assert_array_equal(counts, numpy.where(alive, 7 * 100 + 10 + 0 + 4000, 0))


@needs_threads(16)
def test_a_scan_that_swaps_pointers_into_dynamic_memory():
    x = whole_numbers(16).astype("int32")
    [out] = run("scan", (1,), (16,), x, shared_mem=2 * 16 * 4)
    assert_array_equal(out, x.cumsum())


@needs_threads(32)
def test_atomics_on_shared_and_global_memory():
    x = numpy.random.default_rng(0).integers(0, 8, 200).astype("uint8")
    zeros = [numpy.zeros(size, dtype) for size, dtype in ((8, "uint32"), (2, "f"), (1, "uint32"))]
    _, bins, (total, most), [ticket] = run("histogram", (3,), (32,), x, *zeros, x.size)
    assert_array_equal(bins, numpy.bincount(x))
    assert (total, most, ticket) == (x.sum(), x.max(), 96 % 7)


@needs_float64
@needs_threads(8)
@pytest.mark.skipif(not DEVICE["int64_atomics"], reason="needs 64-bit atomics")
def test_atomic_add_of_doubles():
    assert run("add_doubles", (4,), (8,), numpy.zeros(1))[0] == 32 * (1 + 2**-40)


def test_casts_of_pointers():
    x = whole_numbers(24)
    _, y, bits = run("reinterpret", (4,), (1,), x, numpy.zeros(16, "f"), numpy.zeros(4, "uint32"))
    assert_array_equal(y, (2 * x[4:20]).reshape(4, 4)[:, ::-1].ravel())
    assert_array_equal(bits, x[:4].view("uint32") + x.view("uint8")[3::4][:4])


def test_halves():
    x = (whole_numbers(8) / 3).astype("float16")
    _, y = run("halves", (4,), (1,), x, numpy.zeros(8, "float16"), 0.1)
    assert_array_equal(y, x * numpy.float16(0.1) + x.reshape(4, 2)[:, ::-1].ravel())


def test_structs_in_arrays_and_as_arguments():
    particle = numpy.dtype([("tag", "i1"), ("at", "f4", 3), ("mass", "f2")], align=True)
    before = numpy.zeros(3, particle)
    before["at"], before["mass"], before["tag"] = whole_numbers(3, 3), [1, 2, 0.5], [1, 2, 3]
    push = numpy.array((-1, (1, 2, 4), 8), particle)
    data = clarray.asarray(before.view("uint8"))
    MODULE.get_function("push")((3,), (1,), (data, push))
    after = data.get().view(particle)
    assert_array_equal(after["at"], before["at"] + push["at"] * before["mass"][:, None])
    assert_array_equal(after["mass"], before["mass"] + 8)
    assert_array_equal(after["tag"], [-1, -2, -3])


def test_complex_numbers():
    z = (whole_numbers(4) + 0.25j * whole_numbers(4)[::-1]).astype("complex64")
    _, w, v = run("rotate", (4,), (1,), z, numpy.zeros_like(z), numpy.zeros_like(z), 2 - 1j)
    assert_allclose(w, numpy.exp(z / 8) * (2 - 1j) + abs(z), rtol=1e-5)
    assert_array_equal(v, z * z.conj())


def test_variables_of_a_module():
    weights = clarray.ndarray((3,), "float32", MODULE.get_global("tables::weights"))
    calls = clarray.ndarray((), "int32", MODULE.get_global("calls"))
    assert_array_equal(weights.get(), [0.5, 2, 0])
    assert int(calls) == 10
    weights[2] = 7
    assert_array_equal(run("weigh", (3,), (1,), numpy.ones(3, "f"))[0], [0.5 + 2, 2 + 3, 7 + 5])
    assert int(calls) == 13
    with pytest.raises(ValueError, match="no __device__ or __constant__ variable 'kPrimes'"):
        MODULE.get_global("kPrimes")


@pytest.mark.parametrize("index", [-1, 6, 2**30, -(2**31), 2**32 + 1])
@pytest.mark.parametrize("access", range(10))
def test_an_access_out_of_range_raises_and_touches_nothing(access, index):
    whole = clarray.ones(18, "float32")
    MODULE.get_function("stray")((1,), (1,), (whole[6:12], None, access, index), shared_mem=24)
    first_line = MODULE.code[: MODULE.code.index("case 0: y[k]")].count("\n") + 1
    with pytest.raises(IndexError, match=f"line {first_line + access} of a RawKernel"):
        whole.get()
    assert_array_equal(whole.get(), numpy.ones(18))
    assert not clarray.ndarray((6,), "float32", MODULE.get_global("spare")).get().any()


def test_a_misaligned_vector_raises():
    y = clarray.ones(8, "float32")
    MODULE.get_function("stray")((1,), (1,), (y, None, 6, 1), shared_mem=24)
    with pytest.raises(IndexError, match="misaligned"):
        y.get()


def test_checks_can_be_turned_off():
    module = clarray.RawModule(code=MODULE.code, options=("-DCLARRAY_UNCHECKED",))
    whole = clarray.ones(18, "float32")
    module.get_function("stray")((1,), (1,), (whole[6:12], None, 0, 6), shared_mem=24)
    assert whole.get()[12] == 7


@pytest.mark.parametrize(
    ("code", "options"), [("a * a - 1", ("--fmad=false",)), ("__fmul_rn(a, a) - 1", ())]
)
def test_each_step_rounds_if_asked(code, options):
    source = f"__global__ void f(float* y, float a) {{ *y = {code}; }}"
    y, a = clarray.zeros(1, "float32"), numpy.float32(1 + 2**-12)
    clarray.RawKernel(source, "f", options)((1,), (1,), (y, a))
    assert y.get() == a * a - 1 != float(a) ** 2 - 1


def test_decltype_gives_references_and_ndebug_ends_asserts():
    source = """__global__ void f(int* y) {
      int own = 1, &same = own;
      decltype(y[0]) first = y[0];
      decltype(*y) second = y[1];
      decltype(same) again = own;
      decltype(own) copy = own;
      first = 5, second = 6, again = 7, copy = 8;
      y[2] = own;
      assert(++y[2] == 0);
    }"""
    y = clarray.zeros(3, "int32")
    clarray.RawKernel(source, "f", ("-DNDEBUG",))((1,), (1,), (y,))
    assert_array_equal(y.get(), [5, 6, 7])


def test_printf(capfd):
    source = r"""__global__ void f(long long n) {
      printf("%d%% %lld %5.2f %s??/ é\n", threadIdx.x + 7, n, 0.5f, "$text");
    }"""
    clarray.RawKernel(source, "f")((1,), (1,), (2**40,))
    clarray.cuda.Device().synchronize()
    assert f"7% {2**40}  0.50 $text??/ é\n" in capfd.readouterr().out
