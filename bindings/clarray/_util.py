"""Names that CuPy keeps in `cupy._util`."""

import functools
from collections.abc import Callable
from typing import Any

from clarray import _core

_memos: list[dict[Any, Any]] = []


class PerformanceWarning(RuntimeWarning):
    """The category of CuPy's warnings about slow paths. Frameworks name it in their filters."""


def memoize(for_each_device: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Remembers a function's result for each set of arguments and, if asked, each device."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        memo: dict[Any, Any] = {}
        _memos.append(memo)

        @functools.wraps(function)
        def remembered(*args: Any, **kwargs: Any) -> Any:
            key = (for_each_device and _core.current_device(), args, *kwargs.items())
            if key not in memo:
                memo[key] = function(*args, **kwargs)
            return memo[key]

        return remembered

    return decorate


def clear_memo() -> None:
    """Forgets all that `memoize` remembers."""
    for memo in _memos:
        memo.clear()
