"""einsum against NumPy's. Whole numbers make every order of summation exact."""

import random

import numpy
import pytest

import clarray
from layouts import LAYOUTS, Placed
from reference import assert_same, check, check_or_refuse
from samples import grid, whole_numbers


def operands_for(subscripts, lengths, dtype="float32"):
    words = subscripts.split("->")[0].split(",")
    shapes = [tuple(lengths[letter] for letter in word) for word in words]
    generator = numpy.random.default_rng(0)
    return [generator.integers(-2, 3, shape).astype(dtype) for shape in shapes]


def check_einsum(subscripts, *operands, **options):
    check(lambda xp, *arrays: xp.einsum(subscripts, *arrays, **options), *operands)


SMALL = {"a": 1, "b": 2, "i": 3, "j": 4, "k": 5, "Z": 2, "o": 0}
FORMS = [
    "ij,jk",
    "ii",
    "iij->ji",
    "i,j",
    "jZ",
    "ij,ij->",
    "ij,k->i",
    "bij,bjk,bk->bi",
    ",i",
    "ia->i",
]


@pytest.mark.parametrize("subscripts", [*FORMS, "io,oj", "oi,ij->oj"])
def test_forms(subscripts):
    check_einsum(subscripts, *operands_for(subscripts, SMALL))


@pytest.mark.parametrize(
    "subscripts",
    grid(
        ["bij,bjk->bki", "jbi,kbj->ibk", "ijb,bkj->ik", "ibj,jk->bik", "ij,jk,kb->ib", "ijk,j->ki"],
        default=lambda subscripts: subscripts == "ijb,bkj->ik",
    ),
)
def test_products_of_matrices(subscripts):
    check_einsum(subscripts, *operands_for(subscripts, {"b": 3, "i": 33, "j": 20, "k": 40}))


def test_ellipses_broadcast():
    a, b = whole_numbers((2, 1, 3, 4), "float32"), whole_numbers((5, 4), "float32")
    check_einsum("...ij,...j", a, b)


@pytest.mark.exhaustive
def test_ellipses_anywhere_and_ones_that_are_summed():
    a, b = whole_numbers((2, 1, 3, 4), "float32"), whole_numbers((5, 4), "float32")
    check_einsum(" i ... j , ... j -> j ... ", a, b[:3])
    check_einsum("ij,jk->ik", a[0, 0, :, :1], b.T)


def test_sublists():
    a, b = operands_for("bij,jk", SMALL)
    check(lambda xp, a, b: xp.einsum(a, [..., 30, 1], b, (1, numpy.int8(25))), a, b)
    check(lambda xp, a, b: xp.einsum(a, [0, 1, 2], b, [2, 51], [51, 0]), a, b)


@pytest.mark.parametrize("layout", grid(LAYOUTS, default=lambda layout: layout == "stepped"))
def test_layouts(layout):
    check_einsum("iij,jk->ki", *(Placed(each, layout) for each in operands_for("iij,jk", SMALL)))


DTYPES = ["bool", "int8", "uint8", "int64", "float16"]


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", DTYPES)
def test_a_sum_keeps_its_dtype(dtype):
    a, b = operands_for("ij,jk", SMALL, dtype)
    check_einsum("ij,jk->i", a if dtype == "bool" else a * 50, b)


@pytest.mark.exhaustive
def test_complex_numbers_are_not_conjugated():
    a, b = whole_numbers((3, 4), "complex64"), whole_numbers((4, 5), "float32")
    check_einsum("ij,ij,jk->k", a, a, b)


@pytest.mark.exhaustive
def test_float16_is_rounded_once():
    big = clarray.full((4, 4), 300, "float16")
    assert_same(clarray.einsum("ij,jk,->", big, big, big[0, 0] * 0), numpy.float16(0))


def test_dtype_out_and_order():
    a, b = operands_for("ij,jk", SMALL, "int8")
    check_einsum("ij,jk", a * 50, b, dtype="float32")
    check(lambda xp, a, b: xp.einsum("ij,jk", a, b, out=xp.empty((3, 5), "float32")), a * 50, b)
    check(lambda xp, a: xp.einsum("ij->ji", a, out=a), a[:, :3].copy())
    check(lambda xp, a: xp.einsum("ij,", a, 2), a)
    assert clarray.einsum("ij,jk", *map(clarray.asarray, (a, b)), order="F").flags.f_contiguous
    with pytest.raises(TypeError, match="einsum: cannot cast float32 to int8"):
        clarray.einsum("i->", clarray.ones(3, "float32"), dtype="int8")
    with pytest.raises(ValueError, match=r"einsum.*\(3,\)"):
        clarray.einsum("i->i", clarray.ones(3), out=clarray.ones((2, 3)))


@pytest.mark.parametrize("optimize", [True, "optimal", ("greedy", 99), ["einsum_path", (0, 1)]])
def test_optimize_takes_any_form(optimize):
    check_einsum("ij,jk", *operands_for("ij,jk", SMALL), optimize=optimize)


