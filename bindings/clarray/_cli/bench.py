"""Time clarray beside whichever of CuPy, PyOpenCL, CLBlast, PyTorch and NumPy are installed."""

import argparse
import importlib.util
import math
import os
import sys
import time
from dataclasses import asdict
from pathlib import Path

from clarray import _core
from clarray._bench import chart, runner, table
from clarray._bench.checking import TOLERANCES
from clarray._bench.libraries import CAPTURED, LOADERS, UNFUSED, Library, training_modes
from clarray._bench.report import Report
from clarray._bench.suites import SUITES
from clarray._cli.error import CommandError

_FEWEST_ELEMENTS = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It uses device 0, which CLARRAY_DEVICE chooses. A LIST has commas."
    add = parser.add_argument
    add(
        "suites",
        nargs="*",
        metavar="SUITE",
        help=f"run these in full: all, {', '.join(SUITES)} (default: a few cases of most). "
        "`all` leaves out sweep",
    )
    add(
        "-k",
        "--filter",
        action="append",
        default=[],
        metavar="TEXT",
        help="only cases whose name or kind contains this; may be repeated",
    )
    add("--sizes", metavar="LIST", help="elements, as in 1e3,2^20 (default: to suit the device)")
    add("--dtypes", metavar="LIST", help=f"out of {', '.join(TOLERANCES)}")
    add(
        "--libraries",
        metavar="LIST",
        help=f"out of {', '.join(LOADERS)}; clarray always runs. Unless it is named here, "
        "NumPy skips large arrays when another peer has a GPU",
    )
    add("--unfused", action="store_true", help="add a column for clarray with fusion off")
    add("--seed", type=int, metavar="N", help="draw fresh shapes, odd and unaligned ones included")
    add(
        "--seconds",
        type=float,
        default=runner.Options.seconds,
        help="how long each library is timed on a case (default: %(default)s)",
    )
    add("--json", type=Path, metavar="FILE", help="save the results")
    add("--chart", type=Path, metavar="FILE", help=f"draw them, as {', '.join(chart.FORMATS)}")
    add("--load", type=Path, metavar="FILE", help="show saved results instead of measuring")


def execute(arguments: argparse.Namespace) -> None:
    _check_outputs(arguments)
    if arguments.load:
        report = _load(arguments.load)
        table.print_report(report)
        _save(report, arguments)
        return

    start = time.perf_counter()
    _check_names("suite", arguments.suites, ["all", *SUITES])
    named = _check_names("library", _split(arguments.libraries), list(LOADERS))
    options = _options(arguments, always_numpy="numpy" in named)
    libraries = _load_libraries(named, arguments.unfused)
    modes = training_modes(libraries)
    plan = _plan(arguments.suites, options, libraries + modes)
    if any(suite.in_processes for suite, _ in plan):
        libraries += modes
    devices = {it.name: {"version": it.version, "device": it.device} for it in libraries}
    report = Report(devices, asdict(options))
    try:
        runner.run(plan, libraries, options, report)
    finally:
        _save(report, arguments)
    print(f"\nFinished in {time.perf_counter() - start:.0f} s.")
    if options.short:
        print("This was the short form. For the whole suites, run: python -m clarray bench all")

    rows = [row for section in report.sections for row in section.rows]
    if bad := [row.label for row in rows if {"clarray", UNFUSED, CAPTURED} & row.outcomes.keys()]:
        raise CommandError(f"clarray failed or gave a wrong result in: {'; '.join(bad)}.")


def _split(text: str | None) -> list[str]:
    return [] if text is None else list(dict.fromkeys(word.strip() for word in text.split(",")))


def _check_names(what: str, names: list[str], known: list[str]) -> list[str]:
    if unknown := [name for name in names if name not in known]:
        raise CommandError(f"there is no {what} {unknown[0]!r}. There are: {', '.join(known)}.")
    return names


