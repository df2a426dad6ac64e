"""One network in training on one library. Chainer takes one `cupy` in a process."""

import functools
from dataclasses import replace

import clarray
from clarray._bench.libraries import LOADERS, Library
from clarray._bench.timing import Loop, wait_until_idle
from clarray._bench.training.kit import Kit
from clarray._bench.training.networks import Network
from clarray.chainer._compat import enable_chainer

_CHECKED_STEPS = 3


def load_kit(library: Library, dtype: str) -> Kit:
    if library.name == "torch":
        from clarray._bench.training.torch_kit import TorchKit

        return TorchKit(dtype)
    enable_chainer()
    if library.is_ours:
        clarray.alias_cupy()
    from clarray._bench.training.chainer_kit import ChainerKit

    return ChainerKit(dtype, device=-1 if library.name == "numpy" else 0)


class Trainer:
    def __init__(self, network: Network, library_name: str, dtype: str) -> None:
        self.library = LOADERS[library_name]()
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
        return self._losses

    def warm_up(self) -> float:
        """Returns the seconds of a step."""
        self._model.dropout = self._network.dropout
        self._loop.warm_up()
        return self.time(1)

    def time(self, steps: int) -> float:
        seconds = self._loop.run(steps)[0]
        self._pool_bytes = max(self._pool_bytes, self._kit.pool_bytes())
        if not self.library.on_gpu:
            wait_until_idle()  # spinning threads would take cores from the next library
        return seconds

    def memory(self) -> tuple[int, int]:
        """The most bytes in the pool, and in arrays."""
        return self._pool_bytes, self._kit.peak_array_bytes(self._loop.run)
