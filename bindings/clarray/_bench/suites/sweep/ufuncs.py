"""A call of each ufunc, with operands that its types and its domain choose."""

import functools
import importlib.util
from typing import Any

import clarray
from clarray._bench.suites.sweep.call import Call
from clarray.cupyx.scipy import special

# The ufuncs that take other operands than any floats, or any integers.
_DOMAINS = {
    "p": "sqrt log log2 log10 log1p gamma gammaln digamma",
    "unit": "arcsin arccos arctanh erfinv erfcinv logit ndtri",
    "above_one": "arccosh",
    "gappy": "isnan isinf isfinite",
    "mask": "logical_not",
    "mask, mask2": "logical_and logical_or logical_xor",
    "p, b": "power float_power",
    "a, q": "divide floor_divide remainder fmod divmod",
    "a, small": "ldexp",
    "ints, small": "left_shift right_shift",
    "small, p": "polygamma",
    "above_one, q": "zeta",
}
_OPERANDS = {name: operands for operands, names in _DOMAINS.items() for name in names.split()}
_EXACT = {"nextafter", "spacing"}  # a tolerance would pass anything


def _operands(ufunc: Any) -> str:
    takes_floats = any(types.startswith("f") for types in ufunc.types)
    usual = ["a", "b"] if takes_floats else ["ints", "ints2"]
    return _OPERANDS.get(ufunc.name, ", ".join(usual[: ufunc.nin]))


def _in(module: Any) -> list[Any]:
    """Each once, whatever its aliases."""
    found = {it.name: it for it in vars(module).values() if isinstance(it, clarray.ufunc)}
    return [found[name] for name in sorted(found)]


def _special(ufunc: Any) -> Call:
    """Without SciPy, only the shape and the dtype are checked."""
    operands = _operands(ufunc)
    text = f"special.{ufunc.name}({operands})"
    if importlib.util.find_spec("scipy"):
        return Call(text, "special")
    return Call(text, "special", reference=operands.split()[-1], is_undefined=True)


@functools.cache
def calls() -> list[Call]:
    own = [
        Call(f"{it.name}({_operands(it)})", "ufuncs", is_exact=it.name in _EXACT)
        for it in _in(clarray)
    ]
    return own + [_special(it) for it in _in(special)]
