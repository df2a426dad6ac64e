"""Runs one of Chainer's examples in this process, and watches its steps from outside.

    probe.py LIBRARY {losses,times} STEPS RESULT SCRIPT [ARGS]

The trainer stops after STEPS, and the script then runs to its end. RESULT gets a list in JSON.
"""

import json
import os
import random
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy

import clarray
from clarray.chainer._compat import enable_chainer

library, measure, steps, result, *command = sys.argv[1:]
if library == "clarray":
    clarray.alias_cupy()
else:
    enable_chainer()

import chainer  # noqa: E402

cuda = chainer.backends.cuda
STEPS_IN_ROUND = 10
figures: list[Any] = []


def draw_on_the_host() -> None:
    """Gives the device NumPy's random numbers, so that both paths take the same steps."""

    def uploading(draw: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments, dtype="float64", **options: cuda.cupy.asarray(
            draw(*arguments, **options), dtype
        )

    for name in "normal", "rand", "randn", "standard_normal", "uniform":
        setattr(cuda.cupy.random, name, uploading(getattr(numpy.random, name)))

    dropout = chainer.functions.noise.dropout.Dropout

    def forward_gpu(node: Any, inputs: Any) -> Any:
        [x] = inputs
        node.forward_cpu([numpy.ones(x.shape, x.dtype)])
        node.mask = cuda.to_gpu(node.mask)
        return (x * node.mask,)

    dropout.forward_gpu = forward_gpu


def watch(trainer: Any) -> None:
    if measure == "losses":
        losses = {name: it for name, it in trainer.observation.items() if name.endswith("/loss")}
        figures.append([float(chainer.as_array(losses[name])) for name in sorted(losses)])
    elif trainer.updater.iteration % STEPS_IN_ROUND == 0:
        cuda.Device().synchronize()
        figures.append(time.perf_counter() / STEPS_IN_ROUND)


def run(trainer: Any, run_trainer: Callable[[Any], None] = chainer.training.Trainer.run) -> None:
    trainer.stop_trigger = chainer.training.get_trigger((int(steps), "iteration"))
    trainer.extend(watch, priority=chainer.training.PRIORITY_WRITER + 1)
    run_trainer(trainer)


chainer.training.Trainer.run = run
if measure == "losses" and library != "numpy":
    draw_on_the_host()
random.seed(0)
numpy.random.seed(0)
os.register_at_fork(after_in_child=lambda: random.seed(0))  # which crops the images
sys.argv = [*command, "--device", "-1" if library == "numpy" else "0"]
sys.path[0] = str(Path(command[0]).parent)
runpy.run_path(command[0], run_name="__main__")
Path(result).write_text(json.dumps(figures if measure == "losses" else list(numpy.diff(figures))))
