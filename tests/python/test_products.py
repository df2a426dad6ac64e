"""Products against NumPy. Whole numbers make every result exact."""

import operator

import numpy
import pytest

import clarray
from layouts import LAYOUTS, WRITEABLE_LAYOUTS, Placed
from python_process import python
from reference import assert_same, check, check_or_refuse, check_write
from samples import DEVICE, DTYPES, edge_values, grid, whole_numbers
from tuning_files import CLBLAST, STOCK_CLBLAST, entry, save, table


def factors(a_shape, b_shape, dtype="float32"):
    return whole_numbers(a_shape, dtype, 1), whole_numbers(b_shape, dtype, 2)


def matmul(xp, a, b):
    return a @ b


def dot(xp, a, b):
    return xp.dot(a, b)


MATMUL_SHAPES = [
    ((5,), (5,)),
    ((5,), (5, 3)),
    ((3, 5), (5,)),
    ((1, 1), (1, 1)),
    ((3, 1), (1, 4)),
    ((2, 2), (2, 2)),
    ((7, 13), (13, 5)),
    ((33, 65), (65, 17)),
    ((4, 3, 5), (5,)),
    ((5,), (4, 5, 3)),
    ((4, 3, 5), (5, 2)),
    ((3, 5), (4, 5, 2)),
    ((4, 3, 5), (4, 5, 2)),
    ((4, 3, 5), (1, 1, 5, 2)),
    ((2, 1, 3, 5), (4, 5, 2)),
    ((2, 1, 3, 3, 5), (4, 1, 5, 2)),
    ((0,), (0,)),
    ((3, 0), (0, 4)),
    ((0, 3), (3, 4)),
    ((3, 4), (4, 0)),
    ((0, 3, 5), (5, 2)),
    ((2, 3, 0), (2, 0, 4)),
]


@pytest.mark.parametrize(
    ("shapes", "dtype"),
    grid(MATMUL_SHAPES, DTYPES, default=lambda shapes, dtype: dtype == "float32"),
    ids=str,
)
def test_matmul_shapes(shapes, dtype):
    check(matmul, *factors(*shapes, dtype))


@pytest.mark.parametrize(
    ("dtype", "a_layout", "b_layout"),
    grid(
        ("int32", "float16", "float32", "float64"),
        LAYOUTS,
        LAYOUTS,
        default=lambda dtype, a_layout, b_layout: dtype == "float32" and a_layout == b_layout,
    ),
)
def test_matmul_layouts(dtype, a_layout, b_layout):
    for shapes in [((7, 13), (13, 5)), ((3, 7, 13), (3, 13, 5))]:
        a, b = factors(*shapes, dtype)
        check(matmul, Placed(a, a_layout), Placed(b, b_layout))


@pytest.mark.parametrize(
    "view",
    [
        lambda a: a[:, 1:6, 2:7],
        lambda a: a[:, 1:6, 2:7].swapaxes(1, 2),
        lambda a: a[::-1, :5, :5],
        lambda a: a[::2, :5, :5],
        lambda a: a.swapaxes(0, 1)[:, :5, :5],
        lambda a: a[2, ::2, :5],
    ],
    ids=["block", "transposed", "reversed batch", "stepped batch", "batch inside", "stepped rows"],
)
def test_parts_of_larger_matrices(view):
    a, b = factors((6, 9, 8), (6, 9, 8))
    check(lambda xp, a, b: view(a) @ view(b), a, b)
    check(lambda xp, a, b: view(a) @ b[0, :5], a, b)


@pytest.mark.parametrize(
    ("dtype", "transposes"),
    grid(("float32", "float64"), ("NN", "NT", "TN", "TT"), default=lambda d, _: d == "float32"),
)
def test_many_tiles_with_ragged_edges(dtype, transposes):
    layouts = [{"N": "contiguous", "T": "transposed"}[letter] for letter in transposes]
    operands = map(Placed, factors((1031, 1029), (1029, 1027), dtype), layouts)
    check(matmul, *operands)


@pytest.mark.exhaustive
def test_a_long_inner_size():
    check(matmul, *factors((2, 700_001), (700_001, 2)))


@pytest.mark.parametrize("k", [1025, 1026, 1028])
def test_large_batches_with_odd_inner_sizes(k):
    check(matmul, *factors((2, 1031, k), (2, k, 1027)))


