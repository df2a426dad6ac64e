"""Linear algebra that NumPy lacks."""

from typing import Any

from clarray import _core
from clarray._error_state import linalg_raises


def solve_triangular(
    a: _core.ndarray,
    b: _core.ndarray,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = False,
) -> Any:
    """The x with `a @ x = b`, from one triangle of `a`.

    With `trans`, it is the transpose of `a` ("T") or its conjugate ("C"). `b` is never overwritten.
    """
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"solve_triangular: trans must be 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")
    if check_finite and not all(_core.ufuncs["isfinite"](each).all() for each in (a, b)):
        raise ValueError("solve_triangular: the arrays must not contain infs or NaNs")
    if trans not in (0, "N") and a.ndim >= 2:
        a, lower = _core.swapaxes(a.conj() if trans in (2, "C") else a, -1, -2), not lower
    return _core.solve_triangular(a, b, bool(lower), bool(unit_diagonal), linalg_raises.get())
