"""Means and broadcasts of many arrays at once, in place, over an mpi4py communicator."""

import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from mpi4py import MPI
from numpy.typing import DTypeLike

from clarray.chainer import _buckets
from clarray.chainer._buckets import Array

# Of one MPI call's data, for each rank. Over TCP, a longer message holds up the handshake of the
# one that crosses it, so the two directions take turns. Shorter ones add latency.
_SHARE_BYTES = 128 << 10


def _longest_share(comm: Any, itemsize: int) -> int:
    return int(min(_SHARE_BYTES, _buckets.PIECE_BYTES // comm.size)) // itemsize


def _exchange(bucket: Array, block_size: int, call: Callable[[Array], object]) -> None:
    """Makes an MPI call on each block of a bucket, in place."""

    def visit(piece: Array) -> None:
        for start in range(0, piece.size, block_size):
            call(piece[start : start + block_size])

    blocks = _buckets.PIECE_BYTES // (block_size * bucket.itemsize)
    _buckets.relay(bucket, visit, piece_size=blocks * block_size)


def is_same_everywhere(comm: Any, description: object) -> bool:
    """Whether its `repr` is the same on every rank. They all get the same answer."""
    digest = zlib.crc32(repr(description).encode())
    greatest = numpy.array([digest, -digest], "int64")
    comm.Allreduce(MPI.IN_PLACE, greatest, MPI.MAX)
    return bool(greatest[0] == -greatest[1])


def average(comm: Any, arrays: Sequence[Array], dtype: DTypeLike | None = None) -> None:
    """They travel as `dtype`, or else each as its own, but float16 as float32."""

    def sent_as(flat: Array) -> DTypeLike:
        return numpy.promote_types(flat.dtype, "float32") if dtype is None else dtype

    with _buckets.flat_views(arrays) as flats:
        for parts, sent in _buckets.divide(flats, sent_as):
            if sent == "float16":
                _average_halves(comm, parts)
            else:
                _average_by_mpi(comm, parts, sent)


def _average_by_mpi(comm: Any, parts: list[Array], dtype: numpy.dtype[Any]) -> None:
    bucket = _buckets.pack(parts, dtype)
    block_size = _longest_share(comm, dtype.itemsize) * comm.size
    _exchange(bucket, block_size, lambda block: comm.Allreduce(MPI.IN_PLACE, block))
    _buckets.unpack(bucket, parts, 1 / comm.size)


def _average_halves(comm: Any, parts: list[Array]) -> None:
    """MPI cannot add float16, so each rank collects a share of every block and adds on its device.

    As many bytes travel as in a ring. The sum is in float32, so it cannot overflow.
    """
    size = sum(part.size for part in parts)
    blocks = math.ceil(size / (_longest_share(comm, 2) * comm.size))
    share = math.ceil(size / (blocks * comm.size))
    bucket = _buckets.pack(parts, "float16", multiple=share * comm.size)
    bits, shares = bucket.view("uint16"), bucket.reshape(-1, comm.size, share)
    _exchange(bits, share * comm.size, lambda block: comm.Alltoall(block.copy(), block))
    shares[:, comm.rank] = shares.mean(axis=1, dtype="float32")
    _exchange(bits, share * comm.size, lambda block: comm.Allgather(MPI.IN_PLACE, block))
    _buckets.unpack(bucket, parts)


def broadcast(comm: Any, arrays: Sequence[Array]) -> None:
    """Gives every rank the bits that rank 0 has."""

    def exchange(piece: Array) -> None:
        comm.Bcast(piece.view("uint8"))

    with _buckets.flat_views(arrays) as flats:
        for parts, dtype in _buckets.divide(flats, lambda flat: flat.dtype):
            if comm.rank == 0:
                _buckets.relay(_buckets.pack(parts, dtype), exchange, writes=False)
            else:
                bucket = _buckets.empty_beside(parts, sum(part.size for part in parts), dtype)
                _buckets.relay(bucket, exchange, reads=False)
                _buckets.unpack(bucket, parts)
