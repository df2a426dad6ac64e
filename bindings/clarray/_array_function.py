"""Sends NumPy's functions to clarray's when they are given a device array."""

import functools
import inspect
import pkgutil
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy

from clarray._core import ndarray

# CuPy's take their arguments in another order.
_BY_NAME = (numpy.histogram2d, numpy.histogramdd)


@functools.cache
def _counterpart(function: Any) -> Callable[..., Any] | None:
    package, dot, submodule = function.__module__.partition(".")
    if package != "numpy":
        return None
    try:
        ours = pkgutil.resolve_name(f"clarray{dot}{submodule}:{function.__name__}")
    except (AttributeError, ImportError):
        return None
    # A function that clarray takes from NumPy, such as `shape`, must not dispatch again.
    return getattr(function, "_implementation", None) if ours is function else ours


def array_function(
    self: ndarray,
    function: Callable[..., Any],
    types: Collection[type],
    args: tuple[Any, ...],
    kwargs: Mapping[str, Any],
) -> Any:
    """Calls clarray's function of the same name, unless another library's array takes part."""
    if not all(issubclass(kind, ndarray | numpy.ndarray) for kind in types):
        return NotImplemented
    ours = _counterpart(function)
    if ours is None:
        raise TypeError(
            f"clarray lacks {function.__module__}.{function.__name__};"
            " to run it on the host, pass a.get() instead of a device array"
        )
    if function in _BY_NAME:
        return ours(**inspect.signature(function).bind(*args, **kwargs).arguments)
    return ours(*args, **kwargs)
