"""Decorators that run a test on clarray and on NumPy, and compare what it returns or raises.

The test takes the module in the keyword `name`, and `cupyx.scipy` or SciPy in `scipy_name`.
`type_check` compares dtypes too. `accept_error` names the exceptions that pass if both raise them.
"""

import functools
import importlib
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy

import clarray
from clarray.testing import _assertions
from clarray.testing._loops import Decorator, Test, skip_classes, supplying

__all__ = [
    "numpy_cupy_allclose",
    "numpy_cupy_array_almost_equal",
    "numpy_cupy_array_almost_equal_nulp",
    "numpy_cupy_array_equal",
    "numpy_cupy_array_less",
    "numpy_cupy_array_list_equal",
    "numpy_cupy_array_max_ulp",
    "numpy_cupy_equal",
    "numpy_cupy_raises",
]

Check = Callable[[Any, Any], None]
Accepted = bool | type[Exception] | tuple[type[Exception], ...]
Tolerance = float | Mapping[Any, float]

# Two errors are alike if the same ones of these catch them.
_CAUGHT = (
    AttributeError,
    DeprecationWarning,
    IndexError,
    NotImplementedError,
    TypeError,
    ValueError,
    numpy.exceptions.AxisError,
    numpy.linalg.LinAlgError,
)


def _check_errors(ours: Any, theirs: Any, accepted: Accepted) -> None:
    if isinstance(ours, skip_classes()) and isinstance(theirs, skip_classes()):
        raise theirs
    outcomes = f"clarray: {ours!r}\nNumPy: {theirs!r}"
    error = ours if isinstance(ours, BaseException) else theirs
    if not (isinstance(ours, Exception) and isinstance(theirs, Exception)):
        raise AssertionError(f"only one of the two raised an error\n{outcomes}") from error
    if any(isinstance(ours, kind) != isinstance(theirs, kind) for kind in _CAUGHT):
        raise AssertionError(f"the errors are of different kinds\n{outcomes}") from error
    kinds = {True: Exception, False: ()}[accepted] if isinstance(accepted, bool) else accepted
    if not (isinstance(ours, kinds) and isinstance(theirs, kinds)):  # type: ignore[arg-type]
        raise AssertionError(f"both raised an error that is not accepted\n{outcomes}") from error


def _on_both(
    check: Check, name: str, accepted: Accepted, sp_name: str | None, scipy_name: str | None
) -> Decorator:
    if sp_name is not None:
        raise NotImplementedError("clarray lacks sparse matrices, so a test cannot take sp_name")

    def decorate(test: Test) -> Test:
        @supplying(test, filter(None, [name, scipy_name]))
        def run(*args: Any, **keywords: Any) -> None:
            outcomes = []
            caught: tuple[type[BaseException], ...] = (Exception, *skip_classes())
            for xp, scipy in (clarray, "clarray.cupyx.scipy"), (numpy, "scipy"):
                modules = {scipy_name: importlib.import_module(scipy)} if scipy_name else {}
                call = functools.partial(test, *args, **keywords | modules | {name: xp})
                inspect.signature(test).bind(*call.args, **call.keywords)  # never an accepted error
                try:
                    outcomes.append(call())
                except caught as error:
                    outcomes.append(error)
            if any(isinstance(outcome, BaseException) for outcome in outcomes):
                _check_errors(*outcomes, accepted)  # type: ignore[call-arg]
            else:
                check(*outcomes)

        return run

    return decorate


def _as_arrays(ours: Any, theirs: Any) -> tuple[Any, Any]:
    if isinstance(ours, clarray.ndarray) and isinstance(theirs, numpy.ndarray | numpy.generic):
        return ours, theirs
    if numpy.isscalar(ours) and numpy.isscalar(theirs):
        return numpy.asarray(ours), numpy.asarray(theirs)
    if isinstance(theirs, numpy.poly1d) and ours.variable == theirs.variable:
        return _as_arrays(ours.coeffs, theirs.coeffs)
    raise AssertionError(f"clarray returned {type(ours)} and NumPy {type(theirs)}: not two arrays")


def _each_array(check: Check, type_check: bool) -> Check:
    def check_all(*results: Any) -> None:
        ours, theirs = (it if isinstance(it, list | tuple) else [it] for it in results)
        if len(ours) != len(theirs):
            raise AssertionError(f"clarray returned {len(ours)} arrays and NumPy {len(theirs)}")
        for x, y in map(_as_arrays, ours, theirs):
            if x.shape != y.shape or (type_check and x.dtype != y.dtype):
                raise AssertionError(
                    f"clarray returned {x.dtype} of shape {x.shape}, NumPy {y.dtype} of {y.shape}"
                )
            check(x, y)

    return check_all


def _tolerance_for(tolerance: Tolerance, dtype: numpy.dtype[Any]) -> float:
    if not isinstance(tolerance, Mapping):
        return tolerance
    by_dtype = {numpy.dtype(key): value for key, value in tolerance.items() if key != "default"}
    found = by_dtype.get(dtype, tolerance.get("default"))
    if found is None:
        raise TypeError(f"the tolerances have no entry for {dtype}, and no 'default'")
    return found