def test_a_path_is_followed():
    """The product overflows unless the small factor comes early."""
    factors = [clarray.full(2, value, "float32") for value in (2.0**100, 2.0**-100, 2.0**100)]
    for first, expected in (((0, 1), 2.0**100), ((2, 1), 2.0**100), ((0, 2), numpy.inf)):
        result = clarray.einsum("i,i,i->i", *factors, optimize=["einsum_path", first, (0, 1)])
        assert result.tolist() == [expected] * 2
    for steps in ([(0, 3)], [(1, 1)], [()], [(-1, 0)], [(0, 1), (0, 2)]):
        with pytest.raises(ValueError, match="einsum: the path cannot take"):
            clarray.einsum("i,i,i->i", *factors, optimize=["einsum_path", *steps])


def test_einsum_path_needs_only_shapes():
    shapes = [(9, 2), (2, 9), (9, 3)]
    paths = [xp.einsum_path("ij,jk,kl", *map(xp.empty, shapes)) for xp in (clarray, numpy)]
    assert paths[0] == paths[1]


def test_the_order_avoids_a_huge_intermediate(pool):
    vector = clarray.ones(2**20, "float32")
    pool.set_limit(pool.used_bytes() + 2**24)
    assert float(clarray.einsum("i,j,i,j->", vector, vector, vector, vector)) == 2.0**40


def test_a_diagonal_is_a_view_that_can_be_written():
    a = clarray.zeros((2, 3, 2), "float32")
    view = clarray.einsum("iji->ij", a)
    assert view.base is a
    view[...] = 1
    assert_same(a, numpy.eye(2, dtype="float32")[:, None].repeat(3, 1))
    assert clarray.einsum("ij->j", a[:1, 0]).base is None
    assert not clarray.einsum("ij->ji", clarray.broadcast_to(a[0, 0], (2, 2))).flags.writeable


@pytest.mark.parametrize(
    ("subscripts", "cause"),
    [
        ("ij,j1", "character 5 is out of place"),
        ("ij,jé", "character 5 is out of place"),
        ("ij", "more operands than subscripts"),
        ("ij,jk,k", "fewer operands than subscripts"),
        ("ij,k", "operand 1 has 2 axes but 1 subscripts"),
        ("ii,jk", "operand 0 repeats 'i' on axes of lengths 2 and 3"),
        ("ij,jk", "'j' has length 2 in operand 1, but 3"),
        ("ij,ij->k", "the output's 'k' is in no operand"),
        ("ij,ij->ii", "the output repeats 'i'"),
        ("i...,ij->i", "the output needs the `...`"),
        ("i" * 10**6, "at most 32 axes"),
    ],
    ids=lambda text: text[:12],
)
def test_errors_give_the_cause_and_the_shapes(subscripts, cause):
    a = clarray.empty((2, 3))
    with pytest.raises(ValueError, match=rf"einsum: .*{cause}.*shapes \(2, 3\), \(2, 3\)"):
        clarray.einsum(subscripts, a, a)


def test_bad_arguments():
    a = numpy.ones(2, "float32")
    for arguments in (lambda a: (), lambda a: (a,), lambda a: (a, [52]), lambda a: (a, ["i"])):
        check_or_refuse(lambda xp, a, arguments=arguments: xp.einsum(*arguments(a)), a)
    with pytest.raises(TypeError, match="asarray"):
        clarray.einsum("i", a)


def random_call(generator, most_operands):
    """Mostly valid, and sometimes with a stray character or a wrong length."""
    lengths = {letter: generator.choice([0, 1, 2, 2, 2, 3, 3, 3]) for letter in "ijkZ"}
    words, operands = [], []
    for _ in range(generator.randint(1, most_operands)):
        word = generator.choices("ijkZ", k=generator.randint(0, 3))
        # Zero is never mismatched, since NumPy before 2.6 takes the diagonal of shape (0, 2).
        shape = [lengths[each] and generator.choice([lengths[each]] * 12 + [1, 2]) for each in word]
        if generator.random() < 0.3:
            at = generator.randint(0, len(word))
            word.insert(at, "...")
            shape[at:at] = [generator.choice([1, n]) for n in (2, 3)][generator.randint(0, 2) :]
        words.append("".join(word))
        operands.append(numpy.arange(numpy.prod(shape), dtype="float32").reshape(shape) % 5 - 1)
    text = ",".join(words)
    if generator.random() < 0.6:
        labels = [label for label in (*"ijkZ", "...") if label in text]
        text += "->" + "".join(generator.sample(labels, generator.randint(0, len(labels))))
    if generator.random() < 0.3:
        at = generator.randint(0, len(text))
        stray = generator.choice([*" .,->i1", "...", "->", ""])
        text = text[:at] + stray + text[at + generator.randint(0, 1) :]
    return text, operands


def test_random_subscripts_are_refused_or_shaped_as_by_numpy():
    """The results are dropped, so few are computed."""
    generator, refused = random.Random(0), 0
    for _ in range(3000):
        text, operands = random_call(generator, 3)
        arrays = [clarray.empty(each.shape, each.dtype) for each in operands]
        try:
            expected = numpy.einsum(text, *operands).shape
        except ValueError:
            refused += 1
            with pytest.raises(ValueError, match="einsum"):
                clarray.einsum(text, *arrays)
        else:
            assert clarray.einsum(text, *arrays).shape == expected, text
    assert 500 < refused < 2000


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(100))
def test_random_subscripts_give_numpys_values(seed):
    generator = random.Random(seed)
    for _ in range(8):
        text, operands = random_call(generator, 4)
        check_or_refuse(lambda xp, *arrays, text=text: xp.einsum(text, *arrays), *operands)
