"""Everyday CUDA C through RawKernel, beside CuPy's own compiler."""

import functools
import math
from typing import Any

import numpy

from clarray._bench import summaries
from clarray._bench.case import Case, Input, Lengths, Op, Suite

_SIDE = 16  # of a block

_SOURCE = """
#define KERNEL(name) \\
  extern "C" __global__ void name(const float* a, const float* b, float* c, int n)
#define LOCATE \\
  const int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * S + tx, y = blockIdx.y * S + ty

KERNEL(multiply) {
  const int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k < n) c[k] = a[k] * b[k];
}

KERNEL(transpose) {
  __shared__ float tile[S][S + 1];
  LOCATE;
  if (x < n && y < n) tile[ty][tx] = a[y * n + x];
  __syncthreads();
  const int row = blockIdx.x * S + ty, column = blockIdx.y * S + tx;
  if (row < n && column < n) c[row * n + column] = tile[tx][ty];
}

KERNEL(product) {
  __shared__ float left[S][S], right[S][S];
  LOCATE;
  float sum = 0;
  for (int start = 0; start < n; start += S) {
    left[ty][tx] = y < n && start + tx < n ? a[y * n + start + tx] : 0;
    right[ty][tx] = x < n && start + ty < n ? b[(start + ty) * n + x] : 0;
    __syncthreads();
    for (int k = 0; k < S; ++k) sum += left[ty][k] * right[k][tx];
    __syncthreads();
  }
  if (x < n && y < n) c[y * n + x] = sum;
}
"""


@functools.cache
def _kernel(xp: Any, name: str) -> Any:
    return xp.RawKernel(_SOURCE, name, (f"-DS={_SIDE}",))


def _case(label: str, name: str, shape: tuple[int, ...], reference: Op) -> Case:
    block = (_SIDE * _SIDE,) if len(shape) == 1 else (_SIDE, _SIDE)
    grid = tuple(-(-length // threads) for length, threads in zip(shape, block, strict=True))
    length = numpy.int32(shape[0])

    def op(xp: Any, a: Any, b: Any) -> Any:
        c = xp.empty(shape, a.dtype)
        _kernel(xp, name)(grid, block, (a, b, c, length))
        return c

    inputs = [Input(shape)] * 2
    variants = {"numpy": reference}
    return Case(label, op, inputs, variants=variants, reference=reference, in_norm=True)


def _cases(size: int, length: Lengths) -> list[Case]:
    side = math.isqrt(size)
    return [
        _case("one launch", "multiply", (length(16),), lambda xp, a, b: a * b),
        _case("multiply", "multiply", (length(size),), lambda xp, a, b: a * b),
        _case("tiled transpose", "transpose", (length(side),) * 2, lambda xp, a, b: a.T.copy()),
        _case("tiled product", "product", (length(side // 4),) * 2, lambda xp, a, b: a @ b),
    ]


SUITE = Suite(
    "raw-kernels",
    _cases,
    sizes=lambda most: [min(2**24, 2 ** (most.bit_length() - 1))],
    summarize=summaries.mean_and_worst,
    without=("pyopencl", "clblast", "torch"),
    most_on_cpu=2**22,
)
