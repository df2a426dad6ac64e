"""Whether `linalg` waits for the device, to raise for a singular or indefinite matrix."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

linalg_raises = ContextVar("linalg_raises", default=True)


def geterr() -> dict[str, str | None]:
    """How this thread treats each kind of error. Only `linalg` has a setting."""
    linalg = "raise" if linalg_raises.get() else "ignore"
    return {"divide": None, "over": None, "under": None, "invalid": None, "linalg": linalg}


def seterr(
    *,
    divide: str | None = None,
    over: str | None = None,
    under: str | None = None,
    invalid: str | None = None,
    linalg: str | None = None,
) -> dict[str, str | None]:
    """Sets `linalg` to "raise" or "ignore" for this thread, and returns the old settings."""
    if not {divide, over, under, invalid} <= {None, "ignore"}:
        raise NotImplementedError("seterr: a device always ignores floating-point errors")
    if linalg not in (None, "raise", "ignore"):
        raise NotImplementedError(f"seterr: linalg can be 'raise' or 'ignore', not {linalg!r}")
    old = geterr()
    if linalg is not None:
        linalg_raises.set(linalg == "raise")
    return old


@contextmanager
def errstate(
    *,
    divide: str | None = None,
    over: str | None = None,
    under: str | None = None,
    invalid: str | None = None,
    linalg: str | None = None,
) -> Iterator[None]:
    """The same as `seterr`, until the end of a `with` block."""
    old = seterr(divide=divide, over=over, under=under, invalid=invalid, linalg=linalg)
    try:
        yield
    finally:
        seterr(**old)
