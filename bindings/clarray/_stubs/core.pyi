"""Written by `make describe`."""

import collections.abc
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike, NDArray

import clarray._array_api
import clarray._array_function
import clarray._methods
import clarray._routines.assignment
import clarray._routines.bits
import clarray._routines.complex_parts
import clarray._routines.conversion
import clarray._routines.dlpack
import clarray._routines.files
import clarray._routines.products
import clarray._routines.rounding
import clarray._routines.selection
import clarray._ufuncs
from clarray._core import Dtype, Number, Operand, Shape, ndarray

class ArrayMethods:
    "An n-dimensional array in the memory of an OpenCL device."
    def __abs__(self) -> ndarray: ...
    def __add__(self, other: Operand, /) -> ndarray: ...
    def __and__(self, other: Operand, /) -> ndarray: ...
    __array__ = clarray._methods._refuse_conversion
    __array_finalize__ = clarray._methods._finalize
    __array_function__ = clarray._array_function.array_function
    __array_namespace__ = clarray._array_api.array_namespace
    __array_priority__: Any
    __array_ufunc__: Any
    __bool__ = clarray._methods._bool
    __bytes__ = clarray._methods._tobytes
    __class_getitem__: Any
    __complex__: Any
    __contains__: Any
    __copy__: Any
    __deepcopy__ = clarray._methods._deepcopy
    __dlpack__ = clarray._routines.dlpack.export
    __dlpack_device__ = clarray._routines.dlpack.dlpack_device
    __float__: Any
    def __floordiv__(self, other: Operand, /) -> ndarray: ...
    def __ge__(self, other: Operand, /) -> ndarray: ...
    def __gt__(self, other: Operand, /) -> ndarray: ...
    def __iadd__(self, other: Operand, /) -> ndarray: ...
    def __iand__(self, other: Operand, /) -> ndarray: ...
    def __ifloordiv__(self, other: Operand, /) -> ndarray: ...
    def __ilshift__(self, other: Operand, /) -> ndarray: ...
    def __imatmul__(self, other: Operand, /) -> ndarray: ...
    def __imod__(self, other: Operand, /) -> ndarray: ...
    def __imul__(self, other: Operand, /) -> ndarray: ...
    __index__ = clarray._methods._index
    __int__: Any
    def __invert__(self) -> ndarray: ...
    def __ior__(self, other: Operand, /) -> ndarray: ...
    def __ipow__(self, other: Operand, /) -> ndarray: ...
    def __irshift__(self, other: Operand, /) -> ndarray: ...
    def __isub__(self, other: Operand, /) -> ndarray: ...
    def __itruediv__(self, other: Operand, /) -> ndarray: ...
    def __ixor__(self, other: Operand, /) -> ndarray: ...
    def __le__(self, other: Operand, /) -> ndarray: ...
    def __lshift__(self, other: Operand, /) -> ndarray: ...
    def __lt__(self, other: Operand, /) -> ndarray: ...
    def __matmul__(self, other: Operand, /) -> ndarray: ...
    def __mod__(self, other: Operand, /) -> ndarray: ...
    def __mul__(self, other: Operand, /) -> ndarray: ...
    def __neg__(self) -> ndarray: ...
    def __or__(self, other: Operand, /) -> ndarray: ...
    def __pos__(self) -> ndarray: ...
    def __pow__(self, other: Operand, /) -> ndarray: ...
    def __radd__(self, other: Operand, /) -> ndarray: ...
    def __rand__(self, other: Operand, /) -> ndarray: ...
    __reversed__: Any
    def __rfloordiv__(self, other: Operand, /) -> ndarray: ...
    def __rlshift__(self, other: Operand, /) -> ndarray: ...
    def __rmatmul__(self, other: Operand, /) -> ndarray: ...
    def __rmod__(self, other: Operand, /) -> ndarray: ...
    def __rmul__(self, other: Operand, /) -> ndarray: ...
    def __ror__(self, other: Operand, /) -> ndarray: ...
    def __rpow__(self, other: Operand, /) -> ndarray: ...
    def __rrshift__(self, other: Operand, /) -> ndarray: ...
    def __rshift__(self, other: Operand, /) -> ndarray: ...
    def __rsub__(self, other: Operand, /) -> ndarray: ...
    def __rtruediv__(self, other: Operand, /) -> ndarray: ...
    def __rxor__(self, other: Operand, /) -> ndarray: ...
    def __sub__(self, other: Operand, /) -> ndarray: ...
    def __truediv__(self, other: Operand, /) -> ndarray: ...
    def __xor__(self, other: Operand, /) -> ndarray: ...
    _address: Any
    _allocation_bytes: Any
    _byte_offset: Any
    _c_contiguous: Any
    _f_contiguous: Any
    _writeable: Any
    def all(
        self,
        axis: Shape | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        *,
        where: Any = True,
    ) -> ndarray:
        """Whether no element over the axes is zero."""
    def any(
        self,
        axis: Shape | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        *,
        where: Any = True,
    ) -> ndarray:
        """Whether some element over the axes is not zero."""
    def argmax(
        self,
        axis: Shape | None = None,
        out: ndarray | None = None,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
    ) -> ndarray:
        """The index of the first greatest element, or of the first NaN."""
    def argmin(
        self,
        axis: Shape | None = None,
        out: ndarray | None = None,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
    ) -> ndarray:
        """The index of the first least element, or of the first NaN."""
    def argpartition(
        self,
        kth: Any,
        axis: SupportsIndex | None = -1,
        kind: str | None = None,
        order: Any = None,
        descending: bool | None = False,
    ) -> ndarray:
        """The indices that partition the array around each element `kth`."""
    def argsort(
        self,
        axis: SupportsIndex | None = -1,
        kind: str | None = None,
        order: Any = None,
        *,
        stable: bool | None = None,
        descending: bool | None = False,
    ) -> ndarray:
        """The indices that sort the array along an axis. Equal elements keep their order."""
    def astype(
        self,
        dtype: Any,
        order: str | None | None = "K",
        casting: str | None = None,
        subok: bool | None = None,
        copy: bool = True,
    ) -> ndarray:
        """A copy with another dtype. With `copy=False`, the array itself if that will do."""
    byteswap = clarray._routines.bits.byteswap
    choose = clarray._routines.selection.choose
    def clip(
        self,
        min: Operand | None = None,
        max: Operand | None = None,
        out: ndarray | None = None,
        *,
        where: Any = True,
        dtype: DTypeLike | None = None,
        casting: str = "same_kind",
    ) -> ndarray:
        """The elements, raised to `min` and then lowered to `max`. Either may be None."""
    compress = clarray._methods._compress
    conj = clarray._routines.complex_parts.conjugate
    conjugate = clarray._routines.complex_parts.conjugate
    def copy(self, order: str | None = "C") -> ndarray:
        """A copy on the same device."""
    def cumprod(
        self,
        axis: SupportsIndex | None = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
    ) -> ndarray:
        """The running products along an axis, or of the flattened array."""
    def cumsum(
        self,
        axis: SupportsIndex | None = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
    ) -> ndarray:
        """The running sums along an axis, or of the flattened array."""
    def diagonal(
        self, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1
    ) -> ndarray:
        """A writeable view with a diagonal of two axes as its last axis."""
    def dot(self, b: Operand, out: ndarray | None = None) -> ndarray:
        """Sums the products along the last axis of `a` and the last but one of `b`, or its only one."""
    dump = clarray._routines.files.dump
    dumps = clarray._routines.files.dumps
    def fill(self, value: Any) -> None:
        """Sets every element to a number, or to the value of a 0-d array."""
    def flatten(self, order: str | None = "C") -> ndarray:
        """A copy of the elements as a vector."""
    get = clarray._routines.conversion.asnumpy
    item = clarray._methods._item
    def max(
        self,
        axis: Shape | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: Operand | None = None,
        where: Any = True,
    ) -> ndarray:
        """The greatest element over the axes, or NaN if there is one."""
    def mean(
        self,
        axis: Shape | None = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        *,
        where: Any = True,
    ) -> ndarray:
        """The mean over the axes."""
    def min(
        self,
        axis: Shape | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: Operand | None = None,
        where: Any = True,
    ) -> ndarray:
        """The least element over the axes, or NaN if there is one."""
    def nonzero(self) -> Any:
        """For each axis, the indices of the elements that are not zero. It takes a host read."""
    def partition(
        self,
        kth: Any,
        axis: SupportsIndex = -1,
        kind: str | None = None,
        order: Any = None,
        descending: bool | None = False,
    ) -> None:
        """Partitions the array in place."""
    def prod(
        self,
        axis: Shape | None = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: Operand | None = None,
        where: Any = True,
    ) -> ndarray:
        """The product over the axes. Integers are multiplied in 64 bits."""
    def ptp(
        self, axis: Shape | None = None, out: ndarray | None = None, keepdims: bool = False
    ) -> ndarray:
        """The greatest element over the axes less the least."""
    put = clarray._methods._put
    def ravel(self, order: str | None = "C") -> ndarray:
        """The elements as a contiguous vector, which is a view if it can be."""
    def reduced_view(self, dtype: DTypeLike | None = None) -> ndarray:
        """A view of the same elements in the same order, on as few axes as the strides allow."""
    def repeat(self, repeats: Any, axis: SupportsIndex | None = None) -> ndarray:
        """Each entry of an axis, or each element, repeated. A count for each takes a host read."""
    def reshape(self, *args: Any, order: str | None = "C", copy: bool | None = None) -> ndarray:
        """The same elements in another shape, of which one length may be -1. It is a view if the strides allow; `copy=True` always copies, and `copy=False` raises ValueError instead."""
    round = clarray._routines.rounding.around
    def scatter_add(self, slices: Any, value: Any) -> None:
        """`self[slices] += value`, where repeated indices add up."""
    scatter_max = clarray._routines.assignment.scatter_max
    scatter_min = clarray._routines.assignment.scatter_min
    def searchsorted(
        self, v: Operand, side: str = "left", sorter: ndarray | None = None
    ) -> ndarray:
        """Where each of `v` would go in the sorted 1-d array: before its equals, or after them."""
    set = clarray._methods._set
    def sort(
        self,
        axis: SupportsIndex = -1,
        kind: str | None = None,
        order: Any = None,
        *,
        stable: bool | None = None,
        descending: bool | None = False,
    ) -> None:
        """Sorts the array in place."""
    def squeeze(self, axis: Shape | None = None) -> ndarray:
        """A view without the given axes of length one, or without any."""
    def std(
        self,
        axis: Shape | None = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Operand | None = None,
        correction: float | None = None,
    ) -> ndarray:
        """The standard deviation over the axes: the root of `var`."""
    def sum(
        self,
        axis: Shape | None = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: Operand | None = None,
        where: Any = True,
    ) -> ndarray:
        """The sum over the axes. Integers are added in 64 bits."""
    def swapaxes(self, axis1: SupportsIndex, axis2: SupportsIndex) -> ndarray:
        """A view with two axes swapped."""
    take = clarray._routines.selection.take
    toDlpack = clarray._routines.dlpack.to_dlpack
    to_device = clarray._methods._to_device
    tobytes = clarray._methods._tobytes
    tofile = clarray._routines.files.tofile
    tolist = clarray._methods._tolist
    trace = clarray._routines.products.trace
    def transpose(self, *args: Any) -> ndarray:
        """A view with its axes in the given order, or else reversed."""
    def var(
        self,
        axis: Shape | None = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Operand | None = None,
        correction: float | None = None,
    ) -> ndarray:
        """The variance over the axes. It divides by the count less `ddof`."""
    def view(self, dtype: Any = None, type: Any = None) -> ndarray:
        """The same bytes as another dtype, or as another subclass of ndarray."""

