"""Routines that build, edit and index arrays, and the methods like them, as a table against NumPy.

The default run has one dtype and layout, so that the rows share their kernels.
"""

import itertools

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
from layouts import WRITEABLE_LAYOUTS, Placed
from reference import assert_same, call, check, check_write, device_dtype, public_type
from samples import COMPLEX, counting, grid


def rows(text):
    return [row.strip() for line in text.strip().splitlines() for row in line.split(";")]


def expression(source):
    return lambda xp, a: eval(source, names(xp, a))


def statement(source):
    return lambda xp, a: exec(source, names(xp, a))


def names(xp, a):
    mask = xp.asarray(counting((3, 4)) % 3 == 0)
    return {"xp": xp, "a": a, "v": a[1], "i": xp.asarray([2, 0, -1, 2]), "mask": mask}


def operand(dtype="int64", layout="contiguous"):
    return Placed(counting((3, 4), dtype), layout)


def variants(layouts=("contiguous",)):
    dtypes = ("int64", "uint8", "float16", "complex64")
    return grid(
        dtypes, WRITEABLE_LAYOUTS, default=lambda *it: it[0] == "int64" and it[1] in layouts
    )


RESULTS = rows("""
    xp.append(a, v); xp.append(a, a, 1); xp.resize(a, (5, 5)); xp.resize(a, 5); xp.resize(a[:0], 3)
    xp.delete(a, -2, 1); xp.delete(a, slice(1, 3)); xp.delete(a, slice(None, None, -2))
    xp.delete(a, i, 0); xp.delete(v, [True, False, False, True]); xp.delete(v, [])
    xp.insert(v, 1, 9); xp.insert(a, -1, [7, 8, 9], 1); xp.insert(a, [1], v, 0)
    xp.insert(v, 4, v); xp.insert(v, i, v)
    xp.insert(v, [4, 0], v[:2]); xp.insert(v, slice(4), v); xp.insert(v, [], 1)
    xp.trim_zeros(xp.pad(v, (2, 1))); xp.trim_zeros(xp.pad(v, 1), 'b'); xp.trim_zeros(v * 0)
    xp.rot90(a); xp.rot90(a, 2); xp.rot90(a, -1); xp.rot90(a, 4, (1, 0)); xp.unstack(a, axis=-1)
    xp.matrix_transpose(a); xp.permute_dims(a, (1, 0)); xp.concat([a, a], axis=None)
    xp.squeeze(a[0, 0, ...], 0); xp.column_stack([v, v]); xp.hstack([v, a[0, 0]])
    xp.block([[a, a], [v, v]]); xp.block(v); xp.block([[[v]]]); xp.r_[v, 0, v]; xp.c_[v, v]
    xp.r_['0,2', v, v]; xp.r_['1,2,0', v, v]; xp.r_['-1', a, a]; xp.diag(v); xp.diagflat(v[:2], 1)
    a.take(i * 5, mode='wrap'); xp.take(a, i, 0, mode='clip'); a.take(-9, 1, mode='wrap')
    xp.choose(i, a, mode='wrap'); i.choose([v, 1, a], mode='clip'); xp.choose(i * 0, [v, v])
    xp.select([mask, a[0] == 1], [a, v], 7); xp.select([mask], [a], v); a.compress([0, 1], 0)
    a.flat[5]; a.flat[-1]; a.flat[2:9:3]; a.flat[::-1]; a.flat[...]; a.flat[i]; a.flat[[[1], [-12]]]
    a.flat[mask.ravel()]; a.flat.copy(); list(a.flat); a.byteswap().view(a.dtype).byteswap()
    xp.apply_along_axis(lambda x, n: x[:n], 0, a, 2); xp.apply_along_axis(lambda x: x[0], 1, a)
    xp.apply_over_axes(lambda x, axis: x.take(0, axis), a, [0, -1])
    xp.lib.stride_tricks.sliding_window_view(a, (2, 3)); xp.asarray_chkfinite(a)
    xp.lib.stride_tricks.sliding_window_view(a, (2, 2), (1, 1)); xp.split(v, len(v) / 2)
    xp.select([mask], [a], -1); xp.meshgrid(a, [1, 2])
""")

