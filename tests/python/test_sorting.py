"""Sorts, partitions and searches."""

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from layouts import LAYOUTS, Placed
from reference import assert_same, check, check_or_refuse, check_write
from samples import COMPLEX, STORED_DTYPES, combinations, edge_values, grid, whole_numbers

# Rows that are ranked, that share a tile, that fill one, and that are cut into chunks.
SHAPES = [(1,), (90, 17), (83, 101), (2, 2900), (2, 70_001)]


def awkward_values(shape, dtype):
    """Any bits at all, among many repeats of the values at the edges."""
    generator = numpy.random.default_rng(0)
    edges = generator.choice(edge_values(dtype), shape)
    if dtype == "bool":
        return edges
    bits = generator.integers(256, size=edges.nbytes, dtype="uint8").view(dtype).reshape(shape)
    return numpy.where(generator.random(shape) < 0.3, edges, bits)


def check_sorts(values, axis=-1, device=None):
    """The bits are compared, so zeros and NaNs must keep their signs and their order."""
    device = clarray.asarray(values) if device is None else device
    order = numpy.argsort(values, axis, "stable")
    assert_same(clarray.argsort(device, axis), order)
    actual = clarray.sort(device, axis).get()
    expected = numpy.take_along_axis(values, order, axis)
    assert actual.dtype == values.dtype
    assert_array_equal(actual.view(f"u{values.itemsize}"), expected.view(f"u{values.itemsize}"))


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_rows_of_every_kind(shape):
    check_sorts(awkward_values(shape, "float32"))


@pytest.mark.parametrize("dtype", grid(STORED_DTYPES, default=lambda d: d in ("int8", "float64")))
def test_dtypes(dtype):
    check_sorts(awkward_values(70_001, dtype))


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", STORED_DTYPES)
def test_many_lengths(dtype):
    for length in (2, 48, 49, 96, 97, 240, 1152, 1153, 2304, 2305, 3840, 3841, 7680, 600_000):
        for rows in (1, max(100_000 // length, 2)):
            check_sorts(awkward_values((rows, length), dtype))


@pytest.mark.exhaustive
def test_long_arrays_that_are_random_sorted_or_constant():
    values = awkward_values(2**22 + 5, "int32")
    for arranged in (values, numpy.sort(values)[::-1], values * 0):
        check_sorts(arranged)


@pytest.mark.parametrize("layout", grid(LAYOUTS, default=lambda layout: layout == "offset"))
def test_every_axis(layout):
    placed = Placed(whole_numbers((4, 5, 6), "float32"), layout)
    for axis in (None, 0, 1, -1):
        check_sorts(placed.host, axis, placed.device)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0)])
@pytest.mark.parametrize("axis", [None, 0, -1, 2])
def test_empty_and_0_d_arrays(shape, axis):
    check_or_refuse(lambda xp, a: xp.sort(a, axis), numpy.ones(shape, "float32"))
    check_or_refuse(lambda xp, a: xp.argsort(a, axis), numpy.ones(shape, "float32"))


def descending_order(values):
    """Stable, with NaN last: the order by the ranks of the negated values."""
    ranks = numpy.searchsorted(numpy.sort(values, None), values)
    return numpy.argsort(numpy.where(values == values, -ranks, 1), kind="stable")


@pytest.mark.parametrize(
    ("dtype", "length"),
    grid(
        STORED_DTYPES,
        (17, 300, 70_001),
        default=lambda *case: case in [("float32", 17), ("int8", 300)],
    ),
)
def test_descending(dtype, length):
    values = awkward_values((2, length), dtype)
    device, order = clarray.asarray(values), descending_order(values)
    assert_same(device.argsort(descending=True), order)
    assert_same(clarray.sort(device, descending=True), numpy.take_along_axis(values, order, 1))


@pytest.mark.parametrize("dtype", grid(COMPLEX, default=lambda dtype: dtype == "complex64"))
def test_complex_keys(dtype):
    parts = [numpy.nan, -numpy.inf, 2, -0.0, 0, -1, numpy.inf]
    values = numpy.empty(len(parts) ** 2, dtype)
    values.real, values.imag = combinations(parts, parts[::-1])
    check(lambda xp, a: (a.argsort(kind="stable"), xp.sort(a), xp.sort_complex(a)), values)
    for side in ("left", "right"):
        check(lambda xp, a, side: xp.sort(a).searchsorted(a, side), values, side)
    numbers = values[numpy.isfinite(values)]
    assert_same(clarray.sort(clarray.asarray(numbers), descending=True), numpy.sort(numbers)[::-1])


