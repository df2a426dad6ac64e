"""Says which BLAS NumPy's products run on."""

import ctypes
import importlib
import itertools
import os

import numpy


def describe() -> str:
    core = importlib.import_module("numpy._core._multiarray_umath")
    # A look-up in NumPy's module also searches the libraries that it links, except on Windows.
    linked = ctypes.CDLL(core.__file__)
    for prefix, suffix in itertools.product(("scipy_", ""), ("64_", "")):
        if get_kernel := getattr(linked, f"{prefix}openblas_get_corename{suffix}", None):
            get_kernel.restype = ctypes.c_char_p
            threads = linked[f"{prefix}openblas_get_num_threads{suffix}"]()
            text = f"OpenBLAS, {get_kernel().decode()} kernel, {threads} threads"
            if forced := os.environ.get("OPENBLAS_CORETYPE"):
                text += f"; OPENBLAS_CORETYPE={forced} is set"
            if core.__cpu_features__.get("AVX512F"):
                text += "; the processor has AVX-512"
            return text
    built_with = numpy.show_config("dicts").get("Build Dependencies", {})
    return f"BLAS: {built_with.get('blas', {}).get('name', 'unknown')}"
