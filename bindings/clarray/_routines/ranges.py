"""Evenly spaced numbers, and grids of them."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from numpy.typing import DTypeLike

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import Device, first_array, to_array, to_operands, using_device
from clarray._routines.creation import empty, full

__all__ = [
    "arange",
    "fromfunction",
    "geomspace",
    "indices",
    "linspace",
    "logspace",
    "meshgrid",
    "mgrid",
    "ogrid",
]

_ufuncs = _core.ufuncs
_COMPLEX = (complex, numpy.complexfloating)
_WIDE_REAL = (int, float, numpy.integer)  # these give the default float


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> ndarray:
    """The numbers from `start`, in steps, up to but not including `stop`. One bound is the stop."""
    if device is not None:
        with using_device(device):
            return arange(start, stop, step, dtype)
    if stop is None:
        start, stop = 0, start
    start = 0 if start is None else start
    step = 1 if step is None else step
    if step == 0:
        raise ZeroDivisionError("arange: the step is zero")
    if isinstance(start, _COMPLEX) or isinstance(stop, _COMPLEX) or isinstance(step, _COMPLEX):
        # As in NumPy, both parts of the quotient limit the count.
        steps = complex((stop - start) / step)
        count = math.ceil(min(steps.real, steps.imag))
        values: ndarray = arange(count, dtype=complex) * complex(step) + complex(start)
        return values if dtype is None else values.astype(dtype, copy=False)
    return _core.arange(start, stop, step, dtype)


def _inexact_arrays(*values: Any, dtype: DTypeLike | None = None) -> list[ndarray]:
    """The bounds of a range in one float or complex dtype, which can also hold `dtype`."""
    beside = first_array(values)
    device = None if beside is None else beside.device
    operands = to_operands(values, beside)
    with using_device(device):
        common = _core.result_type(*operands, 1.0 if dtype is None else dtype, 1.0)
        return [
            x.astype(common, copy=False) if isinstance(x, ndarray) else full((), x, common)
            for x in operands
        ]


def _samples(start: ndarray, stop: ndarray, num: int, endpoint: bool) -> tuple[ndarray, Any]:
    """Evenly spaced numbers along a new first axis, and their step."""
    intervals = num - 1 if endpoint else num
    span = stop - start
    # float16 could not count them.
    counted = "float32" if span.dtype == "float16" and num > 2048 else span.real.dtype
    counts = arange(num, dtype=counted, device=span.device).reshape(num, *[1] * span.ndim)
    if intervals <= 0:
        return counts * span + start, math.nan
    step = span.astype(_core.result_type(span, counts), copy=False) / intervals
    # A step can underflow where the span does not.
    offsets = _core.where(step == 0, counts / intervals * span, counts * step)
    samples = (offsets + start).astype(span.dtype, copy=False)
    if endpoint:
        samples[-1] = stop
    return samples, step.astype(span.dtype, copy=False)


def _checked_count(op: str, num: int) -> int:
    if operator.index(num) < 0:
        raise ValueError(f"{op}: the number of samples, {num}, is negative")
    return operator.index(num)


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: Device | None = None,
) -> Any:
    """`num` evenly spaced numbers, and their step if `retstep`. Arrays as bounds add `axis`."""
    num = _checked_count("linspace", num)
    with using_device(device):
        if isinstance(start, _WIDE_REAL) and isinstance(stop, _WIDE_REAL):
            start, stop = float(start), float(stop)
            intervals = num - 1 if endpoint else num
            step = (stop - start) / intervals if intervals > 0 else math.nan
            if axis in (0, -1) and (step != 0 or start == stop):
                samples = _core.linspace(start, stop, num, endpoint, dtype)
                return (samples, step) if retstep else samples
        first, last = _inexact_arrays(start, stop)
        samples, step = _samples(first, last, num, endpoint)
    if dtype is not None and numpy.issubdtype(dtype, numpy.integer):
        samples = _ufuncs["floor"](samples)
    samples = to_array(_core.moveaxis(samples, 0, axis), dtype=dtype)
    return (samples, step) if retstep else samples


def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> ndarray:
    """`base` to the power of evenly spaced numbers."""
    exponents = linspace(start, stop, num, endpoint)
    if not numpy.isscalar(base):
        base = to_array(base, exponents)
        missing = max(base.ndim - exponents.ndim + 1, 0)
        exponents = _core.expand_dims(exponents, range(1, missing + 1))
    return to_array(_core.moveaxis(base**exponents, 0, axis), dtype=dtype)


def geomspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> ndarray:
    """`num` numbers, each a fixed multiple of the last. Bounds on the device take a host read."""
    num = _checked_count("geomspace", num)
    is_complex = dtype is not None and numpy.dtype(dtype).kind == "c"
    first, last = _inexact_arrays(start, stop, dtype=complex if is_complex else float)
    if isinstance(start, ndarray) or isinstance(stop, ndarray):
        has_zero = bool(((first == 0) | (last == 0)).any())
    else:
        has_zero = not (numpy.all(start) and numpy.all(stop))
    if has_zero:
        raise ValueError("geomspace: a geometric sequence cannot include zero")
    # The sequence is turned to start on the positive real axis.
    length = _ufuncs["absolute"](first)
    turn = first / length
    bounds = (_ufuncs["log10"](x) for x in (length, last / turn))
    result = logspace(next(bounds), next(bounds), num, endpoint) * turn
    if endpoint and num > 1:
        result[-1] = last
    result[:1] = first
    return to_array(_core.moveaxis(result, 0, axis), dtype=dtype)


def spread_on_axis(vector: ndarray, axis: int, ndim: int) -> ndarray:
    """The flat elements along one of `ndim` axes."""
    return vector.reshape([vector.size if n == axis else 1 for n in range(ndim)])


def meshgrid(
    *xi: Any, indexing: str = "xy", copy: bool = True, sparse: bool = False
) -> tuple[ndarray, ...]:
    """For each vector, its coordinate at every point of the grid that they span."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: the indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    beside = first_array(xi)
    grids = [
        spread_on_axis(to_array(x, beside), axis, len(xi)) for x, axis in zip(xi, axes, strict=True)
    ]
    if not sparse:
        grids = list(_core.broadcast_arrays(*grids))
    return tuple(grid.copy() if copy else grid for grid in grids)


