"""What a step of training does to the attributes of links, so that a replay can do the same."""

import weakref
from typing import Any

import chainer
import numpy

from clarray import _core
from clarray._trees import Flat, Node, put_together

# A longer attribute is data, such as a vocabulary, and would take too long to compare at each step.
_MOST_ITEMS = 256
_ABSENT = object()
# What every link has for Chainer's own use, and what a Classifier keeps only for its user.
_BOOKKEEPING = frozenset(vars(chainer.Chain()))
_RESULTS = _BOOKKEEPING | {"y", "loss", "accuracy"}

# The number of a place (see LinkState), a key or index in it, and the new value.
Change = tuple[int, Any, Any]


class _DroppedGraph(chainer.FunctionNode):  # type: ignore[misc]
    """Becomes the creator of variables whose graph is gone, so that no gradient quietly stops."""

    _source = chainer.Variable(numpy.zeros(()))

    def __init__(self, variables: list[Any]) -> None:
        self.inputs = (self._source.node,)
        self.outputs = tuple(weakref.ref(variable.node) for variable in variables)
        for variable in variables:
            variable.set_creator_node(self)

    def backward(self, indexes: Any, gradients: Any) -> Any:
        raise RuntimeError(
            "a gradient reaches into an earlier step, whose graph CapturedUpdater has not kept; "
            "call unchain_backward on the state, or use StandardUpdater"
        )


def _split(variable: Any) -> tuple[Any, Any]:
    has_graph = variable.creator_node is not None
    settings = type(variable), variable.name, variable.requires_grad, variable.layout, has_graph
    return settings, (variable.raw_array, variable._grad)


def _join(settings: Any, arrays: Any) -> Any:
    _, name, requires_grad, layout, has_graph = settings
    variable = chainer.Variable._init_unchecked(
        arrays[0], name=name, grad=arrays[1], requires_grad=requires_grad, layout=layout
    )
    if has_graph:
        _DroppedGraph([variable])
    return variable


VARIABLES = Node(chainer.Variable, _split, _join)
_ARRAYS_OF_VARIABLES = VARIABLES._replace(split=lambda variable: (None, variable.raw_array))


def _inputs_of(link: Any) -> dict[str, Any]:
    """The attributes that may decide what a step does."""
    others = _RESULTS if type(link) is chainer.links.Classifier else _BOOKKEEPING
    return {name: value for name, value in vars(link).items() if name not in others}


def _flatten_value(value: Any) -> Flat:
    return Flat(value, _ARRAYS_OF_VARIABLES, _MOST_ITEMS)


def _items_of(place: Any) -> dict[Any, Any]:
    return dict(place) if isinstance(place, dict) else dict(enumerate(place))


def _creators_in(flat: Flat) -> set[Any]:
    creators = (variable.creator_node for variable in flat.nodes)
    return {creator for creator in creators if not isinstance(creator, _DroppedGraph | None)}


class LinkState:
    """The links' attributes at the start of a step.

    Its *places* are the links' own dicts, and the lists and dicts within them. Changes are made in
    those very objects, since others may have them too.
    """

    def __init__(self, links: list[Any]) -> None:
        self.links = links
        self.flat = Flat(
            [_inputs_of(link) for link in links], VARIABLES, _MOST_ITEMS, least_depth=2
        )
        self.places: list[Any] = [*map(vars, links), *self.flat.mutables]

    def apply(self, changes: list[Change]) -> None:
        """The variables get one creator, since to unchain one of them often cuts them all loose."""
        variables = Flat(changes, VARIABLES).nodes
        _DroppedGraph([variable for variable in variables if variable.creator_node is not None])
        for place, key, value in changes:
            self.places[place][key] = value


class Snapshot:
    """Keeps enough of a LinkState, and of the batch's variables, to find or undo any change."""

    def __init__(self, state: LinkState, inputs: list[Any]) -> None:
        self._state = state
        self._items = [_items_of(place) for place in state.places]
        self._variables = [(v, v.raw_array, v._grad) for v in state.flat.nodes + inputs]
        self._old_creators = _creators_in(state.flat)
        self._attributes = [
            {name: _flatten_value(value) for name, value in _inputs_of(link).items()}
            for link in state.links
        ]

    def has_graphs(self) -> bool:
        """Whether a link now holds a part of a graph."""
        return bool(_creators_in(LinkState(self._state.links).flat))

    def is_reached_from(self, loss: Any) -> bool:
        """Whether the loss's graph runs on into one that a link had before the step."""
        waiting, seen = [loss.creator_node], {None}
        while waiting and self._old_creators:
            node = waiting.pop()
            if node in self._old_creators:
                return True
            if node not in seen:
                seen.add(node)
                waiting.extend(each.creator_node for each in node.inputs)
        return False

    def take_gradients(self) -> list[Any]:
        """Gives those of the variables, and puts the old ones back."""
        gradients = [variable._grad for variable, _, _ in self._variables]
        for variable, _, gradient in self._variables:
            variable._set_grad_without_check(gradient)
        return gradients

    def take_changes(self) -> list[Change]:
        """Gives the items that have new arrays, with no graph, and puts the old ones back.

        If anything else has changed, it stays so, and the step cannot be replayed.
        """
        changes = []
        for number, (place, old) in enumerate(zip(self._state.places, self._items, strict=True)):
            new = _items_of(place)
            if not isinstance(place, dict) and len(new) != len(old):
                continue
            for key, value in new.items():
                if value is not old.get(key, _ABSENT) and _can_repeat(old.get(key), value):
                    changes.append((number, key, value))
        flat = Flat([value for _, _, value in changes], VARIABLES, least_depth=1)
        known = {id(place) for place in self._state.places}
        if len({id(each) for each in flat.mutables} - known) < len(flat.mutables):
            _core.note_unrepeatable("stores one list or dict in two places")
            return []
        for number, key, _ in changes:
            self._put_back(number, key)
        self._note_other_changes()
        values = put_together(flat.form, flat.objects, flat.arrays)
        return [(*change[:2], value) for change, value in zip(changes, values, strict=True)]

    def undo(self) -> None:
        """For a step that has failed. What it made, such as lazy weights, may have no value."""
        for place, old in zip(self._state.places, self._items, strict=True):
            place.clear()
            place.update(old) if isinstance(place, dict) else place.extend(old.values())
        for variable, array, _ in self._variables:
            variable._data[0] = array
        self.take_gradients()

    def _put_back(self, number: int, key: Any) -> None:
        place, old = self._state.places[number], self._items[number]
        if key in old:
            place[key] = old[key]
        elif isinstance(place, dict):
            place.pop(key, None)

    def _note_other_changes(self) -> None:
        for link, before in zip(self._state.links, self._attributes, strict=True):
            after = _inputs_of(link)
            for name in sorted(before.keys() | after.keys()):
                flat = _flatten_value(after.get(name, _ABSENT))
                if name not in before or not flat.has_same_parts(before[name]):
                    _core.note_unrepeatable(f"changes {type(link).__name__}.{name}")


def _can_repeat(old: Any, new: Any) -> bool:
    """Whether a replay can store an equal of `new`. An equal of a parameter would not learn."""
    flat = _flatten_value(new)
    has_parameter = any(isinstance(variable, chainer.Parameter) for variable in flat.nodes)
    has_arrays = bool(flat.arrays or _flatten_value(old).arrays)
    return has_arrays and not flat.objects and not has_parameter
