"""Basic and integer-array indexing, and assignment through both."""

import operator

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import clarray
from layouts import LAYOUTS, WRITEABLE_LAYOUTS, Placed
from reference import assert_same, check, check_write, operand_on
from samples import DTYPES, INTEGERS, counting, edge_values, grid, whole_numbers

K = numpy.s_
SHAPES = arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)


def on_device(xp, key):
    """The key with its NumPy arrays as `xp`'s."""
    return tuple(operand_on(xp, part) for part in numpy.index_exp[key])


def get(xp, a, key):
    return a[on_device(xp, key)]


def put(xp, a, key, value):
    a[on_device(xp, key)] = value


def basic_keys(shape):
    return arrays.basic_indices(shape, allow_newaxis=True)


@st.composite
def array_keys(draw, shape):
    """Index arrays that broadcast, among integers, slices, new axes and an ellipsis."""
    picks = draw(arrays.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3))
    certain = draw(st.integers(0, len(shape) - 1))
    key = []
    for axis, length in enumerate(shape):
        indices = st.integers(-length, length - 1)
        part = arrays.arrays(
            "int64", st.sampled_from([picks, picks[1:], (*picks[:-1], 1)]), elements=indices
        )
        key.append(draw(part if axis == certain else part | indices | st.slices(length)))
    for extra in draw(st.sets(st.sampled_from([0, 1]))):
        key.insert(draw(st.integers(0, len(key))), (None, ...)[extra])
    return tuple(key)


def check_get_and_put(shape, layout, key):
    array = Placed(counting(shape), layout)
    check(get, array, key)
    check_write(put, array, key, -1 - counting(array.host[key].shape))


@settings(max_examples=300)
@given(st.data(), SHAPES, st.sampled_from(WRITEABLE_LAYOUTS))
def test_random_basic_keys(data, shape, layout):
    check_get_and_put(shape, layout, data.draw(basic_keys(shape)))


@pytest.mark.parametrize(
    ("most_axes", "examples"), [(3, 150), pytest.param(5, 3000, marks=pytest.mark.exhaustive)]
)
def test_random_array_keys(most_axes, examples):
    @settings(max_examples=examples)
    @given(
        st.data(),
        arrays.array_shapes(max_dims=most_axes, max_side=4),
        st.sampled_from(WRITEABLE_LAYOUTS),
    )
    def run(data, shape, layout):
        check_get_and_put(shape, layout, data.draw(array_keys(shape)))

    run()


def test_every_slice_of_a_short_array():
    """Only the views are compared, so nothing runs on the device."""
    host = counting(4)
    device = clarray.asarray(host)
    bounds = [None, *range(-6, 7), 2**70, -(2**70)]
    for key in (K[a:b:c] for a in bounds for b in bounds for c in bounds if c != 0):
        ours, theirs = device[key], host[key]
        assert ours.shape == theirs.shape, key
        if theirs.size > 0:
            assert ours.data.ptr - device.data.ptr == theirs.ctypes.data - host.ctypes.data, key
        if theirs.size > 1:
            assert ours.strides == theirs.strides, key


@pytest.mark.parametrize(
    "key",
    [
        K[[2, 0, -1]],
        K[(0, 1),],
        K[range(2)],
        K[[]],
        K[[[0], [2]], [1, 3]],
        K[:, [1, 3], [0, 4]],
        K[[0, 2], :, [1, 3]],
        K[1, :, [1, 3]],
        K[:, [1, 3], ..., [0, 4]],
        K[:, [1], None, [0, 4]],
        K[numpy.int8(1), numpy.uint64(2)],
        K[numpy.array(1)],
        K[numpy.array([1, 0], ">i2")],
    ],
    ids=str,
)
def test_keys_from_the_host(key):
    array = Placed(counting((3, 4, 5)), "contiguous")
    check(lambda xp, a: a[key], array)
    check_write(lambda xp, a: operator.setitem(a, key, -1), array)


def test_device_scalars_in_slices_and_lists():
    check(lambda xp, a, i: (a[i[0] : i[1]], a[[i[1], i[0], 0]]), counting(5), numpy.array([1, 3]))


def test_basic_keys_give_views_and_index_arrays_give_copies():
    array = clarray.zeros((3, 3), "float32")
    element, picked = array[1:][0, 2], array[[1]]
    assert element.base is array
    assert picked.base is None
    element[...] = 5
    picked[...] = 7
    assert array.tolist() == [[0, 0, 0], [0, 0, 5], [0, 0, 0]]


