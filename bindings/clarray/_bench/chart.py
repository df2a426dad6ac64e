"""Draws a report: a panel for each suite, a line for each case, a dot for each size and dtype."""

import importlib
from pathlib import Path
from typing import Any

from clarray._bench.report import Report, Section
from clarray._bench.suites.bandwidth import SHARE

FORMATS = (".png", ".svg", ".pdf")

_INCHES_FOR_A_LINE = 0.19
_MARGIN_LINES = 6


def draw(report: Report, path: Path) -> None:
    sections = [section for section in report.sections if section.rows]
    names = [list(dict.fromkeys(row.name for row in section.rows)) for section in sections]
    heights = [len(lines) + _MARGIN_LINES for lines in names]
    figure = importlib.import_module("matplotlib.figure").Figure(
        (10, _INCHES_FOR_A_LINE * (sum(heights) + len(report.libraries))), layout="constrained"
    )
    figure.suptitle("\n".join(report.describe_libraries()), fontsize=9)
    ratios = [len(lines) + 1 for lines in names]
    panels = figure.subplots(len(sections), squeeze=False, height_ratios=ratios)[:, 0]
    for panel, section, lines in zip(panels, sections, names, strict=True):
        _draw_section(panel, section, lines, report.peers(section))
    figure.savefig(path, dpi=120)


def _draw_section(panel: Any, section: Section, lines: list[str], peers: list[str]) -> None:
    rows = [row for row in section.rows if "clarray" in row.seconds]
    if SHARE in section.figures:
        series = {
            dtype: [(row.figures[SHARE], row) for row in rows if row.dtype == dtype]
            for dtype in dict.fromkeys(row.dtype for row in rows)
        }
        panel.set_xlabel("clarray's share of copy bandwidth, %")
        panel.axvline(0, color="none")
        panel.axvline(100, color="gray")
    elif peers:
        series = {peer: [(x, row) for row in rows if (x := row.speed_up(peer))] for peer in peers}
        panel.set_xlabel("clarray's speed-up; larger dots are larger arrays")
        panel.set_xscale("log", base=2)
        panel.xaxis.set_major_formatter("{x:.3g}x")
        panel.axvline(1, color="gray")
    else:
        series = {"clarray": [(1e6 * row.seconds["clarray"], row) for row in rows]}
        panel.set(xlabel="microseconds; larger dots are larger arrays", xscale="log")
    sizes = sorted({row.size for row in rows})
    for color, (label, points) in enumerate(series.items()):
        if points:
            xs = [x for x, _ in points]
            ys = [lines.index(row.name) for _, row in points]
            areas = [14 + 9 * sizes.index(row.size) for _, row in points]
            panel.scatter(xs, ys, areas, f"C{color}", label=label, alpha=0.7, linewidths=0)
    panel.set_yticks(range(len(lines)), lines, fontsize=8)
    panel.set(ylim=(len(lines), -1), title=section.suite)
    panel.grid(alpha=0.25)
    if any(series.values()):
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
