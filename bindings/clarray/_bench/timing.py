"""The clock. A round is a loop of calls, and ends when the device has finished."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from clarray._bench.libraries import Library

_ROUNDS = 7
_ROUNDS_IF_SLOW = 3
_KEPT_CALLS = 1000
# clarray compiles a fused kernel when it meets a group of ops for the second time.
_FEWEST_WARM_ROUNDS, _QUIET_ROUNDS, _MOST_WARM_ROUNDS = 4, 2, 50
# Long enough for a clock that counts processor time in ticks.
_IDLE_SECONDS, _MOST_IDLE_TRIES = 0.02, 25


@dataclass
class Loop:
    """Calls a function so that none of its work can be dropped.

    By default each call is followed by a flush while its result is held, so calls are not fused
    with each other, and the next result replaces it. With `kept`, all results stay in a list.
    """

    library: Library
    call: Callable[[], Any]
    kept: bool = False

    def run(self, calls: int = 1) -> tuple[float, Any]:
        """Seconds for each call, and the last result. A kept loop has a fixed length."""
        call, flush, wait = self.call, self.library.flush, self.library.wait
        with self.library.scope():
            wait()
            start = time.perf_counter()
            if self.kept:
                calls, results = _KEPT_CALLS, []
                for _ in range(calls):
                    results.append(call())
                result = results[-1]
            else:
                for _ in range(calls):
                    result = call()
                    flush()
            wait()
            return (time.perf_counter() - start) / calls, result

    def warm_up(self, slow: float = math.inf) -> None:
        """Runs until nothing more is compiled. One quiet call of over `slow` seconds shows that."""
        count = self.library.compile_count
        if count is None:
            self.run()
            return
        quiet = 0
        for rounds in range(1, _MOST_WARM_ROUNDS + 1):
            before = count()
            seconds = self.run()[0]
            quiet = quiet + 1 if count() == before else 0
            if quiet and rounds > 1 and seconds > slow:
                return
            if rounds >= _FEWEST_WARM_ROUNDS and quiet >= _QUIET_ROUNDS:
                return
        raise RuntimeError(f"it still compiles kernels after {_MOST_WARM_ROUNDS} rounds")

    def plan(self, seconds: float) -> list[int]:
        """The number of calls in each round, for about `seconds` in all."""
        each = self.run()[0]
        if self.kept:
            return [_KEPT_CALLS] * max(_ROUNDS, int(seconds / each / _KEPT_CALLS))
        if each * _ROUNDS > seconds:
            return [1] * max(_ROUNDS_IF_SLOW, int(seconds / each))
        # The wait inflates a lone call's time, so estimate again from a longer round.
        each = self.run(int(seconds / _ROUNDS / each) + 1)[0]
        return [max(1, round(seconds / _ROUNDS / each))] * _ROUNDS


def wait_until_idle() -> None:
    """Returns when no thread of this process uses a core, or after half a second."""
    for _ in range(_MOST_IDLE_TRIES):
        before = time.process_time()
        time.sleep(_IDLE_SECONDS)
        if time.process_time() - before < _IDLE_SECONDS / 10:
            return


def time_in_turn(
    loops: list[Loop], seconds: float, uses_blas: bool = False
) -> dict[str, list[float]]:
    """Seconds for a call in each round, by library. They take turns, so drift hits all alike.

    A BLAS's threads spin after a call, and would take cores from the next library. With
    `uses_blas`, a turn that follows one on the processor waits for them to sleep.
    """
    plans = [loop.plan(seconds) for loop in loops]
    turns = sorted(
        ((turn + 0.5) / len(plan), index, calls)
        for index, plan in enumerate(plans)
        for turn, calls in enumerate(plan)
    )
    rounds: dict[str, list[float]] = {loop.library.name: [] for loop in loops}
    previous = None
    for _, index, calls in turns:
        loop = loops[index]
        if uses_blas and previous is not loop and not (previous and previous.library.on_gpu):
            wait_until_idle()
        if uses_blas and calls > 1:
            loop.run()  # wakes its own threads, which a short round would feel
        rounds[loop.library.name].append(loop.run(calls)[0])
        previous = loop
    return rounds
