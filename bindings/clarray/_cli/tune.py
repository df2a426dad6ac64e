"""Find the kernels that multiply and convolve fastest on this device, and save the choice."""

import argparse
import shutil
import sys

from clarray import _core
from clarray._cli.error import CommandError

_BAR = 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=float, default=120, help="the time budget (default: %(default)s)"
    )


def execute(arguments: argparse.Namespace) -> None:
    device = _core.device_table()[0]
    print(f"Tuning {device['name']}, driver {device['driver']}", flush=True)
    bar = _ProgressBar()
    try:
        path, trials, untried = _core.tune(arguments.seconds, bar.show)
    except (ValueError, RuntimeError) as error:
        raise CommandError(str(error).removeprefix("tune: ")) from error
    finally:
        bar.clear()

    for dtype, kernel, outcome, problem, flops in trials:
        detail = problem.partition("\n")[0] or f"{flops / 1e9:9,.1f} GFLOP/s"
        print(f"  {dtype}  {kernel:<42}{outcome:<8}{detail}")
    if untried:
        print(f"There was no time for {untried} more. A larger --seconds would try them.")
    print(f"Saved {path}")


class _ProgressBar:
    """One line on a terminal. Anywhere else, a line for each tenth of the time."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._tenths = -1

    def show(self, done: float, label: str) -> None:
        line = f"[{'#' * round(done * _BAR):<{_BAR}}] {done:4.0%} {label}"
        if self._is_terminal:
            self._overwrite(line)
        elif int(done * 10) > self._tenths:
            self._tenths = int(done * 10)
            print(line, file=sys.stderr)

    def clear(self) -> None:
        if self._is_terminal:
            self._overwrite("")

    def _overwrite(self, line: str) -> None:
        width = shutil.get_terminal_size().columns - 1
        print(f"{line:<{width}.{width}}", end="\r", file=sys.stderr, flush=True)
