"""Views, reshapes, joins and repeats."""

import itertools

import numpy
import pytest

import clarray
from layouts import LAYOUTS, Placed
from reference import assert_same, check, check_or_refuse
from samples import DTYPES, counting, whole_numbers

VIEWS = {
    "T": lambda xp, a: a.T,
    "transpose": lambda xp, a: xp.transpose(a, (1, -1, 0)),
    "transpose method": lambda xp, a: a.transpose(2, 0, 1).transpose((1, 0, 2)).transpose(None),
    "swapaxes": lambda xp, a: a.swapaxes(0, -1),
    "moveaxis": lambda xp, a: xp.moveaxis(a, (0, 1), (-1, 0)),
    "rollaxis": lambda xp, a: xp.rollaxis(a, 2),
    "expand_dims": lambda xp, a: xp.expand_dims(a, (0, -1, 2)),
    "squeeze": lambda xp, a: a[:1, :, 2:3].squeeze(),
    "squeeze one axis": lambda xp, a: xp.squeeze(a[:1, :, 2:3], -1),
    "flip": lambda xp, a: xp.flip(a),
    "flip some axes": lambda xp, a: xp.flip(a, (0, -1)),
    "flipud": lambda xp, a: xp.flipud(a),
    "fliplr": lambda xp, a: xp.fliplr(a),
    "diagonal": lambda xp, a: a.diagonal(1, -1, 1),
    "broadcast_to": lambda xp, a: xp.broadcast_to(a[:, :1], (2, 2, 5, 4)),
    "broadcast_arrays": lambda xp, a: xp.broadcast_arrays(a[:1, :, :1], a[:, :1])[0],
    "split": lambda xp, a: xp.split(a, 2, axis=-1)[1],
    "atleast_3d": lambda xp, a: xp.atleast_3d(a[0]),
    "view": lambda xp, a: a.view("int32"),
    "real": lambda xp, a: a.real,
    "as_strided": lambda xp, a: xp.lib.stride_tricks.as_strided(a[1], (3, 2), a.strides[1:2] * 2)[
        :2
    ],
}


def memory_of(view, parent):
    """Where a view starts within its parent, how it steps, and which orders it has."""
    start, origin = (
        a.data.ptr if isinstance(a, clarray.ndarray) else a.ctypes.data for a in (view, parent)
    )
    strides = [step for step, length in zip(view.strides, view.shape, strict=True) if length > 1]
    return start - origin, strides, view.flags.c_contiguous, view.flags.f_contiguous


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_view_has_numpys_elements_in_the_same_memory(view, layout):
    array = Placed(counting((2, 3, 4)), layout)
    check(view, array)
    ours, theirs = view(clarray, array.device), view(numpy, array.host)
    assert memory_of(ours, array.device) == memory_of(theirs, array.host)
    assert ours.base is array.device.base


@pytest.mark.parametrize("name", ["swapaxes", "moveaxis", "rollaxis"])
def test_every_pair_of_axes(name):
    for axes in itertools.product(range(-4, 5), repeat=2):
        check_or_refuse(lambda xp, a, i, j: getattr(xp, name)(a, i, j), counting((2, 3, 4)), *axes)


@pytest.mark.parametrize("shape", [(3, 5), (5, 3), (0, 2)], ids=str)
def test_every_diagonal(shape):
    for offset in range(-6, 7):
        check(lambda xp, a, offset: xp.diagonal(a, offset), counting(shape), offset)


def factorings(size, most_axes):
    divisors = [n for n in range(1, size + 1) if size % n == 0]
    shapes = (itertools.product(divisors, repeat=ndim) for ndim in range(1, most_axes + 1))
    return [shape for shape in itertools.chain(*shapes) if numpy.prod(shape) == size]


@pytest.mark.parametrize("order", "CFA")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_reshape_copies_only_when_numpy_must(layout, order):
    array = Placed(counting((2, 3, 1, 5)), layout)
    for key, shape in itertools.product((numpy.s_[..., :4], numpy.s_[..., 1:]), factorings(24, 3)):
        ours = array.device[key].reshape(shape, order=order)
        theirs = array.host[key].reshape(shape, order=order)
        assert_same(ours, theirs)
        assert (ours.base is array.device.base) == numpy.may_share_memory(theirs, array.host)


@pytest.mark.parametrize(
    ("old", "new"),
    [((6,), (-1, 2)), ((2, 3), -1), ((), (1, 1)), ((1, 1), ()), ((0, 3), (3, -1)), ((0,), (2, 0))],
    ids=str,
)
def test_reshape_forms(old, new):
    check(lambda xp, a: (xp.reshape(a, new), a.reshape(new)), counting(old))


def test_shape_is_assignable_if_no_copy_is_needed():
    array = clarray.asarray(counting(6))
    other = array[...]
    array.shape = (2, -1)
    assert (array.shape, other.shape) == ((2, 3), (6,))
    with pytest.raises(AttributeError, match="reshape"):
        array.T.shape = 6


