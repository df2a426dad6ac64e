"""Random numbers, made on the device by Philox4x32-10.

A seed gives the same bits on every run. They are not the numbers that NumPy or CuPy would give.
"""

import operator
import os
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._creation import Shape
from clarray._exchange import asarray, asnumpy

_P = ParamSpec("_P")
_T = TypeVar("_T")


def _key(seed: Any) -> int | None:
    if seed is None:
        return None
    if isinstance(seed, _core.ndarray):
        seed = asnumpy(seed).tolist()
    if numpy.ndim(seed) == 0 and 0 <= operator.index(seed) < 2**64:
        return operator.index(seed)
    return _condensed(seed)


def _condensed(seed: Any) -> int:
    """Refuses a negative seed."""
    return int(numpy.random.SeedSequence(seed).generate_state(1, numpy.uint64)[0])


def _parameter(value: Any) -> Any:
    return value if numpy.isscalar(value) else asarray(value)


def _shape(size: Shape | None) -> Shape:
    return () if size is None else size


class _Masks:
    """A stream of dropout masks. Each is known by a seed and a number, so none is stored."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._drawn = 0

    def draw(self, count: int) -> tuple[int, int]:
        """The seed, and the number of the first of `count` fresh masks."""
        first = self._drawn
        self._drawn = first + count
        return self._seed, first


class RandomState:
    """A stream of random numbers. With no seed, one comes from the operating system."""

    def __init__(self, seed: Any = None) -> None:
        self._state: Any = _core.RandomState(None)
        self.seed(seed)

    def seed(self, seed: Any = None) -> None:
        key = _key(seed)
        self._state.seed(key)
        # Another key, so that dropout shares no bits with the numbers below.
        self._masks = None if key is None else _Masks(_condensed(key))

    def random_sample(self, size: Shape | None = None, dtype: DTypeLike = float) -> Any:
        """Uniform in [0, 1)."""
        return self._state.random(_shape(size), dtype)

    def rand(self, *size: int, dtype: DTypeLike = float) -> Any:
        return self.random_sample(size, dtype)

    def standard_normal(self, size: Shape | None = None, dtype: DTypeLike = float) -> Any:
        return self._state.standard_normal(_shape(size), dtype)

    def randn(self, *size: int, dtype: DTypeLike = float) -> Any:
        return self.standard_normal(size, dtype)

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, size: Shape | None = None, dtype: DTypeLike = float
    ) -> Any:
        return self._state.uniform(_parameter(low), _parameter(high), size, dtype)

    def normal(
        self, loc: Any = 0.0, scale: Any = 1.0, size: Shape | None = None, dtype: DTypeLike = float
    ) -> Any:
        return self._state.normal(_parameter(loc), _parameter(scale), size, dtype)

    def randint(
        self, low: int, high: int | None = None, size: Shape | None = None, dtype: DTypeLike = int
    ) -> Any:
        """Integers in [low, high), or in [0, low) if there is no `high`."""
        if high is None:
            low, high = 0, low
        return self._state.integers(int(low), int(high) - 1, _shape(size), dtype)


_shared: RandomState | None = None


def set_random_state(rs: RandomState) -> None:
    """Replaces the state behind this module's functions."""
    global _shared
    if not isinstance(rs, RandomState):
        raise TypeError(f"set_random_state: the state must be a RandomState, not {type(rs)}")
    _shared = rs


def get_random_state() -> RandomState:
    """The state behind this module's functions. Its first seed is CUPY_SEED, if that is set."""
    global _shared
    if _shared is None:
        setting = os.environ.get("CUPY_SEED")
        if setting is not None and not setting.strip().isdecimal():
            raise ValueError(f"CUPY_SEED must be a whole number, not {setting!r}")
        _shared = RandomState(None if setting is None else int(setting))
    return _shared


def _on_shared_state(method: Callable[Concatenate[RandomState, _P], _T]) -> Callable[_P, _T]:
    """The state is made at its first use, so workers forked before then each seed their own."""

    def function(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        return method(get_random_state(), *args, **kwargs)

    function.__name__ = function.__qualname__ = method.__name__
    function.__doc__ = method.__doc__
    return function


seed = _on_shared_state(RandomState.seed)
random = random_sample = _on_shared_state(RandomState.random_sample)
rand = _on_shared_state(RandomState.rand)
randn = _on_shared_state(RandomState.randn)
standard_normal = _on_shared_state(RandomState.standard_normal)
uniform = _on_shared_state(RandomState.uniform)
normal = _on_shared_state(RandomState.normal)
randint = _on_shared_state(RandomState.randint)
