"""Loads a second instance of a C++ library, which shares no state with the first.

Copying the file is not enough: the loader merges GNU-unique symbols, such as the static members of
templates, across the whole process. So the copy's C++ symbols are hidden, which binds them within
it. Its C functions stay visible.
"""

import ctypes
import os
import struct
import tempfile
from pathlib import Path

_ELF64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_SECTION = struct.Struct("<4xI16xQQI20x")  # type, offset, size, link
_SYMBOL = struct.Struct("<I2xH16x")  # name, section
_SHT_DYNSYM, _STV_HIDDEN, _VISIBILITY_OFFSET = 11, 2, 5


def file_of(library: str, function: str) -> Path:
    """The file that the loader finds under a library's name, given a function in it."""
    info = (ctypes.c_char_p * 4)()  # a Dl_info, which starts with the path
    ctypes.CDLL(None).dladdr(ctypes.CDLL(library)[function], info)
    return Path(os.fsdecode(info[0] or library))


def load(path: Path) -> ctypes.CDLL:
    image = bytearray(path.read_bytes())
    if not image.startswith(_ELF64_LITTLE_ENDIAN):
        raise OSError(f"{path} is not a 64-bit, little-endian ELF file")
    _hide_cpp_symbols(image)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(image)
        return ctypes.CDLL(str(copy))


def _hide_cpp_symbols(image: bytearray) -> None:
    table, count = struct.unpack_from("<40xQ12xH", image)
    sections = list(_SECTION.iter_unpack(image[table : table + count * _SECTION.size]))
    symbol_tables = [section for section in sections if section[0] == _SHT_DYNSYM]
    if not symbol_tables:
        raise OSError("the library has no section of dynamic symbols")
    _, start, size, link = symbol_tables[0]
    names = sections[link][1]
    for symbol in range(start, start + size, _SYMBOL.size):
        name, defined_in = _SYMBOL.unpack_from(image, symbol)
        if defined_in and image.startswith(b"_Z", names + name):
            image[symbol + _VISIBILITY_OFFSET] = _STV_HIDDEN
