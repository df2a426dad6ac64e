"""The arguments that many distributions take."""

from typing import Any, TypeAlias

import numpy

from clarray._core import ndarray
from clarray._routines.conversion import asarray
from clarray._routines.creation import Shape
from clarray._routines.operands import as_integers

Size: TypeAlias = Shape | None


def lengths(size: Any) -> tuple[int, ...]:
    return () if size is None else as_integers(size)


def bound(value: Any, less: int = 0) -> Any:
    """A bound that is on the host, less `less`. Each of Python's integers stays exact."""
    if numpy.ndim(value) == 0:
        return int(value) - less
    whole = numpy.frompyfunc(int, 1, 1)(numpy.array(value, object)) - less
    try:
        return asarray(whole.astype(numpy.int64 if (whole < 0).any() else numpy.uint64))
    except OverflowError:
        raise ValueError("integers: the bounds do not fit any integer dtype") from None


def is_typed_bound(value: Any) -> bool:
    """Whether a bound can go to the kernel as the array that it is."""
    if isinstance(value, numpy.ndarray):
        return value.ndim > 0 and value.dtype.kind in "biuc"
    return isinstance(value, ndarray)


def parameter(value: Any) -> Any:
    return value if numpy.isscalar(value) else asarray(value)
