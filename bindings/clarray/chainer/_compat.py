"""The import hook that applies `_patches` to Chainer's modules as they load."""

import importlib.abc
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from clarray.chainer._patches import PATCHES


def enable_chainer() -> None:
    """Lets a later `import chainer` work on current Python and NumPy, on clarray or real CuPy."""
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


class _PatchingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in PATCHES:
            return None
        for finder in sys.meta_path:
            spec = None if finder is self else finder.find_spec(name, path, target)
            if spec is not None and spec.loader is not None:
                spec.loader = _PatchingLoader(spec.loader)
                return spec
        return None


class _PatchingLoader(importlib.abc.Loader):
    def __init__(self, loader: importlib.abc.Loader) -> None:
        self._loader = loader

    def exec_module(self, module: ModuleType) -> None:
        # Tracebacks and `inspect` ask the module's loader for its source.
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self._loader
        PATCHES[module.__name__](module, self._loader.exec_module)


_FINDER = _PatchingFinder()
