"""List the OpenCL platforms and devices, the default first."""

import argparse
import json
from collections.abc import Mapping
from typing import Any

import clarray
from clarray import _core


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with sizes in bytes")


def execute(arguments: argparse.Namespace) -> None:
    if arguments.json:
        _print_json()
    else:
        _print_text()


def _print_json() -> None:
    """Prints a valid document even when there is no device."""
    report: dict[str, object] = {
        "version": clarray.__version__,
        "platforms": _core.platform_table(),
        "devices": [],
    }
    try:
        report["devices"] = _core.device_table()
    except clarray.DeviceError as error:
        report["error"] = str(error)
        raise
    finally:
        print(json.dumps(report, indent=2))


def _print_text() -> None:
    print(f"clarray {clarray.__version__}")
    platforms = _core.platform_table()
    for index, platform in enumerate(platforms):
        problem = f"; cannot be used: {platform['problem']}" if platform["problem"] else ""
        print(f"platform {index}: {platform['name']}, {platform['version']}{problem}")
    devices = _core.device_table()
    for position, device in enumerate(devices):
        note = " (default)" if position == 0 else ""
        _print_device(f"[{device['index']}] {device['name']}{note}", device)
    for platform in platforms:
        for device in platform["unusable_devices"]:
            _print_device(f"{device['name']} cannot be used: {device['problem']}", device)
    if len(devices) > 1:
        print("\nTo choose another default, set CLARRAY_DEVICE to its [index] or part of its name.")


def _print_device(heading: str, device: Mapping[str, Any]) -> None:
    print(f"\n{heading}")
    for label, text in describe(device).items():
        print(f"    {label:<10}{text}")


def describe(device: Mapping[str, Any]) -> dict[str, str]:
    sharing = " shared with the host" if device["unified_memory"] else ""
    emulated = "" if device["dedicated_local_memory"] else " (emulated)"
    sides = " x ".join(map(str, device["max_work_item_sizes"]))
    return {
        "type": f"{device['type']}, {device['vendor']}",
        "platform": f"{device['platform']} ({device['platform_index']}:{device['device_index']})",
        "driver": f"{device['driver']}, {device['version']}",
        "compute": (
            f"{device['compute_units']} units at {device['clock_mhz']} MHz, "
            f"work-groups of up to {device['max_work_group_size']} within {sides}"
        ),
        "memory": (
            f"{_format_bytes(device['memory'])}{sharing}, "
            f"{_format_bytes(device['max_allocation'])} for one array, "
            f"{_format_bytes(device['local_memory'])} local{emulated}, "
            f"{device['address_bits']}-bit addresses"
        ),
        "float64": "yes" if device["fp64"] else "no",
    }


def _format_bytes(count: int) -> str:
    for unit, size in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if count >= size:
            return f"{round(count / size, 1):g} {unit}"
    return f"{count} B"
