"""Everyday expressions, as NumPy and CuPy users write them and with PyTorch's own functions.

A parameter's name chooses its operand. In the table, a compound expression's name ends in `*`.
"""

import inspect
import math
from dataclasses import replace
from typing import Any

from clarray._bench.case import Case, Input, Lengths, Op, Row, Suite, format_size
from clarray._bench.suites import formulas as f
from clarray._bench.summaries import CLIFF, list_cases, mean_speed_up, speed_ups

_SLOWER = 1.2
_SHORT = {"add", "sum", "gelu", "layer norm", "softmax", "mean squared error", "adam"}


def _case(name: str, op: Op, torch: Op | None = None, **options: Any) -> Case:
    case = Case(name, op, variants={"torch": torch or op}, split=-2, short=name in _SHORT)
    return replace(case, **options)


def _loss(name: str, op: Op, torch_name: str, **options: Any) -> Case:
    def torch_op(torch: Any, *operands: Any) -> Any:
        return getattr(torch.nn.functional, torch_name)(*operands)

    return _case(name, op, torch_op, averaged=True, **options)


_SINGLE = [
    _case("add", lambda xp, x, y: x + y),
    _case("scale", lambda xp, x: x * 2),
    _case("add bias", lambda xp, x, beta: x + beta),
    _case("exp", lambda xp, x: xp.exp(x)),
    _case("tanh", lambda xp, x: xp.tanh(x)),
    _case("relu", lambda xp, x: xp.maximum(x, 0), lambda t, x: x.relu()),
    _case("sum", lambda xp, x: x.sum(), split=None),
    _case("column sums", lambda xp, x: x.sum(axis=0), split=-1),
    _case("row maxima", lambda xp, x: x.max(axis=1), lambda t, x: x.amax(1)),
    _case("row argmax", lambda xp, x: x.argmax(axis=1)),
    _case("row variances", lambda xp, x: x.var(axis=1), lambda t, x: x.var(1, correction=0)),
    _case(
        "adam kernel",
        f.adam_kernel,
        variants={"pyopencl": f.pyopencl_adam_kernel, "torch": None, "numpy": None},
        reference=f.adam,
    ),
]

_COMPOUND = [
    _case("axpy", lambda xp, x, y: 2.5 * x + y, lambda t, x, y: y.add(x, alpha=2.5)),
    _case("chain", lambda xp, x, y: (x + y) * (x + y) * (x / 2)),
    _case(
        "row distances",
        lambda xp, x, y: xp.sqrt(((x - y) ** 2).sum(axis=1)),
        lambda t, x, y: t.linalg.vector_norm(x - y, dim=1),
    ),
    _case(
        "bias and relu",
        lambda xp, x, beta: xp.maximum(x + beta, 0),
        lambda t, x, beta: (x + beta).relu_(),
    ),
    _case(
        "leaky relu",
        lambda xp, x: xp.where(x > 0, x, 0.2 * x),
        lambda t, x: t.nn.functional.leaky_relu(x, 0.2),
    ),
    _case("sigmoid", lambda xp, x: 1 / (1 + xp.exp(-x)), lambda t, x: x.sigmoid()),
    _case("silu", lambda xp, x: x / (1 + xp.exp(-x)), lambda t, x: t.nn.functional.silu(x)),
    _case("gelu", f.gelu, lambda t, x: t.nn.functional.gelu(x, approximate="tanh")),
    # PyTorch's gradients are the kernels that its autograd calls.
    _case(
        "relu gradient",
        lambda xp, x, g: g * (x > 0),
        lambda t, x, g: t.ops.aten.threshold_backward.default(g, x, 0),
    ),
    _case(
        "sigmoid gradient",
        lambda xp, y, g: g * y * (1 - y),
        lambda t, y, g: t.ops.aten.sigmoid_backward.default(g, y),
    ),
    _case(
        "tanh gradient",
        lambda xp, y, g: g * (1 - y * y),
        lambda t, y, g: t.ops.aten.tanh_backward.default(g, y),
    ),
    _case(
        "softmax gradient",
        lambda xp, p, x: p * (x - (x * p).sum(axis=1, keepdims=True)),
        lambda t, p, x: t._softmax_backward_data(x, p, 1, p.dtype),
    ),
    _case(
        "batch norm",
        lambda xp, x, gamma, beta: f.normalize(xp, x, gamma, beta, 0),
        f.torch_batch_norm,
        split=-1,
    ),
    _case(
        "batch norm NCHW",
        lambda xp, maps, scale, shift: f.normalize(xp, maps, scale, shift, (0, 2, 3)),
        f.torch_batch_norm,
        split=-3,
    ),
    _case(
        "layer norm",
        lambda xp, x, gamma, beta: f.normalize(xp, x, gamma, beta, 1),
        lambda t, x, gamma, beta: t.nn.functional.layer_norm(x, gamma.shape, gamma, beta),
    ),
    _case("softmax", f.softmax, lambda t, x: x.softmax(1)),
    _case("log softmax", f.log_softmax, lambda t, x: x.log_softmax(1)),
    _loss("mean squared error", lambda xp, x, y: ((x - y) ** 2).mean(), "mse_loss"),
    _loss("huber loss", f.huber, "huber_loss"),
    _loss("sigmoid cross-entropy", f.sigmoid_cross_entropy, "binary_cross_entropy_with_logits"),
    _loss("softmax cross-entropy", f.softmax_cross_entropy, "cross_entropy", split=(-2, -1)),
    _case("sgd", f.sgd, lambda t, w, g: w.sub_(g, alpha=f.RATE)),
    _case("momentum", f.momentum, f.torch_momentum),
    _case("rmsprop", f.rmsprop, f.torch_rmsprop),
    _case("adam", f.adam, f.torch_adam),
]


