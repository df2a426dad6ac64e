"""Copies and ops whose operands disagree on the fastest axis, around the edges of tiles."""

import itertools

import numpy
import pytest

from fusion_mode import fusion
from layouts import WRITEABLE_LAYOUTS, Placed
from reference import check, check_write
from samples import STORED_DTYPES, counting, grid

SIDES = (1, 3, 5, 31, 33, 64, 65, 130, 1000)
MATRICES = list(itertools.product(SIDES, repeat=2))
RAGGED = [(3, 1001), (1001, 3), (33, 65), (131, 31)]
WIDTHS = ("uint8", "float16", "float32", "int64")


def noise(shape, dtype, seed=0):
    """Neighbours differ, and so do an integer's bytes. Floats are inexact, but ordinary."""
    random, dtype = numpy.random.default_rng(seed), numpy.dtype(dtype)
    if dtype.kind in "iu":
        limits = numpy.iinfo(dtype)
        return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    return (
        random.uniform(1, 2, shape).astype(dtype)
        if dtype.kind == "f"
        else random.random(shape) < 0.5
    )


def blank(shape, dtype, layout="contiguous"):
    return Placed(numpy.zeros(shape, dtype), layout)


def copy_transposed(xp, out, a):
    xp.copyto(out, a.T, casting="unsafe")


@pytest.mark.both_shapes
@pytest.mark.parametrize("dtype", grid(STORED_DTYPES, default=lambda dtype: dtype in WIDTHS))
def test_copy(dtype):
    for shape in MATRICES:
        check_write(copy_transposed, blank(shape[::-1], dtype), noise(shape, dtype))


@pytest.mark.parametrize(
    ("dtype", "layout", "out_layout"),
    grid(
        WIDTHS,
        ("contiguous", "offset", "stepped", "reversed", "broadcast"),
        WRITEABLE_LAYOUTS,
        default=lambda *case: (
            case
            in {
                ("float16", "offset", "offset"),
                ("float32", "reversed", "stepped"),
                ("float32", "stepped", "reversed"),
            }
        ),
    ),
)
def test_copy_between_views(dtype, layout, out_layout):
    for shape in RAGGED:
        out = blank(shape[::-1], dtype, out_layout)
        check_write(copy_transposed, out, Placed(noise(shape, dtype), layout))


@pytest.mark.both_shapes
@pytest.mark.parametrize("dtype", grid(WIDTHS, default=lambda dtype: dtype == "float32"))
def test_copy_between_blocks_of_larger_matrices(dtype):
    """A tile that overhangs the block would land on its neighbours."""

    def copy_block(xp, out, a, rows, columns, step):
        block = a[2 : 2 + columns, 1 : 1 + rows][::step]
        out[3 : 3 + rows, 5 : 5 + columns] = block.T

    for rows, columns, step in itertools.product((5, 33, 64), (31, 64, 65), (1, -1)):
        check_write(
            copy_block, blank((99, 101), dtype), noise((70, 67), dtype), rows, columns, step
        )


@pytest.mark.both_shapes
@pytest.mark.parametrize(
    ("dtype", "axes"),
    grid(
        WIDTHS,
        [*itertools.permutations(range(3)), *itertools.permutations(range(4))],
        default=lambda dtype, axes: (
            dtype == "float32" and axes in {(0, 2, 1), (2, 1, 0), (0, 2, 3, 1), (3, 2, 1, 0)}
        ),
    ),
    ids=str,
)
def test_batches_and_permutations(dtype, axes):
    shapes = [(3, 33, 65), (65, 3, 31), (1001, 3, 5), (2, 64, 64)]
    if len(axes) == 4:
        shapes = [(2, 3, 33, 31), (33, 5, 3, 65), (3, 65, 7, 5)]
    for shape in shapes:
        out = blank(tuple(shape[axis] for axis in axes), dtype)
        check_write(lambda xp, out, a: xp.copyto(out, a.transpose(axes)), out, noise(shape, dtype))


@pytest.mark.parametrize(
    ("source", "dtype"),
    grid(
        WIDTHS, WIDTHS, default=lambda *case: case in {("uint8", "float32"), ("float32", "float16")}
    ),
)
def test_cast(source, dtype):
    for shape in RAGGED:
        values = noise(shape, "uint8").astype(source)
        check_write(copy_transposed, blank(shape[::-1], dtype), values)


# `a` and `b` have the output's shape, and `s` and `t` that of its transpose.
MIXTURES = {
    "one": lambda xp, out, a, b, s, t: xp.subtract(a, t.T, out=out),
    "both": lambda xp, out, a, b, s, t: xp.subtract(s.T, t.T, out=out),
    "output": lambda xp, out, a, b, s, t: xp.subtract(s, t, out=out.T),
    "in place": lambda xp, out, a, b, s, t: xp.subtract(out, t.T, out=out),
    "row and column": lambda xp, out, a, b, s, t: xp.subtract(t.T * a[0], b[:, :1], out=out),
    "chain": lambda xp, out, a, b, s, t: xp.add((a - t.T) * s.T, b, out=out),
    "of a temporary": lambda xp, out, a, b, s, t: xp.subtract((s * t).T, a, out=out),
    "mask": lambda xp, out, a, b, s, t: xp.copyto(out, xp.where((s < t).T, a, t.T)),
}


@pytest.mark.parametrize(
    ("mixture", "dtype"),
    grid(
        MIXTURES,
        WIDTHS,
        default=lambda mixture, dtype: (
            (dtype == "float32" and mixture != "mask") or (mixture, dtype) == ("one", "float16")
        ),
    ),
)
def test_transposed_and_plain_operands(mixture, dtype):
    for shape in RAGGED:
        shapes = (shape, shape, shape[::-1], shape[::-1])
        operands = [noise(size, dtype, seed) for seed, size in enumerate(shapes)]
        with fusion("always"):
            check_write(MIXTURES[mixture], Placed(noise(shape, dtype, 9), "contiguous"), *operands)


def test_a_matrix_meets_its_own_transpose():
    for side in (3, 33, 65, 131):
        values = counting((side, side))
        check(lambda xp, a: a - a.T, values)
        check_write(copy_transposed, *[Placed(values, "contiguous")] * 2)
        check_write(lambda xp, a: xp.subtract(a, a.T, out=a), Placed(values, "contiguous"))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_copy_keeps_every_bit(dtype):
    """NaN payloads and subnormals included, which a tile of floats might not."""
    bits = noise((65, 131), f"u{numpy.dtype(dtype).itemsize}")
    check(lambda xp, a: a.view(dtype).T.copy().view(a.dtype), bits)
