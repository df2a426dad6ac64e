"""Stand-ins for the CUDA and private modules that CuPy's tests import, so that the tests load.

None computes a result. A switch between CuPy's implementations does nothing, a public name leads to
clarray's, and any other call raises "CuPy internal".
"""

import importlib
import math
import sys
import types
import warnings

import numpy

MODULES = """
    cupy._core._accelerator cupy._core._cub_reduction cupy._core._gufuncs
    cupy._core._routines_linalg cupy._core._routines_math cupy._core._scalar cupy._core.core
    cupy._core.flags cupy._core.internal cupy._environment cupy._indexing cupy.cublas
    cupy.cuda._compiler_cache cupy.cuda.compiler cupy.cuda.cub cupy.cuda.cufft cupy.cuda.curand
    cupy.cuda.cutensor cupy.cuda.device cupy.cuda.driver cupy.cuda.texture cupy.fft._fft
    cupy.fft.config cupy.linalg._util cupy.random._distributions cupy.random._generator
    cupy.random._bit_generator
    cupyx.cusolver cupyx.scipy.sparse cupy_backends cupy_backends.cuda cupy_backends.cuda.api
    cupy_backends.cuda.libs
""".split()  # noqa: SIM905


def ignore(*args):
    return []


def cuda_version():
    """Recent, so that no test skips itself for an old CUDA."""
    return 13000


class UnusedCache:
    def __init__(self, *args):
        pass


class FftConfig:
    """CuPy's switch between two ways of planning, which warns at each use."""

    is_on = True

    @property
    def enable_nd_planning(self):
        warnings.warn("enable_nd_planning", DeprecationWarning, stacklevel=2)
        return self.is_on

    @enable_nd_planning.setter
    def enable_nd_planning(self, is_on):
        warnings.warn("enable_nd_planning", DeprecationWarning, stacklevel=2)
        self.is_on = is_on


def expected_identities(batch, n, dtype):
    """What the tests of `svd` compare with."""
    return numpy.broadcast_to(numpy.eye(n, dtype=dtype), (*batch, n, n))


def expected_shape(size):
    """What the tests of random numbers compare with."""
    return tuple(size) if numpy.iterable(size) else (size,)


# The tests reach the public names of `cupy.random` through the private modules that define them.
RANDOM = {
    name: value
    for name, value in vars(importlib.import_module("cupy.random")).items()
    if not name.startswith("_")
}

VALUES = {
    "cupy._core": {
        "get_size": expected_shape,
        "create_reduction_func": lambda name, *args: StandIn(name),
        "get_compute_type": ignore,
        "set_compute_type": ignore,
        "get_reduction_accelerators": ignore,
        "set_reduction_accelerators": ignore,
    },
    "cupy._core._accelerator": {
        "get_routine_accelerators": ignore,
        "set_routine_accelerators": ignore,
        "get_reduction_accelerators": ignore,
        "set_reduction_accelerators": ignore,
    },
    "cupy._core._cub_reduction": {"_CUB_REDUCE_SIZE_THRESHOLD": 1},
    "cupy._core.internal": {"prod": math.prod},
    "cupy._util": {"ENABLE_SLICE_COPY": False},
    "cupy.cuda": {"get_local_runtime_version": cuda_version, "get_nvcc_path": lambda: ""},
    "cupy.cuda._compiler_cache": {"DiskKernelCacheBackend": UnusedCache},
    "cupy.cuda.compiler": {"_run_cc": lambda *args: "release 13.0"},  # what nvcc would say
    "cupy.cuda.device": {"get_compute_capability": lambda: "90"},
    "cupy.cuda.driver": {"get_build_version": cuda_version},
    "cupy.cuda.runtime": {
        "runtimeGetVersion": cuda_version,
        "cudaDevAttrCooperativeLaunch": 0,
        "deviceGetAttribute": lambda attribute, device: True,
    },
    "cupy.cuda.cub": {"available": False},
    "cupy.cuda.cutensor": {"available": False},
    "cupy.cublas": {"get_batched_gesv_limit": ignore, "set_batched_gesv_limit": ignore},
    "cupy.fft": {"config": FftConfig()},
    "cupy.linalg._util": {"stacked_identity": expected_identities},
    "cupy.random._bit_generator": RANDOM,
    "cupy.random._distributions": RANDOM,
    "cupy.random._generator": RANDOM,
    "cupyx.cusolver": {"check_availability": lambda name: True},
    "cupy_backends.cuda.api": {"runtime": importlib.import_module("cupy.cuda.runtime")},
}


class StandIn(types.ModuleType):
    def __getattr__(self, name):
        if name.startswith("__") or name in ("pytestmark", "_pytestfixturefunction"):
            raise AttributeError(name)
        return StandIn(f"{self.__name__}.{name}")

    def __setattr__(self, name, value):
        pass

    def __delattr__(self, name):
        pass

    def __call__(self, *args, **kwargs):
        raise NotImplementedError(f"CuPy internal: {self.__name__}")


def install():
    for name in MODULES:
        parent, _, child = name.rpartition(".")
        sys.modules[name] = module = StandIn(name)
        vars(module)["__path__"] = []
        if parent:
            vars(importlib.import_module(parent))[child] = module
    for name, values in VALUES.items():
        vars(importlib.import_module(name)).update(values)
