"""Runs part of a test in one of the engine's fusion modes."""

from contextlib import contextmanager

import clarray


@contextmanager
def fusion(mode):
    previous = clarray.set_fusion(mode)
    try:
        yield
        clarray.flush()
    finally:
        clarray.set_fusion(previous)


def computed_together(calls):
    """Calls a dict's functions. A sum of the results joins their kernels, to spare compiles."""
    with fusion("always"):
        results = {name: call() for name, call in calls.items()}
        sum(results.values()).get()
    return {name: result.get() for name, result in results.items()}
