"""The table of names in docs/cupy.md."""

import pkgutil
import re
from pathlib import Path

import clarray

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "cupy.md").read_text()
TABLE = MANUAL[MANUAL.index("| Topic") : MANUAL.index("An `ndarray` has")]
NAMES = set(re.findall(r"`([a-z][\w.]*)`", TABLE))


def test_every_listed_name_exists():
    assert len(NAMES) > 100
    for name in NAMES:
        pkgutil.resolve_name(f"clarray.{name}")


def test_every_ufunc_is_listed():
    ufuncs = {name for name, value in vars(clarray).items() if isinstance(value, clarray.ufunc)}
    assert ufuncs <= NAMES
