"""einsum, factorisations, random numbers and special functions, each small and large."""

import functools
import importlib
import math
from typing import Any

import numpy

from clarray._bench import summaries
from clarray._bench.case import Case, Input, Lengths, Op, Suite

_SPECIAL = {"clarray": "clarray.cupyx.scipy.special", "cupy": "cupyx.scipy.special"}
_UNUSED = (Input((1,)),)  # every case has an operand


def _einsum(subscripts: str, **lengths: int) -> Case:
    words = subscripts.split("->")[0].split(",")
    return Case(
        f"einsum {subscripts}",
        lambda xp, *arrays: xp.einsum(subscripts, *arrays, optimize=True),
        [Input(tuple(lengths[letter] for letter in word)) for word in words],
    )


def _einsums(size: int, length: Lengths) -> list[Case]:
    side = length(math.isqrt(size) // 2)
    batch = length(size // 2**16)
    return [
        _einsum("bhid,bhjd->bhij", b=batch, h=4, i=min(side, 128), j=min(side, 128), d=16),
        _einsum("ij,jk,k->i", i=side, j=side, k=side),
        _einsum("ij,ij->i", i=side, j=side),
    ]


def _factorisations(matrices: int, n: int) -> list[Case]:
    def dominant(xp: Any, a: Any) -> Any:
        """Far from singular, and either triangle is that of a positive definite matrix."""
        return a + (4 * math.sqrt(n) + 4) * xp.eye(n, dtype=a.dtype)

    ops: dict[str, Op] = {
        "inv": lambda xp, a: xp.linalg.inv(dominant(xp, a)),
        "slogdet": lambda xp, a: xp.linalg.slogdet(dominant(xp, a))[1],
        "cholesky": lambda xp, a: xp.linalg.cholesky(dominant(xp, a)),
        "eigh": lambda xp, a: xp.linalg.eigh(a)[0],
        "svd": lambda xp, a: xp.linalg.svd(a)[1],
    }
    shape = (n, n) if matrices == 1 else (matrices, n, n)
    label = "x".join(map(str, shape))
    return [Case(f"{name} {label}", op, [Input(shape)], in_norm=True) for name, op in ops.items()]


def _random(name: str, count: int, *parameters: float) -> Case:
    is_discrete = name in ("binomial", "poisson")
    options = {} if is_discrete else {"dtype": "float32"}

    def on_host(xp: Any, _: Any) -> Any:
        samples = getattr(xp.random, name)(*parameters, size=count)
        return samples if is_discrete else samples.astype("float32")

    return Case(
        f"{name}({', '.join(map(str, parameters))})",
        lambda xp, _: getattr(xp.random, name)(*parameters, size=count, **options),
        _UNUSED,
        variants={"numpy": on_host},
        reference=on_host,
        undefined=True,
    )


@functools.cache
def _generator(xp: Any) -> Any:
    return xp.random.default_rng(0)


def _draw(name: str, count: int, *bounds: int, dtype: str = "float32") -> Case:
    return Case(
        f"Generator.{name}",
        lambda xp, _: getattr(_generator(xp), name)(*bounds, size=count, dtype=dtype),
        _UNUSED,
        undefined=True,
    )


def _gammaln(count: int) -> Case:
    return Case(
        "gammaln",
        lambda xp, x: importlib.import_module(_SPECIAL[xp.__name__]).gammaln(x),
        [Input((count,), "positive")],
        variants={"numpy": None},
        reference=lambda _, x: numpy.vectorize(math.lgamma)(x),
        split=-1,
    )


def _cases(size: int, length: Lengths) -> list[Case]:
    count = length(size)
    return [
        *_einsums(size, length),
        *_factorisations(length(size // 2**10), 16),
        *_factorisations(1, length(math.isqrt(size) // 4)),
        _draw("random", count),
        _draw("standard_normal", count),
        _draw("integers", count, 0, 1000, dtype="int64"),
        _random("uniform", count, -1, 1),
        _random("normal", count, 0, 1),
        _random("exponential", count, 2),
        _random("gamma", count, 2.5, 1),
        _random("poisson", count, 100),
        _random("binomial", count, 20, 0.3),
        Case("permutation", lambda xp, _: xp.random.permutation(count), _UNUSED, undefined=True),
        _gammaln(count),
    ]


SUITE = Suite(
    "algebra",
    _cases,
    sizes=lambda most: [2**14, min(2**24, 4 ** int(math.log2(most) / 2))],
    summarize=summaries.mean_and_worst,
    without=("torch", "pyopencl", "clblast"),
    most_on_cpu=2**20,
)
