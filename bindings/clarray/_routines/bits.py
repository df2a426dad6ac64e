"""Packing bits into bytes, and back."""

import operator
from typing import Any

from clarray import _core
from clarray._core import ndarray
from clarray._routines.creation import zeros
from clarray._routines.operands import on_device
from clarray._routines.ranges import arange

__all__ = ["packbits", "unpackbits"]


def _shifts(op: str, bitorder: str, a: ndarray) -> Any:
    """The place in its byte of each of eight bits."""
    if bitorder not in ("big", "little"):
        raise ValueError(f"{op}: bitorder must be 'big' or 'little', not {bitorder!r}")
    span = (7, -1, -1) if bitorder == "big" else (0, 8, 1)
    return arange(*span, "int8", device=a.device).view("uint8")


def _last(a: Any, axis: int | None) -> Any:
    """The array with `axis` last, or flat if there is none."""
    return a.ravel() if axis is None or a.ndim == 0 else _core.moveaxis(a, axis, -1)


def _restored(rows: Any, axis: int | None) -> Any:
    return rows if axis is None else _core.moveaxis(rows, -1, axis).astype("uint8", "C", copy=False)


def _resized(rows: Any, length: int) -> Any:
    """Cuts the last axis short, or pads it with zeros."""
    if length <= rows.shape[-1]:
        return rows[..., :length]
    padded = zeros((*rows.shape[:-1], length), rows.dtype, device=rows.device)
    padded[..., : rows.shape[-1]] = rows
    return padded


def packbits(a: ndarray, axis: int | None = None, bitorder: str = "big") -> Any:
    """Packs each eight elements along an axis into a uint8, as ones where they are not zero."""
    a = on_device("packbits", a)
    if a.dtype.kind not in "biu":
        raise TypeError(f"packbits: needs bools or integers, not {a.dtype}")
    shifts, rows = _shifts("packbits", bitorder, a), _last(a, axis)
    count = -(-rows.shape[-1] // 8)
    bits = _resized(rows, 8 * count).reshape(*rows.shape[:-1], count, 8) != 0
    return _restored((bits << shifts).sum(-1, "uint8"), axis)


def unpackbits(
    a: ndarray, axis: int | None = None, count: int | None = None, bitorder: str = "big"
) -> Any:
    """Spreads each uint8 along an axis into eight zeros and ones.

    `count` is how many to give, or if it is negative, how many to leave off the end.
    """
    a = on_device("unpackbits", a)
    if a.dtype != "uint8":
        raise TypeError(f"unpackbits: needs uint8, not {a.dtype}")
    shifts, rows = _shifts("unpackbits", bitorder, a), _last(a, axis)
    total = 8 * rows.shape[-1]
    length = total if count is None else operator.index(count)
    if length < -total:
        raise ValueError(f"unpackbits: cannot leave {-length} bits off {total}")
    bits = ((rows[..., None] >> shifts) & 1).reshape(*rows.shape[:-1], total)
    return _restored(_resized(bits, length if length >= 0 else total + length), axis)
