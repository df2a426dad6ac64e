"""Mistakes in users' kernels and in their calls. tests/cpp has the translator's messages."""

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import CompileError, ElementwiseKernel, ReductionKernel
from layouts import Placed

SCALE = ElementwiseKernel("T x, int32 n", "T y", "y = x * n", "scale")
IOTA = ElementwiseKernel("", "raw T y", "y[i] = i", "iota")
DOT = ReductionKernel("T x, T w", "T y", "x * w", "a + b", "y = a", "0", "dot")
PAIR = ReductionKernel("T x", "T y, T z", "x", "a + b", "y = a; z = -a", "0", "pair")


def ones(*shape, dtype="float32"):
    return clarray.asarray(numpy.ones(shape, dtype))


def test_a_compile_error_shows_the_users_line_and_changes_nothing():
    kernel = ElementwiseKernel("T x", "T y", "y = 5;\ny += x * gian;\ny -= 1;", "amplify")
    y = ones(3)
    for _ in range(2):
        with pytest.raises(CompileError) as raised:
            kernel(ones(3), y)
        assert str(raised.value).splitlines() == [
            "kernel 'amplify', operation, line 2, column 10: unknown name 'gian'",
            "  y += x * gian;",
            "           ^",
        ]
    assert_array_equal(y.get(), [1, 1, 1])


@pytest.mark.parametrize("part", ["preamble", "loop_prep", "after_loop"])
def test_an_error_names_its_part_of_an_elementwise_kernel(part):
    kernel = ElementwiseKernel("T x", "T y", "y = x", **{part: "\nconst int k = 1 +;"})
    with pytest.raises(CompileError, match=rf"{part}, line 2, .*\n  const int k = 1 \+;"):
        kernel(ones(0))


@pytest.mark.parametrize(
    "part", ["map_expr", "reduce_expr", "post_map_expr", "identity", "reduce_type", "preamble"]
)
def test_an_error_names_its_part_of_a_reduction(part):
    parts = {"map_expr": "x", "reduce_expr": "a + b", "post_map_expr": "y = a", "identity": "0"}
    with pytest.raises(CompileError, match=rf"{part}, line 1, .*\n  oops"):
        ReductionKernel("T x", "T y", **parts | {part: "oops"})(ones(3))


def test_an_error_for_one_dtype_leaves_the_kernel_usable():
    kernel = ElementwiseKernel("T x", "T y", "y = x << 2")
    with pytest.raises(CompileError, match="takes integers"):
        kernel(ones(2))
    assert_array_equal(kernel(ones(2, dtype="int32")).get(), [4, 4])


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"in_params": "T x T z"}, CompileError, "parameter 'T x T z'"),
        ({"in_params": "float33 x"}, CompileError, "parameter 'float33 x'"),
        ({"in_params": "T y"}, ValueError, "two parameters are named 'y'"),
        ({"in_params": "T i"}, ValueError, "'i' is the element's index"),
        ({"in_params": ["T x"]}, TypeError, r"in_params must be a string, not \['T x'\]"),
        ({"preamble": None}, TypeError, "preamble must be a string, not None"),
        ({"operation": "\udc80"}, UnicodeEncodeError, "surrogates"),
        ({"name": "a\0b"}, ValueError, "name cannot hold a NUL"),
        ({"options": "-O3 -D"}, ValueError, "-D needs a macro"),
        ({"options": (3,)}, TypeError, "options must be strings"),
    ],
)
def test_a_bad_definition(changes, error, message):
    with pytest.raises(error, match=message):
        ElementwiseKernel(**{"in_params": "T x", "out_params": "T y", "operation": ""} | changes)


