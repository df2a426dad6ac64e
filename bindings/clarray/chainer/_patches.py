"""What Chainer 7.8.1 needs in order to run on Python 3.11+, NumPy 2 and clarray, module by module.

A patch reaches only the Chainer module that it names. NumPy, `sys.modules` and the environment
stay as the rest of the program knows them.
"""

import ast
import builtins
import importlib
import inspect
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy

from clarray import _core
from clarray.chainer import _hierarchical_softmax, _labels, _numpy1, _pkg_resources, _recurrent

# A patch fills the empty module, usually by calling `execute`, which runs Chainer's source in it.
Execute = Callable[[ModuleType], None]
Patch = Callable[[ModuleType, Execute], None]


def _with_imports(**stand_ins: ModuleType) -> Patch:
    """A patch under which the module's `import NAME` gives `stand_ins[NAME]`."""

    def import_module(name: str, *arguments: Any) -> ModuleType:
        return stand_ins.get(name) or builtins.__import__(name, *arguments)

    def patch(module: ModuleType, execute: Execute) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_module}
        execute(module)

    return patch


def _with_numpy(function: Callable[..., Any], stand_in: ModuleType) -> Callable[..., Any]:
    """A copy of the function, in which `numpy` means `stand_in`."""
    return FunctionType(function.__code__, function.__globals__ | {"numpy": stand_in})


def _restore_numpy_float(module: ModuleType, execute: Execute) -> None:
    """One function uses `numpy.float`. Its neighbours test `xp is numpy` and need the real one."""
    execute(module)
    vars(module)["compute_indices_and_weights"] = _with_numpy(
        module.compute_indices_and_weights, _numpy1
    )


def _skip_environment_check(module: ModuleType, execute: Execute) -> None:
    """The check needs `numpy.distutils`, and only warns of software from Chainer's day.

    That is Python 3.5.0, Apple's former BLAS, and any installed CuPy but version 7.
    """
    vars(module)["check"] = lambda: None


def _on_clarray(adapt: Callable[[ModuleType], None]) -> Patch:
    """A patch that changes the loaded module, unless Chainer runs on a real CuPy."""

    def patch(module: ModuleType, execute: Execute) -> None:
        execute(module)
        cuda = sys.modules["chainer.backends.cuda"]
        if cuda.available and cuda.cupy.__name__ == "clarray":
            adapt(module)

    return patch


def _adapted_by(module_name: str, function_name: str) -> Patch:
    """As `_on_clarray`, for a function whose module imports too much to be loaded sooner."""

    def adapt(module: ModuleType) -> None:
        getattr(importlib.import_module(f"clarray.chainer.{module_name}"), function_name)(module)

    return _on_clarray(adapt)


def _excuse_from_nccl(module: ModuleType) -> None:
    """Two communicators ask for NCCL 2.3 as they start. Once adapted, they never call it."""
    vars(module).update(_available=True, get_version=lambda: 2302, get_build_version=lambda: 2302)


def _normalize_over_mpi(module: ModuleType) -> None:
    vars(module)["_NcclImpl"] = module._MpiImpl


def _keep_checkpoints_of_a_failure(module: ModuleType) -> None:
    """A trainer finalises its extensions after an exception too, and this one deletes its files."""
    delete = module._MultiNodeCheckpointer.finalize

    def finalize(self: Any) -> None:
        if sys.exception() is None:
            self.comm.allreduce_obj(0)  # a rank that has failed ends the job instead of joining in
            delete(self)

    module._MultiNodeCheckpointer.finalize = finalize


def _convert_arrays_of_one_element(module: ModuleType, execute: Execute) -> None:
    """It calls `int` on an array of shape (1,), which NumPy now refuses, so it gets its own."""
    vars(module)["int"] = lambda value: int(numpy.asarray(value).item())
    execute(module)


def _aggregate_without_chainerx(module: ModuleType, execute: Execute) -> None:
    """It brings a reported variable to the host by way of ChainerX, which is not built."""
    execute(module)
    summarize, variable_class = module.ObservationAggregator.compute_summary, module.Variable
    vars(module)["Variable"] = ()  # so that its own `isinstance` passes the variable by

    def compute_summary(self: Any, trainer: Any) -> Any:
        value = trainer.observation.get(self.original_key)
        if isinstance(value, variable_class):
            trainer.observation[self.original_key] = value = variable_class(value.array)
            value.to_device("@numpy")
        return summarize(self, trainer)

    module.ObservationAggregator.compute_summary = compute_summary


def _limit_hook_to_three_axes(*class_names: str) -> Patch:
    """Chainer offers cuDNN convolutions over any number of axes. Beyond three, its own serve."""

    def limit(use_cudnn: Callable[..., bool]) -> Callable[..., bool]:
        return lambda node, *arrays: node.ndim <= 3 and use_cudnn(node, *arrays)

    def adapt(module: ModuleType) -> None:
        for name in class_names:
            node_class = getattr(module, name)
            node_class._use_cudnn = limit(node_class._use_cudnn)

    return _on_clarray(adapt)


