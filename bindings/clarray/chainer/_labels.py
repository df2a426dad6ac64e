"""Checks the labels of `softmax_cross_entropy`.

Its kernels index all rows as one array, so a label out of range would quietly read another row's
score. Here it raises IndexError by the next host read, and its sample is ignored until then.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from clarray import _core


def check_labels(module: ModuleType) -> None:
    def checked(x: Any, t: Any, ignore_label: int | None) -> Any:
        are_labels = isinstance(t, _core.ndarray) and t.dtype.kind == "i" and x.ndim > 1
        if not are_labels or x.size == 0 or module.chainer.is_debug():  # which has its own check
            return t
        return _core.nn.checked_labels(t, x.shape[1], ignore_label)

    def checking(forward: Callable[..., Any]) -> Callable[..., Any]:
        def forward_gpu(node: Any, inputs: Any) -> Any:
            x, t, *rest = inputs
            return forward(node, (x, checked(x, t, node.ignore_label), *rest))

        return forward_gpu

    for node_class in module.SoftmaxCrossEntropy, module._SoftmaxCrossEntropyGrad_NoDoubleBackprop:
        node_class.forward_gpu = checking(node_class.forward_gpu)

    twice_differentiable = module._double_backward_softmax_cross_entropy

    def loss(x: Any, t: Any, normalize: bool, weight: Any, ignore_label: int, *rest: Any) -> Any:
        t = checked(x, module.chainer.as_array(t), ignore_label)
        return twice_differentiable(x, t, normalize, weight, ignore_label, *rest)

    vars(module)["_double_backward_softmax_cross_entropy"] = loss
