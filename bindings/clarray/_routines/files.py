"""Arrays from and to files, buffers and text, through NumPy."""

import os
import pickle
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

from clarray._core import ndarray
from clarray._routines.conversion import asarray, asnumpy
from clarray._routines.replacement import replacing, writing

__all__ = [
    "frombuffer",
    "fromfile",
    "fromiter",
    "fromstring",
    "genfromtxt",
    "load",
    "loadtxt",
    "save",
    "savetxt",
    "savez",
    "savez_compressed",
]

_TEXT = "utf-8-sig"  # UTF-8, with or without a byte order mark


def _upload(host: NDArray[Any], dtype: DTypeLike | None) -> ndarray:
    """What NumPy has read as `dtype`. On the device, `float` may be narrower."""
    return asarray(host, dtype if dtype is float or dtype is complex else None)


def frombuffer(buffer: Any, dtype: DTypeLike = float, count: int = -1, offset: int = 0) -> ndarray:
    """A vector that is a copy of a host buffer's bytes, from `offset`."""
    return _upload(numpy.frombuffer(buffer, dtype, count, offset), dtype)


def fromfile(
    file: Any, dtype: DTypeLike = float, count: int = -1, sep: str = "", offset: int = 0
) -> ndarray:
    """A vector from a file's raw bytes or, with `sep`, from its text."""
    if sep and count < 0 and not offset and isinstance(file, str | os.PathLike):
        return fromstring(Path(file).read_text(_TEXT), dtype, sep=sep)
    return _upload(numpy.fromfile(file, dtype, count, sep, offset), dtype)


def fromiter(iter: Iterable[Any], dtype: DTypeLike, count: int = -1) -> ndarray:
    """A vector of the numbers that an iterable gives."""
    return _upload(numpy.fromiter(iter, dtype, count), dtype)


def fromstring(
    string: str | bytes, dtype: DTypeLike = float, count: int = -1, *, sep: str
) -> ndarray:
    """A vector of the numbers in a text."""
    return _upload(numpy.fromstring(string, dtype, count, sep=sep), dtype)


def loadtxt(
    fname: Any,
    dtype: DTypeLike = float,
    comments: Any = "#",
    delimiter: str | None = None,
    converters: Any = None,
    skiprows: int = 0,
    usecols: Any = None,
    unpack: bool = False,
    ndmin: Any = 0,
    encoding: str | None = None,
    max_rows: int | None = None,
    *,
    quotechar: str | None = None,
) -> ndarray:
    """A table of numbers from a text file, as `numpy.loadtxt` reads it, but in UTF-8 by default."""
    rows = (comments, delimiter, converters, skiprows, usecols, unpack, ndmin)
    host = numpy.loadtxt(fname, dtype, *rows, encoding or _TEXT, max_rows, quotechar=quotechar)
    return _upload(host, dtype)


def genfromtxt(
    fname: Any,
    dtype: DTypeLike | None = float,
    comments: str = "#",
    delimiter: Any = None,
    skip_header: int = 0,
    skip_footer: int = 0,
    converters: Any = None,
    missing_values: Any = None,
    filling_values: Any = None,
    usecols: Any = None,
    *,
    autostrip: bool = False,
    unpack: bool | None = None,
    loose: bool = True,
    invalid_raise: bool = True,
    max_rows: int | None = None,
    encoding: str | None = None,
    ndmin: Any = 0,
) -> ndarray:
    """A table of numbers that may have gaps, as `numpy.genfromtxt` reads it, less names."""
    rows = (comments, delimiter, skip_header, skip_footer, converters)
    host = numpy.genfromtxt(
        fname,
        dtype,
        *rows,
        missing_values,
        filling_values,
        usecols,
        autostrip=autostrip,
        unpack=unpack,
        loose=loose,
        invalid_raise=invalid_raise,
        max_rows=max_rows,
        encoding=encoding or _TEXT,
        ndmin=ndmin,
    )
    return _upload(host, dtype)


class NpzFile(Mapping[str, ndarray]):
    """The arrays in an .npz file, by name. Each is read and uploaded whenever it is asked for."""

    def __init__(self, archive: Any) -> None:
        self._archive = archive
        self.files: list[str] = archive.files

    def __getitem__(self, name: str) -> ndarray:
        return asarray(self._archive[name])

    def __contains__(self, name: object) -> bool:
        return name in self._archive

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __enter__(self) -> "NpzFile":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the file."""
        self._archive.close()


def load(file: Any, mmap_mode: Any = None, allow_pickle: bool | None = False) -> Any:
    """The array in an .npy file, or a mapping of those in an .npz file, on the current device.

    A pickle can run any code, so it is loaded only with `allow_pickle`.
    """
    if mmap_mode not in (None, "r", "c"):
        raise ValueError(f"load: the result is a copy, so mmap_mode cannot be {mmap_mode!r}")
    loaded = numpy.load(file, mmap_mode, bool(allow_pickle))
    if isinstance(loaded, numpy.lib.npyio.NpzFile):
        return NpzFile(loaded)
    return asarray(loaded) if isinstance(loaded, numpy.ndarray) else loaded


def _download(op: str, value: Any, allow_pickle: bool | None) -> NDArray[Any]:
    host = asnumpy(value, order="A")
    if host.dtype.hasobject and allow_pickle is False:
        raise ValueError(f"{op}: Python objects can only be saved with allow_pickle")
    return host


def save(file: Any, arr: Any, allow_pickle: bool | None = True) -> None:
    """Writes an array to an .npy file."""
    host = _download("save", arr, allow_pickle)
    with writing(file, ".npy") as stream:
        numpy.save(stream, host)


def _save_many(write: Any, file: Any, args: Any, kwds: Any, allow_pickle: bool) -> None:
    unnamed = [_download(write.__name__, value, allow_pickle) for value in args]
    named = {name: _download(write.__name__, value, allow_pickle) for name, value in kwds.items()}
    with writing(file, ".npz") as stream:
        write(stream, *unnamed, **named)


def savez(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """Writes arrays to an .npz file, under their keywords or as "arr_0", "arr_1" and so on."""
    _save_many(numpy.savez, file, args, kwds, allow_pickle)


def savez_compressed(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """As `savez`, but the file is compressed."""
    _save_many(numpy.savez_compressed, file, args, kwds, allow_pickle)


def savetxt(
    fname: Any,
    X: Any,
    fmt: Any = "%.18e",
    delimiter: str = " ",
    newline: str = "\n",
    header: str = "",
    footer: str = "",
    comments: str = "# ",
    encoding: str | None = None,
) -> None:
    """Writes a vector or a matrix to a text file, in UTF-8 by default."""
    host = asnumpy(X)
    if host.ndim not in (1, 2):
        raise ValueError(f"savetxt: needs a vector or a matrix, not shape {host.shape}")
    layout = (fmt, delimiter, newline, header, footer, comments)
    with replacing(fname) as place:
        numpy.savetxt(place, host, *layout, encoding or "utf-8")


def tofile(self: ndarray, fid: Any, sep: str = "", format: str = "%s") -> None:
    """Writes the elements to a file in C order: their raw bytes or, with `sep`, as text."""
    host = asnumpy(self)
    with writing(fid) as stream:
        host.tofile(stream, sep, format)


def dumps(self: ndarray) -> bytes:
    """The array's pickle."""
    return pickle.dumps(self)


def dump(self: ndarray, file: Any) -> None:
    """Writes the array's pickle to a path or an open file."""
    data = dumps(self)
    with writing(file) as stream:
        stream.write(data)
