"""Large ops that memory limits, as a share of the bandwidth of the fastest library's copy."""

import math
import statistics
from dataclasses import replace
from typing import Any

from clarray._bench.case import Case, Input, Lengths, Op, Row, Shape, Suite, format_size
from clarray._bench.summaries import gigabytes_per_second

SHARE = "% of copy"

_COPY, _ADD, _CHAIN = "a.copy()", "a + b", "(a+b) * (a+b) * (a/2)"
_SHORT = {_COPY, _ADD, _CHAIN, "a + row", "sum", "square sum(0)", "square sum(1)", "square a.T"}


def _case(name: str, op: Op, *shapes: Shape, torch: Op | None = None, **options: Any) -> Case:
    variants = {"torch": torch or op}
    return Case(name, op, [Input(shape) for shape in shapes], variants=variants, **options)


def _add(name: str, *shapes: Shape) -> Case:
    return _case(name, lambda xp, a, b: a + b, *shapes, split=-len(shapes[0]))


def _reduce(layout: str, method: str, shape: Shape, *axes: int) -> Case:
    options = {"axis": axes if len(axes) > 1 else axes[0]} if axes else {}
    unbiased = {"correction": 0} if method == "var" else {}
    return _case(
        f"{layout} {method}({','.join(map(str, axes))})" if axes else method,
        lambda xp, a: getattr(a, method)(**options),
        shape,
        torch=lambda torch, a: getattr(a, method)(**options, **unbiased),
        split=min(set(range(len(shape))) - set(axes)) - len(shape) if axes else None,
    )


def _permute(name: str, shape: Shape, *axes: int) -> Case:
    return _case(
        name,
        lambda xp, a: xp.ascontiguousarray(a.transpose(axes)),
        shape,
        torch=lambda torch, a: a.permute(axes).contiguous(),
        split=shape.index(max(shape)) - len(shape),
        exact=True,
    )


