"""ReductionKernel, against NumPy."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from clarray import ReductionKernel
from layouts import Placed

DOT = ReductionKernel("T x, T w", "T y", "x * w", "a + b", "y = a", "0", "dot")
SUM = ReductionKernel("T x", "T y", "x", "a + b", "y = a", 0, "sum")


def whole_numbers(*shape, dtype="float32"):
    """Small enough that their sums are exact in any order."""
    return numpy.random.default_rng(0).integers(-9, 10, shape).astype(dtype)


def assert_same(device, host):
    assert_array_equal(device.get(), host, strict=True)


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, -1, 1, (0, 2), ()])
def test_axes(axis, keepdims):
    x = whole_numbers(3, 5, 7)
    y = SUM(clarray.asarray(x), axis=axis, keepdims=keepdims)
    assert_same(y, x.sum(axis, keepdims=keepdims))


@pytest.mark.parametrize("dtype", ["int64", "float16"])
def test_inputs_broadcast(dtype):
    x, w = whole_numbers(6, 1, dtype=dtype), whole_numbers(11, dtype=dtype)
    assert_same(DOT(clarray.asarray(x), clarray.asarray(w), axis=1), (x * w).sum(1))


@pytest.mark.parametrize("layout", ["transposed", "stepped", "reversed"])
def test_views_as_input_and_output(layout):
    x, y = Placed(whole_numbers(9, 70), layout), Placed(numpy.zeros(9, "float32"), layout)
    assert SUM(x.device, axis=1, out=y.device) is y.device
    assert_array_equal(y.read(), x.host.sum(1))


def test_post_map_sees_scalars_raw_arrays_and_the_old_output():
    kernel = ReductionKernel(
        "T x, T scale, raw T bias",
        "T y, int64 count",
        "x * scale",
        "a + b",
        "y += a / scale + bias[_i]; count = _in_ind.size() / _out_ind.size()",
        "0",
    )
    x, bias = whole_numbers(4, 6), whole_numbers(4)
    outputs = clarray.ones(4, "float32"), clarray.empty(4, "int64")
    y, count = kernel(clarray.asarray(x), 2, clarray.asarray(bias), *outputs, axis=1)
    assert_same(y, 1 + x.sum(1) + bias)
    assert_same(count, numpy.full(4, 6))


def test_an_output_may_be_an_input_too():
    kernel = ReductionKernel("T x, T top", "T y", "exp(x - top)", "a + b", "y += log(a)", "0")
    x = whole_numbers(5, 40) * 20
    top = clarray.asarray(x.max(1, keepdims=True))
    kernel(clarray.asarray(x), top, top, axis=1, keepdims=True)
    assert_allclose(top.get(), numpy.logaddexp.reduce(x, 1, keepdims=True), rtol=1e-6)


@pytest.mark.both_shapes
def test_map_sees_its_indices():
    """`_J` counts along the reduced axes, and `_j` over the input with those axes first."""
    kernel = ReductionKernel("T x", "T y", "x * (_j * 100 + _J)", "a + b", "y = a", "0")
    x = whole_numbers(3, 4, 5, dtype="int64")
    j = numpy.arange(60).reshape(3, 5, 4).transpose(0, 2, 1)
    y = kernel(Placed(x, "transposed").device, axis=(0, 2))
    assert_same(y, (x * (j * 100 + j // 4)).sum((0, 2)))


def test_reduce_type_widens_the_accumulator():
    kernel = ReductionKernel(
        "T x",
        "T y",
        "x",
        "add(a, b)",
        "y = a / _in_ind.size()",
        "0",
        reduce_type="wide",
        preamble="typedef float wide; template <class U> U add(U p, U q) { return p + q; }",
    )
    assert_same(kernel(clarray.full(100_000, 4, "float16")), numpy.float16(4))


def test_the_accumulator_has_the_type_of_the_first_output():
    kernel = ReductionKernel("int8 x", "int32 total", "x", "a + b", "total = a", "0")
    assert kernel(clarray.full(1000, 100, "int8")).item() == 100_000
    kernel = ReductionKernel("T x", "bool found", "x", "a + b", "found = a", "false")
    assert kernel(clarray.full(256, 0.5, "float32")).item() is True


@pytest.mark.both_shapes
@pytest.mark.parametrize(("shape", "axis"), [((1,), 0), ((300_007,), 0), ((20_011, 3), 0)])
@pytest.mark.parametrize("identity", ["-1.0 / 0.0", None])
def test_a_maximum_of_negative_numbers(identity, shape, axis):
    kernel = ReductionKernel("T x", "T y", "x", "max(a, b)", "y = a", identity)
    x = numpy.random.default_rng(0).uniform(-9, -1, shape).astype("float32")
    assert_same(kernel(clarray.asarray(x), axis=axis), x.max(axis))


def test_no_terms_give_the_mapped_identity():
    kernel = ReductionKernel("T x", "T y", "x", "a * b", "y = a + 2", "1")
    empty = clarray.empty((0, 3), "float32")
    assert_same(kernel(empty, axis=0), numpy.full(3, 3, "float32"))
    assert_same(kernel(empty, axis=1), numpy.empty(0, "float32"))
    with pytest.raises(ValueError, match=r"zero-size array of shape \(0, 3\)"):
        ReductionKernel("T x", "T y", "x", "a * b", "y = a", None)(empty, axis=0)
