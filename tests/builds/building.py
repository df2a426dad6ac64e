"""Runs the builds. Their folders are kept, so a later run compiles only what has changed."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILDS = ROOT / "build" / "portability"

# Not optimised, for speed, and with warnings as errors.
CMAKE_OPTIONS = ("-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0 -Werror")


def run(*command, status=0, cwd=None, **variables):
    """The command's output. It does not see the checkout's own clarray or a chosen device."""
    hidden = ("PYTHONPATH", "CLARRAY_DEVICE", "LD_LIBRARY_PATH", "CMAKE_ARGS")
    inherited = {name: value for name, value in os.environ.items() if name not in hidden}
    process = subprocess.run(
        list(map(str, command)),
        env=inherited | {name: str(value) for name, value in variables.items()},
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=3600,
    )
    assert process.returncode == status, process.stdout
    return process.stdout


def configure(folder, *options, source=ROOT, status=0):
    return run("cmake", "-S", source, "-B", folder, "-GNinja", *options, status=status)


def build_everything(name, *options):
    """Builds the library, its C++ tests and the Python module, and returns their folder."""
    folder = BUILDS / name
    parts = ("-DCLARRAY_TESTS=ON", "-DCLARRAY_PYTHON=ON", f"-DPython_EXECUTABLE={sys.executable}")
    output = f"-DCMAKE_LIBRARY_OUTPUT_DIRECTORY={folder}"
    configure(folder, *CMAKE_OPTIONS, *parts, output, *options)
    run("cmake", "--build", folder, "--", "-k0")
    return folder
