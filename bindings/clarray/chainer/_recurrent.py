"""Gives Chainer's N-step RNNs the gradients that its cuDNN path refuses, but its own path has.

Those are gradients of gradients, and any in test mode. They come from running the network again
as a graph of Chainer's small functions.
"""

import itertools
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from clarray._core import nn
from clarray._routines.conversion import ascontiguousarray
from clarray._routines.creation import ones_like
from clarray.cudnn._recurrent import describe


def widen_gradients(module: ModuleType) -> None:
    """`module` is `chainer.functions.rnn.n_step_rnn`."""
    chainer = module.chainer

    def adapt(kind: Any, can_use_hook: Callable[[Any], bool], backward: Callable[..., Any]) -> None:
        class Node(chainer.function.FunctionAdapter):  # type: ignore[misc,name-defined]
            def backward(self, indexes: Sequence[int], grad_outputs: Sequence[Any]) -> Any:
                if not chainer.config.enable_backprop and can_use_hook(self.function):
                    return super().backward(indexes, grad_outputs)
                return backward(chainer, self, indexes, grad_outputs)

        kind.node = property(lambda f: (f._node and f._node()) or f._owned_node or Node(f))

    adapt(module.CudnnRNNWeightConcat, lambda _: True, _weights_backward)
    adapt(
        module.BaseNStepRNN,
        lambda function: chainer.config.train and hasattr(function, "reserve_space"),
        _network_backward,
    )


def _unpack(F: Any, network: Any, function: Any, weights: Any) -> list[list[Any]]:
    """Variables for the matrices of each layer and direction, and then for their biases."""
    array = ascontiguousarray(weights.array)
    views = [
        view(array, index, part)
        for view in (network.matrix, network.bias)
        for index in range(function.n_layers * function.rnn_direction)
        for part in range(2 * network.gates)
    ]
    starts = [(view._byte_offset - array._byte_offset) // array.itemsize for view in views]
    ordered = sorted(starts)
    pieces = dict(zip(ordered, F.split_axis(weights, ordered[1:], 0), strict=True))
    parts = [pieces[start].reshape(view.shape) for start, view in zip(starts, views, strict=True)]
    return [parts[n : n + 2 * network.gates] for n in range(0, len(parts), 2 * network.gates)]


def _weights_backward(chainer: Any, node: Any, indexes: Sequence[int], gy: Sequence[Any]) -> Any:
    function = node.function
    network = function.rnn_desc.network(function.x_desc.shape)
    parts = list(itertools.chain(*_unpack(chainer.functions, network, function, gy[0])))
    return [parts[index] for index in indexes]


def _network_backward(chainer: Any, node: Any, indexes: Sequence[int], gy: Sequence[Any]) -> Any:
    with chainer.force_backprop_mode(), chainer.using_config("use_cudnn", "never"):
        # New variables, or a gradient would also count the ways in which one input makes another.
        inputs = chainer.functions.identity(*node.get_retained_inputs())
        outputs = _run(chainer.functions, node.function, inputs)
    return chainer.grad(
        [y for y, given in zip(outputs, gy, strict=True) if given is not None],
        [inputs[index] for index in indexes],
        [given for given in gy if given is not None],
        enable_double_backprop=chainer.config.enable_backprop,
    )


def _run(F: Any, function: Any, inputs: Sequence[Any]) -> list[Any]:
    """The outputs of a `BaseNStepRNN`, with the masks that its dropout took."""
    *first, weights, y = inputs
    descriptor = describe(function.rnn_dir, function.rnn_mode, first[0].shape)
    parts = _unpack(F, descriptor.network(y.shape), function, weights)
    matrices, biases = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    is_gated = descriptor.cell in ("gru", "lstm")
    name = "n_step_" + "bi" * descriptor.bidirectional + (descriptor.cell if is_gated else "rnn")
    activation = () if is_gated else (descriptor.cell,)
    is_training = hasattr(function, "reserve_space")
    ratio, seed, draw = function.reserve_space.dropout if is_training else (0, 0, 0)

    lasts = []
    for layer in range(function.n_layers):
        if layer > 0 and ratio > 0:
            y = y * nn.dropout(ones_like(y.array), ratio, seed, draw + layer - 1)
        own = slice(layer * function.rnn_direction, (layer + 1) * function.rnn_direction)
        states = [state[own] for state in first]
        steps = F.split_axis(y, function.sections[:-1], 0)
        *last, ys = getattr(F, name)(1, 0, *states, matrices[own], biases[own], steps, *activation)
        y = F.concat(ys, 0)
        lasts.append(last)
    return [*(F.concat(layers, 0) for layers in zip(*lasts, strict=True)), y]
