"""NumPy-like arrays on any OpenCL device, with CuPy's names and behaviour."""

from typing import Any as _Any

from numpy import (
    bool_,
    broadcast_shapes,
    double,
    dtype,
    e,
    finfo,
    float16,
    float32,
    float64,
    floating,
    generic,
    half,
    iinfo,
    inf,
    int8,
    int16,
    int32,
    int64,
    int_,
    intc,
    integer,
    intp,
    isscalar,
    issubdtype,
    nan,
    ndim,
    newaxis,
    number,
    pi,
    promote_types,
    shape,
    signedinteger,
    single,
    size,
    uint8,
    uint16,
    uint32,
    uint64,
    unsignedinteger,
)

from clarray import _core, _methods, cuda, cudnn, lib, nn, random, testing
from clarray._alias import alias_cupy
from clarray._core import (
    CompileError,
    DeviceError,
    OutOfMemoryError,
    __version__,
    all,
    any,
    argmax,
    argmin,
    broadcast_arrays,
    broadcast_to,
    clip,
    concatenate,
    copyto,
    diagonal,
    dot,
    expand_dims,
    flip,
    flush,
    map_to_host,
    matmul,
    max,
    mean,
    min,
    moveaxis,
    ndarray,
    prod,
    ravel,
    repeat,
    reshape,
    result_type,
    rollaxis,
    set_fusion,
    squeeze,
    stack,
    std,
    sum,
    swapaxes,
    take,
    tensordot,
    tile,
    transpose,
    ufunc,
    var,
    where,
)
from clarray._creation import (
    arange,
    empty,
    empty_like,
    eye,
    full,
    full_like,
    identity,
    linspace,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from clarray._exchange import (
    array,
    asanyarray,
    asarray,
    ascontiguousarray,
    asfortranarray,
    asnumpy,
    copy,
    get_array_module,
)
from clarray._kernels import ElementwiseKernel, ReductionKernel, fuse
from clarray._profile import profile
from clarray._routines import (
    allclose,
    array_equal,
    atleast_1d,
    atleast_2d,
    atleast_3d,
    can_cast,
    count_nonzero,
    divmod,
    dstack,
    fliplr,
    flipud,
    hstack,
    isclose,
    meshgrid,
    outer,
    pad,
    split,
    vdot,
    vstack,
)
from clarray._util import clear_memo, memoize
from clarray.cuda.memory import get_default_memory_pool, get_default_pinned_memory_pool

_UFUNC_ALIASES = {
    "abs": "absolute",
    "bitwise_not": "invert",
    "conj": "conjugate",
    "deg2rad": "radians",
    "fix": "trunc",
    "mod": "remainder",
    "pow": "power",
    "rad2deg": "degrees",
    "true_divide": "divide",
}
# `clip` wraps the first, and CuPy keeps the rest in cupyx.
_UFUNCS_ELSEWHERE = {"clip_between", "erf", "erfc", "rsqrt"}

globals().update({name: _core.ufuncs[name] for name in _core.ufuncs.keys() - _UFUNCS_ELSEWHERE})
globals().update({alias: _core.ufuncs[name] for alias, name in _UFUNC_ALIASES.items()})
amax = max
amin = min

_methods.attach()


def __getattr__(name: str) -> _Any:
    raise AttributeError(f"clarray has no {name!r}; docs/cupy.md lists what it has")
