"""Pooling, activations, softmax, batch normalisation and dropout."""

from collections.abc import Sequence
from typing import Any, NoReturn

from clarray import random
from clarray._core import ndarray, nn
from clarray.cuda.cudnn import (
    CUDNN_ACTIVATION_CLIPPED_RELU,
    CUDNN_ACTIVATION_RELU,
    CUDNN_ACTIVATION_SIGMOID,
    CUDNN_ACTIVATION_TANH,
    CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING,
    CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING,
    CUDNN_POOLING_MAX,
    CUDNN_POOLING_MAX_DETERMINISTIC,
    CUDNN_SOFTMAX_ACCURATE,
    CUDNN_SOFTMAX_FAST,
    CUDNN_SOFTMAX_LOG,
    CUDNN_TENSOR_NCHW,
)
from clarray.random._legacy import Masks

_MAX_POOLING = (CUDNN_POOLING_MAX, CUDNN_POOLING_MAX_DETERMINISTIC)
_COUNTS_PAD = {
    CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING: True,
    CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING: False,
}
_SOFTMAX = (CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_FAST)


def refuse(op: str, mode: object, wanted: str) -> NoReturn:
    raise ValueError(f"{op}: {mode!r} is not {wanted} from clarray.cuda.cudnn")


def pooling_forward(
    x: ndarray,
    y: ndarray,
    ksize: Sequence[int],
    stride: Sequence[int],
    pad: Sequence[int],
    mode: int,
) -> Any:
    """Fills `y`, whose shape says whether a last window reaches past the padding."""
    if mode in _MAX_POOLING:
        return nn.max_pool(x, ksize, stride, pad, False, y)
    if mode in _COUNTS_PAD:
        return nn.average_pool(x, ksize, stride, pad, _COUNTS_PAD[mode], False, y)
    refuse("pooling_forward", mode, "a CUDNN_POOLING constant")


def pooling_backward(
    x: ndarray,
    y: ndarray,
    gy: ndarray,
    ksize: Sequence[int],
    stride: Sequence[int],
    pad: Sequence[int],
    mode: int,
) -> Any:
    if mode in _MAX_POOLING:
        return nn.max_pool_gradient(x, gy, ksize, stride, pad)
    if mode in _COUNTS_PAD:
        return nn.average_pool_gradient(x.shape, gy, ksize, stride, pad, _COUNTS_PAD[mode])
    refuse("pooling_backward", mode, "a CUDNN_POOLING constant")


def activation_forward(x: ndarray, mode: int, coef: float = 0.0) -> Any:
    if mode == CUDNN_ACTIVATION_RELU:
        return nn.relu(x)
    if mode == CUDNN_ACTIVATION_CLIPPED_RELU:
        return nn.clipped_relu(x, coef)
    if mode == CUDNN_ACTIVATION_SIGMOID:
        return nn.sigmoid(x)
    if mode == CUDNN_ACTIVATION_TANH:
        return nn.tanh(x)
    refuse("activation_forward", mode, "a CUDNN_ACTIVATION constant")


def activation_backward(x: ndarray, y: ndarray, gy: ndarray, mode: int, coef: float = 0.0) -> Any:
    if mode == CUDNN_ACTIVATION_RELU:
        return nn.relu_gradient(y, gy)
    if mode == CUDNN_ACTIVATION_CLIPPED_RELU:
        return nn.clipped_relu_gradient(y, gy, coef)
    if mode == CUDNN_ACTIVATION_SIGMOID:
        return nn.sigmoid_gradient(y, gy)
    if mode == CUDNN_ACTIVATION_TANH:
        return nn.tanh_gradient(y, gy)
    refuse("activation_backward", mode, "a CUDNN_ACTIVATION constant")


def softmax_forward(x: ndarray, axis: int, algorithm: int) -> Any:
    if algorithm == CUDNN_SOFTMAX_LOG:
        return nn.log_softmax(x, axis)
    if algorithm in _SOFTMAX:
        return nn.softmax(x, axis)
    refuse("softmax_forward", algorithm, "a CUDNN_SOFTMAX constant")


