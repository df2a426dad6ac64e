"""Matrix products, M x N x K. The size is the most elements that an operand may have."""

from clarray._bench.case import Case, Input, Lengths, Op, Suite
from clarray._bench.summaries import mean_and_worst

_OPS: dict[str, Op] = {
    "a @ b": lambda xp, a, b: a @ b,
    "a.T @ b": lambda xp, a, b: a.T @ b,
    "a @ b.T": lambda xp, a, b: a @ b.T,
}

_PRODUCTS = [
    ("a @ b.T", 100, 1000, 784),
    ("a.T @ b", 1000, 784, 100),
    ("a @ b", 256, 256, 256),
    ("a @ b", 1025, 1025, 1025),
    ("a @ b", 4096, 4096, 4096),
]


def _cases(size: int, length: Lengths) -> list[Case]:
    cases = []
    for form, *standard in _PRODUCTS:
        m, n, k = map(length, standard)
        a = (k, m) if "a.T" in form else (m, k)
        b = (n, k) if "b.T" in form else (k, n)
        case = Case(
            f"{form}, {m} x {n} x {k}",
            _OPS[form],
            [Input(a), Input(b)],
            flops=2 * m * n * k,
            short=standard[0] == 1025,
        )
        if case.elements <= size:
            cases.append(case)
    return cases


SUITE = Suite(
    "products",
    _cases,
    sizes=lambda most: [min(2**24, most // 4)],
    summarize=mean_and_worst,
    figures={"GFLOP/s": lambda row, rows: row.flops / row.seconds["clarray"] / 1e9},
)
