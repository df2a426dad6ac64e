"""`python -m clarray install chainer`, with the real pip on a folder of miniature packages."""

import os
import shutil
import zipfile
from pathlib import Path

import numpy
import pytest

from python_process import PACKAGE, python, write

INSTALL = ("-m", "clarray", "install", "chainer")


def write_wheel(folder, name, version, modules=(), requires=()):
    path = folder / f"{name}-{version}-py3-none-any.whl"
    metadata = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{info}/METADATA", "\n".join(["Metadata-Version: 2.1", *metadata]))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
        for module in modules:
            wheel.writestr(f"{module}.py", "")
    return path


def write_packages(folder):
    """Like the real ones, Chainer builds only with pkg_resources, and new setuptools has none."""
    source = folder / "chainer-7.8.1"
    source.mkdir(parents=True)
    wheel = write_wheel(source, "chainer", "7.8.1", requires=["setuptools"])
    write(
        source / "pyproject.toml",
        """
        [build-system]
        requires = ["setuptools"]
        build-backend = "backend"
        backend-path = ["."]
        """,
    )
    write(
        source / "backend.py",
        f"""
        import pkg_resources, shutil

        def build_wheel(folder, *unused, **also_unused):
            shutil.copy({wheel.name!r}, folder)
            return {wheel.name!r}
        """,
    )
    shutil.make_archive(source, "gztar", folder, source.name)
    shutil.rmtree(source)
    write_wheel(folder, "setuptools", "80.0", modules=["pkg_resources"])
    for name in ("setuptools", "matplotlib", "packaging", "protobuf"):
        write_wheel(folder, name, "99.0")
    return folder


@pytest.fixture
def in_venv(tmp_path):
    """Runs the Python of a new environment that has clarray and NumPy, and no pip or network."""
    python("-m", "venv", "--without-pip", tmp_path / "venv")
    for folder in ("visible", "temporary files"):
        (tmp_path / folder).mkdir()
    for package in (PACKAGE, Path(numpy.__file__).parent):
        (tmp_path / "visible" / package.name).symlink_to(package)
    settings = dict.fromkeys(name for name in os.environ if name.startswith("PIP_")) | {
        "PYTHONPATH": tmp_path / "visible",
        "TMPDIR": tmp_path / "temporary files",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_CACHE_DIR": 1,
        "PIP_NO_INDEX": 1,
        "PIP_FIND_LINKS": write_packages(tmp_path / "packages").as_uri(),
    }
    settings["executable"] = tmp_path / "venv" / "bin" / "python"
    return lambda *arguments, **options: python(*arguments, **(settings | options))


@pytest.fixture
def with_pip(in_venv, tmp_path):
    """Lends that environment the pip that runs these tests."""
    (tmp_path / "visible" / "pip").symlink_to(Path(pytest.importorskip("pip").__file__).parent)
    return in_venv


def test_only_the_build_gets_an_old_setuptools(with_pip):
    with_pip("-m", "pip", "install", "setuptools")
    assert "Chainer 7.8.1 is ready" in with_pip(*INSTALL).stdout
    installed = with_pip("-m", "pip", "list", "--format=freeze").stdout.split()
    assert {"chainer==7.8.1", "matplotlib==99.0", "setuptools==99.0"} <= set(installed)

    # A second run builds nothing, so it needs no packages.
    with_pip(*INSTALL, PIP_FIND_LINKS=None)


def test_failure_of_pip_is_reported(with_pip):
    error = with_pip(*INSTALL, status=1, PIP_FIND_LINKS=None).stderr
    assert "chainer==7.8.1" in error
    assert "clarray install: `pip wheel` failed" in error


def test_missing_pip_is_explained(in_venv):
    error = in_venv(*INSTALL, status=1).stderr
    assert "has no pip" in error
    assert "ensurepip" in error
