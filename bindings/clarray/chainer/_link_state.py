"""What a step of training does to the attributes of links, so that a replay can do the same."""

import copy
import weakref
from collections.abc import Hashable, Iterator
from typing import Any

import chainer
import numpy

from clarray import _core
from clarray._trees import Flat, Node

# A longer attribute is data, such as a vocabulary, and would take too long to compare at each step.
_MOST_ITEMS = 256
_ABSENT = object()
# What every link has for Chainer's own use, and what a Classifier keeps only for its user.
_BOOKKEEPING = frozenset(vars(chainer.Chain()))
_RESULTS = _BOOKKEEPING | {"y", "loss", "accuracy"}

# A link's number, an attribute's name, and its new value.
Change = tuple[int, str, Any]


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


def _split(variable: Any) -> tuple[Hashable, Any]:
    has_graph = variable.creator_node is not None
    return (variable.name, variable.requires_grad, variable.layout, has_graph), variable.raw_array


def _join(settings: Any, array: Any) -> Any:
    name, requires_grad, layout, has_graph = settings
    variable = chainer.Variable._init_unchecked(
        array, name=name, requires_grad=requires_grad, layout=layout
    )
    if has_graph:
        _DroppedGraph([variable])
    return variable


VARIABLES = Node(chainer.Variable, _split, _join)


def _inputs_of(link: Any) -> dict[str, Any]:
    """The attributes that may decide what a step does."""
    others = _RESULTS if type(link) is chainer.links.Classifier else _BOOKKEEPING
    return {name: value for name, value in vars(link).items() if name not in others}


def flatten(links: list[Any]) -> Flat:
    return Flat([_inputs_of(link) for link in links], VARIABLES, _MOST_ITEMS, least_depth=2)


def _variables_in(values: list[Any]) -> list[Any]:
    found: list[Any] = []

    def note(variable: Any) -> tuple[Hashable, Any]:
        found.append(variable)
        return None, None

    Flat(values, VARIABLES._replace(split=note), _MOST_ITEMS, least_depth=1)
    return found


class LinkState:
    """The attributes before a step, to compare with those after it."""

    def __init__(self, links: list[Any]) -> None:
        self._links = links
        self._before = [
            {
                name: (
                    value,
                    copy.copy(value) if type(value) in (list, dict) else value,
                    Flat(value, VARIABLES, _MOST_ITEMS),
                )
                for name, value in vars(link).items()
            }
            for link in links
        ]
        self._old_creators = {variable.creator_node for variable in self._with_graphs()}

    def _with_graphs(self) -> Iterator[Any]:
        for link in self._links:
            for value in _inputs_of(link).values():
                for variable in _variables_in([value]):
                    if not isinstance(variable.creator_node, _DroppedGraph | None):
                        yield variable

    def has_graphs(self) -> bool:
        return any(True for _ in self._with_graphs())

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

    def take_changes(self) -> list[Change]:
        """Gives the attributes that have new arrays, and puts their old values back.

        If anything else has changed, the step cannot be replayed.
        """
        changes = []
        for number, (link, before) in enumerate(zip(self._links, self._before, strict=True)):
            attributes = vars(link)
            for name in sorted(before.keys() | attributes.keys()):
                old, old_copy, old_flat = before.get(name, (_ABSENT, _ABSENT, Flat(_ABSENT)))
                new = attributes.get(name, _ABSENT)
                flat = Flat(new, VARIABLES, _MOST_ITEMS)
                if flat.has_same_parts(old_flat):
                    continue
                is_plain = not flat.arrays and not old_flat.arrays
                is_same_object = new is old and old_copy is old
                if is_plain or is_same_object or flat.objects or isinstance(new, chainer.Parameter):
                    _core.note_unrepeatable(f"changes {type(link).__name__}.{name}")
                    continue
                changes.append((number, name, new))
                attributes[name] = old_copy
                if old is _ABSENT:
                    del attributes[name]
                for variable in _variables_in([old_copy]):
                    if not isinstance(variable, chainer.Parameter):
                        variable.cleargrad()  # an eager step would have dropped it by now
        return changes


def apply(links: list[Any], changes: list[Change]) -> None:
    """The variables get one creator, since to unchain one of them often cuts them all loose."""
    variables = _variables_in([value for _, _, value in changes])
    _DroppedGraph([variable for variable in variables if variable.creator_node is not None])
    for number, name, value in changes:
        vars(links[number])[name] = value
