"""The primitives of neural networks, with their gradients, for any framework."""

from clarray import _core

__all__ = sorted(name for name in vars(_core.nn) if not name.startswith("_"))
globals().update({name: getattr(_core.nn, name) for name in __all__})
