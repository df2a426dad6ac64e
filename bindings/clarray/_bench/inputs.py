"""Operands, cut from one run of random numbers that is generated and uploaded once."""

import functools
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy

from clarray._bench.case import Case, Input
from clarray._bench.libraries import Library

# A case has two sets of operands, with the same shapes and different values.
TIMED, CHECKED = 0, 1

_MOST_OPERANDS = 8
_STAGGER = 1009  # between the starts of two operands
_BLOCK = 2**20
_MOST_PREPARED = 12  # that are kept for the next cases, on the host and again on devices


class Inputs:
    def __init__(self, most_elements: int) -> None:
        self._length = most_elements + 2 * _MOST_OPERANDS * _STAGGER
        self._on_host: dict[tuple[str, str], Any] = {}
        self._on_device: dict[tuple[Any, str, str], Any] = {}
        self._prepared = functools.lru_cache(_MOST_PREPARED)(self._prepare)
        self._uploaded = functools.lru_cache(_MOST_PREPARED)(
            lambda library, *key: library.upload(self._prepared(*key))
        )

    def on_host(self, case: Case, which: int) -> list[Any]:
        """Views, which must not be written to."""
        return [self._view(it, case.dtype, index, which) for index, it in enumerate(case.inputs)]

    def on_device(self, case: Case, which: int, library: Library) -> list[Any]:
        """New arrays, each with memory of its own."""
        arrays = []
        for index, operand in enumerate(case.inputs):
            key = replace(operand, strided=False), case.dtype, index, which
            if operand.on_host:
                array = self._view(*key)
            elif operand.prepare:
                array = library.copy(self._uploaded(library, *key))
            elif operand.values == "labels":
                array = library.upload(self._view(*key))
            else:
                run = library.xp, operand.values, case.dtype
                if run not in self._on_device:
                    self._on_device[run] = library.upload(self._run(*run[1:]))
                part = library.copy(self._on_device[run][_span(operand, index, which)])
                array = part.reshape(operand.shape)
            arrays.append(_spread(array, library.xp) if operand.strided else array)
        return arrays

    def _view(self, operand: Input, dtype: str, index: int, which: int) -> Any:
        if operand.prepare:
            return self._prepared(replace(operand, strided=False), dtype, index, which)
        if operand.values == "labels":
            generator = numpy.random.default_rng(2 * index + which)
            return generator.integers(operand.classes, size=operand.shape)
        run = self._run(operand.values, dtype)
        return run[_span(operand, index, which)].reshape(operand.shape)

    def _prepare(self, operand: Input, dtype: str, index: int, which: int) -> Any:
        assert operand.prepare
        return operand.prepare(self._view(replace(operand, prepare=None), dtype, index, which))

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


def _spread(array: Any, xp: Any) -> Any:
    """The same values, with a zero after each."""
    view = xp.zeros((*array.shape[:-1], 2 * array.shape[-1]), array.dtype)[..., ::2]
    view[...] = array
    return view
