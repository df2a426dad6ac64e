"""Run an unmodified CuPy or Chainer program on OpenCL."""

import argparse
import os
import platform
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from clarray._cli.error import CommandError

_STARTUP_FOLDER = Path(__file__).parent / "startup"
_PACKAGE_PARENT = Path(__file__).parents[2]
# Set by Open MPI, by MPICH and its kin, and by launchers that use PMIx.
_MPI_VARIABLES = "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] (SCRIPT | -m MODULE) [ARGS ...]"
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module")
    parser.add_argument(
        "program",
        nargs=argparse.REMAINDER,
        metavar="ARGS",
        help="passed to the program as they are",
    )


def execute(arguments: argparse.Namespace) -> NoReturn:
    """Replaces this process with a plain Python, so the program starts and ends as it always does.

    The alias reaches it, and every Python that it starts, through startup/sitecustomize.py.
    """
    program = arguments.program[1:] if arguments.program[:1] == ["--"] else arguments.program
    if not program:
        raise CommandError("name a program: `run SCRIPT [ARGS]` or `run -m MODULE [ARGS]`.")
    if not arguments.is_module and not os.path.exists(program[0]):
        raise CommandError(f"there is no script {program[0]!r}. For a module, use `run -m MODULE`.")
    if sys.flags.ignore_environment or sys.flags.no_site:
        raise CommandError(
            "Python's -E, -I and -S options switch off the start-up hook that `run` needs. "
            "Leave them out, or call clarray.alias_cupy() in the program."
        )
    python = [sys.executable, *_interpreter_options(), *_program_options(arguments.is_module)]
    environment = {"CLARRAY_ANNOUNCE": "1", **os.environ, "PYTHONPATH": _python_path()}
    if platform.system() == "Windows":
        _run_as_child(python + program, environment)
    os.execve(sys.executable, python + program, environment)


def _run_as_child(command: list[str], environment: dict[str, str]) -> NoReturn:
    """For Windows, whose exec splits arguments at spaces and returns to the shell at once."""
    # The console sends Ctrl-C and Ctrl-Break to both processes, and the program decides what they
    # mean. SIG_IGN would not do, as the program could inherit it.
    for interrupt in (signal.SIGINT, getattr(signal, "SIGBREAK", signal.SIGINT)):
        signal.signal(interrupt, lambda *_: None)
    status = subprocess.call(command, env=environment, close_fds=False)
    # A crash's status, such as 0xC0000005, passes through sys.exit only as a signed number.
    sys.exit(status - 2**32 if status >= 2**31 else status)


def _interpreter_options() -> list[str]:
    """The options before `-m clarray` on this process's command line, such as `-u -W error`."""
    words = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    if words[-1] == "clarray":
        words[-2:] = ["".join(words[-2:])]
    # Options may share a dash with -m, as in `-um clarray`.
    module_option = re.fullmatch(r"-(\w*)mclarray", words.pop())
    if module_option is None:
        return []
    return [*words, f"-{module_option[1]}"] if module_option[1] else words


def _program_options(is_module: bool) -> list[str]:
    if any(name in os.environ for name in _MPI_VARIABLES):
        return [str(_STARTUP_FOLDER / "run_rank.py"), *(["-m"] if is_module else [])]
    return ["-m" if is_module else "--"]


def _python_path() -> str:
    folders = [str(_STARTUP_FOLDER), os.environ.get("PYTHONPATH", "")]
    if Path(sys.path[0]) == _PACKAGE_PARENT:
        # clarray came from the working directory, which a script's path does not include.
        folders.append(sys.path[0])
    return os.pathsep.join(filter(None, folders))
