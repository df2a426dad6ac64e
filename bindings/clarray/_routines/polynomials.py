"""Polynomials whose coefficients run from the highest power down, as in `numpy.poly1d`."""

import operator
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy

from clarray import _core, linalg
from clarray._core import ndarray
from clarray._routines.conversion import to_array
from clarray._routines.creation import eye, ones_like, zeros_like
from clarray._routines.operands import as_default_float, inexact, on_device, wide_dtype
from clarray._routines.ranges import arange
from clarray._routines.signals import convolve
from clarray.cuda.stream import Stream
from clarray.exceptions import RankWarning
from clarray.polynomial.polynomial import polyvander

__all__ = ["poly", "poly1d", "polyadd", "polyfit", "polymul", "polysub", "polyval", "roots"]

_linalg: Any = linalg


def _coefficients(op: str, p: Any, beside: Any = None) -> Any:
    if isinstance(p, poly1d):
        return p.coeffs
    p = on_device(op, p, _core.unwrap(beside))
    if p.ndim > 1:
        raise ValueError(f"{op}: coefficients must have one axis, not shape {p.shape}")
    return p if p.ndim else p[None]


def _trimmed(c: Any) -> Any:
    """Without leading zeros, but never empty."""
    first = _core.flatnonzero(c)[:1].tolist()
    return c[first[0] :] if first else zeros_like(c, shape=1)


def _padded(c: Any, length: int) -> Any:
    return _core.concatenate([zeros_like(c, shape=length - c.size), c]) if c.size < length else c


def _combine(op: str, join: Callable[[Any, Any], Any], a1: Any, a2: Any) -> Any:
    result = join(_coefficients(op, a1, a2), _coefficients(op, a2, a1))
    return poly1d(result) if isinstance(a1, poly1d) or isinstance(a2, poly1d) else result


def polyadd(a1: Any, a2: Any) -> Any:
    """The sum of two polynomials. It is a `poly1d` if either is."""
    return _combine("polyadd", lambda a, b: _padded(a, b.size) + _padded(b, a.size), a1, a2)


def polysub(a1: Any, a2: Any) -> Any:
    """The difference of two polynomials. It is a `poly1d` if either is."""
    return _combine("polysub", lambda a, b: _padded(a, b.size) - _padded(b, a.size), a1, a2)


def polymul(a1: Any, a2: Any) -> Any:
    """The product of two polynomials. It is a `poly1d` if either is."""
    return _combine("polymul", lambda a, b: convolve(_trimmed(a), _trimmed(b)), a1, a2)


def polyval(p: Any, x: Any) -> Any:
    """The polynomial's value at each `x`, or its composition with `x` if that is a `poly1d`."""
    if not isinstance(p, poly1d) and on_device("polyval", p).ndim == 0:
        raise TypeError("polyval: the polynomial must be a 1-d array or a poly1d, not a number")
    c = _coefficients("polyval", p)
    if isinstance(x, poly1d):
        value: Any = 0
    else:
        x = to_array(x, c)
        value = zeros_like(x)
    for coefficient in c:
        value = x * value + coefficient
    return value


def poly(seq_of_zeros: ndarray) -> Any:
    """The coefficients of the polynomial with these roots, or a matrix's characteristic one."""
    given = on_device("poly", seq_of_zeros)
    if given.ndim == 2 and given.shape[0] == given.shape[1] > 0:
        given = _linalg.eigvals(given)
    given = _coefficients("poly", given)
    if given.size == 0:
        return 1.0
    given = as_default_float(given) if given.dtype == "float16" else inexact(given)
    both: Any = zeros_like(given, shape=(2, given.size + 1))
    both[:, 0] = 1
    # Each step writes the other row, so that its product and difference fuse.
    old, new = ((row, row[:-1], row[1:]) for row in both)
    for root in given:
        _core.ufuncs["subtract"](old[2], root * old[1], new[2])
        old, new = new, old
    c = old[0].copy()
    is_paired = c.dtype.kind == "c" and (_core.sort(given) == _core.sort(given.conj())).all()
    return c.real.copy() if is_paired else c