def _cases(size: int, length: Lengths) -> list[Case]:
    width, channels, side = (1000, 50, 20) if size >= 10**5 else (100, 10, 5)
    columns = length(width)
    matrix = length(size // width), columns
    nchw = length(size // (channels * side**2)), length(channels), *[length(side)] * 2
    operands = {
        **dict.fromkeys(("x", "y", "w"), Input(matrix)),
        **dict.fromkeys(("p", "g", "m", "v"), Input(matrix, "positive")),
        **dict.fromkeys(("gamma", "beta"), Input((columns,))),
        **dict.fromkeys(("scale", "shift"), Input((nchw[1], 1, 1))),
        "maps": Input(nchw),
        "labels": Input(matrix[:1], "labels", classes=columns),
    }

    def complete(case: Case, kind: str, mark: str) -> Case:
        inputs = [operands[name] for name in list(inspect.signature(case.op).parameters)[1:]]
        return replace(case, name=case.name + mark, kind=kind, inputs=inputs)

    single = [complete(case, "single", "") for case in _SINGLE]
    return single + [complete(case, "compound", " *") for case in _COMPOUND]


def _summarize(rows: list[Row], peers: list[str]) -> list[str]:
    sizes = sorted({row.size for row in rows})
    groups = {"all": rows} | {format_size(n): [r for r in rows if r.size == n] for n in sizes}
    largest = format_size(sizes[-1])
    groups[f"compound (*) at {largest}"] = [r for r in groups[largest] if r.kind == "compound"]
    lines = []
    for peer in peers:
        if not (ratios := speed_ups(rows, peer)):
            continue
        slower = sum(ratio < 1 / _SLOWER for ratio, _ in ratios)
        cliffs = [(ratio, label) for ratio, label in reversed(ratios) if ratio > CLIFF]
        lines += [
            f"Speed-up over {peer}, the geometric mean over a number of cases:",
            *(f"  {name:<22}{mean_speed_up(group, peer)}" for name, group in groups.items()),
            f"  {slower} of {len(ratios)} cases are more than {_SLOWER}x slower",
            f"  the worst: {list_cases(ratios[:5])}",
        ]
        if cliffs:
            lines.append(
                f"  {len(cliffs)} wins above {CLIFF}x are left out of the means; "
                f"the greatest: {list_cases(cliffs[:5])}"
            )
    return lines


SUITE = Suite(
    "expressions",
    _cases,
    sizes=lambda most: [10**power for power in range(3, min(8, int(math.log10(most))) + 1)],
    summarize=_summarize,
    short_sizes=(10**3, 10**6),
)
