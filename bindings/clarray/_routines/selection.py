"""Picking elements by indices or conditions."""

from collections.abc import Sequence
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import copyto, first_array, to_array, to_operands
from clarray._routines.positions import check_range, confine, integer_array

__all__ = ["choose", "compress", "extract", "select", "take"]


def take(
    a: ndarray,
    indices: Any,
    axis: int | None = None,
    out: ndarray | None = None,
    mode: str = "raise",
) -> ndarray:
    """The entries of an axis, or the flat elements, at `indices`, which may "wrap" or "clip"."""
    if mode != "raise":
        shape = a.shape if axis is not None and a.ndim > 0 else (a.size,)
        length = shape[normalize_axis_index(axis or 0, len(shape))]
        indices = confine("take", integer_array("take", indices, a), length, mode)
    return _core.take(a, indices, axis, out)


def compress(
    condition: Any, a: ndarray, axis: int | None = None, out: ndarray | None = None
) -> ndarray:
    """The entries of an axis, or flat elements, where a vector is true. It takes a host read."""
    mask = to_array(condition, a)
    if mask.ndim != 1:
        raise ValueError(f"compress: the condition must have one axis, not shape {mask.shape}")
    return _core.take(a, _core.flatnonzero(mask), axis, out)


def extract(condition: Any, a: ndarray) -> ndarray:
    """The flat elements where the flattened `condition` is true. It takes a host read."""
    return _core.take(a, _core.flatnonzero(to_array(condition, a)))


def _first_match(conditions: Sequence[ndarray], choices: Sequence[Any], default: Any) -> ndarray:
    """One chain of `where`, which fuses."""
    *choices, result = to_operands([*choices, default], conditions[0])
    with conditions[0].device:
        dtype = _core.result_type(*choices, result)
    if isinstance(result, ndarray):
        result = result.astype(dtype, copy=False)
    else:  # as in NumPy, a default of -1 wraps into an unsigned dtype
        result = numpy.asarray(result).astype(dtype)[()]
    for condition, choice in zip(reversed(conditions), reversed(choices), strict=True):
        result = _core.where(condition, choice, result)
    return to_array(result)


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> ndarray:
    """For each element, the choice of the first condition that holds, or else `default`."""
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError(
            "select: needs a choice for each condition, and at least one, "
            f"not {len(choicelist)} for {len(condlist)}"
        )
    beside = first_array([*condlist, *choicelist])
    conditions = [to_array(condition, beside) for condition in condlist]
    for number, condition in enumerate(conditions):
        if condition.dtype != bool:
            raise TypeError(f"select: condition {number} must be bool, not {condition.dtype}")
    return _first_match(conditions, choicelist, default)


def _gather_choices(index: ndarray, choices: ndarray) -> ndarray:
    shape = numpy.broadcast_shapes(index.shape, choices.shape[1:])
    choices = _core.expand_dims(choices, range(1, len(shape) - choices.ndim + 2))
    return to_array(_core.take_along_axis(choices, _core.broadcast_to(index, (1, *shape)), 0)[0])


def choose(a: Any, choices: Any, out: ndarray | None = None, mode: str = "raise") -> ndarray:
    """For each element, the choice that `a` numbers. The mode "raise" takes a host read."""
    if len(choices) == 0:
        raise ValueError("choose: needs at least one choice")
    beside = choices if isinstance(choices, ndarray) else first_array(choices)
    # A narrow index that needs no arithmetic is not widened.
    is_ready = mode == "raise" and isinstance(a, ndarray) and a.dtype.kind in "iu"
    index = confine(
        "choose", a if is_ready else integer_array("choose", a, beside), len(choices), mode
    )
    if mode == "raise":
        check_range("choose", [index], [len(choices)])
    if isinstance(choices, ndarray | numpy.ndarray):
        result = _gather_choices(index, to_array(choices, index))
    elif all(map(numpy.isscalar, choices)):
        with index.device:
            result = _gather_choices(index, to_array(choices, dtype=_core.result_type(*choices)))
    else:
        result = _first_match([index == n for n in range(len(choices))], choices, choices[0])
    if out is None:
        return result
    if out.shape != result.shape:
        raise ValueError(
            f"choose: a result of shape {result.shape} does not fit an output of shape {out.shape}"
        )
    copyto(out, result, "unsafe")
    return out
