"""Written by `make describe`."""

import collections.abc
from typing import Any, SupportsIndex

from clarray._core import Shape, ndarray

class Rnn:
    "The sizes of a stack of recurrent layers, whose cell is 'relu', 'tanh', 'gru' or 'lstm'.\n\nIts weights are one array of `weight_count` elements."

    __annotations__: Any
    def __init__(
        self,
        cell: str,
        input_size: SupportsIndex,
        hidden_size: SupportsIndex,
        layers: SupportsIndex = 1,
        bidirectional: bool = False,
    ) -> None: ...
    def bias(self, weights: ndarray, index: SupportsIndex, part: SupportsIndex) -> ndarray:
        """A view of the bias that goes with that `matrix`."""
    def forward(
        self,
        weights: ndarray,
        x: ndarray,
        batch_sizes: collections.abc.Sequence[SupportsIndex],
        h: ndarray | None = None,
        c: ndarray | None = None,
    ) -> tuple[ndarray, ndarray | None, ndarray | None]:
        """Returns (y, h, c), where only an LSTM has a `c`.

        Time step t is the next batch_sizes[t] rows of `x`, which belong to the first sequences. States are (layers * directions, batch, hidden_size), and start as zeros if not given."""
    def forward_training(
        self,
        weights: ndarray,
        x: ndarray,
        batch_sizes: collections.abc.Sequence[SupportsIndex],
        h: ndarray | None = None,
        c: ndarray | None = None,
        dropout: float = 0.0,
        seed: int = 0,
        draw: int = 0,
    ) -> tuple[ndarray, ndarray | None, ndarray | None, RnnTape | None]:
        """As `forward`, but returns (y, h, c, tape).

        Layer n above the first takes `nn.dropout(input, dropout, seed, draw + n - 1)`."""
    @property
    def gates(self) -> int: ...
    def matrix(self, weights: ndarray, index: SupportsIndex, part: SupportsIndex) -> ndarray:
        """A view of one gate's matrix in the weights, or in their gradient.

        `index` is layer * directions + direction. `part` counts the gates for the input, and then for the state: r, z, n in a GRU, and i, f, g, o in an LSTM."""
    @property
    def weight_count(self) -> int: ...

class RnnTape:
    "What the gradients need from `Rnn.forward_training`. It shares `x` and the weights, which must not change meanwhile."
    def backward(
        self, gy: ndarray, gh: ndarray | None = None, gc: ndarray | None = None
    ) -> tuple[ndarray, ndarray | None, ndarray | None, ndarray]:
        """The gradients (gx, gh, gc, gweights), from those of `y` and of the last state."""

def affine_grid(theta: ndarray, size: Shape) -> ndarray:
    """A grid (batch, rows, columns, 2) of theta @ (across, down, 1), for `size` = (rows, columns) points from -1 to 1. `theta` is (batch, 2, 3)."""

def affine_grid_gradient(ggrid: ndarray) -> ndarray:
    """The gradient of `theta`, from that of its grid."""

def average_pool(
    x: ndarray,
    size: Shape,
    stride: Shape | None = None,
    pad: Shape = 0,
    count_pad: bool = True,
    cover_all: bool = False,
    out: ndarray | None = None,
) -> ndarray:
    """The mean of each of max_pool's windows. Padding is zeros, or left out without count_pad."""

def average_pool_gradient(
    x_shape: Shape,
    gy: ndarray,
    size: Shape,
    stride: Shape | None = None,
    pad: Shape = 0,
    count_pad: bool = True,
) -> ndarray:
    """The gradient for images of shape x_shape."""

def batch_norm(
    x: ndarray,
    gamma: ndarray,
    beta: ndarray,
    running_mean: ndarray | None = None,
    running_var: ndarray | None = None,
    eps: float = 2e-05,
    decay: float = 0.9,
    axis: Shape | None = None,
) -> tuple[ndarray, ndarray, ndarray]:
    """Normalises x by its own statistics over the axes, and returns (y, mean, inv_std).

    By default the axes are the first and those that follow gamma's. Each running array becomes
    decay * itself + (1 - decay) * the batch's, whose variance is taken unbiased."""

def batch_norm_gradient(
    x: ndarray,
    gamma: ndarray,
    gy: ndarray,
    mean: ndarray,
    inv_std: ndarray,
    axis: Shape | None = None,
) -> Any:
    """The gradients for (x, gamma, beta), from the mean and inv_std that batch_norm gave."""

def checked_labels(labels: ndarray, classes: int, ignored: int | None = None) -> ndarray:
    """A copy of the labels that is safe to index with.

    One that is neither in range(classes) nor ignored raises IndexError at the next host
    read, and becomes ignored, or else zero."""

def clipped_relu(x: ndarray, ceiling: float) -> ndarray:
    """min(max(x, 0), ceiling)."""