def roots(p: Any) -> Any:
    """A polynomial's roots, from the eigenvalues of its companion matrix."""
    if isinstance(p, ndarray) and p.ndim == 0:
        raise TypeError("roots: the polynomial must be a 1-d array or a poly1d, not a number")
    c = inexact(_coefficients("roots", p))
    used = _core.flatnonzero(c).tolist()
    found: Any = zeros_like(c, _core.default_float_of(c), shape=0)
    if not used:
        return found
    if degree := used[-1] - used[0]:
        companion = eye(degree, degree, -1, c.dtype, device=c.device)
        companion[0] = -c[used[0] + 1 : used[-1] + 1] / c[used[0]]
        found = _linalg.eigvals(companion)
        if c.dtype.kind != "c" and not found.imag.any():
            found = found.real
    return _core.concatenate([found, zeros_like(found, shape=c.size - 1 - used[-1])])


def polyfit(
    x: ndarray,
    y: ndarray,
    deg: Any,
    rcond: float | None = None,
    full: bool = False,
    w: ndarray | None = None,
    cov: bool | str = False,
) -> Any:
    """The polynomial of degree `deg` nearest to the points, or to each column, in least squares.

    `full` adds the residuals, rank, singular values and `rcond`, and `cov` the covariance.
    """
    points, values, terms = on_device("polyfit", x), on_device("polyfit", y), int(deg) + 1
    weights = (
        ones_like(points, _core.default_float_of(points)) if w is None else on_device("polyfit", w)
    )
    if terms < 1:
        raise ValueError(f"polyfit: the degree, {deg}, is negative")
    is_aligned = points.shape == weights.shape == values.shape[:1]
    if not is_aligned or points.size == 0 or values.ndim not in (1, 2):
        raise TypeError(
            "polyfit: x and w must have shape (n,), and y (n,) or (n, k), with n > 0, "
            f"not {points.shape}, {weights.shape} and {values.shape}"
        )
    if rcond is None:
        rcond = points.size * float(numpy.finfo(inexact(points[:0]).dtype).eps)
    design = polyvander(points.astype(wide_dtype(points)), terms - 1)[:, ::-1] * weights[:, None]
    scale = _linalg.norm(design, axis=0)
    scale[scale == 0] = 1
    design /= scale
    c, residuals, rank, singular = _linalg.lstsq(design, (inexact(values).T * weights).T, rcond)
    c = (c.T / scale).T
    if full:
        return c, residuals, rank, singular, rcond
    if rank != terms:
        warnings.warn("polyfit: the fit may be poorly conditioned", RankWarning, stacklevel=2)
    if not cov:
        return c
    spread = _linalg.inv(design.T @ design) / (scale[:, None] * scale)
    spread = spread[..., None] if values.ndim == 2 else spread
    if cov == "unscaled":
        return c, spread
    if points.size <= terms:
        raise ValueError(f"polyfit: a scaled covariance needs more than {terms} points")
    return c, spread * (residuals / (points.size - terms))