@pytest.mark.parametrize("order", "CFAK")
@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout != "broadcast"])
def test_ravel_and_flatten(layout, order):
    array = Placed(counting((2, 3, 4)), layout)
    check(
        lambda xp, a: (a.ravel(order), xp.ravel(a.swapaxes(0, 1), order), a.flatten(order)), array
    )
    is_view = array.device.ravel(order).base is array.device.base
    assert is_view == numpy.may_share_memory(array.host.ravel(order), array.host)
    assert array.device.flatten(order).data.mem.ptr != array.device.data.mem.ptr


@pytest.mark.parametrize("order", "CFAK")
@pytest.mark.parametrize("shape", [(3,), (3, 1), (3, 1, 2)], ids=str)
def test_ravel_of_a_broadcast_view(shape, order):
    check(lambda xp, a: xp.broadcast_to(a.T, (2, 3, 3)).ravel(order), counting(shape))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float64"])
def test_view_as_another_item_size(dtype):
    for key in (
        numpy.s_[...],
        numpy.s_[::2, 2:],
        numpy.s_[:, :3],
        numpy.s_[:, ::2],
        numpy.s_[0, 0, ...],
    ):
        check_or_refuse(lambda xp, a, key: a[key].view(dtype), counting((4, 6)), key)


def test_reduced_view_merges_what_it_can():
    array = clarray.asarray(counting((2, 3, 4)))
    assert_same(array.reduced_view(), counting(24))
    assert_same(array[:, :, :3].reduced_view(), counting((6, 4))[:, :3])


def test_ndarray_over_existing_memory():
    array = clarray.asarray(counting(12))
    assert_same(clarray.ndarray((2, 3), "f", array.data + 8), counting(12)[2:8].reshape(2, 3))
    assert_same(clarray.ndarray((2, 3), "f", array.data, order="F"), counting((3, 2)).T)
    assert_same(clarray.ndarray(3, "f", array[8:].data, (-16,)), counting(12)[8::-4])
    assert_same(clarray.ndarray((), "f", array[5].data), numpy.float32(5))


@pytest.mark.parametrize("sections", [1, 3, [], [2], [4, 1], [-2, 9], numpy.array([1, 1])], ids=str)
def test_split(sections):
    check(lambda xp, a: xp.split(a, sections, axis=1), counting((2, 6)))


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_concatenate(layout, axis):
    def part(length):
        shape = [2, 3, 4]
        shape[axis or 0] = length
        return Placed(counting(shape) + 100 * length, layout)

    check(lambda xp, *parts: xp.concatenate(parts, axis), part(1), part(0), part(5))


def test_concatenate_promotes_as_numpy_does():
    """The arrays are empty, so nothing is compiled."""
    for dtypes in itertools.product(DTYPES, repeat=3):
        check(lambda xp, *parts: xp.concatenate(parts), *(numpy.empty(0, d) for d in dtypes))


def test_concatenate_casts():
    parts = whole_numbers(3, "int8"), counting(2) + 0.5
    check(lambda xp, *parts: xp.concatenate(parts), *parts)
    check(lambda xp, *parts: xp.concatenate(parts, dtype="int8", casting="unsafe"), *parts)


def test_joining_many_arrays_and_the_rows_of_one():
    check(lambda xp, a: (xp.stack(list(a), 1), xp.concatenate(a)), counting((500, 3)))


@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (2, 1, 3)], ids=str)
def test_stacks(shape):
    def join(xp, a, b):
        stacks = [xp.stack([a, b], axis) for axis in range(-a.ndim - 1, a.ndim + 1)]
        stacks += [xp.hstack([a, b]), xp.vstack([a, b]), xp.dstack([a, b])]
        return (*stacks, xp.atleast_1d(a), *xp.atleast_2d(a, b), xp.atleast_3d(a))

    check(join, counting(shape), whole_numbers(shape, "float32"))


@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (0, 2)], ids=str)
def test_tile_and_repeat(shape):
    array = Placed(counting(shape), "transposed")
    for repeats in (0, 1, 2, (), (2, 3), (2, 1, 2)):
        check(lambda xp, a, repeats: xp.tile(a, repeats), array, repeats)
    for repeats, axis in itertools.product((0, 1, 3), (None, 0, -1)):
        check(lambda xp, a, repeats, axis: a.repeat(repeats, axis), array, repeats, axis)


@pytest.mark.parametrize("lengths", [(), (3,), (2, 0), (2, 3, 4)])
@pytest.mark.parametrize(
    "options", [{}, {"indexing": "ij", "copy": False}, {"sparse": True}, {"indexing": "yx"}]
)
def test_meshgrid(lengths, options):
    check_or_refuse(lambda xp, *xi: xp.meshgrid(*xi, **options), *map(counting, zip(lengths)))