def _size(text: str) -> int:
    base, caret, power = text.partition("^")
    try:
        size = math.pow(float(base), float(power) if caret else 1)
    except (ValueError, OverflowError):
        size = math.nan
    if not (size >= _FEWEST_ELEMENTS and size.is_integer()):
        raise CommandError(
            f"--sizes takes whole numbers from {_FEWEST_ELEMENTS} up, "
            f"such as 5000, 1e6 or 2^20, not {text!r}."
        )
    if size > _core.device_table()[0]["max_allocation"] // 4:
        raise CommandError(f"an array of {text} elements does not fit on the device.")
    return int(size)


def _options(arguments: argparse.Namespace, always_numpy: bool) -> runner.Options:
    if not 0 < arguments.seconds < math.inf:
        raise CommandError("--seconds takes a positive, finite number.")
    return runner.Options(
        short=not (arguments.suites or arguments.filter),
        filters=arguments.filter,
        sizes=list(dict.fromkeys(map(_size, _split(arguments.sizes)))),
        dtypes=_check_names("dtype", _split(arguments.dtypes), list(TOLERANCES)),
        seed=arguments.seed,
        seconds=arguments.seconds,
        always_numpy=always_numpy,
    )


def _load_libraries(named: list[str], unfused: bool) -> list[Library]:
    libraries = [LOADERS["clarray"]()]
    if unfused or UNFUSED in named:
        libraries.append(LOADERS[UNFUSED]())
    for name, load in LOADERS.items():
        if name in ("clarray", UNFUSED) or (named and name not in named):
            continue
        try:
            libraries.append(load())
        except Exception as error:  # such as CuPy without a driver
            if named:
                raise CommandError(f"{name} cannot be used: {error}") from error
            if not (isinstance(error, ModuleNotFoundError) and error.name in LOADERS):
                print(f"{name} is left out: {error}", file=sys.stderr)
    return libraries


def _plan(names: list[str], options: runner.Options, libraries: list[Library]) -> runner.Plan:
    plan = []
    usual = [name for name, suite in SUITES.items() if not suite.brisk or name in names]
    for name in usual if not names or "all" in names else dict.fromkeys(names):
        suite = SUITES[name]
        cases = runner.choose_cases(suite, options, runner.most_elements(suite, libraries))
        if cases and suite.in_processes and importlib.util.find_spec("chainer") is None:
            problem = f"the suite {name} needs Chainer: python -m clarray install chainer"
            if name in names:
                raise CommandError(problem)
            print(f"Left out, as {problem}", file=sys.stderr)
        elif cases:
            plan.append((suite, cases))
    if not plan:
        raise CommandError("no case matches these suites, filters and sizes.")
    return plan


def _check_outputs(arguments: argparse.Namespace) -> None:
    """Fails before the run rather than after it."""
    for path in filter(None, (arguments.json, arguments.chart)):
        if not path.parent.is_dir():
            raise CommandError(f"cannot write {path}: there is no folder {path.parent}.")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise CommandError(f"cannot write {path}: it is a folder, or read-only.")
    if arguments.chart and arguments.chart.suffix.lower() not in chart.FORMATS:
        raise CommandError(f"--chart takes a name that ends in one of {', '.join(chart.FORMATS)}.")
    if arguments.chart and importlib.util.find_spec("matplotlib") is None:
        raise CommandError(
            "--chart needs matplotlib. Install it, or save the results with --json FILE "
            "and draw them elsewhere with --load FILE --chart CHART."
        )


def _load(path: Path) -> Report:
    try:
        return Report.load(path)
    except OSError as error:
        raise CommandError(f"cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise CommandError(f"{path} was not written by `bench --json`.") from error


def _save(report: Report, arguments: argparse.Namespace) -> None:
    try:
        if arguments.json:
            report.save(arguments.json)
        if arguments.chart and any(section.rows for section in report.sections):
            chart.draw(report, arguments.chart)
    except OSError as error:
        raise CommandError(f"cannot save the results: {error}") from error