def numpy_cupy_allclose(
    rtol: Tolerance = 1e-7,
    atol: Tolerance = 0,
    err_msg: str = "",
    verbose: bool = True,
    name: str = "xp",
    type_check: bool = True,
    accept_error: Accepted = False,
    sp_name: str | None = None,
    scipy_name: str | None = None,
    contiguous_check: bool = True,
) -> Decorator:
    """Compares by `assert_allclose`. A tolerance may be a dict by dtype, with a "default".

    With `contiguous_check`, clarray's result must be contiguous in each way that NumPy's is.
    """

    def check(x: Any, y: Any) -> None:
        for flag in ("C_CONTIGUOUS", "F_CONTIGUOUS") if contiguous_check else ():
            if y.flags[flag] and not x.flags[flag]:
                raise AssertionError(f"NumPy's result is {flag}, and clarray's is not")
        relative, absolute = (_tolerance_for(tolerance, y.dtype) for tolerance in (rtol, atol))
        _assertions.assert_allclose(x, y, relative, absolute, err_msg=err_msg, verbose=verbose)

    return _on_both(_each_array(check, type_check), name, accept_error, sp_name, scipy_name)


def numpy_cupy_array_almost_equal(
    decimal: int = 6,
    err_msg: str = "",
    verbose: bool = True,
    name: str = "xp",
    type_check: bool = True,
    accept_error: Accepted = False,
    sp_name: str | None = None,
    scipy_name: str | None = None,
) -> Decorator:
    """Compares by `assert_array_almost_equal`."""
    check = functools.partial(
        _assertions.assert_array_almost_equal, decimal=decimal, err_msg=err_msg, verbose=verbose
    )
    return _on_both(_each_array(check, type_check), name, accept_error, sp_name, scipy_name)


def numpy_cupy_array_almost_equal_nulp(
    nulp: int = 1,
    name: str = "xp",
    type_check: bool = True,
    accept_error: Accepted = False,
    sp_name: str | None = None,
    scipy_name: str | None = None,
) -> Decorator:
    """Compares by `assert_array_almost_equal_nulp`."""
    check = functools.partial(_assertions.assert_array_almost_equal_nulp, nulp=nulp)
    return _on_both(_each_array(check, type_check), name, accept_error, sp_name, scipy_name)


def numpy_cupy_array_max_ulp(
    maxulp: int = 1,
    dtype: Any = None,
    name: str = "xp",
    type_check: bool = True,
    accept_error: Accepted = False,
    sp_name: str | None = None,
    scipy_name: str | None = None,
) -> Decorator:
    """Compares by `assert_array_max_ulp`."""
    check = functools.partial(_assertions.assert_array_max_ulp, maxulp=maxulp, dtype=dtype)
    return _on_both(_each_array(check, type_check), name, accept_error, sp_name, scipy_name)


def numpy_cupy_array_equal(
    err_msg: str = "",
    verbose: bool = True,
    name: str = "xp",
    type_check: bool = True,
    accept_error: Accepted = False,
    sp_name: str | None = None,
    scipy_name: str | None = None,
    strides_check: bool = False,
) -> Decorator:
    """Compares by `assert_array_equal`."""
    check = functools.partial(
        _assertions.assert_array_equal,
        err_msg=err_msg,
        verbose=verbose,
        strides_check=strides_check,
    )
    return _on_both(_each_array(check, type_check), name, accept_error, sp_name, scipy_name)


def numpy_cupy_array_list_equal(
    err_msg: str = "",
    verbose: bool = True,
    name: str = "xp",
    sp_name: str | None = None,
    scipy_name: str | None = None,
) -> Decorator:
    """`numpy_cupy_array_equal`, with no check of dtypes."""
    return numpy_cupy_array_equal(err_msg, verbose, name, False, False, sp_name, scipy_name)


def numpy_cupy_array_less(
    err_msg: str = "",
    verbose: bool = True,
    name: str = "xp",
    type_check: bool = True,
    accept_error: Accepted = False,
    sp_name: str | None = None,
    scipy_name: str | None = None,
) -> Decorator:
    """Checks that clarray's elements are below NumPy's."""
    check = functools.partial(_assertions.assert_array_less, err_msg=err_msg, verbose=verbose)
    return _on_both(_each_array(check, type_check), name, accept_error, sp_name, scipy_name)


def numpy_cupy_equal(
    name: str = "xp", sp_name: str | None = None, scipy_name: str | None = None
) -> Decorator:
    """Compares results that are not arrays, by `==`."""

    def check(ours: Any, theirs: Any) -> None:
        if ours != theirs:
            raise AssertionError(f"clarray returned {ours!r} and NumPy {theirs!r}")

    return _on_both(check, name, False, sp_name, scipy_name)


def numpy_cupy_raises(
    name: str = "xp",
    sp_name: str | None = None,
    scipy_name: str | None = None,
    accept_error: Accepted = Exception,
) -> Decorator:
    """Checks that both raise errors of one kind."""

    def check(ours: Any, theirs: Any) -> None:
        raise AssertionError("neither clarray nor NumPy raised an error")

    return _on_both(check, name, accept_error, sp_name, scipy_name)
