"""Python functions, applied to the elements of arrays."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from numpy.lib.mixins import NDArrayOperatorsMixin

from clarray import _core
from clarray._core import ndarray
from clarray._routines.conversion import to_array, using_device
from clarray._routines.creation import empty, zeros_like
from clarray._routines.operands import on_device, on_one_device

__all__ = ["piecewise", "vectorize"]

_MOST_PATHS = 64


def piecewise(x: Any, condlist: Any, funclist: Any, *args: Any, **kw: Any) -> Any:
    """Gives each element the value, or the function of it, that goes with its last true condition.

    One more entry of `funclist` serves where none is true, and otherwise that is zero. A function
    gets its own elements and `args` and `kw`, at the cost of host reads.
    """
    x = on_device("piecewise", x)
    is_lone = numpy.isscalar(condlist) or getattr(condlist, "ndim", 1) == 0
    if is_lone or (x.ndim > 0 and len(condlist) > 0 and numpy.ndim(condlist[0]) == 0):
        condlist = [condlist]
    masks: list[Any] = [to_array(condition, x, bool) for condition in condlist]
    if len(funclist) == len(masks) + 1:
        masks.append(~functools.reduce(operator.or_, masks, to_array(False, x)))
    elif len(funclist) != len(masks):
        raise ValueError(
            f"piecewise: {len(masks)} conditions need as many functions or one more,"
            f" not {len(funclist)}"
        )
    result = zeros_like(x)
    for mask, piece in zip(masks, funclist, strict=True):
        if not callable(piece):
            result[mask] = piece
        elif (picked := x[mask]).size > 0:
            result[mask] = piece(picked, *args, **kw)
    return result


class _Path:
    """One way through a function's branches. It takes those of `plan`, and then each true one."""

    def __init__(self, plan: Sequence[bool]) -> None:
        self.turns = list(plan)
        self.tested: list[Any] = []  # what has decided each turn so far

    @property
    def mask(self) -> Any:
        """The elements that have come this way."""
        truths = (values.astype(bool, copy=False) for values in self.tested)
        ways = [it if turn else ~it for it, turn in zip(truths, self.turns, strict=False)]
        return functools.reduce(operator.and_, ways) if ways else True

    def branch(self, values: ndarray) -> bool:
        if len(self.tested) == len(self.turns):
            self.turns.append(True)
        _check_paths(len(self.turns))
        self.tested.append(values)
        return self.turns[len(self.tested) - 1]


def _check_paths(count: int) -> None:
    if count > _MOST_PATHS:
        raise TypeError(
            f"vectorize: the function has more than {_MOST_PATHS} ways through its branches, or a"
            " loop that depends on an element; write an ElementwiseKernel"
        )


class _Element(NDArrayOperatorsMixin):
    """Stands for every element of an array at once, and allows only what a number does."""

    def __init__(self, values: ndarray, path: _Path) -> None:
        self._values, self._path = values, path

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or getattr(ufunc, "signature", None):
            return NotImplemented
        options.pop("out", None)  # `x += 1` makes a new number
        if ufunc.__name__ == "power":  # the elements of other paths may have negative exponents
            options["where"] = self._path.mask
        result = ufunc(*map(_values_of, inputs), **options)
        if isinstance(result, tuple):
            return tuple(_Element(each, self._path) for each in result)
        return _Element(result, self._path)

    def __bool__(self) -> bool:
        return self._path.branch(self._values)

    def __index__(self) -> int:
        raise TypeError(
            "vectorize: an element cannot become a Python number; use operators and ufuncs, or"
            " write an ElementwiseKernel"
        )

    real = property(lambda self: _Element(self._values.real, self._path))
    imag = property(lambda self: _Element(self._values.imag, self._path))


def _values_of(value: Any) -> Any:
    if isinstance(value, _Element):
        return value._values
    if type(value) in (int, float):
        return value
    if getattr(value, "ndim", 0) == 0 and (numpy.isscalar(value) or hasattr(value, "dtype")):
        return value[()] if isinstance(value, numpy.ndarray) else value
    raise TypeError(f"vectorize: the function must work on numbers, not {type(value).__name__}")


class vectorize:
    """Makes a function of numbers take arrays, which broadcast.

    It runs on whole arrays, once for each way through its branches, so must have no side effects.
    It may use operators, comparisons and ufuncs, and loops that do not depend on an element.
    `otypes` gives the results' dtypes. `excluded` names or counts arguments to pass as they are.
    """

    def __init__(
        self,
        pyfunc: Callable[..., Any],
        otypes: Any = None,
        doc: str | None = None,
        excluded: Any = None,
        cache: bool = False,
        signature: str | None = None,
    ) -> None:
        if signature is not None:
            raise NotImplementedError("vectorize: clarray lacks `signature`")
        self.pyfunc, self.otypes, self.excluded = pyfunc, otypes, set(excluded or ())
        self.cache, self.signature = cache, signature
        self.__doc__ = pyfunc.__doc__ if doc is None else doc

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """The function's results for each element of the arguments."""
        given: dict[Any, Any] = dict([*enumerate(args), *kwargs.items()])
        mapped = {key: value for key, value in given.items() if key not in self.excluded}
        arrays = dict(zip(mapped, on_one_device("vectorize", *mapped.values()), strict=True))
        device = next((a.device for a in arrays.values()), None)
        shapes = [a.shape for a in arrays.values()]
        shape = shapes[0] if len(set(shapes)) == 1 else numpy.broadcast_shapes(*shapes)
        plans: list[list[bool]] = [[]]
        paths, results = [], []
        while plans:
            path = _Path(plan := plans.pop())
            call: dict[Any, Any] = given | {key: _Element(a, path) for key, a in arrays.items()}
            result = self.pyfunc(*[call.pop(n) for n in range(len(args))], **call)
            results.append(result if isinstance(result, tuple) else (result,))
            paths.append(path)
            plans += [[*path.turns[:n], False] for n in range(len(plan), len(path.turns))]
            _check_paths(len(results) + len(plans))

        columns = list(zip(*results, strict=True))
        dtypes = [None] * len(columns) if self.otypes is None else self.otypes
        if len(dtypes) != len(columns):
            raise ValueError(f"vectorize: {len(dtypes)} otypes for {len(columns)} results")
        masks = [path.mask for path in paths[:-1]]
        with using_device(device):
            outputs = tuple(
                _merged(masks, [*map(_values_of, column)], shape, dtype)
                for column, dtype in zip(columns, dtypes, strict=True)
            )
        return outputs if isinstance(result, tuple) else outputs[0]


def _merged(masks: list[Any], values: list[Any], shape: tuple[int, ...], dtype: Any) -> ndarray:
    """The value from the one path that each element takes. The last path has no mask."""
    merged = empty(shape, _core.result_type(*values) if dtype is None else dtype)
    merged[...] = values[-1]
    for mask, value in zip(masks, values[:-1], strict=True):
        _core.ufuncs["positive"](value, out=merged, where=mask, casting="unsafe")
    return merged
