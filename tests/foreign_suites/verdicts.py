"""Counts the verdicts on another project's tests, and matches failures with their known causes.

The causes are in a folder of TOML files. Each entry has a `cause`, a regular expression `cases` for
a case's name, and another, `message`, for its report. With no `message`, the cases are not run.
An entry's heading gives its verdict, and only those that say "left out" do not count. The run
fails unless every case passes or has a cause.
"""

import collections
import os
import random
import re
import tomllib
import zlib
from pathlib import Path

import numpy
import pytest

os.environ["PYTHONHASHSEED"] = "0"  # so that xdist's workers collect in one order

PASSED, EXPECTED = "passed", "failed, as their authors expect"
UNEXPLAINED = "failed or skipped, with no known cause"


def seed_all(name):
    import clarray

    for generator in random, numpy.random, clarray.random:
        generator.seed(zlib.crc32(name.encode()))


def file_of(case):
    return case.partition("::")[0]


class Judge:
    def __init__(self, folder, headings):
        """`headings` has the verdict for each heading but [[failed]]."""
        self.headings = {"failed": "failed", **headings}
        self.known = [
            (self.headings[group], entry)
            for path in sorted(Path(__file__).with_name(folder).glob("*.toml"))
            for group, entries in tomllib.loads(path.read_text("utf-8")).items()
            for entry in entries
        ]
        self.verdicts = {}  # (verdict, cause) by case

    def pass_over(self, item, heading):
        self.verdicts[item.nodeid] = self.headings[heading], ""

    def look_up(self, case, report=None):
        """The verdict and cause that are known for a report, or without one for a case not run."""
        for verdict, entry in self.known:
            if ("message" in entry) != (report is not None) or not re.search(entry["cases"], case):
                continue
            if report is None or re.search(entry["message"], report):
                return verdict, entry["cause"]
        return None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        for item in items:
            if known := self.look_up(item.nodeid):
                self.verdicts[item.nodeid] = known
        items[:] = [item for item in items if item.nodeid not in self.verdicts]
        getattr(config, "workeroutput", {})["not_run"] = dict(self.verdicts)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node):
        self.verdicts.update(getattr(node, "workeroutput", {}).get("not_run", {}))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        seed_all(item.nodeid)

    def judge(self, report):
        known = self.look_up(report.nodeid, str(report.longrepr))
        self.verdicts[report.nodeid] = known or (UNEXPLAINED, file_of(report.nodeid))

    def pytest_runtest_logreport(self, report):
        if report.skipped and hasattr(report, "wasxfail"):
            self.verdicts[report.nodeid] = EXPECTED, ""
        elif not report.passed and not str(report.longrepr).startswith("[XPASS"):
            self.judge(report)
        elif report.when == "call":
            self.verdicts.setdefault(report.nodeid, (PASSED, ""))

    def pytest_collectreport(self, report):
        if not report.passed:
            self.judge(report)

    def pytest_sessionfinish(self, session):
        if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            session.exitstatus = int(any(it == UNEXPLAINED for it, _ in self.verdicts.values()))

    def score(self, verdicts):
        left_out = sum(verdict.startswith("left out") for verdict in verdicts)
        passed, judged = verdicts.count(PASSED), len(verdicts) - left_out
        return f"{passed} of {judged} pass ({passed / max(judged, 1):.2%}), {left_out} left out"

    def pytest_terminal_summary(self, terminalreporter):
        import clarray.cupyx

        terminalreporter.section("clarray")
        terminalreporter.line(clarray.cupyx.get_runtime_info())
        counts = collections.Counter(verdict for verdict, _ in self.verdicts.values())
        causes = collections.Counter(self.verdicts.values())
        for verdict, count in counts.most_common():
            terminalreporter.line(f"{count:6} {verdict}")
            for (its_verdict, cause), cases in causes.most_common():
                if its_verdict == verdict and cause:
                    terminalreporter.line(f"{cases:12} {cause}")
        folders = collections.defaultdict(list)
        for case, (verdict, _) in self.verdicts.items():
            folders[Path(*Path(file_of(case)).parent.parts[2:3]).name].append(verdict)
        for folder, verdicts in sorted(folders.items()):
            terminalreporter.line(f"{folder or 'top folder':22} {self.score(verdicts)}")
        terminalreporter.line(f"{'all':22} {self.score(list(counts.elements()))}")
