"""The names that calls use for their operands and lengths. Matrices have capitals."""

import math
from typing import Any

import numpy

from clarray._bench.case import Input


def numbers(count: int) -> dict[str, int]:
    side = math.isqrt(count)
    return {"n": count, "side": side, "few": max(side // 16, 2)}


def _complex(x: Any) -> Any:
    return x + 1j * x[::-1]


def _distinct(x: Any) -> Any:
    """A permutation, which depends on `x`."""
    return numpy.random.default_rng(int(abs(x[0]) * 1000)).permutation(x.size)


def _well_conditioned(x: Any) -> Any:
    """Symmetric, with eigenvalues between 1/2 and 3/2."""
    return numpy.eye(len(x), dtype=x.dtype) + (x + x.T) / (8 * math.sqrt(len(x)))


def inputs(count: int, size: int) -> dict[str, Input]:
    """Those that grow have about `count` elements, or suit an algorithm that costs more."""
    _, side, few = numbers(count).values()
    order = max(side // 4, 2)  # of a matrix to factorise
    edge = round(count ** (1 / 3))
    width = 2 ** ((size.bit_length() - 1) // 2)  # of a transform
    flat, square = (count,), (side, side)

    def integers(classes: int, least: int = 0, dtype: str = "int64", shape: Any = flat) -> Input:
        return Input(shape, "labels", classes, prepare=lambda x: (x + least).astype(dtype))

    return {
        **dict.fromkeys(["a", "b", "c"], Input(flat)),
        **dict.fromkeys(["p", "q"], Input(flat, "positive")),
        **dict.fromkeys(["z", "w"], Input(flat, prepare=_complex)),
        **dict.fromkeys(["mask", "mask2"], Input(flat, prepare=lambda x: x > 0)),
        "host": Input(flat, on_host=True),
        "unit": Input(flat, "positive", prepare=lambda x: x / (1 + x)),
        "above_one": Input(flat, "positive", prepare=lambda x: 1 + x),
        "signs": Input(flat, prepare=lambda x: numpy.copysign(1, x)),
        "gappy": Input(flat, "positive", prepare=lambda x: numpy.where(x > 2, numpy.nan, x)),
        "distinct": Input(flat, prepare=lambda x: _distinct(x).astype(x.dtype)),
        "shuffled": Input(flat, prepare=_distinct),
        "starts": Input((math.ceil(count / 50),), prepare=lambda x: 50 * numpy.arange(x.size)),
        **dict.fromkeys(["i", "j"], integers(count)),
        **dict.fromkeys(["ints", "ints2"], integers(2**15, 1, "int32")),
        "small": integers(4, 1, "int32"),
        "labels": integers(1000),
        "bits": integers(2),
        "octets": integers(256, dtype="uint8"),
        "picks": integers(side, shape=(side,)),
        "grid": Input((1000,), prepare=lambda x: numpy.linspace(-4, 4, x.size, dtype=x.dtype)),
        "table": Input((1000,)),
        "taps": Input((31,)),
        "terms": Input((4,)),
        "shares": Input((4,), prepare=lambda x: numpy.array([0.125, 0.125, 0.25, 0.5])),
        "zeros_of": Input((few,), prepare=lambda x: x / (4 * x.size)),
        **dict.fromkeys(["u", "v"], Input((side,))),
        **dict.fromkeys(["A", "B"], Input(square)),
        "Picks": integers(side, shape=square),
        "Permutations": Input(square, prepare=numpy.argsort),
        "Pair": Input((2, count)),
        "Keys": integers(1000, shape=(2, count // 2)),
        **dict.fromkeys(["Points", "Points2"], Input((count // 3, 3))),
        "Cube": Input((edge,) * 3),
        "Block": Input((math.isqrt(side),) * 2),
        "Covariance": Input((4, 4), prepare=_well_conditioned),
        "M": Input((order, order), prepare=_well_conditioned),
        "N": Input((order, order)),
        "y": Input((order,)),
        "Small": Input((few, few), prepare=_well_conditioned),
        "Stack": Input(
            (max(count // 256, 2), 4, 4), prepare=lambda x: x / 8 + numpy.eye(4, dtype=x.dtype)
        ),
        "Rows": Input((count // width, width)),
        "ComplexRows": Input((count // width, width), prepare=_complex),
        "Spectra": Input((count // width, width), prepare=numpy.fft.rfft),
        "Image": Input((width, width)),
        "ComplexImage": Input((width, width), prepare=_complex),
        "Spectrum": Input((width, width), prepare=numpy.fft.rfft2),
    }
