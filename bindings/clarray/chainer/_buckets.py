"""Many arrays as a few flat ones, which pass through the host in pieces.

Buckets and pieces depend on sizes alone, so processes agree on them whatever their devices are.
An array may be NumPy's or on any device.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

import clarray
from clarray import _core

Array = Any

# A small GPU has no room for a second copy of all the gradients.
BUCKET_BYTES = 32 << 20
PIECE_BYTES = _core.most_piece_bytes


def _beside(array: Array, other: Array) -> Array:
    """The array where `other` is, which is itself if it is there already."""
    if isinstance(other, _core.ndarray):
        is_there = isinstance(array, _core.ndarray) and array.device == other.device
        return array if is_there else clarray.asarray(array, device=other.device)
    return clarray.asnumpy(array, order="A")


def empty_beside(arrays: Sequence[Array], size: int, dtype: DTypeLike) -> Array:
    """A flat array on the first device that any of them is on, or else on the host."""
    for array in arrays:
        if isinstance(array, _core.ndarray):
            with array.device:
                return clarray.empty(size, dtype)
    return numpy.empty(size, dtype)


@contextlib.contextmanager
def flat_views(arrays: Sequence[Array]) -> Iterator[list[Array]]:
    """The arrays with one axis each. What is written to those reaches the arrays by the end."""
    packed = [array if array.flags.c_contiguous else array.copy("C") for array in arrays]
    yield [array.reshape(-1) for array in packed]
    for array, copy in zip(arrays, packed, strict=True):
        if copy is not array:
            array[...] = copy


def _cut(flats: Sequence[Array], dtype: DTypeLike) -> Iterator[list[Array]]:
    """The parts of each bucket of `dtype`. An array may begin in one and end in another."""
    capacity = room = BUCKET_BYTES // numpy.dtype(dtype).itemsize
    parts: list[Array] = []
    for rest in flats:
        while rest.size >= room:
            yield [*parts, rest[:room]]
            parts, rest, room = [], rest[room:], capacity
        if rest.size:
            parts.append(rest)
            room -= rest.size
    if parts:
        yield parts


def divide(
    flats: Sequence[Array], sent_as: Callable[[Array], DTypeLike]
) -> Iterator[tuple[list[Array], numpy.dtype[Any]]]:
    """The parts and dtype of each bucket. Arrays that are sent as one dtype share buckets."""
    groups: dict[numpy.dtype[Any], list[Array]] = {}
    for flat in flats:
        groups.setdefault(numpy.dtype(sent_as(flat)), []).append(flat)
    for dtype, group in groups.items():
        for parts in _cut(group, dtype):
            yield parts, dtype


def pack(parts: Sequence[Array], dtype: DTypeLike, multiple: int = 1) -> Array:
    """The flat parts end to end, and zeros up to a multiple of `multiple` elements."""
    size = sum(part.size for part in parts)
    bucket = empty_beside(parts, size + -size % multiple, dtype)
    nearby = [_beside(part, bucket) for part in parts]
    clarray.get_array_module(bucket).concatenate(nearby, out=bucket[:size])
    if bucket.size > size:
        bucket[size:] = 0
    return bucket


def unpack(bucket: Array, parts: Sequence[Array], scale: float = 1) -> None:
    start = 0
    for part in parts:
        values = _beside(bucket[start : start + part.size], part)
        if scale == 1:
            part[...] = values
        else:
            clarray.get_array_module(part).multiply(values, scale, out=part)
        start += part.size


def relay(
    bucket: Array,
    visit: Callable[[NDArray[Any]], object],
    reads: bool = True,
    writes: bool = True,
    piece_size: int | None = None,
) -> None:
    """Calls `visit` with each piece of a flat array, as host memory that it must not keep."""
    piece_size = piece_size or PIECE_BYTES // bucket.itemsize
    if isinstance(bucket, _core.ndarray):
        return _core.relay(bucket, reads, writes, visit, piece_size)
    for start in range(0, bucket.size, piece_size):
        visit(bucket[start : start + piece_size])
