"""Linear algebra. A factorisation is judged by its residual, in units of its dtype's precision."""

from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import scipy.linalg
from numpy.testing import assert_allclose

import clarray
from clarray import cupyx, linalg
from clarray.cupyx.scipy.linalg import solve_triangular
from layouts import LAYOUTS, Placed
from matrices import (
    DTYPES,
    adjoint,
    assert_orthonormal,
    assert_small,
    assert_solves,
    each_case,
    hard_matrices,
    normal,
    size_of,
    square,
    wide,
)
from reference import assert_same, check, check_or_refuse, device_dtype, quietly
from samples import grid

each_stack = each_case([(2, 37, 3), (2, 80)], (1,), (32,), (700, 9), (64,), (256,), (1100,))


@each_stack
def test_inverse_and_determinant(shape, dtype):
    a = square(shape, dtype)
    assert_solves(a, linalg.inv(clarray.asarray(a)), numpy.eye(shape[-1]))
    sign, logarithm = numpy.linalg.slogdet(wide(a))
    result = linalg.slogdet(clarray.asarray(a))
    bound = 4 * numpy.finfo(dtype).eps * (numpy.linalg.cond(wide(a)) + abs(logarithm))
    assert (result.sign.dtype, result.logabsdet.dtype) == (dtype, a.real.dtype)
    assert (abs(result.sign.get() - sign) <= (bound if numpy.iscomplexobj(a) else 0)).all()
    assert (abs(result.logabsdet.get() - logarithm) <= bound).all()
    if shape[-1] < 40:
        assert (
            abs(linalg.det(clarray.asarray(a)).get() / numpy.exp(logarithm) - sign) < bound
        ).all()


def test_a_determinant_overflows_only_if_it_must():
    a = numpy.diag(numpy.array([2.0**100, 2.0**100, 2.0**-100, 2.0**-90], "float32"))
    assert_same(linalg.det(clarray.asarray(a[::-1])), numpy.float32(1024))
    assert_same(linalg.det(clarray.asarray(a[:2, :2])), numpy.float32("inf"))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((4,), (4,)),
        ((3, 4), (4,)),
        ((4,), (3, 4, 2)),
        ((2, 1, 4), (3, 4, 5)),
        pytest.param((3, 1, 4), (2, 3, 2, 4, 5), marks=pytest.mark.exhaustive),
    ],
)
def test_solve_broadcasts(left, right):
    a, b = square(left), normal(right)
    x = linalg.solve(clarray.asarray(a), clarray.asarray(b))
    assert x.shape == numpy.linalg.solve(a, b).shape
    assert_solves(a, *((x[..., None], b[:, None]) if b.ndim == 1 else (x, b)))


def test_solve_does_not_copy_a_matrix_that_broadcasts():
    a, b = clarray.asarray(square((2, 1, 32))), clarray.ones((500, 32, 1), "float32")
    pool = clarray.get_default_memory_pool()
    clarray.flush()
    pool.free_all_blocks()
    before = pool.total_bytes()
    linalg.solve(a, b).get()
    assert pool.total_bytes() - before < 500 * a.nbytes / 4


@each_stack
def test_cholesky_reads_one_triangle(shape, dtype):
    a = square(shape, dtype)
    a = a @ a.conj().mT + numpy.eye(shape[-1], dtype=dtype)
    half = clarray.asarray(numpy.where(numpy.tri(shape[-1], dtype=bool), a, numpy.nan))
    lower = linalg.cholesky(half).get()
    assert lower.dtype == dtype
    assert not numpy.triu(lower, 1).any()
    assert_small(wide(lower) @ adjoint(lower) - a, size_of(a) / 4, dtype)
    assert_same(linalg.cholesky(half.swapaxes(-1, -2), upper=True), lower.mT)


@pytest.mark.parametrize("n", [5, 80])
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(("trans", "unit"), [(0, False), ("T", True)])
def test_solve_triangular(n, lower, trans, unit):
    a, b = square((2, n)) / n + 2 * numpy.eye(n, dtype="float32"), normal((2, n, n))
    for a_part, b_part in ((a, b), (a[0], b[0, 0])):
        expected = scipy.linalg.solve_triangular(a_part, b_part, trans, lower, unit)
        x = solve_triangular(clarray.asarray(a_part), clarray.asarray(b_part), trans, lower, unit)
        assert_allclose(x.get(), expected, atol=1e-5, strict=True)


