"""NumPy's compound routines, which are built from the primitives, each small and large."""

import dataclasses
import math
from typing import Any

from clarray._bench.case import Case, Input, Lengths
from clarray._bench.suites import primitives


def _maximum_at(xp: Any, a: Any, indices: Any, values: Any) -> Any:
    xp.maximum.at(a, indices, values)
    return (a,)


def _reduceat(xp: Any, a: Any) -> Any:
    return xp.add.reduceat(a, xp.arange(0, a.size, 50))


def _grid(xp: Any) -> Any:
    return xp.arange(-512, 512, dtype="float32") / 128


def _cases(size: int, length: Lengths) -> list[Case]:
    count, side, height = length(size), length(math.isqrt(size)), length(size // 100)
    flat, square, rows = Input((count,)), Input((side, side)), Input((height, 100))
    indices, labels = Input((count,), "labels", count), Input((count,), "labels", 1000)
    return [
        Case("unique", lambda xp, a: xp.unique(a), [labels]),
        Case("isin", lambda xp, a, b: xp.isin(a, b), [indices, Input((1000,), "labels", count)]),
        Case("lexsort", lambda xp, a: xp.lexsort(a), [Input((2, count), "labels", 1000)]),
        Case("searchsorted", lambda xp, a: xp.searchsorted(_grid(xp), a), [flat], split=-1),
        Case("histogram", lambda xp, a: xp.histogram(a, 64, (-4, 4))[0], [flat]),
        Case("median", lambda xp, a: xp.median(a), [flat]),
        Case("N x 100 median(1)", lambda xp, a: xp.median(a, 1), [rows]),
        Case("nanmean", lambda xp, a: xp.nanmean(a), [Input((count,), "positive")]),
        Case("square nanstd(0)", lambda xp, a: xp.nanstd(a, 0), [square], split=-1),
        Case("N x 100 cov", lambda xp, a: xp.cov(a.T, dtype=a.dtype), [rows], in_norm=True),
        Case("diff", lambda xp, a: xp.diff(a), [flat]),
        Case("square gradient(0)", lambda xp, a: xp.gradient(a, axis=0), [square], split=-1),
        Case(
            "convolve, 31 taps",
            lambda xp, a, b: xp.convolve(a, b),
            [flat, Input((31,))],
            in_norm=True,
        ),
        Case("add.reduceat", _reduceat, [flat], in_norm=True),
        Case("maximum.at", _maximum_at, [flat, indices, flat], exact=True),
        Case("roll", lambda xp, a: xp.roll(a, (3, 5), (0, 1)), [square], exact=True),
        Case("tile", lambda xp, a: xp.tile(a, (1, 3)), [rows], exact=True),
        Case("repeat", lambda xp, a: xp.repeat(a, 3), [flat], exact=True),
        Case("triu", lambda xp, a: xp.triu(a), [square], exact=True),
        Case("packbits", lambda xp, a: xp.packbits(a > 0), [flat]),
    ]


SUITE = dataclasses.replace(primitives.SUITE, name="routines", cases=_cases)
