"""Chainer's StandardUpdater, with its forward and backward passes captured."""

import contextlib
import functools
from typing import Any

import chainer

from clarray import _core
from clarray._capture import CaptureReport, Replayer
from clarray._trees import Flat, put_together
from clarray.chainer import _link_state
from clarray.chainer._feeder import Feeder


def _call(function: Any, batch: Any) -> Any:
    if isinstance(batch, dict):
        return function(**batch)
    return function(*batch) if isinstance(batch, tuple) else function(batch)


def _find_obstacle(optimizer: Any) -> str | None:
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
        self._replayer = Replayer("CapturedUpdater's step", _link_state.VARIABLES)
        self._feeder = Feeder()
        self._has_kept_graph = False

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
        if iterator.is_new_epoch:
            self._replayer.check_soon()  # most schedules act now
        self._replayer.warn_once(stacklevel=3)

    def _find_gradients(self, optimizer: Any, batch: Any) -> None:
        model, loss_scale = optimizer.target, optimizer._loss_scale
        loss_function = self.loss_func or model
        links, parameters = list(model.links()), list(model.params())
        owner = getattr(loss_function, "__self__", loss_function)
        if isinstance(owner, chainer.Link) and owner is not model:
            links = list({id(link): link for link in (*links, *owner.links())}.values())
        reporter = _current_reporter()
        settings = vars(chainer.global_config), vars(chainer.config._local)
        model.cleargrads()  # now, so that the old and the new are never in memory together

        def run(arguments: tuple[Any, ...]) -> Any:
            return self._run_passes(loss_function, arguments[0], loss_scale, links, parameters)

        arguments = batch, loss_function, loss_scale, reporter, settings
        gradients, changes, reported = self._replayer.call(
            run, arguments, _link_state.flatten(links)
        )
        for parameter, gradient in zip(parameters, gradients, strict=True):
            if gradient is not None:
                parameter._set_grad_without_check(gradient)
                parameter._loss_scale = loss_scale
        _link_state.apply(links, changes)
        if reporter:
            reporter.observation.update(reported)

    def _run_passes(
        self, function: Any, batch: Any, loss_scale: Any, links: list[Any], parameters: list[Any]
    ) -> tuple[list[Any], list[_link_state.Change], dict[str, Any]]:
        """Gives the gradients, the links' new attributes, and what was reported."""
        state, reported = _link_state.LinkState(links), dict[str, Any]()
        reporter = _current_reporter()
        with reporter.scope(reported) if reporter else contextlib.nullcontext():
            loss = _call(function, batch)
            keeps_graph = self._must_keep_graph(state, loss)
            for parameter in parameters:
                parameter.cleargrad()
            loss.backward(loss_scale=loss_scale)
        # Without their graphs, so that no activation outlives the step.
        flat = Flat([] if keeps_graph else state.take_changes(), _link_state.VARIABLES)
        changes = put_together(flat.form, flat.objects, flat.arrays)
        return [parameter._grad for parameter in parameters], changes, reported

    def _must_keep_graph(self, state: _link_state.LinkState, loss: Any) -> bool:
        """A graph that a link holds stays once, to see whether the next step has a use for it."""
        if state.is_reached_from(loss):
            self._replayer.give_up("backpropagates into earlier steps; unchain the state")
        elif self._has_kept_graph or not state.has_graphs():
            return False
        self._has_kept_graph = True
        _core.interrupt_recording("leaves a part of its graph in a link")
        return True
