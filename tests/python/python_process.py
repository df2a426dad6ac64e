"""Starts fresh Python processes, for behaviour that shows only once in a process."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import clarray

PACKAGE = Path(clarray.__file__).resolve().parent
RUN = ("-m", "clarray", "run")


def environment(path=(), **variables):
    """An environment that imports clarray from any folder, after the folders in `path`."""
    folders = [*path, PACKAGE.parent, *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    python_path = os.pathsep.join(str(folder) for folder in folders if folder)
    merged = os.environ | {"PYTHONPATH": python_path} | variables
    return {name: str(value) for name, value in merged.items() if value is not None}


def python(
    *arguments, status=0, executable=sys.executable, cwd=None, stdin="", timeout=600, **settings
):
    """Runs Python to its end, in `environment(**settings)`, and checks its exit status."""
    process = subprocess.run(
        [executable, *arguments],
        env=environment(**settings),
        cwd=cwd,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert process.returncode == status, process.stdout + process.stderr
    return process


def run_code(*pieces, **options):
    """Runs the pieces of code as one program, with warnings as errors."""
    return python("-W", "error", "-c", "\n".join(map(textwrap.dedent, pieces)), **options)


def without_drivers(folder):
    """Settings under which the OpenCL loader finds no driver, given a folder that lists none."""
    if sys.platform == "darwin":
        pytest.skip("the driver is part of macOS")
    return {"OCL_ICD_VENDORS": folder, "OCL_ICD_FILENAMES": None}


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def write_other_cupy(folder):
    """Installs in `folder` a stand-in for the real CuPy, with one module that clarray lacks."""
    for package in ("cupy", "cupyx"):
        write(folder / package / "__init__.py")
        write(folder / package / "nvidia_only.py")
    write(folder / "cupy-13.0.0.dist-info" / "METADATA", "Name: cupy\nVersion: 13.0.0\n")
    return folder
