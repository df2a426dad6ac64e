"""The functions of `linalg` that are built on the factorisations and products."""

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
from clarray import linalg
from fusion_mode import fusion
from matrices import DTYPES, normal, square, wide
from reference import assert_same, call, check, check_or_refuse
from samples import grid, whole_numbers

each_dtype = pytest.mark.parametrize("dtype", grid(DTYPES, default=lambda d: d == "float32"))


@pytest.fixture(autouse=True)
def share_kernels():
    with fusion("off"):
        yield


def compare(name, *operands, **options):
    """The operands are well conditioned."""

    def function(xp, *arrays):
        result = getattr(xp.linalg, name)(*arrays, **options)
        return result if isinstance(result, tuple) else [result]

    results = (call(xp, function, operands) for xp in (clarray, numpy))
    for actual, expected in zip(*results, strict=True):
        bound = 300 * numpy.finfo(operands[0].dtype).eps
        assert_allclose(actual.get(), expected, rtol=bound, atol=bound, strict=True)


@each_dtype
@pytest.mark.parametrize("shape", [(5, 3), (3, 5), (3, 0), (0, 3)], ids=str)
def test_pinv_lstsq_and_rank(shape, dtype):
    a, b = normal((2, *shape), dtype), normal((shape[0], 2), dtype) + 1
    compare("pinv", a)
    compare("pinv", a, rcond=[0.01, 0.7])
    compare("lstsq", a[0], b)
    compare("lstsq", a[0], b[:, 0], rcond=0.7)
    if a.size > 0:
        for options in ({}, {"tol": 1.5}, {"rtol": [0.01, 0.7]}):
            compare("matrix_rank", a, **options)


@each_dtype
def test_rounding_errors_do_not_count_as_singular_values(dtype):
    a = numpy.ones((5, 3), dtype)
    compare("pinv", a)
    compare("pinv", a, rtol=None)
    compare("lstsq", a, a[:, 0])
    compare("matrix_rank", a)
    check(lambda xp, a: xp.linalg.matrix_rank(a), a[0])


def test_rounding_errors_grow_with_the_matrix():
    inverse = linalg.pinv(clarray.ones((333, 100), "float32"))
    assert_allclose(inverse.get(), 1 / 33300, rtol=1e-4)


def test_many_rows_of_float32_do_not_hide_a_small_column():
    a = normal((100_000, 3)) * numpy.float32([1, 1, 1e-3])
    x, _, rank, _ = linalg.lstsq(*map(clarray.asarray, (a, a @ numpy.float32([1, 2, 3000]))))
    assert int(rank) == 3
    assert_allclose(x.get(), [1, 2, 3000], rtol=1e-3)


def test_a_matrix_with_nan_has_no_rank():
    a = clarray.asarray([[1, numpy.nan], [0, 1]], "float32")
    with pytest.raises(linalg.LinAlgError, match="NaN"):
        linalg.matrix_rank(a)


@pytest.mark.parametrize("dtype", grid(DTYPES, default=lambda dtype: dtype == "complex64"))
def test_hermitian_reads_the_lower_triangle(dtype):
    a = square((3,), dtype)
    a += 4 * numpy.eye(3, dtype=dtype)
    compare("svd", a, compute_uv=False, hermitian=True)
    compare("pinv", a, hermitian=True)


@each_dtype
@pytest.mark.parametrize(
    "p", grid([None, -2, 1, -1, numpy.inf, "fro", "nuc"], default=(None, -1).__contains__)
)
def test_cond(p, dtype):
    a = square((3, 3), dtype) + 4 * numpy.eye(3, dtype=dtype)
    compare("cond", a, p=p)
    a[1], a[2, 0, 0] = 0, numpy.nan
    regular, singular, undefined = linalg.cond(clarray.asarray(a), p).get()
    assert numpy.isfinite(regular)
    assert singular == numpy.inf
    assert numpy.isnan(undefined)


