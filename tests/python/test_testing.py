"""clarray.testing. Above all, its checks must be able to fail."""

import random
import unittest

import numpy
import pytest

import clarray
from clarray import testing


def returning(ours, theirs):
    def test(xp):
        value = ours if xp is clarray else theirs
        if isinstance(value, BaseException):
            raise value
        return value(xp) if callable(value) else xp.asarray(value)

    return test


@pytest.mark.parametrize(
    ("assertion", "passes", "fails"),
    [
        (testing.assert_allclose, 1 + 1e-8, 1 + 1e-6),
        (testing.assert_array_almost_equal, 1 + 1e-7, 1 + 1e-5),
        (testing.assert_array_almost_equal_nulp, 1 + 2e-16, 1 + 1e-15),
        (testing.assert_array_max_ulp, 1 + 2e-16, 1 + 1e-15),
        (testing.assert_array_equal, 1.0, 1 + 2e-16),
        (testing.assert_array_less, 2.0, 1.0),
    ],
)
def test_assertions_and_their_decorators(assertion, passes, fails):
    decorator = getattr(testing, assertion.__name__.replace("assert", "numpy_cupy"))()
    one = numpy.ones(1)
    assertion(clarray.asarray(one), one * passes)
    decorator(returning(one, one * passes))()
    with pytest.raises(AssertionError):
        assertion(one, clarray.asarray(one * fails))
    with pytest.raises(AssertionError):
        decorator(returning(one, one * fails))()


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (numpy.ones(2, "f"), numpy.ones(2, "i"), "float32 of shape"),
        (numpy.ones(1, "f"), numpy.ones(2, "f"), r"shape \(1,\)"),
        (numpy.ones((2, 2), order="F"), numpy.ones((2, 2)), "C_CONTIGUOUS"),
        (lambda xp: numpy.ones(2), numpy.ones(2), "not two arrays"),
        (lambda xp: None, lambda xp: None, "not two arrays"),
        (lambda xp: [xp.asarray(1)] * 2, lambda xp: [xp.asarray(1)], "2 arrays"),
        (ValueError(), [1], "only one"),
        ([1], ValueError(), "only one"),
        (unittest.SkipTest(), [1], "only one"),
        (IndexError(), ValueError(), "different kinds"),
        (TypeError(), TypeError(), "not accepted"),
    ],
)
def test_a_comparison_names_the_difference(ours, theirs, message):
    with pytest.raises(AssertionError, match=message):
        testing.numpy_cupy_allclose(accept_error=ValueError)(returning(ours, theirs))()


def test_errors_pass_only_where_they_are_accepted():
    failing = returning(ValueError(), ValueError())
    testing.numpy_cupy_array_equal(accept_error=ValueError)(failing)()
    testing.numpy_cupy_raises()(failing)()
    with pytest.raises(AssertionError, match="not accepted"):
        testing.numpy_cupy_array_equal()(failing)()
    with pytest.raises(AssertionError, match="neither"):
        testing.numpy_cupy_raises()(returning([1], [1]))()
    with pytest.raises(TypeError, match="missing"):
        testing.numpy_cupy_raises()(lambda xp, forgotten: None)()


def test_tolerances_go_by_dtype():
    compare = testing.numpy_cupy_allclose(rtol={numpy.float32: 0.1, "default": 0})
    compare(returning(numpy.float32(1), numpy.float32(1.05)))()
    with pytest.raises(AssertionError):
        compare(returning(numpy.float16(1), numpy.float16(1.05)))()


def test_other_comparisons():
    testing.numpy_cupy_equal()(lambda xp: xp.empty(3).shape)()
    with pytest.raises(AssertionError, match="'clarray' and NumPy 'numpy'"):
        testing.numpy_cupy_equal()(lambda xp: xp.__name__)()
    with pytest.raises(AssertionError, match="Strides"):
        testing.assert_array_equal(
            clarray.asarray([1, 2, 1])[::2], numpy.ones(2), strides_check=True
        )
    with pytest.raises(AssertionError, match="1 and 2 arrays"):
        testing.assert_array_list_equal([1], [1, 1])
    with pytest.raises(AssertionError, match="UserWarning"), testing.assert_warns(UserWarning):
        pass


def calls(decorator, **keywords):
    seen = []
    decorator(lambda **given: seen.append(given))(**keywords)
    return seen


def test_loops_pass_each_value():
    floats = calls(testing.for_float_dtypes("t", no_float16=True))
    assert floats == [{"t": numpy.float64}, {"t": numpy.float32}]
    assert len({numpy.dtype(it["dtype"]) for it in calls(testing.for_all_dtypes())}) == 14
    assert len(calls(testing.for_dtypes_combination("fdi", "ab", full=True))) == 9
    some = {(it["a"], it["b"]) for it in calls(testing.for_dtypes_combination("fdib", "ab"))}
    assert len(some) == 12
    assert sum(a is b for a, b in some) == 4
    runs = calls(testing.for_contiguous_axes(), shape=(2, 3, 4), order="C")
    assert [it["axis"] for it in runs] == [(0, 1, 2), (1, 2), (2,)]


def test_a_loop_names_the_failing_value_and_skips_only_if_all_skip():
    def test(dtype):
        if dtype is numpy.complex64:
            pytest.skip()
        raise ValueError

    with pytest.raises(ValueError, match="complex128"):
        testing.for_complex_dtypes()(test)()
    with pytest.raises(pytest.skip.Exception):
        testing.for_dtypes("F")(test)()


@testing.parameterize({"shape": (2,)}, {"shape": (1, 3)})
@testing.parameterize(*testing.product({"order": "CF"}))
class TestUnderPytest:
    @testing.for_dtypes("f?F")
    @testing.numpy_cupy_array_equal()
    def test_fixtures_pass_through(self, xp, dtype, tmp_path):
        return testing.shaped_random(self.shape, xp, dtype, order=self.order)


def test_parameters_of_a_test_case_multiply():
    seen = []
    before = set(globals())

    @testing.parameterize({"a": 1}, {"a": 2})
    @testing.parameterize({"f": lambda: 10}, {"f": lambda: 20})
    class Case(unittest.TestCase):
        def test(self):
            seen.append(self.a + self.f())

    classes = [Case, *(globals().pop(name) for name in set(globals()) - before)]
    result = unittest.TestSuite(kind("test") for kind in classes).run(unittest.TestResult())
    assert result.wasSuccessful()
    assert sorted(seen) == [11, 12, 21, 22]


def test_samples():
    assert testing.shaped_arange((2, 2), dtype=bool).tolist() == [[False, True]] * 2
    assert testing.shaped_reverse_arange((2,), dtype="F").tolist() == [2 + 2j, 1 + 1j]
    assert testing.shaped_linspace(-2, 4, (3,), dtype="B").tolist() == [0, 2, 4]
    matrix = testing.generate_matrix((3, 2), dtype="F", singular_values=[5, 2]).get()
    numpy.testing.assert_allclose(numpy.linalg.svd(matrix, compute_uv=False), [5, 2], rtol=1e-5)


def test_fix_random_seeds_and_restores():
    @testing.fix_random()
    def draw():
        return random.random(), testing.generate_seed(), float(clarray.random.rand())

    state, on_device = random.getstate(), clarray.random.get_random_state()
    assert draw() == draw()
    assert random.getstate() == state
    assert clarray.random.get_random_state() is on_device


def test_requirements():
    assert testing.numpy_satisfies(">=2")
    assert not testing.installed("numpy", "numpy<2")
    assert testing.with_requires("no-such-package").args == (True,)
