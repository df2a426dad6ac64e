"""What a framework supplies in order to train the networks."""

import abc
import math
from collections.abc import Callable
from typing import Any, Literal

import numpy

Layer = Any
Rule = Literal["adam", "momentum", "sgd"]

MOMENTUM = 0.9
NORM_EPSILON = 2e-5


class Kit(abc.ABC):
    """Makes layers from a framework's stock parts. Every kit draws the same weights."""

    steps_to_settle = 1  # after a change to the model

    def __init__(self, dtype: str) -> None:
        self.dtype = dtype
        self.random = numpy.random.default_rng(0)

    def draw(self, *shape: int) -> Any:
        """Weights whose first axis is that of the outputs."""
        normal = self.random.standard_normal(shape, "float32")
        return (normal / math.sqrt(math.prod(shape[1:]))).astype(self.dtype)

    def draw_embedding(self, words: int, units: int) -> Any:
        return self.draw(words * units, 1).reshape(words, units)

    def draw_gates(self, units: int) -> Any:
        """Matrices for the input gate, the forget gate, the candidate and the output gate."""
        return self.draw(4 * units, units).reshape(4, units, units)

    @abc.abstractmethod
    def convolution(self, inputs: int, outputs: int, taps: int, stride: int, groups: int) -> Layer:
        """With no bias, and padded so that a stride of 1 keeps the size."""

    @abc.abstractmethod
    def linear(self, inputs: int, outputs: int) -> Layer: ...

    @abc.abstractmethod
    def batch_norm(self, channels: int) -> Layer: ...

    @abc.abstractmethod
    def relu(self) -> Layer: ...

    @abc.abstractmethod
    def max_pooling(self, taps: int, stride: int, pad: int = 0) -> Layer: ...

    @abc.abstractmethod
    def global_average(self) -> Layer: ...

    @abc.abstractmethod
    def flatten(self) -> list[Layer]:
        """What must lie between images and a linear layer."""

    @abc.abstractmethod
    def residual(self, branch: list[Layer], shortcut: list[Layer]) -> Layer:
        """The sum of both. The shortcut may be empty."""

    @abc.abstractmethod
    def classifier(self, layers: list[Layer]) -> Layer:
        """Takes examples and labels, notes the accuracy, and returns the loss."""

    @abc.abstractmethod
    def language_model(self, words: int, units: int, layers: int, stepwise: bool) -> Layer:
        """Takes words and their successors as (time, batch), and returns the mean loss.

        Its LSTM's state carries over to the next call. Its attribute `dropout` starts as 0.
        """

    @abc.abstractmethod
    def make_step(self, model: Layer, rule: Rule, rate: float) -> Callable[[Any, Any], Any]:
        """A function that uploads a batch, trains on it, and returns the loss on the device."""

    @abc.abstractmethod
    def count_parameters(self, model: Layer) -> int: ...

    @abc.abstractmethod
    def pool_bytes(self) -> int:
        """What the pool holds of the driver's memory; 0 on the host."""

    @abc.abstractmethod
    def peak_array_bytes(self, step: Callable[[], Any]) -> int:
        """The most that arrays hold at once during the step; 0 on the host."""
