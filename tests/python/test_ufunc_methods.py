"""reduce, accumulate, reduceat, outer and at, against NumPy."""

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
import clarray.cupyx
from fusion_mode import fusion
from layouts import Placed
from reference import assert_same, call, check, check_or_refuse, check_write
from samples import DTYPES, counting, grid
from samples import whole_numbers as numbers

# Their folds of small whole numbers are exact, but for a few that `assert_as_numpy` lets round.
NAMES = ["add", "multiply", "maximum", "minimum", "fmax", "fmin", "gcd", "lcm", "hypot", "subtract"]
NAMES += ["logaddexp", "logaddexp2", "logical_and", "logical_or", "logical_xor", "bitwise_and"]
NAMES += ["bitwise_or", "bitwise_xor", "divide", "remainder", "copysign", "left_shift", "equal"]
SOME_DTYPES = ("bool", "int8", "uint32", "int64", "float16", "float32", "complex64")


def assert_as_numpy(function, *operands):
    """NumPy rounds each step of a float fold, and in another order."""
    try:
        expected = call(numpy, function, operands)
    except TypeError:
        return check_or_refuse(function, *operands)
    actual = call(clarray, function, operands)
    for ours, theirs in zip(actual, expected, strict=True):
        if theirs.dtype.kind not in "fc":
            assert_same(ours, theirs)
            continue
        assert (ours.shape, ours.dtype.kind) == (theirs.shape, theirs.dtype.kind)
        assert_allclose(ours.get(), theirs, 8 * numpy.finfo(ours.dtype).eps)


def terms_for(dtype, shape=(5, 3)):
    values = numbers(shape, dtype)
    return values if dtype == "bool" else numpy.where(values == 0, 2, values).astype(dtype)


def is_default(name, dtype):
    return (name, dtype) in {("fmax", "float32"), ("subtract", "float32")}


@pytest.mark.parametrize(("name", "dtype"), grid(NAMES, SOME_DTYPES, default=is_default))
def test_folds(name, dtype):
    def fold(xp, a):
        ufunc = getattr(xp, name)
        return ufunc.reduce(a), ufunc.accumulate(a), ufunc.reduceat(a, [0, 3, 1, 1])

    assert_as_numpy(fold, terms_for(dtype))


@pytest.mark.parametrize(("name", "dtype"), grid(NAMES, SOME_DTYPES, default=is_default))
def test_at(name, dtype):
    def update(xp, a, b):
        getattr(xp, name).at(a, [4, 0, -1, 2, 4], b)
        return (a,)

    assert_as_numpy(update, terms_for(dtype), terms_for(dtype)[::-1])


@pytest.mark.parametrize("name", NAMES)
def test_dtypes_and_refusals_of_folds(name):
    """The arrays are empty, so nothing is compiled."""
    for dtype in DTYPES:
        a = numpy.empty((2, 0), dtype)
        check_or_refuse(lambda xp, a: getattr(xp, name).reduce(a), a)
        check_or_refuse(lambda xp, a: getattr(xp, name).accumulate(a), a)


@pytest.mark.parametrize("name", grid(["maximum", "add", "subtract"], default="add".__ne__))
@pytest.mark.parametrize(
    "options",
    [
        {"axis": 1, "keepdims": True},
        {"axis": None},
        {"axis": 1, "initial": 4},
        pytest.param({"axis": ()}, marks=pytest.mark.exhaustive),
        pytest.param({"axis": (1, 0), "dtype": "int16"}, marks=pytest.mark.exhaustive),
        {"axis": 2},
    ],
    ids=str,
)
def test_options_of_reduce(name, options):
    for shape in ((5, 3), (2, 0)):
        check_or_refuse(
            lambda xp, a: getattr(xp, name).reduce(a, **options), numbers(shape, "float32")
        )


def test_reduce_takes_the_terms_where_a_mask_is_true():
    a, mask = numbers((5, 3), "float32"), numbers((5, 3), "bool")
    check(lambda xp, a, mask: xp.maximum.reduce(a, 1, initial=-4, where=mask), a, mask)
    check_or_refuse(lambda xp, a, mask: xp.maximum.reduce(a, where=mask), a, mask)


@pytest.mark.exhaustive
def test_folds_write_to_an_output_that_overlaps_their_terms():
    def fold(xp, a):
        assert xp.maximum.accumulate(a[::-1], 1, out=a) is a
        xp.subtract.reduce(a[1:], out=a[0])

    check_write(fold, Placed(numbers((5, 3), "float32"), "contiguous"))


