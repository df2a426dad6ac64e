"""`MultiprocessParallelUpdater` with no NCCL: arrays travel on the pipes that carry its orders."""

import atexit
import contextlib
import functools
import multiprocessing
import os
from collections.abc import Callable, Iterator
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy

import clarray
from clarray.chainer import _buckets
from clarray.cuda.memory import array_at


class Line:
    """One end of a pipe. If the other has gone, the master raises and a worker just ends."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self.worker: Any = None  # at the other end, if this is the master's

    def keep_from_children(self) -> None:
        """A forked child's copy would keep the pipe open after this process has ended."""
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.connection.close)

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            if self.worker is None:
                raise SystemExit from None
            self.connection.close()
            self.worker.join()
            raise RuntimeError(
                f"the worker on {self.worker.device} ended with exit code {self.worker.exitcode}; "
                "its error is above, if it had one"
            ) from None

    def send(self, order: object) -> None:
        with self._watching():
            self.connection.send(order)

    def recv(self) -> Any:
        with self._watching():
            return self.connection.recv()

    def send_piece(self, piece: Any) -> None:
        with self._watching():
            self.connection.send_bytes(piece)

    def receive_piece(self, piece: Any) -> None:
        with self._watching():
            self.connection.recv_bytes_into(piece)


def _make_pipe() -> tuple[Line, Line]:
    masters, workers = map(Line, multiprocessing.Pipe())
    masters.keep_from_children()
    atexit.register(masters.connection.close)  # before multiprocessing waits for the worker
    return masters, workers


class _Communicator:
    """The two calls of NCCL that the updater makes. Both are in place, with the master as root."""

    def __init__(self, ranks: int, unique_id: None, rank: int) -> None:
        self._is_master = rank == 0
        self.lines: list[Line] = []

    def _send(self, array: Any) -> None:
        def send(piece: Any) -> None:
            for line in self.lines:
                line.send_piece(piece)

        _buckets.relay(array, send, writes=False)

    def reduce(self, address: int, _: int, size: int, dtype: Any, *unused: object) -> None:
        total = array_at(address, (size,), dtype)
        if not self._is_master:
            return self._send(total)
        term = clarray.empty_like(total)
        for line in self.lines:
            _buckets.relay(term, line.receive_piece, reads=False)
            total += term

    def bcast(self, address: int, size: int, dtype: Any, *unused: object) -> None:
        array = array_at(address, (size,), dtype)
        if self._is_master:
            return self._send(array)
        _buckets.relay(array, self.lines[0].receive_piece, reads=False)


def _arrays_of(link: Any, attribute: str) -> list[Any]:
    """Each parameter's data or gradient. One that has no gradient is given zeros."""
    parameters = [p for _, p in sorted(link.namedparams()) if p.array is not None and p.size]
    for parameter in parameters:
        if getattr(parameter, attribute) is None:
            setattr(parameter, attribute, clarray.zeros_like(parameter.array))
    return [getattr(parameter, attribute) for parameter in parameters]


def _gather(link: Any, attribute: str) -> Any:
    arrays = _arrays_of(link, attribute)
    dtype = numpy.result_type("float32", *{array.dtype for array in arrays})
    return _buckets.pack([array.reshape(-1) for array in arrays], dtype)


def _scatter(link: Any, flat: Any, attribute: str) -> None:
    if attribute == "grad":
        link.cleargrads()  # they may be broadcast views, or shared between parameters
    with _buckets.flat_views(_arrays_of(link, attribute)) as parts:
        _buckets.unpack(flat, parts)


def _extend(owner: type, name: str) -> Callable[[Callable[[Any], None]], None]:
    """Has the decorated function run after a method."""

    def extend(sequel: Callable[[Any], None]) -> None:
        method = getattr(owner, name)

        @functools.wraps(method)
        def both(self: Any) -> None:
            method(self)
            sequel(self)

        setattr(owner, name, both)

    return extend


def adapt(module: ModuleType) -> None:
    updater_class, worker_class = module.MultiprocessParallelUpdater, module._Worker
    vars(module).update(
        _available=True,
        _gather=_gather,
        _scatter=_scatter,
        _get_nccl_data_type=numpy.dtype,
        nccl=SimpleNamespace(
            NcclCommunicator=_Communicator, get_unique_id=lambda: None, NCCL_SUM=0
        ),
        multiprocessing=SimpleNamespace(
            Pipe=_make_pipe, get_start_method=multiprocessing.get_start_method
        ),
    )

    @_extend(worker_class, "start")
    def leave_the_pipe_to_the_worker(self: Any) -> None:
        self.pipe.connection.close()

    @_extend(worker_class, "setup")
    def connect_to_master(self: Any) -> None:
        self.pipe.keep_from_children()
        self.comm.lines = [self.pipe]

    def send_message(self: Any, order: tuple[str, object]) -> None:
        for line, worker in zip(self._pipes, self._workers, strict=True):
            line.worker = worker
            if order[0] == "finalize":
                line.connection.close()  # after a failure, a worker may not be waiting for orders
            else:
                line.send(order)
        if self.comm is not None:
            self.comm.lines = self._pipes

    updater_class._send_message = send_message
