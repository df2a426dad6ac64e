"""CuPy's helpers for tests that compare a device with NumPy."""

import sys as _sys

from clarray import _missing
from clarray.testing._assertions import *
from clarray.testing._comparisons import *
from clarray.testing._loops import *
from clarray.testing._parameters import *
from clarray.testing._random import *
from clarray.testing._requirements import *
from clarray.testing._samples import *

_missing.explain_in(_sys.modules[__name__])
