"""Runs as each Python process under `python -m clarray run` starts.

It imports neither clarray nor NumPy: a program may still want to set their environment variables,
and a child process may be another Python that has neither.
"""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec


class _AliasOnFirstImport:
    """An import hook that calls `clarray.alias_cupy()` just before it is needed."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in ("cupy", "cupyx", "chainer") or importlib.util.find_spec("clarray") is None:
            return None
        importlib.import_module("clarray").alias_cupy()
        sys.meta_path.remove(self)
        return importlib.util.find_spec(name)


def _run_hidden_sitecustomize() -> None:
    """Takes this folder off the path and runs the sitecustomize that it hid, if there is one."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    this_module = sys.modules.pop(__name__)
    if importlib.util.find_spec(__name__) is None:
        sys.modules[__name__] = this_module
    else:
        importlib.import_module(__name__)


sys.meta_path.insert(0, _AliasOnFirstImport())
_run_hidden_sitecustomize()
