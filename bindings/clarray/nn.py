"""The primitives of neural networks, with their gradients, for any framework."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from clarray import _core

if _TYPE_CHECKING:
    from clarray._stubs.nn import *

globals().update({name: value for name, value in vars(_core.nn).items() if name[0] != "_"})
