"""Distinct elements, and arrays as sets."""

import numpy
import pytest

import clarray
from reference import assert_same, check
from samples import COMPLEX, DTYPES, grid, whole_numbers, with_nans

EVERY_DTYPE = grid((*DTYPES, *COMPLEX), default=lambda dtype: dtype == "float32")


@pytest.mark.parametrize("dtype", EVERY_DTYPE)
@pytest.mark.parametrize("shape", [(), (0, 3), (5, 7)], ids=str)
def test_unique(shape, dtype):
    values = whole_numbers(shape, dtype)
    check(lambda xp, a: (xp.unique(a), *xp.unique(a, True, True, True)), values)


@pytest.mark.parametrize("equal_nan", [False, True])
def test_nans_and_zeros(equal_nan):
    values = numpy.array([numpy.nan, 0, 2, -0.0, numpy.nan, 2, numpy.inf], "float32")
    check(lambda xp, a: xp.unique(a, True, True, True, equal_nan=equal_nan), values)


def test_the_named_forms_keep_each_nan():
    values = with_nans(20)
    device, expected = (
        clarray.asarray(values),
        numpy.unique(values, True, True, True, equal_nan=False),
    )
    found = clarray.unique_all(device)
    assert_same((found.values, found.indices, found.inverse_indices, found.counts), expected)
    assert_same(clarray.unique_counts(device).counts, expected[3])
    assert_same(clarray.unique_inverse(device).inverse_indices, expected[2])
    assert_same(clarray.unique_values(device), expected[0])


@pytest.mark.parametrize(
    ("shape", "axis"),
    grid([(9, 3), (9, 40), (4, 9, 2), (3, 0)], (0, 1), default=lambda *c: c == ((9, 3), 0)),
)
def test_unique_slices(shape, axis):
    values = numpy.sign(whole_numbers(shape, "float32"))
    values = numpy.concatenate([values, numpy.flip(values, axis)], axis)
    expected = numpy.unique(values, True, True, True, axis)
    expected = (*expected[:2], expected[2].ravel(), expected[3])  # NumPy 2.0.0 kept its axes
    assert_same(clarray.unique(clarray.asarray(values), True, True, True, axis), expected)


@pytest.mark.parametrize("dtype", EVERY_DTYPE)
def test_set_operations(dtype):
    def combine(xp, a, b):
        found = xp.isin(a, b), xp.isin(a, b, invert=True), xp.isin(a, b[:0])
        sets = xp.union1d(a, b), xp.setdiff1d(a, b), xp.setxor1d(a, b), xp.intersect1d(a, b)
        return *found, *sets, *xp.intersect1d(a, b, return_indices=True)

    check(combine, whole_numbers((3, 5), dtype), whole_numbers(11, dtype, seed=1))


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    ("dtype",), grid((*DTYPES, *COMPLEX), default=("int64", "float32").__contains__)
)
@pytest.mark.parametrize("count", [5, 3000])
def test_members_are_scanned_or_found_near_the_first_or_hashed(count, dtype):
    random = numpy.random.default_rng(0)
    near, far = random.integers(-9000, 9000, 9000), random.integers(-(2**63), 2**63 - 1, 3000)
    with numpy.errstate(over="ignore"):
        pool = numpy.concatenate([near, far, [-(2**63), 2**63 - 1]]).astype(dtype)
    special = numpy.array([0, numpy.nan, numpy.inf] if pool.dtype.kind in "fc" else [0], dtype)
    elements = numpy.concatenate([-special if special.size > 1 else special, pool])
    for first in (pool[:1], pool[-1:], pool[-2:-1]):
        members = numpy.concatenate([first, special, random.choice(pool, count)])
        found = (elements[:, None] == members).any(1)
        a, b = clarray.asarray(elements), clarray.asarray(members)
        assert_same(clarray.isin(a, b), found)
        assert_same(clarray.isin(a[::-2], b[::-1], invert=True), ~found[::-2])
        assert_same(clarray.isin(a[:0], b), found[:0])


def test_nan_is_in_no_set():
    values = numpy.array([1, numpy.nan, 3], "float32")
    assert clarray.in1d(clarray.asarray(values[None]), values).tolist() == [True, False, True]


@pytest.mark.exhaustive
def test_integers_of_either_sign_are_compared_exactly():
    unsigned = clarray.asarray([2**64 - 1, 2**62 + 1, 2**62], "uint64")
    signed = clarray.asarray([-1, 2**62], "int64")
    assert clarray.isin(unsigned, signed).tolist() == [False, False, True]
    assert clarray.isin(signed, unsigned, invert=True).tolist() == [True, False]
    assert clarray.intersect1d(unsigned, signed).tolist() == [2**62]


@pytest.mark.exhaustive
def test_large_sets():
    values = numpy.random.default_rng(0).integers(10**6, size=(2, 300_000), dtype="int32")
    check(lambda xp, a: (xp.isin(a[0], a[1]), *xp.unique(a, True, True, True)), values)