class poly1d:
    """A polynomial in one variable, from its coefficients or, with `r`, its roots.

    Its degree depends on values, so the first use of the coefficients takes a host read.
    """

    __module__ = "clarray"
    __array_ufunc__ = None  # NumPy's scalars then defer to the reflected operators

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        if isinstance(c_or_r, poly1d | numpy.poly1d):
            c_or_r, r, variable = c_or_r.coeffs, False, variable or c_or_r.variable
        given = to_array(c_or_r)
        self._stored = _coefficients("poly1d", poly(given) if r else given)
        self._is_trimmed = False
        self._variable: str = variable or "x"

    @property
    def coeffs(self) -> Any:
        """The coefficients, from the highest power that is not zero."""
        if not self._is_trimmed:
            self._stored, self._is_trimmed = _trimmed(self._stored), True
        return self._stored

    @coeffs.setter
    def coeffs(self, value: ndarray) -> None:
        if value is not self._stored:  # as it is after `p.coeffs *= 2`
            raise AttributeError("poly1d: the coefficients can only be changed in place")

    @property
    def variable(self) -> str:
        """The name that printing uses."""
        return self._variable

    @property
    def order(self) -> int:
        """The degree."""
        return int(self.coeffs.size) - 1

    @property
    def roots(self) -> Any:
        """Where the polynomial is zero."""
        return roots(self)

    c = coef = coefficients = coeffs
    o = order
    r = roots

    def get(self, stream: Stream | None = None) -> numpy.poly1d:
        """A copy on the host."""
        return numpy.poly1d(self.coeffs.get(stream), variable=self._variable)

    def set(self, polyin: numpy.poly1d, stream: Stream | None = None) -> None:
        """Copies from a `numpy.poly1d` of the same degree and dtype."""
        if not isinstance(polyin, numpy.poly1d):
            raise TypeError(f"set: expected a numpy.poly1d, not {type(polyin).__name__}")
        self.coeffs.set(polyin.coeffs, stream)
        self._variable = polyin.variable

    def deriv(self, m: int = 1) -> "poly1d":
        """The derivative of order `m`."""
        if m < 0:
            raise ValueError(f"deriv: the order, {m}, is negative; use integ")
        c = self.coeffs
        for _ in range(min(m, c.size)):
            c = c[:-1] * arange(c.size - 1, 0, -1, device=c.device)
        return poly1d(c)

    def integ(self, m: int = 1, k: Any = 0) -> "poly1d":
        """The antiderivative of order `m`, with the constant `k`, or one from it for each order."""
        c = self.coeffs
        constants = to_array(0 if k is None else k, c).reshape(-1)
        if m < 0 or 1 != constants.size < m:
            raise ValueError(f"integ: cannot integrate {m} times with {constants.size} constants")
        for n in range(m):
            powers = arange(c.size, 0, -1, device=c.device)
            c = _core.concatenate([c / powers, constants[n % constants.size, None]])
        return poly1d(c)

    def _beside(self, other: Any) -> "poly1d":
        """An operand as a polynomial, on this one's device if it comes from the host."""
        with self._stored.device:
            return poly1d(other)

    def __cupy_get_ndarray__(self) -> Any:
        return self.coeffs

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("a poly1d is never converted to a NumPy array implicitly; call .get()")

    def __repr__(self) -> str:
        return repr(self.get())

    def __str__(self) -> str:
        return str(self.get())

    def __len__(self) -> int:
        return self.order

    def __iter__(self) -> Iterator[ndarray]:
        yield from self.coeffs

    def __call__(self, val: Any) -> Any:
        return polyval(self, val)

    def __getitem__(self, power: int) -> Any:
        is_stored = 0 <= power < self._stored.size
        return self._stored[-1 - power].copy() if is_stored else zeros_like(self._stored, shape=())

    def __setitem__(self, power: int, value: Any) -> None:
        if power < 0:
            raise ValueError(f"poly1d: the power, {power}, is negative")
        self._stored, self._is_trimmed = _padded(self._stored, power + 1), False
        self._stored[-1 - power] = value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, poly1d):
            return NotImplemented
        return self.order == other.order and bool((self.coeffs == other.coeffs).all())

    def __pos__(self) -> "poly1d":
        return self

    def __neg__(self) -> "poly1d":
        return poly1d(-self.coeffs)

    def __add__(self, other: Any) -> Any:
        return polyadd(self, self._beside(other))

    def __sub__(self, other: Any) -> Any:
        return polysub(self, self._beside(other))

    def __mul__(self, other: Any) -> Any:
        is_number = numpy.isscalar(other)
        return poly1d(self.coeffs * other) if is_number else polymul(self, self._beside(other))

    def __truediv__(self, other: Any) -> Any:
        is_number = numpy.isscalar(other) or (isinstance(other, ndarray) and other.ndim == 0)
        return poly1d(self.coeffs / other) if is_number else NotImplemented

    # As in NumPy, an array on the left sees only the coefficients.
    def __radd__(self, other: Any) -> Any:
        return other + self.coeffs if _is_sequence(other) else self + other

    def __rsub__(self, other: Any) -> Any:
        return other - self.coeffs if _is_sequence(other) else self._beside(other) - self

    def __rmul__(self, other: Any) -> Any:
        return other * self.coeffs if _is_sequence(other) else self * other

    def __pow__(self, exponent: Any) -> "poly1d":
        if numpy.ndim(exponent) > 0 or exponent < 0 or exponent != int(exponent):
            raise ValueError(f"poly1d: the exponent, {exponent}, is not a whole number from zero")
        result: Any = ones_like(self._stored, "int64", shape=1)
        for bit in f"{operator.index(exponent):b}":
            result = convolve(result, result)
            result = convolve(result, self.coeffs) if bit == "1" else result
        return poly1d(result)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, ndarray) and value.ndim > 0
