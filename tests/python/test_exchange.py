"""Copies to and from the host, pickles, printing, and conversion to Python's types."""

import copy
import gc
import operator
import pickle
import weakref

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from layouts import LAYOUTS, WRITEABLE_LAYOUTS, Placed
from reference import assert_same, check
from samples import SHAPES, STORED_DTYPES, counting, edge_values


@pytest.mark.parametrize("dtype", STORED_DTYPES)
def test_round_trip_keeps_every_bit(dtype):
    values = edge_values(dtype)
    assert clarray.asarray(values).get().tobytes() == values.tobytes()
    assert_same(clarray.asarray(values.astype(values.dtype.newbyteorder())), values)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_on_either_side(layout):
    for shape in SHAPES:
        array = Placed(counting(shape), layout)
        assert_same(array.device, array.host)
        assert_same(clarray.asarray(array.host), array.host)


@pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
def test_set(layout):
    array = Placed(numpy.zeros((3, 5), "float32"), layout)
    array.device.set(counting((5, 3)).T)
    assert_array_equal(array.read(), counting((5, 3)).T)


def test_transfer_longer_than_the_staging_memory():
    values = numpy.arange(2**24 + 3, dtype="uint32")
    assert numpy.array_equal(clarray.asarray(values)[1:].get(), values[1:])


def test_host_memory_may_change_as_soon_as_the_upload_returns():
    host = numpy.zeros(2**16, "int32")
    uploads = []
    for value in range(100):
        host[...] = value
        uploads.append(clarray.asarray(host))
    assert [set(array.get()) for array in uploads] == [{value} for value in range(100)]


@pytest.mark.parametrize(
    "data",
    [True, 1, 2**63, 0.5, [], [[]], [1, 2.5], ((1, 2), [3, 4]), range(3), numpy.int8(1)],
    ids=repr,
)
def test_python_data(data):
    check(lambda xp: (xp.array(data), xp.asarray(data, "float32"), xp.array(data, ndmin=3)))


def test_lists_that_hold_device_arrays():
    def nest(xp, a):
        return (
            xp.array([a, a[::-1]]),
            xp.array([[a[0], 1], (2, a[2])], "f"),
            xp.array([a, counting(3)]),
        )

    check(nest, counting(3))


def test_list_that_holds_itself_is_refused():
    cycle = [clarray.zeros(1, "float32")]
    cycle.append(cycle)
    with pytest.raises(ValueError, match="nested"):
        clarray.array(cycle)


@pytest.mark.parametrize("order", ["C", "F", "A", "K", None])
@pytest.mark.parametrize("layout", ["contiguous", "transposed", "stepped"])
def test_order(layout, order):
    array = Placed(counting((3, 5)), layout)
    expected = numpy.array(array.host, order=order)
    for source in (array.host, array.device):
        result = clarray.array(source, order=order)
        assert_same(result, expected)
        assert result.strides == expected.strides
    assert array.device.get(order=order).strides == array.host.copy(order).strides


def test_asarray_copies_only_when_it_must():
    array = clarray.asarray(counting((2, 3)))
    for same in (clarray.asarray, clarray.asanyarray, clarray.ascontiguousarray):
        assert same(array) is array
    assert clarray.array(array, copy=False) is array
    assert clarray.array(array).data.ptr != array.data.ptr
    assert clarray.ascontiguousarray(array.T).flags.c_contiguous
    assert clarray.asfortranarray(array).flags.f_contiguous
    assert_same(clarray.asarray(array, "float64"), counting((2, 3), "float64"))


def test_get_into_a_host_array():
    out = numpy.zeros((3, 2), "float32").T
    assert clarray.asarray(counting((2, 3))).get(out=out) is out
    assert_array_equal(out, counting((2, 3)))


def test_asnumpy_and_get_array_module_take_either_kind():
    host = counting(3)
    device = clarray.asarray(host)
    assert clarray.asnumpy(host) is host
    assert_array_equal(clarray.asnumpy(device), host, strict=True)
    assert clarray.get_array_module(host, 1) is numpy
    assert clarray.get_array_module(host, device) is clarray


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda array: pickle.loads(pickle.dumps(array))]
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_duplicates_are_equal_and_independent(duplicate, layout):
    for shape in [(), (0, 2), (3, 5)]:
        array = Placed(counting(shape), layout)
        result = duplicate(array.device)
        assert_same(result, array.host)
        result.fill(-1)
        assert_same(array.device, array.host)


def test_pickle_names_only_the_public_function():
    text = pickle.dumps(clarray.asarray([1]), protocol=0)
    assert text.startswith(b"cclarray\narray\n")
    assert text.count(b"clarray") == 1


@pytest.mark.parametrize(
    "host", [numpy.array(1.5), counting((2, 3), "int8"), counting(2000), counting((0, 3))], ids=str
)
def test_text_and_python_containers(host):
    device = clarray.asarray(host)
    for convert in (repr, str, format, lambda a: a.tolist(), lambda a: a.T.tobytes("F")):
        assert convert(device) == convert(host)


@pytest.mark.parametrize("value", [True, numpy.uint64(2**64 - 1), numpy.float16(-2.5), 0], ids=repr)
def test_python_numbers(value):
    host = numpy.array(value)
    for convert in (bool, int, float, complex, lambda a: a.item(), "{:.1f}".format):
        ours, theirs = convert(clarray.asarray(host)), convert(host)
        assert (type(ours), ours) == (type(theirs), theirs)


def test_integer_array_is_an_index():
    assert operator.index(clarray.asarray(3)) == 3
    assert "abc"[clarray.asarray(-1)] == "c"


def test_iteration_and_membership():
    check(lambda xp, a: (*a, *reversed(a)), counting((3, 2)))
    array = clarray.asarray(counting(3))
    assert [value in array for value in (2, 3, None)] == [True, False, False]


def test_numpy_functions_that_call_the_method_stay_on_the_device():
    check(lambda xp, a: (numpy.sum(a, axis=1), numpy.transpose(a), numpy.max(a)), counting((2, 32)))


def test_view_keeps_its_base_alive_and_then_lets_it_go():
    array = clarray.asarray(counting(4))
    alive, view = weakref.ref(array), array[1:][1:]
    del array
    gc.collect()
    assert view.base is alive()
    assert view.tolist() == [2, 3]
    del view
    assert alive() is None


def test_testing_assertions_take_device_arrays():
    array = clarray.asarray([1.0, 2.0])
    clarray.testing.assert_array_equal(array, [1, 2])
    clarray.testing.assert_allclose([1, 2.001], array, rtol=1e-3)
    for assertion in (clarray.testing.assert_array_equal, clarray.testing.assert_allclose):
        with pytest.raises(AssertionError):
            assertion(array, [1, 2.001])