def test_solve_triangular_with_the_adjoint():
    a, b = square((3,), "complex64") + 3 * numpy.eye(3, dtype="float32"), normal(3, "complex64")
    x = solve_triangular(clarray.asarray(a), clarray.asarray(b), "C")
    assert_allclose(x.get(), scipy.linalg.solve_triangular(a, b, "C"), atol=1e-5, strict=True)


@pytest.mark.both_shapes
def test_qr_of_too_many_tiny_matrices_for_a_group_each():
    a = square((10_000, 3))
    q, r = linalg.qr(clarray.asarray(a))
    assert_orthonormal(q)
    assert_small(wide(q) @ wide(r) - a, size_of(a), a.dtype)


@each_case([(5, 3), (3, 5), (300, 35), (2100, 3)], (1, 1), (1, 4), (7, 7), (40, 40), (70, 130))
def test_qr(shape, dtype):
    a = hard_matrices(*shape, dtype)
    a[5] = a[0] * numpy.logspace(-25, 25, shape[1])
    if shape[0] > 1000:  # The errors of so many equal terms are no random walk, in LAPACK either.
        a[2] *= a[0, :, :1]
    for mode in ("reduced", "complete")[: 1 if max(shape) > 1000 else 2]:
        q, r = linalg.qr(clarray.asarray(a), mode)
        assert_orthonormal(q)
        assert not numpy.tril(r.get(), -1).any()
        residual = wide(q) @ wide(r) - a
        assert_small(residual.mT[..., None], size_of(a.mT[..., None]), dtype)  # in each column
    for mode in ("reduced", "complete", "r", "raw"):
        if mode != "complete" or max(shape) <= 1000:
            actual, expected = linalg.qr(clarray.asarray(a[:1]), mode), numpy.linalg.qr(a[:1], mode)
            for ours, theirs in zip(actual, expected, strict=True):
                assert_allclose(ours.get(), theirs, atol=1e-4, strict=True)


def test_qr_leaves_a_triangle_as_it_is():
    check(lambda xp, a: xp.linalg.qr(a), numpy.array([[2, 4], [0, -1]], "float32"))


@pytest.mark.both_shapes
@each_case([(7, 7), (40, 40)], (1, 1), (2, 2), (32, 32), (33, 33), (130, 130), (300, 300))
def test_eigh(shape, dtype):
    a = hard_matrices(*shape, dtype)
    a = numpy.concatenate([a, a[:6] @ a[:6].conj().mT])
    a = a + a.conj().mT
    values, vectors = linalg.eigh(clarray.asarray(numpy.tril(a)))
    assert (values.dtype, vectors.dtype) == (a.real.dtype, dtype)
    assert (numpy.diff(values.get()) >= 0).all()
    assert_orthonormal(vectors)
    assert_small(wide(vectors) * wide(values)[:, None] @ adjoint(vectors) - a, size_of(a), dtype)
    assert_same(linalg.eigvalsh(clarray.asarray(numpy.triu(a)), "U"), values.get())


@pytest.mark.both_shapes
@each_case([(3, 5), (40, 40)], (1, 1), (7, 7), (1, 4), (32, 32), (90, 70), (130, 300), (3000, 3))
def test_svd(shape, dtype):
    a, k = hard_matrices(*shape, dtype), min(shape)
    for is_full in (False, True)[: 1 if max(shape) > 1000 else 2]:
        u, s, vh = linalg.svd(clarray.asarray(a), is_full)
        expected = numpy.linalg.svd(a, is_full)
        assert [(x.shape, x.dtype) for x in (u, s, vh)] == [(x.shape, x.dtype) for x in expected]
        assert (numpy.diff(s.get(), append=0) <= 0).all()
        assert_orthonormal(u)
        assert_orthonormal(vh.get().mT)
        product = wide(u)[..., :k] * wide(s)[:, None] @ wide(vh)[:, :k]
        assert_small(product - a, size_of(a), dtype)
    assert_same(linalg.svd(clarray.asarray(a), compute_uv=False), s.get())


