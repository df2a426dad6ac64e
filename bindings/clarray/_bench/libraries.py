"""The libraries that can be timed, behind one interface."""

import contextlib
import functools
import importlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy

import clarray
from clarray import _core
from clarray._bench import clblast_xp, host_blas, pyopencl_xp

UNFUSED = "clarray-unfused"
CAPTURED, TF32, GRAPHS = "clarray-captured", "torch-tf32", "torch-graphs"
# Other ways to train with a library. Each has a process of its own.
TRAINING_MODES = {CAPTURED: "clarray", TF32: "torch", GRAPHS: "torch"}


class Absent(Exception):
    """A library has no such op."""


def _nothing() -> None:
    pass


@dataclass(frozen=True)
class Library:
    name: str
    xp: Any
    version: str
    device: str = "the host"
    on_gpu: bool = False
    upload: Callable[[Any], Any] = numpy.asarray
    download: Callable[[Any, tuple[slice, ...]], Any] = lambda array, part: array[part]
    copy: Callable[[Any], Any] = lambda array: array.copy()
    flush: Callable[[], None] = _nothing  # launches what is pending
    wait: Callable[[], None] = _nothing
    release: Callable[[], None] = _nothing  # returns cached memory to the device
    compile_count: Callable[[], int] | None = None  # if later calls may compile too
    scope: Callable[[], contextlib.AbstractContextManager[Any]] = contextlib.nullcontext
    lacks: tuple[type[Exception], ...] = ()  # how it says that it has no such op

    @property
    def is_ours(self) -> bool:
        return self.xp is clarray


def _like_cupy(name: str, xp: Any, device: str, on_gpu: bool) -> Library:
    return Library(
        name,
        xp,
        xp.__version__,
        device,
        on_gpu,
        upload=xp.asarray,
        download=lambda array, part: (array[part] if part else array).get(),
        wait=xp.cuda.Device().synchronize,
        release=xp.get_default_memory_pool().free_all_blocks,
    )


def _clarray() -> Library:
    device = _core.device_table()[0]
    library = _like_cupy("clarray", clarray, device["name"], device["type"] != "CPU")
    return replace(library, flush=clarray.flush, compile_count=_core.compile_count)


@contextlib.contextmanager
def _fusion_off() -> Iterator[None]:
    previous = clarray.set_fusion("off")
    try:
        yield
    finally:
        clarray.set_fusion(previous)


def _set_tf32(is_allowed: bool) -> None:
    """TF32 keeps 10 bits of a float32 operand. Call this before a library that has it loads."""
    for switch in ("NVIDIA_TF32_OVERRIDE", "CUPY_TF32", "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE"):
        os.environ[switch] = "0"
        if is_allowed:
            del os.environ[switch]


def _cupy() -> Library:
    _set_tf32(False)
    cupy = importlib.import_module("cupy")
    if cupy is clarray:
        raise ImportError("`cupy` is an alias of clarray in this process")
    device = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    return replace(_like_cupy("cupy", cupy, device, True), lacks=(NotImplementedError,))


def _pyopencl() -> Library:
    device = _core.device_table()[0]
    xp = pyopencl_xp.make(device)
    return Library(
        "pyopencl",
        xp,
        xp.version,
        device["name"],
        device["type"] != "CPU",
        upload=xp.array,
        download=lambda array, part: array.get()[part],
        wait=xp.queue.finish,
        release=xp.pool.free_held,
        lacks=(Exception,),  # it refuses broadcasts, strides and float16 in many ways
    )


def _clblast() -> Library:
    opencl = _pyopencl()
    xp = clblast_xp.CLBlast(opencl.xp)
    return replace(
        opencl,
        name="clblast",
        xp=xp,
        version=xp.version,
        download=xp.download,
        lacks=(NotImplementedError,),
    )


@functools.cache
def torch_device(torch: Any) -> Any:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _torch(allows_tf32: bool = False) -> Library:
    _set_tf32(allows_tf32)
    torch = importlib.import_module("torch")
    torch.set_float32_matmul_precision("high" if allows_tf32 else "highest")
    torch.backends.cudnn.allow_tf32 = allows_tf32
    torch.backends.cudnn.benchmark = True
    device = torch_device(torch)
    library = Library(
        "torch",
        torch,
        str(torch.__version__),
        upload=lambda host: torch.from_numpy(host).to(device),
        download=lambda array, part: array[part].cpu().numpy(),
        copy=torch.clone,
    )
    if device.type == "cpu":
        return library
    return replace(
        library,
        device=torch.cuda.get_device_name(),
        on_gpu=True,
        wait=torch.cuda.synchronize,
        release=torch.cuda.empty_cache,
    )


LOADERS: dict[str, Callable[[], Library]] = {
    "clarray": _clarray,
    UNFUSED: lambda: replace(_clarray(), name=UNFUSED, scope=_fusion_off),
    "cupy": _cupy,
    "pyopencl": _pyopencl,
    "clblast": _clblast,
    "torch": _torch,
    "numpy": lambda: Library("numpy", numpy, f"{numpy.__version__} ({host_blas.describe()})"),
}


def load_for_training(name: str) -> Library:
    """A library or one of its modes, for a process that has no other."""
    library = (
        _torch(allows_tf32=True) if name == TF32 else LOADERS[TRAINING_MODES.get(name, name)]()
    )
    return replace(library, name=name)


def training_modes(libraries: list[Library]) -> list[Library]:
    """Those that these libraries have. PyTorch's need a GPU."""
    return [
        replace(library, name=mode)
        for mode, name in TRAINING_MODES.items()
        for library in libraries
        if library.name == name and (library.is_ours or library.on_gpu)
    ]
