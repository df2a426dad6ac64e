"""Draws the README's chart, docs/steps.svg, from the first table of docs/nn-performance.md."""

import re
from pathlib import Path

import matplotlib as mpl
import numpy
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
# The table's columns that are drawn, with their labels and colours.
BARS = {
    "clarray": ("Chainer on clarray", "#9ecae1"),
    "Captured": ("the same, captured", "#08519c"),
    "TF32": ("PyTorch with TF32", "#bdbdbd"),
    "CUDA graphs": ("PyTorch with CUDA graphs", "#737373"),
}


def read_table():
    """The networks' names, and their times by column."""
    page = (DOCS / "nn-performance.md").read_text(encoding="utf-8")
    lines = re.search(r"(^\|.*\n)+", page, re.MULTILINE)[0].splitlines()
    heads, _, *rows = [[cell.strip(" *") for cell in line.split("|")[1:-1]] for line in lines]
    names, *columns = zip(*rows, strict=True)
    return names, dict(zip(heads[1:], numpy.array(columns, float), strict=True))


def main():
    names, times = read_table()
    figure = Figure((9, 3.4), layout="constrained")
    panel = figure.subplots()
    for n, (column, (label, color)) in enumerate(BARS.items()):
        places = numpy.arange(len(names)) + 0.21 * (n - 1.5)
        bars = panel.bar(places, times["PyTorch"] / times[column], 0.21, label=label, color=color)
        panel.bar_label(bars, fmt="%.1f", fontsize=8)
    panel.axhline(1, color="black", linewidth=0.8, zorder=0, label="PyTorch, eager, in float32")
    panel.set_xticks(range(len(names)), names, fontsize=9)
    panel.set(title="A training step on an NVIDIA H200", ylabel="speed beside PyTorch on cuDNN")
    panel.spines[["top", "right"]].set_visible(False)
    panel.legend(frameon=False, fontsize=9, ncols=2)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "clarray"}):
        figure.savefig(DOCS / "steps.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