@pytest.mark.parametrize(
    "dtype", grid(DTYPES, default=lambda dtype: dtype in ("float32", "complex64"))
)
def test_spectra_of_graded_and_clustered_matrices(dtype):
    """The cores of a CPU share the columns of a lone matrix as large as these."""
    n = 150
    noise, grades = square((n,), dtype), numpy.logspace(-20, 0, n)
    band = numpy.triu(numpy.tril(noise, 1))
    for kind in band * grades, band * grades[::-1], band.real.round(), numpy.eye(n) + noise / 1e7:
        a = kind.astype(dtype)
        u, s, vh = linalg.svd(clarray.asarray(a))
        assert_orthonormal(u)
        assert_small(wide(u) * wide(s) @ wide(vh) - a, size_of(a), dtype)
        a = a + a.conj().T
        values, vectors = linalg.eigh(clarray.asarray(a))
        assert_small(wide(vectors) * wide(values) @ adjoint(vectors) - a, size_of(a), dtype)


def test_repeated_rows_add_no_rank():
    row = normal((1200,))
    for a in numpy.tile(row, (1200, 1)), numpy.full((1200, 1200), 0.3, "float32"):
        expected = wide(a).T / size_of(a) ** 2
        assert_allclose(linalg.pinv(clarray.asarray(a)).get(), expected, atol=1e-4 * expected.max())


@pytest.mark.parametrize("n", [7, 40])
def test_spectra_at_the_ends_of_the_range(n):
    a = square((n,))
    tiny = (a + a.T) * numpy.float32(1e-37)
    huge = (a / n**2 + numpy.eye(n, dtype="float32")) * numpy.float32(2e38)
    cases = [("svdvals", huge)]
    if (clarray.asarray(tiny) / 1024).any():  # or the device flushes subnormals
        cases += [("eigvalsh", tiny), ("svdvals", numpy.triu(tiny))]
    for name, matrix in cases:
        exact = getattr(numpy.linalg, name)(wide(matrix))
        actual = getattr(linalg, name)(clarray.asarray(matrix)).get()
        assert_allclose(actual, exact, rtol=0, atol=2e-6 * abs(exact).max())


SQUARE_FUNCTIONS = ["cholesky", "det", "slogdet", "inv", "eigh", "eigvalsh", "qr", "svd", "svdvals"]


@pytest.mark.parametrize("name", SQUARE_FUNCTIONS)
def test_empty_matrices_integers_and_refusals(name):
    def function(xp, a):
        return getattr(xp.linalg, name)(a)

    for shape in ((0, 0), (0, 3, 3), (2, 0, 0), (0, 40, 40), (3,), (), (3, 0), (2, 0, 3)):
        check_or_refuse(function, numpy.ones(shape, "float32"))
    result = function(clarray, clarray.empty((0, 2, 2), "int8"))
    assert (result[0] if isinstance(result, tuple) else result).dtype == device_dtype("float64")
    check(function, numpy.ones((0, 2, 2), "complex64"))
    if "eig" not in name:
        check_or_refuse(function, numpy.ones((1, 1), "float16"))


@pytest.mark.exhaustive
def test_eigh_keeps_float16_as_cupy_does():
    values, vectors = linalg.eigh(clarray.eye(2, dtype="float16"))
    assert_same([values, vectors], [numpy.ones(2, "float16"), numpy.eye(2, dtype="float16")])


@pytest.mark.parametrize("layout", grid(LAYOUTS, default=lambda layout: layout == "reversed"))
def test_any_strides_give_the_same_bits_and_are_left_alone(layout):
    a = Placed(square((2, 5)) + 9 * numpy.eye(5, dtype="float32"), layout)
    for name in ("cholesky", "inv", "eigvalsh", "svdvals"):
        function = getattr(linalg, name)
        assert_same(function(a.device), function(clarray.asarray(a.host)).get())
    assert (a.read() == a.host).all()


def test_singular_and_indefinite_matrices():
    a = square((3, 5))
    a[1, 4] = a[1, 0]
    on_device = clarray.asarray(a)
    for call in (linalg.inv, lambda a: linalg.solve(a, a)):
        with pytest.raises(linalg.LinAlgError, match=r"Singular.*number 1 in shape \(3, 5, 5\)"):
            call(on_device)
    inverse, info = clarray._core.inverse_with_info(on_device)
    assert_same(info, numpy.array([0, 1, 0], "int32"))
    assert_solves(a[::2], inverse[::2], numpy.eye(5))
    assert linalg.det(on_device)[1] == 0
    check(lambda xp, a: xp.linalg.slogdet(a), numpy.zeros((2, 2), "float32"))
    for rows in ([[1, 2], [2, 1]], [[1, 1], [1, 1]], [[1, 0], [numpy.nan, 1]]):
        with pytest.raises(linalg.LinAlgError, match="cholesky: Matrix is not positive definite"):
            linalg.cholesky(clarray.array(rows, "float32"))
    with pytest.raises(linalg.LinAlgError, match="solve_triangular: Singular"):
        solve_triangular(on_device * 0, on_device)


