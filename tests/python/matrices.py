"""Matrices for the tests of `linalg`, and bounds in units of a dtype's precision."""

import numpy
import pytest

import clarray
from samples import COMPLEX, FLOATS, grid

DTYPES = (*FLOATS[1:], *COMPLEX)


def each_case(usual, *others, complex_too=1):
    """By default float32 takes the usual shapes, and complex64 that many of them."""

    def is_default(shape, dtype):
        return shape in {"float32": usual, "complex64": usual[:complex_too]}.get(dtype, ())

    cases = grid([*usual, *others], DTYPES, default=is_default)
    return pytest.mark.parametrize(("shape", "dtype"), cases, ids=str)


def normal(shape, dtype="float32"):
    generator = numpy.random.default_rng(0)
    values = generator.standard_normal(shape)
    if dtype in COMPLEX:
        values = values + 1j * generator.standard_normal(shape)
    return values.astype(dtype)


def square(shape, dtype="float32"):
    return normal((*shape, shape[-1]), dtype)


def wide(array, least="float64"):
    array = array.get() if isinstance(array, clarray.ndarray) else array
    return array.astype(numpy.promote_types(array.dtype, least))


def adjoint(array):
    return wide(array).conj().mT


def size_of(matrices):
    return numpy.linalg.norm(wide(matrices), axis=(-2, -1))


def assert_small(residual, scale, dtype):
    """Rounding errors add up as a random walk does."""
    bound = 8 * numpy.finfo(dtype).eps * max(residual.shape[-2:]) ** 0.5
    assert (size_of(residual) <= bound * scale).all(), (size_of(residual) / scale / bound).max()


def assert_solves(a, x, b):
    assert x.dtype == a.dtype
    assert_small(wide(a) @ wide(x) - b, size_of(a) * size_of(x) / 4, a.dtype)


def assert_orthonormal(columns):
    count = columns.shape[-1]
    # In float64, the check's own sum of thousands of equal terms would be the largest error.
    exact = wide(columns, "longdouble" if columns.shape[-2] > 1000 else "float64")
    assert_small(adjoint(exact) @ exact - numpy.eye(count), count**0.5, columns.dtype)


def hard_matrices(rows, columns, dtype):
    """Random, zero, of rank one and two, with equal or graded singular values, tiny and huge."""
    a, k = normal((rows, columns), numpy.promote_types(dtype, "float64").name), min(rows, columns)
    u, _, vh = numpy.linalg.svd(a, full_matrices=False)
    graded = u * numpy.logspace(0, -12, k) @ vh
    kinds = [a, a * 0, a * 0 + 1, u[:, :2] @ vh[:2], u @ vh, graded, a * 1e-25, a * 1e25]
    return numpy.array([*kinds, numpy.eye(rows, columns, 1), numpy.eye(rows, columns)[::-1]], dtype)
