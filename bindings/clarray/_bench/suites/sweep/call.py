"""A call, written once as text and run by each library.

In the text, a name is an operand or a number from operands.py, one of the modules and objects here,
or else the library's own: `sum(a)` is `xp.sum(a)`. It may be an assignment. An assignment, or a
call that returns nothing, gives its first operand.
"""

import ast
import functools
import importlib
import operator
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy

from clarray._bench.case import Op
from clarray._bench.libraries import Absent


def _leaky(x: Any) -> Any:
    return x if x > 0 else x * x


def _cupyx(xp: Any, module: str = "") -> Any:
    """For NumPy, SciPy stands in for `cupyx.scipy`."""
    if xp is numpy and not module:
        raise Absent("NumPy has no cupyx")
    prefix = {"numpy": "", "cupy": "cupyx.", "clarray": "clarray.cupyx."}[xp.__name__]
    return importlib.import_module(f"{prefix}{module}".rstrip("."))


# What a user would import or make once, outside of the timed call.
_MADE: dict[str, Callable[[Any], Any]] = {
    "cupyx": _cupyx,
    "special": lambda xp: _cupyx(xp, "scipy.special"),
    "scipy_linalg": lambda xp: _cupyx(xp, "scipy.linalg"),
    "rng": lambda xp: xp.random.default_rng(0),
    "state": lambda xp: xp.random.RandomState(0),
    "plus": lambda xp: operator.add,
    "vectorized": lambda xp: xp.vectorize(_leaky),
    "elementwise_kernel": lambda xp: xp.ElementwiseKernel("T a, T b", "T c", "c = a * b + a"),
    "reduction_kernel": lambda xp: xp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = a", "0"),
}


def _dotted_names(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name | ast.Attribute) and re.fullmatch(r"[\w.]+", ast.unparse(node)):
        return [ast.unparse(node)]
    return [name for child in ast.iter_child_nodes(node) for name in _dotted_names(child)]


@functools.cache
def look_up(xp: Any, name: str) -> Any:
    """What a dotted name is in a library."""
    owner, _, last = name.rpartition(".")
    try:
        if not owner and name in _MADE:
            return _MADE[name](xp)
        return getattr(look_up(xp, owner) if owner else xp, last)
    except (AttributeError, ModuleNotFoundError) as error:
        raise Absent(f"{xp.__name__} has no {name}") from error


@dataclass(frozen=True)
class Call:
    text: str
    kind: str = ""
    reference: str = ""  # the same in NumPy, if that lacks the function or is slow at it
    order: float = 1  # the time should grow as the number of elements to this power
    is_summed: bool = False  # its rounding adds up, so it is checked in norm against float64
    is_exact: bool = False
    is_undefined: bool = False
    only_tiny: bool = False  # as for a view, whose time does not depend on the size
    takes_strides: bool = True

    @functools.cached_property
    def names(self) -> list[str]:
        """With their attributes, in the order of the text."""
        return _dotted_names(ast.parse(self.text))

    @property
    def words(self) -> list[str]:
        """Each name once, without attributes."""
        return list(dict.fromkeys(name.partition(".")[0] for name in self.names))

    def as_op(self, operands: Sequence[str], numbers: Mapping[str, int]) -> Op:
        compile_for = functools.cache(lambda xp: self._compile(xp, operands, numbers))
        return lambda xp, *arrays: compile_for(xp)(*arrays)

    def _compile(self, xp: Any, operands: Sequence[str], numbers: Mapping[str, int]) -> Op:
        scope: dict[str, Any] = {"__name__": __name__, **numbers}
        for name in self.names:
            word, _, attribute = name.partition(".")
            if word in operands and attribute:
                look_up(xp, f"ndarray.{attribute}")
            elif word not in operands and word not in numbers:
                look_up(xp, name)
                scope[word] = look_up(xp, word)
        first = operands[0] if operands else None
        if isinstance(ast.parse(self.text).body[0], ast.Expr):
            body = f"result = {self.text}; return {first} if result is None else result"
        else:
            body = f"{self.text}; return {first}"
        # Deprecated functions are timed too.
        warnings.filterwarnings("ignore", category=DeprecationWarning, module=re.escape(__name__))
        exec(f"def call({', '.join(operands)}): {body}", scope)
        call: Op = scope["call"]
        return call


def parse(kind: str, table: str, **options: Any) -> list[Call]:
    """Calls between semicolons or line ends. Any may be followed by `~` and its reference."""
    entries = (entry.partition("~") for entry in re.split("[;\n]", table) if entry.strip())
    return [Call(text.strip(), kind, other.strip(), **options) for text, _, other in entries]
