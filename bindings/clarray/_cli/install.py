"""Install stock Chainer and all that it needs, through pip."""

import argparse
import importlib.metadata
import importlib.util
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from clarray._cli.error import CommandError

_CHAINER_VERSION = "7.8.1"
_CHAINER = f"chainer=={_CHAINER_VERSION}"
# Chainer's examples and PlotReport use matplotlib; clarray.chainer uses the other two.
_COMPANIONS = ("matplotlib", "packaging", "protobuf>=3.20")
# Chainer's setup.py imports pkg_resources, which later versions deprecate and then drop.
_BUILD_CONSTRAINT = "setuptools<81"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("framework", choices=["chainer"])


def execute(arguments: argparse.Namespace) -> None:
    if importlib.util.find_spec("pip") is None:
        raise CommandError(
            f"{sys.executable} has no pip. Add it with `python -m ensurepip` "
            "(in an environment made by uv, `uv pip install pip`) and try again."
        )
    with tempfile.TemporaryDirectory(prefix="clarray-") as scratch:
        chainer = _CHAINER if _is_chainer_installed() else str(_build_chainer(Path(scratch)))
        _pip("install", chainer, *_COMPANIONS)
    print(
        f"Chainer {_CHAINER_VERSION} is ready. Start a program with: python -m clarray run SCRIPT"
    )


def _is_chainer_installed() -> bool:
    try:
        return importlib.metadata.version("chainer") == _CHAINER_VERSION
    except importlib.metadata.PackageNotFoundError:
        return False


def _build_chainer(folder: Path) -> Path:
    """Builds Chainer's wheel in a step of its own, so the constraint binds nothing else."""
    constraints = folder / "constraints.txt"
    constraints.write_text(_BUILD_CONSTRAINT)
    # An isolated build obeys the first variable in old pips and the second from pip 25.3 on.
    # pip splits both at spaces, which a URI does not have.
    variables = dict.fromkeys(("PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"), constraints.as_uri())
    _pip("wheel", "--use-pep517", "--no-deps", "--wheel-dir", str(folder), _CHAINER, **variables)
    return next(folder.glob("chainer-*.whl"))


def _pip(command: str, *arguments: str, **variables: str) -> None:
    pip = [sys.executable, "-m", "pip", command, *arguments]
    if subprocess.run(pip, env=os.environ | variables, check=False).returncode != 0:
        raise CommandError(f"`pip {command}` failed for the reason it gives above.")
