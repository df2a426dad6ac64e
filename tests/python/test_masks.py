"""Indexing with bool arrays, and finding the elements that are not zero."""

import operator

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import clarray
from layouts import LAYOUTS, WRITEABLE_LAYOUTS, Placed
from reference import check, check_or_refuse, check_write
from samples import STORED_DTYPES, counting, edge_values, grid, whole_numbers
from test_indexing import get, on_device, put

K = numpy.s_
SHAPE = (3, 4, 5)


def mask_of(shape, share=0.5):
    return numpy.random.default_rng(0).random(shape) < share


def add_at(xp, a, key, value):
    (numpy.add.at if xp is numpy else type(a).scatter_add)(a, on_device(xp, key), value)


def check_every_use(shape, layout, key):
    array = Placed(counting(shape), layout)
    check(get, array, key)
    for write in (put, add_at):
        for value in (-1 - counting(array.host[key].shape), -7):
            check_write(write, array, key, value)


KEYS = [
    K[mask_of(SHAPE)],
    K[numpy.array([[0], [2], [0]]), mask_of((4, 5))],
    K[numpy.zeros(0, bool)],
]
MORE_KEYS = [
    K[:, mask_of((4, 5))],
    K[1, :, mask_of(5)],
    K[:, False],
    K[mask_of(3)],
    K[..., None, mask_of(5)],
    K[numpy.array([True, False, True]), 1:, numpy.arange(5) % 3 == 1],
    K[mask_of((3, 4), 0)],
    K[True],
    K[[0, 2], :, numpy.array(True)],
]


@pytest.mark.parametrize(
    "key", [*KEYS, *(pytest.param(key, marks=pytest.mark.exhaustive) for key in MORE_KEYS)]
)
def test_keys(key):
    check_every_use(SHAPE, "contiguous", key)
    check(lambda xp, a: a[key], counting(SHAPE))


@pytest.mark.parametrize("truth", [False, True])
def test_a_0_d_array(truth):
    check_every_use((), "contiguous", numpy.array(truth))


@st.composite
def mask_keys(draw, shape):
    """A mask of some axes, among slices, integers, 0-d index arrays, a new axis and an ellipsis."""
    first = draw(st.integers(0, len(shape)))
    end = draw(st.integers(first, len(shape)))
    key = []
    for length in shape[:first] + shape[end:]:
        index = st.integers(-length, length - 1)
        key.append(draw(st.slices(length) | index | index.map(lambda n: numpy.array([[n]]))))
    key.insert(first, draw(arrays.arrays(bool, shape[first:end])))
    for extra in draw(st.sets(st.sampled_from([0, 1]))):
        key.insert(draw(st.integers(0, len(key))), (None, ...)[extra])
    return tuple(key)


@pytest.mark.exhaustive
@settings(max_examples=300)
@given(st.data(), arrays.array_shapes(max_dims=3, max_side=4), st.sampled_from(WRITEABLE_LAYOUTS))
def test_random_keys(data, shape, layout):
    check_every_use(shape, layout, data.draw(mask_keys(shape)))


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 1])
def test_long_masks(share):
    values, mask = counting(200_003), mask_of(200_003, share)
    check(lambda xp, a, m: (a[m], xp.flatnonzero(m)), values, mask)
    check(lambda xp, a: a[mask], values)


@pytest.mark.parametrize(
    "dtype", grid((*STORED_DTYPES, "complex64"), default=lambda d: d == "float32")
)
def test_dtypes(dtype):
    values = (
        edge_values(dtype) if dtype != "complex64" else numpy.array([1j, 0, 2, 0, 3 + 1j], dtype)
    )
    mask = mask_of(values.shape)
    check(lambda xp, a, m: (a[m], a.nonzero()), values, mask)
    for value in (1, values[mask][::-1]):
        check_write(put, Placed(values, "contiguous"), mask, value)


@pytest.mark.parametrize("layout", grid(LAYOUTS, default=lambda layout: layout == "transposed"))
def test_layouts_of_the_array_and_the_mask(layout):
    check(lambda xp, a, m: a[m], Placed(counting((4, 5)), layout), Placed(mask_of((4, 5)), layout))


@pytest.mark.exhaustive
def test_values_are_broadcast_and_cast():
    for value in (counting(5, "int32"), counting((3, 1, 5)), counting((1, 3, 1, 1)), [[9]]):
        check_write(put, Placed(counting(SHAPE), "contiguous"), K[:, mask_of(4)], value)
    check_write(put, Placed(counting(SHAPE), "contiguous"), K[:, mask_of((4, 5))], counting((3, 1)))


def test_a_mask_and_values_that_are_the_array_itself():
    def flip(xp, a):
        a[a[::-1] if xp is clarray else a[::-1].copy()] = False  # NumPy would see its own writes

    def shift(xp, a):
        a[a > 2] = a[:-3]

    check_write(flip, Placed(mask_of(99), "contiguous"))
    check_write(shift, Placed(counting(99), "contiguous"))


@pytest.mark.parametrize(
    ("use", "reads"),
    [
        (lambda a, mask: a[mask], 1),
        (lambda a, mask: a[:, mask[0]], 1),
        (lambda a, mask: mask.nonzero(), 1),
        (lambda a, mask: a[[True, False, True]], 0),
        (lambda a, mask: a[True], 0),
        (lambda a, mask: operator.setitem(a, K[:, mask[0]], a[:, :1]), 0),
        (lambda a, mask: a.scatter_add(mask, 1), 0),
    ],
)
def test_host_reads(use, reads):
    a, mask = clarray.asarray(counting((3, 4))), clarray.asarray(mask_of((3, 4)))
    with clarray.profile() as profile:
        use(a, mask)
    assert [launch.name for launch in profile.launches].count("download") == reads


@pytest.mark.parametrize(
    ("use", "error", "words"),
    [
        (lambda a, mask: a[mask[:2]], IndexError, r"\(2, 4\).*\(3, 4\)"),
        (lambda a, mask: a[0, mask], IndexError, "too many"),
        (lambda a, mask: a[mask[:, 0], mask[0]], IndexError, r"\(3,\).*\(4,\)"),
        (lambda a, mask: operator.setitem(a, mask, a[0]), ValueError, r"\(4,\).*\(12,\)"),
        (lambda a, mask: operator.setitem(a, mask[:, 0], a[0, :2]), ValueError, r"\(2,\)"),
        (lambda a, mask: clarray.where(mask, a), ValueError, "both"),
    ],
)
def test_bad_input_changes_nothing(use, error, words):
    a = clarray.asarray(counting((3, 4)))
    with pytest.raises(error, match=words):
        use(a, clarray.asarray(numpy.ones((3, 4), bool)))
    assert a.tolist() == counting((3, 4)).tolist()


@pytest.mark.parametrize("shape", [(), (0,), (2, 0), (9,), (3, 1, 7)])
@pytest.mark.parametrize("name", ["nonzero", "where", "flatnonzero", "argwhere"])
def test_nonzero_and_its_kin(name, shape):
    values = numpy.asarray(whole_numbers(shape, "float32") // 5)
    check_or_refuse(lambda xp, a: getattr(xp, name)(a), values)


def test_compress_and_extract():
    def select(xp, a):
        return a.compress([0, 1, 1], 1), xp.compress(a[0] > 1, a), xp.extract(a > 4, a)

    check(select, counting((3, 4)))
