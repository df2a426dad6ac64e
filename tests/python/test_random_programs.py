"""Random programs give the same bits with fusion and without, and exact ones match NumPy."""

import numpy
import pytest

import clarray
from fusion_mode import fusion
from random_programs import ROUND, Program
from samples import FLOATS, grid

SEEDS = {"short": 100, "medium": 150, "long": 20, "large": 30}  # for each of the two families


def run(source, mode):
    names = {}
    with fusion(mode), clarray.cuda.Stream.null:  # the program may end on any stream
        exec(source, names)
    return names["seen"]


def assert_same_reads(actual, expected, label, bits=True):
    for read, wanted in expected.items():
        found, where = actual[read], f"{label}, seen[{read!r}]"
        assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype), where
        if bits:
            unsigned = f"u{found.itemsize}"
            wrong = found.view(unsigned) != wanted.view(unsigned)
            wrong &= ~(numpy.isnan(found) & numpy.isnan(wanted))
            assert not wrong.any(), (
                f"{where}: {wrong.sum()} of {wrong.size} differ, at "
                f"{numpy.argwhere(wrong)[:4].tolist()}: "
                f"{found[wrong][:4].tolist()} != {wanted[wrong][:4].tolist()}"
            )


def programs():
    """The default run takes one round of seeds, which holds every hazard."""
    return [
        case
        for scale, count in SEEDS.items()
        for case in grid(
            [scale],
            ("exact", "inexact"),
            range(count),
            default=lambda scale, family, seed: (
                scale == "short" and seed < ROUND and (family == "inexact") == (seed % 4 == 1)
            ),
        )
    ]


@pytest.mark.parametrize(("scale", "family", "seed"), programs())
def test_program(scale, family, seed):
    program = Program(seed, family == "exact", scale)
    # Fused twice, since the second run finds its kernels cached.
    modes = ["off", "always", "always", *["auto"] * (scale != "short")]
    mode = modes[0]
    try:
        eager = run(program.source, mode)
        assert_same_reads(eager, program.expected, "off against NumPy", bits=program.exact)
        for mode in modes[1:]:
            assert_same_reads(run(program.source, mode), eager, f"{mode} against off")
    except Exception:
        print(f"# Program(seed={seed}, exact={program.exact}, scale={scale!r})")
        print(f"import clarray\nclarray.set_fusion({mode!r})\n{program.source}print(seen)")
        raise


@pytest.mark.parametrize("dtype", grid(FLOATS, default=lambda dtype: dtype != "float64"))
def test_a_product_is_rounded_before_it_is_added(dtype):
    """The result is zero, where fma or a wider temporary would leave the product's error."""
    source = f"""if True:
        import clarray, numpy
        a, b = numpy.random.default_rng(0).uniform(1, 2, (2, 1001)).astype("{dtype}")
        a, b, c = map(clarray.asarray, (a, b, -(a * b)))
        seen = {{"sum": (a * b + c).get()}}
    """
    assert_same_reads(run(source, "always"), {"sum": numpy.zeros(1001, dtype)}, "always")