@pytest.mark.parametrize(
    ("a_dtype", "b_dtype"),
    grid(
        DTYPES,
        DTYPES,
        default=lambda *pair: (
            pair
            in {("bool", "bool"), ("uint8", "int8"), ("float16", "float16"), ("int32", "float32")}
        ),
    ),
)
def test_dtypes(a_dtype, b_dtype):
    check(matmul, whole_numbers((6, 3), a_dtype), whole_numbers((3, 5), b_dtype, 1))


def test_result_dtypes():
    """There are no outputs, so nothing is compiled."""
    for a_dtype in DTYPES:
        for b_dtype in DTYPES:
            for product in (matmul, dot):
                check(product, numpy.ones((0, 2), a_dtype), numpy.ones((2, 2), b_dtype))


@pytest.mark.parametrize("dtype", ["int8", "int64"])
def test_integers_are_exact_and_wrap(dtype):
    values = edge_values(dtype)
    check(matmul, numpy.stack([values, values[::-1]]), numpy.stack([values, values + 1], 1))


def test_float16_sums_in_float32():
    """A float16 total would stop growing at 2048."""
    check(matmul, numpy.ones((2, 5000), "float16"), numpy.ones((5000, 2), "float16"))
    check(matmul, numpy.ones(5000, "float16"), numpy.ones(5000, "float16"))


@pytest.mark.parametrize("shapes", [((4, 6), (6, 5)), ((4, 6), (6,)), ((2, 4, 6), (2, 6, 5))])
def test_nan_left_in_pooled_memory_does_not_leak(shapes):
    a, b = factors(*shapes)
    stale = [clarray.full((a @ b).shape, numpy.nan, "float32") for _ in range(8)]
    del stale
    check(matmul, a, b)


def test_nan_and_infinity_propagate():
    a, b = factors((4, 6), (6, 5))
    a[1, 2], b[3, 4] = numpy.nan, numpy.inf
    check(matmul, a, b)


@pytest.mark.parametrize("name", ["matmul", "dot"])
@pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
def test_out(name, layout):
    def multiply_into(xp, out, a, b):
        # NumPy's `dot` takes only a contiguous output.
        assert getattr(xp, name if xp is clarray else "matmul")(a, b, out=out) is out

    out = Placed(numpy.full((7, 5), numpy.nan, "float32"), layout)
    check_write(multiply_into, out, *factors((7, 13), (13, 5)))


def test_in_place():
    a, b = factors((7, 5), (5, 5))
    check_write(lambda xp, a, b: operator.imatmul(a, b), Placed(a, "contiguous"), b)


@pytest.mark.parametrize(
    "shapes",
    [
        ((), ()),
        ((), (3, 4)),
        ((5,), (5,)),
        ((3, 5), (5,)),
        ((5,), (4, 5, 3)),
        ((3, 5), (5, 4)),
        ((2, 3, 5), (4, 5, 6)),
        ((2, 0), (3, 0, 4)),
        ((0, 5), (5, 2)),
    ],
    ids=str,
)
def test_dot(shapes):
    check(dot, *factors(*shapes))
    check(lambda xp, a, b: a.dot(b), *factors(*shapes))


def test_dot_with_a_scalar():
    check(dot, whole_numbers((3, 4), "float32"), numpy.float32(2))


@pytest.mark.parametrize(
    ("a_shape", "b_shape", "axes"),
    [
        ((2, 3, 4), (3, 4, 5), 2),
        ((2, 3, 4), (4, 5), 1),
        ((2, 3), (4,), 0),
        ((), (), 0),
        ((3, 4), (3, 4), numpy.int64(2)),
        ((2, 3, 4), (5, 3), (1, 1)),
        ((2, 3, 4), (4, 5, 2), ([0, -1], [2, 0])),
        ((2, 3, 3, 3, 4, 4), (5, 3, 3, 3), ((1, 2, 3), (1, 2, 3))),
        ((2, 3), (4,), ((), ())),
        ((2, 0, 3), (0, 4), ([1], [0])),
        ((2, 3), (2, 4), numpy.array([[0], [0]])),
    ],
    ids=str,
)
def test_tensordot(a_shape, b_shape, axes):
    check(lambda xp, a, b: xp.tensordot(a, b, axes), *factors(a_shape, b_shape))


def test_outer_and_vdot_flatten_their_operands():
    a, b = factors((2, 3), (3, 2))
    check(lambda xp, a, b: xp.outer(a, b.T), a, b)
    check(lambda xp, a, b: xp.vdot(a, b.T), a, b)


