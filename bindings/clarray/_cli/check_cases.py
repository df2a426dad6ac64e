"""What `python -m clarray check` tries: the things that real drivers are known to get wrong.

Compiling takes nearly all of the time, so a check uses few kernels and gives each hard inputs.
"""

import itertools
import time
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

import clarray
from clarray import _core

# In seconds. The large product is ten times the work, and watchdogs end kernels after two seconds.
_LONGEST_MEDIUM_GEMM = 0.1


class WrongResult(Exception):
    """The device's answer is not the host's."""


class Skip(Exception):
    """The check does not apply to this device."""


def _expect(label: str, result: Any, expected: Any, ulps: int = 0) -> None:
    actual, expected = result.get(), numpy.asarray(expected)
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        raise WrongResult(
            f"{label}: got {actual.dtype} of shape {actual.shape}, "
            f"expected {expected.dtype} of shape {expected.shape}"
        )
    right = (actual == expected) | ((actual != actual) & (expected != expected))
    if ulps > 0:
        right |= abs(actual - expected) <= ulps * numpy.spacing(abs(expected))
    if not right.all():
        first = numpy.unravel_index(right.argmin(), right.shape)
        raise WrongResult(
            f"{label}: {right.size - right.sum()} of {right.size} {actual.dtype} elements are "
            f"wrong; at {list(map(int, first))} got {actual[first]!s}, expected {expected[first]!s}"
        )


def _agree(*expressions: str, ulps: int = 0, **inputs: NDArray[Any]) -> None:
    """Evaluates each expression with `xp` as clarray and as NumPy, and compares the results."""
    on_device = {name: clarray.asarray(array) for name, array in inputs.items()}
    for expression in expressions:
        result = eval(expression, {"xp": clarray, **on_device})
        _expect(expression, result, eval(expression, {"xp": numpy, **inputs}), ulps)


def _whole_numbers(*shape: int, dtype: DTypeLike = "float32") -> NDArray[Any]:
    """Numbers so small that sums of their products are exact, in any order."""
    return numpy.random.default_rng(shape).integers(-4, 5, shape, "int8").astype(dtype)


def _all_pairs(values: list[Any], dtype: DTypeLike) -> dict[str, Any]:
    a, b = numpy.meshgrid(numpy.array(values, dtype), numpy.array(values, dtype))
    return {"a": a, "b": b}


def transfers() -> None:
    for size in (0, 1, 4097, 9_000_001):
        expected = _whole_numbers(size, dtype="int8")
        source = expected.copy()
        uploaded = clarray.asarray(source)
        source[:] = 99  # a driver that reads the source late gets this
        _expect(f"{size} bytes there and back", uploaded, expected)
        _expect(f"{size} bytes, read from an odd offset", uploaded[3:], expected[3:])


def fills() -> None:
    for dtype, size in itertools.product(("uint8", "float32"), (5, 100_003)):
        expected = numpy.full(size, 9, dtype)
        array = clarray.asarray(expected)
        array[1:-1] = expected[1:-1] = 0
        _expect("a[1:-1] = 0", array, expected)
        array[3:] = expected[3:] = 201
        _expect("a[3:] = 201", array, expected)


def views() -> None:
    expected = _whole_numbers(67, 131)
    _agree("a[1, 1:] + a[3, :-1]", "a[::-2, 3:40:3].T + a[5, 1:35]", a=expected)
    array = clarray.asarray(expected)
    array[1:] = array[:-1]
    expected[1:] = expected[:-1]
    _expect("a[1:] = a[:-1]", array, expected)


def float16() -> None:
    every = numpy.arange(2**16, dtype="uint16").view("float16")
    _agree("a.astype('float32')", a=every)
    finite = every[: 0x7C00 + 1].astype("float32")
    ties = (finite[:-1] + finite[1:]) / 2
    _agree("a.astype('float16')", a=numpy.concatenate([ties, -ties, ties * 1.0001, ties * 0.9999]))


def integers() -> None:
    for dtype, expressions in (("int32", ("a // b", "a << b")), ("int64", ("a % b", "a >> b"))):
        limits = numpy.iinfo(dtype)
        values = [limits.min, -7, -1, 0, 1, 3, 31, 32, 33, 63, 64, 65, limits.max]
        _agree(*expressions, **_all_pairs(values, dtype))


def nan() -> None:
    pairs = _all_pairs([numpy.nan, -numpy.inf, -1.5, 0, 2, numpy.inf], "float32")
    _agree("xp.maximum(a, b)", "a <= b", **pairs)
    rows = _whole_numbers(3, 5003)
    rows[0, 4001] = rows[1, -1] = numpy.nan
    _agree("a.max(axis=1)", "a.argmin(axis=1)", a=rows)