@pytest.mark.both_shapes
@pytest.mark.parametrize(("name", "length"), [("maximum", 70001), ("subtract", 70001)])
def test_long_folds(name, length):
    """They take several levels of blocks, or several launches in order."""
    a = numbers(length, "float32") + counting(length) % 97
    a[length // 2] = numpy.nan if name == "maximum" else 0
    starts = [5, 64, 128, 4095, 4097, 69999, 0, 30000, 30000, 1]
    check(lambda xp, a: getattr(xp, name).accumulate(a), a)
    check(lambda xp, a: getattr(xp, name).reduceat(a, starts), a)


@pytest.mark.exhaustive
def test_reduceat_sums_overlapping_ranges_exactly_once():
    a = numbers((2, 9000, 3), "float32")
    starts = numpy.random.default_rng(0).integers(0, 9000, 200)
    check(lambda xp, a, starts: xp.add.reduceat(a, starts, 1), a, starts)


@pytest.mark.parametrize("starts", [[], [3], [-1], [[0]]], ids=str)
def test_reduceat_checks_its_indices(starts):
    check_or_refuse(lambda xp, a: xp.add.reduceat(a, starts), counting(3))


def test_reduceat_finds_a_negative_index_on_the_device():
    with pytest.raises(IndexError):
        clarray.add.reduceat(clarray.ones(3, "float32"), clarray.asarray([0, -1])).get()


def test_outer():
    check(lambda xp, a: xp.subtract.outer(a, a[0]), counting((2, 3)))
    check(lambda xp, a: xp.add.outer(numpy.float32(2), a), counting(3))


@pytest.mark.both_shapes
@pytest.mark.parametrize("name", grid(["maximum", "minimum"], default="maximum".__eq__))
def test_extremes_at_repeated_indices_keep_nan(name):
    edges = numpy.array([0, 1, -1, -2.5, numpy.inf, -numpy.inf, numpy.nan, -numpy.nan], "float32")
    target = numpy.resize(edges, 512)
    values = numpy.concatenate([edges.repeat(64), numpy.resize(edges.repeat(8), 512)])
    indices = numpy.arange(1024) % 512
    check_write(
        lambda xp, a, i, v: getattr(xp, name).at(a, i, v),
        Placed(target, "reversed"),
        indices,
        values,
    )


def test_scatter_max_and_scatter_min():
    a = clarray.zeros(3, "float32")
    clarray.cupyx.scatter_max(a, [0, 0, 2], [1, 5, -1])
    a.scatter_min([1, 1], [-3, 2])
    assert a.tolist() == [5, -3, 0]


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["fmax", "copysign"])
def test_at_with_many_picks_of_few_positions(name):
    indices = numpy.random.default_rng(0).integers(-5, 5, 40000)
    check_write(
        lambda xp, a, i, v: getattr(xp, name).at(a, i, v),
        Placed(counting(7), "contiguous"),
        indices,
        numpy.random.default_rng(1).standard_normal(40000, "float32"),
    )


@pytest.mark.parametrize(
    ("name", "dtype", "index", "values"),
    [
        ("subtract", "float32", [1, 1], 2),
        ("multiply", "float32", (slice(1, 3), 0), 2),
        *(
            pytest.param(*case, marks=pytest.mark.exhaustive)
            for case in [
                ("negative", "int32", [0, 0, 1], None),
                ("add", "int32", [0, 0, 1], -0.5),  # each step truncates
                ("maximum", "int8", [1, 1], numpy.int16(300)),
                ("multiply", "int64", ([0, 2, 0], slice(None), [1, 1, -1]), [[2], [3], [4]]),
                ("power", "int64", (slice(None), numpy.array([True, False, True, True])), 2),
                ("add", "uint8", 1, -1),
                ("add", "uint32", [1, 1], -1),
                ("subtract", "int8", [1, 1], 300),
                ("maximum", "uint32", [1, 1], 9),
                ("minimum", "int32", [1, 1], -9),
            ]
        ),
        ("multiply", "float32", [], 2),
        ("multiply", "float32", [0, 1], [1, 2, 3]),
        ("multiply", "float32", [3], 2),
        ("multiply", "float32", [0], None),
        ("negative", "float32", [0], 1),
    ],
    ids=str,
)
def test_forms_of_at(name, dtype, index, values):
    def update(xp, a):
        getattr(xp, name).at(a, index, *[values] * (values is not None))
        return a

    check_or_refuse(update, counting((3, 4, 2), dtype))


@pytest.mark.parametrize("name", grid(["maximum", "fmax"], default="maximum".__eq__))
@pytest.mark.parametrize("bad", [7, -8])
def test_at_writes_nothing_with_a_bad_index_on_the_device(name, bad):
    a = clarray.zeros(7, "float32")
    with pytest.raises(IndexError, match=str(bad)):
        getattr(clarray, name).at(a, clarray.asarray([1, bad, 1]), clarray.ones(3, "float32"))
        a.get()
    assert not a.get().any()


@fusion("always")
def test_a_reduction_fuses_with_its_terms():
    check(lambda xp, a: xp.fmin.reduce(a * a, 1), numbers((5, 3), "float32"))


@pytest.mark.parametrize("name", ["negative", "divmod"])
def test_only_binary_ufuncs_with_one_result_fold(name):
    with pytest.raises(ValueError, match=f"{name}.reduce"):
        getattr(clarray, name).reduce(clarray.ones(2, "float32"))
