"""`scatter_add`, against `numpy.add.at`."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from clarray import cupyx
from layouts import Placed
from reference import check_write
from samples import DTYPES, whole_numbers

ROWS, COLUMNS = numpy.array([3, 0, 3, -1, 3]), numpy.array([2, 1, 2, 2, 0])


def check_adds(key, dtype="float32", layout="contiguous", value=None):
    def add(xp, target, value):
        (numpy.add.at if xp is numpy else cupyx.scatter_add)(target, key, value)

    values = whole_numbers((4, 3, 5), dtype)
    value = whole_numbers(values[key].shape, dtype, seed=1) if value is None else value
    check_write(add, Placed(values, layout), value)


@pytest.mark.parametrize("key", [(slice(None), COLUMNS), slice(1, 3)])
def test_repeated_indices_add_up(key):
    check_adds(key)


def test_few_indices_into_a_large_array():
    def add(xp, target, value):
        (numpy.add.at if xp is numpy else cupyx.scatter_add)(target, ROWS * 999, value)

    check_write(
        add, Placed(whole_numbers((9999, 2), "f"), "contiguous"), whole_numbers((5, 2), "f")
    )


@pytest.mark.exhaustive
@pytest.mark.parametrize("key", [ROWS, (ROWS[:, None], ..., COLUMNS), ROWS[:0]])
@pytest.mark.parametrize("value", [None, 2])
def test_other_indices_into_a_strided_view(key, value):
    check_adds(key, layout="stepped", value=value)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", [*DTYPES[1:], "complex64"])
def test_dtypes(dtype):
    check_adds(ROWS, dtype)
    check_adds(ROWS, dtype, value=2)


@pytest.mark.both_shapes
def test_sums_are_accurate_and_ignore_the_order_of_their_terms():
    generator = numpy.random.default_rng(0)
    indices = generator.integers(7, size=100_000)
    values = (generator.normal(size=indices.size) * 1000.0**-indices).astype("float32")
    onward, backward = clarray.zeros((2, 7), "float32")
    onward.scatter_add(indices, values)
    backward.scatter_add(indices[::-1], values[::-1])
    assert_allclose(onward.get(), numpy.bincount(indices, values), rtol=2e-7)
    assert_array_equal(onward.get(), backward.get())


@pytest.mark.both_shapes
def test_terms_that_are_not_finite():
    a = clarray.zeros(4, "float32")
    values = numpy.float32([numpy.inf, 1, numpy.inf, -numpy.inf, numpy.nan, 2, 3, 4])
    a.scatter_add(numpy.arange(8) // 2, values)
    assert_array_equal(a.get(), [numpy.inf, numpy.nan, numpy.nan, 7])


def test_untouched_elements_keep_their_bits():
    a = clarray.asarray(numpy.full(3, -0.0, "float32"))
    a.scatter_add([1, 1], 2)
    assert a.get().tobytes() == numpy.array([-0.0, 4, -0.0], "float32").tobytes()


def test_a_bad_index_adds_nothing():
    a = clarray.zeros(3, "float32")
    with pytest.raises(IndexError):
        a.scatter_add(clarray.asarray([0, 3]), 1)
        a.get()
    assert a.tolist() == [0, 0, 0]


def test_bad_values():
    with pytest.raises(TypeError, match="scatter_add"):
        clarray.zeros(3, "int32").scatter_add([0], 0.5)
    with pytest.raises(TypeError, match="cannot be bool"):
        clarray.zeros(3, "bool").scatter_add([0], True)
    with pytest.raises(ValueError, match=r"\(3,\)"):
        clarray.zeros(3, "float32").scatter_add([0, 0], clarray.zeros(3, "float32"))


# Enough sums that their terms are first sorted into bins, on a device of a few cores.
MANY = 200_003


def many_terms(dtype):
    generator = numpy.random.default_rng(0)
    indices = generator.integers(-MANY, MANY, MANY)
    indices[::5] = 77  # one busy sum
    return indices, generator.integers(-3, 4, MANY).astype(dtype)


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    "dtype",
    [
        "float32",
        *(
            pytest.param(dtype, marks=pytest.mark.exhaustive)
            for dtype in (*DTYPES[1:], "complex64")
            if dtype != "float32"
        ),
    ],
)
def test_many_sums(dtype):
    indices, values = many_terms(dtype)
    expected = numpy.ones(2 * MANY, dtype)
    actual = clarray.asarray(expected)
    numpy.add.at(expected[::2], indices, values)
    actual[::2].scatter_add(indices, values)
    assert_array_equal(actual.get(), expected, strict=True)


@pytest.mark.both_shapes
def test_many_sums_have_the_bits_of_few():
    special = [1e-45, 3e-39, 1e38, numpy.inf, -numpy.inf, numpy.nan]
    indices = numpy.random.default_rng(0).integers(1000, size=MANY)
    values = numpy.random.default_rng(1).normal(size=MANY).astype("float32")
    values *= numpy.float32(2.0) ** (indices % 250 - 130).astype("float32")
    values[: len(special)] = special
    few, many = clarray.zeros(1000, "float32"), clarray.zeros(MANY, "float32")
    for target in few, many:
        target.scatter_add(indices, values)
    assert_array_equal(many[:1000].get(), few.get())
    assert not many[1000:].any()


@pytest.mark.both_shapes
def test_a_bad_index_among_many_adds_nothing():
    indices, values = many_terms("float32")
    indices[-1] = MANY
    a = clarray.zeros(MANY, "float32")
    with pytest.raises(IndexError):
        a.scatter_add(clarray.asarray(indices), values)
        a.get()
    assert not a.any()
