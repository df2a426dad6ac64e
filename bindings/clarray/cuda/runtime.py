"""The calls of CUDA's runtime that have a meaning on OpenCL."""

from clarray import _core

is_hip = False


def is_available() -> bool:
    try:
        return getDeviceCount() > 0
    except _core.DeviceError:
        return False


def runtimeGetVersion() -> int:
    """The current device's version of OpenCL, as 1000 * major + 10 * minor."""
    version = _core.device_table()[getDevice()]["version"]  # "OpenCL 1.2 and the maker's words"
    major, minor = version.split()[1].split(".")
    return 1000 * int(major) + 10 * int(minor)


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
