"""The gradient of `BinaryHierarchicalSoftmax`, for devices with no atomic float addition.

Chainer gives each node on a sample's path a work-item, so neighbours all add to one row of `gx`.
Here each unit of a sample has one, which keeps that sum to itself and reads its rows in order.
"""

from types import ModuleType
from typing import Any

from clarray._kernels import ElementwiseKernel
from clarray._routines.creation import empty_like, zeros_like

_GRADIENT = """
    const ptrdiff_t sample = i / units;
    const int first = begins[t], length = begins[t + 1] - first;
    decltype(1.0f * x) total = 0;  // at least a float
    for (int step = 0; step < length; ++step) {
      const float sign = codes[first + step];
      const auto g = -sign * gloss / (1 + exp(1.0f * margins[sample * longest + step]));
      const ptrdiff_t weight[] = {paths[first + step], i % units};
      total += g * w[weight];
      atomicAdd(&gw[weight], T(g * x));
    }
    gx = total;
"""


def speed_up_gradient(module: ModuleType) -> None:
    kernel = ElementwiseKernel(
        "T x, int32 t, T gloss, raw T w, raw T margins, "
        "raw int32 paths, raw T codes, raw int32 begins, int32 units, int32 longest",
        "T gx, raw T gw",
        _GRADIENT,
        "hierarchical_softmax_gradient",
    )

    def backward_gpu(node: Any, inputs: Any, gradients: Any) -> Any:
        module.utils.nondeterministic("atomicAdd")
        x, t, w = inputs
        gx, gw = empty_like(x), zeros_like(w)
        tree = node.paths, node.codes, node.begins
        kernel(x, t[:, None], *gradients, w, node.wxy, *tree, x.shape[1], node.max_length, gx, gw)
        return gx, None, gw

    module.BinaryHierarchicalSoftmaxFunction.backward_gpu = backward_gpu
