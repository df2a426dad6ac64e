"""Users' own kernels. docs/kernels.md describes their language."""

from collections.abc import Callable, Sequence
from typing import Any

from clarray import _core
from clarray._core import ndarray
from clarray.cuda.stream import Stream, using


def _refuse_macro_options(options: Sequence[str]) -> None:
    """Compiler options are CUDA's, and only those that define a macro could change the meaning."""
    for option in options:
        if option.startswith(("-D", "-U", "--define-macro", "--undefine-macro")):
            raise NotImplementedError(f"put {option!r} in the preamble as a #define or #undef")


class ElementwiseKernel:
    """Runs `operation` once for each element of the broadcast arguments, as CuPy's class does.

    `reduce_dims` and a call's `block_size` are accepted, and clarray chooses for itself.
    """

    def __init__(
        self,
        in_params: str,
        out_params: str,
        operation: str,
        name: str = "kernel",
        reduce_dims: bool = True,
        preamble: str = "",
        no_return: bool = False,
        return_tuple: bool = False,
        *,
        options: Sequence[str] = (),
        loop_prep: str = "",
        after_loop: str = "",
    ) -> None:
        _refuse_macro_options(options)
        self._kernel = _core.ElementwiseKernel(
            in_params, out_params, operation, name, preamble, loop_prep, after_loop
        )
        self.name = self.__name__ = name
        self.operation = operation
        self.preamble = preamble
        self.nin: int = self._kernel.nin
        self.nout: int = self._kernel.nout
        self.no_return = no_return
        self.return_tuple = return_tuple

    def __call__(
        self,
        *args: Any,
        size: int | None = None,
        stream: Stream | None = None,
        block_size: int | None = None,
    ) -> Any:
        if stream is not None:
            with stream:
                return self(*args, size=size)
        outputs = self._kernel.run(args, size)
        if self.no_return:
            return None
        return outputs[0] if self.nout == 1 and not self.return_tuple else outputs


class ReductionKernel:
    """Maps each element, reduces over axes and maps each result, as CuPy's class does."""

    def __init__(
        self,
        in_params: str,
        out_params: str,
        map_expr: str,
        reduce_expr: str,
        post_map_expr: str,
        identity: object,
        name: str = "reduce_kernel",
        reduce_type: str | None = None,
        reduce_dims: bool = True,
        preamble: str = "",
        options: Sequence[str] = (),
    ) -> None:
        _refuse_macro_options(options)
        self._kernel = _core.ReductionKernel(
            in_params,
            out_params,
            map_expr,
            reduce_expr,
            post_map_expr,
            "" if identity is None else str(identity),
            name,
            reduce_type or "",
            preamble,
        )
        self.name = self.__name__ = name
        self.nin: int = self._kernel.nin
        self.nout: int = self._kernel.nout

    def __call__(
        self,
        *args: Any,
        axis: int | Sequence[int] | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        stream: Stream | None = None,
    ) -> Any:
        with using(stream):
            outputs = self._kernel.run(args if out is None else (*args, out), axis, keepdims)
        return outputs[0] if self.nout == 1 else outputs


def fuse(function: Callable[..., Any] | None = None, *, kernel_name: str | None = None) -> Any:
    """CuPy's decorator, with or without arguments. The function runs unchanged, an op at a time."""
    return fuse if function is None else function
