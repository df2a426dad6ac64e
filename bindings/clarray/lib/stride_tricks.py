"""Views whose elements may overlap."""

from collections.abc import Sequence
from typing import Any

from numpy.lib.array_utils import normalize_axis_tuple

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import to_array
from clarray._routines.operands import as_integers

__all__ = ["as_strided", "sliding_window_view"]


def as_strided(
    x: Any,
    shape: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    subok: bool = False,
    writeable: bool = True,
) -> ndarray:
    """A view with any shape and strides in bytes. One that leaves `x`'s memory is a ValueError."""
    a = to_array(x)
    shape = a.shape if shape is None else shape
    strides = a.strides if strides is None else strides
    view = _core.view_bytes(a, shape, a.dtype, strides, a._byte_offset)
    if not writeable:
        return _core.broadcast_to(view, shape, subok)
    return view if subok or type(view) is ndarray else view.view(ndarray)


def sliding_window_view(
    x: Any,
    window_shape: Any,
    axis: int | Sequence[int] | None = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> ndarray:
    """A view of every window of a shape along some axes. The windows' own axes come last."""
    a = to_array(x)
    window = as_integers(window_shape)
    axes = range(a.ndim) if axis is None else normalize_axis_tuple(axis, a.ndim, None, True)
    if len(window) != len(axes):
        raise ValueError(
            f"sliding_window_view: the window, {window}, needs a length for each of "
            f"axes {tuple(axes)}"
        )
    shape = list(a.shape)
    for along, length in zip(axes, window, strict=True):
        if not 0 <= length <= shape[along]:
            raise ValueError(
                f"sliding_window_view: the window, {window}, does not fit shape {a.shape}"
            )
        shape[along] -= length - 1
    strides = [*a.strides, *(a.strides[along] for along in axes)]
    return as_strided(a, [*shape, *window], strides, subok, writeable)
