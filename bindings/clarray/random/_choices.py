"""Choices and permutations. `state` is the compiled module's RandomState."""

from typing import Any

import numpy

from clarray._core import ndarray
from clarray._routines.conversion import asarray, first_array, to_array, using_device
from clarray.random._arguments import Size, lengths


def choice(state: Any, a: Any, size: Size, replace: bool, p: Any, axis: int | None) -> Any:
    """With no axis, an array must have just one."""
    population = None if numpy.isscalar(a) or a is None else to_array(a, p)
    if population is not None and (population.ndim == 1 or (population.ndim and axis is not None)):
        axis = numpy.lib.array_utils.normalize_axis_index(axis or 0, population.ndim)
        count = population.shape[axis]
    elif isinstance(a, int | numpy.integer) or (
        isinstance(population, ndarray) and population.ndim == 0 and population.dtype.kind in "iu"
    ):
        count, population = int(a), None
    else:
        kind = "1-dimensional" if axis is None else "an array"
        raise ValueError(f"choice: a must be {kind} or an integer")
    beside = first_array([population, p])
    with using_device(None if beside is None else beside.device):
        shares = None if p is None else asarray(p)
        indices = state.choice(count, lengths(size), bool(replace), shares)
    return indices if population is None else population.take(indices, axis)


def permutation(state: Any, a: Any, axis: int) -> Any:
    if isinstance(a, int | numpy.integer):
        return state.permutation(a)
    a = to_array(a)
    if axis == 0:
        return state.permuted(a)
    return state.permuted(a.swapaxes(0, axis)).swapaxes(0, axis)


def shuffle(state: Any, a: ndarray, axis: int) -> None:
    if not isinstance(a, ndarray) or a.ndim == 0:
        raise TypeError(f"shuffle: needs a device array with at least one axis, not {type(a)}")
    a[...] = permutation(state, a, axis)