def _cases(size: int, length: Lengths) -> list[Case]:
    def tall(*rest: int) -> Shape:
        return length(size // math.prod(rest)), *rest

    side = math.isqrt(size)
    flat = tall()
    square = rows, columns = length(side), length(side)
    odd = length.odd(side), length.odd(side - 2)
    nchw = {"NCHW 56x56": tall(64, 56, 56), "NCHW 7x7": tall(512, 7, 7)}
    talls = {width: tall(width) for width in (3, 16, 100)}
    matrices: dict[str, Shape] = {"square": square, "odd": odd}
    matrices |= {f"N x {width}": shape for width, shape in talls.items()}
    matrices |= {f"{height} x N": talls[height][::-1] for height in (3, 16)}
    images = {3: tall(3, 224, 224), 64: nchw["NCHW 56x56"]}
    batched = tall(length(128), length(256))

    kinds = {
        "copy": [
            _case(
                _COPY,
                lambda xp, a: a.copy(),
                flat,
                torch=lambda torch, a: a.clone(),
                split=-1,
                exact=True,
            ),
        ],
        "contiguous": [
            _add(_ADD, flat, flat),
            _case("a * 2", lambda xp, a: a * 2, flat, split=-1),
            _case("exp(a)", lambda xp, a: xp.exp(a), flat, split=-1),
            _case(_CHAIN, lambda xp, a, b: (a + b) * (a + b) * (a / 2), flat, flat, split=-1),
        ],
        "broadcast": [
            _add("a + row", square, (columns,)),
            _add("a + column", square, (rows, 1)),
            _add("odd a + row", odd, odd[1:]),
            _add("odd a + column", odd, (odd[0], 1)),
            _add("N x 3 + row", talls[3], (3,)),
            _add("N x 3 + column", talls[3], (talls[3][0], 1)),
            *(_add(f"{name} + channel", shape, (shape[1], 1, 1)) for name, shape in nchw.items()),
        ],
        "offset views": [
            _case("a[1:] + b[:-1]", lambda xp, a, b: a[1:] + b[:-1], flat, flat, split=-1),
            _case(
                "a[:, 1:] + b[:, :-1]",
                lambda xp, a, b: a[:, 1:] + b[:, :-1],
                square,
                square,
                split=-2,
            ),
        ],
        "whole reductions": [
            _reduce("", method, flat) for method in ("sum", "max", "mean", "var", "argmax")
        ],
        "axis reductions": [
            *(_reduce(name, "sum", it, axis) for name, it in matrices.items() for axis in (0, 1)),
            *(_reduce(name, m, it, 0, 2, 3) for name, it in nchw.items() for m in ("sum", "var")),
            _reduce("middle axis", "sum", batched, 1),
        ],
        "transposes": [
            *(_permute(f"{name} a.T", shape, 1, 0) for name, shape in matrices.items()),
            _case(
                "a.T + b",
                lambda xp, a, b: xp.ascontiguousarray(a.T + b),
                square,
                square[::-1],
                torch=lambda torch, a, b: (b + a.T).contiguous(),  # laid out as its first operand
                split=(-1, -2),
            ),
            _case(
                "a.T + b.T",
                lambda xp, a, b: xp.ascontiguousarray(a.T + b.T),
                square,
                square,
                torch=lambda torch, a, b: (a.T + b.T).contiguous(),
                split=-1,
            ),
            *(_permute(f"NCHW to NHWC, C={c}", shape, 0, 2, 3, 1) for c, shape in images.items()),
            *(
                _permute(f"NHWC to NCHW, C={c}", (n, h, w, c), 0, 3, 1, 2)
                for n, c, h, w in images.values()
            ),
            _permute("batched transpose", batched, 0, 2, 1),
        ],
    }
    return [
        replace(case, kind=kind, short=case.name in _SHORT)
        for kind, cases in kinds.items()
        for case in cases
    ]


def _copy_rate(rows: list[Row], like: Row) -> tuple[float, str]:
    """GB/s of the fastest copy with the same size and dtype, and whose it is."""
    rates = (
        (row.bytes / seconds / 1e9, name)
        for row in rows
        if (row.name, row.size, row.dtype) == (_COPY, like.size, like.dtype)
        for name, seconds in row.seconds.items()
    )
    return max(rates, default=(math.nan, "no library"))


def _share(row: Row, rows: list[Row]) -> float:
    return 100 * gigabytes_per_second(row, rows) / _copy_rate(rows, row)[0]


def _summarize(rows: list[Row], peers: list[str]) -> list[str]:
    lines = []
    for copy in (row for row in rows if row.name == _COPY):
        rate, fastest = _copy_rate(rows, copy)
        lines.append(
            f"{copy.dtype}, {format_size(copy.size)} elements: "
            f"clarray's share of {rate:.1f} GB/s, the copy bandwidth of {fastest}"
        )
        group = [r for r in rows if r.figures and (r.size, r.dtype) == (copy.size, copy.dtype)]
        for kind in dict.fromkeys(row.kind for row in group):
            shares = sorted((row.figures[SHARE], row.name) for row in group if row.kind == kind)
            mean = statistics.mean(share for share, _ in shares)
            lines.append(f"  {kind:<18}mean{mean:4.0f}%, worst{shares[0][0]:4.0f}%: {shares[0][1]}")
        seconds = {row.name: row.seconds["clarray"] for row in group}
        if _CHAIN in seconds and _ADD in seconds:
            lines.append(f"  {_CHAIN} takes {seconds[_CHAIN] / seconds[_ADD]:.2f}x {_ADD}")
    return lines


SUITE = Suite(
    "bandwidth",
    _cases,
    sizes=lambda most: [min(2**26, 4 ** int(math.log2(most) / 2))],
    summarize=_summarize,
    figures={"GB/s": gigabytes_per_second, SHARE: _share},
    dtypes=("float32", "float16"),
    baseline=_COPY,
)
