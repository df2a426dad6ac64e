"""The command line. Each command is a module with `add_arguments` and `execute`."""

import argparse
import os
import sys

import clarray
from clarray._cli import bench, check, info, install, run, tune
from clarray._cli.error import CommandError

_COMMANDS = {
    "run": run,
    "info": info,
    "check": check,
    "bench": bench,
    "tune": tune,
    "install": install,
}


def main() -> int:
    """Carries out the command in `sys.argv` and returns the exit status."""
    parser = argparse.ArgumentParser(
        prog="python -m clarray",
        description="CuPy-compatible arrays on OpenCL.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"clarray {clarray.__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, command in _COMMANDS.items():
        summary = command.__doc__
        command.add_arguments(subparsers.add_parser(name, help=summary, description=summary))
    arguments = parser.parse_args()

    try:
        _COMMANDS[arguments.command].execute(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return 1
    except (CommandError, clarray.DeviceError) as error:
        print(f"clarray {arguments.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
