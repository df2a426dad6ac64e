"""Chains of products, and the forms that take their matrices and vectors from the last axes."""

import operator
from collections.abc import Sequence
from typing import Any

from numpy.linalg import LinAlgError

from clarray import _core
from clarray._core import ndarray
from clarray._routines import products
from clarray.linalg._equations import inv


def diagonal(x: ndarray, /, *, offset: int = 0) -> Any:
    """A view of a diagonal of the last two axes."""
    return _core.diagonal(x, offset, -2, -1)


def outer(x1: ndarray, x2: ndarray, /) -> ndarray:
    """The outer product of two vectors."""
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError(f"linalg.outer: needs two vectors, not shapes {x1.shape} and {x2.shape}")
    return products.outer(x1, x2)


def cross(x1: ndarray, x2: ndarray, /, *, axis: int = -1) -> Any:
    """The cross product of the vectors of three elements along an axis."""
    if any(_core.moveaxis(x, axis, 0).shape[0] != 3 for x in (x1, x2)):
        raise ValueError(
            f"linalg.cross: axis {axis} must have length 3 in shapes {x1.shape} and {x2.shape}"
        )
    return products.cross(x1, x2, axis=axis)


def matrix_power(M: ndarray, n: int) -> Any:
    """Each matrix to an integer power, by repeated squaring. A negative one inverts it first."""
    _core.require_square("matrix_power", M)
    n = operator.index(n)
    if n == 0:
        with M.device:
            identity = _core.eye(M.shape[-1], M.shape[-1], 0, M.dtype)
        return _core.broadcast_to(identity, M.shape).copy()
    result = factor = inv(M) if n < 0 else M
    for bit in f"{abs(n):b}"[1:]:
        result = _core.matmul(result, result)
        if bit == "1":
            result = _core.matmul(result, factor)
    return M.copy() if n == 1 else result


def _cheapest_cuts(sides: list[int]) -> dict[tuple[int, int], int]:
    """Where to cut each run of a chain in two. Matrix i has shape `sides[i], sides[i + 1]`."""
    costs = {(first, first + 1): 0 for first in range(len(sides) - 1)}
    cuts = {}
    for length in range(2, len(sides)):
        for first in range(len(sides) - length):
            end = first + length
            costs[first, end], cuts[first, end] = min(
                (costs[first, cut] + costs[cut, end] + sides[first] * sides[cut] * sides[end], cut)
                for cut in range(first + 1, end)
            )
    return cuts


def multi_dot(arrays: Sequence[ndarray], *, out: ndarray | None = None) -> Any:
    """The product of a chain of matrices, in the order that takes the least arithmetic.

    The first and the last may be vectors.
    """
    if len(arrays) < 2:
        raise ValueError(f"multi_dot: needs at least two arrays, not {len(arrays)}")
    if len(arrays) == 2:
        return _core.dot(arrays[0], arrays[1], out)
    head, *middle, tail = arrays
    if any(each.ndim != 2 for each in middle) or not {head.ndim, tail.ndim} <= {1, 2}:
        raise LinAlgError(
            "multi_dot: needs matrices, or vectors at the ends, not shapes "
            f"{[each.shape for each in arrays]}"
        )
    rows, columns = (len(head) if head.ndim == 2 else 1), (tail.shape[1] if tail.ndim == 2 else 1)
    cuts = _cheapest_cuts([rows, *map(len, arrays[1:]), columns])

    def product(first: int, end: int, out: ndarray | None = None) -> ndarray:
        if end == first + 1:
            return arrays[first]
        return _core.dot(product(first, cuts[first, end]), product(cuts[first, end], end), out)

    return product(0, len(arrays), out)
