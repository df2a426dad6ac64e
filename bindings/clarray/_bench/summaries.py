"""Figures that several suites report."""

import statistics

from clarray._bench.case import Row

# A greater speed-up is a cliff in the peer. It is shown, but left out of means.
CLIFF = 10


def speed_ups(rows: list[Row], peer: str) -> list[tuple[float, str]]:
    """With each row's label, the worst first."""
    return sorted((ratio, row.label) for row in rows if (ratio := row.speed_up(peer)))


def mean_speed_up(rows: list[Row], peer: str) -> str:
    counted = [ratio for ratio, _ in speed_ups(rows, peer) if ratio <= CLIFF]
    if not counted:
        return "no case counts"
    return f"{statistics.geometric_mean(counted):.2f}x over {len(counted)}"


def list_cases(ratios: list[tuple[float, str]]) -> str:
    return "; ".join(f"{ratio:.2f}x {label}" for ratio, label in ratios)


def mean_and_worst(rows: list[Row], peers: list[str]) -> list[str]:
    return [
        f"Speed-up over {peer}: geometric mean {mean_speed_up(rows, peer)}, "
        f"worst {list_cases(ratios[:1])}"
        for peer in peers
        if (ratios := speed_ups(rows, peer))
    ]


def whole_mean_and_worst(rows: list[Row], peer: str, title: str) -> list[str]:
    """A line whose mean counts cliffs too, followed by the mean without them if there are any."""
    if not (ratios := speed_ups(rows, peer)):
        return []
    mean = f"{statistics.geometric_mean(x for x, _ in ratios):.2f}x over {len(ratios)}"
    if ratios[-1][0] > CLIFF:
        mean += f" (without wins above {CLIFF}x: {mean_speed_up(rows, peer)})"
    return [f"Speed-up over {title}: geometric mean {mean}, worst {list_cases(ratios[:1])}"]


def gigabytes_per_second(row: Row, _: list[Row]) -> float:
    return row.bytes / row.seconds["clarray"] / 1e9