WRITES = rows("""
    xp.put(a, i, [5, 6, 7]); a.put([11, -12], 9); xp.put(a, i * 9, v, 'wrap'); xp.put(a, i, [])
    a.put(i * 9, 1, 'clip'); a.put(i, v, 'raise'); xp.putmask(a, mask, 1)
    xp.putmask(a, mask, v[:3].copy()); xp.place(a, mask, [7, 8, 9]); xp.place(a, mask, 3)
    xp.place(a, mask & False, []); xp.put_along_axis(a, i[None, :2], 9, 1)
    xp.put_along_axis(a, i[None], v.copy(), 0); xp.copyto(a, v, where=mask)
    xp.copyto(a, 3, where=mask[0]); xp.copyto(a, 1, where=False); a.flat[7] = 1
    a.flat[1::5] = [8, 9]; a.flat[i] = [4, 5]; a.flat = [1, 2, 3, 4, 5]; a.flat[mask.ravel()] = 2
    a.flat[:] = []
""")

INDICES = rows("""
    xp.indices((2, 3)); xp.indices((2, 3), sparse=True); xp.indices(()); xp.ix_([0, 2], mask[0], [])
    xp.mgrid[1:7:2]; xp.mgrid[:2, 3:0:-1]; xp.ogrid[:2, 1:4]; xp.mgrid[0:1:5j]; xp.r_[:3, 1:2:3j]
    xp.fromfunction(lambda r, c, n: r * n + c, (2, 3), dtype=int, n=5); xp.vander(i, 3)
    xp.vander([2, 3], increasing=True); xp.vander(i, 0); xp.eye(2, 3, 1, int, 'F')
    xp.arange(stop=3); xp.tril_indices(4); xp.tril_indices(3, -1, 5); xp.triu_indices(5, 2, 3)
    xp.triu_indices(0); xp.triu_indices_from(a, -1); xp.tril_indices_from(a, 9)
    xp.mask_indices(3, xp.triu, 1); xp.diag_indices(3, 3); xp.diag_indices_from(a[:, :3])
    xp.unravel_index(v, (2, 3, 2)); xp.unravel_index(v, (3, 4), 'F'); xp.unravel_index(3, 5)
    xp.ravel_multi_index((v, 1), (8, 2))
    xp.ravel_multi_index((i, v), (2, 6), ('wrap', 'clip'), 'F'); xp.choose(i % 2, [10, 20])
    xp.choose(i % 2, [xp.uint8(10), 20]); xp.select([mask], [xp.uint8(1)], -1)
""")

MISTAKES = rows("""
    xp.delete(v, 4); xp.delete(v, [True]); xp.delete(v, [1.0]); xp.delete(v, i * 2)
    xp.resize(v, -1); xp.insert(v, 5, 0); xp.insert(v, [[1]], 0); xp.insert(v, [0, 9], 0)
    xp.rot90(a, 1, (0, -2)); xp.rot90(v); v.mT; xp.block([v, [v]]); xp.block([]); xp.block((v, v))
    xp.r_['x', v]; a.take(i, mode='near'); a[:0].take(i, mode='wrap'); a[:0].ravel().take(i)
    xp.choose(i, a); xp.choose(i, []); xp.select([a], [a]); xp.select([mask], []); a.put(12, 0)
    a.put(i * 9, 0, 'raise'); xp.place(a, mask, []); xp.place(a, mask[0], 1)
    xp.putmask(a, mask, v * 0.5); a.flat[12]; a.flat[0, 0]; a.T.flat[[-13]]
    xp.put_along_axis(a, i, 0, 0); xp.copyto(a, 0, where=a); xp.copyto(v, 0, where=mask)
    xp.copyto(a, 0.5, where=mask); xp.unravel_index(i, (2, 2)); xp.unravel_index(0.5, 3)
    xp.ravel_multi_index((v, v), (8, 7)); xp.ravel_multi_index((v,), (8, 8))
    xp.diag_indices_from(a); xp.tril_indices_from(v); xp.ix_(a); xp.vander(a); xp.geomspace(0, 1)
    xp.linspace(v, 1, -1); xp.asarray_chkfinite([xp.inf]); xp.require(a, None, 'CF'); a.item(12)
    a.item(0, 0, 0); a.item(); xp.asarray([1], copy=False); xp.asarray(a, 'int8', copy=False)
    xp.apply_along_axis(len, 0, a[:, :0]); xp.lib.stride_tricks.sliding_window_view(v, 5)
    xp.lib.stride_tricks.sliding_window_view(v, 2).fill(0); xp.zeros(1, device='tpu'); a.flags['Z']
""")

