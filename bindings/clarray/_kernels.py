"""Users' own kernels. docs/kernels.md describes their language."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from clarray import _core
from clarray._core import ndarray
from clarray.cuda.stream import Stream, using


def option_list(options: Sequence[str]) -> list[str]:
    """A kernel's compiler options, which may also come as one string."""
    words = options.split() if isinstance(options, str) else list(options)
    if not all(isinstance(word, str) for word in words):
        raise TypeError(f"a kernel's options must be strings, not {options!r}")
    return words


class _Kernel:
    """Holds a kernel of the C++ library, and the strings to make it again after a pickle."""

    _make: ClassVar[Any]

    def __init__(self, options: Sequence[str], **definition: str) -> None:
        for part, text in definition.items():
            if not isinstance(text, str):
                raise TypeError(f"a kernel's {part} must be a string, not {text!r}")
        self._definition = [*(text.encode() for text in definition.values()), option_list(options)]
        self._kernel = self._make(*self._definition)
        self.name = self.__name__ = definition["name"]
        self.nin: int = self._kernel.nin
        self.nout: int = self._kernel.nout

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kernel": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._kernel = self._make(*self._definition)


class ElementwiseKernel(_Kernel):
    """Runs `operation` once for each element of the broadcast arguments, as CuPy's class does.

    `reduce_dims` and a call's `block_size` are accepted, and clarray chooses for itself.
    """

    _make = _core.ElementwiseKernel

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
        super().__init__(
            options,
            in_params=in_params,
            out_params=out_params,
            operation=operation,
            name=name,
            preamble=preamble,
            loop_prep=loop_prep,
            after_loop=after_loop,
        )
        self.operation = operation
        self.preamble = preamble
        self.no_return = no_return
        self.return_tuple = return_tuple

    def __call__(
        self,
        *args: Any,
        size: int | None = None,
        stream: Stream | None = None,
        block_size: int | None = None,
    ) -> Any:
        if block_size is not None and block_size <= 0:
            raise ValueError(f"{self.name}: block_size must be positive, not {block_size}")
        if stream is not None:
            with stream:
                return self(*args, size=size)
        outputs = self._kernel.run(args, size)
        if self.no_return:
            return None
        return outputs[0] if self.nout == 1 and not self.return_tuple else outputs


class ReductionKernel(_Kernel):
    """Maps each element, reduces over axes and maps each result, as CuPy's class does."""

    _make = _core.ReductionKernel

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
        super().__init__(
            options,
            in_params=in_params,
            out_params=out_params,
            map_expr=map_expr,
            reduce_expr=reduce_expr,
            post_map_expr=post_map_expr,
            identity="" if identity is None else str(identity),
            name=name,
            reduce_type="" if reduce_type is None else reduce_type,
            preamble=preamble,
        )

    def __call__(
        self,
        *args: Any,
        axis: int | Sequence[int] | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        stream: Stream | None = None,
    ) -> Any:
        if out is not None:
            if self.nout != 1:
                raise TypeError(
                    f"{self.name} has {self.nout} outputs; pass them after the inputs, not as `out`"
                )
            if len(args) != self.nin:
                raise TypeError(
                    f"{self.name} takes {self.nin} argument(s) beside `out`, not {len(args)}"
                )
            args = (*args, out)
        with using(stream):
            outputs = self._kernel.run(args, axis, bool(keepdims))
        return outputs[0] if self.nout == 1 else outputs


def fuse(function: Callable[..., Any] | None = None, *, kernel_name: str | None = None) -> Any:
    """CuPy's decorator, with or without arguments. It does nothing: ops fuse by themselves."""
    return fuse if function is None else function
