"""Special functions."""

from clarray import _core

erf = _core.ufuncs["erf"]
erfc = _core.ufuncs["erfc"]
