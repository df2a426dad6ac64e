"""Scales an array by a constant and multiplies two arrays, with kernels in OpenCL C."""

import clarray as cp

SOURCE = """
__kernel void scale(__global const float* x, float factor, __global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = factor * x[i];
}

__kernel void multiply(__global const float* a, __global const float* b, __global float* product,
                       int n) {
  const int i = get_global_id(0);
  if (i < n) product[i] = a[i] * b[i];
}
"""
scale = cp.RawKernel(SOURCE, "scale")
multiply = cp.RawKernel(SOURCE, "multiply")

x = cp.arange(1000, dtype=cp.float32)
scaled, product = cp.empty_like(x), cp.empty_like(x)
# As in CuPy, the grid counts work-groups, and not work-items.
group_size = 64
groups = (x.size + group_size - 1) // group_size

scale((groups,), (group_size,), (x, 2.5, scaled, x.size))
multiply((groups,), (group_size,), (x, scaled, product, x.size))
print("scaled:", scaled[:5])
print("multiplied:", product[:5])