class UfuncMethods:
    "An elementwise function, with NumPy's promotion."
    def accumulate(
        self,
        array: ndarray,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
    ) -> ndarray:
        """The fold of the terms up to each one, along an axis."""
    def at(self, a: ndarray, indices: Any, b: Any = None) -> None:
        """`a[indices] = ufunc(a[indices], b)`, once for each time that an index occurs."""
    @property
    def identity(self) -> Any:
        """The reduction of no terms, or None."""
    @property
    def name(self) -> str:
        """Its name."""
    @property
    def nargs(self) -> int:
        """The number of operands and results together."""
    @property
    def nin(self) -> int:
        """The number of operands."""
    @property
    def nout(self) -> int:
        """The number of results."""
    @property
    def ntypes(self) -> int:
        """The length of `types`."""
    outer = clarray._ufuncs._outer
    def reduce(
        self,
        array: ndarray,
        axis: Shape | None = 0,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: Operand | None = None,
        where: Any = True,
    ) -> ndarray:
        """Folds the ufunc over axes, from `initial`, taking the terms where `where` is true."""
    def reduceat(
        self,
        array: ndarray,
        indices: Any,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
    ) -> ndarray:
        """Folds the terms from each index up to the next, and from the last to the end of the axis."""
    @property
    def signature(self) -> None:
        """None, since it is elementwise."""
    @property
    def types(self) -> list[str]:
        """The dtypes that it computes in, as in 'ff->f'."""

