"""Affine grids and bilinear sampling, against Chainer's NumPy path in float64."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from chainer_runs import F, assert_near_float64, assert_same_bits, chainer, noise
from clarray import nn
from layouts import Placed
from samples import FLOATS

DTYPES = [pytest.param(d, marks=[] if d == "float32" else pytest.mark.exhaustive) for d in FLOATS]


def reference(function, inputs, gy):
    variables = [chainer.Variable(array.astype("float64")) for array in inputs]
    y = function(*variables)
    gradients = chainer.grad([y], variables, [chainer.Variable(gy.astype("float64"))])
    return [variable.array for variable in (y, *gradients)]


def sample_on_host(x, grid, gy):
    def sample(x, grid):
        return F.spatial_transformer_sampler(x, F.transpose(grid, (0, 3, 1, 2)))

    return reference(sample, (x, grid), gy)


def sample(*arrays, place=clarray.asarray):
    x, grid, gy = map(place, arrays)
    return [nn.grid_sample(x, grid), *nn.grid_sample_gradient(x, grid, gy)]


def inputs(dtype="float32", images=(2, 3, 5, 7), size=(4, 6)):
    """Some of the points lie beyond the images."""
    grid = noise(1, (images[0], *size, 2), dtype)
    return noise(0, images, dtype), grid, noise(2, images[:2] + size, dtype)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("size", [(4, 7), (1, 3)])
def test_affine_grid(size, dtype):
    def make(theta):
        return F.transpose(F.spatial_transformer_grid(theta, size), (0, 2, 3, 1))

    theta, ggrid = noise(0, (3, 2, 3), dtype), noise(1, (3, *size, 2), dtype)
    grid = nn.affine_grid(Placed(theta, "transposed").device, size)
    gtheta = nn.affine_grid_gradient(clarray.asarray(ggrid))
    assert_near_float64([grid, gtheta], reference(make, [theta], ggrid), dtype)


@pytest.mark.both_shapes
@pytest.mark.parametrize("dtype", DTYPES)
def test_samples_and_their_gradients(dtype):
    arrays = inputs(dtype)
    assert_near_float64(sample(*arrays), sample_on_host(*arrays), dtype)


@pytest.mark.exhaustive
@pytest.mark.parametrize("images", [(1, 1, 1, 1), (2, 1, 1, 9), (3, 300, 4, 4), (2, 3, 70, 90)])
@pytest.mark.parametrize("layout", ["contiguous", "transposed", "stepped", "reversed"])
def test_other_shapes_and_strides(images, layout):
    arrays = inputs(images=images, size=(13, 11))
    actual = sample(*arrays, place=lambda a: Placed(a, layout).device)
    assert_near_float64(actual, sample_on_host(*arrays), "float32")


def test_points_on_pixels_and_on_the_border():
    x, grid, gy = inputs(images=(2, 3, 5, 5))
    grid = numpy.round(grid * 2) / 2
    assert (abs(grid) == 1.5).any()
    assert_near_float64(sample(x, grid, gy), sample_on_host(x, grid, gy), "float32")


@pytest.mark.parametrize("dtype", DTYPES)
def test_many_points_on_a_few_pixels(dtype):
    x, grid, gy = inputs(dtype, size=(200, 300))
    grid = (grid / 20).astype(dtype)
    first = sample(x, grid, gy)
    assert_near_float64(first[1:2], sample_on_host(x, grid, gy)[1:2], dtype)
    assert_same_bits(first, sample(x, grid, gy))
    assert_same_bits(first[1:2], sample(x, grid[:, ::-1].copy(), gy[:, :, ::-1].copy())[1:2])


def test_each_pixel_keeps_its_own_precision():
    x, _, _ = inputs(images=(2, 3, 5, 9))
    grid = numpy.stack(numpy.meshgrid(numpy.linspace(-1, 1, 9), numpy.linspace(-1, 1, 5)), -1)
    gy = x * numpy.logspace(-30, 37, 45, dtype="float32").reshape(5, 9)
    assert_array_equal(sample(x, numpy.stack([grid, grid]).astype("float32"), gy)[1].get(), gy)


def test_gradients_that_are_not_finite_reach_only_their_pixels():
    x, grid, gy = inputs()
    grid[0, 0, :2], grid[0, 1, 0] = (0.1, 0.1), (-0.9, -0.9)
    gy[0, :, 0, :2] = [[numpy.inf, 1], [numpy.inf, -numpy.inf], [numpy.nan, 1]]
    gy[0, 0, 1, 0] = -numpy.inf
    with numpy.errstate(invalid="ignore"):
        expected = sample_on_host(x, grid, gy)[1]
    assert_allclose(sample(x, grid, gy)[1].get(), expected, atol=1e-5)


def test_places_that_are_not_finite():
    x, grid, gy = inputs()
    grid[0, 0, :4] = [[numpy.nan, 0], [numpy.inf, 0], [0, -numpy.inf], [1e30, 1e30]]
    y, gx, ggrid = (array.get() for array in sample(x, grid, gy))
    assert_array_equal(y[0, :, 0, :4], [[numpy.nan, 0, 0, 0]] * 3)
    assert_array_equal(ggrid[0, 0, :4], [[numpy.nan] * 2] + [[0, 0]] * 3)
    assert numpy.isfinite(gx).all()


@pytest.mark.exhaustive
@pytest.mark.parametrize("limit", [0, 900, 1300])
def test_a_small_workspace_changes_no_bit(limit):
    expected = sample(*inputs())
    nn.set_workspace_limit(limit)
    try:
        assert_same_bits(sample(*inputs()), expected)
    finally:
        nn.set_workspace_limit(None)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("images", "size"),
    [
        ((0, 3, 5, 7), (4, 6)),
        ((2, 0, 5, 7), (4, 6)),
        ((2, 3, 0, 7), (4, 6)),
        ((2, 3, 5, 7), (0, 6)),
    ],
)
def test_empty_arrays(images, size):
    x, grid, gy = inputs(images=images, size=size)
    for actual, like in zip(sample(x, grid, gy), (gy, x, grid), strict=True):
        assert_array_equal(actual.get(), numpy.zeros_like(like), strict=True)


@pytest.mark.parametrize(
    ("name", "shapes", "message"),
    [
        (
            "affine_grid_gradient",
            [(2, 2, 4, 6)],
            r"ggrid must have shape \(batch, rows, columns, 2",
        ),
        ("grid_sample", [(3, 5, 7), (2, 4, 6, 2)], r"x must have shape .* not \(3, 5, 7\)"),
        ("grid_sample", [(2, 3, 5, 7), (2, 2, 4, 6)], r"grid must have shape .* not \(2, 2, 4, 6"),
        ("grid_sample", [(2, 3, 5, 7), (1, 4, 6, 2)], r"grid must have shape \(2, 4, 6, 2\)"),
        ("grid_sample_gradient", [(2, 3, 5, 7), (2, 4, 6, 2), (2, 3, 5, 7)], "gy must have shape"),
    ],
)
def test_bad_shapes(name, shapes, message):
    with pytest.raises(ValueError, match=f"^{name}: {message}"):
        getattr(nn, name)(*(clarray.zeros(shape, "float32") for shape in shapes))


def test_bad_theta_size_and_dtypes():
    theta, x = clarray.zeros((1, 2, 3), "float32"), clarray.zeros((1, 2, 2, 2), "float32")
    with pytest.raises(ValueError, match=r"\(batch, 2, 3\), not \(2, 3\)"):
        nn.affine_grid(theta[0], (2, 2))
    for size in (4, (2, -1)):
        with pytest.raises(ValueError, match=r"the size must be \(rows, columns\)"):
            nn.affine_grid(theta, size)
    with pytest.raises(TypeError, match="grid must be float32, not float16"):
        nn.grid_sample(x, x.astype("float16"))
    with pytest.raises(TypeError, match="not int32"):
        nn.grid_sample(x.astype("int32"), x)
