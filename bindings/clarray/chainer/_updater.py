"""Chainer's StandardUpdater, with its forward and backward passes captured."""

import contextlib
import functools
from typing import Any

import chainer

from clarray import _core
from clarray._capture import CaptureReport, Replayer
from clarray._trees import Flat
from clarray.chainer._feeder import Feeder
from clarray.chainer._link_state import VARIABLES, Change, LinkState, Snapshot

# Between two checks at new epochs, which may be a single step long.
_LEAST_STEPS = 16


def _call(function: Any, batch: Any) -> Any:
    if isinstance(batch, dict):
        return function(**batch)
    return function(*batch) if isinstance(batch, tuple) else function(batch)


def _links_of(model: Any, loss_function: Any) -> list[Any]:
    owner = getattr(loss_function, "__self__", loss_function)
    roots = [model, owner] if isinstance(owner, chainer.Link) and owner is not model else [model]
    return list({id(link): link for root in roots for link in root.links()}.values())


def _find_obstacle(optimizer: Any) -> str | None:
    if type(optimizer).__module__ == "chainermn.optimizers":  # these add only the exchange
        optimizer = optimizer.actual_optimizer
    if type(optimizer).update is not chainer.GradientMethod.update:
        return f"has an optimizer with its own update method, {type(optimizer).__name__}"
    if not getattr(optimizer, "_use_cleargrads", True):
        return "has an optimizer that does not clear the gradients"
    if optimizer._loss_scaling_is_dynamic:
        return "uses dynamic loss scaling; give a fixed loss_scale"
    return None


def _current_reporter() -> Any:
    return next(reversed(chainer.reporter._get_reporters()), None)


def _is_watched() -> bool:
    """Whether something wants to see this step's functions, links or graph."""
    hooks = chainer.get_function_hooks() or chainer._get_link_hooks()
    return bool(hooks or chainer.config.keep_graph_on_report or chainer.config.debug)


class CapturedUpdater(chainer.training.StandardUpdater):  # type: ignore[misc]
    """A `StandardUpdater` that records the forward and backward passes, and then replays them.

    It takes the same arguments, and its snapshots are the same. The optimizer and its hooks still
    run at every step. If the passes cannot be replayed they run eagerly, with a
    `PerformanceWarning` that says why. docs/capture.md lists what a recording cannot see.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._replayer = Replayer("CapturedUpdater's step", VARIABLES)
        self._feeder = Feeder()
        self._has_kept_graph = False
        self._last_check = 0

    functools.update_wrapper(__init__, chainer.training.StandardUpdater.__init__, assigned=())

    def report(self) -> CaptureReport:
        """Counts the recordings and replays so far, and describes the last plan."""
        return self._replayer.report()

    def update_core(self) -> None:
        optimizer, iterator = self.get_optimizer("main"), self.get_iterator("main")
        device = optimizer.target.device
        if reason := _find_obstacle(optimizer):
            self._replayer.give_up(reason)
        if device.xp.__name__ != "clarray" or self._replayer.has_given_up or _is_watched():
            super().update_core()
        else:
            with chainer.using_device(device):
                batch = self._feeder.convert(self.converter, iterator.next(), self.input_device)
                self._find_gradients(optimizer, batch)
            optimizer.update()
            if self.auto_new_epoch and iterator.is_new_epoch:
                optimizer.new_epoch(auto=True)
        self._check_at_a_new_epoch(iterator)
        self._replayer.warn_once(stacklevel=3)

    def _check_at_a_new_epoch(self, iterator: Any) -> None:
        """Most schedules act then."""
        if iterator.is_new_epoch and abs(self.iteration - self._last_check) >= _LEAST_STEPS:
            self._last_check = self.iteration
            self._replayer.check_soon()

    def _find_gradients(self, optimizer: Any, batch: Any) -> None:
        model, loss_scale = optimizer.target, optimizer._loss_scale
        loss_function, reporter = self.loss_func or model, _current_reporter()
        model.cleargrads()  # now, so that the old and the new are never in memory together
        state, snapshots = LinkState(_links_of(model, loss_function)), []

        def run(arguments: tuple[Any, ...]) -> Any:
            snapshots.append(Snapshot(state, Flat(arguments[0], VARIABLES).nodes))
            return self._run_passes(optimizer, arguments[0], snapshots[0])

        settings = vars(chainer.global_config), vars(chainer.config._local)
        arguments = batch, loss_function, loss_scale, reporter, settings
        try:
            gradients, changes, reported = self._replayer.call(
                run, arguments, state.flat, self._wait_for_prefetch
            )
        except BaseException:
            for snapshot in snapshots:
                snapshot.undo()
            raise
        variables = state.flat.nodes + Flat(batch, VARIABLES).nodes
        for variable, gradient in zip(variables, gradients, strict=True):
            if gradient is not None:
                variable._set_grad_without_check(gradient)
                variable._loss_scale = loss_scale
        state.apply(changes)
        if reporter:
            reporter.observation.update(reported)

    def _wait_for_prefetch(self) -> None:
        """A data set's augmentation would pass for the step's own use of `numpy.random`."""
        iterator = self.get_iterator("main")
        if isinstance(iterator, chainer.iterators.MultithreadIterator) and iterator._next:
            iterator._next.wait()

    def _run_passes(
        self, optimizer: Any, batch: Any, snapshot: Snapshot
    ) -> tuple[list[Any], list[Change], dict[str, Any]]:
        """Gives the gradients, the links' new attributes, and what was reported."""
        reporter, reported = _current_reporter(), dict[str, Any]()
        with reporter.scope(reported) if reporter else contextlib.nullcontext():
            loss = _call(self.loss_func or optimizer.target, batch)
            keeps_graph = self._must_keep_graph(snapshot, loss)
            optimizer.target.cleargrads()
            loss.backward(loss_scale=optimizer._loss_scale)
        changes = [] if keeps_graph else snapshot.take_changes()
        return snapshot.take_gradients(), changes, reported

    def _must_keep_graph(self, snapshot: Snapshot, loss: Any) -> bool:
        """A graph that a link holds stays once, to see whether the next step has a use for it."""
        if snapshot.is_reached_from(loss):
            self._replayer.give_up("backpropagates into earlier steps; unchain the state")
        elif self._has_kept_graph or not snapshot.has_graphs():
            return False
        self._has_kept_graph = True
        _core.interrupt_recording("leaves a part of its graph in a link")
        return True
