"""Test a device against NumPy, and print a report for a bug tracker."""

import argparse
import contextlib
import getpass
import os
import platform
import re
import threading
import time

import numpy

import clarray
from clarray._cli.check_cases import CHECKS
from clarray._cli.check_worker import EXIT, FIND_DEVICE, Worker
from clarray._cli.error import CommandError

# Each costs the whole timeout, and after two the device itself has probably stopped.
_MOST_HANGS = 2
# A compiler's message ends with the kernel's whole source.
_MOST_DETAIL_LINES = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It tests device 0, which CLARRAY_DEVICE chooses."
    parser.add_argument(
        "checks", nargs="*", metavar="CHECK", help=f"run only these, out of: {', '.join(CHECKS)}"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=120,
        metavar="SECONDS",
        help="how long a check may take before it counts as hung (default: %(default)s)",
    )


def execute(arguments: argparse.Namespace) -> None:
    if unknown := [name for name in arguments.checks if name not in CHECKS]:
        raise CommandError(f"there is no check {unknown[0]!r}. There are: {', '.join(CHECKS)}.")
    if not 0 < arguments.timeout <= threading.TIMEOUT_MAX:
        raise CommandError("--timeout takes a positive, finite number of seconds.")
    print(_anonymous(_describe_host()), end="\n\n")
    with contextlib.closing(Worker(arguments.timeout)) as worker:
        if _report(worker, FIND_DEVICE) != "ok":
            raise CommandError("no device could be tested.")
        print()
        _run_checks(worker, [*(arguments.checks or CHECKS), EXIT])


def _run_checks(worker: Worker, names: list[str]) -> None:
    start = time.perf_counter()
    verdicts: list[str] = []
    for name in names:
        if verdicts.count("HUNG") == _MOST_HANGS:
            print(f"\nNot run, after {_MOST_HANGS} hangs: {', '.join(names[len(verdicts) :])}")
            break
        verdicts.append(_report(worker, name))
    failed = [n for n, v in zip(names, verdicts, strict=False) if v not in ("ok", "skipped")]
    print(
        f"\n{verdicts.count('ok')} passed, {len(failed)} failed and "
        f"{verdicts.count('skipped')} skipped in {time.perf_counter() - start:.1f} s",
        flush=True,
    )
    if failed:
        raise CommandError(f"the device failed: {', '.join(failed)}.")


def _report(worker: Worker, step: str) -> str:
    # The name comes first, in case the driver takes the whole machine down.
    print(f"{step:<14}", end="", flush=True)
    start = time.perf_counter()
    verdict, detail = worker.run(step)
    print(f"{verdict:<8}{time.perf_counter() - start:5.1f} s")
    for line in _anonymous(detail).splitlines()[:_MOST_DETAIL_LINES]:
        print(f"    {line}")
    return verdict


def _describe_host() -> str:
    system = platform.platform()
    with contextlib.suppress(OSError):
        system = f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {system}"
    versions = (
        f"clarray {clarray.__version__}, NumPy {numpy.__version__}, "
        f"{platform.python_implementation()} {platform.python_version()}"
    )
    settings = [
        f"{name}={value}"
        for name, value in sorted(os.environ.items())
        if name.startswith(("CLARRAY_", "RUSTICL_")) and not name.endswith("_DIR")
    ]
    return "\n".join([versions, system, *settings])


def _anonymous(text: str) -> str:
    """Hides the home folder, host name and user name, which drivers put in their messages."""
    home = os.path.expanduser("~").rstrip("/\\")
    host = platform.node()
    private = [(home, "~"), (host, "<host>"), (host.partition(".")[0], "<host>")]
    with contextlib.suppress(ImportError, KeyError, OSError):  # a user with no name
        private.append((getpass.getuser(), "<user>"))
    for word, mask in private:
        if word:
            text = re.sub(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", mask, text)
    return text