@pytest.mark.parametrize("dtype", grid(DTYPES, default=lambda d: d in ("bool", "float16", "int64")))
def test_elements_of_every_dtype(dtype):
    values = edge_values(dtype)
    order = numpy.random.default_rng(0).permutation(len(values))
    check(get, values, order)
    check_write(put, Placed(values, "contiguous"), order, values)


@pytest.mark.parametrize("dtype", grid(INTEGERS, default=lambda d: d in ("int8", "uint64")))
def test_indices_of_every_dtype(dtype):
    check(get, counting(300), numpy.array([127, 0, -128 if dtype[0] == "i" else 255], dtype))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_of_the_array_and_the_indices(layout):
    indices = Placed(numpy.array([[3, 0, 1], [2, 2, -1]]), layout)
    check(lambda xp, a, i: a[i], Placed(counting((4, 5)), layout), indices)


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    ("dtype",), grid(("int8", "float32", "complex128"), default="float32".__eq__)
)
def test_long_rows_are_gathered(dtype):
    def gather(xp, a, i):
        return a[0, i], a[:, i], a[1:, i[::-2]], a[i % 3, i], a[:, i, ::-1], a[:, i[:0]]

    values = whole_numbers((3, 10, 67), dtype)
    check(gather, values, whole_numbers((2, 200), "int64"))
    with pytest.raises(IndexError, match="10"):
        clarray.asarray(values)[:, clarray.arange(200) % 11].get()


@pytest.mark.both_shapes
@pytest.mark.parametrize("targets", [1, 100, 200_000, 500_000])
def test_the_last_of_repeated_indices_wins(targets):
    """The most targets take the hash table."""
    indices = numpy.random.default_rng(0).integers(-targets, targets, 100_000)
    check_write(put, Placed(numpy.zeros(targets, "f"), "contiguous"), indices, counting(100_000))


@pytest.mark.parametrize("rows", [3, 9999])
@pytest.mark.parametrize("write", [operator.setitem, clarray.ndarray.scatter_add])
def test_a_bad_index_stops_a_write_of_many_values(write, rows):
    array = clarray.asarray(numpy.ones((rows, 2), "float32"))
    write(array, clarray.asarray([0, 2, -rows - 1, 2]), clarray.asarray(counting((4, 2))))
    with pytest.raises(IndexError, match=f"index {-rows - 1} .* size {rows}"):
        array.get()
    assert (array.get() == 1).all()


def test_augmented_assignment_counts_a_repeated_index_once():
    def increase(xp, a):
        a[[1, 1, 3]] += 10

    check_write(increase, Placed(counting(5), "contiguous"))


@pytest.mark.parametrize("key", [K[1:3], K[[2, 1]]], ids=["slice", "indices"])
def test_values_are_broadcast_and_cast(key):
    row = numpy.array([1.9, -1.9, 7], "float32")
    values = [
        True,
        -2.7,
        numpy.float32(3),
        row,
        row[None, None],
        row[:2, None],
        [4, 5, 6],
        range(3),
    ]
    for value in values:
        check_write(put, Placed(counting((4, 3), "int32"), "contiguous"), key, value)
    target = Placed(counting((4, 3), "int32"), "contiguous")
    check_write(lambda xp, a: put(xp, a, key, row), target)
    check_write(lambda xp, a: put(xp, a, key, [a[0, 2], 9, a[0, 0]]), target)


@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("indices", [1, [], [[2, 0], [-1, 1]], [True, False]], ids=str)
def test_take(indices, axis):
    check(lambda xp, a: xp.take(a, indices, axis), counting((3, 4)))


def test_take_into_its_own_source():
    def permute(xp, a):
        assert a.take(xp.array([2, 0, 1]), axis=0, out=a) is a

    check_write(permute, Placed(counting((3, 4)), "contiguous"))


@pytest.mark.parametrize("bad", [4, -5, 2**32, 2**63 - 1, -(2**63)])
class TestIndexOutOfRangeOnTheDevice:
    def test_reading_raises_once_at_the_next_host_read(self, bad):
        array = clarray.asarray(counting((3, 4)))
        picked = array[:, clarray.asarray([0, bad])]
        with pytest.raises(IndexError, match=f"index {bad} .* size 4"):
            picked.get()
        assert_same(array, counting((3, 4)))

    def test_assignment_writes_nothing(self, bad):
        array = Placed(counting((3, 4)), "contiguous")
        array.device[clarray.asarray([0, 1, 2]), clarray.asarray([0, bad, 1])] = -1
        with pytest.raises(IndexError, match=str(bad)):
            array.device.get()
        assert array.read().tolist() == counting((3, 4)).tolist()


def test_any_index_into_an_empty_axis_is_out_of_range():
    with pytest.raises(IndexError, match="size 0"):
        clarray.empty((0, 2), "float32")[clarray.asarray([0])].get()
