"""The sweep's closing lines: means, the widest gaps, and the cases that scale badly."""

from clarray._bench.case import Row, format_size
from clarray._bench.summaries import mean_speed_up, speed_ups

# How many times slower than a peer is a gap. On a CPU a launch outweighs NumPy's small ops, so
# only the largest size counts there.
_GAP_ON_A_GPU, _GAP_ON_A_CPU = 2, 3
_FEWEST_LISTED = 10
# Leaving the caches, and the logarithm of a sort, stay below this.
_MOST_EXCESS_GROWTH = 3


def summarize(rows: list[Row], peers: list[str]) -> list[str]:
    lines = []
    for peer in peers:
        if speed_ups(rows, peer):
            lines += [*_means(rows, peer), *_gaps(rows, peer), ""]
    return lines + _scaling(rows) + _trouble(rows)


def _sizes(rows: list[Row]) -> list[int]:
    return sorted({row.size for row in rows})


def _means(rows: list[Row], peer: str) -> list[str]:
    lines = [f"Speed-up over {peer}: geometric mean {mean_speed_up(rows, peer)}"]
    for size in _sizes(rows):
        mean = mean_speed_up([row for row in rows if row.size == size], peer)
        lines.append(f"  at {format_size(size)}: {mean}")
    return lines


def _gaps(rows: list[Row], peer: str) -> list[str]:
    rows = [row for row in rows if row.speed_up(peer)]
    limit, where = _GAP_ON_A_GPU, ""
    if not any("clarray" in row.on_gpu for row in rows):
        largest = _sizes(rows)[-1]
        rows = [row for row in rows if row.size == largest]
        limit, where = _GAP_ON_A_CPU, f" at {format_size(largest)}"
    gaps = sorted(
        ((row.seconds["clarray"] / row.seconds[peer], row) for row in rows), key=_worst_first
    )
    count = sum(gap > limit for gap, _ in gaps)
    return [
        f"{count} cases{where} take over {limit}x the time of {peer}. The worst:",
        *(
            f"{gap:8.2f}x {row.label}: {_times(row, peer)}"
            for gap, row in gaps[: max(count, _FEWEST_LISTED)]
        ),
    ]


def _scaling(rows: list[Row]) -> list[str]:
    """Compares clarray's time for a unit of work at the two largest sizes."""
    if len(sizes := _sizes(rows)) < 2:
        return []
    medium, large = (
        {
            (row.name, row.dtype): row
            for row in rows
            if row.size == size and "clarray" in row.seconds
        }
        for size in sizes[-2:]
    )

    def cost(row: Row) -> float:
        return row.seconds["clarray"] / row.work

    growths = [(cost(row) / cost(medium[key]), row) for key, row in large.items() if key in medium]
    steep = sorted((it for it in growths if it[0] > _MOST_EXCESS_GROWTH), key=_worst_first)
    return [
        f"From {' to '.join(map(format_size, sizes[-2:]))}, the time of {len(steep)} of "
        f"{len(growths)} cases grows over {_MOST_EXCESS_GROWTH}x as much as the work.",
        *(f"{growth:8.2f}x {row.label}" for growth, row in steep),
    ]


def _trouble(rows: list[Row]) -> list[str]:
    """Repeated here, since it is easily missed among thousands of rows."""
    return [
        f"{name} {row.outcomes[name]} in {row.label}: {reason}"
        for row in rows
        for name, reason in row.reasons.items()
        if row.outcomes[name] != "absent"
    ]


def _worst_first(entry: tuple[float, Row]) -> float:
    return -entry[0]


def _times(row: Row, peer: str) -> str:
    return " against ".join(f"{1e6 * row.seconds[name]:.1f} us" for name in ("clarray", peer))
