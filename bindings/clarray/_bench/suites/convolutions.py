"""Convolutions: forward, the data gradient and the filter gradient.

A layer is named "batch:channels>filters size", then its taps (k), stride (s), dilation (d) and
groups (g). Its batch is halved until its images, filter and output together fit in the size.
"""

import math
from dataclasses import replace
from random import Random

from clarray._bench import summaries
from clarray._bench.case import Case, Lengths, Row, Suite
from clarray._bench.convolution import PASSES, Layer

# Five of ResNet-50's layers and one of VGG's.
_STANDARD = [
    Layer(64, 3, 64, (224, 224), 7, stride=2),
    Layer(64, 64, 256, (56, 56), 1),
    Layer(64, 64, 64, (56, 56), 3),
    Layer(64, 1024, 256, (14, 14), 1),
    Layer(64, 256, 256, (14, 14), 3),
    Layer(64, 512, 512, (28, 28), 3),
]

_EXTRA = {
    "1-D": Layer(32, 128, 128, (4000,), 5, dilation=2),
    "2-D": Layer(64, 128, 128, (28, 28), 3),
    "3-D": Layer(8, 32, 64, (16, 56, 56), 3),
    "depthwise": Layer(64, 256, 256, (28, 28), 3, groups=256),
}

# How many layers of each kind a seed draws.
_FRESH = {
    "stem": 2,
    "1x1": 4,
    "3x3": 4,
    "strided": 2,
    "5x5": 1,
    "dilated": 1,
    "grouped": 1,
    "depthwise": 2,
}

# Channels times the side of an image, which most networks keep about constant: 64 at 56, 256 at 14.
_WIDTH = 3584


def _draw(kind: str, random: Random) -> Layer:
    def between(low: float, high: float) -> int:
        return round(low * math.pow(high / low, random.random()))

    side = between(96, 256) if kind == "stem" else between(7, 112)
    size = side, random.choice([side, between(side * 3 / 4, side * 4 / 3)])
    multiple = random.choice([1, 8, 16, 32])

    def width(most: float = 2) -> int:
        return -(-between(_WIDTH / side / 2, _WIDTH / side * most) // multiple) * multiple

    batch, channels = between(1, 128), width()
    layer = Layer(batch, channels, random.choice([channels, width()]), size, 3)
    match kind:
        case "stem":
            taps = random.choice([3, 5, 7, 7])
            return replace(layer, channels=3, filters=width(4), taps=taps, stride=2)
        case "1x1":
            return replace(layer, channels=width(4), filters=width(4), taps=1)
        case "strided":
            return replace(layer, taps=random.choice([1, 3, 3]), stride=2)
        case "5x5":
            return replace(layer, taps=5)
        case "dilated":
            return replace(layer, dilation=random.choice([2, 3, 4]))
        case "grouped":
            groups = random.choice([2, 4, 8, 32])
            channels = groups * max(4, channels // groups)
            return replace(layer, channels=channels, filters=channels, groups=groups)
        case "depthwise":
            channels, taps, stride = width(4), random.choice([3, 3, 5, 7]), random.choice([1, 1, 2])
            return Layer(batch, channels, channels, size, taps, stride, groups=channels)
    return layer


def _fitted_cases(kind: str, layer: Layer, size: int) -> list[Case]:
    while layer.batch and sum(map(math.prod, layer.shapes)) > size:
        layer = replace(layer, batch=layer.batch // 2)
    return layer.cases(kind) if layer.batch else []


def _cases(size: int, length: Lengths) -> list[Case]:
    if length.random is None:
        layers = [("standard", layer) for layer in _STANDARD]
    else:
        kinds = [kind for kind, count in _FRESH.items() for _ in range(count)]
        layers = [(kind, _draw(kind, length.random)) for kind in kinds]
    return [case for kind, layer in layers for case in _fitted_cases(kind, layer, size)]


def _extra_cases(size: int, length: Lengths) -> list[Case]:
    cases = []
    for kind, layer in _EXTRA.items():
        cases += _fitted_cases(kind, replace(layer, size=tuple(map(length, layer.size))), size)
    return cases


def _teraflops(row: Row, library: str) -> float:
    return row.flops / row.seconds[library] / 1e12


def _summarize(rows: list[Row], peers: list[str]) -> list[str]:
    layers: dict[str, list[Row]] = {}
    for row in rows:
        layers.setdefault(f"{row.name.partition(' ')[2]}, {row.dtype}", []).append(row)
    libraries = ["clarray", *peers]
    table = {"TFLOP/s, by pass": libraries}
    for layer, passes in layers.items():
        table[layer] = [
            " / ".join(
                f"{_teraflops(it, name):.3g}" if name in it.seconds else "-" for it in passes
            )
            for name in libraries
        ]
    lines = [
        f"{title:<42}" + "".join(f"{cell:>28}" for cell in cells) for title, cells in table.items()
    ]
    for peer in peers:
        lines += summaries.whole_mean_and_worst(rows, peer, peer)
        for name in PASSES:
            chosen = [row for row in rows if row.name.startswith(name)]
            lines += summaries.whole_mean_and_worst(chosen, peer, f"{peer}, {name} only")
    return lines


SUITE = Suite(
    "convolutions",
    _cases,
    sizes=lambda most: [min(2**27, 2 ** (most.bit_length() - 1))],
    summarize=_summarize,
    figures={"TFLOP/s": lambda row, rows: _teraflops(row, "clarray")},
    without=("cupy", "pyopencl", "clblast", "numpy"),
    bytes_for_an_element=24,
    most_on_cpu=2**22,
)

EXTRAS = replace(
    SUITE, name="convolutions-extra", cases=_extra_cases, dtypes=("float32", "float16", "float64")
)
