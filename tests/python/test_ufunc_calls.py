"""Masks, pairs of outputs, subclasses, and calls that come through NumPy's own ufuncs."""

import numpy
import pytest
import scipy.special
from numpy.exceptions import ComplexWarning

import clarray
from layouts import Placed
from reference import assert_same, check, check_or_refuse, check_write
from samples import counting
from samples import whole_numbers as numbers


def test_where_leaves_the_rest_of_the_output():
    def update(xp, out, a, mask):
        assert xp.add(a, a, out=out, where=mask) is out
        xp.add(a, 1, out=out, where=False)

    target = Placed(counting((3, 8)), "contiguous")
    check_write(update, target, numbers(8, "float32"), numbers((3, 1), "bool", 2))


def test_where_gives_zeros_in_a_new_array():
    a = clarray.asarray(counting(3))
    assert clarray.add(a, 1, where=a > 0).tolist() == [0, 2, 3]
    assert clarray.add(a, 1, _where=a > 0).tolist() == [0, 2, 3]


@pytest.mark.exhaustive
def test_where_spares_a_negative_exponent():
    a = numpy.arange(-2, 3)
    check(lambda xp, a: xp.power(a, a, out=a.copy(), where=a >= 0), a)


def test_two_outputs_may_be_the_inputs():
    def update(xp, a):
        results = xp.divmod(a[0], a[1], out=(a[1], a[0]))
        assert len(results) == 2

    check_write(update, Placed(counting((2, 8)) + 1, "contiguous"))


@pytest.mark.exhaustive
def test_either_output_may_be_given():
    check(lambda xp, a: xp.divmod(a, a + 1, out=(None, a.copy())), counting(8))
    check(lambda xp, a: xp.divmod(a, a + 1, a.copy()), counting(8))
    check(lambda xp, a: divmod(a, a + 1), counting(8))


@pytest.mark.parametrize(
    "call",
    [
        lambda xp, a: xp.add(a, a, out=a, where=a),
        lambda xp, a: xp.add(a, a, out=a[:1], where=a > 0),
        lambda xp, a: xp.add(a, a, a, out=a),
        lambda xp, a: xp.add(a, a, a, a),
        lambda xp, a: xp.add(a, a, axis=0),
        lambda xp, a: xp.modf(a, out=(a,)),
        lambda xp, a: xp.modf(a, out=(a, a[:2])),
        lambda xp, a: xp.frexp(a, out=(a, a > 0)),
    ],
)
def test_bad_calls(call):
    check_or_refuse(call, counting(3))


def test_an_unsafe_cast_drops_imaginary_parts_with_a_warning():
    z = clarray.asarray([1 + 2j], "complex64")
    with pytest.warns(ComplexWarning):
        assert clarray.add(z, z, dtype="float32", casting="unsafe").tolist() == [2]
    with pytest.warns(ComplexWarning):
        clarray.add(z[:0], z[:0], out=clarray.empty(0, "float32"), casting="unsafe")


def test_results_take_the_subclass_of_an_operand():
    class Tagged(clarray.ndarray):
        pass

    a = clarray.empty(0, "float32")
    results = clarray.add(a, a.view(Tagged)), *clarray.modf(a.view(Tagged))
    assert {type(result) for result in results} == {Tagged}


@pytest.mark.parametrize(
    "call",
    [
        lambda a: numpy.add(a, a),
        lambda a: numpy.add(a, 1, out=a, where=a > 3),
        lambda a: numpy.divmod(a, a + 1, out=(None, a)),
        lambda a: numpy.add.reduce(a, 1, keepdims=True),
        lambda a: numpy.add.at(a, [0, 0], 1) or a,
        lambda a: numpy.matmul(a, a),
        lambda a: numpy.float32(2) * a,
        lambda a: numpy.float32(2) < a,
    ],
)
def test_numpys_ufuncs_stay_on_the_device(call):
    assert_same(call(clarray.asarray(counting((3, 3)))), call(counting((3, 3))))


def test_scipys_ufuncs_stay_on_the_device():
    a = counting(3) + 2
    for call in (scipy.special.expit, scipy.special.psi, lambda x: scipy.special.zeta(x, x)):
        assert call(clarray.asarray(a)).get() == pytest.approx(call(a), 1e-5)


def test_numpys_ufuncs_refuse_host_arrays_and_what_clarray_lacks():
    a, host = clarray.ones(3, "float32"), numpy.ones(3, "float32")
    for call in (lambda: host + a, lambda: host.__iadd__(a), lambda: numpy.add(a, a, out=host)):
        with pytest.raises(TypeError, match="asarray"):
            call()
    for missing in (scipy.special.airy, numpy.frompyfunc(abs, 1, 1)):
        with pytest.raises(TypeError, match="clarray lacks"):
            missing(a)


def test_another_librarys_operand_takes_the_call():
    class Foreign:
        def __array_ufunc__(self, ufunc, method, *inputs, **options):
            return ufunc

    a = clarray.empty(3, "float32")
    assert numpy.add(a, Foreign()) is numpy.add
    assert clarray.add(a, Foreign()) is clarray.add


def test_clip_takes_both_spellings_of_its_bounds():
    a = clarray.asarray(counting(4))
    assert clarray.clip(a, min=1, max=2).tolist() == [1, 1, 2, 2]
    assert clarray.clip(a, a_min=1, a_max=2).tolist() == [1, 1, 2, 2]
    with pytest.raises(ValueError, match="twice"):
        clarray.clip(a, 1, a_min=1)