def accuracy() -> None:
    a = numpy.linspace(-20, 20, 10_007, dtype="float32")
    # OpenCL allows these functions up to 5 ulps, and NumPy's own are up to 4 off.
    _agree("xp.exp(a)", "xp.tanh(a)", ulps=9, a=a)
    kernel = clarray.ElementwiseKernel("T a, T b", "T y", "y = a * a - b", "check_rounding")
    result = kernel(clarray.asarray(a), clarray.asarray(a * a))
    _expect("a * a - b, rounded at each step", result, numpy.zeros_like(a))


def reductions() -> None:
    _agree("a.sum()", a=_whole_numbers(3_000_017))
    _agree("a.sum(axis=0)", "a.sum(axis=1)", a=_whole_numbers(70_001, 13))


def indexing() -> None:
    a = _whole_numbers(1009)
    _agree("a[k]", a=a, k=numpy.arange(-1009, 1009, 7))
    array = clarray.asarray(a)
    try:
        array[clarray.asarray([0, 2**40])].get()
    except IndexError:
        _expect("the array, after a bad index", array, a)
    else:
        raise WrongResult("an index out of range raised no IndexError")


def atomics() -> None:
    kernel = clarray.ElementwiseKernel(
        "float32 x, int32 k",
        "raw float32 sums, raw int32 counts",
        "atomicAdd(&sums[k], x); atomicAdd(&counts[k], 1)",
        "check_atomics",
    )
    x = _whole_numbers(20_011)
    k = numpy.arange(x.size, dtype="int32") % 7
    sums, counts = kernel(*map(clarray.asarray, (x, k, 0 * x[:7], 0 * k[:7])))
    _expect("atomicAdd of integers", counts, numpy.bincount(k).astype("int32"))
    _expect("atomicAdd of floats", sums, numpy.bincount(k, x).astype("float32"))


def philox() -> None:
    seed, blocks, low_half = 0x0123456789ABCDEF, 1001, 2**32 - 1
    x = numpy.zeros((4, blocks), "uint64")
    x[0] = numpy.arange(blocks)
    for step in range(10):
        key0 = (seed + step * 0x9E3779B9) & low_half
        key1 = ((seed >> 32) + step * 0xBB67AE85) & low_half
        p, q = x[2] * 0xCD9E8D57, x[0] * 0xD2511F53
        x = numpy.stack([p >> 32 ^ x[1] ^ key0, p, q >> 32 ^ x[3] ^ key1, q]) & low_half
    result = clarray.random.RandomState(seed).random_sample((blocks, 4), "float32")
    _expect("random_sample", result, (x.T >> 8).astype("float32") / 2**24)


def streams() -> None:
    start = _whole_numbers(1_000_003)
    array = clarray.asarray(start)
    both = [clarray.cuda.Stream(), clarray.cuda.Stream()]
    for stream in both * 8:
        with stream:
            array = _core.ufuncs["add"](array, array)
    event = both[1].record()
    while not event.done:  # for ever, on a driver that never starts what is only polled
        time.sleep(0.001)
    _expect("doubling on two streams in turn", array, start * 2**16)


def float64() -> None:
    if not _core.device_table()[0]["fp64"]:
        raise Skip("the device has none")
    _agree("xp.log(a)", ulps=5, a=numpy.geomspace(1e-300, 1e300, 10_007))
    _agree("a.sum()", a=_whole_numbers(100_003, dtype="float64") + 2.0**30)


def _multiply(m: int, n: int, k: int, *expressions: str) -> None:
    """`a` and `b` are the factors, and `at` and `bt` hold their transposes."""
    a, b = _whole_numbers(m, k), _whole_numbers(k, n)
    _agree(*expressions, a=a, b=b, at=a.T.copy(), bt=b.T.copy())


# The sizes choose the kernel: one of several tiles, or CLBlast if the device's tuning has it.
def gemm_small() -> None:
    _multiply(37, 53, 61, "a @ b", "at.T @ bt.T", "a[1:, 2:] @ bt[3:, 2:].T", "at.T @ b")


def gemm_medium() -> None:
    _multiply(901, 929, 907, "a @ b", "at[2:, 1:].T @ bt[3:, 2:].T")


def gemm_large() -> None:
    sample = clarray.asarray(_whole_numbers(901, 901))
    _core.dot(sample, sample).get()
    start = time.perf_counter()
    _core.dot(sample, sample).get()
    if time.perf_counter() - start > _LONGEST_MEDIUM_GEMM:
        raise Skip("it would take this device over a second")
    _multiply(1985, 1993, 1987, "a @ b", "at.T @ bt.T")


def gemm_batched() -> None:
    _agree("a @ b", a=_whole_numbers(5, 19, 23), b=_whole_numbers(5, 23, 17))


CHECKS: dict[str, Callable[[], None]] = {
    check.__name__: check
    for check in (
        transfers,
        fills,
        views,
        float16,
        integers,
        nan,
        accuracy,
        reductions,
        indexing,
        atomics,
        philox,
        streams,
        float64,
        gemm_small,
        gemm_medium,
        gemm_large,
        gemm_batched,
    )
}
