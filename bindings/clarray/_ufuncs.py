"""The parts of ufuncs that are about Python: names, signatures, pickling and NumPy's dispatch."""

import functools
import sys
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import numpy

from clarray import _core
from clarray._core import ufunc
from clarray._routines.operands import on_one_device
from clarray.cupyx.scipy import special

_ALIASES = {
    "abs": "absolute",
    "acos": "arccos",
    "acosh": "arccosh",
    "asin": "arcsin",
    "asinh": "arcsinh",
    "atan": "arctan",
    "atan2": "arctan2",
    "atanh": "arctanh",
    "bitwise_invert": "invert",
    "bitwise_left_shift": "left_shift",
    "bitwise_not": "invert",
    "bitwise_right_shift": "right_shift",
    "conj": "conjugate",
    "deg2rad": "radians",
    "fix": "trunc",
    "mod": "remainder",
    "pow": "power",
    "rad2deg": "degrees",
    "true_divide": "divide",
}
# `clip` wraps the first, and CuPy keeps the rest in cupyx.
_ELSEWHERE = {"clip_between", "rsqrt", *vars(special)}

# The ufuncs that `clarray` itself has.
PUBLIC = {name: each for name, each in _core.ufuncs.items() if name not in _ELSEWHERE}
PUBLIC |= {alias: _core.ufuncs[name] for alias, name in _ALIASES.items()}


@functools.cache
def _signature(nin: int) -> Signature:
    operands = ["x"] if nin == 1 else [f"x{n + 1}" for n in range(nin)]
    keywords = {"where": True, "dtype": None, "casting": "same_kind"}
    return Signature(
        [Parameter(name, Parameter.POSITIONAL_ONLY) for name in operands]
        + [Parameter("out", Parameter.POSITIONAL_OR_KEYWORD, default=None)]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=it) for name, it in keywords.items()]
    )


def _outer(
    self: ufunc,
    A: Any,
    B: Any,
    out: Any = None,
    *,
    where: Any = True,
    dtype: Any = None,
    casting: str = "same_kind",
) -> Any:
    """Applies the ufunc to each pair of an element of A and one of B. A's axes come first."""
    if self.nin != 2:
        raise ValueError(f"{self.name}.outer: needs a ufunc with two operands")
    a, b = on_one_device(f"{self.name}.outer", A, B)
    return self(a[(..., *[None] * b.ndim)], b, out=out, where=where, dtype=dtype, casting=casting)


def named(name: str) -> ufunc:
    """Pickles of ufuncs call this."""
    return _core.ufuncs[name]


def _call_product(product: Callable[..., Any], *inputs: Any, **options: Any) -> Any:
    """`matmul` and its kin are plain functions here, whose `out` is not a tuple."""
    if "out" in options:
        (options["out"],) = options["out"]
    return product(*inputs, **options)


class _Counterparts(dict[Any, Callable[..., Any]]):
    """clarray's function for each ufunc of NumPy or SciPy. Another's namesake may differ."""

    def __missing__(self, theirs: Any) -> Callable[..., Any]:
        name, ours = theirs.__name__, None
        if getattr(numpy, name, None) is theirs:
            ours = vars(sys.modules["clarray"]).get(name)
        elif getattr(sys.modules.get("scipy.special._ufuncs"), name, None) is theirs:
            ours = (_core.ufuncs | vars(special)).get(name.removeprefix("_"))
        if ours is None:
            raise TypeError(
                f"clarray lacks the ufunc {name};"
                " to run it on the host, pass a.get() instead of a device array"
            )
        if not isinstance(ours, ufunc):
            ours = functools.partial(_call_product, ours)
        return self.setdefault(theirs, ours)


array_ufunc = _core.make_array_ufunc(_Counterparts())

for _name, _member in {"outer": _outer, "__reduce__": lambda self: (named, (self.name,))}.items():
    setattr(ufunc, _name, _member)
for _each in _core.ufuncs.values():
    vars(_each)["__signature__"] = _signature(_each.nin)