def clipped_relu_gradient(y: ndarray, gy: ndarray, ceiling: float) -> ndarray:
    """The gradient for x, from the function's result y and the gradient for y."""

def convolution(
    x: ndarray,
    w: ndarray,
    bias: ndarray | None = None,
    stride: Shape = 1,
    pad: Shape = 0,
    dilation: Shape = 1,
    groups: SupportsIndex = 1,
    out: ndarray | None = None,
) -> ndarray:
    """Slides filters of (output channels, channels / groups, taps...) over images of (batch, channels, spatial...), with one to three spatial axes."""

def convolution_filter_gradient(
    x: ndarray,
    gy: ndarray,
    taps: Shape,
    stride: Shape = 1,
    pad: Shape = 0,
    dilation: Shape = 1,
    groups: SupportsIndex = 1,
    out: ndarray | None = None,
) -> ndarray:
    """The gradient with respect to a convolution's filter, whose spatial shape is `taps`."""

def convolution_transpose(
    x: ndarray,
    w: ndarray,
    bias: ndarray | None = None,
    stride: Shape = 1,
    pad: Shape = 0,
    dilation: Shape = 1,
    groups: SupportsIndex = 1,
    size: Shape | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The gradient with respect to a convolution's images, if `x` is that of its output. Their spatial shape is `size`, or else that of `out`, or else the least that fits."""

def dropout(x: ndarray, ratio: float, seed: int, draw: int = 0) -> ndarray:
    """Zeroes each element with probability ratio, and divides the rest by 1 - ratio.

    The mask follows from seed, draw and each element's position, so count up draw for a
    fresh one. The gradient is the same call on the gradient for the result."""

def fixed_batch_norm(
    x: ndarray,
    gamma: ndarray,
    beta: ndarray,
    mean: ndarray,
    var: ndarray,
    eps: float = 2e-05,
    axis: Shape | None = None,
) -> ndarray:
    """(x - mean) / sqrt(var + eps) * gamma + beta, with batch_norm's axes."""

def fixed_batch_norm_gradient(
    x: ndarray,
    gamma: ndarray,
    gy: ndarray,
    mean: ndarray,
    var: ndarray,
    eps: float = 2e-05,
    axis: Shape | None = None,
) -> Any:
    """The gradients for (x, gamma, beta), with mean and var held constant."""

def grid_sample(x: ndarray, grid: ndarray) -> ndarray:
    """Bilinear samples of images (batch, channels, height, width), which are zero all round.

    `grid` gives each point's place across and then down, from -1 at the centre of the first pixel to 1 at that of the last."""

def grid_sample_gradient(x: ndarray, grid: ndarray, gy: ndarray) -> tuple[ndarray, ndarray]:
    """The gradients (gx, ggrid)."""

def log_softmax(x: ndarray, axis: SupportsIndex = -1) -> ndarray:
    """The logarithm of the softmax, without its underflow."""

def log_softmax_gradient(y: ndarray, gy: ndarray, axis: SupportsIndex = -1) -> ndarray:
    """The gradient for x, from the function's result y and the gradient for y."""

def max_pool(
    x: ndarray,
    size: Shape,
    stride: Shape | None = None,
    pad: Shape = 0,
    cover_all: bool = False,
    out: ndarray | None = None,
) -> ndarray:
    """The greatest value in each window of (batch, channels, spatial...) images.

    The stride is the size by default. cover_all, which out's shape may imply, adds a last
    window where that is needed to reach the end."""

def max_pool_gradient(
    x: ndarray, gy: ndarray, size: Shape, stride: Shape | None = None, pad: Shape = 0
) -> ndarray:
    """The gradient for x. Each window's goes to its first greatest element."""

def relu(x: ndarray) -> ndarray:
    """max(x, 0)."""

def relu_gradient(y: ndarray, gy: ndarray) -> ndarray:
    """The gradient for x, from the function's result y and the gradient for y."""

def set_workspace_limit(bytes: SupportsIndex | None) -> None:
    """Sets that limit, which stays within a quarter of each device. None restores the default."""

def sigmoid(x: ndarray) -> ndarray:
    """1 / (1 + exp(-x))."""

def sigmoid_gradient(y: ndarray, gy: ndarray) -> ndarray:
    """The gradient for x, from the function's result y and the gradient for y."""

def softmax(x: ndarray, axis: SupportsIndex = -1) -> ndarray:
    """exp(x), scaled to sum to one along the axis."""

def softmax_gradient(y: ndarray, gy: ndarray, axis: SupportsIndex = -1) -> ndarray:
    """The gradient for x, from the function's result y and the gradient for y."""

def tanh(x: ndarray) -> ndarray:
    """The hyperbolic tangent."""

def tanh_gradient(y: ndarray, gy: ndarray) -> ndarray:
    """The gradient for x, from the function's result y and the gradient for y."""

def workspace_limit() -> int:
    """The most temporary bytes that a convolution takes on the current device, to go faster."""
