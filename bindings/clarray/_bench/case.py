"""What suites are made of, and what measuring them gives."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Op = Callable[..., Any]
Shape = tuple[int, ...]

STRIDED = ", strided"  # ends the name of a case that is another with strided inputs


@dataclass(frozen=True)
class Input:
    """An operand. Positive values are at least 1/4, and labels are below `classes`."""

    shape: Shape
    values: Literal["normal", "positive", "labels"] = "normal"
    classes: int = 0
    on_host: bool = False
    prepare: Callable[[Any], Any] | None = None  # makes other values of those, on the host
    strided: bool = False  # a view of every second element along the last axis


@dataclass(frozen=True)
class Case:
    """One row of a suite. `op(xp, *inputs)` returns an array, or a tuple of those it updated."""

    name: str
    op: Op
    inputs: Sequence[Input] = ()
    kind: str = ""
    size: int = 0  # the nominal number of elements, which a seed leaves alone
    dtype: str = "float32"
    # By library, how its users would write the op instead; None if it has no such op.
    variants: Mapping[str, Op | None] = field(default_factory=dict)
    # An axis along which slices of the inputs give slices of the result. It counts from the last,
    # as in broadcasting, and a tuple gives it for each input, or None for one that is used whole.
    split: int | tuple[int | None, ...] | None = None
    averaged: bool = False  # the result is instead the mean of what those slices give
    reference: Op | None = None  # for an op that NumPy cannot run
    exact: bool = False
    in_norm: bool = False  # the error is bounded as a whole, and not in each element
    widened: bool = True  # the reference is computed in float64; only a brisk suite may decline
    undefined: bool = False  # the result has only a shape and a dtype to check
    kept: bool = False  # timed in a loop that keeps every result and never flushes
    short: bool = False  # part of the short form
    flops: int = 0
    uses_blas: bool = False  # as any case with `flops` does
    work: float = 0  # what the time should be proportional to, from one size to another

    @property
    def elements(self) -> int:
        return max((math.prod(operand.shape) for operand in self.inputs), default=0)


@dataclass
class Row:
    """A case's measurements. Each library is in either `seconds` or `outcomes`."""

    name: str
    kind: str
    size: int
    dtype: str
    shapes: list[list[int]]
    flops: int = 0
    work: float = 0
    bytes: int = 0  # at the floor: each input read once and each result written once
    seconds: dict[str, float] = field(default_factory=dict)  # the median for a call
    rounds: dict[str, list[float]] = field(default_factory=dict)
    outcomes: dict[str, str] = field(default_factory=dict)  # absent, skipped, wrong or failed
    reasons: dict[str, str] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)  # clarray's, as the suite defines them
    # Of a network in training, by library.
    losses: dict[str, list[float]] = field(default_factory=dict)
    late_compiles: dict[str, int] = field(default_factory=dict)  # in the timed rounds
    pool_bytes: dict[str, int] = field(default_factory=dict)
    array_bytes: dict[str, int] = field(default_factory=dict)
    on_gpu: list[str] = field(default_factory=list)  # the libraries that were timed on one

    @classmethod
    def of(cls, case: Case) -> "Row":
        shapes = [list(operand.shape) for operand in case.inputs]
        return cls(case.name, case.kind, case.size, case.dtype, shapes, case.flops, case.work)

    @property
    def label(self) -> str:
        size = f", {format_size(self.size)}" if self.size else ""
        return f"{self.name} ({self.dtype}{size})"

    def speed_up(self, peer: str) -> float | None:
        if "clarray" in self.seconds and peer in self.seconds:
            return self.seconds[peer] / self.seconds["clarray"]
        return None


class Lengths:
    """Gives the standard lengths of axes, or with a seed fresh ones that are up to 25% shorter."""

    def __init__(self, seed: int | None) -> None:
        self.random = None if seed is None else random.Random(seed)

    def __call__(self, standard: int) -> int:
        standard = max(standard, 2)
        if self.random is None:
            return standard
        return self.random.randint(standard - standard // 4, standard)

    def odd(self, standard: int) -> int:
        return max(3, (self(standard) - 1) | 1)


@dataclass(frozen=True)
class Suite:
    name: str
    cases: Callable[[int, Lengths], list[Case]]  # for one size
    # The standard sizes, given the most elements that an array should have.
    sizes: Callable[[int], list[int]]
    # The closing lines, given the rows and the peers' names.
    summarize: Callable[[list[Row], list[str]], list[str]]
    # The headings of further columns, each computed from a row and the rows so far.
    figures: Mapping[str, Callable[[Row, list[Row]], float]] = field(default_factory=dict)
    dtypes: tuple[str, ...] = ("float32",)
    short_sizes: tuple[int, ...] = ()  # if the short form takes only some
    fixed_sizes: bool = False  # they are part of the suite's definition
    baseline: str = ""  # a case that no filter removes
    in_processes: bool = False  # see training/processes.py
    # For thousands of cases: it runs only if named, checks samples (sampling.py), times a slow
    # call once, and on a GPU is rehearsed in several processes (rehearsal.py).
    brisk: bool = False
    without: tuple[str, ...] = ("clblast",)  # libraries that take no part
    # For each library: the source of inputs, two sets of operands, and temporaries.
    bytes_for_an_element: int = 80
    most_on_cpu: int = 2**24  # elements, unless more are asked for


def format_size(size: int) -> str:
    if size >= 1000 and len(str(size).rstrip("0")) == 1:
        return f"{str(size)[0]}e{len(str(size)) - 1}"
    if size >= 1024 and size.bit_count() == 1:
        return f"2^{size.bit_length() - 1}"
    return str(size or "")
