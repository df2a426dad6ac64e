"""A run's results, and their form in JSON."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from clarray._bench.case import Row


@dataclass
class Section:
    suite: str
    figures: list[str]  # the headings of the suite's own columns
    rows: list[Row] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    without: list[str] = field(default_factory=list)  # libraries that took no part


@dataclass
class Report:
    libraries: dict[str, dict[str, str]]  # each one's version and device
    options: dict[str, Any]
    sections: list[Section] = field(default_factory=list)

    def peers(self, section: Section) -> list[str]:
        return [name for name in self.libraries if name not in ("clarray", *section.without)]

    def describe_libraries(self) -> list[str]:
        return [f"{name} {it['version']} on {it['device']}" for name, it in self.libraries.items()]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Report":
        saved = json.loads(path.read_text(encoding="utf-8"))
        sections = [
            Section(**section | {"rows": [Row(**row) for row in section["rows"]]})
            for section in saved["sections"]
        ]
        return cls(saved["libraries"], saved["options"], sections)
