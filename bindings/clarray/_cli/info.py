"""List the OpenCL devices, the default first."""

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
    report: dict[str, object] = {"version": clarray.__version__, "devices": []}
    try:
        report["devices"] = _core.device_table()
    except clarray.DeviceError as error:
        report["error"] = str(error)
        raise
    finally:
        print(json.dumps(report, indent=2))


def _print_text() -> None:
    devices = _core.device_table()
    print(f"clarray {clarray.__version__}")
    for position, device in enumerate(devices):
        print(f"\n[{device['index']}] {device['name']}{' (default)' if position == 0 else ''}")
        for label, text in _describe(device).items():
            print(f"    {label:<10}{text}")
    if len(devices) > 1:
        print("\nTo choose another default, set CLARRAY_DEVICE to its [index] or part of its name.")


def _describe(device: Mapping[str, Any]) -> dict[str, str]:
    sharing = " shared with the host" if device["unified_memory"] else ""
    return {
        "type": f"{device['type']}, {device['vendor']}",
        "platform": f"{device['platform']} ({device['platform_index']}:{device['device_index']})",
        "driver": f"{device['driver']}, {device['version']}",
        "compute": (
            f"{device['compute_units']} units, work-groups of up to {device['max_work_group_size']}"
        ),
        "memory": (
            f"{_format_bytes(device['memory'])}{sharing}, "
            f"{_format_bytes(device['max_allocation'])} for one array, "
            f"{_format_bytes(device['local_memory'])} local"
        ),
        "float64": "yes" if device["fp64"] else "no",
    }


def _format_bytes(count: int) -> str:
    for unit, size in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if count >= size:
            return f"{round(count / size, 1):g} {unit}"
    return f"{count} B"
