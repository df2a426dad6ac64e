"""NumPy's helpers that are not in its main namespace."""

from clarray.lib import stride_tricks

__all__ = ["stride_tricks"]
