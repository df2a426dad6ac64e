"""Writing a file so that a failure leaves the earlier one as it was."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_OPEN_STREAMS = ("/dev/std", "/dev/fd/", "/proc/")  # links to whatever a descriptor has open


def _can_replace(path: Path, target: Path) -> bool:
    if str(path).startswith(_OPEN_STREAMS) or not os.access(target.parent, os.W_OK):
        return False
    return not target.exists() or (target.is_file() and os.access(target, os.W_OK))


@contextmanager
def replacing(file: Any, suffix: str = "") -> Iterator[Any]:
    """A `Path` to write, which takes the place of `file` if the block succeeds.

    The name gains `suffix` if it lacks it. Open files, pipes and devices are written directly. So
    is a path that cannot be replaced, which lets `open` name the cause.
    """
    if hasattr(file, "write"):
        yield file
        return
    path = Path(os.fsdecode(file).removesuffix(suffix) + suffix)
    target = Path(os.path.realpath(path))
    if not _can_replace(path, target):
        yield path
        return
    # In a folder of its own, it keeps the name, by which NumPy chooses a compression.
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=target.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def writing(file: Any, suffix: str = "") -> Iterator[Any]:
    """As `replacing`, but it gives a file that is open for bytes."""
    with replacing(file, suffix) as place:
        if not isinstance(place, Path):
            yield place
            return
        with place.open("wb") as stream:
            yield stream
            stream.flush()
            # NumPy's `tofile`, which `save` calls, does not report that its last block failed.
            if place.is_file() and (size := place.stat().st_size) < stream.tell():
                raise OSError(
                    f"only {size} of {stream.tell()} bytes could be written to {file}; "
                    "the disk may be full"
                )
