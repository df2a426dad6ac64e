"""concatenate and stack, where parts share a launch."""

import numpy
import pytest

import clarray
from fusion_mode import fusion
from layouts import LAYOUTS, Placed
from reference import assert_same, check, check_write
from samples import counting, grid


def parts(count, axis, dtype="float32", layouts=("contiguous",)):
    """Of unlike lengths, some of them empty, and with no element twice in a row."""
    shapes = [[3, 2, 5] for _ in range(count)]
    for n, shape in enumerate(shapes):
        shape[axis] = (n + 1) % 5
    return [
        Placed((counting(shape, "int64") + 7 * n).astype(dtype), layouts[n % len(layouts)])
        for n, shape in enumerate(shapes)
    ]


@pytest.mark.parametrize(
    ("dtype", "count"),
    grid(
        ("float32", "int8", "float16", "float64", "complex64", "complex128"),
        (2, 3, 6, 21, 100),
        default=lambda dtype, count: dtype == "float32" and count in (3, 21),
    ),
)
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_many_parts(axis, dtype, count):
    check(lambda xp, *arrays: xp.concatenate(arrays, axis), *parts(count, axis, dtype))


@pytest.mark.parametrize(("axis",), grid((0, 1, 2), default=lambda axis: axis == 2))
def test_parts_of_any_layout_into_a_strided_output(axis):
    arrays = parts(14, axis, layouts=LAYOUTS)
    shape = numpy.concatenate([part.host for part in arrays], axis).shape
    out = Placed(numpy.zeros(shape, "float32"), "stepped")
    check_write(lambda xp, out, *arrays: xp.concatenate(arrays, axis, out), out, *arrays)


def test_large_parts_and_other_dtypes_interrupt_a_run():
    small, large, other = counting(3), counting(1 << 20), counting(2, "int8")
    check(lambda xp, a, b, c: xp.concatenate([a, a, a, b, a, a, a, c, a]), small, large, other)
    check(lambda xp, a: xp.stack([a, a + 1, a + 2], -1), large)


def test_the_output_may_hold_the_parts():
    """NumPy would read rows that it has already overwritten."""
    a = clarray.asarray(counting((4, 5)))
    clarray.concatenate([a[n : n + 1] for n in (3, 2, 1, 0)], out=a)
    assert_same(a, counting((4, 5))[::-1])


def test_small_parts_share_launches():
    arrays = [clarray.asarray(counting((4, 3)))] * 64
    with fusion("off"), clarray.profile() as profile:
        clarray.concatenate(arrays, 1)
    assert len(profile.launches) <= 4


def test_dropping_imaginary_parts_warns():
    a = clarray.empty(0, "complex64")
    with pytest.warns(numpy.exceptions.ComplexWarning):
        clarray.concatenate([a, a], dtype="float32", casting="unsafe")
    with pytest.warns(numpy.exceptions.ComplexWarning):
        clarray.copyto(a.real, a, "unsafe")
