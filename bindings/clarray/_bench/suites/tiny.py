"""The host's cost for an op on a few elements.

A kept op's results all go into a list, and clarray may launch many together. An op launched alone
is followed by a flush.
"""

from dataclasses import replace

from clarray._bench.case import Case, Input, Lengths, Op, Row, Suite

_LAUNCHES: dict[str, Op] = {
    "a + b": lambda xp, a, b: a + b,
    "a * 2": lambda xp, a, b: a * 2,
    "exp(a)": lambda xp, a, b: xp.exp(a),
    "a.sum()": lambda xp, a, b: a.sum(),
}


def _cases(size: int, length: Lengths) -> list[Case]:
    count = length(size)
    launches = [Case(name, op, short=name == "a + b") for name, op in _LAUNCHES.items()]
    others = [
        Case("a view", lambda xp, a, b: a[1:], exact=True),
        Case(
            "empty",
            lambda xp, a, b: xp.empty(count, a.dtype),
            variants={"torch": lambda torch, a, b: a.new_empty(count)},
            undefined=True,
        ),
        Case(
            "float(a.sum())",
            lambda xp, a, b: float(a.sum()),
            variants={"pyopencl": lambda xp, a, b: float(a.sum().get())},
        ),
    ]
    cases = [
        *(replace(case, name=f"{case.name}, kept", kept=True) for case in launches),
        *(replace(case, name=f"{case.name}, launched alone") for case in launches),
        *(replace(case, kept=True, short=True) for case in others),
    ]
    return [replace(case, inputs=[Input((count,))] * 2) for case in cases]


def _summarize(rows: list[Row], peers: list[str]) -> list[str]:
    lines = []
    for peer in peers:
        groups: dict[str, list[float]] = {}
        for row in rows:
            if ratio := row.speed_up(peer):
                groups.setdefault(row.name.rpartition(", ")[2], []).append(1 / ratio)
        if groups:
            worst = ", ".join(f"{name} {max(costs):.2f}x" for name, costs in groups.items())
            lines.append(f"clarray's time over that of {peer}, at worst: {worst}")
    return lines


SUITE = Suite("tiny", _cases, sizes=lambda most: [16], summarize=_summarize, fixed_sizes=True)
