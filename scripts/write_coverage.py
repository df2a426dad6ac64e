"""Writes docs/coverage.md: which of CuPy's names clarray has. `make describe` runs it.

With --list, run where the real CuPy is installed, it writes cupy_names.json instead.
"""

import json
import pkgutil
import sys
import textwrap
from pathlib import Path
from types import ModuleType

NAMES = Path(__file__).with_name("cupy_names.json")
PAGE = Path(__file__).resolve().parents[1] / "docs" / "coverage.md"
NAMESPACES = (
    "cupy",
    "cupy.ndarray",
    "cupy.ufunc",
    "cupy.fft",
    "cupy.linalg",
    "cupy.random",
    "cupy.random.RandomState",
    "cupy.random.Generator",
    "cupy.polynomial.polynomial",
    "cupy.polynomial.polyutils",
    "cupy.lib.stride_tricks",
    "cupy.exceptions",
    "cupy.testing",
    "cupyx",
    "cupyx.scipy.special",
)


def public_names(namespace: str) -> set[str]:
    """Less modules. Empty if there is no such namespace."""
    try:
        holder = pkgutil.resolve_name(namespace)
    except (AttributeError, ImportError):
        return set()
    return {
        name
        for name in dir(holder)
        if name[0] != "_"
        and name != "annotations"
        and not isinstance(getattr(holder, name, None), ModuleType)
    }


def list_cupy() -> str:
    names = {namespace: " ".join(sorted(public_names(namespace))) for namespace in NAMESPACES}
    version = pkgutil.resolve_name("cupy:__version__")
    return json.dumps({"version": version, "names": names}, indent=2) + "\n"


def paragraph(title: str, names: set[str]) -> list[str]:
    words = " ".join(f"`{name}`" for name in sorted(names))
    return [textwrap.fill(f"**{title}:** {words}", 100), ""] if names else []


def page() -> str:
    cupy = json.loads(NAMES.read_text("utf-8"))
    rows, sections = [], []
    for namespace, listed in cupy["names"].items():
        theirs = set(listed.split())
        ours = public_names(namespace.replace("cupyx", "cupy.cupyx").replace("cupy", "clarray", 1))
        rows.append(
            f"| `{namespace}` | {len(theirs)} | {len(theirs & ours)} | {len(theirs - ours)} |"
        )
        sections += [f"## `{namespace}`", ""]
        sections += paragraph("Lacks", theirs - ours) + paragraph("Has", theirs & ours)
        if namespace in ("cupy", "cupy.ndarray", "cupy.linalg"):
            sections += paragraph("Adds", ours - theirs)
    head = [
        "# Coverage of CuPy",
        "",
        f"`make describe` writes this page from the code and the names of CuPy {cupy['version']}.",
        "[cupy.md](cupy.md) says where behaviour differs. There are no sparse matrices, and of",
        "`cupyx.scipy` there is little beyond the special functions below.",
        "",
        "| Namespace | Names in CuPy | clarray has | clarray lacks |",
        "|---|---|---|---|",
    ]
    return "\n".join([*head, *rows, "", *sections])


if __name__ == "__main__":
    if sys.argv[1:] == ["--list"]:
        NAMES.write_text(list_cupy(), "utf-8")
    else:
        PAGE.write_text(page(), "utf-8")
