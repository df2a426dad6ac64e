"""CLARRAY_OPENCL_LIBRARY, through pip, with real OpenCL libraries copied to odd folders."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from building import BUILDS, CMAKE_OPTIONS, ROOT, configure, run

# A whole OpenCL that is no loader, as on embedded boards. Its symbols have no versions, and its
# soname is libOpenCL.so.
OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt.so"

# The tuning file gives float32 to CLBlast, which takes a temporary from the pool.
MULTIPLY = """
import os, clarray, numpy, tuning_files
tuning_files.tuned(os.environ["CLARRAY_CACHE_DIR"], tuning_files.entry(tuning_files.CLBLAST))
a = numpy.arange(132, dtype="float32").reshape(11, 12)
x = clarray.asarray(a)
product = x @ x.T
assert clarray.get_default_memory_pool().n_free_blocks() > 0
assert (product.get() == a @ a.T).all()
assert ((x.astype("int32") @ x.T.astype("int32")).get() == a @ a.T).all()
print(clarray._core.device_table()[0]["name"], open("/proc/self/maps").read())
"""


@pytest.fixture
def vendor(tmp_path):
    folder = tmp_path / "GPU vendor" / "lib 64"
    folder.mkdir(parents=True)
    return folder


def system_library(name):
    return Path(run("c++", f"-print-file-name={name}").strip())


def install(library, site):
    """Installs clarray in `site` and returns its compiled module."""
    defines = (*CMAKE_OPTIONS, f"-DCLARRAY_OPENCL_LIBRARY={library}")
    settings = [f"--config-settings=cmake.define.{define[2:]}" for define in defines]
    settings += [f"-Cbuild-dir={BUILDS / 'vendor'}", "-Ccmake.build-type=Debug"]
    pip = (sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-deps")
    run(*pip, "--target", site, *settings, ROOT)
    (module,) = site.glob("clarray/_core*.so")
    return module


def multiply(site):
    """Runs CLBlast and our own kernel. Returns the device's name and the files that were loaded."""
    path = f"{site}:{ROOT / 'tests/python'}"
    return run(sys.executable, "-c", MULTIPLY, PYTHONPATH=path, CLARRAY_CACHE_DIR=site / "cache")


def test_a_loader_in_any_folder_replaces_the_systems(vendor, tmp_path):
    shutil.copy(system_library("libOpenCL.so.1"), vendor)
    module = install(vendor, tmp_path / "site")
    loaded = set(re.findall(r"/.*libOpenCL.*", multiply(tmp_path / "site")))
    assert loaded == {str(vendor / "libOpenCL.so.1")}

    # The loader tags each symbol with the version of OpenCL that added it.
    versions = re.findall(r" cl[A-Z]\w+(\S*)", run("nm", "--dynamic", "--undefined-only", module))
    assert {"@OPENCL_1.0"} <= set(versions) <= {"@OPENCL_1.0", "@OPENCL_1.1", "@OPENCL_1.2"}


@pytest.mark.parametrize("soname", ["libOpenCL.so.1", "libVendorGPU.so"])
def test_a_whole_driver_serves_clblast_too(vendor, tmp_path, soname):
    library = shutil.copy(OCLGRIND, vendor / soname)
    run("patchelf", "--set-soname", soname, library)
    # Vendors' libraries need others from their own folder, and have no rpath to find them by.
    run("c++", "-shared", "-xc++", "/dev/null", "-o", vendor / "libVendorCompiler.so")
    run("patchelf", "--add-needed", "libVendorCompiler.so", library)
    install(library, tmp_path / "site")
    assert re.search("^Oclgrind Simulator", multiply(tmp_path / "site"), re.MULTILINE)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("libMissing.so", "does not exist"),
        ("", "there is no OpenCL library in"),
        ("liboclgrind-rt.so", "looked for as libOpenCL.so. Add that name: ln -s"),
        ("libm.so.6", "is not an OpenCL 1.2 library"),
    ],
)
def test_an_unusable_library_is_refused_with_the_reason(vendor, tmp_path, choice, message):
    shutil.copy(OCLGRIND, vendor)
    shutil.copy(system_library("libm.so.6"), vendor)
    output = configure(tmp_path / "build", f"-DCLARRAY_OPENCL_LIBRARY={vendor / choice}", status=1)
    assert message in " ".join(output.split())