RANGES = rows("""
    xp.linspace(v, 9, 5); xp.linspace(0, 2, 5, retstep=True)[1] + v; xp.geomspace(-1, -16, 5)
    xp.linspace(v, 9, 5, retstep=True)[1]; xp.logspace(0, 2, 4)
""")
MORE_RANGES = rows("""
    xp.linspace([0, 1], [[2], [4]], 3, False, axis=-1); xp.linspace(v, 1, 1)
    xp.logspace(0, 2, 3, base=[2, 3], axis=1); xp.geomspace(v, 64, 3, False)
    xp.linspace(1j, 2, 5); xp.geomspace(1j, -8, 4); xp.arange(0, 4j, 1 + 1j)
""")


@pytest.mark.parametrize(("dtype", "layout"), variants())
@pytest.mark.parametrize("source", RESULTS)
def test_results(source, dtype, layout):
    check(expression(source), operand(dtype, layout))


@pytest.mark.parametrize(("dtype", "layout"), variants(("contiguous", "transposed")))
@pytest.mark.parametrize("source", WRITES)
def test_writes(source, dtype, layout):
    check_write(statement(source), operand(dtype, layout))


@pytest.mark.parametrize("source", INDICES)
def test_indices(source):
    check(expression(source), operand())


@pytest.mark.parametrize("source", MISTAKES)
def test_mistakes_raise_as_in_numpy_and_write_nothing(source):
    with pytest.raises((TypeError, ValueError, IndexError, KeyError)) as refusal:
        call(numpy, statement(source), [operand()])
    a = operand()
    with pytest.raises(public_type(refusal.value)):
        call(clarray, statement(source), [a])
    assert (a.read() == a.host).all()


@pytest.mark.parametrize("source", grid(RANGES + MORE_RANGES, default=RANGES.__contains__))
def test_ranges(source):
    actual, expected = (call(xp, expression(source), [operand()]) for xp in (clarray, numpy))
    assert (actual.shape, actual.dtype) == (expected.shape, device_dtype(expected.dtype))
    assert_allclose(actual.get(), expected, rtol=64 * numpy.finfo(actual.dtype).eps)


def test_forms_that_numpy_2_0_lacks():
    a = clarray.asarray(counting((3, 4), "int64"))
    padded = clarray.pad(a + 1, {-1: (1, 2)})
    assert_same(padded, numpy.pad(a.get() + 1, ((0, 0), (1, 2))))
    assert_same(clarray.trim_zeros(padded), a.get() + 1)
    assert clarray.trim_zeros(padded, axis=0).shape == padded.shape
    assert a.reshape(12, copy=False).base is a
    assert clarray.reshape(a, shape=12, copy=True).base is None
    with pytest.raises(ValueError, match="copy"):
        a.T.reshape(12, copy=False)


def test_flat_indices_reach_a_transposed_array_without_a_copy():
    a = operand(layout="transposed")
    check(lambda xp, a: (a.flat[2:9:3], a.flat[xp.asarray([-12, 7])], a.flat[:]), a)
    flat = a.device.flat
    assert [int(next(flat)) for _ in range(5)] == [0, 1, 2, 3, 4]
    assert (flat.index, flat.coords, len(flat)) == (5, (1, 1), 12)
    assert (a.device.item(6), a.device.item(2, 1), a.device.item((0, -1))) == (6, 9, 3)
    a.device.put(clarray.asarray([0, 12]), 99)
    with pytest.raises(IndexError):
        a.device.get()
    assert (a.read() == a.host).all()


