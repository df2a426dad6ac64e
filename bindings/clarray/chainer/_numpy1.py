"""NumPy with the parts of version 1 that Chainer still uses."""

import builtins
from typing import Any

import numpy

float = builtins.float

sctypes = {
    "int": [numpy.int8, numpy.int16, numpy.int32, numpy.int64],
    "float": [numpy.float16, numpy.float32, numpy.float64, numpy.longdouble],
}


def meshgrid(*vectors: Any, **options: Any) -> list[Any]:
    return list(numpy.meshgrid(*vectors, **options))


def __getattr__(name: str) -> Any:
    return getattr(numpy, name)
