"""Scales an array by a constant and multiplies two arrays, with kernels in CUDA C from a file."""

from pathlib import Path

import clarray as cp

module = cp.RawModule(path=Path(__file__).with_name("scale_and_multiply.cu"))
scale = module.get_function("scale")
multiply = module.get_function("multiply")

x = cp.arange(1000, dtype=cp.float32)
scaled, product = cp.empty_like(x), cp.empty_like(x)
threads = 64
blocks = (x.size + threads - 1) // threads

scale((blocks,), (threads,), (x, 2.5, scaled, x.size))
multiply((blocks,), (threads,), (x, scaled, product, x.size))
print("scaled:", scaled[:5])
print("multiplied:", product[:5])
