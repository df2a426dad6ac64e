"""One network in training on one library. Chainer takes one `cupy` in a process."""

import functools
import warnings
from dataclasses import replace

import clarray
from clarray._bench.libraries import CAPTURED, GRAPHS, Library, load_for_training
from clarray._bench.timing import Loop, wait_until_idle
from clarray._bench.training.kit import Kit
from clarray._bench.training.networks import Network
from clarray.chainer._compat import enable_chainer

_CHECKED_STEPS = 3
_FEWEST_STEPS_ON_GPU = 3  # in a round, so that the host can run ahead as it does in training
# Which ops share a launch depends on the clock, so clarray meets some groups only after many steps.
_QUIET_ROUNDS, _QUIET_ROUNDS_IF_FUSING, _MOST_WARM_ROUNDS = 2, 6, 30


def load_kit(library: Library, dtype: str) -> Kit:
    if library.name.startswith("torch"):
        from clarray._bench.training.torch_kit import GraphKit, TorchKit

        return (GraphKit if library.name == GRAPHS else TorchKit)(dtype)
    warnings.filterwarnings("ignore", "cuDNN is not enabled")  # CuPy 14 has no way to use it
    enable_chainer()
    if library.is_ours:
        clarray.alias_cupy()
    from clarray._bench.training.chainer_kit import CapturedKit, ChainerKit

    kit_class = CapturedKit if library.name == CAPTURED else ChainerKit
    return kit_class(dtype, device=-1 if library.name == "numpy" else 0)


class Trainer:
    def __init__(self, network: Network, library_name: str, dtype: str) -> None:
        self.library = load_for_training(library_name)
        self._network = network
        self._kit = load_kit(self.library, dtype)
        self._model = network.build(self._kit)
        step = self._kit.make_step(self._model, network.rule, network.rate)
        # A step changes the model, so none of it can be dropped, and it runs with no added flush.
        self._loop = Loop(
            replace(self.library, flush=lambda: None),
            functools.partial(step, *network.draw_batch(self._kit)),
        )
        self._losses: list[float] = []
        self._pool_bytes = 0

    def first_losses(self) -> list[float]:
        """Those of the first steps, which have no dropout."""
        while len(self._losses) < _CHECKED_STEPS:
            self._losses.append(float(self._loop.run()[1]))
            self._pool_bytes = max(self._pool_bytes, self._kit.pool_bytes())
        return self._losses

    def warm_up(self, seconds: float) -> int:
        """Trains until no kernel is compiled and the pool stops growing, or for a bounded time.

        Returns the number of steps for a round of about `seconds`.
        """
        self._model.dropout = self._network.dropout
        on_gpu = self.library.on_gpu
        steps = _FEWEST_STEPS_ON_GPU if on_gpu else 1
        wanted = _QUIET_ROUNDS_IF_FUSING if on_gpu and self.library.is_ours else _QUIET_ROUNDS
        self.time(self._kit.steps_to_settle)
        quiet = 0
        for _ in range(_MOST_WARM_ROUNDS):
            before = self.compile_count(), self._pool_bytes
            each = self.time(steps)
            quiet = quiet + 1 if (self.compile_count(), self._pool_bytes) == before else 0
            if quiet == wanted:
                break
        return max(steps, int(seconds / each))

    def compile_count(self) -> int:
        return self.library.compile_count() if self.library.compile_count else 0

    def time(self, steps: int) -> float:
        seconds = self._loop.run(steps)[0]
        self._pool_bytes = max(self._pool_bytes, self._kit.pool_bytes())
        if not self.library.on_gpu:
            wait_until_idle()  # spinning threads would take cores from the next library
        return seconds

    def memory(self) -> tuple[int, int]:
        """The most bytes in the pool, and in arrays."""
        return self._pool_bytes, self._kit.peak_array_bytes(self._loop.run)
