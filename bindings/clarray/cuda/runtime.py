"""The calls of CUDA's runtime that have a meaning on OpenCL."""

from clarray import _core

is_hip = False


def is_available() -> bool:
    try:
        return getDeviceCount() > 0
    except _core.DeviceError:
        return False


def getDeviceCount() -> int:
    return len(_core.device_table())


def getDevice() -> int:
    return _core.current_device()


def setDevice(device: int) -> None:
    _core.Device(device).use()


def deviceSynchronize() -> None:
    _core.Device().synchronize()


def memGetInfo() -> tuple[int, int]:
    return _core.Device().mem_info