@pytest.mark.parametrize("keys", grid([1, 3, 21], default=lambda keys: keys < 21))
def test_lexsort(keys):
    values = numpy.sign(whole_numbers((keys, 40), "float32"))
    values[keys // 2 + 1 :] = 0  # so that the lesser keys decide
    check(lambda xp, a: (xp.lexsort(a), xp.lexsort(tuple(a))), values)


@pytest.mark.exhaustive
def test_lexsort_takes_mixed_dtypes_and_any_axis():
    keys = [whole_numbers((30, 4), dtype) // 4 for dtype in ("float32", "int8")]
    check(lambda xp, *keys: xp.lexsort(keys, 0), *keys)
    check(lambda xp, a: xp.lexsort(a), keys[0][0])


def test_the_method_sorts_in_place():
    check_write(lambda xp, a: a.sort(0), Placed(whole_numbers((9, 4), "float32"), "stepped"))


def test_partitions():
    values = whole_numbers((3, 40), "float32")
    device, kth = clarray.asarray(values), [3, -1]
    expected = numpy.partition(values, kth)[:, kth]
    assert_array_equal(clarray.partition(device, kth).get()[:, kth], expected)
    order = device.argpartition(kth).get()
    assert_array_equal(numpy.take_along_axis(values, order, 1)[:, kth], expected)
    device.partition(3)
    assert_array_equal(device.get()[:, 3], expected[:, 0])


@pytest.mark.parametrize("dtype", grid(STORED_DTYPES, default=lambda d: d in ("int8", "float32")))
@pytest.mark.parametrize("length", [97, 5000])
def test_partitions_of_long_rows(length, dtype):
    values = awkward_values((length, 3), dtype)
    device, in_order = clarray.asarray(values), numpy.sort(values, 0)
    for kth in (0, length // 3, length // 2, -1):
        order = device.argpartition(kth, 0).get()
        assert (numpy.sort(order, 0) == numpy.arange(length)[:, None]).all()
        moved = clarray.partition(device, kth, 0).get()
        assert moved.tobytes() == numpy.take_along_axis(values, order, 0).tobytes()
        parts = numpy.split(moved, [kth % length, kth % length + 1])
        assert_array_equal(numpy.concatenate([numpy.sort(part, 0) for part in parts]), in_order)


@pytest.mark.parametrize("dtype", grid(STORED_DTYPES, default=lambda d: d == "float32"))
@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted(dtype, side):
    sought = numpy.concatenate([edge_values(dtype), awkward_values(200, dtype)])
    for length in (0, 1, 2, 7, 1000):
        values = numpy.sort(awkward_values(length, dtype), kind="stable")
        check(lambda xp, a, v: a.searchsorted(v, side), Placed(values, "reversed"), sought)


def test_searchsorted_promotes_and_takes_a_sorter():
    values = numpy.array([3, 0.1, 2, 2, -1], "float32")
    check(lambda xp, a: xp.searchsorted(a, a[None], sorter=a.argsort()), values)
    check(lambda xp, a: xp.searchsorted(xp.sort(a), 0.1), values)


@pytest.mark.exhaustive
def test_searchsorted_takes_any_number():
    values = numpy.array([3, 0.1, 2, 2, -1], "float32")
    for number in (2, 2.5, numpy.float32(0.1), True, 2**63, 2 - 1j):
        check(lambda xp, a, v: xp.searchsorted(xp.sort(a), v, "right"), values, number)
    check(lambda xp, a: xp.searchsorted(a, 300), numpy.arange(5, dtype="uint8"))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: clarray.sort(a, kind="bubble"), ValueError, "bubble"),
        (lambda a: clarray.sort(a, order="x"), ValueError, "fields"),
        (lambda a: clarray.lexsort([a, a[1:]]), ValueError, r"lexsort.*\(3,\) and \(2,\)"),
        (lambda a: clarray.partition(a, 3), ValueError, "partition: kth, 3"),
        (lambda a: a[None].searchsorted(a), ValueError, r"searchsorted.*\(1, 3\)"),
        (lambda a: a.searchsorted(a, "middle"), ValueError, "middle"),
        (lambda a: a.searchsorted(a, sorter=a), TypeError, "sorter"),
        (lambda a: a.searchsorted(a, sorter=a.argsort()[1:]), ValueError, r"\(2,\)"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(clarray.asarray(numpy.ones(3, "float32")))
