"""Records the ops of a function, and replays them without calling it."""

import functools
import random
import threading
import types
import warnings
import weakref
from collections.abc import Callable, Iterable
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

import numpy

from clarray import _core
from clarray._trees import MOST_CHECKED_BYTES, MOST_COPIED_BYTES, Flat, Form, Node, put_together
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
    """All of a value but its device arrays."""

    def __init__(self, form: Form, objects: dict[int, object], keeps_objects: bool) -> None:
        self.form, self.objects = form, objects.copy()
        self._references = []
        for key, each in () if keeps_objects else objects.items():
            if type(each).__weakrefoffset__:
                self._references.append(weakref.ref(self.objects.pop(key)))

    def is_stale(self) -> bool:
        """Whether an object is gone, so that another may have its identity."""
        return any(reference() is None for reference in self._references)


def _states_of_host_generators(objects: Iterable[Any]) -> Form:
    states = [random.getstate(), numpy.random.get_state(legacy=False)]
    for each in objects:
        if isinstance(each, numpy.random.Generator | numpy.random.RandomState):
            states.append(getattr(each, "_bit_generator").state)  # noqa: B009
        elif type(each) is random.Random:
            states.append(each.getstate())
    return Flat(states).form


class Replayer:
    """The plans of one function. `name` stands for it in the one message that it may give."""

    def __init__(self, name: str, node: Node | None = None) -> None:
        self._name, self._node = name, node
        self._core = _core.Replayer()
        self._labels: weakref.WeakValueDictionary[Form, _Label] = weakref.WeakValueDictionary()
        self._has_warned = self._has_seen_host_draws = False
        self.check_soon, self.give_up = self._core.check_soon, self._core.give_up

    @property
    def has_given_up(self) -> bool:
        return bool(self._core.has_given_up)

    def report(self) -> CaptureReport:
        recordings, replays, ops, launches, temporary_bytes, why_eager = self._core.report()
        return CaptureReport(recordings, replays, ops, launches, temporary_bytes, why_eager or None)

    def call(
        self,
        function: Callable[[Any], _T],
        argument: Any,
        state: Flat | None = None,
        quieten: Callable[[], None] = lambda: None,
    ) -> _T:
        """Gives `function(argument)`.

        `state` is what else the function is known to use. `quieten` waits for other threads that
        may draw random numbers.
        """
        generator = get_random_state()
        flat, state = Flat((argument, generator, generator._masks), self._node), state or Flat(None)
        if flat.host_bytes > MOST_COPIED_BYTES or state.host_bytes > MOST_CHECKED_BYTES:
            self.give_up("has a large NumPy array; move it to the device first")
        objects, returned = flat.objects | state.objects, list[_T]()

        def run(copies: list[_core.ndarray | None]) -> tuple[list[_core.ndarray], _Label]:
            passed = argument
            if any(copy is not None for copy in copies):
                arrays = [a if b is None else b for a, b in zip(flat.arrays, copies, strict=True)]
                passed = put_together(flat.form, flat.objects, arrays)[0]
            quieten()
            returned.append(self._call_and_watch(function, passed, objects.values()))
            result = Flat(returned[0], self._node)
            if result.host_bytes > MOST_COPIED_BYTES:
                _core.note_unrepeatable("returns a large NumPy array")
            return result.arrays, self._label(result.form, result.objects, keeps_objects=True)

        label = self._label((flat.form, state.form), objects, keeps_objects=False)
        arrays, label = self._core.call(run, flat.arrays + state.arrays, label, len(flat.arrays))
        return returned[0] if returned else put_together(label.form, label.objects, arrays)

    def warn_once(self, stacklevel: int) -> None:
        """Says why calls run eagerly, if they do."""
        if self._has_warned or not self.has_given_up:
            return
        self._has_warned = True
        message = f"{self._name} runs eagerly, since it {self.report().why_eager}"
        warnings.warn(message, PerformanceWarning, stacklevel=stacklevel + 1)

    def _label(self, form: Form, objects: dict[int, object], keeps_objects: bool) -> _Label:
        label = self._labels.get(form)
        if label is None or label.is_stale():
            label = self._labels[form] = _Label(form, objects, keeps_objects)
        return label

    def _call_and_watch(
        self, function: Callable[[Any], _T], argument: Any, objects: Iterable[Any]
    ) -> _T:
        before, states = Flat(argument, self._node), _states_of_host_generators(objects)
        result = function(argument)
        if not before.has_same_parts(Flat(argument, self._node)):
            _core.note_unrepeatable(
                "changes a list or dict that it is given; return the new arrays"
            )
        has_drawn = states != _states_of_host_generators(objects)
        if has_drawn and (self._has_seen_host_draws or threading.active_count() == 1):
            _core.note_unrepeatable("draws random numbers on the host; use clarray.random")
        elif has_drawn:
            self.check_soon()  # it may have been another thread
        self._has_seen_host_draws = has_drawn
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
