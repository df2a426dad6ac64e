"""Triangles, diagonals, rolls, splits and rounding."""

import numpy
import pytest

import clarray
from fusion_mode import fusion
from layouts import Placed
from reference import assert_same, check, check_or_refuse, check_write
from samples import DTYPES, FLOATS, counting, edge_values, grid


@pytest.mark.parametrize("k", [0, 2, -1, -9, 2**40])
def test_triangles(k):
    check(lambda xp: xp.tri(3, 5, k, "float32"))
    for shape in ((2, 3, 4), (4,), (0, 3)):
        check(lambda xp, a: (xp.tril(a, k), xp.triu(a, k)), counting(shape) + 1)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", [*DTYPES, "complex64"])
def test_dtypes_of_triangles(dtype):
    check(lambda xp, a: (xp.tri(3, dtype=dtype), xp.triu(a)), counting((3, 3), dtype))


@pytest.mark.parametrize("shape", [(3,), (0,), (3, 4), (2, 2, 2)])
@pytest.mark.parametrize("k", [0, 2, -1])
def test_diagonals(shape, k):
    check_or_refuse(lambda xp, a: xp.diag(a, k), counting(shape))
    check_or_refuse(lambda xp, a: a.trace(k), counting(shape))
    check(lambda xp, a: xp.diagflat(a, k), counting(shape))


@pytest.mark.parametrize("shape", [(3, 5), (9, 3), (7, 3), (3, 3, 3), (0, 2)], ids=str)
@pytest.mark.parametrize("wrap", [False, True])
def test_fill_diagonal(shape, wrap):
    for value in (-1, [-1, -2], -counting(20)):
        target = Placed(counting(shape), "reversed")
        check_write(lambda xp, a, v: xp.fill_diagonal(a, v, wrap), target, value)


@pytest.mark.parametrize(
    ("shift", "axis"),
    [(5, None), (-1, 0), (9, (0, 1)), ((1, 2), 1), ((1, -7), (1, 0)), ((1, 2, 3), (0, 1)), (1, 2)],
)
def test_roll(shift, axis):
    for shape in ((3, 4), (0, 2)):
        check_or_refuse(lambda xp, a: xp.roll(a, shift, axis), counting(shape))


@pytest.mark.parametrize("name", ["array_split", "hsplit", "vsplit", "dsplit"])
@pytest.mark.parametrize("parts", [2, 3, 7, -1, [1, 3]], ids=str)
def test_splits(name, parts):
    for shape in ((4,), (4, 6, 2)):
        check_or_refuse(lambda xp, a: getattr(xp, name)(a, parts), counting(shape))


@pytest.mark.parametrize(
    ("counts", "axis"),
    [
        ([2, 0, 3], 1),
        pytest.param([2], 0, marks=pytest.mark.exhaustive),
        ([0, 0], 0),
        (numpy.arange(6), None),
        ([1, -1], 0),
        ([1, 2], 1),
    ],
    ids=str,
)
def test_repeat_with_a_count_for_each_entry(counts, axis):
    check_or_refuse(lambda xp, a, counts: a.repeat(counts, axis), counting((2, 3)), counts)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((2, 5, 4), 1), ((1, 3, 1), -1), ((2, 3, 4), 0), ((7,), None), ((2, 2, 2), 1), ((2, 3), 0)],
)
def test_take_along_axis(shape, axis):
    indices = numpy.random.default_rng(0).integers(-2, 2, shape)
    check_or_refuse(lambda xp, a, i: xp.take_along_axis(a, i, axis), counting((2, 3, 4)), indices)


@pytest.mark.parametrize("dtype", grid(DTYPES, default=lambda dtype: dtype == "float32"))
@fusion("always")
def test_nan_to_num(dtype):
    values = edge_values(dtype)
    check(lambda xp, a: xp.nan_to_num(a), values)
    check_write(lambda xp, a: xp.nan_to_num(a, False, 1, 2, 3), Placed(values, "contiguous"))


@pytest.mark.parametrize("dtype", grid(FLOATS, default=lambda dtype: dtype == "float32"))
@fusion("always")
def test_round_floats(dtype):
    """Those that NumPy would overflow on the way keep their values."""
    values = numpy.array([0.5, 1.5, -2.5, 0.125, 25, -35, 1.26, numpy.inf, numpy.nan], dtype)
    for decimals in (0, 1, 2, -1):
        expected = values.astype(numpy.promote_types(dtype, "f")).round(decimals).astype(dtype)
        numpy.testing.assert_allclose(
            clarray.asarray(values).round(decimals).get(), expected, 3 * numpy.finfo(dtype).eps
        )
    limits = numpy.array([numpy.finfo(dtype).max, 1], dtype)
    assert_same(clarray.round(clarray.asarray(limits), 2), limits)
    assert_same(clarray.round(clarray.asarray(limits), -400), limits * 0)


@fusion("always")
def test_round_integers():
    values = numpy.array([5, 15, -25, 26, -14, 1250], "int64")
    check(lambda xp, a: [xp.around(a, decimals) for decimals in (3, -1, -2, -30)], values)
    assert clarray.asarray([2**62 + 3]).round(-1).tolist() == [round(2**62 + 3, -1)]


@fusion("always")
def test_rounding_takes_numbers():
    assert clarray.round(25, 1).tolist() == 25
    assert clarray.nan_to_num(numpy.float32("nan")).tolist() == 0