# Each call gets `y`, of shape (2, 3).
BAD_CALLS = [
    (lambda y: SCALE(y), TypeError, r"scale takes 2 argument\(s\), or 3 with its outputs, not 1"),
    (lambda y: SCALE(y, 2, y, y), TypeError, "not 4"),
    (lambda y: SCALE(y, y, y), TypeError, "scale: 'n' must be int32, not float32"),
    (lambda y: SCALE(ones(3, dtype="int8"), 2, y), TypeError, "'y' must be int8, not float32"),
    (lambda y: SCALE(y, 2**40, y), OverflowError, "1099511627776 is out of bounds for int32"),
    (lambda y: SCALE(y, "2", y), TypeError, "not str"),
    (lambda y: SCALE(numpy.ones(3, "float32"), 2, y), TypeError, "asarray"),
    (lambda y: SCALE(y, 2, 0.0), TypeError, "the output 'y' must be an array"),
    (lambda y: SCALE(ones(4), 2, y), ValueError, r"scale: .*\(4,\) and \(2, 3\)"),
    (lambda y: SCALE(y, 2, y[0]), ValueError, r"'y' must have shape \(2, 3\), not \(3,\)"),
    (lambda y: SCALE(y, 2, clarray.broadcast_to(y[0], (2, 3))), ValueError, "broadcast view"),
    (lambda y: SCALE(y, 2, y, size=6), ValueError, "`size` is only for"),
    (lambda y: IOTA(y), ValueError, "iota: .* needs `size`"),
    (lambda y: IOTA(y, size=-6), ValueError, "`size` is negative: -6"),
    (lambda y: IOTA(y, size=2.5), TypeError, "cannot be interpreted as an integer"),
    (lambda y: IOTA(y, size=2**70), ValueError, "cannot fit"),
    (lambda y: IOTA(size=6), TypeError, "nothing fixes the type T of 'y'"),
    (lambda y: ElementwiseKernel("T x", "raw T z", "")(y), ValueError, "raw output 'z'"),
    (lambda y: DOT(y, y, axis=2, out=y[0]), numpy.exceptions.AxisError, "axis 2"),
    (lambda y: DOT(y, y, axis=(0, -2), out=y[0]), ValueError, "dot: repeated axis"),
    (lambda y: DOT(y, y, axis=1, out=y[0]), ValueError, r"shape \(2,\), not \(3,\)"),
    (lambda y: DOT(y, y, axis=0, keepdims=True, out=y[0]), ValueError, r"shape \(1, 3\)"),
    (lambda y: DOT(y, out=y), TypeError, r"dot takes 2 argument\(s\) beside `out`, not 1"),
    (lambda y: DOT(1.0, 2.0, out=y[0, 0]), ValueError, "needs an input array"),
    (lambda y: PAIR(y, y[0], axis=0, out=y[1]), TypeError, "pair has 2 outputs"),
]


@pytest.mark.parametrize(("call", "error", "message"), BAD_CALLS)
def test_a_bad_call_changes_nothing(call, error, message):
    values = numpy.arange(10, 16, dtype="float32").reshape(2, 3)
    y = clarray.asarray(values)
    with pytest.raises(error, match=message):
        call(y)
    assert_array_equal(y.get(), values)


@pytest.mark.parametrize("index", [-1, 6, 2**32 + 1])
@pytest.mark.parametrize("layout", ["contiguous", "stepped"])
@pytest.mark.parametrize("access", range(5))
def test_an_index_out_of_range_raises_and_touches_nothing(access, layout, index):
    kernel = ElementwiseKernel(
        "int32 access, int64 k",
        "raw T y",
        """T local[6] = {};
        switch (access) {
          case 0: y[k] = 7; break;
          case 1: y[0] += y[k]; break;
          case 2: atomicAdd(&y[k], 7); break;
          case 3: *(&y[0] + k) = 7; break;
          default: local[k] = 7;
        }""",
    )
    y = Placed(numpy.ones(6, "float32"), layout)
    kernel(access, index, y.device, size=1)
    with pytest.raises(IndexError, match=f"index {index} is out of bounds"):
        y.device.get()
    assert_array_equal(y.read(), y.host)


def test_a_failed_assert_raises_at_the_next_read():
    kernel = ElementwiseKernel("T x", "T y", 'y = x;\nassert(x < 2 && "too large");')
    y = kernel(clarray.asarray(numpy.array([1, 2], "float32")))
    with pytest.raises(AssertionError, match="line 2"):
        y.get()
    assert_array_equal(kernel(ones(2)).get(), [1, 1])


@pytest.mark.parametrize("name", ["", "{} {0} %s $width", '*/ "\n#error x\\', "../up", "名前"])
def test_a_name_is_only_text(name):
    kernel = ElementwiseKernel("T x", "T y", "y = -x", name)
    assert_array_equal(kernel(ones(2)).get(), [-1, -1])
    with pytest.raises(TypeError) as raised:
        kernel()
    assert str(raised.value).startswith(name + " takes")
    with pytest.raises(CompileError) as raised:
        ElementwiseKernel("T x", "T y", "y = {}} // {0} %s", name)(ones(2))
    assert str(raised.value).startswith(f"kernel '{name}'")
    assert "y = {}} // {0} %s" in str(raised.value)


def test_the_users_words_never_reach_the_driver():
    kernel = ElementwiseKernel(
        "T global, T site, raw T arg0",
        "T kernel",
        "T half = global / 2, local = site, index = WIDTH; // $all_lanes 日本語 ??/\r\n"
        "kernel = dot(half, local) + index + arg0[i] + clarray_fault(); /* $unpack */",
        preamble="\ufeff#define WIDTH 100\r\n#define outer_size 0\r\n"
        "T dot(T p, T q) { return p - q; } int clarray_fault() { return 1000; }",
    )
    assert_array_equal(kernel(ones(2), 3, ones(2)).get(), [1098.5, 1098.5])
