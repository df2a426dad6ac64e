"""How a CuPy program learns whether a forked child could still use the devices."""

from clarray import _core


class CUDADriverError(RuntimeError):
    pass


def ctxGetCurrent() -> int:
    """Raises CUDADriverError until this process has called an OpenCL driver."""
    if not _core.has_called_drivers():
        raise CUDADriverError("no OpenCL driver has been called yet")
    return 1
