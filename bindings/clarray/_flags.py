"""`ndarray.flags`."""

from clarray._core import ndarray

_SHOWN = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE")
_OTHERS = (
    "ALIGNED",
    "BEHAVED",
    "CARRAY",
    "CONTIGUOUS",
    "FNC",
    "FORC",
    "FORTRAN",
    "WRITEBACKIFCOPY",
)
_ATTRIBUTES = {key: key.lower() for key in _SHOWN + _OTHERS} | {
    "A": "aligned",
    "B": "behaved",
    "C": "c_contiguous",
    "CA": "carray",
    "F": "f_contiguous",
    "O": "owndata",
    "W": "writeable",
    "X": "writebackifcopy",
}


class Flags:
    """An array's layout, as attributes or by NumPy's keys. None can be set."""

    __slots__ = ("_array",)

    def __init__(self, a: ndarray) -> None:
        self._array = a

    c_contiguous = contiguous = property(lambda self: self._array._c_contiguous)
    f_contiguous = fortran = property(lambda self: self._array._f_contiguous)
    fnc = property(lambda self: self.f_contiguous and not self.c_contiguous)
    forc = property(lambda self: self.f_contiguous or self.c_contiguous)
    owndata = property(lambda self: self._array.base is None)
    writeable = behaved = property(lambda self: self._array._writeable)
    carray = property(lambda self: self.writeable and self.c_contiguous)
    aligned = True  # strides and offsets are whole elements
    writebackifcopy = False

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, _ATTRIBUTES[key]))

    def __repr__(self) -> str:
        return "\n".join(f"  {key} : {self[key]}" for key in _SHOWN)
