"""Builds with ASan and UBSan, and with TSan. Their folders are kept for the next run."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from suites import OPS, ROOT, run, run_cpp, run_python

pytestmark = pytest.mark.slow

# For each build: its flags, and the runtime that Python must load before anything else.
SANITIZERS = {
    "address": ("-fsanitize=address,undefined,float-cast-overflow -D_GLIBCXX_ASSERTIONS", "asan"),
    "thread": ("-fsanitize=thread", "tsan"),
}

RUNTIME_TESTS = (
    "test_bad_input.py",
    "test_dlpack.py",
    "test_exchange.py",
    "test_failing_calls.py",
    "test_failing_flush.py",
    "test_fusion.py",
    "test_memory.py",
    "test_processes.py",
    "test_profile.py",
    "test_pyopencl.py",
    "test_several_devices.py",
    "test_shelf.py",
    "test_subclasses.py",
)

IS_INSTRUMENTED = """
import clarray, pathlib
assert b"__{}_init" in pathlib.Path(clarray._core.__file__).read_bytes()
"""


def library(name):
    return subprocess.check_output(["c++", f"-print-file-name=lib{name}.so"], text=True).strip()


@pytest.fixture(scope="module", params=SANITIZERS)
def build(request):
    """The build's folder, which holds a copy of the Python package in `site`."""
    folder = ROOT / "build" / "sanitizers" / request.param
    package = folder / "site" / "clarray"
    options = {
        "CMAKE_BUILD_TYPE": "Debug",
        "CMAKE_CXX_FLAGS_DEBUG": "-O0 -g1",
        "CMAKE_CXX_FLAGS": SANITIZERS[request.param][0],
        "CMAKE_LIBRARY_OUTPUT_DIRECTORY": package,
        "CLARRAY_TESTS": "ON",
        "CLARRAY_PYTHON": "ON",
        "Python_EXECUTABLE": sys.executable,
    }
    defines = (f"-D{name}={value}" for name, value in options.items())
    run("cmake", "-S", ROOT, "-B", folder, "-GNinja", "--log-level=WARNING", *defines)
    run("cmake", "--build", folder, "--target", "_core")
    built = shutil.ignore_patterns("*.so", "__pycache__")
    shutil.copytree(ROOT / "bindings" / "clarray", package, ignore=built, dirs_exist_ok=True)
    return folder


@pytest.fixture
def reports(tmp_path):
    """A folder for reports, since a test may hide those of a process that it starts."""
    yield tmp_path
    found = "".join(file.read_text() for file in tmp_path.iterdir())
    assert not found, found


def settings(reports, leaks):
    log = f"log_path='{reports / 'report'}'"
    return {
        # LLVM, inside PoCL, replaces a thread's signal stack, which ASan would then fail to free.
        "ASAN_OPTIONS": f"{log} detect_leaks={leaks:d} use_sigaltstack=0"
        " detect_stack_use_after_return=1",
        "UBSAN_OPTIONS": f"{log} halt_on_error=1 print_stacktrace=1",
        "TSAN_OPTIONS": log,
        "LSAN_OPTIONS": f"suppressions='{Path(__file__).with_name('leaks.supp')}'"
        " print_suppressions=0",
        "OCL_ICD_VENDORS": "pocl.icd",  # other drivers leak as they load
        "CLARRAY_DEVICE": None,
        "POCL_WORK_GROUP_SPECIALIZATION": 0,  # saves PoCL a second compile of each kernel
    }


@pytest.mark.parametrize("program", ["dialect_tests", "device_tests"])
def test_cpp(build, reports, program):
    if (build.name, program) == ("thread", "dialect_tests"):
        pytest.skip("their threads never run at once")
    run("cmake", "--build", build, "--target", program)
    run_cpp(program=build / "tests" / "cpp" / program, **settings(reports, leaks=True))


@pytest.mark.parametrize("files", [RUNTIME_TESTS, OPS], ids=["runtime", "ops"])
def test_python(build, reports, files):
    runtime = SANITIZERS[build.name][1]
    # The runtime looks for C++'s `throw` as it starts. Python does not free everything at exit.
    preload = f"{library(runtime)} {library('stdc++')}"
    variables = settings(reports, leaks=False) | {
        "LD_PRELOAD": preload,
        "PYTHONMALLOC": "malloc",
        "OPENBLAS_NUM_THREADS": 1,  # TSan cannot see how NumPy's threads synchronise
        "path": [build / "site"],
    }
    run(sys.executable, "-c", IS_INSTRUMENTED.format(runtime), **variables)
    # Those tests measure the process's memory, which the sanitizer's own would swamp.
    run_python(*files, "-k", "not stays_flat and not memory_is_bounded", **variables)
