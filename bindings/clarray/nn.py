"""The primitives of neural networks, with their gradients, for any framework."""

from clarray import _core

globals().update({name: value for name, value in vars(_core.nn).items() if name[0] != "_"})
