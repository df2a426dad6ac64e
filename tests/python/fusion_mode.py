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