class ElementwiseKernel:
    def __init__(
        self,
        arg0: str,
        arg1: str,
        arg2: str,
        arg3: str,
        arg4: str,
        arg5: str,
        arg6: str,
        arg7: collections.abc.Sequence[str],
        /,
    ) -> None: ...
    @property
    def nin(self) -> int: ...
    @property
    def nout(self) -> int: ...
    def run(self, arg0: Any, arg1: Any, /) -> Any: ...

class Event:
    def done(self) -> bool: ...
    def synchronize(self) -> None: ...

class PoolUsage:
    @property
    def cached(self) -> int: ...
    @property
    def cached_blocks(self) -> int: ...
    @property
    def limit(self) -> int: ...
    @property
    def used(self) -> int: ...

class Profile:
    def __init__(self) -> None: ...
    def count(self) -> int: ...
    def stop(self) -> Any: ...

class RandomState:
    def __init__(self, arg0: int | None, /) -> None: ...
    def advance(self, arg0: int, /) -> tuple[int, int]: ...
    def choice(self, arg0: int, arg1: Shape, arg2: bool, arg3: ndarray | None, /) -> ndarray: ...
    @property
    def counter(self) -> int: ...
    def dirichlet(self, arg0: ndarray, arg1: Shape, arg2: DTypeLike | None, /) -> ndarray: ...
    def fill(self, arg0: ndarray, arg1: bool, /) -> None: ...
    def integers(
        self,
        arg0: Operand,
        arg1: Operand,
        arg2: Shape | None,
        arg3: DTypeLike | None,
        arg4: bool,
        /,
    ) -> ndarray: ...
    @property
    def key(self) -> int: ...
    def normal(
        self, arg0: Operand, arg1: Operand, arg2: Shape | None, arg3: DTypeLike | None, /
    ) -> ndarray: ...
    def permutation(self, arg0: int, /) -> ndarray: ...
    def permutations(self, arg0: Shape, arg1: int, /) -> ndarray: ...
    def permuted(self, arg0: ndarray, /) -> ndarray: ...
    def random(self, arg0: Shape, arg1: DTypeLike | None, /) -> ndarray: ...
    def sample(
        self, arg0: str, arg1: Any, arg2: Shape | None, arg3: DTypeLike | None, arg4: bool, /
    ) -> ndarray: ...
    def seed(self, arg0: int | None, /) -> None: ...
    def standard_normal(self, arg0: Shape, arg1: DTypeLike | None, /) -> ndarray: ...
    def uniform(
        self, arg0: Operand, arg1: Operand, arg2: Shape | None, arg3: DTypeLike | None, /
    ) -> ndarray: ...