def softmax_backward(y: ndarray, gy: ndarray, axis: int, algorithm: int) -> Any:
    if algorithm == CUDNN_SOFTMAX_LOG:
        return nn.log_softmax_gradient(y, gy, axis)
    if algorithm in _SOFTMAX:
        return nn.softmax_gradient(y, gy, axis)
    refuse("softmax_backward", algorithm, "a CUDNN_SOFTMAX constant")


def _batch_axes(x: ndarray, is_for_conv2d: bool, layout: int) -> tuple[int, ...] | None:
    """All but the channels, which come second in images and otherwise last."""
    return None if is_for_conv2d and layout == CUDNN_TENSOR_NCHW else tuple(range(x.ndim - 1))


def batch_normalization_forward_training_ex(
    x: ndarray,
    gamma: ndarray,
    beta: ndarray,
    running_mean: ndarray,
    running_var: ndarray,
    mean: None,
    inv_std: None,
    eps: float,
    decay: float,
    is_for_conv2d: bool,
    cudnn_mode: int,
    debug: bool,
    d_layout: int = CUDNN_TENSOR_NCHW,
) -> tuple[Any, ...]:
    """Updates the running arrays, and returns (None, y, mean, inv_std)."""
    if mean is not None or inv_std is not None:
        raise ValueError("batch normalisation returns `mean` and `inv_std`; pass None for both")
    axes = _batch_axes(x, is_for_conv2d, d_layout)
    return (None, *nn.batch_norm(x, gamma, beta, running_mean, running_var, eps, decay, axes))


_forward_training = batch_normalization_forward_training_ex


def batch_normalization_forward_training(*arguments: Any, **options: Any) -> tuple[Any, ...]:
    """As `batch_normalization_forward_training_ex`, but returns (y, mean, inv_std)."""
    return _forward_training(*arguments, **options)[1:]


def batch_normalization_forward_inference(
    x: ndarray,
    gamma: ndarray,
    beta: ndarray,
    mean: ndarray,
    var: ndarray,
    eps: float,
    is_for_conv2d: bool,
    cudnn_mode: int,
    d_layout: int = CUDNN_TENSOR_NCHW,
) -> Any:
    axes = _batch_axes(x, is_for_conv2d, d_layout)
    return nn.fixed_batch_norm(x, gamma, beta, mean, var, eps, axes)


def batch_normalization_backward(
    x: ndarray,
    gamma: ndarray,
    gy: ndarray,
    mean: ndarray,
    inv_std: ndarray,
    eps: float,
    is_for_conv2d: bool,
    cudnn_mode: int,
    debug: bool,
    d_layout: int = CUDNN_TENSOR_NCHW,
    *,
    reserve_space: None = None,
) -> Any:
    """Returns (gx, ggamma, gbeta)."""
    axes = _batch_axes(x, is_for_conv2d, d_layout)
    return nn.batch_norm_gradient(x, gamma, gy, mean, inv_std, axes)


class DropoutStates:
    """Its masks follow the seed of `clarray.random` if that has one, and otherwise its own."""

    _desc = None

    def __init__(self, handle: object, seed: int) -> None:
        self._masks = Masks(int(seed))
        self.ratio = 0.0

    def set_dropout_ratio(self, dropout_ratio: float) -> None:
        """Sets the ratio between the layers of an RNN."""
        self.ratio = dropout_ratio

    def draw(self, count: int) -> tuple[int, int]:
        return (random.get_random_state()._masks or self._masks).draw(count)

    def forward(self, handle: object, x: ndarray, dropout_ratio: float) -> tuple[Any, Any]:
        """Returns what `backward` needs in order to repeat the mask, and the result."""
        mask = self.draw(1)
        return mask, nn.dropout(x, dropout_ratio, *mask)

    def backward(
        self, handle: object, dy: ndarray, dropout_ratio: float, reserve_space: tuple[int, int]
    ) -> Any:
        return nn.dropout(dy, dropout_ratio, *reserve_space)
