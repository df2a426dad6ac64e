"""Runs a class of tests once for each set of attributes."""

import itertools
import sys
import unittest
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

__all__ = ["parameterize", "product", "product_dict"]

Case = dict[str, Any]


def product(parameter: Mapping[str, Iterable[Any]]) -> list[Case]:
    """Every way to take one of its values for each name."""
    return product_dict(*([{name: it} for it in parameter[name]] for name in sorted(parameter)))


def product_dict(*parameters: Iterable[Case]) -> list[Case]:
    """Every way to join one dict from each list."""
    return [dict(ChainMap(*reversed(parts))) for parts in itertools.product(*parameters)]


def _describe(case: Case) -> str:
    return ", ".join(f"{key}={getattr(it, '__name__', it)!s:.60}" for key, it in case.items())


def _with_fixture(tests: type, cases: Sequence[Case]) -> None:
    import pytest

    def set_attributes(self: object, request: Any) -> None:
        vars(self).update(request.param)

    # Autouse fixtures run in the order of their names, and the class's own may read the attributes.
    fixture = pytest.fixture(autouse=True, params=cases, ids=_describe)(set_attributes)
    setattr(tests, f"_0_parameters_{len(dir(tests))}", fixture)


class _InSubclasses:
    """A class attribute that is false in the class that has it, and true in its subclasses."""

    def __get__(self, instance: object, owner: type) -> bool:
        return self not in vars(owner).values()


def _with_subclasses(tests: Any, cases: Sequence[Case]) -> None:
    """unittest has no parameters, so the module gains a subclass for each case."""
    module = vars(sys.modules[tests.__module__])
    earlier = vars(tests).get("_cases_by_class", {None: {}})
    for name in earlier:
        module.pop(name, None)
    tests._cases_by_class = {
        f"{tests.__name__}_param_{n}_{{{_describe(case)}}}": case
        for n, case in enumerate(product_dict(earlier.values(), cases))
    }
    for name, case in tests._cases_by_class.items():
        members = {key: staticmethod(value) for key, value in case.items()}
        module[name] = type(name, (tests,), {**members, "__module__": tests.__module__})
    run = tests.run
    tests.__test__ = _InSubclasses()  # for pytest
    tests.run = lambda self, result=None: run(self, result) if self.__test__ else result


def parameterize(*params: Case) -> Callable[[type], type]:
    """Runs a class's tests for each dict, whose items become attributes of `self`."""

    def decorate(tests: type) -> type:
        (_with_subclasses if issubclass(tests, unittest.TestCase) else _with_fixture)(tests, params)
        return tests

    return decorate