@pytest.mark.parametrize("name", ["inner", "kron"])
@pytest.mark.parametrize(
    "shapes",
    [((2, 3), (4, 3)), ((3,), (2, 3)), ((), (3,)), ((2, 0), (3, 0)), ((0, 2), (3,))],
    ids=str,
)
def test_inner_and_kron(name, shapes):
    check_or_refuse(lambda xp, a, b: getattr(xp, name)(a, b), *factors(*shapes))


def test_cross():
    a, b = factors((3, 4), (2, 4, 3))
    check(lambda xp, a, b: xp.cross(a, b, axisa=0, axisc=1), a, b)
    check(lambda xp, a, b: xp.linalg.cross(a, b.T[..., 0], axis=0), a, b)
    for name in ("cross", "linalg.cross"):
        check_or_refuse(lambda xp, a, name=name: operator.attrgetter(name)(xp)(a, a), a)
    flat, other = clarray.array([1, 2], "float32"), clarray.array([3, 5, 7], "float32")
    with pytest.warns(DeprecationWarning, match="length 2"):
        results = clarray.cross(flat, other), clarray.cross(flat, other[:2])
    assert_same(results, [numpy.float32([14, -7, -1]), numpy.float32(-1)])


def test_products_of_stacks_of_vectors_conjugate_the_first():
    a, v = (x + 1j * x[::-1] for x in factors((2, 3, 3), (2, 3)))
    matrices, vectors = clarray.asarray(a), clarray.asarray(v)
    assert_same(clarray.matvec(matrices, vectors), numpy.einsum("bij,bj->bi", a, v))
    assert_same(clarray.vecmat(vectors, matrices), numpy.einsum("bi,bij->bj", v.conj(), a))
    check(lambda xp, a, v: xp.vecdot(a, v[0]), a, v)


@pytest.mark.parametrize(
    ("name", "shapes", "options"),
    [
        ("matmul", ((3, 5, 4), (4, 2, 5)), {"axes": [(0, 1), (2, 1), (2, 0)]}),
        ("matmul", ((5,), (5, 3)), {"axes": [0, (0, 1), 0], "order": "F"}),
        ("matmul", ((3, 5), (5, 3)), {"axes": [(0, 1), (0,), (0, 1)]}),
        ("matmul", ((0, 5), (5, 3)), {"dtype": "int8"}),
        ("matmul", ((0, 5), (5, 3)), {"dtype": "int8", "casting": "unsafe"}),
        ("matmul", ((), (5, 3)), {"dtype": "float32"}),
        ("vecdot", ((5, 3), (5, 1)), {"axis": 0}),
        ("vecdot", ((5, 3), (5,)), {"axis": 0, "keepdims": True}),
        ("vecdot", ((5, 3), (5,)), {"axes": [0, 0]}),
        ("vecdot", ((5, 3), (5, 1)), {}),
        ("vecdot", ((), (5,)), {}),
    ],
    ids=str,
)
def test_keywords(name, shapes, options):
    check_or_refuse(lambda xp, a, b: getattr(xp, name)(a, b, **options), *factors(*shapes))


def test_what_an_output_may_be():
    a, b = factors((3, 5), (5, 3))
    out = numpy.zeros((3, 3), "int32")
    check(lambda xp, a, b, out: xp.matmul(a, b, out, casting="unsafe"), a, b, out)
    check_or_refuse(lambda xp, a, b, out: xp.matmul(a, b, out, casting="safe"), a, b, out)
    check_or_refuse(lambda xp, a, b, out: xp.matmul(a, b, out, casting="unsafe"), a, b, out[:2])
    check_or_refuse(lambda xp, a, b, out: xp.dot(a, b, out), a, b, out.astype("float16"))


@pytest.mark.slow
@pytest.mark.parametrize("tile", [CLBLAST, STOCK_CLBLAST])
def test_all_of_these_where_a_tuning_file_chooses_clblast(tile, tmp_path):
    save(tmp_path, table(entry(tile)))
    python("-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, CLARRAY_CACHE_DIR=tmp_path)


@pytest.mark.slow
def test_operands_at_the_end_of_an_allocation_that_needs_wide_indices():
    count = 2**31 - 2**24
    if DEVICE["max_allocation"] < 2**31:
        pytest.skip("the device has no buffer so large")
    host = whole_numbers((2, 68, 68), "int8")
    both = clarray.empty(count, "int8")[-host.size :].reshape(host.shape)
    both[...] = clarray.asarray(host)
    for multiply in (lambda x: x[0] @ x[1].T, lambda x: x[0].T[1:] @ x[1][:, ::-1] + 1):
        assert (multiply(both).get() == multiply(host)).all()
