"""Decorators that call a test once for each dtype, order or set of axes."""

import functools
import inspect
import itertools
import os
import sys
import unittest
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
from numpy.typing import DTypeLike

__all__ = [
    "for_CF_orders",
    "for_all_dtypes",
    "for_all_dtypes_combination",
    "for_complex_dtypes",
    "for_contiguous_axes",
    "for_dtypes",
    "for_dtypes_combination",
    "for_float_dtypes",
    "for_int_dtypes",
    "for_int_dtypes_combination",
    "for_orders",
    "for_signed_dtypes",
    "for_signed_dtypes_combination",
    "for_unsigned_dtypes",
    "for_unsigned_dtypes_combination",
]

Test = Callable[..., Any]
Decorator = Callable[[Test], Test]
Keywords = dict[str, Any]

_FLOATS, _SIGNED, _UNSIGNED, _COMPLEX = "dfe", "bhilq", "BHILQ", "FD"


def supplying(test: Test, names: Iterable[str]) -> Decorator:
    """`functools.wraps` for a wrapper that passes `names`, so pytest seeks no such fixtures."""

    def decorate(wrapper: Any) -> Test:
        functools.update_wrapper(wrapper, test)
        wrapper.__signature__ = inspect.signature(functools.partial(test, **dict.fromkeys(names)))
        return wrapper  # type: ignore[no-any-return]

    return decorate


def skip_classes() -> tuple[type[BaseException], ...]:
    pytest = sys.modules.get("pytest")
    return (unittest.SkipTest, pytest.skip.Exception) if pytest else (unittest.SkipTest,)


def _for_each(
    names: Sequence[str], rows: Callable[[Keywords], Iterable[Sequence[Any]]]
) -> Decorator:
    """`rows` gives the values of `names`. The test is skipped only if it skips for every row."""

    def decorate(test: Test) -> Test:
        @supplying(test, names)
        def run(*args: Any, **keywords: Any) -> None:
            cases = [dict(zip(names, row, strict=True)) for row in rows(keywords)]
            skips = []
            for case in cases:
                try:
                    test(*args, **keywords | case)
                except skip_classes() as skip:
                    skips.append(skip)
                except BaseException as error:
                    error.add_note(f"with {case}")
                    raise
            if skips and len(skips) == len(cases):
                raise skips[0]

        return run

    return decorate


def _scalar_types(dtypes: Iterable[DTypeLike]) -> list[type]:
    return [numpy.dtype(dtype).type for dtype in dtypes]


def _floats(no_float16: bool) -> str:
    return _FLOATS.replace("e", "") if no_float16 else _FLOATS


def _integers(no_bool: bool) -> str:
    return _SIGNED + _UNSIGNED + ("" if no_bool else "?")


def _all(no_float16: bool, no_bool: bool, no_complex: bool) -> str:
    return _floats(no_float16) + _integers(no_bool) + ("" if no_complex else _COMPLEX)


def for_dtypes(dtypes: Iterable[DTypeLike], name: str = "dtype") -> Decorator:
    """Passes each of `dtypes`, as a scalar type, in the keyword `name`."""
    return for_dtypes_combination(dtypes, [name], full=True)


def for_all_dtypes(
    name: str = "dtype", no_float16: bool = False, no_bool: bool = False, no_complex: bool = False
) -> Decorator:
    """`for_dtypes` with every dtype."""
    return for_dtypes(_all(no_float16, no_bool, no_complex), name)


def for_float_dtypes(name: str = "dtype", no_float16: bool = False) -> Decorator:
    """`for_dtypes` with the real floats."""
    return for_dtypes(_floats(no_float16), name)


def for_signed_dtypes(name: str = "dtype") -> Decorator:
    """`for_dtypes` with the signed integers."""
    return for_dtypes(_SIGNED, name)


def for_unsigned_dtypes(name: str = "dtype") -> Decorator:
    """`for_dtypes` with the unsigned integers."""
    return for_dtypes(_UNSIGNED, name)


def for_int_dtypes(name: str = "dtype", no_bool: bool = False) -> Decorator:
    """`for_dtypes` with the integers and bool."""
    return for_dtypes(_integers(no_bool), name)


def for_complex_dtypes(name: str = "dtype") -> Decorator:
    """`for_dtypes` with complex64 and complex128."""
    return for_dtypes(_COMPLEX, name)


def for_dtypes_combination(
    types: Iterable[DTypeLike], names: Sequence[str] = ("dtype",), full: bool | None = None
) -> Decorator:
    """Passes one of `types` in each of `names`.

    With `full`, or with CUPY_TEST_FULL_COMBINATION=1, every combination is taken. Otherwise each
    type is taken once in all places, and in each place beside its neighbours and beside far types.
    """
    choices = _scalar_types(types)
    if full is None:
        full = os.environ.get("CUPY_TEST_FULL_COMBINATION", "0") != "0"
    some = [
        tuple(choices[(first + place * step) % len(choices)] for place in range(len(names)))
        for step in (0, 1, len(choices) // 2)
        for first in range(len(choices))
    ]
    rows = list(itertools.product(choices, repeat=len(names)) if full else dict.fromkeys(some))
    return _for_each(names, lambda _: rows)


def for_all_dtypes_combination(
    names: Sequence[str] = ("dtype",),
    no_float16: bool = False,
    no_bool: bool = False,
    full: bool | None = None,
    no_complex: bool = False,
) -> Decorator:
    """`for_dtypes_combination` with every dtype."""
    return for_dtypes_combination(_all(no_float16, no_bool, no_complex), names, full)


def for_signed_dtypes_combination(
    names: Sequence[str] = ("dtype",), full: bool | None = None
) -> Decorator:
    """`for_dtypes_combination` with the signed integers."""
    return for_dtypes_combination(_SIGNED, names, full)


def for_unsigned_dtypes_combination(
    names: Sequence[str] = ("dtype",), full: bool | None = None
) -> Decorator:
    """`for_dtypes_combination` with the unsigned integers."""
    return for_dtypes_combination(_UNSIGNED, names, full)


def for_int_dtypes_combination(
    names: Sequence[str] = ("dtype",), no_bool: bool = False, full: bool | None = None
) -> Decorator:
    """`for_dtypes_combination` with the integers and bool."""
    return for_dtypes_combination(_integers(no_bool), names, full)


def for_orders(orders: Iterable[str | None], name: str = "order") -> Decorator:
    """Passes each of `orders` in the keyword `name`."""
    rows = [[order] for order in orders]
    return _for_each([name], lambda _: rows)


def for_CF_orders(name: str = "order") -> Decorator:
    """`for_orders` with each spelling of C and Fortran order."""
    return for_orders([None, "C", "F", "c", "f"], name)


def for_contiguous_axes(name: str = "axis") -> Decorator:
    """Passes each run of innermost axes, for a test that is given `shape` and `order`."""

    def runs(keywords: Keywords) -> list[list[tuple[int, ...]]]:
        axes, order = tuple(range(len(keywords["shape"]))), keywords["order"]
        if order not in ("C", "c", "F", "f"):
            raise ValueError(f"for_contiguous_axes: the order must be 'C' or 'F', not {order!r}")
        return [[axes[n:] if order in "Cc" else axes[: n + 1]] for n in axes]

    return _for_each([name], runs)
