"""Which kernels ran on a device, and for how long."""

import json
import os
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


class profile:
    """Records all that runs on the current device within a `with` block.

    Afterwards `launches` lists it, printing gives a table, and `save_trace` writes a timeline.
    """

    def __init__(self) -> None:
        self.launches: list[Launch] = []
        self.device = ""
        self._recording: Any = None

    def __enter__(self) -> "profile":
        if self._recording is not None:
            raise RuntimeError("this profile is running already; make another to nest them")
        self.device = _core.device_table()[_core.current_device()]["name"]
        self._recording = _core.Profile()
        return self

    def __exit__(self, *exception: object) -> None:
        recording, self._recording = self._recording, None
        rows = recording.stop()
        origin = min((start for *_, start, _ in rows), default=0)
        self.launches = [
            Launch(name, ops, stream, (start - origin) / 1e3, duration / 1e3)
            for name, ops, stream, start, duration in rows
        ]

    def table(self) -> str:
        """A row for each name, the longest first."""
        by_name = defaultdict(list)
        for launch in self.launches:
            by_name[launch.name].append(launch.duration_us)
        busy = sum(launch.duration_us for launch in self.launches)
        span = max((launch.start_us + launch.duration_us for launch in self.launches), default=0)
        lines = [
            f"{self.device}: {len(self.launches)} launches, busy for {busy:.0f} of {span:.0f} us",
            f"{'total us':>12} {'share':>6} {'launches':>9} {'each us':>10}  name",
        ]
        for name, times in sorted(by_name.items(), key=lambda row: -sum(row[1])):
            total, count = sum(times), len(times)
            lines.append(
                f"{total:12.1f} {total / (busy or 1):6.1%} {count:9} {total / count:10.1f}"
                f"  {name if name.isprintable() else ascii(name)}"
            )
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
        Path(path).write_text(json.dumps({"traceEvents": events}), encoding="utf-8")
