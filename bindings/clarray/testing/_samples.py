"""Inputs for tests, with the same values on the host and on the device as CuPy's have."""

import math
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

import clarray

__all__ = [
    "generate_matrix",
    "shaped_arange",
    "shaped_linspace",
    "shaped_random",
    "shaped_reverse_arange",
]


def _counting(shape: Sequence[int], dtype: DTypeLike, step: int) -> NDArray[Any]:
    counts = numpy.arange(1, math.prod(shape) + 1)[::step].reshape(shape)
    by_kind = {"b": counts % 2 == 0, "c": counts * (1 + 1j)}
    return numpy.array(by_kind.get(numpy.dtype(dtype).kind, counts)).astype(dtype)


def shaped_arange(
    shape: Sequence[int],
    xp: ModuleType = clarray,
    dtype: DTypeLike = numpy.float32,
    order: str = "C",
) -> Any:
    """1, 2, 3 and so on. Bools are true at the even ones, and complex numbers have equal parts."""
    return xp.array(_counting(shape, dtype, 1), order=order)


def shaped_reverse_arange(
    shape: Sequence[int], xp: ModuleType = clarray, dtype: DTypeLike = numpy.float32
) -> Any:
    """The elements of `shaped_arange`, last to first."""
    return xp.array(_counting(shape, dtype, -1))


def shaped_linspace(
    start: float,
    stop: float,
    shape: Sequence[int],
    xp: ModuleType = clarray,
    dtype: DTypeLike = numpy.float32,
) -> Any:
    """Even steps from `start` to `stop`, less what an unsigned or bool dtype cannot hold."""
    kind = numpy.dtype(dtype).kind
    ends = max(start, 0) if kind in "bu" else start, min(stop, 1) if kind == "b" else stop
    return xp.array(numpy.linspace(*ends, math.prod(shape)).reshape(shape).astype(dtype))


def shaped_random(
    shape: Sequence[int],
    xp: ModuleType = clarray,
    dtype: DTypeLike = numpy.float32,
    scale: float = 10,
    seed: int | None = 0,
    order: str = "C",
) -> Any:
    """Uniform numbers from 0 to `scale`, drawn on the host so that `xp` does not change them."""
    state, kind = numpy.random.RandomState(seed), numpy.dtype(dtype).kind
    values: Any = state.randint(2, size=shape) if kind == "b" else state.rand(*shape) * scale
    if kind == "c":
        values = values + 1j * (state.rand(*shape) * scale)
    return xp.asarray(numpy.asarray(values).astype(dtype), order=order)


def generate_matrix(
    shape: Sequence[int],
    xp: ModuleType = clarray,
    dtype: DTypeLike = numpy.float32,
    *,
    singular_values: Any = None,
) -> Any:
    """Random matrices with the given singular values, which are broadcast over the stack."""
    kind, spectrum = numpy.dtype(dtype).kind, clarray.asnumpy(singular_values)
    if len(shape) < 2:
        raise ValueError(f"generate_matrix: matrices need two axes, not shape {shape}")
    if kind not in "fc" or spectrum.dtype.kind not in "iuf":
        raise TypeError("generate_matrix: needs a float or complex dtype, and real singular_values")
    if (spectrum < 0).any():
        raise ValueError("generate_matrix: singular values cannot be negative")
    real, imaginary = numpy.random.standard_normal((2, *shape))
    u, s, vh = numpy.linalg.svd(real + 1j * imaginary if kind == "c" else real, False)
    return xp.asarray(
        ((u * numpy.broadcast_to(spectrum, s.shape)[..., None, :]) @ vh).astype(dtype)
    )
