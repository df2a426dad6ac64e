"""The error for a name that clarray lacks."""

import functools
from types import ModuleType
from typing import NoReturn


def refuse(module: str, name: str) -> NoReturn:
    within = f"{module}.{name}".removeprefix("clarray.")
    raise AttributeError(f"clarray lacks {within!r}; docs/coverage.md lists what it has of CuPy")


def explain_in(*modules: ModuleType) -> None:
    for module in modules:
        vars(module)["__getattr__"] = functools.partial(refuse, module.__name__)