def _dense(grids: Sequence[ndarray], shape: Sequence[int], dtype: DTypeLike) -> ndarray:
    result = empty((len(grids), *shape), dtype)
    for axis, grid in enumerate(grids):
        result[axis] = grid
    return result


def indices(dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False) -> Any:
    """For each axis of a shape, every element's index along it. Sparse ones are not broadcast."""
    shape = [operator.index(length) for length in dimensions]
    if any(length < 0 for length in shape):
        raise ValueError(f"indices: the shape, {tuple(shape)}, has a negative length")
    grids = [
        spread_on_axis(arange(n, dtype=dtype), axis, len(shape)) for axis, n in enumerate(shape)
    ]
    return tuple(grids) if sparse else _dense(grids, shape, dtype)


def fromfunction(
    function: Callable[..., Any], shape: Sequence[int], *, dtype: DTypeLike = float, **kwargs: Any
) -> Any:
    """Calls `function` once, with a device array of indices for each axis, and with `kwargs`."""
    return function(*indices(shape, dtype), **kwargs)


def _count_and_step(key: slice) -> tuple[int, Any]:
    """An imaginary step is a count of points that includes the stop."""
    start, step = 0 if key.start is None else key.start, 1 if key.step is None else key.step
    if not isinstance(step, _COMPLEX):
        return max(math.ceil((key.stop - start) / step), 0), step
    count = int(abs(complex(step)))
    return count, (key.stop - start) / max(count - 1, 1)


class Grid:
    """Coordinates by slices: `mgrid[0:3, 0:1:5j]` has 3 steps of one by 5 points from 0 to 1.

    `mgrid` gives one dense array, and `ogrid` a tuple of arrays that broadcast to it.
    """

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice) and not isinstance(key.step, _COMPLEX):
            return arange(0 if key.start is None else key.start, key.stop, key.step)
        keys = [key] if isinstance(key, slice) else key
        starts = [0 if part.start is None else part.start for part in keys]
        steps = [abs(part.step) for part in keys if part.step is not None]
        dtype = _core.result_type(0, *starts, *(part.stop for part in keys), *steps)
        plan = [_count_and_step(part) for part in keys]
        shape = [count for count, _ in plan]
        grids = [
            grid * step + start
            for grid, start, (_, step) in zip(
                indices(shape, dtype, True), starts, plan, strict=True
            )
        ]
        if isinstance(key, slice):
            return grids[0]
        return tuple(grids) if self.sparse else _dense(grids, shape, dtype)


mgrid = Grid(sparse=False)
ogrid = Grid(sparse=True)
