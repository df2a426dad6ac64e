"""Functions that are short chains of ufuncs: windows, bits, phases, piecewise and vectorize."""

import math

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
from fusion_mode import fusion
from reference import assert_same, check, check_or_refuse
from samples import DEFAULT_FLOAT, counting
from samples import whole_numbers as numbers

INF, NAN = numpy.inf, numpy.nan


@pytest.fixture(autouse=True)
def fused():
    """A chain is then one compile."""
    with fusion("always"):
        yield


@pytest.mark.both_shapes
@pytest.mark.parametrize("name", ["bartlett", "blackman", "hamming", "hanning", "kaiser"])
def test_windows(name):
    for count in (-1, 0, 1, 2, 11):
        arguments = (count, 8.6) if name == "kaiser" else (count,)
        window = getattr(clarray, name)(*arguments).get()
        assert window.dtype == DEFAULT_FLOAT and window.tolist() == window[::-1].tolist()
        expected = getattr(numpy, name)(*arguments)
        assert_allclose(window, expected, 0, 32 * numpy.finfo(DEFAULT_FLOAT).eps)


def exhaustive(*case):
    return pytest.param(*case, marks=pytest.mark.exhaustive)


@pytest.mark.parametrize(
    ("shape", "axis", "bitorder"),
    [
        ((3, 7), None, "big"),
        exhaustive((11, 3), 0, "little"),
        exhaustive((3, 16), -1, "big"),
        exhaustive((), 0, "big"),
        ((0, 3), 1, "big"),
        ((3,), 1, "big"),
        ((3,), 0, "middle"),
    ],
    ids=str,
)
def test_packing_bits(shape, axis, bitorder):
    a = numbers(shape, "uint8") // 5 * 77
    check_or_refuse(lambda xp, a: xp.packbits(a, axis, bitorder), a)
    for count in (None, 3, -3, 200, -200):
        check_or_refuse(lambda xp, a, n=count: xp.unpackbits(a, axis, n, bitorder), a)


@pytest.mark.both_shapes
@pytest.mark.parametrize("bitorder", ["big", "little"])
def test_bits_in_whole_words_and_out_of_step_with_them(bitorder):
    def work(xp, a):
        views = a, a[8:], a[3:-5], a[::-2], a[:0], a[:-3], a.reshape(-1, 16), a.reshape(8, -1).T
        packed = [xp.packbits(view, -1, bitorder) for view in (*views, a.view(bool), a.view("i2"))]
        return *packed, *(xp.unpackbits(view, -1, None, bitorder) for view in views)

    every_byte = numpy.arange(256, dtype="uint8").repeat(2)
    check(work, every_byte * (numbers(512, "uint8") > 3))
    check(work, every_byte)


@pytest.mark.parametrize("name", ["packbits", "unpackbits"])
def test_floats_have_no_bits_to_pack(name):
    check_or_refuse(lambda xp, a: getattr(xp, name)(a), counting(3))


def test_unwrap_floats():
    phases = numpy.linspace([0, 0], [20, -30], 15, dtype="float32")
    wrapped = clarray.asarray(phases % numpy.float32(2 * math.pi))
    assert_allclose(clarray.unwrap(wrapped, axis=0).get(), phases, atol=1e-5)


@pytest.mark.exhaustive
@pytest.mark.parametrize("options", [{"period": 4}, {"period": 5, "discont": 4}])
def test_unwrap_integers(options):
    check(lambda xp, a: xp.unwrap(a, **options), numbers(40, "int64"))


def test_complex_numbers_round_and_lose_their_nans_by_parts():
    z = numpy.array([1.25 - 2.75j, complex(NAN, INF), complex(-INF, 3)], "complex64")
    check(lambda xp, z: xp.nan_to_num(z, nan=7), z)
    assert_allclose(clarray.asarray(z[:1]).round(1).get(), z[:1].round(1), 1e-6)


def test_nan_to_num_refuses_a_replacement_that_would_grow_the_result():
    check_or_refuse(lambda xp, a: xp.nan_to_num(a[0], nan=a), counting((2, 0)))


@pytest.mark.parametrize("tol", [100, 1000, 1e-3, 1e-9])
def test_real_if_close(tol):
    check(lambda xp, z: xp.real_if_close(z, tol), numpy.array([1 + 5e-5j, 2], "complex64"))


def test_array_equiv_isfortran_and_iscomplex():
    a = counting((1, 3)).repeat(2, 0)
    for other in (a[0], a[:, :1], a[0, :2]):
        check(lambda xp, a, b: xp.array_equiv(a, b), a, other)
    a = clarray.asarray(a)
    assert [clarray.isfortran(each) for each in (a, a.T, a[0])] == [False, True, False]
    assert clarray.iscomplex([1, 1j]).tolist() == [False, True]


@pytest.mark.parametrize("pieces", [[1, 2], [1, lambda x, k: x * k, 9], [1], [1, 2, 3, 4]], ids=len)
def test_piecewise(pieces):
    check_or_refuse(lambda xp, x: xp.piecewise(x, [x < 3, x % 2 == 1], pieces, k=10), counting(8))


def branching(x, y):
    x += 1
    if x > y or y == 2:
        return max(x, 3) - y, x
    for _ in range(2):
        y = numpy.square(y) if y < 4 else -y
    return y, x


@pytest.mark.exhaustive
def test_vectorize_follows_each_branch_and_leaves_its_arguments():
    x, y = clarray.asarray(counting((4, 1))), clarray.asarray(counting(6))
    expected = numpy.vectorize(branching, "ff")(x.get(), y.get())
    assert_same(clarray.vectorize(branching)(x, y=y), expected)
    assert_same(x, counting((4, 1)))


def test_vectorize_raises_nothing_for_a_branch_that_an_element_does_not_take():
    check(lambda xp, n: xp.vectorize(lambda n: 2**n if n >= 0 else n)(n), numpy.arange(-2, 3))


def test_vectorize_branches_on_the_truth_of_a_number():
    values = numpy.array([0, -0.0, NAN, 0.25, -INF], "float32")
    for a in (values, values[::-2], values[:0]):
        check(lambda xp, x: xp.vectorize(lambda x: 1 if x else 2, ["int8"])(x), a)


def test_vectorize_takes_otypes_and_excluded_arguments():
    def scale(x, factors):
        return x * factors[1]

    check(lambda xp, x: xp.vectorize(scale, ["int8"], excluded={1})(x, [0, 1.5]), counting(4))


def halve_until_small(x):
    while x > 1:
        x /= 2
    return x


@pytest.mark.parametrize("function", [halve_until_small, math.sin, len, lambda x: [x], range])
def test_vectorize_refuses_what_it_cannot_do_for_all_elements_at_once(function):
    with pytest.raises(TypeError):
        clarray.vectorize(function)(clarray.empty(0, "float32"))
