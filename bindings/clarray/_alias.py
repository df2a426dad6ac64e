"""Makes `import cupy` and `import cupyx` give clarray."""

import importlib
import importlib.abc
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

_ALIASES = {"cupy": "clarray", "cupyx": "clarray.cupyx"}


def alias_cupy() -> None:
    """Makes `import cupy` and `import cupyx` give clarray in this process.

    `import chainer` then works too, with OpenCL devices as its GPUs. Call this before the first
    import of any of the three; a second call does nothing. An installed CuPy is left as it is.
    """
    if _IMPORTER in sys.meta_path:
        return
    for name in (*_ALIASES, "chainer"):
        if sys.modules.get(name) is not None:
            raise RuntimeError(
                f"alias_cupy: {name} is already imported and cannot be switched to clarray; "
                f"call clarray.alias_cupy() before `import {name}`, "
                "or start the program with `python -m clarray run SCRIPT`"
            )
    sys.meta_path.insert(0, _IMPORTER)
    from clarray.chainer._compat import enable_chainer  # late, as other programs need none of it

    enable_chainer()


def _real_name(alias: str) -> str | None:
    """`clarray.cuda` for `cupy.cuda`, and None for a name outside CuPy."""
    package, dot, rest = alias.partition(".")
    return _ALIASES[package] + dot + rest if package in _ALIASES else None


class _AliasImporter(importlib.abc.Loader):
    """An import hook that answers for every module of CuPy with clarray's own module object."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        real_name = _real_name(name)
        if real_name is None:
            return None
        if real_name not in sys.modules and importlib.util.find_spec(real_name) is None:
            # Returning None would let another finder offer the real CuPy's module.
            raise ModuleNotFoundError(
                f"No module named {name!r}: CuPy is clarray here, and there is no {real_name}",
                name=name,
            )
        return ModuleSpec(name, self, loader_state=real_name)

    def exec_module(self, module: ModuleType) -> None:
        # An import returns whatever sys.modules holds afterwards, so `module` is thrown away.
        assert module.__spec__ is not None
        sys.modules[module.__name__] = importlib.import_module(module.__spec__.loader_state)


_IMPORTER = _AliasImporter()
