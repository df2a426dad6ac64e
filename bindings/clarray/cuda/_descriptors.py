"""What stands for cuDNN's descriptors. Each is its own `value`, which in CuPy is an address."""

import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy

from clarray._core import nn

network_of = functools.lru_cache(nn.Rnn)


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

    def network(self, x: TensorDescriptor) -> Any:
        return network_of(self.cell, x.shape[1], self.hidden_size, self.layers, self.bidirectional)
