from collections.abc import Sequence

from clarray import _core
from clarray._core import ndarray


def as_strided(
    x: ndarray, shape: Sequence[int] | None = None, strides: Sequence[int] | None = None
) -> ndarray:
    """A view with any shape and strides in bytes. One that leaves `x`'s memory is a ValueError."""
    shape = x.shape if shape is None else shape
    strides = x.strides if strides is None else strides
    return _core.view_bytes(x, shape, x.dtype, strides, x._byte_offset)
