"""Operands, cut from one run of random numbers that is generated and uploaded once."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy

from clarray._bench.case import Case, Input
from clarray._bench.libraries import Library

# A case has two sets of operands, with the same shapes and different values.
TIMED, CHECKED = 0, 1

_MOST_OPERANDS = 8
_STAGGER = 1009  # between the starts of two operands
_BLOCK = 2**20


class Inputs:
    def __init__(self, most_elements: int) -> None:
        self._length = most_elements + 2 * _MOST_OPERANDS * _STAGGER
        self._on_host: dict[tuple[str, str], Any] = {}
        self._on_device: dict[tuple[Any, str, str], Any] = {}

    def on_host(self, case: Case, which: int) -> list[Any]:
        """Views, which must not be written to."""
        return [self._view(case, index, which) for index in range(len(case.inputs))]

    def on_device(self, case: Case, which: int, library: Library) -> list[Any]:
        """New arrays, each with memory of its own."""
        arrays = []
        for index, operand in enumerate(case.inputs):
            if operand.on_host:
                arrays.append(self._view(case, index, which))
            elif operand.values == "labels":
                arrays.append(library.upload(self._view(case, index, which)))
            else:
                key = library.xp, operand.values, case.dtype
                if key not in self._on_device:
                    self._on_device[key] = library.upload(self._run(*key[1:]))
                part = library.copy(self._on_device[key][_span(operand, index, which)])
                arrays.append(part.reshape(operand.shape))
        return arrays

    def _view(self, case: Case, index: int, which: int) -> Any:
        operand = case.inputs[index]
        if operand.values == "labels":
            return numpy.random.default_rng(which).integers(operand.classes, size=operand.shape)
        run = self._run(operand.values, case.dtype)
        return run[_span(operand, index, which)].reshape(operand.shape)

    def _run(self, values: str, dtype: str) -> Any:
        if (values, dtype) not in self._on_host:
            run = self._on_host[values, dtype] = numpy.empty(self._length, dtype)

            def fill(start: int) -> None:
                block = run[start : start + _BLOCK]
                normal = numpy.random.default_rng(start).standard_normal(block.size, "float32")
                block[:] = abs(normal) + 0.25 if values == "positive" else normal

            with ThreadPoolExecutor() as threads:
                list(threads.map(fill, range(0, run.size, _BLOCK)))
        return self._on_host[values, dtype]


def _span(operand: Input, index: int, which: int) -> slice:
    start = (2 * index + which) * _STAGGER
    return slice(start, start + math.prod(operand.shape))