def _pad_without_addresses(module: ModuleType) -> None:
    """Chainer's kernel follows a table of addresses, so arrays take its branch for NumPy."""
    on_host = module.PadSequence.forward
    on_device = _with_numpy(on_host, module.cuda.cupy)
    module.PadSequence.forward = lambda node, xs: (
        on_device if isinstance(xs[0], _core.ndarray) else on_host
    )(node, xs)


def _clip_in_the_inputs_dtype(module: ModuleType) -> None:
    """Since NumPy 2, a bound that is a wider NumPy scalar would widen the result."""
    promoting = module.Clip.forward_gpu
    module.Clip.forward_gpu = lambda node, xs: (
        promoting(node, xs)[0].astype(xs[0].dtype, copy=False),
    )


def _invert_without_addresses(module: ModuleType) -> None:
    """Chainer gives cuBLAS tables of addresses."""
    vars(module)["_inv_gpu"] = _core.inverse_with_info


def _break_pooling_cycle(module: ModuleType, execute: Execute) -> None:
    """A pooling node and its cuDNN helper hold each other, and so the whole graph before them.

    Its arrays would outlive several steps, until Python collects cycles. The helper has no state,
    so the node makes one when asked instead.
    """
    execute(module)
    module._PoolingND._has_helper = False
    module._PoolingND._cudnn_pool = property(
        lambda node: module._CudnnPoolingNDImpl(node) if node._has_helper else None,
        lambda node, helper: setattr(node, "_has_helper", helper is not None),
    )


def _rebuild_protobuf_module(module: ModuleType, execute: Execute) -> None:
    """protobuf 4+ refuses old generated code, so build the classes from the schema inside it."""
    [schema] = (
        node.value
        for node in ast.walk(ast.parse(inspect.getsource(module)))
        if isinstance(node, ast.keyword) and node.arg == "serialized_pb"
    )
    assert isinstance(schema, ast.Call)  # _b('...'), which encodes its argument as Latin-1
    pool = importlib.import_module("google.protobuf.descriptor_pool").Default()
    descriptor = pool.AddSerializedFile(ast.literal_eval(schema.args[0]).encode("latin1"))
    vars(module)["DESCRIPTOR"] = descriptor
    builder = importlib.import_module("google.protobuf.internal.builder")
    builder.BuildMessageAndEnumDescriptors(descriptor, vars(module))
    builder.BuildTopDescriptorsAndMessages(descriptor, module.__name__, vars(module))


PATCHES: dict[str, Patch] = {
    "chainer._environment_check": _skip_environment_check,
    "chainer.distributions.categorical": _with_imports(numpy=_numpy1),
    "chainer.functions.array.as_strided": _with_imports(numpy=_numpy1),
    "chainer.functions.array.pad_sequence": _on_clarray(_pad_without_addresses),
    "chainer.functions.array.resize_images": _restore_numpy_float,
    "chainer.functions.connection.convolution_nd": _limit_hook_to_three_axes(
        "ConvolutionND", "ConvolutionNDGradW"
    ),
    "chainer.functions.connection.deconvolution_nd": _limit_hook_to_three_axes("DeconvolutionND"),
    "chainer.functions.loss.softmax_cross_entropy": _on_clarray(_labels.check_labels),
    "chainer.functions.math.clip": _on_clarray(_clip_in_the_inputs_dtype),
    "chainer.functions.math.inv": _on_clarray(_invert_without_addresses),
    "chainer.functions.pooling.pooling_nd": _break_pooling_cycle,
    "chainer.functions.rnn.n_step_rnn": _on_clarray(_recurrent.widen_gradients),
    "chainer.links.caffe.protobuf3.caffe_pb2": _rebuild_protobuf_module,
    "chainer.links.loss.hierarchical_softmax": _on_clarray(_hierarchical_softmax.speed_up_gradient),
    "chainer.testing.doctest_helper": _with_imports(pkg_resources=_pkg_resources),
    "chainer.testing.helper": _with_imports(pkg_resources=_pkg_resources),
    "chainer.training.updaters.multiprocess_parallel_updater": _adapted_by("_workers", "adapt"),
    "chainermn.communicators._memory_utility": _adapted_by("_communicators", "refuse_addresses"),
    "chainermn.communicators.mpi_communicator_base": _adapted_by("_communicators", "adapt_base"),
    **{
        f"chainermn.communicators.{name}_communicator": _adapted_by(
            "_communicators", f"adapt_{name}"
        )
        for name in ("dummy", "flat", "naive", "non_cuda_aware", "pure_nccl")
    },
    "chainermn.extensions.checkpoint": _on_clarray(_keep_checkpoints_of_a_failure),
    "chainermn.extensions.observation_aggregator": _aggregate_without_chainerx,
    "chainermn.functions.batch_normalization": _on_clarray(_normalize_over_mpi),
    "chainermn.iterators.multi_node_iterator": _convert_arrays_of_one_element,
    "chainermn.nccl": _on_clarray(_excuse_from_nccl),
}