class RawKernel:
    def __init__(self, arg0: RawModule, arg1: str, /) -> None: ...
    def attributes(self) -> tuple[int, int, int, int]: ...
    def launch(
        self, arg0: Shape, arg1: Shape, arg2: Any, arg3: SupportsIndex, arg4: Any, /
    ) -> None: ...

class RawModule:
    def __init__(self, arg0: str, arg1: collections.abc.Sequence[str], /) -> None: ...
    def check(self) -> None: ...
    def get_global(self, arg0: str, /) -> ndarray: ...

class ReductionKernel:
    def __init__(
        self,
        arg0: str,
        arg1: str,
        arg2: str,
        arg3: str,
        arg4: str,
        arg5: str,
        arg6: str,
        arg7: str,
        arg8: str,
        arg9: collections.abc.Sequence[str],
        /,
    ) -> None: ...
    @property
    def nin(self) -> int: ...
    @property
    def nout(self) -> int: ...
    def run(self, arg0: Any, arg1: Shape | None, arg2: bool, /) -> Any: ...

class Replayer:
    def __init__(self) -> None: ...
    def call(
        self, arg0: Any, arg1: collections.abc.Sequence[ndarray], arg2: Any, arg3: int, /
    ) -> Any: ...
    def check_soon(self) -> None: ...
    def give_up(self, arg0: str, /) -> None: ...
    @property
    def has_given_up(self) -> bool: ...
    def report(self) -> tuple[int, int, int, int, int, str]: ...

class Stream:
    @staticmethod
    def create() -> Stream: ...
    @staticmethod
    def current() -> Stream: ...
    def device(self) -> int: ...
    def handle(self) -> int: ...
    @staticmethod
    def null() -> Stream: ...
    def record(self) -> Event: ...
    def synchronize(self) -> None: ...
    def use(self) -> None: ...
    def wait(self, arg0: Event, /) -> None: ...

class Timestamp:
    def __init__(self, arg0: int, /) -> None: ...
    def seconds_since(self, arg0: Timestamp, /) -> float: ...

