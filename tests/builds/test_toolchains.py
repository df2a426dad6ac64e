"""Other compilers, standard libraries, processors and systems."""

import platform
import shutil
import sys
from pathlib import Path

import pybind11

from building import BUILDS, CMAKE_OPTIONS, ROOT, build_everything, configure, run


def test_clang_with_libcxx(tmp_path):
    """Debian builds its libraries for libstdc++, so fmt is used as headers and GoogleTest is built
    again. CLBlast's C++ functions stay unresolved, and products run on our own kernels."""
    clang = ("-DCMAKE_CXX_COMPILER=clang++", "-DCMAKE_CXX_FLAGS=-stdlib=libc++ -DFMT_HEADER_ONLY")
    gtest = BUILDS / "libcxx_gtest"
    prefix = gtest / "installed"
    configure(gtest, *clang, f"-DCMAKE_INSTALL_PREFIX={prefix}", source="/usr/src/googletest")
    run("cmake", "--build", gtest, "--target", "install")

    unresolved = "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--warn-unresolved-symbols"
    folder = build_everything("libcxx", *clang, unresolved, f"-DCMAKE_PREFIX_PATH={prefix}")
    (module,) = folder.glob("_core*.so")
    assert "libc++.so" in run("readelf", "--dynamic", module)
    run(folder / "tests/cpp/dialect_tests")

    package = tmp_path / "clarray"
    shutil.copytree(ROOT / "bindings/clarray", package, ignore=shutil.ignore_patterns("*.so"))
    shutil.copy(module, package)
    (tmp_path / "sitecustomize.py").write_text("import os, sys; sys.setdlopenflags(os.RTLD_LAZY)")
    checks = ("transfers", "float16", "reductions", "indexing", "atomics", "philox", "streams")
    run(sys.executable, "-m", "clarray", "check", *checks, "gemm_small", PYTHONPATH=tmp_path)


def test_aarch64():
    sysroot = BUILDS / "arm64_sysroot"
    if not sysroot.exists():
        release = platform.freedesktop_os_release()["VERSION_CODENAME"]
        tests_need = ("libgtest-dev", "libgmock-dev", "librandom123-dev")
        run(ROOT / "scripts/make_sysroot.sh", sysroot, "arm64", release, *tests_need)
    (python_headers,) = sysroot.glob("usr/include/python3*")
    folder = build_everything(
        "aarch64",
        f"--toolchain={ROOT / 'cmake/aarch64-linux-gnu.cmake'}",
        f"-DCMAKE_SYSROOT={sysroot}",
        f"-DPython_INCLUDE_DIR={python_headers}",
        f"-Dpybind11_DIR={pybind11.get_cmake_dir()}",
    )
    assert "AArch64" in run("readelf", "--file-header", *folder.glob("_core*.so"))
    run("ctest", "--test-dir", folder, "--output-on-failure", "--no-tests=error", "-R", "dialect")


def test_the_backend_compiles_for_windows():
    """The library is static, so nothing is linked, and Linux's copies of headers will do."""
    folder = BUILDS / "mingw"
    headers = folder / "include"
    headers.mkdir(parents=True, exist_ok=True)
    for name in ("CL", "fmt", "nlohmann", "clblast.h", "vkFFT.h", "vkFFT"):
        if not (headers / name).is_symlink():
            (headers / name).symlink_to(Path("/usr/include", name))
    # Debian's own file would put all of Linux's headers on the path.
    (folder / "fmt-config.cmake").write_text("add_library(fmt::fmt INTERFACE IMPORTED)")
    configure(
        folder,
        *CMAKE_OPTIONS,
        "-DCMAKE_SYSTEM_NAME=Windows",
        "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix",
        f"-DCMAKE_INCLUDE_PATH={headers}",
        f"-Dfmt_DIR={folder}",
        "-DOpenCL_LIBRARY=OpenCL",
        "-DCLBLAST_LIBRARY=clblast",
    )
    run("cmake", "--build", folder, "--", "-k0")
