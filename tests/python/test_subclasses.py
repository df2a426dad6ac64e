"""Subclasses of ndarray, and objects that wrap one."""

import copy
import gc
import pickle
import weakref

import numpy
import pytest

import clarray
from reference import assert_same
from samples import counting


class Tagged(clarray.ndarray):
    def __array_finalize__(self, obj):
        self.tag = getattr(obj, "tag", "new")


class HostTagged(numpy.ndarray):
    __array_finalize__ = Tagged.__array_finalize__


def tagged(xp):
    a = xp.asarray(counting((3, 3))).view(HostTagged if xp is numpy else Tagged)
    a.tag = "mine"
    return a


EXPRESSIONS = """
    a[1:]; a[[0, 2]]; a.T; a.mT; a.reshape(9); a.flatten(); a.copy(); a.view('int32'); a.real
    a.astype('float32'); a.astype('float32', subok=False); a + 1; 1 + a; xp.asarray(a) + a
    a.take([1], 0); xp.roll(a, 0, 0); xp.asarray(a); xp.asanyarray(a); xp.array(a); xp.copy(a)
    xp.array(a, subok=True); xp.zeros_like(a); xp.zeros_like(a, subok=False); xp.atleast_3d(a)
    xp.broadcast_to(a, (2, 3, 3)); xp.broadcast_to(a, (2, 3, 3), subok=True); copy.deepcopy(a)
    xp.broadcast_arrays(a, a)[0]; xp.require(a, None, 'E'); xp.require(a, None, 'C')
    xp.lib.stride_tricks.as_strided(a); a.view(xp.ndarray); xp.concatenate([a, a])
    xp.astype(a, 'float32')
"""


@pytest.mark.parametrize("source", EXPRESSIONS.strip().replace("\n    ", "; ").split("; "))
def test_results_keep_the_class_where_numpy_does(source):
    ours, theirs = (
        eval(source, {"xp": xp, "a": tagged(xp), "copy": copy}) for xp in (clarray, numpy)
    )
    assert type(ours) is (Tagged if type(theirs) is HostTagged else clarray.ndarray)
    assert getattr(ours, "tag", None) == getattr(theirs, "tag", None)
    assert_same(ours, theirs)


def test_construction_and_pickles():
    a = Tagged((2, 3), "float32")
    assert (type(a), a.tag, a.base, a.shape) == (Tagged, "new", None, (2, 3))
    assert Tagged((6,), "float32", a.data).data.ptr == a.data.ptr
    assert clarray.get_array_module(a) is clarray
    loaded = pickle.loads(tagged(clarray).dumps())
    assert type(loaded) is Tagged
    assert_same(loaded, counting((3, 3)))
    assert clarray.ndarray[int].__origin__ is clarray.ndarray
    with pytest.raises(ValueError, match="subclass of clarray"):
        a.view(type=numpy.ndarray)
    with pytest.raises(TypeError, match="not an ndarray"):
        clarray.ndarray.__new__(int, 3)


def test_an_instance_that_holds_its_own_view_is_collected():
    a = Tagged(4)
    a.rest = a[1:]
    watch = weakref.ref(a)
    del a
    gc.collect()
    assert watch() is None


def test_an_error_in_finalize_reaches_the_caller():
    class Fussy(clarray.ndarray):
        def __array_finalize__(self, obj):
            raise KeyError("fussy")

    with pytest.raises(KeyError, match="fussy"):
        clarray.empty(3).view(Fussy)


def test_a_wrapper_stands_for_its_array():
    class Wrapper:
        def __init__(self, array):
            self.array = array

        def __cupy_get_ndarray__(self):
            return self.array

    a = clarray.asarray([2, 0, 1])
    assert clarray.asarray(Wrapper(a)) is a
    assert_same(a[Wrapper(a)] + Wrapper(a), [3, 2, 1])
    assert_same(clarray.array([Wrapper(a), a]), [[2, 0, 1]] * 2)
    assert_same(clarray.einsum("i->i", Wrapper(a)), [2, 0, 1])
    with pytest.raises(TypeError, match="not list"):
        clarray.asarray(Wrapper([1]))
