"""Fixes the random numbers of a test. Chainer's `fix_random` calls `do_setup` and `do_teardown`."""

import functools
import os
import random
import unittest
from collections.abc import Callable
from typing import Any

import numpy

import clarray

__all__ = ["fix_random", "generate_seed"]

_suspended: list[tuple[Any, Any, Any]] = []


def do_setup(deterministic: bool = True) -> None:
    states = random.getstate(), numpy.random.get_state(), clarray.random.get_random_state()
    _suspended.append(states)
    random.seed(99 if deterministic else None)
    numpy.random.seed(100 if deterministic else None)
    clarray.random.set_random_state(clarray.random.RandomState(101 if deterministic else None))


def do_teardown() -> None:
    of_python, of_numpy, of_clarray = _suspended.pop()
    random.setstate(of_python)
    numpy.random.set_state(of_numpy)
    clarray.random.set_random_state(of_clarray)


def _with_fixed_seeds(test: Any) -> Any:
    if isinstance(test, type):
        if not issubclass(test, unittest.TestCase):
            raise ValueError(f"fix_random: takes a function or a TestCase, not {test}")
        test.run = _with_fixed_seeds(test.run)  # type: ignore[method-assign]
        return test

    @functools.wraps(test)
    def run(*args: Any, **keywords: Any) -> Any:
        do_setup(os.environ.get("CUPY_TEST_RANDOM_NONDETERMINISTIC", "0") == "0")
        try:
            return test(*args, **keywords)
        finally:
            do_teardown()

    return run


def fix_random() -> Callable[[Any], Any]:
    """A decorator that seeds Python, NumPy and clarray for a test, and restores them after it."""
    return _with_fixed_seeds


def generate_seed() -> int:
    """A seed that is the same on every run, for use under `fix_random`."""
    if not _suspended:
        raise RuntimeError("generate_seed: the test must be under fix_random")
    return int(numpy.random.randint(2**31 - 1))
