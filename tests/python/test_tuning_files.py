"""Saved tuning files keep working, and a damaged one costs a warning and nothing else."""

import codecs
import json
import os
import random
import re
from pathlib import Path

import pytest

from python_process import run_code
from samples import DEVICE, needs_float64
from simulator import slow
from tuning_files import (
    CLBLAST,
    MULTIPLY,
    ODD_TILE,
    STOCK_CLBLAST,
    entry,
    path_of,
    save,
    serving,
    table,
    tuned,
    warnings_in,
)

# Users have files like it. Never edit it: a new format gets a file of its own.
FORMAT_1 = (Path(__file__).parent / "tuning_format_1.json").read_bytes()
USED = (["3x8x8"], [])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all the tests, which then share its compiled kernels."""
    return tmp_path_factory.mktemp("mes données")


@pytest.fixture(scope="module")
def default_tiles(folder):
    """What serves a user with no file: a shipped table, or the built-in tiles."""
    path_of(folder).unlink(missing_ok=True)
    tiles, warnings = serving(CLARRAY_CACHE_DIR=folder)
    assert tiles != USED[0] and not warnings
    return tiles


def serving_from(folder, contents, code="multiply()"):
    save(folder, contents)
    return serving(code, CLARRAY_CACHE_DIR=folder)


@pytest.mark.parametrize(
    ("dtype", "tile"), [("float32", "3x8x8"), pytest.param("float64", "3x4x8", marks=needs_float64)]
)
def test_format_1_is_used(folder, dtype, tile):
    assert serving_from(folder, FORMAT_1, f"multiply({dtype!r})") == ([tile], [])


@pytest.mark.parametrize(("turn", "tiles"), [(1e-30, []), (1, ["3x8x8"])])
def test_convolutions_follow_the_files_speeds(folder, turn, tiles):
    speeds = {"turn": turn, "share": 1, "transform": 1}
    save(folder, table(entry(ODD_TILE, 1e-4) | {"gathering": [2, 3]}, float32_convolution=speeds))
    code = """
        x, w = clarray.ones((2, 9, 9, 9), "f"), clarray.ones((9, 9, 3, 3), "f")
        assert (clarray.nn.convolution(x, w).get() == 81).all()
    """
    assert serving(code, CLARRAY_CACHE_DIR=folder) == (tiles, [])


RESAVED = {
    "BOM and CRLF": codecs.BOM_UTF8 + FORMAT_1.replace(b"\n", b"\r\n"),
    "reformatted": json.dumps(json.loads(FORMAT_1), indent="\t", sort_keys=True).encode(),
    "unknown keys": table(entry(ODD_TILE) | {"note": None}, note="réglé"),
}


@pytest.mark.parametrize("name", RESAVED)
def test_a_file_that_an_editor_saved_is_used(folder, name):
    assert serving_from(folder, RESAVED[name]) == USED


def with_entry(**changes):
    """The good entry comes first, so a reader that kept it would show."""
    return table(entry(ODD_TILE), entry(ODD_TILE) | changes)


DAMAGED = {
    "truncated": (FORMAT_1[:-40], "parse error at line 12"),
    "empty": (b"", "empty|end of input"),
    "binary junk": (b"\xff" + random.Random(0).randbytes(999), "parse error at line 1"),
    "a list": (b"[]", "array"),
    "text for a size": (with_entry(rows="3"), '"rows" is not a size'),
    "negative size": (with_entry(depth=-8), '"depth" is not a size'),
    "size that wraps": (with_entry(rows=2**32 + 3), '"rows" is not a size'),
    "text for a time": (FORMAT_1.replace(b"0.5", b'"0.5"'), "must be number"),
    "no time": (table(entry(ODD_TILE, 0)), '"call" is not a likely time'),
    "missing key": (FORMAT_1.replace(b'"lanes":4,', b""), "'lanes' not found"),
    "unknown kernel": (with_entry(kernel="magic"), "unknown kernel"),
    "impossible tile": (with_entry(item_rows=2), "blocks_3x8x8_2x8_4_1 is not a possible tile"),
    "one gathering": (with_entry(gathering=[2]), "out of range"),
    "missing speed": (table(entry(ODD_TILE), float32_convolution={"turn": 1}), "'share' not found"),
    "newer format": (table(entry(ODD_TILE), format=1000), "this release reads only format"),
    "huge": (FORMAT_1 + b" " * 2**21, "larger than 1 MB"),
    "deeply nested": (
        b'{"format": 1, "float32": ' + b"[" * 400_000 + b"]" * 400_000 + b"}",
        "array",
    ),
}


def assert_passed_over(folder, default_tiles, cause):
    tiles, warnings = serving("multiply(); multiply()", CLARRAY_CACHE_DIR=folder)
    assert tiles == default_tiles
    (warning,) = warnings
    assert re.search(f"{re.escape(str(path_of(folder)))}.*({cause}).*clarray tune", warning)


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_named_once_and_the_defaults_serve(folder, default_tiles, name):
    contents, cause = DAMAGED[name]
    path = save(folder, contents)
    assert_passed_over(folder, default_tiles, cause)
    assert path.read_bytes() == contents


def test_a_folder_in_place_of_the_file(tmp_path, default_tiles):
    path_of(tmp_path).mkdir(parents=True)
    assert_passed_over(tmp_path, default_tiles, "directory|folder")


def mutated(seed):
    """A few bytes are changed, lost or repeated, or one number becomes another value."""
    choose = random.Random(seed)
    if seed % 2:
        start, end = choose.choice(
            [found.span() for found in re.finditer(rb"(?<=:)[\d.e-]+", FORMAT_1)]
        )
        values = b"0 1 2 7 1024 2147483647 -1 0.5 1e-30 1000 1e999 null true [] {}".split()
        new = choose.choice(values)
    else:
        start = choose.randrange(len(FORMAT_1))
        end = start + choose.randint(1, 4)
        new = choose.choice([b"", choose.randbytes(end - start), FORMAT_1[start:end] * 2])
    return FORMAT_1[:start] + new + FORMAT_1[end:]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks, since a process reads one file")
@pytest.mark.parametrize("seeds", [range(30), slow(range(30, 600))], ids=str)
def test_no_mutation_gives_a_crash_or_a_wrong_product(folder, tmp_path, seeds):
    for seed in seeds:
        (tmp_path / str(seed)).write_bytes(mutated(seed))
    code = f"""
        import os, shutil
        for seed in map(str, {seeds}):
            shutil.copy(seed, {str(save(folder, b""))!r})
            if os.fork() == 0:  # the parent never opens a driver
                os.dup2(os.open(seed + ".log", os.O_WRONLY | os.O_CREAT), 2)
                multiply()
                os._exit(0)
            assert os.wait()[1] == 0, f"see {{os.path.abspath(seed)}} and its .log"
    """
    # With one thread, Python has no warning about the forks.
    run_code(MULTIPLY, code, cwd=tmp_path, CLARRAY_CACHE_DIR=folder, OPENBLAS_NUM_THREADS=1)
    logs = [log.read_text("latin-1") for log in tmp_path.glob("*.log")]
    assert {len(warnings_in(log)) for log in logs} == {0, 1}


def test_the_files_of_other_drivers_and_devices_are_not_used(tmp_path, default_tiles):
    for key in ("driver", "name", "platform"):
        save(tmp_path, FORMAT_1, DEVICE | {key: DEVICE[key] + "."})
    assert serving(CLARRAY_CACHE_DIR=tmp_path) == (default_tiles, [])


def test_tiles_beyond_the_devices_limits_are_passed_over(tmp_path):
    too_large_a_group, too_much_local_memory = (
        "tiles_128x128x16_4x4_4_1024",
        "tiles_128x128x64_8x8_4_256",
    )
    entries = entry(too_large_a_group), entry(too_much_local_memory), entry(ODD_TILE, 1e-3)
    assert serving(**tuned(tmp_path, *entries, profile="radeon")) == USED


@pytest.mark.parametrize(
    "entries", [None, [entry("blocks_1024x1024x1024_4x4_4_1")]], ids=["untuned", "too large"]
)
def test_a_built_in_tile_serves_if_the_file_has_none_to_use(folder, entries):
    (tile,), warnings = serving_from(folder, table(float32=entries))
    assert tile != "1024x1024x1024" and not warnings


@pytest.mark.slow
@pytest.mark.parametrize("tile", [CLBLAST, STOCK_CLBLAST])
def test_clblast_serves_where_the_file_says_that_it_is_faster(folder, tile):
    contents = table(entry(ODD_TILE, 1e-3), entry(tile))
    assert serving_from(folder, contents) == ([], [])
    assert serving_from(folder, contents, "multiply('int32')") == USED  # it has no integers
