"""Which kernels ran on a device, and for how long."""

import json
import os
import threading
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from clarray import _core


class Launch(NamedTuple):
    """One launch of a kernel, one transfer or one matrix product."""

    name: str  # the op, or the fused ops joined by "+"
    ops: int  # that it stands for; 0 for a later pass or piece of the same ops
    stream: int
    start_us: float  # since the first launch, on the device's clock
    duration_us: float


class Range(NamedTuple):
    """What was launched between `cuda.nvtx.RangePush(name)` and its `RangePop`."""

    name: str
    launches: list[Launch]


running_profiles: list["profile"] = []


class profile:
    """Records all that runs on the current device within a `with` block.

    Afterwards `launches` lists it, printing gives a table, and `save_trace` writes a timeline.
    """

    def __init__(self) -> None:
        self.launches: list[Launch] = []
        self.ranges: list[Range] = []
        self.device = ""
        self._recording: Any = None
        # Each thread's, with the number of their first launch.
        self._open_ranges: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
        self._closed_ranges: list[tuple[str, slice]] = []

    def __enter__(self) -> "profile":
        if self._recording is not None:
            raise RuntimeError("this profile is running already; make another to nest them")
        self.device = _core.device_table()[_core.current_device()]["name"]
        self._recording = _core.Profile()
        self._open_ranges, self._closed_ranges = defaultdict(list), []
        running_profiles.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        running_profiles.remove(self)
        recording, self._recording = self._recording, None
        rows = recording.stop()
        origin = min((start for *_, start, _ in rows), default=0)
        self.launches = [
            Launch(name, ops, stream, (start - origin) / 1e3, duration / 1e3)
            for name, ops, stream, start, duration in rows
        ]
        for ranges in self._open_ranges.values():
            self._closed_ranges += [(name, slice(first, None)) for name, first in ranges]
        self.ranges = [Range(name, self.launches[part]) for name, part in self._closed_ranges]

    def _open_range(self, name: str) -> None:
        self._open_ranges[threading.get_ident()].append((name, self._recording.count()))

    def _close_range(self) -> None:
        if ranges := self._open_ranges[threading.get_ident()]:  # it may predate the profile
            name, first = ranges.pop()
            self._closed_ranges.append((name, slice(first, self._recording.count())))

    def table(self) -> str:
        """A row for each name of a launch, the longest first, and then likewise for ranges."""
        busy = sum(launch.duration_us for launch in self.launches)
        lines = [
            f"{self.device}: {len(self.launches)} launches, "
            f"busy for {busy:.0f} of {_end_us(self.launches):.0f} us",
            *_rows("name", [Range(launch.name, [launch]) for launch in self.launches], busy),
            *(_rows("range", self.ranges, busy) if self.ranges else []),
        ]
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.table()

    def save_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes Chrome's trace format, which Perfetto and chrome://tracing show."""
        events: list[dict[str, Any]] = [
            {"ph": "M", "pid": 0, "name": "process_name", "args": {"name": self.device}}
        ]
        events += [
            {
                "ph": "X",
                "pid": 0,
                "tid": launch.stream,
                "name": launch.name,
                "ts": launch.start_us,
                "dur": launch.duration_us,
                "args": {"ops": launch.ops},
            }
            for launch in self.launches
        ]
        for name, launches in self.ranges:
            if launches:
                start = min(launch.start_us for launch in launches)
                span = {"ts": start, "dur": _end_us(launches) - start}
                events.append({"ph": "X", "pid": 0, "tid": -1, "name": name, **span})
        Path(path).write_text(json.dumps({"traceEvents": events}), encoding="utf-8")


def _end_us(launches: list[Launch]) -> float:
    return max((launch.start_us + launch.duration_us for launch in launches), default=0)


def _rows(heading: str, groups: list[Range], busy: float) -> list[str]:
    by_name = defaultdict(list)
    for name, launches in groups:
        for launch in launches:
            by_name[name].append(launch.duration_us)
    lines = [f"{'total us':>12} {'share':>6} {'launches':>9} {'each us':>10}  {heading}"]
    for name, times in sorted(by_name.items(), key=lambda row: -sum(row[1])):
        total, count = sum(times), len(times)
        lines.append(
            f"{total:12.1f} {total / (busy or 1):6.1%} {count:9} {total / count:10.1f}"
            f"  {name if name.isprintable() else ascii(name)}"
        )
    return lines
