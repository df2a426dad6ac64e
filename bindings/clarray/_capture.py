"""Records the ops of a function, and replays them without calling it."""

import functools
import random
import types
import warnings
import weakref
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

import numpy

from clarray import _core
from clarray._trees import Flat, Form, Node, put_together
from clarray._util import PerformanceWarning
from clarray.random import get_random_state

_P = ParamSpec("_P")
_T = TypeVar("_T")


class CaptureReport(NamedTuple):
    """What has become of a captured function's calls."""

    recordings: int
    replays: int
    ops: int  # these three are of the plan that was recorded last
    launches: int
    temporary_bytes: int
    why_eager: str | None  # completes "The function ...", if its calls now run eagerly


class _Label:
    """All of a value but its device arrays. It keeps the objects whose identity is in its form."""

    def __init__(self, form: Form, objects: dict[int, object]) -> None:
        self.form, self.objects = form, objects


def _host_generators() -> tuple[Any, ...]:
    state: Any = numpy.random.get_state(legacy=False)
    return random.getstate(), Flat(state).form


class Replayer:
    """The plans of one function. `name` stands for it in the one message that it may give."""

    def __init__(self, name: str, node: Node | None = None) -> None:
        self._name, self._node = name, node
        self._core = _core.Replayer()
        self._labels: weakref.WeakValueDictionary[Form, _Label] = weakref.WeakValueDictionary()
        self._has_warned = False
        self.check_soon, self.give_up = self._core.check_soon, self._core.give_up

    @property
    def has_given_up(self) -> bool:
        return bool(self._core.has_given_up)

    def report(self) -> CaptureReport:
        recordings, replays, ops, launches, temporary_bytes, why_eager = self._core.report()
        return CaptureReport(recordings, replays, ops, launches, temporary_bytes, why_eager or None)

    def call(self, function: Callable[[Any], _T], argument: Any, state: Flat | None = None) -> _T:
        """Gives `function(argument)`. `state` is what else the function is known to use."""
        flat, state = Flat(argument, self._node), state or Flat(None)
        if flat.has_large_host_array:
            self.give_up("takes a large NumPy array; move it to the device first")
        returned: list[_T] = []

        def run(copies: list[_core.ndarray | None]) -> tuple[list[_core.ndarray], _Label]:
            passed = argument
            if any(copy is not None for copy in copies):
                arrays = [a if b is None else b for a, b in zip(flat.arrays, copies, strict=False)]
                passed = put_together(flat.form, flat.objects, arrays)
            returned.append(self._call_and_watch(function, passed))
            result = Flat(returned[0], self._node)
            if result.has_large_host_array:
                _core.note_unrepeatable("returns a large NumPy array")
            return result.arrays, self._label(result.form, result.objects)

        generator = get_random_state()
        rest = Flat((generator, generator._masks))
        label = self._label(
            (flat.form, state.form, rest.form), flat.objects | state.objects | rest.objects
        )
        arrays, label = self._core.call(run, flat.arrays + state.arrays, label)
        return returned[0] if returned else put_together(label.form, label.objects, arrays)

    def warn_once(self, stacklevel: int) -> None:
        """Says why calls run eagerly, if they do."""
        if self._has_warned or not self.has_given_up:
            return
        self._has_warned = True
        message = f"{self._name} runs eagerly, since it {self.report().why_eager}"
        warnings.warn(message, PerformanceWarning, stacklevel=stacklevel + 1)

    def _label(self, form: Form, objects: dict[int, object]) -> _Label:
        return self._labels.get(form) or self._labels.setdefault(form, _Label(form, objects))

    def _call_and_watch(self, function: Callable[[Any], _T], argument: Any) -> _T:
        before, generators = Flat(argument, self._node), _host_generators()
        result = function(argument)
        if not before.has_same_parts(Flat(argument, self._node)):
            _core.note_unrepeatable(
                "changes a list or dict that it is given; return the new arrays"
            )
        if generators != _host_generators():
            _core.note_unrepeatable("draws random numbers on the host; use clarray.random")
        return result


class capture(Generic[_P, _T]):
    """Wraps a function of arrays. Its first calls are recorded, and later ones are replayed.

    Arguments and results may be nested in tuples, lists and dicts. Each call gives new arrays, as
    the function does. One that cannot be replayed runs eagerly, with a `PerformanceWarning` that
    says why. A replay does not run the function's Python: see docs/capture.md for what that hides.
    """

    def __init__(self, function: Callable[_P, _T]) -> None:
        if not callable(function):
            raise TypeError(f"capture takes a function, not {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        self._function = function
        name = getattr(function, "__qualname__", type(function).__name__)
        self._replayer = Replayer(f"the captured function {name}")

    def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        if self._replayer.has_given_up:
            return self._function(*args, **kwargs)
        result = self._replayer.call(self._unpack_and_call, (args, kwargs))
        self._replayer.warn_once(stacklevel=2)
        return result

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., _T]:
        return self if instance is None else types.MethodType(self, instance)

    def report(self) -> CaptureReport:
        """Counts the recordings and replays so far, and describes the last plan."""
        return self._replayer.report()

    def _unpack_and_call(self, arguments: tuple[Any, Any]) -> _T:
        return self._function(*arguments[0], **arguments[1])
