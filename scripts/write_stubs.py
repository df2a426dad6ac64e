"""Writes bindings/clarray/_stubs from the built module. `make describe` runs it.

pybind11 starts each docstring with a signature, in which bindings/module/convert.h names the types.
"""

import ast
import inspect
import re
import textwrap
from pathlib import Path
from types import ModuleType, WrapperDescriptorType
from typing import Any

import clarray
from clarray import _core

PACKAGE = Path(clarray.__file__).parent
HEAD = '''"""Written by `make describe`."""

import collections.abc
import typing
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike, NDArray

from clarray._core import Dtype, Number, Operand, Shape, ndarray, ufunc
'''

# What pybind11 calls a type, and what a stub should.
SPELLINGS = {
    r"typing\.Supports(Int|Float)( \| typing\.SupportsIndex)?": lambda match: match[1].lower(),
    r"typing\.Annotated\[(.*?), '.*?'\]": r"\1",
    r"\b(list|dict|tuple)\b(?!\[)|\bobject\b|collections\.abc\.Callable$": "Any",
    r"numpy\.ndarray": "NDArray[Any]",
    r"clarray\._core\.(nn\.)?": "",
    r"DTypeLike( \| None)?": "DTypeLike | None",
    r"^Any \|.*": "Any",
}


def is_compiled(member: object) -> bool:
    return inspect.isbuiltin(getattr(member, "__func__", member)) and "->" in (member.__doc__ or "")


def respelled(annotation: ast.expr | None) -> ast.expr:
    text = ast.unparse(annotation) if annotation else "Any"
    for pattern, spelling in SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    return ast.parse(text, mode="eval").body


def quoted(doc: str | None) -> str:
    return repr(doc.strip()) if doc and doc.strip() else "..."


def compiled_function(name: str, function: Any, doc: str | None = None) -> str:
    signature, _, own_doc = function.__doc__.partition("\n")
    signature = re.sub(r"= <[^>]*>", "= ...", signature[signature.index("(") :])
    definition = ast.parse(f"def {name}{signature}: {quoted(doc or own_doc)}").body[0]
    assert isinstance(definition, ast.FunctionDef)
    arguments = definition.args
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None if argument.arg == "self" else respelled(argument.annotation)
    if arguments.args and re.fullmatch(r"arg\d+", arguments.args[-1].arg):
        arguments.posonlyargs, arguments.args = arguments.args, []
    definition.returns = respelled(definition.returns)
    return ast.unparse(definition)


def member_stub(name: str, member: Any) -> str:
    if isinstance(member, staticmethod):
        return "@staticmethod\n" + member_stub(name, member.__func__)
    if is_compiled(member):
        return compiled_function(name, member)
    if isinstance(member, property) and is_compiled(member.fget):
        getter = compiled_function(name, member.fget, member.__doc__)
        return "@property\n" + re.sub(r"\(.*?\) ->", "(self) ->", getter, count=1)
    if isinstance(member, WrapperDescriptorType):  # an operator
        operand = ", other: Operand, /" if "value" in inspect.signature(member).parameters else ""
        return f"def {name}(self{operand}) -> ndarray: ..."
    if inspect.isfunction(member) and member.__name__ != "<lambda>":
        return f"{name} = {member.__module__}.{member.__name__}"
    return f"{name}: Any"


def class_stub(name: str, cls: type, known: set[str]) -> str:
    left_out = known | {"__delitem__", "__dict__", "__doc__", "__hash__", "__module__"}
    left_out |= {"_pybind11_conduit_v1_", "__repr__", "__str__", "__format__", "__reduce__"}
    if isinstance(vars(cls).get("__init__"), WrapperDescriptorType):  # it has no constructor
        left_out.add("__init__")
    members = [member_stub(*it) for it in sorted(vars(cls).items()) if it[0] not in left_out]
    return f"class {name}:\n" + textwrap.indent("\n".join([quoted(cls.__doc__), *members]), "    ")


def declared_by_hand() -> dict[str, set[str]]:
    """The members of each class in _core.pyi."""
    return {
        cls.name: {re.split(r"\W", ast.unparse(it).removeprefix("def "))[0] for it in cls.body}
        for cls in ast.parse((PACKAGE / "_core.pyi").read_text("utf-8")).body
        if isinstance(cls, ast.ClassDef)
    }


def module_stub(module: ModuleType, known: set[str]) -> list[str]:
    members = sorted(it for it in vars(module).items() if it[0] not in known)
    classes = [class_stub(name, it, set()) for name, it in members if isinstance(it, type)]
    return classes + [compiled_function(name, it) for name, it in members if is_compiled(it)]


def stubs() -> dict[Path, str]:
    known = declared_by_hand()
    parts = {
        "core": [
            class_stub("ArrayMethods", _core.ndarray, known["ndarray"]),
            class_stub("UfuncMethods", _core.ufunc, known["ufunc"]),
            *module_stub(_core, set(known)),
        ],
        "fft": module_stub(_core.fft, set()),
        "nn": module_stub(_core.nn, set()),
        "ufuncs": [
            f"{name}: ufunc\n{quoted(it.__doc__)}"
            for name, it in sorted(vars(clarray).items())
            if isinstance(it, _core.ufunc)
        ],
    }
    texts = {}
    for name, lines in parts.items():
        homes = set(re.findall(r"(?m)^ +\w+ = ([\w.]+)\.\w+$", "\n".join(lines)))
        imports = [f"import {home}" for home in sorted(homes)]
        texts[PACKAGE / "_stubs" / f"{name}.pyi"] = "\n".join([HEAD, *imports, *lines, ""])
    return texts


if __name__ == "__main__":
    for path, text in stubs().items():
        path.write_text(text, "utf-8")
