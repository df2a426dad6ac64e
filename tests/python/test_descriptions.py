"""The stubs, docstrings and table of coverage describe the module as it is built."""

import ast
import inspect
import pkgutil
import runpy
from pathlib import Path

import pytest

import clarray

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
STALE = "run `make describe`"


def declarations(stub):
    """Names and parameters. The spelling of annotations depends on pybind11's version."""
    for node in ast.walk(ast.parse(stub)):
        if isinstance(node, ast.FunctionDef):
            yield node.name, [it.arg for it in ast.walk(node.args) if isinstance(it, ast.arg)]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id, []


def test_the_stubs_are_current():
    for path, text in runpy.run_path(SCRIPTS / "write_stubs.py")["stubs"]().items():
        assert list(declarations(path.read_text("utf-8"))) == list(declarations(text)), STALE


def test_the_table_of_coverage_is_current():
    script = runpy.run_path(SCRIPTS / "write_coverage.py")
    assert script["PAGE"].read_text("utf-8") == script["page"](), STALE


def description(member):
    """The docstring, less the signature with which pybind11 starts it."""
    doc = inspect.getdoc(member) or ""
    first, _, rest = doc.partition("\n")
    return (rest if ") -> " in first else doc).strip()


@pytest.mark.parametrize(
    "namespace",
    ["", ".ndarray", ".ufunc", ".cupyx", ".fft", ".linalg", ".nn", ".opencl", ".testing"]
    + [".random" + name for name in ("", ".Generator", ".RandomState")],
)
def test_public_functions_have_docstrings(namespace):
    holder = pkgutil.resolve_name("clarray" + namespace)
    public = getattr(holder, "__all__", [name for name in dir(holder) if name[0] != "_"])
    members = inspect.getmembers(holder, callable)
    assert [name for name, it in members if name in public and not description(it)] == []


def test_compiled_functions_have_signatures():
    assert str(inspect.signature(clarray.fft.fft2)) == (
        "(a, s=None, axes=(-2, -1), norm=None, out=None)"
    )
    assert str(inspect.signature(clarray.empty(1).reshape)) == "(*args, order='C', copy=None)"
    for holder in clarray, clarray.ndarray, clarray.linalg, clarray.nn:
        for _, function in inspect.getmembers(holder, inspect.isbuiltin):
            if ") -> " in (function.__doc__ or "") and "clarray" in (function.__module__ or ""):
                assert isinstance(inspect.signature(function), inspect.Signature)
