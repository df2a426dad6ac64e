"""Takes nested Python values apart into device arrays and a form, and puts them together again."""

import collections
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy

from clarray._core import ndarray

# A NumPy array counts by value up to the first size, and by identity and checksum up to the second.
MOST_COPIED_BYTES, MOST_CHECKED_BYTES = 64 << 10, 4 << 20
_PLAIN = frozenset({type(None), bool, int, str, bytes, range, type(Ellipsis)})
_CONTAINERS = frozenset({tuple, list, dict, collections.OrderedDict})
_OTHER_CONTAINERS = dict, list, set, collections.deque
_ARRAY = ("array",)

Form = tuple[Any, ...]


class Node(NamedTuple):
    """A class whose instances wrap one value."""

    kind: type
    split: Callable[[Any], tuple[Hashable, Any]]  # gives its settings and the value
    join: Callable[[Any, Any], Any]


class Flat:
    """Two values have equal forms if they differ only in their device arrays.

    Numbers and text count by value. Other objects count by identity, and so do containers of more
    than `most_items` items that lie within `least_depth` others or more.
    """

    def __init__(
        self,
        value: object,
        node: Node | None = None,
        most_items: float = numpy.inf,
        least_depth: int = 0,
    ) -> None:
        self.arrays: list[ndarray] = []
        self.objects: dict[int, object] = {}  # those that count by identity
        self.nodes: list[Any] = []
        self.mutables: list[Any] = []  # the lists and dicts within `least_depth` others or more
        self.host_bytes = 0  # of the largest NumPy array
        self._node, self._most_items, self._least_depth = node, most_items, least_depth
        self._open: set[int] = set()
        self.form = self._take_apart(value)

    def has_same_parts(self, other: "Flat") -> bool:
        return self.form == other.form and all(
            a is b for a, b in zip(self.arrays, other.arrays, strict=True)
        )

    def _take_apart(self, value: Any) -> Form:
        kind = type(value)
        if kind in _PLAIN:
            return "plain", kind, value
        if kind is ndarray:
            self.arrays.append(value)
            return _ARRAY
        if kind is float or kind is complex:
            return "plain", repr(value), value if value == value else _NAN[kind]
        if (
            kind in _CONTAINERS
            or isinstance(value, _OTHER_CONTAINERS)
            or (isinstance(value, tuple) and hasattr(kind, "_make"))
        ):
            return self._take_container_apart(value)
        if self._node and isinstance(value, self._node.kind):
            self.nodes.append(value)
            settings, inner = self._node.split(value)
            return "node", self._node.join, settings, self._take_apart(inner)
        if (kind is numpy.ndarray or isinstance(value, numpy.generic)) and value.dtype != object:
            self.host_bytes = max(self.host_bytes, value.nbytes)
            if value.nbytes <= MOST_COPIED_BYTES:
                return "host", kind, value.dtype, value.shape, value.tobytes()
            if value.nbytes <= MOST_CHECKED_BYTES:
                return *self._keep(value), value.shape, zlib.crc32(value.tobytes())
        return self._keep(value)

    def _take_container_apart(self, value: Any) -> Form:
        is_inner = len(self._open) >= self._least_depth
        if (is_inner and len(value) > self._most_items) or id(value) in self._open:
            return *self._keep(value), len(value)
        self._open.add(id(value))
        kind, take = type(value), self._take_each_apart
        form: Form
        if isinstance(value, tuple):
            form = "sequence", kind, take(value)
        elif kind not in _CONTAINERS:
            form = self._watch(value)
        else:
            self.mutables += [value] * is_inner
            is_list = kind is list
            form = (
                ("sequence", kind, take(value))
                if is_list
                else ("dict", kind, take(value), take(value.values()))
            )
        self._open.remove(id(value))
        return form

    def _watch(self, container: Any) -> Form:
        """It cannot be made again, so it counts by identity, and so do its arrays."""
        count = len(self.arrays)
        items = self._take_each_apart(
            container.items() if isinstance(container, dict) else container
        )
        arrays = tuple(map(self._keep, self.arrays[count:]))
        del self.arrays[count:]
        return *self._keep(container), items, arrays

    def _take_each_apart(self, values: Iterable[Any]) -> tuple[Form, ...]:
        """Most are plain, and this runs at every step."""
        take = self._take_apart
        return tuple([("plain", type(v), v) if type(v) in _PLAIN else take(v) for v in values])

    def _keep(self, value: object) -> Form:
        self.objects[id(value)] = value
        return "object", id(value)


_NAN = {float: float("nan"), complex: complex("nan")}  # a tuple finds an object equal to itself


def put_together(form: Form, objects: dict[int, object], arrays: Sequence[ndarray]) -> Any:
    """The value of this form that has these arrays."""
    return _put_together(form, objects, iter(arrays))


def _put_together(form: Form, objects: dict[int, object], arrays: Iterator[ndarray]) -> Any:
    match form:
        case ("array",):
            return next(arrays)
        case ("plain", _, value):
            return value
        case ("dict", kind, keys, values):
            return kind(
                (_put_together(key, objects, arrays), _put_together(value, objects, arrays))
                for key, value in zip(keys, values, strict=True)
            )
        case ("sequence", kind, parts):
            items = [_put_together(part, objects, arrays) for part in parts]
            return kind._make(items) if hasattr(kind, "_make") else kind(items)
        case ("node", join, settings, inner):
            return join(settings, _put_together(inner, objects, arrays))
        case ("host", kind, dtype, shape, data):
            array = numpy.ndarray(shape, dtype, bytearray(data))
            return array if kind is numpy.ndarray else array[()]
        case _:
            return objects[form[1]]
