"""Compares results with what NumPy computes in float64.

The check runs at the full size and after the warm-up, so it sees the kernels that are timed. Its
operands have new values, so a result left in reused memory cannot pass. Shapes and dtypes are
always compared. So is every element, unless the inputs exceed 2^20 elements and the case has a
`split` axis: then four bands along that axis are, the first, the last and two between.
"""

import math
import random
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy

from clarray._bench.case import Case
from clarray._bench.libraries import Library

# Relative to an element's magnitude plus the root mean square of all, since sums cancel.
TOLERANCES = {"float16": 1e-2, "float32": 1e-4, "float64": 1e-11}

_BANDS = 4
_BAND_ELEMENTS = 2**18


class WrongResult(Exception):
    """A library's answer is not the reference's."""


class Reference:
    def __init__(self, case: Case, operands: list[Any]) -> None:
        self._case = case
        self.bytes_read = sum(operand.nbytes for operand in operands)
        split = case.split
        self._axes = split if isinstance(split, tuple) else (split,) * len(operands)
        # Operands that every band uses whole are converted once.
        self._operands = [
            widen(operand) if axis is None else operand
            for operand, axis in zip(operands, self._axes, strict=True)
        ]
        self._left_out = 0  # how much shorter a band is than the whole
        self._bands = self._compute_bands()

    def check(self, result: Any, library: Library) -> int:
        """Raises WrongResult, or returns the number of bytes in the result."""
        results = _as_tuple(result)
        if len(results) != len(self._bands[0]):
            raise WrongResult(f"got {len(results)} results, expected {len(self._bands[0])}")
        return sum(self._check_one(array, index, library) for index, array in enumerate(results))

    def _check_one(self, result: Any, index: int, library: Library) -> int:
        bands = {start: results[index] for start, results in self._bands.items()}
        shape, band_shape = tuple(getattr(result, "shape", ())), bands[0].shape
        extra = [whole - band for whole, band in zip(shape, band_shape, strict=False)]
        allowed = [self._left_out] if self._left_out else []
        if len(shape) != len(band_shape) or list(filter(None, extra)) != allowed:
            raise WrongResult(f"the result has the wrong shape, {shape}")
        parts = []
        for start in bands:
            part = tuple(
                slice(start, start + length) if more else slice(None)
                for length, more in zip(band_shape, extra, strict=True)
            )
            if isinstance(result, float):
                parts.append(numpy.asarray(result, self._case.dtype))
            elif isinstance(result, numpy.ndarray | numpy.generic):
                parts.append(numpy.asarray(result)[part])
            else:
                parts.append(library.download(result, part))
        actual = numpy.stack(parts)
        expected, size = numpy.stack(list(bands.values())), math.prod(shape)
        if expected.dtype.kind == "f" and actual.dtype != self._case.dtype:
            raise WrongResult(f"the result is {actual.dtype}, not {self._case.dtype}")
        compare(self._case, actual, expected, self._case.elements / size)
        return size * int(actual.itemsize)

    def _compute_bands(self) -> dict[int, tuple[Any, ...]]:
        """The expected results, by where their band starts."""
        case, axis = self._case, self._axes[0]
        if axis is None or case.elements <= _BANDS * _BAND_ELEMENTS:
            return {0: self._evaluate(slice(None))}
        length = self._operands[0].shape[axis]
        width = max(1, length * _BAND_ELEMENTS // case.elements)
        if case.averaged:
            starts = list(range(0, length, width))
        elif length <= _BANDS * width:
            return {0: self._evaluate(slice(None))}
        else:
            last = self._left_out = length - width
            starts = [0, *random.Random(length).sample(range(1, last), _BANDS - 2), last]
        with ThreadPoolExecutor() as threads:
            bands = list(threads.map(self._evaluate, (slice(s, s + width) for s in starts)))
        if case.averaged:
            weights = [min(width, length - start) for start in starts]
            return {0: tuple(numpy.average(bands, axis=0, weights=weights))}
        return dict(zip(starts, bands, strict=True))

    def _evaluate(self, band: slice) -> tuple[Any, ...]:
        operands = []
        for operand, axis in zip(self._operands, self._axes, strict=True):
            if axis is not None and operand.ndim >= -axis and operand.shape[axis] > 1:
                operand = operand[(..., band, *[slice(None)] * (-axis - 1))]
            operands.append(operand if axis is None else widen(operand))
        op = self._case.reference or self._case.op
        return tuple(map(numpy.asarray, _as_tuple(op(numpy, *operands))))


def compare(case: Case, actual: Any, expected: Any, terms: float) -> None:
    """Raises WrongResult unless the values agree, where each may be a sum of `terms`."""
    if case.undefined:
        return
    dtype, is_float = case.dtype, expected.dtype.kind in "fc"
    if is_float and case.in_norm:
        error = numpy.linalg.norm(actual - expected) / numpy.linalg.norm(expected)
        if not error <= TOLERANCES[dtype]:
            raise WrongResult(f"the error is {error:.2g} in relative norm")
        return
    if is_float and not case.exact:
        # The rounding of a long sum, whose terms are added in float32 at least.
        summing = numpy.finfo(numpy.promote_types(dtype, "float32")).eps * math.sqrt(terms)
        magnitudes = abs(expected).astype("float64", copy=False)
        scale = magnitudes + numpy.sqrt(numpy.square(magnitudes).mean())
        bound = max(TOLERANCES[dtype], summing) * scale + numpy.finfo(dtype).smallest_subnormal
        right = abs(actual - expected) <= bound
    else:
        right = actual == expected
    if not right.all():
        first = right.argmin()
        raise WrongResult(
            f"{right.size - right.sum()} of {right.size} checked elements are wrong; "
            f"got {actual.flat[first]:.7g}, expected {expected.flat[first]:.7g}"
        )


def widen(operand: Any) -> Any:
    return operand.astype("float64") if operand.dtype.kind == "f" else operand


def _as_tuple(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)
