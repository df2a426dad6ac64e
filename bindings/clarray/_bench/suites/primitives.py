"""Scans, sorts, gathers, scatters, masks and joins, each small and large."""

import math
from typing import Any

from clarray._bench.case import Case, Input, Lengths, Suite
from clarray._bench.summaries import gigabytes_per_second, mean_and_worst


def _assign(xp: Any, a: Any, key: Any, values: Any) -> Any:
    a[key] = values
    return (a,)


def _add_at(xp: Any, a: Any, indices: Any, values: Any) -> Any:
    xp.add.at(a, indices, values)
    return (a,)


def _argsort(xp: Any, a: Any) -> Any:
    return xp.argsort(a, kind="stable")


def _join_many(xp: Any, a: Any) -> Any:
    return xp.concatenate([a] * 100, axis=1)


def _cases(size: int, length: Lengths) -> list[Case]:
    count, side, height = length(size), length(math.isqrt(size)), length(size // 100)
    flat, square, rows = Input((count,)), Input((side, side)), Input((height, 100))
    short_rows = Input((length(max(size // 1000, 1)), 10))
    indices = Input((count,), "labels", count)
    return [
        Case("cumsum", lambda xp, a: a.cumsum(), [flat], in_norm=True, short=True),
        Case("N x 100 cumsum(1)", lambda xp, a: a.cumsum(1), [rows], split=-2),
        Case("square cumsum(0)", lambda xp, a: a.cumsum(0), [square], split=-1),
        Case("sort", lambda xp, a: xp.sort(a), [flat], exact=True, short=True),
        Case("sort of int64", lambda xp, a: xp.sort(a), [indices]),
        Case("argsort", _argsort, [flat]),
        Case("N x 100 sort", lambda xp, a: xp.sort(a), [rows], split=-2, exact=True),
        Case("square argsort", _argsort, [square], split=-2),
        Case("take", lambda xp, a, i: a[i], [flat, indices], exact=True),
        Case(
            "take of rows",
            lambda xp, a, i: a[i],
            [rows, Input((height,), "labels", height)],
            exact=True,
        ),
        # In CuPy, any of the values for a repeated index may win.
        Case("scatter", _assign, [flat, indices, flat], undefined=True),
        Case("scatter_add", _add_at, [flat, indices, flat]),
        Case("a[b > 0]", lambda xp, a, b: a[b > 0], [flat, flat], exact=True, short=True),
        Case("a[b > 0] = 0", lambda xp, a, b: _assign(xp, a, b > 0, 0), [flat, flat], exact=True),
        Case("nonzero(a > 0)", lambda xp, a: xp.nonzero(a > 0), [square]),
        Case("bincount", lambda xp, a: xp.bincount(a), [Input((count,), "labels", 100)]),
        Case("concatenate", lambda xp, a, b: xp.concatenate([a, b]), [flat, flat], exact=True),
        Case("concatenate of 100, axis 1", _join_many, [short_rows], exact=True),
        Case("stack, last axis", lambda xp, *parts: xp.stack(parts, -1), [flat] * 3, exact=True),
        Case("pad, reflected", lambda xp, a: xp.pad(a, 2, "reflect"), [square], exact=True),
    ]


SUITE = Suite(
    "primitives",
    _cases,
    sizes=lambda most: [1000, min(2**24, most)],
    summarize=mean_and_worst,
    figures={"GB/s": gigabytes_per_second},
    without=("torch", "pyopencl", "clblast"),
    most_on_cpu=2**22,
)
