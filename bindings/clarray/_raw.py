"""Whole kernels in CUDA C or OpenCL C. docs/raw-kernels.md describes them."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy

from clarray import _core
from clarray._kernels import option_list
from clarray.cuda.memory import Memory, MemoryPointer
from clarray.cuda.stream import Stream

# CuPy's attributes that OpenCL cannot tell. CuPy gives -1 for those that CUDA lacks.
_UNKNOWN = (
    "const_size_bytes",
    "num_regs",
    "ptx_version",
    "binary_version",
    "cache_mode_ca",
    "preferred_shared_memory_carveout",
)


def _simplify(argument: object) -> object:
    """An argument that is no device array and no number, in a form that `_core` takes."""
    if isinstance(argument, MemoryPointer):
        memory = argument.mem
        start = argument.ptr - memory.ptr
        return (_core.view_bytes(memory.array, (memory.size - start,), "uint8", (1,), start),)
    if isinstance(argument, numpy.ndarray | numpy.void) and argument.size == 1:
        if argument.dtype.kind == "V" and not argument.dtype.hasobject:
            return argument.tobytes()
        return numpy.asarray(argument).reshape(())[()]
    raise TypeError(
        f"a kernel takes device arrays, numbers and single structs, not {type(argument).__name__};"
        " move data to the device with asarray"
    )


def _require_text(part: str, text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"a kernel's {part} must be a string, not {text!r}")


class RawModule:
    """The kernels of one source, from a string or a file, as CuPy's class holds them.

    `backend`, `translate_cucomplex` and `jitify` are accepted, and change nothing.
    """

    def __init__(
        self,
        *,
        code: str | None = None,
        path: str | os.PathLike[str] | None = None,
        options: Sequence[str] = (),
        backend: str = "nvrtc",
        translate_cucomplex: bool = False,
        enable_cooperative_groups: bool = False,
        name_expressions: Sequence[str] | None = None,
        jitify: bool | None = None,
    ) -> None:
        if (code is None) == (path is None):
            raise TypeError("RawModule takes exactly one of `code` and `path`")
        if enable_cooperative_groups:
            raise NotImplementedError("cooperative groups are not supported; launch twice instead")
        if path is not None:
            if Path(path).suffix in (".ptx", ".cubin", ".fatbin"):
                raise ValueError(f"{path} is compiled for CUDA; give the kernel's source instead")
            self._source = Path(path).read_bytes()
        else:
            _require_text("code", code)
            self._source = str(code).encode()
        self.code = code
        self.file_path = path
        self.options = tuple(option_list(options))
        self.backend = backend
        self.name_expressions = None if name_expressions is None else tuple(name_expressions)
        self._load()

    def _load(self) -> None:
        self._module = _core.RawModule(self._source, self.options)  # type: ignore[arg-type]
        self._kernels: dict[str, Any] = {}

    def _kernel(self, name: str) -> Any:
        _require_text("name", name)
        if name not in self._kernels:
            self._kernels[name] = _core.RawKernel(self._module, name.encode())  # type: ignore[arg-type]
        return self._kernels[name]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_module": None, "_kernels": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()

    def compile(self, log_stream: object = None) -> None:
        """Reads the source, and builds the kernels of `name_expressions`."""
        self._module.check()
        for name in self.name_expressions or ():
            self.get_function(name)

    def get_function(self, name: str) -> "RawKernel":
        """Builds a kernel for the current device. `name` may be such as `scale<float>`."""
        kernel = RawKernel.__new__(RawKernel)
        kernel._attach(self, name)
        kernel.compile()
        return kernel

    def get_global(self, name: str) -> MemoryPointer:
        """Where a `__device__` or `__constant__` variable lies on the current device."""
        return MemoryPointer(Memory(self._module.get_global(name)), 0)


@functools.lru_cache(maxsize=64)
def _module_of(code: str, options: tuple[str, ...], backend: str, **settings: Any) -> RawModule:
    """Programs often make the same RawKernel again for each call."""
    return RawModule(code=code, options=options, backend=backend, **settings)


class RawKernel:
    """One kernel in CUDA C or OpenCL C, which is compiled at its first use."""

    def __init__(
        self,
        code: str,
        name: str,
        options: Sequence[str] = (),
        backend: str = "nvrtc",
        **settings: Any,
    ) -> None:
        _require_text("code", code)
        self._attach(_module_of(code, tuple(option_list(options)), backend, **settings), name)

    def _attach(self, module: RawModule, name: str) -> None:
        self._module = module
        self._kernel = module._kernel(name)
        self.name = name
        self.code = module.code
        self.options = module.options
        self.backend = module.backend

    def __getstate__(self) -> tuple[RawModule, str]:
        return self._module, self.name

    def __setstate__(self, state: tuple[RawModule, str]) -> None:
        self._attach(*state)

    def __call__(
        self,
        grid: Sequence[int],
        block: Sequence[int],
        args: Sequence[Any],
        *,
        shared_mem: int = 0,
        stream: Stream | None = None,
    ) -> None:
        """Launches `grid` blocks of `block` threads, with `shared_mem` bytes of dynamic memory."""
        if type(args) is not tuple:
            if not isinstance(args, list | tuple):
                raise TypeError(f"{self.name}: `args` must be a tuple, such as (x,)")
            args = tuple(args)
        if stream is not None:
            with stream:
                return self(grid, block, args, shared_mem=shared_mem)
        self._kernel.launch(grid, block, args, shared_mem, _simplify)

    def compile(self, log_stream: object = None) -> None:
        self._kernel.attributes()

    @property
    def attributes(self) -> dict[str, int]:
        """CuPy's attributes, on the current device. Those that OpenCL cannot tell are -1."""
        threads, shared, dynamic, private = self._kernel.attributes()
        return dict.fromkeys(_UNKNOWN, -1) | {
            "max_threads_per_block": threads,
            "shared_size_bytes": shared,
            "max_dynamic_shared_size_bytes": dynamic,
            "local_size_bytes": private,
        }

    def __getattr__(self, name: str) -> int:
        if name in _UNKNOWN or name.endswith(("_size_bytes", "_per_block")):
            attributes = self.attributes
            if name in attributes:
                return attributes[name]
        raise AttributeError(f"'RawKernel' object has no attribute {name!r}")
