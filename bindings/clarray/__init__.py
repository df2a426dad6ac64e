"""NumPy-like arrays on any OpenCL device, with CuPy's names and behaviour."""

import builtins as _builtins
import importlib as _importlib
from typing import TYPE_CHECKING as _TYPE_CHECKING

from clarray import (
    _core,
    _methods,
    _missing,
    _ufuncs,
    chainer,
    cuda,
    cudnn,
    exceptions,
    fft,
    lib,
    linalg,
    nn,
    opencl,
    polynomial,
    random,
)
from clarray import cupyx as _cupyx
from clarray._alias import alias_cupy
from clarray._array_api import VERSIONS as _ARRAY_API_VERSIONS
from clarray._array_api import NamespaceInfo as __array_namespace_info__
from clarray._capture import capture
from clarray._core import (
    CompileError,
    DeviceError,
    OutOfMemoryError,
    __version__,
    all,
    any,
    argmax,
    argmin,
    argpartition,
    argsort,
    argwhere,
    bincount,
    broadcast_arrays,
    broadcast_to,
    clip,
    concatenate,
    cumprod,
    cumsum,
    diagonal,
    dot,
    einsum,
    expand_dims,
    fill_diagonal,
    flatnonzero,
    flip,
    flush,
    map_to_host,
    max,
    mean,
    median,
    min,
    moveaxis,
    nanargmax,
    nanargmin,
    nanmax,
    nanmean,
    nanmedian,
    nanmin,
    nanprod,
    nanstd,
    nansum,
    nanvar,
    ndarray,
    nonzero,
    partition,
    prod,
    ptp,
    ravel,
    repeat,
    reshape,
    result_type,
    roll,
    rollaxis,
    searchsorted,
    set_fusion,
    sort,
    squeeze,
    stack,
    std,
    sum,
    swapaxes,
    take_along_axis,
    tensordot,
    tile,
    transpose,
    tri,
    ufunc,
    var,
    where,
)
from clarray._from_numpy import *
from clarray._kernels import ElementwiseKernel, ReductionKernel, fuse
from clarray._profile import profile
from clarray._raw import RawKernel, RawModule
from clarray._routines.assignment import *
from clarray._routines.averages import *
from clarray._routines.bits import *
from clarray._routines.comparison import *
from clarray._routines.complex_parts import *
from clarray._routines.conversion import *
from clarray._routines.counting import *
from clarray._routines.creation import *
from clarray._routines.differences import *
from clarray._routines.dlpack import *
from clarray._routines.dtypes import *
from clarray._routines.editing import *
from clarray._routines.files import *
from clarray._routines.functional import *
from clarray._routines.joining import *
from clarray._routines.manipulation import *
from clarray._routines.memory_ranges import *
from clarray._routines.padding import *
from clarray._routines.polynomials import *
from clarray._routines.positions import *
from clarray._routines.printing import *
from clarray._routines.products import *
from clarray._routines.quantiles import *
from clarray._routines.ranges import *
from clarray._routines.rounding import *
from clarray._routines.selection import *
from clarray._routines.sets import *
from clarray._routines.signals import *
from clarray._routines.sorting import *
from clarray._routines.totals import *
from clarray._routines.windows import *
from clarray._util import clear_memo, memoize
from clarray.cuda.memory import get_default_memory_pool, get_default_pinned_memory_pool
from clarray.cupyx.scipy import special as _special
from clarray.exceptions import *

globals().update(_ufuncs.PUBLIC)
amax = max
amin = min
round = around

__array_api_version__ = _ARRAY_API_VERSIONS[-1]

_methods.attach()


def is_available() -> _builtins.bool:
    """Whether there is an OpenCL device to run on."""
    return cuda.is_available()


def show_config() -> None:
    """Prints clarray's version, and the current device and its driver."""
    print(_cupyx.get_runtime_info())


_missing.explain_in(cuda, cuda.runtime, fft, lib, linalg, random, _cupyx, _cupyx.scipy, _special)

if _TYPE_CHECKING:
    from clarray import testing
    from clarray._stubs.ufuncs import *
else:

    def __getattr__(name: str) -> object:
        if name != "testing":
            _missing.refuse(__name__, name)
        return _importlib.import_module("clarray.testing")  # late, since it loads unittest
