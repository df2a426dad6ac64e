"""Generator, NumPy's newer interface."""

from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import to_array
from clarray.random import _choices, _multivariate
from clarray.random._arguments import Size, lengths
from clarray.random._bits import Philox4x3210
from clarray.random._legacy import RandomState
from clarray.random._univariate import Distributions


def _check_output(op: str, size: Size, dtype: DTypeLike, out: ndarray | None, orders: str) -> Any:
    """Gives `out` or its transpose, whichever is in C order, since NumPy fills it as it lies."""
    dtype = _core.to_dtype(dtype)
    if dtype not in (numpy.float32, numpy.float64):
        raise TypeError(f"{op}: the dtype must be float32 or float64, not {dtype}")
    if out is None:
        return None
    if not isinstance(out, ndarray) or out.dtype != dtype:
        given = out.dtype if isinstance(out, ndarray) else type(out).__name__
        raise TypeError(f"{op}: out must be a device array of {dtype}, not {given}")
    if size is not None and lengths(size) != out.shape:
        raise ValueError(f"{op}: size is {size}, but out has shape {out.shape}")
    if not out.flags.writeable or not any(out.flags[f"{order}_CONTIGUOUS"] for order in orders):
        raise ValueError(
            f"{op}: out must be writeable, and contiguous in {' or '.join(orders)} order"
        )
    return out if out.flags.c_contiguous else out.T


class Generator(Distributions):
    """Random numbers from a bit generator, with the methods of NumPy's Generator."""

    def __init__(self, bit_generator: Philox4x3210) -> None:
        if not isinstance(bit_generator, Philox4x3210):
            raise TypeError(f"Generator: needs a Philox4x3210, not {type(bit_generator).__name__}")
        self.bit_generator = bit_generator

    @property
    def _state(self) -> Any:
        return self.bit_generator._state

    def __repr__(self) -> str:
        return f"Generator({type(self.bit_generator).__name__})"

    def spawn(self, n_children: int) -> list["Generator"]:
        """New generators, whose numbers are independent of this one's and of each other's."""
        return [type(self)(child) for child in self.bit_generator.spawn(n_children)]

    def _floats(self, op: str, size: Size, dtype: DTypeLike, out: ndarray | None) -> Any:
        if out is None:
            return getattr(self._state, op)(() if size is None else size, dtype)
        self._state.fill(_check_output(op, size, dtype, out, "CF"), op == "standard_normal")
        return out

    def _draw_into(
        self,
        op: str,
        parameters: tuple[Any, ...],
        size: Size,
        dtype: DTypeLike,
        out: ndarray | None,
    ) -> Any:
        target = _check_output(op, size, dtype, out, "C" if parameters else "CF")
        if target is None:
            return self._draw(op, parameters, size, dtype)
        with target.device:
            target[...] = self._draw(op, parameters, target.shape, dtype)
        return out

    def random(
        self, size: Size = None, dtype: DTypeLike = float, out: ndarray | None = None
    ) -> Any:
        """Uniform in [0, 1)."""
        return self._floats("random", size, dtype, out)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike = float, out: ndarray | None = None
    ) -> Any:
        """Gaussian numbers, with a mean of 0 and a standard deviation of 1."""
        return self._floats("standard_normal", size, dtype, out)

    def standard_exponential(
        self,
        size: Size = None,
        dtype: DTypeLike = float,
        method: str = "inv",
        out: ndarray | None = None,
    ) -> Any:
        """Waiting times with a mean of 1. Either method, "inv" or "zig", gives the same numbers."""
        if method not in ("inv", "zig"):
            raise ValueError(f"standard_exponential: the method is inv or zig, not {method!r}")
        return self._draw_into("standard_exponential", (), size, dtype, out)

    def standard_gamma(
        self, shape: Any, size: Size = None, dtype: DTypeLike = float, out: ndarray | None = None
    ) -> Any:
        """As `gamma`, with a scale of 1."""
        return self._draw_into("standard_gamma", (shape,), size, dtype, out)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Size = None,
        dtype: DTypeLike = numpy.int64,
        endpoint: bool = False,
    ) -> Any:
        """Integers from `low` to `high`, or from 0 to `low`. Only `endpoint` includes the end."""
        return self._integers(low, high, size, dtype, bool(endpoint))

    def multivariate_hypergeometric(
        self, colors: Any, nsample: int, size: Size = None, method: str = "marginals"
    ) -> Any:
        """The items of each colour among `nsample` that are drawn without replacement.

        Either method, "marginals" or "count", gives the same numbers.
        """
        if method not in ("marginals", "count"):
            raise ValueError(
                f"multivariate_hypergeometric: the method is marginals or count, not {method!r}"
            )
        return _multivariate.multivariate_hypergeometric(self._state, colors, nsample, size)

    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Size = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
        dtype: DTypeLike = float,
    ) -> Any:
        """Gaussian vectors with this mean and covariance, along a new last axis."""
        return _multivariate.multivariate_normal(
            self._state, mean, cov, size, check_valid, tol, method, dtype
        )

    def choice(
        self,
        a: Any,
        size: Size = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Samples along an axis of an array, or from `arange(a)`, with probabilities `p` if given.

        They come in a random order at no cost, so `shuffle=False` changes nothing.
        """
        return _choices.choice(self._state, a, size, replace, p, axis)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        """`arange(x)`, or a copy of an array, with one axis in a random order."""
        return _choices.permutation(self._state, x, axis)

    def shuffle(self, x: ndarray, axis: int = 0) -> None:
        """Puts one axis in a random order, in place."""
        _choices.shuffle(self._state, x, axis)

    def permuted(self, x: Any, *, axis: int | None = None, out: ndarray | None = None) -> Any:
        """A copy in which each line along `axis`, or else the whole, has its own random order."""
        x = to_array(x)
        if out is not None and not isinstance(out, ndarray):
            raise TypeError(f"permuted: out must be a device array, not {type(out).__name__}")
        if out is not None and out.shape != x.shape:
            raise ValueError(f"permuted: out has shape {out.shape}, but x has {x.shape}")
        if axis is None:
            result = self._state.permuted(x.ravel()).reshape(x.shape)
        else:
            lines = x.swapaxes(axis, -1)
            orders = self._state.permutations(lines.shape, x.device.id).swapaxes(axis, -1)
            result = _core.take_along_axis(x, orders, axis)
        if out is None:
            return result
        _core.copyto(out, result, "safe")
        return out


def default_rng(seed: Any = None) -> Generator:
    """A Generator from a seed, or one that draws from a given bit generator or RandomState."""
    if isinstance(seed, Generator):
        return seed
    if isinstance(seed, RandomState):
        shared = Philox4x3210(seed._state.key)
        shared._state = seed._state
        return Generator(shared)
    return Generator(seed if isinstance(seed, Philox4x3210) else Philox4x3210(seed))
