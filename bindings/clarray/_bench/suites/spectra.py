"""Fourier transforms and complex arithmetic. The operands are views of real arrays."""

import math
from typing import Any

import numpy

from clarray._bench.case import Case, Input, Lengths, Op, Shape, Suite
from clarray._bench.summaries import gigabytes_per_second, mean_and_worst


def _complex(a: Any) -> Any:
    return a.view(numpy.result_type(a.dtype, 1j))


def _case(name: str, op: Op, *shapes: Shape, **options: Any) -> Case:
    def on_parts(xp: Any, *parts: Any) -> Any:
        return xp.ascontiguousarray(op(xp, *map(_complex, parts))).view(parts[0].dtype)

    inputs = [Input((*shape[:-1], 2 * shape[-1])) for shape in shapes]
    return Case(name, on_parts, inputs, in_norm=True, **options)


def _cases(size: int, length: Lengths) -> list[Case]:
    rows = length(size // 2048), 1024
    side = 2 ** (int(math.log2(size / 2)) // 2)
    square = side, side
    return [
        _case("fft of rows", lambda xp, z: xp.fft.fft(z), rows, split=-2, short=True),
        _case("fft of prime rows", lambda xp, z: xp.fft.fft(z), (rows[0], 1009), split=-2),
        _case("rfft of rows", lambda xp, z: xp.fft.rfft(z.view(z.real.dtype)), rows, split=-2),
        _case("rfft and back", lambda xp, z: xp.fft.irfft(xp.fft.rfft(z.real)), rows, split=-2),
        _case("one long fft", lambda xp, z: xp.fft.fft(z), (side * side,)),
        _case("fft2", lambda xp, z: xp.fft.fft2(z), square),
        _case("z * conj(w)", lambda xp, z, w: z * w.conj(), rows, rows, split=-2, short=True),
        _case("z @ w", lambda xp, z, w: z @ w, square, square, split=(-2, None)),
    ]


SUITE = Suite(
    "spectra",
    _cases,
    sizes=lambda most: [2**13, min(2**23, most)],
    summarize=mean_and_worst,
    figures={"GB/s": gigabytes_per_second},
    without=("clblast", "pyopencl", "torch"),
)
