"""Sources of random bits."""

import operator
from typing import Any, Self

import numpy
from numpy.random import SeedSequence

from clarray import _core
from clarray._routines.conversion import asnumpy
from clarray.random._arguments import Size

_NAME = "Philox4x3210"


def on_host(seed: Any) -> Any:
    return asnumpy(seed).tolist() if isinstance(seed, _core.ndarray) else seed


def key_of(sequence: SeedSequence) -> int:
    return int(sequence.generate_state(1, numpy.uint64)[0])


def describe(state: Any) -> dict[str, Any]:
    """The compiled module's state, in the form of NumPy's."""
    return {"bit_generator": _NAME, "state": {"key": state.key, "counter": state.counter}}


def restore(state: Any, description: dict[str, Any]) -> None:
    if not isinstance(description, dict):
        raise TypeError(f"a random state is a dict, not {type(description).__name__}")
    if description.get("bit_generator") != _NAME:
        raise ValueError(f"the state must be that of a {_NAME}, as get_state and `state` give")
    key, counter = (operator.index(description["state"][name]) for name in ("key", "counter"))
    if not (0 <= key < 2**64 and 0 <= counter < 2**64):
        raise ValueError(f"a state's key and counter have 64 bits, but are {key} and {counter}")
    state.seed(key)
    state.counter = counter


class BitGenerator:
    """The base of Philox4x3210. `seed` is a SeedSequence, or what one can be made from."""

    def __init__(self, seed: Any = None) -> None:
        self.seed_seq = seed if isinstance(seed, SeedSequence) else SeedSequence(on_host(seed))

    def random_raw(self, size: Size = None, output: bool = True) -> Any:
        """Random bits. Only a subclass has any."""
        raise NotImplementedError("BitGenerator is only a base class; use Philox4x3210")

    def spawn(self, n_children: int) -> list[Self]:
        """New bit generators, whose numbers are independent of this one's and of each other's."""
        return [type(self)(seed) for seed in self.seed_seq.spawn(n_children)]


class Philox4x3210(BitGenerator):
    """Philox4x32-10. `size`, CuPy's number of states, changes nothing: there is one counter."""

    def __init__(self, seed: Any = None, *, size: int = -1) -> None:
        super().__init__(seed)
        self._state: Any = _core.RandomState(key_of(self.seed_seq))

    @property
    def state(self) -> dict[str, Any]:
        """The key and the counter. Assigning an earlier value repeats the numbers from there."""
        return describe(self._state)

    @state.setter
    def state(self, value: dict[str, Any]) -> None:
        restore(self._state, value)

    def random_raw(self, size: Size = None, output: bool = True) -> Any:
        """Random bits as int32. Without `output` they are only skipped."""
        bits = self._state.integers(-(2**31), 2**31 - 1, size, numpy.int32, True)
        return bits if output else None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.seed_seq,), self.state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.state = state
