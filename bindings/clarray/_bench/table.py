"""Prints a report. Times are in microseconds, and a peer's is followed by clarray's speed-up."""

from clarray._bench.case import Row, format_size
from clarray._bench.report import Report, Section


def print_report(report: Report) -> None:
    for section in report.sections:
        print_heading(report, section)
        for row in section.rows:
            print_row(report, section, row)
        print_summary(section)


def print_heading(report: Report, section: Section) -> None:
    print("", *report.describe_libraries(), sep="\n")
    title = f"{section.suite.upper()}, us (speed-up)"
    _print_line(title, "dtype", "size", ["clarray", *section.figures], report.peers(section))


def print_row(report: Report, section: Section, row: Row) -> None:
    def cell(name: str) -> str:
        if name not in row.seconds:
            return row.outcomes[name]
        speed_up = row.speed_up(name) if name != "clarray" else None
        return _number(1e6 * row.seconds[name]) + (f" ({_number(speed_up)}x)" if speed_up else "")

    figures = [_number(row.figures[name]) if row.figures else "" for name in section.figures]
    peers = [cell(peer) for peer in report.peers(section)]
    dtype = row.dtype.replace("float", "f")
    _print_line(row.name, dtype, format_size(row.size), [cell("clarray"), *figures], peers)
    for name, reason in row.reasons.items():
        if row.outcomes[name] != "absent":
            print(f"    {name}: {reason}", flush=True)


def print_summary(section: Section) -> None:
    print("", *section.summary, sep="\n", flush=True)


def _print_line(name: str, dtype: str, size: str, ours: list[str], peers: list[str]) -> None:
    cells = [f"{cell:>9}" for cell in ours] + [f"{cell:>16}" for cell in peers]
    print(f"{name:<38}{dtype:>5} {size:>5}", *cells, flush=True)


def _number(value: float) -> str:
    return f"{value:.{sum(value < limit for limit in (100, 10, 0.1))}f}"
