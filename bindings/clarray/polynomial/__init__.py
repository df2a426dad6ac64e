"""Power series, whose coefficients run from the constant up, as in `numpy.polynomial`."""

from clarray.polynomial import polynomial, polyutils

__all__ = ["polynomial", "polyutils"]