@pytest.mark.both_shapes
def test_panels_of_a_large_matrix():
    a = square((3, 70))
    a[1, :, 40], a[2, 50, 3] = 0, numpy.nan
    signs, logarithms = (each.get() for each in linalg.slogdet(clarray.asarray(a)))
    assert_allclose((signs[0], logarithms[0]), numpy.linalg.slogdet(wide(a[0])), rtol=1e-5)
    assert (signs[1], logarithms[1]) == (0, -numpy.inf)
    assert numpy.isnan(logarithms[2])


def test_errors_can_be_ignored_in_one_thread():
    a = clarray.zeros((3, 5, 5), "float32")
    with cupyx.errstate(linalg="ignore"):
        assert cupyx.geterr()["linalg"] == "ignore"
        for result in linalg.inv(a), linalg.solve(a, a), solve_triangular(a, a):
            assert not numpy.isfinite(result.get()).any()
        assert numpy.isnan(linalg.cholesky(clarray.array([[-1]], "float32")).get()).all()
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(cupyx.geterr).result()["linalg"] == "raise"
    with pytest.raises(linalg.LinAlgError):
        linalg.inv(a)
    for options in ({"linalg": "warn"}, {"divide": "raise"}):
        with pytest.raises(NotImplementedError, match="seterr"):
            cupyx.seterr(**options)


@pytest.mark.parametrize("n", [5, 40])
def test_nan_stays_in_its_own_matrix(n):
    a = square((2, n))
    a[0, 3, 1] = numpy.nan
    for name in ("det", "inv", "eigvalsh", "svdvals"):
        result = getattr(linalg, name)(clarray.asarray(a)).get()
        assert numpy.isnan(result[0]).all()
        assert numpy.isfinite(result[1]).all()


def test_bad_arguments():
    a = clarray.ones((3, 3), "float32")
    with pytest.raises(ValueError, match=r"solve: .*\(3, 3\).*\(2, 3\)"):
        linalg.solve(a, a[:2])
    with pytest.raises(ValueError, match="UPLO"):
        linalg.eigh(a, "X")
    with pytest.raises(ValueError, match="qr: mode"):
        linalg.qr(a, "full")
    with pytest.raises(ValueError, match="trans"):
        solve_triangular(a, a, 3)
    with pytest.raises(ValueError, match="infs or NaNs"):
        solve_triangular(a, a * numpy.inf, check_finite=True)


ORDERS = [None, "fro", "nuc", 0, 1, -1, 2, -2, 3, 0.5, numpy.inf, -numpy.inf]
NORMS = [((3, 4), None), ((3, 4), 1), ((2, 3, 4), (2, 0)), ((2, 3, 4), None), ((0, 3), None)]
NORMS += [((0,), None), ((), None), ((3, 4), (0, 0)), ((3, 4), 2), ((4,), None)]


def is_usual_norm(case, order):
    return case in NORMS[:2] and order in (None, "fro", 1)


@pytest.mark.parametrize(("case", "order"), grid(NORMS, ORDERS, default=is_usual_norm), ids=str)
def test_norm(case, order):
    shape, axis = case
    x = normal(shape)
    for keepdims in (False, True):
        try:
            with quietly():
                expected = numpy.linalg.norm(x, order, axis, keepdims)
        except ValueError:
            with pytest.raises(ValueError):
                linalg.norm(clarray.asarray(x), order, axis, keepdims)
        else:
            result = linalg.norm(clarray.asarray(x), order, axis, keepdims)
            assert_allclose(result.get(), expected, rtol=1e-5, strict=True)


def test_the_norm_of_complex_numbers_is_real():
    assert_same(linalg.norm(clarray.array([3j, 4], "complex64")), numpy.float32(5))


@pytest.mark.exhaustive
def test_norms_do_not_overflow_narrow_dtypes():
    assert_same(linalg.norm(clarray.array([300, 400], "float16")), numpy.float16(500))
    assert_same(linalg.norm(clarray.array([-128, 0], "int8"), 1), numpy.float64(128))
