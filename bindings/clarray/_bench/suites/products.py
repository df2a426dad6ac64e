"""Matrix products, named M x N x K, after the length of a batch if there is one.

The size is the most elements that a case's operands and result may have together.
"""

import math
from dataclasses import replace

from clarray._bench import summaries
from clarray._bench.case import Case, Input, Lengths, Op, Row, Suite

NN, TN, NT = "a @ b", "a.T @ b", "a @ b.T"

_OPS: dict[str, Op] = {
    NN: lambda xp, a, b: a @ b,
    TN: lambda xp, a, b: a.swapaxes(-1, -2) @ b,
    NT: lambda xp, a, b: a @ b.swapaxes(-1, -2),
}

# A layer's forward pass is x @ w.T, its data gradient gy @ w, and its weight gradient gy.T @ x.
_PRODUCTS: dict[str, list[tuple[str, *tuple[int, ...]]]] = {
    "square": [(NN, n, n, n) for n in (128, 256, 512, 1024, 2048, 4096, 8192)],
    "odd": [
        (NN, 1025, 1025, 1025),
        (NT, 333, 777, 555),
        (TN, 1531, 2049, 1023),
        (NN, 67, 4099, 1201),
    ],
    # 784-1000-1000-10 at batch 100.
    "mlp": [
        (NT, 100, 1000, 784),
        (NT, 100, 10, 1000),
        (NN, 100, 1000, 1000),
        (TN, 1000, 784, 100),
    ],
    # 650 units and 10,000 words at batch 20; 700 rows are 35 steps at once.
    "lstm": [
        (NT, 20, 2600, 650),
        (NT, 700, 10000, 650),
        (NN, 20, 650, 10000),
        (TN, 2600, 650, 20),
        (TN, 10000, 650, 700),
    ],
    # 3x3 filters at batch 32: all three passes of 64 channels at 56x56, then 256 at 14x14.
    "conv": [
        (NT, 100352, 64, 576),
        (TN, 576, 100352, 64),
        (NT, 64, 576, 100352),
        (NT, 6272, 256, 2304),
    ],
    # 12 heads of 64 on 8 texts of 512 tokens, then a projection and its weight gradient.
    "attention": [
        (NT, 96, 512, 512, 64),  # q @ k.T, and the gradient of p
        (NN, 96, 512, 64, 512),  # p @ v, and the gradient of q
        (TN, 96, 512, 64, 512),  # the gradients of k and v
        (NT, 4096, 768, 768),
        (TN, 768, 768, 4096),
    ],
    "batch": [(NN, 4096, 16, 16, 16), (NN, 512, 64, 64, 64), (NN, 4, 1024, 1024, 1024)],
}

# Up to this size every element of a result is checked, however long its sums are.
_SMALL_RESULT = 2**20


def _product(kind: str, form: str, *lengths: int) -> Case:
    *batch, m, n, k = lengths
    a_turned, b_turned = form == TN, form == NT
    a = (*batch, k, m) if a_turned else (*batch, m, k)
    b = (*batch, n, k) if b_turned else (*batch, k, n)
    split = -3 if batch else (-1 if a_turned else -2, None)
    return Case(
        f"{kind} {form} {''.join(f'{count}:' for count in batch)}{m}x{n}x{k}",
        _OPS[form],
        [Input(a), Input(b)],
        kind,
        variants={"clblast": lambda xp, a, b: xp.gemm(a, b, a_turned, b_turned)},
        split=split if math.prod(lengths) // k > _SMALL_RESULT else None,
        flops=2 * math.prod(lengths),
    )


def _fits(size: int, *lengths: int) -> bool:
    *batch, m, n, k = lengths
    return math.prod(batch) * (m * k + k * n + m * n) <= size


def _cases(size: int, length: Lengths) -> list[Case]:
    cases = []
    for kind, products in _PRODUCTS.items():
        for form, *standard in products:
            lengths = list(map(length.odd if kind == "odd" else length, standard))
            if _fits(size, *lengths):
                cases.append(replace(_product(kind, form, *lengths), short=standard[0] == 1025))
    return cases


def _extra_cases(size: int, length: Lengths) -> list[Case]:
    cases = []
    for standard in (1000, 4096):
        m, n = length(standard), length(standard)
        if _fits(size, m, n, 1):
            cases += [
                Case(
                    f"vector {form} {m}x{n}",
                    lambda xp, a, b: a @ b,
                    list(map(Input, shapes)),
                    "vector",
                    variants={"clblast": lambda xp, a, b: xp.gemv(a, b)},
                    flops=2 * m * n,
                )
                for form, shapes in (("a @ v", [(m, n), (n,)]), ("v @ a", [(m,), (m, n)]))
            ]
    for layer in ((100, 1000, 784), (4096, 3072, 768)):
        m, n, k = map(length, layer)
        if _fits(size, m, n, k):
            case = Case(
                f"relu(x @ w.T + b) {m}x{n}x{k}",
                lambda xp, x, w, b: xp.maximum(x @ w.T + b, 0),
                [Input((m, k)), Input((n, k)), Input((n,))],
                "layer",
                variants={"torch": lambda xp, x, w, b: b.addmm(x, w.T).relu(), "clblast": None},
                split=(-2, None, None),
                flops=2 * m * n * k,
            )
            cases.append(case)
    return cases


def _with_cublas(row: Row) -> Row:
    times = [row.seconds[name] for name in ("cupy", "torch") if name in row.on_gpu]
    return replace(row, seconds=row.seconds | {"cuBLAS": min(times)}) if times else row


def _summarize(rows: list[Row], peers: list[str]) -> list[str]:
    lines = []
    rows = list(map(_with_cublas, rows))
    for peer in [*peers, "cuBLAS"]:
        name = "cuBLAS, the faster of cupy and torch" if peer == "cuBLAS" else peer
        lines += summaries.whole_mean_and_worst(rows, peer, name)
    return lines


SUITE = Suite(
    "products",
    _cases,
    sizes=lambda most: [min(2**28, 2 ** (most.bit_length() - 1))],
    summarize=_summarize,
    figures={"GFLOP/s": lambda row, rows: row.flops / row.seconds["clarray"] / 1e9},
    without=("pyopencl",),
    bytes_for_an_element=16,
    most_on_cpu=2**26,
)

EXTRAS = replace(SUITE, name="products-extra", cases=_extra_cases, summarize=lambda rows, peers: [])
