"""Each way of installing clarray, in a clean environment outside the checkout."""

import re
import shutil
import sys
import zipfile

import pytest

from building import BUILDS, CMAKE_OPTIONS, ROOT, configure, run


@pytest.fixture(scope="module")
def dist():
    run("make", "-C", ROOT, "dist", f"DIST={BUILDS / 'dist'}")
    return BUILDS / "dist"


def install_and_train(folder, requirement, *pip_options):
    """Gives the files that a process with clarray has loaded."""
    run(sys.executable, "-m", "venv", folder / "venv")
    python = folder / "venv" / "bin" / "python"
    run(python, "-m", "pip", "install", "--no-cache-dir", *pip_options, requirement)
    example = shutil.copy(ROOT / "examples" / "train_fashion_mnist.py", folder)
    clarray = python, "-m", "clarray"
    run(*clarray, "check", cwd=folder)
    run(*clarray, "install", "chainer", cwd=folder)
    log = run(*clarray, "run", example, "--epoch", 1, cwd=folder)
    assert float(re.findall(r"accuracy.*?([\d.]+)%", log)[-1]) > 80, log
    return run(python, "-c", "import clarray; print(open('/proc/self/maps').read())", cwd=folder)


def test_the_wheel_brings_its_libraries_and_their_licences(dist, tmp_path):
    (wheel,) = dist.glob("*manylinux*.whl")
    loaded = install_and_train(tmp_path, f"{wheel}[mpi]", "--only-binary=:all:")
    for library in "clblast", "fmt", "OpenCL":
        (path,) = set(re.findall(rf"/.*/lib{library}.*", loaded))
        assert path.startswith(str(tmp_path))
    names = zipfile.ZipFile(wheel).namelist()
    assert any("licenses" in name and "clblast" in name for name in names)
    assert not any(name.endswith((".a", ".h")) for name in names)


def test_the_sdist(dist, tmp_path):
    (sdist,) = dist.glob("*.tar.gz")
    install_and_train(tmp_path, sdist)


def test_a_git_url(tmp_path):
    install_and_train(tmp_path, f"git+{ROOT.as_uri()}")


def test_a_cmake_project_finds_the_library_after_it_has_moved(tmp_path):
    library = BUILDS / "installed"
    configure(library, *CMAKE_OPTIONS)
    run("cmake", "--build", library)
    run("cmake", "--install", library, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "préfixe moved")
    source = shutil.copytree(ROOT / "examples" / "train_in_cpp", tmp_path / "project")
    configure(tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}", source=source)
    run("cmake", "--build", tmp_path / "build")
    assert float(run(tmp_path / "build" / "train").split()[-1]) > 0.95

    for header in (prefix / "include").rglob("*.h"):
        run("c++", "-std=c++17", "-fsyntax-only", "-xc++", "-I", prefix / "include", header)
