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

# That a worker has to end by itself, once its pipe is closed.
_GRACE_SECONDS = 10


class _HungUp(Exception):
    """The process at the other end of a pipe has closed it, or has ended."""


class Line:
    """One end of a pipe."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def close(self) -> None:
        self._connection.close()

    def keep_from_children(self) -> None:
        """A forked child's copy would keep the pipe open after this process has ended."""
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.close)

    def _call(self, method: str, *arguments: object) -> Any:
        try:
            return getattr(self._connection, method)(*arguments)
        except (EOFError, OSError):
            raise _HungUp from None

    def send(self, order: object) -> None:
        self._call("send", order)

    def recv(self) -> Any:
        return self._call("recv")

    def send_piece(self, piece: Any) -> None:
        self._call("send_bytes", piece)

    def receive_piece(self, piece: Any) -> None:
        with contextlib.suppress(multiprocessing.BufferTooShort):
            if self._call("recv_bytes_into", piece) == piece.nbytes:
                return
        raise ValueError("the workers' parameters differ in size from the master's")


def _make_pipe() -> tuple[Line, Line]:
    masters, workers = map(Line, multiprocessing.Pipe())
    masters.keep_from_children()
    return masters, workers


def _stop(lines: list[Line], workers: list[Any]) -> list[str]:
    """Ends the workers, whatever they are waiting for, and describes those that had failed."""
    while lines:
        lines.pop().close()
    failures = []
    while workers:
        worker = workers.pop()
        worker.join(_GRACE_SECONDS)
        if worker.exitcode:
            failures.append(f"the worker on {worker.device} ended with exit code {worker.exitcode}")
        worker.kill()
        worker.join()
    return failures


def _failure(descriptions: list[str]) -> RuntimeError:
    what = ", and ".join(descriptions) or "a worker has stopped"
    return RuntimeError(f"{what}; its error is above, if it had one")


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
    arrays = []
    for name, parameter in sorted(link.namedparams()):
        if parameter.array is None:
            raise ValueError(
                f"the parameter {name} has no shape after a step, so the processes may not agree "
                "on it; give its link an input size"
            )
        if getattr(parameter, attribute) is None:
            setattr(parameter, attribute, clarray.zeros_like(parameter.array))
        arrays.append(getattr(parameter, attribute))
    return arrays


def _gather(link: Any, attribute: str) -> Any:
    arrays = _arrays_of(link, attribute)
    dtype = numpy.result_type("float32", *{array.dtype for array in arrays})
    return _buckets.pack([array.reshape(-1) for array in arrays], dtype)


def _scatter(link: Any, flat: Any, attribute: str) -> None:
    if attribute == "grad":
        link.cleargrads()  # they may be broadcast views, or shared between parameters
    with _buckets.flat_views(_arrays_of(link, attribute)) as parts:
        _buckets.unpack(flat, parts)


def _around(owner: type, name: str) -> Callable[[Callable[[Any], Iterator[None]]], None]:
    """Has the method run at the `yield` of the decorated generator."""

    def surround(generator: Callable[[Any], Iterator[None]]) -> None:
        method, context = getattr(owner, name), contextlib.contextmanager(generator)

        @functools.wraps(method)
        def surrounded(self: Any) -> None:
            with context(self):
                method(self)

        setattr(owner, name, surrounded)

    return surround


def _adapt_worker(worker_class: type) -> None:
    @_around(worker_class, "start")
    def leave_the_pipe_to_the_worker(self: Any) -> Iterator[None]:
        yield
        self.pipe.close()

    @_around(worker_class, "setup")
    def connect(self: Any) -> Iterator[None]:
        yield
        self.comm.lines = [self.pipe]

    @_around(worker_class, "run")
    def end_with_the_master(self: Any) -> Iterator[None]:
        self.pipe.keep_from_children()
        with contextlib.closing(self.pipe), contextlib.suppress(_HungUp):
            yield
        self.device.device.synchronize()  # raises what its last kernels found


def _adapt_master(updater_class: type) -> None:
    @_around(updater_class, "setup_workers")
    def connect(self: Any) -> Iterator[None]:
        is_first = not self._initialized
        yield
        if is_first and self.comm is not None:
            self.comm.lines = self._pipes
            atexit.register(_stop, self._pipes, self._workers)  # before multiprocessing joins them

    @_around(updater_class, "update_core")
    def stop_at_a_failure(self: Any) -> Iterator[None]:
        if self._initialized and len(self._workers) < len(self._devices) - 1:
            raise RuntimeError(
                "the workers have ended, with an error or `finalize`; make a new updater"
            )
        try:
            yield
        except _HungUp:
            raise _failure(_stop(self._pipes, self._workers)) from None
        except BaseException:
            _stop(self._pipes, self._workers)  # they are in the middle of a step
            raise

    @_around(updater_class, "finalize")
    def report_failures(self: Any) -> Iterator[None]:
        failures = _stop(self._pipes, self._workers)
        yield
        if failures:
            raise _failure(failures)


def adapt(module: ModuleType) -> None:
    _adapt_master(module.MultiprocessParallelUpdater)
    _adapt_worker(module._Worker)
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
