"""RandomState, and the one behind the module's functions."""

import functools
import inspect
import operator
import os
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy
from numpy.random import SeedSequence
from numpy.typing import DTypeLike

from clarray import _core
from clarray.random import _bits, _choices, _multivariate
from clarray.random._arguments import Size
from clarray.random._univariate import Distributions

_P = ParamSpec("_P")
_T = TypeVar("_T")


def _key(seed: Any) -> int | None:
    """SeedSequence refuses a negative seed."""
    if seed is None:
        return None
    seed = bool(seed) if isinstance(seed, numpy.bool_) else _bits.on_host(seed)
    if numpy.ndim(seed) == 0 and 0 <= operator.index(seed) < 2**64:
        return operator.index(seed)
    return _bits.key_of(SeedSequence(seed))


class Masks:
    """A stream of dropout masks. Each is known by a seed and a number, so none is stored."""

    def __init__(self, seed: int, drawn: int = 0) -> None:
        self._state = _core.RandomState(seed)
        self._state.advance(drawn)

    def draw(self, count: int) -> tuple[int, int]:
        """The seed, and the number of the first of `count` fresh masks."""
        return self._state.advance(count)

    def __reduce__(self) -> tuple[Any, ...]:
        return Masks, self.draw(0)


def _masks_for(key: int | None) -> Masks | None:
    """With another key, so that dropout shares no bits with the other numbers."""
    return None if key is None else Masks(_bits.key_of(SeedSequence(key)))


class RandomState(Distributions):
    """A stream of random numbers with NumPy's legacy methods.

    With no seed, one comes from the operating system. Given a Philox4x3210, it draws from that.
    """

    # As in CuPy.
    _WAITING = frozenset(
        {"exponential", "logseries", "negative_binomial", "noncentral_chisquare", "noncentral_f"}
        | {"power", "rayleigh", "triangular", "weibull", "zipf"}
    )

    def __init__(self, seed: Any = None, method: None = None) -> None:
        if method is not None:
            raise NotImplementedError("RandomState: clarray has only Philox, so give no method")
        if isinstance(seed, _bits.Philox4x3210):
            self._state = seed._state
            self._masks = _masks_for(self._state.key)
        else:
            self._state = _core.RandomState(0)
            self.seed(seed)

    def seed(self, seed: Any = None) -> None:
        """Starts again from an integer, an array of them, or the operating system's entropy."""
        key = _key(seed)
        self._state.seed(key)
        self._masks = _masks_for(key)

    def get_state(self, legacy: bool = True) -> dict[str, Any]:
        """A dict for `set_state`, and never NumPy's legacy tuple, which is for its own method."""
        return _bits.describe(self._state) | {"masks": self._masks and self._masks.draw(0)}

    def set_state(self, state: dict[str, Any]) -> None:
        """Goes back to where `get_state` was called."""
        _bits.restore(self._state, state)
        self._masks = Masks(*state["masks"]) if state.get("masks") else None

    __setstate__ = set_state

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), self.get_state()

    def random_sample(self, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Uniform in [0, 1)."""
        return self._state.random(() if size is None else size, dtype)

    random = random_sample

    def rand(self, *size: int, dtype: DTypeLike = float) -> Any:
        """Uniform in [0, 1), with an argument for the length of each axis."""
        return self.random_sample(size, dtype)

    def standard_normal(self, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Gaussian numbers, with a mean of 0 and a standard deviation of 1."""
        return self._state.standard_normal(() if size is None else size, dtype)

    def randn(self, *size: int, dtype: DTypeLike = float) -> Any:
        """As `standard_normal`, with an argument for the length of each axis."""
        return self.standard_normal(size, dtype)

    def randint(self, low: Any, high: Any = None, size: Size = None, dtype: DTypeLike = int) -> Any:
        """Integers in [low, high), or in [0, low) if there is no `high`. Bounds may be arrays."""
        return self._integers(low, high, size, dtype, False)

    def random_integers(self, low: Any, high: Any = None, size: Size = None) -> Any:
        """Integers in [low, high], or in [1, low] if there is no `high`."""
        low, high = (1, low) if high is None else (low, high)
        return self._integers(low, high, size, int, True)

    def tomaxint(self, size: Size = None) -> Any:
        """Any int64 that is not negative."""
        return self.randint(2**63, size=size)

    def hypergeometric(
        self, ngood: Any, nbad: Any, nsample: Any, size: Size = None, dtype: DTypeLike = int
    ) -> Any:
        """The good items among `nsample`, at least one, that are drawn without replacement."""
        if isinstance(nsample, _core.ndarray):  # the kernel refuses only what is negative
            signed = nsample.astype(numpy.int64) if nsample.dtype.kind in "bu" else nsample
            nsample = _core.where(signed == 0, -1, signed)
        elif numpy.any(numpy.less(nsample, 1)):
            raise ValueError(f"hypergeometric: cannot take nsample < 1, and was given {nsample}")
        return super().hypergeometric(ngood, nbad, nsample, size, dtype)

    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Size = None,
        check_valid: str = "ignore",
        tol: float = 1e-8,
        method: str = "cholesky",
        dtype: DTypeLike = float,
    ) -> Any:
        """Gaussian vectors with this mean and covariance, along a new last axis."""
        return _multivariate.multivariate_normal(
            self._state, mean, cov, size, check_valid, tol, method, dtype
        )

    def permutation(self, a: Any) -> Any:
        """`arange(a)`, or a copy of an array, in a random order along the first axis."""
        return _choices.permutation(self._state, a, 0)

    def shuffle(self, a: _core.ndarray) -> None:
        """Puts the first axis in a random order, in place."""
        _choices.shuffle(self._state, a, 0)

    def choice(self, a: Any, size: Size = None, replace: bool = True, p: Any = None) -> Any:
        """Samples from a 1-D array or from `arange(a)`, with probabilities `p` if given."""
        return _choices.choice(self._state, a, size, replace, p, None)


_shared: dict[None, RandomState] = {}  # for setdefault, with which racing threads get the same one


def set_random_state(rs: RandomState) -> None:
    """Replaces the state behind this module's functions."""
    if not isinstance(rs, RandomState):
        raise TypeError(f"set_random_state: the state must be a RandomState, not {type(rs)}")
    _shared[None] = rs


def get_random_state() -> RandomState:
    """The state behind this module's functions. Its first seed is CUPY_SEED, if that is set."""
    if state := _shared.get(None):
        return state
    setting = os.environ.get("CUPY_SEED")
    if setting is not None and not setting.strip().isdecimal():
        raise ValueError(f"CUPY_SEED must be a whole number, not {setting!r}")
    return _shared.setdefault(None, RandomState(None if setting is None else int(setting)))


def reset_states() -> None:
    """Drops the state behind this module's functions, so that the next call makes a new one."""
    _shared.clear()


def on_shared_state(method: Callable[Concatenate[RandomState, _P], _T]) -> Callable[_P, _T]:
    """The state is made at its first use, so workers forked before then each seed their own."""

    @functools.wraps(method, assigned=("__name__", "__doc__"))
    def function(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        return method(get_random_state(), *args, **kwargs)

    function.__module__, function.__qualname__ = "clarray.random", method.__name__
    signature = inspect.signature(method)
    vars(function)["__signature__"] = signature.replace(
        parameters=[*signature.parameters.values()][1:]
    )
    return function
