"""Packing bits into bytes and back, and swapping bytes."""

from typing import Any

from clarray import _core
from clarray._core import ndarray
from clarray._routines.operands import on_device

__all__ = ["packbits", "unpackbits"]


def _is_big(op: str, bitorder: str) -> bool:
    if bitorder not in ("big", "little"):
        raise ValueError(f"{op}: bitorder must be 'big' or 'little', not {bitorder!r}")
    return bitorder == "big"


def packbits(a: ndarray, axis: int | None = None, bitorder: str = "big") -> Any:
    """Packs each eight elements along an axis into a uint8, as ones where they are not zero."""
    return _core.packbits(on_device("packbits", a), axis, _is_big("packbits", bitorder))


def unpackbits(
    a: ndarray, axis: int | None = None, count: int | None = None, bitorder: str = "big"
) -> Any:
    """Spreads each uint8 along an axis into eight zeros and ones.

    `count` is how many to give, or if it is negative, how many to leave off the end.
    """
    return _core.unpackbits(
        on_device("unpackbits", a), axis, count, _is_big("unpackbits", bitorder)
    )


def byteswap(self: ndarray, inplace: bool = False) -> ndarray:
    """Reverses the bytes of each number, or each part of a complex one, in a copy or in place."""
    swapped: ndarray = _core.byteswap(self, bool(inplace))
    return self if inplace else swapped
