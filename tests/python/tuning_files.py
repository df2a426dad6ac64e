"""Writes tuning files by hand, and finds which tile a process then multiplies with."""

import functools
import json
import re
from pathlib import Path

from python_process import python, run_code
from samples import DEVICE
from simulator import simulated

SIZES = ("rows", "columns", "depth", "item_rows", "item_columns", "lanes", "group_size")
TIMES = ("call", "busy", "lone", "finish", "operand")

# Any device can run it, it compiles quickly, and no default or shipped table has it.
ODD_TILE = "blocks_3x8x8_3x8_4_1"
CLBLAST = "clblast_32x32x16_4x4_4_64"
STOCK_CLBLAST = "stock-clblast_64x64x32_4x4_2_256"

# Both sides are too long for a reduction to serve in place of a tile.
MULTIPLY = """
    import numpy, clarray

    def multiply(dtype="float32"):
        a, b = numpy.random.default_rng(0).integers(-9, 9, (2, 37, 37)).astype(dtype)
        assert ((clarray.asarray(a) @ clarray.asarray(b)).get() == a @ b).all()
"""


@functools.cache
def device_of(profile):
    if profile is None:
        return DEVICE
    report = python("-m", "clarray", "info", "--json", **simulated(profile)).stdout
    return json.loads(report)["devices"][0]


def path_of(folder, device=DEVICE):
    """Where every release must look for the device's file. Do not follow a change in the rule."""
    digest = 0xCBF29CE484222325
    for byte in "{platform}\n{name}\n{driver}".format_map(device).encode():
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    stem = "-".join(re.findall("[A-Za-z0-9]+", device["name"][:64])).lower()
    return Path(folder, "tuning", f"{stem}-{digest:016x}.json")


def entry(tile, seconds=1e-12):
    kernel, sizes = tile.split("_", 1)
    sizes = dict(zip(SIZES, map(int, re.split("[x_]", sizes)), strict=True))
    return {"kernel": kernel, **sizes, "resident": 1, "seconds": dict.fromkeys(TIMES, seconds)}


def table(*entries, **changes):
    """A file's bytes. The entries are for float32."""
    return json.dumps({"format": 1, "float32": entries, "float64": []} | changes).encode()


def save(folder, contents, device=DEVICE):
    path = path_of(folder, device)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)
    return path


def tuned(folder, *entries, profile=None):
    """Settings for `python_process`, under which float32 products have only these entries."""
    save(folder, table(*entries), device_of(profile))
    return {"CLARRAY_CACHE_DIR": folder, **(simulated(profile) if profile else {})}


def saved_tiles(path):
    form = "{kernel}_{rows}x{columns}x{depth}_{item_rows}x{item_columns}_{lanes}_{group_size}"
    return [form.format_map(entry) for entry in json.loads(path.read_bytes())["float32"]]


def warnings_in(printed):
    return [line for line in printed.split("\n") if line.startswith("clarray:")]


def serving(code="multiply()", **settings):
    """Checks a product in a new process. Returns the sizes of its tiles, and its warnings."""
    printed = run_code(MULTIPLY, code, CLARRAY_PRINT_KERNELS=1, **settings).stderr
    sizes = re.findall(r"#define ROWS (\d+)\n#define COLUMNS (\d+)\n#define DEPTH (\d+)", printed)
    return ["x".join(each) for each in sizes], warnings_in(printed)
