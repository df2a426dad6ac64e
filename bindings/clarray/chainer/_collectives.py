"""Means and broadcasts of many arrays at once, in place, over an mpi4py communicator."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy
from mpi4py import MPI
from numpy.typing import DTypeLike

from clarray.chainer import _buckets
from clarray.chainer._buckets import Array


def is_same_everywhere(comm: Any, description: object) -> bool:
    """Whether its `repr` is the same on every rank. They all get the same answer."""
    digest = zlib.crc32(repr(description).encode())
    greatest = numpy.array([digest, -digest], "int64")
    comm.Allreduce(MPI.IN_PLACE, greatest, MPI.MAX)
    return bool(greatest[0] == -greatest[1])


def average(comm: Any, arrays: Sequence[Array], dtype: DTypeLike | None = None) -> None:
    """They travel as `dtype`, or else each as its own, but float16 as float32."""
    with _buckets.flat_views(arrays) as flats:
        groups: dict[numpy.dtype[Any], list[Array]] = {}
        for flat in flats:
            sent = numpy.promote_types(flat.dtype, "float32") if dtype is None else dtype
            groups.setdefault(numpy.dtype(sent), []).append(flat)
        for sent, group in groups.items():
            for parts in _buckets.divide(group, sent):
                if sent == "float16":
                    _average_halves(comm, parts)
                else:
                    bucket = _buckets.pack(parts, sent)
                    _buckets.relay(bucket, lambda piece: comm.Allreduce(MPI.IN_PLACE, piece))
                    _buckets.unpack(bucket, parts, 1 / comm.size)


def _average_halves(comm: Any, parts: list[Array]) -> None:
    """MPI cannot add float16, so each rank collects a share of every piece and adds on its device.

    As many bytes travel as in a ring. The sum is in float32, so it cannot overflow.
    """
    size, longest_share = sum(part.size for part in parts), _buckets.PIECE_BYTES // 2 // comm.size
    pieces = -(-size // (longest_share * comm.size))
    piece_size = -(-size // (pieces * comm.size)) * comm.size
    bucket = _buckets.pack(parts, "float16", multiple=piece_size)
    bits = bucket.view("uint16")
    _buckets.relay(bits, lambda piece: comm.Alltoall(piece.copy(), piece), piece_size=piece_size)
    shares = bucket.reshape(-1, comm.size, piece_size // comm.size)
    shares[:, comm.rank] = shares.mean(axis=1, dtype="float32")
    _buckets.relay(bits, lambda piece: comm.Allgather(MPI.IN_PLACE, piece), piece_size=piece_size)
    _buckets.unpack(bucket, parts)


def broadcast(comm: Any, arrays: Sequence[Array]) -> None:
    """Gives every rank the bits that rank 0 has."""

    def exchange(piece: Array) -> None:
        comm.Bcast(piece.view("uint8"))

    with _buckets.flat_views(arrays) as flats:
        for dtype in dict.fromkeys(flat.dtype for flat in flats):
            for parts in _buckets.divide([flat for flat in flats if flat.dtype == dtype], dtype):
                if comm.rank == 0:
                    _buckets.relay(_buckets.pack(parts, dtype), exchange, writes=False)
                else:
                    bucket = _buckets.empty_beside(parts, sum(part.size for part in parts), dtype)
                    _buckets.relay(bucket, exchange, reads=False)
                    _buckets.unpack(bucket, parts)
