"""`pad`, in each of NumPy's modes."""

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
from fusion_mode import fusion
from layouts import LAYOUTS, Placed
from reference import check, check_or_refuse
from samples import DTYPES, counting, grid, whole_numbers

MOVING = ("constant", "edge", "reflect", "symmetric", "wrap")
MODES = (*MOVING, "linear_ramp", "maximum", "minimum", "mean", "median")


def pad(xp, a, widths, mode="constant", options=None):
    return xp.pad(a, widths, mode, **options or {})


@pytest.mark.parametrize(
    ("mode", "shape"),
    grid(MOVING, [(3, 4), (1, 2), (300, 400)], default=lambda m, s: s[0] < 9 or m == "reflect"),
    ids=str,
)
def test_modes_that_move_elements(mode, shape):
    """Some widths are several times the array's length."""
    for widths in (0, 1, [(2, 0), (13, 9)]):
        check(pad, counting(shape), widths, mode)


@pytest.mark.parametrize("mode", grid(["reflect", "symmetric"], default=lambda m: m == "reflect"))
@fusion("always")
def test_odd_reflections(mode):
    for shape, widths in (((7,), (3, 30)), ((1,), 2), ((2,), (9, 0))):
        check(pad, whole_numbers(shape, "float32"), widths, mode, {"reflect_type": "odd"})


@pytest.mark.parametrize("widths", [2, (1, 0), [(1, 2), (0, 3)], [[1], [2]], -1, 1.5, (1, 2, 3)])
@pytest.mark.parametrize("values", [0, 2.5, (1, 2), [(1, 2), (3, 4)]])
def test_forms_of_the_arguments(widths, values):
    check_or_refuse(pad, counting((3, 4)), widths, "constant", {"constant_values": values})


@pytest.mark.parametrize("value", [numpy.nan, numpy.inf, 1e30, -2.7, 2**32 + 5])
def test_constants_that_an_integer_cannot_hold(value):
    check_or_refuse(pad, counting((3, 4), "int32"), 1, "constant", {"constant_values": value})


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("linear_ramp", {"end_values": (8, -4)}),
        ("maximum", {"stat_length": (2, 99)}),
        ("median", {}),
    ],
)
@fusion("always")
def test_modes_that_compute(mode, options):
    check(pad, whole_numbers(6, "float32"), (4, 2), mode, options)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("mode", MODES)
def test_dtypes(mode, dtype):
    check(pad, whole_numbers((4, 2), dtype), [(2, 1), (0, 4)], mode)


@pytest.mark.exhaustive
def test_complex_numbers():
    values = whole_numbers((2, 3), "complex64")
    check(pad, values, 2, "reflect")
    for constants in (1j, (1 + 2j, 1 + 3j)):
        check(pad, values, 2, "constant", {"constant_values": constants})


@pytest.mark.parametrize("layout", grid(LAYOUTS, default=lambda layout: layout == "reversed"))
def test_layouts(layout):
    check(pad, Placed(counting((3, 4)), layout), 5, "reflect")


@pytest.mark.exhaustive
def test_several_axes():
    values = whole_numbers((2, 3, 1, 5), "float32")
    widths = [(0, 0), (3, 1), (1, 1), (0, 7)]
    for mode in MODES:
        actual = clarray.pad(clarray.asarray(values), widths, mode).get()
        assert_allclose(actual, numpy.pad(values, widths, mode), atol=1e-5)
    check(pad, values, widths, "symmetric", {"reflect_type": "odd"})


@pytest.mark.parametrize("mode", ["constant", "wrap"])
def test_empty_and_0_d_arrays(mode):
    for widths in (1, [(0, 0), (1, 1)]):
        check_or_refuse(pad, counting((0, 2)), widths, mode)
    check(pad, counting(()), 1, mode)


def test_an_empty_border_and_a_function():
    def fill(line, widths, axis, options):
        line[: widths[0]] = options["first"] + axis

    check(lambda xp, a: xp.pad(a, 2, "empty")[2:-2, 2:-2], counting((2, 3)))
    check(pad, counting((2, 3)), (1, 2), fill, {"first": 7})


@pytest.mark.parametrize(
    ("mode", "options", "words"),
    [
        ("mirror", {}, "mirror"),
        ("edge", {"constant_values": 1}, "constant_values"),
        ("reflect", {"reflect_type": "both"}, "both"),
        ("mean", {"stat_length": -1}, "-1"),
    ],
)
def test_bad_input(mode, options, words):
    with pytest.raises(ValueError, match=f"pad.*{words}"):
        pad(clarray, clarray.asarray(counting(3)), 1, mode, options)
