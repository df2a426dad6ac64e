"""Convolutions, each of which fills an array that its caller has made."""

from collections.abc import Sequence

from numpy.typing import DTypeLike

from clarray._core import ndarray, nn
from clarray.cuda.cudnn import CUDNN_TENSOR_NCHW, CUDNN_TENSOR_NHWC


def _channels_first(array: ndarray, layout: int) -> ndarray:
    if layout == CUDNN_TENSOR_NCHW:
        return array
    if layout != CUDNN_TENSOR_NHWC:
        raise ValueError(f"convolution: {layout!r} is not CUDNN_TENSOR_NCHW or CUDNN_TENSOR_NHWC")
    view: ndarray = array.transpose(0, -1, *range(1, array.ndim - 1))
    return view


def convolution_forward(
    x: ndarray,
    W: ndarray,
    b: ndarray | None,
    y: ndarray,
    pad: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
    groups: int,
    *,
    auto_tune: bool = False,
    tensor_core: str = "auto",
    d_layout: int = CUDNN_TENSOR_NCHW,
    w_layout: int = CUDNN_TENSOR_NCHW,
) -> None:
    """Fills `y`."""
    if d_layout or w_layout:
        x, y = _channels_first(x, d_layout), _channels_first(y, d_layout)
        W = _channels_first(W, w_layout)
    if b is not None and b.dtype is not x.dtype:
        b = b.astype(x.dtype, copy=False)
    nn.convolution(x, W, b, stride, pad, dilation, groups, y)


def convolution_backward_data(
    W: ndarray,
    x: ndarray,
    b: ndarray | None,
    y: ndarray,
    pad: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
    groups: int,
    *,
    deterministic: bool = True,
    auto_tune: bool = False,
    tensor_core: str = "auto",
    d_layout: int = CUDNN_TENSOR_NCHW,
    w_layout: int = CUDNN_TENSOR_NCHW,
) -> None:
    """Fills `y` with the transposed convolution of `x`."""
    if d_layout or w_layout:
        x, y = _channels_first(x, d_layout), _channels_first(y, d_layout)
        W = _channels_first(W, w_layout)
    nn.convolution_transpose(x, W, b, stride, pad, dilation, groups, None, y)


def convolution_backward_filter(
    x: ndarray,
    gy: ndarray,
    gW: ndarray,
    pad: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
    groups: int,
    *,
    deterministic: bool = True,
    auto_tune: bool = False,
    tensor_core: str = "auto",
    d_layout: int = CUDNN_TENSOR_NCHW,
    w_layout: int = CUDNN_TENSOR_NCHW,
) -> None:
    """Fills `gW`."""
    if d_layout or w_layout:
        x, gy = _channels_first(x, d_layout), _channels_first(gy, d_layout)
        gW = _channels_first(gW, w_layout)
    nn.convolution_filter_gradient(x, gy, gW.shape[2:], stride, pad, dilation, groups, gW)


def get_max_workspace_size() -> int:
    size: int = nn.workspace_limit()
    return size


def set_max_workspace_size(size: int) -> None:
    nn.set_workspace_limit(size)


def is_tensor_core_available(dtype: DTypeLike) -> bool:
    return False
