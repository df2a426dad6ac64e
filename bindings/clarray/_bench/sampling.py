"""References that are small enough to compute ahead, keep, and share between layouts.

NumPy computes the whole result. Every element of it is kept, or above 2^17 an even sample that ends
with the last. Results may be of any dtype, Python numbers, or nested sequences of those.
"""

from dataclasses import dataclass
from typing import Any

import numpy

from clarray._bench.case import STRIDED, Case, Shape
from clarray._bench.checking import WrongResult, compare, widen
from clarray._bench.inputs import CHECKED, Inputs
from clarray._bench.libraries import Library

_MOST_KEPT_WHOLE = 2**17
_STEP = 251  # a prime, so that it meets every column and every lane of a vector

# A case's name without its layout, its size and its dtype.
Key = tuple[str, int, str]


@dataclass(frozen=True)
class Expected:
    """The shape and the sample of each result of a case."""

    results: list[tuple[Shape, Any]]
    bytes_read: int


@dataclass(frozen=True)
class SampledReference:
    case: Case
    expected: Expected

    @property
    def bytes_read(self) -> int:
        return self.expected.bytes_read

    def check(self, result: Any, library: Library) -> int:
        """Raises WrongResult, or returns the number of bytes in the result."""
        arrays, expected = _flatten(result), self.expected.results
        if len(arrays) != len(expected):
            raise WrongResult(f"got {len(arrays)} results, expected {len(expected)}")
        for array, (shape, values) in zip(arrays, expected, strict=True):
            if array.shape != shape:
                raise WrongResult(f"the result has the shape {array.shape}, not {shape}")
            flat, part = array.reshape(-1), (_sample(array.size),)
            actual = flat[part] if isinstance(flat, numpy.ndarray) else library.download(flat, part)
            if library.is_ours and not _is_fit_dtype(actual.dtype, values.dtype):
                raise WrongResult(f"the result is {actual.dtype}, not {values.dtype}")
            if array.size:
                compare(self.case, actual, values, self.case.elements / array.size)
        return sum(array.nbytes for array in arrays)


class Samples:
    """Computes each reference when it is first needed, unless it is `known` already."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self.known: dict[Key, Expected] = {}

    def of(self, case: Case) -> SampledReference:
        key = key_of(case)
        if key not in self.known:
            self.known[key] = _compute(case, self._inputs.on_host(case, CHECKED))
        return SampledReference(case, self.known[key])


def key_of(case: Case) -> Key:
    return case.name.removesuffix(STRIDED), case.size, case.dtype


def _compute(case: Case, operands: list[Any]) -> Expected:
    copies = [(widen(it) if case.widened else it).copy() for it in operands]  # it may write to one
    results = []
    for array in _flatten((case.reference or case.op)(numpy, *copies)):
        dtype = case.dtype if case.widened and array.dtype.kind == "f" else array.dtype
        results.append((array.shape, array.reshape(-1)[_sample(array.size)].astype(dtype)))
    return Expected(results, sum(operand.nbytes for operand in operands))


def _is_fit_dtype(actual: Any, expected: Any) -> bool:
    """It may be narrower than NumPy's, as on a device without float64."""
    return bool(actual.kind == expected.kind and actual.itemsize <= expected.itemsize)


def _sample(size: int) -> slice:
    return slice(None) if size <= _MOST_KEPT_WHOLE else slice((size - 1) % _STEP, None, _STEP)


def _flatten(result: Any) -> list[Any]:
    if isinstance(result, tuple | list):
        return [array for part in result for array in _flatten(part)]
    if isinstance(result, bytes):
        return [numpy.frombuffer(result, "uint8")]
    return [numpy.asarray(result) if numpy.isscalar(result) else result]
