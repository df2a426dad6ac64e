"""Random numbers, made on the device by Philox4x32-10.

A seed gives the same bits on every run. They are not the numbers that NumPy or CuPy would give.
"""

import operator
from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._creation import Shape
from clarray._exchange import asarray, asnumpy


def _key(seed: Any) -> int | None:
    if seed is None:
        return None
    if isinstance(seed, _core.ndarray):
        seed = asnumpy(seed).tolist()
    if numpy.ndim(seed) == 0 and 0 <= operator.index(seed) < 2**64:
        return operator.index(seed)
    # It refuses a negative seed, and condenses a long one.
    return int(numpy.random.SeedSequence(seed).generate_state(1, numpy.uint64)[0])


def _parameter(value: Any) -> Any:
    return value if numpy.isscalar(value) else asarray(value)


def _shape(size: Shape | None) -> Shape:
    return () if size is None else size


class RandomState:
    """A stream of random numbers. With no seed, one comes from the operating system."""

    def __init__(self, seed: Any = None) -> None:
        self._state: Any = _core.RandomState(_key(seed))

    def seed(self, seed: Any = None) -> None:
        self._state.seed(_key(seed))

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


_state = RandomState()


def get_random_state() -> RandomState:
    """The state behind this module's functions."""
    return _state


seed = _state.seed
random = random_sample = _state.random_sample
rand = _state.rand
randn = _state.randn
standard_normal = _state.standard_normal
uniform = _state.uniform
normal = _state.normal
randint = _state.randint
