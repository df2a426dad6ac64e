from clarray.lib import stride_tricks

__all__ = ["stride_tricks"]
