"""`alias_cupy()`, each case in a process of its own with another CuPy installed."""

import pytest

from python_process import run_code, without_drivers, write_other_cupy

ALIAS = "import clarray; clarray.alias_cupy()"


@pytest.fixture
def run(tmp_path):
    path = [write_other_cupy(tmp_path)]
    return lambda *pieces, **options: run_code(*pieces, path=path, **options)


def test_importing_clarray_leaves_cupy_alone(run):
    run("import clarray, cupy.nvidia_only")


def test_aliases_are_the_same_module_objects(run):
    run(
        ALIAS,
        """
        import importlib, sys
        for alias, name in {
            "cupyx.scipy.special": "clarray.cupyx.scipy.special",
            "cupyx": "clarray.cupyx",
            "cupy.cuda.runtime": "clarray.cuda.runtime",
            "cupy.cuda.cudnn": "clarray.cuda.cudnn",
            "cupy.cudnn": "clarray.cudnn",
            "cupy.cuda": "clarray.cuda",
            "cupy._util": "clarray._util",
            "cupy": "clarray",
        }.items():
            module = importlib.import_module(alias)
            assert module is sys.modules[alias] is sys.modules[name], alias
            assert module.__name__ == module.__spec__.name == name, alias

        from cupy.cuda import Device
        assert Device is clarray.cuda.Device
        """,
    )


@pytest.mark.parametrize("package", ["cupy", "cupyx"])
def test_missing_submodule_does_not_come_from_the_other_cupy(run, package):
    error = run(ALIAS, f"import {package}.nvidia_only", status=1).stderr
    assert f"ModuleNotFoundError: No module named '{package}.nvidia_only'" in error


def test_names_that_only_start_like_cupy_are_left_alone(run, tmp_path):
    (tmp_path / "cupy_helpers.py").touch()
    run(ALIAS, "import cupy_helpers; assert cupy_helpers.__name__ == 'cupy_helpers'")


def test_second_call_changes_nothing(run):
    run(
        ALIAS,
        """
        import sys, cupy, chainer
        finders = list(sys.meta_path)
        clarray.alias_cupy()
        assert sys.meta_path == finders
        """,
    )


@pytest.mark.parametrize("name", ["cupy", "cupyx", "chainer"])
def test_late_call_is_refused(run, tmp_path, name):
    (tmp_path / "chainer.py").touch()
    error = run(f"import {name}", ALIAS, status=1).stderr
    assert f"RuntimeError: alias_cupy: {name} is already imported" in error
    assert "python -m clarray run" in error


def test_imports_need_no_driver(run, tmp_path):
    code = "import cupy, chainer; print('imported'); cupy.zeros(1)"
    process = run(ALIAS, code, status=1, **without_drivers(tmp_path))
    assert process.stdout == "imported\n"
    assert "DeviceError" in process.stderr
