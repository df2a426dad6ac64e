"""NumPy's array assertions, for device arrays too."""

from typing import Any

import numpy

from clarray._exchange import asnumpy
from clarray.testing import _random as _random


def assert_allclose(actual: Any, desired: Any, *args: Any, **kwargs: Any) -> None:
    numpy.testing.assert_allclose(asnumpy(actual), asnumpy(desired), *args, **kwargs)


def assert_array_equal(x: Any, y: Any, *args: Any, **kwargs: Any) -> None:
    numpy.testing.assert_array_equal(asnumpy(x), asnumpy(y), *args, **kwargs)
