"""ChainerMN's communicators, on an MPI that cannot read device memory and with no NCCL."""

import sys
from types import ModuleType
from typing import Any, NoReturn

import chainer
from mpi4py import MPI
from numpy.typing import DTypeLike

from clarray import _core
from clarray.chainer import _collectives, _messages


def _require_same(comm: Any, layout: object, problem: str) -> None:
    """MPI would hang, or add unrelated numbers."""
    if not _collectives.is_same_everywhere(comm, layout):
        raise ValueError(f"the ranks differ in {problem}")


def _mean_grad(self: Any, comm: Any, model: Any, zero_fill: bool, dtype: DTypeLike | None) -> None:
    gradients, layout = [], []
    for n, (_, parameter) in enumerate(sorted(model.namedparams())):
        if parameter.array is None or (parameter.grad is None and not zero_fill):
            continue
        if parameter.grad is None:
            with chainer.using_device(parameter.device):
                parameter.grad = parameter.xp.zeros_like(parameter.array)
        elif not (parameter.grad.flags.c_contiguous and parameter.grad.flags.writeable):
            parameter.grad = parameter.grad.copy("C")
        gradients.append(parameter.grad)
        layout.append((n, parameter.shape, parameter.dtype.char))
    _require_same(
        comm,
        (layout, dtype),
        "their gradients, or in the dtype that they send; "
        "give each the same model and allreduce_grad_dtype, and keep zero_fill on",
    )
    _collectives.average(comm, gradients, dtype)
    if chainer.is_debug():
        for gradient in gradients:
            self._ensure_all_finite(gradient)


def _bcast_data(self: Any, model: Any) -> None:
    arrays = [parameter.array for _, parameter in sorted(model.namedparams())]
    arrays = [array for array in arrays if array is not None]
    layout = [(array.shape, array.dtype.char) for array in arrays]
    _require_same(self.mpi_comm, layout, "their parameters; give each the same model")
    _collectives.broadcast(self.mpi_comm, arrays)


def _mean(self: Any, source: Any, destination: Any) -> None:
    if chainer.is_debug():
        self._check_ready_to_allreduce(source, destination)
    if source is not None:
        destination[...] = source
    _core.interrupt_recording(_messages.COMMUNICATES)
    _collectives.average(self.mpi_comm, [destination])
    if chainer.is_debug():
        self._ensure_all_finite(destination)


def _abort_on_uncaught_exceptions() -> None:
    """MPI_Finalize would wait for the other ranks, which wait for this one."""
    report = sys.excepthook

    def report_and_abort(*exception: Any) -> None:
        try:
            report(*exception)
            print(f"Rank {MPI.COMM_WORLD.rank} failed, so the job ends.", file=sys.stderr)
            sys.stderr.flush()
            sys.stdout.flush()
        finally:
            if not MPI.Is_finalized():
                MPI.COMM_WORLD.Abort(1)

    if MPI.Is_initialized() and MPI.COMM_WORLD.size > 1:
        sys.excepthook = report_and_abort


def refuse_addresses(module: ModuleType) -> None:
    """MPI would follow a device array's synthetic address, and crash."""
    on_host = module.get_device_memory_pointer

    def refuse(*unused: object) -> NoReturn:
        raise TypeError(
            "MPI cannot read OpenCL memory; give the array to one of the communicator's methods"
        )

    vars(module)["get_device_memory_pointer"] = lambda array: (
        refuse() if isinstance(array, _core.ndarray) else on_host(array)
    )
    module.DeviceMemory.buffer = refuse


def adapt_base(module: ModuleType) -> None:
    module.MpiCommunicatorBase.bcast_data = _bcast_data
    module.MpiCommunicatorBase._multi_node_mean = _mean
    _messages.stage_through_host(module)
    _abort_on_uncaught_exceptions()


def _in_own_dtypes(self: Any, model: Any, zero_fill: bool = False) -> None:
    _mean_grad(self, self.mpi_comm, model, zero_fill, None)


def adapt_naive(module: ModuleType) -> None:
    module.NaiveCommunicator.multi_node_mean_grad = _in_own_dtypes


def adapt_flat(module: ModuleType) -> None:
    module.FlatCommunicator.multi_node_mean_grad = _in_own_dtypes


def adapt_non_cuda_aware(module: ModuleType) -> None:
    module.NonCudaAwareCommunicator.multi_node_mean_grad = _in_own_dtypes
    module.NonCudaAwareCommunicator.bcast_data = _bcast_data


def adapt_dummy(module: ModuleType) -> None:
    """It is for timing all but the communication."""

    def alone(self: Any, model: Any, zero_fill: bool = False) -> None:
        _mean_grad(self, MPI.COMM_SELF, model, zero_fill, None)

    module.DummyCommunicator.multi_node_mean_grad = alone


def adapt_pure_nccl(module: ModuleType) -> None:
    """MPI's calls block, so there is nothing to put on a stream."""

    def mean_grad(self: Any, model: Any, zero_fill: bool, stream: object) -> None:
        asked = self.allreduce_grad_dtype
        dtype = chainer.get_dtype() if asked is None else asked
        _mean_grad(self, self.mpi_comm, model, zero_fill, dtype)

    module.PureNcclCommunicator._multi_node_mean_grad_async = mean_grad
    module.PureNcclCommunicator.bcast_data = _bcast_data