@pytest.mark.both_shapes
def test_indices_of_every_triangle():
    for n, m, k in itertools.product((0, 1, 5, 40), (0, 1, 3, 37), (-99, -4, -1, 0, 1, 2, 36, 99)):
        check(lambda xp, a=(n, k, m): (*xp.tril_indices(*a), *xp.triu_indices(*a)))
    assert clarray.tril_indices(2, 0, 2**62)[1].tolist() == [0, 0, 1]
    assert clarray.triu_indices(2**62, 0, 2)[0].tolist() == [0, 0, 1]
    assert clarray.tril_indices(2, 10**30)[0].size == 4
    with pytest.raises(TypeError):
        clarray.triu_indices(clarray.ones((3, 3), "int32"))


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    ("dtype",), grid(("bool", "int16", "float32", "int64", *COMPLEX), default="int64".__eq__)
)
def test_byteswap(dtype):
    host = (counting(5, "int64") * 0x01020304050607 + 1).astype(dtype)
    a = clarray.asarray(host)
    assert bytes(a.byteswap()) == host.byteswap().tobytes()
    assert bytes(a[::-2].byteswap()) == host[::-2].byteswap().tobytes()
    assert a[:0].byteswap().shape == (0,) and a.byteswap().base is None
    assert a.byteswap(inplace=True) is a
    assert a.tobytes() == host.byteswap().tobytes()


def test_the_other_byte_order_is_converted_from_the_host_and_else_refused():
    swapped = numpy.dtype("int32").newbyteorder()
    a = clarray.asarray(numpy.arange(3, dtype=swapped))
    assert_same(a, numpy.arange(3, dtype="int32"))
    for make in (a.view, a.astype, lambda dtype: clarray.empty(3, dtype)):
        with pytest.raises(ValueError, match="byte-order"):
            make(swapped)


def test_flags_and_requirements():
    a, host = clarray.empty((3, 4)), numpy.empty((3, 4))
    keys = ["C", "F", "O", "W", "A", "B", "CA", "X", "FNC", "FORC", "FORTRAN", "ALIGNED"]
    for source in rows("a; a.T; a[:, ::2]; xp.broadcast_to(a, (3, 4))"):
        ours, theirs = (eval(source, {"xp": xp, "a": x}) for xp, x in ((clarray, a), (numpy, host)))
        assert [ours.flags[key] for key in keys] == [theirs.flags[key] for key in keys]
        assert all(clarray.require(ours, None, key).flags[key] for key in "CFOW")
    assert clarray.require(a, None, "CW") is clarray.asarray(a, copy=False) is a
    assert clarray.asarray(a, copy=True).data.ptr != a.data.ptr
    assert clarray.asfarray([1]).dtype == a.dtype
    both = clarray.broadcast(a[:, :1], a[0], 1)
    assert (both.shape, both.size, both.ndim, both.numiter) == ((3, 4), 12, 2, 3)


def test_shared_memory():
    sources = rows("a; a[::2]; a[1::2]; a[:, 1]; a[::-3, 2:]; a[:0]; a.view('int8')[:, 3::8]; a[5]")
    ours, theirs = (
        [eval(source, {"a": a}) for source in sources] + [xp.empty(3)]
        for xp in (clarray, numpy)
        for a in [xp.empty((6, 4), "int32")]
    )
    for name in ("shares_memory", "may_share_memory"):
        for effort in ({}, {"max_work": -1}):
            assert [getattr(clarray, name)(x, y, **effort) for x in ours for y in ours] == [
                getattr(numpy, name)(x, y, **effort) for x in theirs for y in theirs
            ]
    low, high = numpy.lib.array_utils.byte_bounds(theirs[4])
    shift = ours[0].data.ptr - theirs[0].ctypes.data
    assert clarray.byte_bounds(ours[4]) == (low + shift, high + shift)


def test_who(capsys):
    clarray.who({"weights": clarray.empty((2, 3), "int16"), "other": 1})
    assert capsys.readouterr().out.splitlines()[1] == "weights   2 x 3   12      int16"


def test_shapes_go_by_cupys_keywords_too():
    a = clarray.asarray(numpy.array([5]))
    assert clarray.reshape(a, newshape=(1, 1)).shape == (1, 1)
    assert [index.item() for index in clarray.unravel_index(a, dims=(2, 3))] == [1, 2]
    with pytest.raises(TypeError, match="give the shape once"):
        clarray.reshape(a, 1, newshape=1)
    with pytest.raises(TypeError, match="give the shape once"):
        clarray.unravel_index(a)