def all(
    a: ndarray,
    axis: Shape | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> ndarray:
    """Whether no element over the axes is zero."""

def angle(arg0: ndarray, arg1: bool, /) -> ndarray: ...
def any(
    a: ndarray,
    axis: Shape | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> ndarray:
    """Whether some element over the axes is not zero."""

def arange(arg0: Number, arg1: Number, arg2: Number, arg3: DTypeLike | None, /) -> ndarray: ...
def argmax(
    a: ndarray,
    axis: Shape | None = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
) -> ndarray:
    """The index of the first greatest element, or of the first NaN."""

def argmin(
    a: ndarray,
    axis: Shape | None = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
) -> ndarray:
    """The index of the first least element, or of the first NaN."""

def argpartition(
    a: ndarray,
    kth: Any,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: Any = None,
    descending: bool | None = False,
) -> ndarray:
    """The indices that partition the array around each element `kth`."""

def argsort(
    a: ndarray,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: Any = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> ndarray:
    """The indices that sort the array along an axis. Equal elements keep their order."""

def argwhere(a: ndarray) -> ndarray:
    """A row of indices for each element that is not zero. It takes a host read."""

def bartlett(arg0: float, /) -> ndarray: ...
def bincount(
    x: ndarray, weights: ndarray | None = None, minlength: SupportsIndex | None = None
) -> ndarray:
    """How often each number from zero occurs in a 1-d array, or the sum of its weights."""

def blackman(arg0: float, /) -> ndarray: ...
def broadcast_arrays(*args: Any, subok: bool = False) -> Any:
    """Views of the arrays, all of the shape that they broadcast to."""

def broadcast_to(array: ndarray, shape: Shape, subok: bool = False) -> ndarray:
    """A read-only view that repeats the elements to fill `shape`."""

def byteswap(arg0: ndarray, arg1: bool, /) -> ndarray: ...
def cholesky(arg0: ndarray, arg1: bool, arg2: bool, /) -> ndarray: ...
def clip(
    a: Any,
    min: Operand | None = None,
    max: Operand | None = None,
    out: ndarray | None = None,
    *,
    a_min: Operand | None = None,
    a_max: Operand | None = None,
    where: Any = True,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> ndarray:
    """The elements, raised to `min` (or `a_min`) and then lowered to `max` (or `a_max`)."""

def compile_count() -> int: ...
def concatenate(
    tup: Any,
    axis: SupportsIndex | None = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> ndarray:
    """Joins arrays along an axis that they have, or flattened if `axis` is None."""

def construct(arg0: Any, arg1: ndarray, arg2: Any, /) -> ndarray: ...
def convolve(arg0: ndarray, arg1: ndarray, arg2: int, arg3: int, /) -> ndarray: ...
def copyto(dst: ndarray, src: Operand, casting: str = "same_kind") -> None: ...
def cumprod(
    a: ndarray,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The running products along an axis, or of the flattened array."""

def cumsum(
    a: ndarray,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The running sums along an axis, or of the flattened array."""

def current_device() -> int: ...
def default_float_of(arg0: ndarray, /) -> Dtype: ...
def det(a: ndarray) -> ndarray:
    """The determinant of each matrix."""

def device_capsule(arg0: ndarray, arg1: int, arg2: bool, arg3: bool, /) -> Any: ...
def device_table() -> Any: ...
def diag(v: ndarray, k: SupportsIndex = 0) -> ndarray: ...
def diagonal(
    a: ndarray, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1
) -> ndarray:
    """A writeable view with a diagonal of two axes as its last axis."""

def dot(a: Operand, b: Operand, out: ndarray | None = None) -> ndarray:
    """Sums the products along the last axis of `a` and the last but one of `b`, or its only one."""

def eigh(arg0: ndarray, arg1: bool, /) -> tuple[ndarray, ndarray]: ...
def eigvalsh(arg0: ndarray, arg1: bool, /) -> ndarray: ...
def einsum(
    *args: Any,
    out: ndarray | None = None,
    dtype: DTypeLike | None = None,
    order: str | None | None = "K",
    casting: str = "same_kind",
    optimize: Any = False,
) -> ndarray:
    """Einstein's summation, as in NumPy. It chooses the order of the products itself, unless `optimize` is a path from `einsum_path`."""

def empty(arg0: Shape, arg1: Any, arg2: str | None, /) -> ndarray: ...
def empty_like(arg0: ndarray, arg1: Any, arg2: str | None, arg3: Shape | None, /) -> ndarray: ...
def expand_dims(a: ndarray, axis: Shape) -> ndarray:
    """A view with a new axis of length one at each given place of the result."""

def export_buffer(arg0: ndarray, arg1: int, /) -> int: ...
def eye(
    arg0: SupportsIndex, arg1: SupportsIndex, arg2: SupportsIndex, arg3: DTypeLike | None, /
) -> ndarray: ...
def fill_diagonal(a: ndarray, val: Any, wrap: bool = False) -> None:
    """Writes `val`, repeated as needed, where all indices are equal. With `wrap`, a tall matrix's diagonal starts again."""

def flatnonzero(a: ndarray) -> ndarray:
    """The flat indices of the elements that are not zero. It takes a host read."""

def flip(a: ndarray, axis: Shape | None = None) -> ndarray:
    """A view that runs backwards along the given axes, or along all."""

def flush() -> None:
    """Launches the ops that are waiting, and does not wait for them."""

def from_capsule(arg0: Any, arg1: bool | None, /) -> ndarray: ...
def from_data(arg0: Any, arg1: DTypeLike | None, /) -> ndarray: ...
def hamming(arg0: float, /) -> ndarray: ...
def hanning(arg0: float, /) -> ndarray: ...
def has_called_drivers() -> bool: ...
def histogram(
    arg0: collections.abc.Sequence[ndarray],
    arg1: collections.abc.Sequence[ndarray],
    arg2: ndarray | None,
    arg3: DTypeLike | None,
    /,
) -> ndarray: ...
def host_capsule(arg0: ndarray, arg1: bool, arg2: bool, /) -> Any: ...
def imag(arg0: ndarray, /) -> ndarray: ...
def import_buffer(
    arg0: int,
    arg1: int,
    arg2: DTypeLike | None,
    arg3: Shape,
    arg4: Shape,
    arg5: int,
    arg6: Any,
    arg7: bool | None,
    /,
) -> ndarray: ...
def interp(
    arg0: ndarray, arg1: ndarray, arg2: ndarray, arg3: Operand | None, arg4: Operand | None, /
) -> ndarray: ...
def interrupt_recording(arg0: str, /) -> None: ...
def inv(arg0: ndarray, arg1: bool, /) -> ndarray: ...
def inverse_with_info(arg0: ndarray, /) -> tuple[ndarray, ndarray]: ...
def isin(arg0: ndarray, arg1: ndarray, arg2: bool, /) -> ndarray: ...
def kaiser(arg0: float, arg1: float, /) -> ndarray: ...
def lexsort(arg0: collections.abc.Sequence[ndarray], arg1: SupportsIndex, /) -> ndarray: ...
def linspace(
    arg0: Number, arg1: Number, arg2: SupportsIndex, arg3: bool, arg4: DTypeLike | None, /
) -> ndarray: ...
def make_array_ufunc(arg0: Any, /) -> Any: ...
def map_to_host(a: ndarray) -> NDArray[Any]:
    """The array's own memory as a NumPy array, with no copy if the device shares the host's.

    The device cannot use that memory until the result and its views are deleted."""

def matmul(x1: Operand, x2: Operand, out: ndarray | None = None) -> ndarray: ...
def max(
    a: ndarray,
    axis: Shape | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Any = True,
) -> ndarray:
    """The greatest element over the axes, or NaN if there is one."""

def may_overlap(arg0: ndarray, arg1: ndarray, /) -> bool: ...
def mean(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> ndarray:
    """The mean over the axes."""

def median(
    a: ndarray,
    axis: Shape | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """The middle element over the axes, or the mean of the middle two."""

def min(
    a: ndarray,
    axis: Shape | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Any = True,
) -> ndarray:
    """The least element over the axes, or NaN if there is one."""

def moveaxis(a: ndarray, source: Shape, destination: Shape) -> ndarray:
    """A view with some axes in new places, and the others in their order."""

def nanargmax(
    a: ndarray,
    axis: Shape | None = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
) -> ndarray:
    """The index of the first greatest number, or -1 if all are NaN."""

def nanargmin(
    a: ndarray,
    axis: Shape | None = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
) -> ndarray:
    """The index of the first least number, or -1 if all are NaN."""

def nanmax(
    a: ndarray,
    axis: Shape | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Any = True,
) -> ndarray:
    """The greatest element that is not NaN, or NaN if all are."""

def nanmean(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> ndarray:
    """The mean of the elements that are not NaN."""

def nanmedian(
    a: ndarray,
    axis: Shape | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """The median of the elements that are not NaN."""

def nanmin(
    a: ndarray,
    axis: Shape | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Any = True,
) -> ndarray:
    """The least element that is not NaN, or NaN if all are."""

def nanprod(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Any = True,
) -> ndarray:
    """The product of the elements that are not NaN."""

def nanstd(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Operand | None = None,
    correction: float | None = None,
) -> ndarray:
    """The standard deviation of the elements that are not NaN."""

def nansum(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Any = True,
) -> ndarray:
    """The sum of the elements that are not NaN."""

def nanvar(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Operand | None = None,
    correction: float | None = None,
) -> ndarray:
    """The variance of the elements that are not NaN."""

def nonzero(a: ndarray) -> Any:
    """For each axis, the indices of the elements that are not zero. It takes a host read."""

def norm(
    x: ndarray, ord: float | str | None = None, axis: Shape | None = None, keepdims: bool = False
) -> ndarray:
    """The norm of vectors along one axis, or of matrices on two. With neither `ord` nor `axis`, it is the Euclidean norm of all the elements."""

def note_unrepeatable(arg0: str, /) -> None: ...
def observe_memory(arg0: bool, /) -> None: ...
def opencl_context(arg0: int, /) -> int: ...
def opencl_queue(arg0: int, /) -> int: ...
def packbits(arg0: ndarray, arg1: SupportsIndex | None, arg2: bool, /) -> ndarray: ...
def pad(
    arg0: ndarray,
    arg1: collections.abc.Sequence[tuple[int, int]],
    arg2: int,
    arg3: collections.abc.Sequence[tuple[Operand, Operand]],
    arg4: collections.abc.Sequence[tuple[int, int]],
    arg5: bool,
    /,
) -> ndarray: ...
def partition(
    a: ndarray,
    kth: Any,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: Any = None,
    descending: bool | None = False,
) -> ndarray:
    """A copy in which each element `kth` is in its sorted place, between those that go before and after it."""

def platform_table() -> Any: ...
def pool_usage() -> PoolUsage: ...
def prod(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Any = True,
) -> ndarray:
    """The product over the axes. Integers are multiplied in 64 bits."""

def ptp(
    a: ndarray, axis: Shape | None = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """The greatest element over the axes less the least."""

def qr(arg0: ndarray, arg1: bool, /) -> tuple[ndarray, ndarray]: ...
def qr_packed(arg0: ndarray, /) -> tuple[ndarray, ndarray]: ...
def qr_triangle(arg0: ndarray, /) -> ndarray: ...
def quantile(
    arg0: ndarray,
    arg1: collections.abc.Sequence[float],
    arg2: Shape,
    arg3: DTypeLike | None,
    arg4: int,
    arg5: Shape | None,
    arg6: ndarray | None,
    arg7: bool,
    arg8: bool,
    /,
) -> ndarray: ...
def ravel(a: ndarray, order: str | None = "C") -> ndarray:
    """The elements as a contiguous vector, which is a view if it can be."""

def real(arg0: ndarray, /) -> ndarray: ...
def relay(a: ndarray, reads: bool, writes: bool, visit: Any, piece_size: int) -> None: ...
def repeat(a: ndarray, repeats: Any, axis: SupportsIndex | None = None) -> ndarray:
    """Each entry of an axis, or each element, repeated. A count for each takes a host read."""

def require_matrices(arg0: str, arg1: ndarray, /) -> None: ...
def require_square(arg0: str, arg1: ndarray, /) -> None: ...
def reshape(
    a: ndarray,
    shape: Shape | None = None,
    order: str | None = "C",
    *,
    newshape: Shape | None = None,
    copy: bool | None = None,
) -> ndarray:
    """The same elements in another shape, of which one length may be -1. It is a view if the strides allow; `copy=True` always copies, and `copy=False` raises ValueError instead."""

def result_type(*args: Any) -> Dtype:
    """The dtype in which arrays, dtypes and numbers meet, by NumPy's promotion."""

def roll(a: ndarray, shift: Shape, axis: Shape | None = None) -> ndarray:
    """A copy shifted along some axes, or as if flat. What leaves one end enters the other."""

def rollaxis(a: ndarray, axis: SupportsIndex, start: SupportsIndex = 0) -> ndarray:
    """A view with `axis` moved to lie before the axis `start`."""

def searchsorted(
    a: ndarray, v: Operand, side: str = "left", sorter: ndarray | None = None
) -> ndarray:
    """Where each of `v` would go in the sorted 1-d array: before its equals, or after them."""

def set_from_host(arg0: ndarray, arg1: NDArray[Any], /) -> None: ...
def set_fusion(mode: str) -> str:
    """Sets the mode to 'off', 'auto' or 'always', and returns the previous one."""

def set_pool_limit(arg0: int, /) -> None: ...
def slogdet(arg0: ndarray, /) -> tuple[ndarray, ndarray]: ...
def solve(arg0: ndarray, arg1: ndarray, arg2: bool, /) -> ndarray: ...
def solve_triangular(
    arg0: ndarray, arg1: ndarray, arg2: bool, arg3: bool, arg4: bool, /
) -> ndarray: ...
def sort(
    a: ndarray,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: Any = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> ndarray:
    """A copy that is sorted along an axis, with NaN last. Every sort is stable."""

def split_at(
    arg0: ndarray, arg1: collections.abc.Sequence[int], arg2: SupportsIndex, /
) -> list[ndarray]: ...
def split_evenly(arg0: ndarray, arg1: SupportsIndex, arg2: SupportsIndex, /) -> list[ndarray]: ...
def split_nearly_evenly(
    arg0: ndarray, arg1: SupportsIndex, arg2: SupportsIndex, /
) -> list[ndarray]: ...
def squeeze(a: ndarray, axis: Shape | None = None) -> ndarray:
    """A view without the given axes of length one, or without any."""

def stack(
    tup: Any,
    axis: SupportsIndex | None = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> ndarray:
    """Joins arrays of one shape along a new axis."""

def std(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Operand | None = None,
    correction: float | None = None,
) -> ndarray:
    """The standard deviation over the axes: the root of `var`."""

def sum(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Any = True,
) -> ndarray:
    """The sum over the axes. Integers are added in 64 bits."""

def svd(arg0: ndarray, arg1: bool, /) -> tuple[ndarray, ndarray, ndarray]: ...
def svdvals(x: ndarray) -> ndarray:
    """The singular values of each matrix, largest first."""

def swapaxes(a: ndarray, axis1: SupportsIndex, axis2: SupportsIndex) -> ndarray:
    """A view with two axes swapped."""

def take(
    a: ndarray, indices: Any, axis: SupportsIndex | None = None, out: ndarray | None = None
) -> ndarray: ...
def take_along_axis(a: ndarray, indices: ndarray, axis: SupportsIndex | None = -1) -> ndarray:
    """For each line along `axis`, the elements at that line's own indices, as from argsort."""

def take_dropped_memory() -> list[tuple[int, int, int, int]]: ...
def tensordot(a: ndarray, b: ndarray, axes: Any = 2) -> ndarray:
    """Sums the products over a pair of lists of axes, or over that many of the last axes of `a` and the first of `b`."""

def tile(A: ndarray, reps: Shape) -> ndarray:
    """The whole array, repeated so many times along each axis."""

def to_dtype(arg0: DTypeLike | None, /) -> Dtype: ...
def to_host(a: ndarray, order: str | None = "C") -> NDArray[Any]: ...
def transpose(a: ndarray, axes: Shape | None = None) -> ndarray:
    """A view with its axes in the given order, or else reversed."""

def tri(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """A matrix with ones on and below diagonal `k`, and zeros elsewhere."""

def tril(m: ndarray, k: SupportsIndex = 0) -> ndarray: ...
def tril_indices(
    arg0: SupportsIndex, arg1: SupportsIndex, arg2: SupportsIndex, /
) -> tuple[ndarray, ndarray]: ...
def trim_pool() -> None: ...
def triu(m: ndarray, k: SupportsIndex = 0) -> ndarray: ...
def triu_indices(
    arg0: SupportsIndex, arg1: SupportsIndex, arg2: SupportsIndex, /
) -> tuple[ndarray, ndarray]: ...
def tune(
    arg0: float, arg1: collections.abc.Callable[[float, str], None], /
) -> tuple[Any, Any, int]: ...
def unpackbits(
    arg0: ndarray, arg1: SupportsIndex | None, arg2: SupportsIndex | None, arg3: bool, /
) -> ndarray: ...
def unwrap(arg0: Any, /) -> Any: ...
def use_context(arg0: int, /) -> int: ...
def use_queue(arg0: int, /) -> Stream: ...
def var(
    a: ndarray,
    axis: Shape | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Operand | None = None,
    correction: float | None = None,
) -> ndarray:
    """The variance over the axes. It divides by the count less `ddof`."""

def vector_norm(
    x: ndarray, *, ord: float = 2, axis: Shape | None = None, keepdims: bool = False
) -> ndarray:
    """The norm of the vectors that the axes hold, however many those are."""

def view_bytes(
    arg0: ndarray, arg1: Shape, arg2: DTypeLike | None, arg3: Shape, arg4: int, /
) -> ndarray: ...
def where(condition: Any, x: Operand | None = None, y: Operand | None = None) -> Any:
    """`x` where the condition is true and `y` elsewhere. With neither, it is `nonzero`."""

def working_dtype(arg0: str, arg1: collections.abc.Sequence[ndarray], /) -> Dtype: ...
