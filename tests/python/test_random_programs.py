"""Random programs give the same bits with fusion and without, and exact ones match NumPy."""

import re

import numpy
import pytest

import clarray
from fusion_mode import fusion
from random_programs import PREAMBLE, ROUND, Program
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


def as_function(program):
    """The program as a function of the arrays that it uploads, and those arrays."""
    names, uploads = {}, []
    exec(PREAMBLE, names)

    def take_argument(match):
        uploads.append(eval(match[0], names))
        return f"given[{len(uploads) - 1}].copy()"

    body = re.sub(r"xp\.asarray\(data\(.*?'\)\)", take_argument, "\n".join(program.lines))
    lines = [
        "def step(given):",
        "seen = {}",
        *body.replace(".get()", "").splitlines(),
        "return seen",
    ]
    exec("\n    ".join(lines), names)
    return names["step"], uploads


@pytest.mark.parametrize(
    ("scale", "seed"),
    grid(
        ("short step", "long", "large step"),
        range(30),
        default=lambda scale, seed: scale == "short step" and seed < 2,
    ),
)
def test_a_replay_of_a_program(scale, seed):
    program = Program(seed, True, scale)
    step, uploads = as_function(program)
    captured = clarray.capture(step)
    for call in range(4):
        seen = {read: array.get() for read, array in captured(uploads).items()}
        assert_same_reads(seen, program.expected, f"call {call} against NumPy")
    assert captured.report().replays > 0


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
