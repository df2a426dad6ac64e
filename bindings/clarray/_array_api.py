"""What the Array API standard asks beyond functions: the namespace and its inspection.

The namespace is `clarray` itself.
"""

import sys
from types import ModuleType
from typing import Any

import numpy

from clarray import _core
from clarray._core import Device, ndarray

VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

_STANDARD_DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("float32", "float64", "complex64", "complex128"),
)


def array_namespace(self: ndarray, /, *, api_version: str | None = None) -> ModuleType:
    """The module with the standard's functions, which is clarray."""
    if api_version is not None and api_version not in VERSIONS:
        raise ValueError(f"clarray has the Array API versions {VERSIONS}, not {api_version!r}")
    return sys.modules["clarray"]


class NamespaceInfo:
    """What clarray and its devices can do, in the terms of the Array API standard."""

    def capabilities(self) -> dict[str, bool | int]:
        """The optional features, and the most dimensions that an array may have."""
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _core.max_ndim,
        }

    def default_device(self) -> Device:
        """The current device, on which new arrays are made."""
        return Device()

    def devices(self) -> tuple[Device, ...]:
        """All the usable devices, the best first."""
        return tuple(map(Device, range(len(_core.device_table()))))

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, numpy.dtype[Any]]:
        """The dtypes that Python's numbers take on a device."""
        with Device(device):
            return {
                "real floating": _core.to_dtype(float),
                "complex floating": _core.to_dtype(complex),
                "integral": _core.to_dtype(int),
                "indexing": _core.to_dtype("int64"),
            }

    def dtypes(
        self, *, device: Device | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, numpy.dtype[Any]]:
        """The standard's dtypes that a device can compute in, by name. `kind` is as for isdtype."""
        has_doubles = self.default_dtypes(device=device)["real floating"] == numpy.float64
        return {
            dtype.name: dtype
            for dtype in map(numpy.dtype, _STANDARD_DTYPES)
            if (has_doubles or dtype.name not in ("float64", "complex128"))
            and (kind is None or numpy.isdtype(dtype, kind))
        }
