"""What stands for cuDNN's descriptors. Each is its own `value`, which in CuPy is an address."""

import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy

from clarray._core import nn

_network = functools.lru_cache(nn.Rnn)


class Descriptor:
    @property
    def value(self) -> Self:
        return self


@dataclass
class TensorDescriptor(Descriptor):
    """A C-contiguous array."""

    shape: tuple[int, ...]
    dtype: numpy.dtype[Any]


@dataclass
class RnnDescriptor(Descriptor):
    cell: str
    hidden_size: int
    layers: int
    bidirectional: bool

    def network(self, x_shape: tuple[int, ...]) -> Any:
        """The `nn.Rnn` for inputs of that shape."""
        return _network(self.cell, x_shape[1], self.hidden_size, self.layers, self.bidirectional)
