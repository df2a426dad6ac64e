"""Rows that are not whole vectors, and reductions over awkward shapes."""

import numpy
import pytest

import clarray
from fusion_mode import fusion
from layouts import Placed
from reference import assert_same, call, check_write
from samples import grid, whole_numbers

ROW_LENGTHS = (*range(1, 20), 31, 33, 63, 127, 255, 257, 1001, 4099)

# `a` has the output's shape, and `wide` has three more columns.
ROW_OPS = {
    "row": lambda xp, out, a, wide: xp.subtract(a, wide[0, 3:], out=out),
    "column": lambda xp, out, a, wide: xp.subtract(a, wide[:, :1], out=out),
    "outer": lambda xp, out, a, wide: xp.subtract(wide[:, 1:2], a[-1], out=out),
    "block": lambda xp, out, a, wide: xp.subtract(a, wide[:, 1:-2], out=out),
    "reversed": lambda xp, out, a, wide: xp.subtract(a, wide[:, :2:-1], out=out),
    "later rows": lambda xp, out, a, wide: xp.subtract(a[:-1], a[0], out=out[1:]),
    "into a block": lambda xp, out, a, wide: xp.subtract(a[:, 1:], a[:, :-1], out=out[:, 1:]),
    "in place": lambda xp, out, a, wide: xp.subtract(out, a[0], out=out),
    "chain": lambda xp, out, a, wide: xp.add((a - wide[:, :1]) * a[0], wide[-1, 3:], out=out),
}


def fractions(shape, dtype, seed):
    return numpy.random.default_rng(seed).uniform(-2, 2, shape).astype(dtype)


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    ("op", "dtype", "layout"),
    grid(
        ROW_OPS,
        ("float16", "float32"),
        ("contiguous", "offset"),
        default=lambda *case: (
            case
            in {
                ("row", "float16", "contiguous"),
                ("row", "float32", "offset"),
                ("column", "float32", "contiguous"),
                ("block", "float16", "offset"),
                ("into a block", "float32", "contiguous"),
            }
        ),
    ),
)
def test_rows_of_every_length(op, dtype, layout):
    """With 16 rows the total is whole vectors, though no row need be."""
    for length in ROW_LENGTHS:
        for rows in (2, 16, 67):
            out, a = (Placed(fractions((rows, length), dtype, seed), layout) for seed in (0, 1))
            with fusion("always"):
                check_write(ROW_OPS[op], out, a, fractions((rows, length + 3), dtype, 2))


@pytest.mark.parametrize(
    ("dtype", "kept"),
    grid(
        ("float16", "float32"),
        [(1,), (0, 1), (0, 3), (1, 3), (0, 2, 3)],
        default=lambda *case: case in {("float16", (1,)), ("float32", (0, 2, 3))},
    ),
    ids=str,
)
def test_broadcasts_over_images(dtype, kept):
    """One vector may span several rows, channels and images."""
    for shape in [(5, 3, 1, 3), (4, 3, 7, 7), (3, 2, 3, 1), (2, 5, 13, 19)]:
        small = [length if axis in kept else 1 for axis, length in enumerate(shape)]
        check_write(
            lambda xp, out, a, b: xp.subtract(a, b, out=out),
            Placed(numpy.zeros(shape, dtype), "contiguous"),
            fractions(shape, dtype, 0),
            fractions(small, dtype, 1),
        )


GEOMETRIES = {
    "tall": [((9001, columns), axis) for columns in (2, 5, 7, 17, 65) for axis in (0, 1)],
    "wide": [((rows, 9001), axis) for rows in (2, 5, 7, 17, 65) for axis in (0, 1)],
    "channels": [
        (shape, (0, 2, 3))
        for shape in [
            (33, 3, 31, 31),
            (5, 67, 7, 7),
            (257, 5, 1, 3),
            (2, 1031, 3, 3),
            (3, 2, 129, 131),
        ]
    ],
    "middle": [
        (shape, 1)
        for shape in [
            (3, 4099, 5),
            (1031, 3, 7),
            (7, 33, 1001),
            (65, 67, 3),
            (2, 9001, 2),
            (5, 2, 4099),
        ]
    ],
    "alternate": [((5, 33, 7, 65), (0, 2)), ((5, 33, 7, 65), (1, 3)), ((129, 3, 31, 3), (0, 2))],
}
DEFAULT_REDUCTIONS = {("sum", "float32", "contiguous", geometry) for geometry in GEOMETRIES}
DEFAULT_REDUCTIONS |= {("sum", "float16", "offset", "channels")}
DEFAULT_REDUCTIONS |= {("argmax", "float32", "contiguous", "middle")}


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    ("name", "dtype", "layout", "geometry"),
    grid(
        ("sum", "max", "argmax"),
        ("int8", "float16", "float32", "int64"),
        ("contiguous", "offset", "transposed", "reversed"),
        GEOMETRIES,
        default=lambda *case: case in DEFAULT_REDUCTIONS,
    ),
)
def test_reductions(name, dtype, layout, geometry):
    for shape, axis in GEOMETRIES[geometry]:
        values = whole_numbers(shape, dtype)
        if name != "sum":  # below zero, so that a padded lane would win; with ties
            values = numpy.random.default_rng(0).integers(-120, 0, shape).astype(dtype)
            values[(numpy.random.default_rng(1).random(shape) < 0.9)] = -121
        array = Placed(values, layout)
        # The reduced axes become one, last, since NumPy's argmax takes no more.
        axes = numpy.atleast_1d(axis)
        rows = numpy.moveaxis(values, axes, range(-len(axes), 0))
        rows = rows.reshape(*rows.shape[: -len(axes)], -1)
        expected = getattr(rows, name)(-1)
        if name == "sum":
            expected = rows.sum(-1, "int64").astype(expected.dtype)
        out = Placed(numpy.zeros_like(expected), "contiguous")
        getattr(array.device, name)(axis=axis, out=out.device)
        numpy.testing.assert_array_equal(out.read(), expected, f"{shape}, axis={axis}")


@pytest.mark.parametrize(
    ("dtype", "geometry"),
    grid(("float16", "float32"), GEOMETRIES, default=lambda *case: case == ("float32", "channels")),
)
def test_reduction_of_a_chain_that_is_also_kept(dtype, geometry):
    def centre_and_sum(xp, a, centre, axis):
        kept = a - centre
        return kept, (kept * a).sum(axis, "float32")

    for shape, axis in GEOMETRIES[geometry]:
        values = whole_numbers(shape, dtype)
        centre = whole_numbers(values.sum(axis, keepdims=True).shape, dtype, 1)
        with fusion("always"):
            actual = call(clarray, centre_and_sum, (values, centre, axis))
        assert_same(actual, centre_and_sum(numpy, values, centre, axis))