@pytest.mark.parametrize("dtype", DTYPES[::2])
def test_eig_is_always_complex(dtype):
    for a in square((2, 4), dtype), numpy.eye(2, dtype=dtype), numpy.empty((0, 3, 3), dtype):
        values, vectors = linalg.eig(clarray.asarray(a))
        assert values.dtype == vectors.dtype == "complex64"
        assert_allclose(a @ wide(vectors), wide(vectors) * wide(values)[..., None, :], atol=1e-5)
        assert_allclose(numpy.linalg.norm(vectors.get(), axis=-2), 1, atol=1e-6)
        assert_allclose(linalg.eigvals(clarray.asarray(a)).get(), values.get(), strict=True)


def test_tensorinv_and_tensorsolve():
    a = (square((6,)) + 5 * numpy.eye(6, dtype="float32")).reshape(2, 3, 6)
    compare("tensorinv", a)
    compare("tensorsolve", a.transpose(2, 0, 1), normal((2, 3)), axes=(0,))


@pytest.mark.parametrize("n", [0, 1, 2, 6, -3])
def test_matrix_power(n):
    compare("matrix_power", square((2, 3)) / 8 + numpy.eye(3, dtype="float32"), n=n)


@pytest.mark.parametrize(
    "shapes", [[(2, 3), (3,)], [(3,), (3, 4), (4,)], [(9, 2), (2, 9), (9, 3), (3, 5)]], ids=str
)
def test_multi_dot(shapes):
    check(lambda xp, *arrays: xp.linalg.multi_dot(arrays), *map(whole_numbers, shapes, 4 * "f"))


def test_multi_dot_takes_the_cheapest_order():
    """From the left, the first product would not fit in memory."""
    column = clarray.ones((2**20, 1), "float32")
    out = clarray.empty_like(column)
    assert linalg.multi_dot([column, column.T, column], out=out) is out
    assert_same(out, numpy.full(out.shape, 2**20, "float32"))


def test_the_forms_for_the_last_axes():
    a = normal((2, 3, 4))
    compare("diagonal", a, offset=1)
    compare("trace", a, offset=-1)
    compare("matrix_transpose", a)
    compare("outer", a[0, 0], a[1, 1])
    compare("matrix_norm", a, keepdims=True)


@pytest.mark.parametrize(
    ("axis", "order"),
    grid(
        [None, (0, 2), (), 1],
        [2, numpy.inf, -numpy.inf, 0, 1, 3],
        default=lambda _, order: order == 2,
    ),
    ids=str,
)
def test_vector_norm(axis, order):
    compare("vector_norm", normal((2, 3, 4)), axis=axis, ord=order, keepdims=axis is None)


@pytest.mark.parametrize(
    ("name", "shapes", "options"),
    [
        ("lstsq", [(3, 2), (2,)], {}),
        ("lstsq", [(2, 2, 2), (2,)], {}),
        ("pinv", [(3,)], {}),
        ("pinv", [(2, 2)], {"rcond": 0.1, "rtol": 0.1}),
        ("matrix_rank", [(2, 2)], {"tol": 0.1, "rtol": 0.1}),
        ("cond", [(0, 0)], {}),
        ("cond", [(2, 3)], {"p": 1}),
        ("eig", [(2, 3)], {}),
        ("matrix_power", [(2, 3)], {"n": 2}),
        ("matrix_power", [(2, 2)], {"n": 0.5}),
        ("tensorinv", [(2, 3, 4)], {}),
        ("tensorinv", [(2, 2)], {"ind": 0}),
        ("tensorsolve", [(2, 3), (2,)], {}),
        ("outer", [(2, 2), (2,)], {}),
    ],
    ids=str,
)
def test_bad_arguments(name, shapes, options):
    arrays = [numpy.ones(shape, "float32") for shape in shapes]
    check_or_refuse(lambda xp, *arrays: getattr(xp.linalg, name)(*arrays, **options), *arrays)


def test_host_arrays_are_refused():
    for name in ("eig", "pinv", "qr", "matrix_rank", "vector_norm"):
        with pytest.raises(TypeError, match="asarray"):
            getattr(linalg, name)(numpy.eye(2))
