"""Random expressions for random_programs.py: source for clarray, with NumPy's value beside it.

Knowing every value lets an exact program turn down whatever a device may round, flush or cast
differently from NumPy. The rest must agree to the bit, signs of zero included.
"""

import math
import random
from typing import Any, NamedTuple

import numpy

from samples import DEVICE, DTYPES

OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "//"}
OPERATORS |= {"remainder": "%", "bitwise_and": "&", "bitwise_xor": "^", "right_shift": ">>"}
OPERATORS |= {"left_shift": "<<", "less": "<", "greater_equal": ">=", "not_equal": "!="}
ARITHMETIC = ("add", "subtract", "multiply")
EXACT = (*OPERATORS, "maximum", "minimum", "negative", "absolute", "square", "sqrt", "floor")
EXACT += ("rint", "invert", "logical_and", "logical_not")
INEXACT = ("exp", "tanh", "log", "log1p", "sin", "power", "hypot", "arctan2")
EXACT_REDUCTIONS = ("sum", "sum", "sum", "max", "min", "argmax", "argmin", "any", "all")
INEXACT_REDUCTIONS = ("sum", "sum", "sum", "mean", "var", "std", "prod", "max", "argmax")


class Term(NamedTuple):
    text: str
    value: Any


class Unsuitable(Exception):
    """The choices made so far lead nowhere, so the step is drawn again."""


def require(condition):
    if not condition:
        raise Unsuitable


def varied(term):
    """A constant result would hide the mistakes that led to it."""
    require(term.value.size < 4 or (term.value != term.value.flat[0]).any())
    return term


def is_float(value):
    return numpy.asarray(value).dtype.kind == "f"


def sums_exactly(terms, axis):
    """Whether float32 holds every partial sum, in whatever order they are taken."""
    terms = terms.astype("float64")
    return (terms == numpy.rint(terms)).all() and (abs(terms).sum(axis) < 2**24).all()


def has_negative_zero(*terms):
    return any((numpy.signbit(t.value) & (t.value == 0)).any() for t in terms if is_float(t.value))


class Terms:
    """Draws expressions over `pool`, the named arrays, of which the last is the newest.

    `variety` is the chance of an unusual op, dtype or layout, each of which costs a compile.
    """

    def __init__(self, seed, exact, variety):
        self.random = random.Random(seed)
        self.exact, self.variety = exact, variety
        self.pool = {}
        main = self.pick(("float32", "float32", "float16", *DTYPES[-1:]))
        main = main if self.unusual() else "float32"
        self.dtypes = [main, main, self.pick(("float16", "int32"))]
        self.dtypes += [self.pick(DTYPES) for _ in range(5) if self.unusual()]

    def pick(self, choices):
        require(len(choices) > 0)
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def unusual(self):
        return self.chance(self.variety)

    def checked(self, text, value):
        value = numpy.asarray(value)
        require(value.dtype.name in DTYPES)
        if is_float(value):
            require(numpy.isfinite(value).mean() > 0.7)  # infinities and NaNs hide mistakes
            if self.exact:
                require(not numpy.isnan(value).any())  # a dtype view would show its payload
                subnormal = (value != 0) & (abs(value) < numpy.finfo(value.dtype).tiny)
                require(value.dtype == "float16" or not subnormal.any())
        return Term(text, value)

    def named(self, suits=lambda array: True):
        """An array of the pool, most often a recent one, so that chains form."""
        names = [name for name, array in self.pool.items() if suits(array)]
        name = self.pick(names[-1:] if self.chance(0.5) else names)
        return self.checked(name, self.pool[name])

    def part(self, term, shape, broadcasts=False):
        """A view of `term` that has this shape or, if allowed, broadcasts to it."""
        text, value = term
        if value.ndim > 1 and self.chance(self.variety / 2):
            axes = self.random.sample(range(value.ndim), value.ndim)
            axes = axes[::-1] if axes == sorted(axes) else axes
            text, value = f"{text}.transpose({axes})", value.transpose(axes)
        extra = value.ndim - len(shape)
        require(broadcasts or extra >= 0)
        keys = [str(self.random.randrange(length)) for length in value.shape[: max(extra, 0)]]
        for length, wanted in zip(value.shape[len(keys) :], shape[max(-extra, 0) :], strict=True):
            if broadcasts and (length < wanted or self.chance(self.variety / 5)):
                wanted = 1
            keys.append(self.slice_of(length, wanted))
        if set(keys) <= {":"}:
            return Term(text, value)
        key = f"[{', '.join(keys)}{', ...' * (not shape)}]"
        return Term(text + key, eval("value" + key))

    def slice_of(self, length, count):
        require(count <= length)
        step = self.pick((-1, -1, 2, -2, 3)) if self.chance(self.variety / 2) else 1
        if (count - 1) * abs(step) >= length:
            step //= abs(step)
        span = (count - 1) * abs(step) + 1
        low = self.pick((0, length - span, self.random.randint(0, length - span)))
        if step == 1:
            return ":" if count == length else f"{low}:{low + span}"
        if step > 0:
            return f"{low}:{low + span}:{step}"
        return f"{low + span - 1}:{low - 1 if low else ''}:{step}"

    def operand(self, shape, dtype=None, broadcasts=True):
        """An array or a view that can be read at this shape."""
        whole = self.chance(0.7) and any(array.shape == shape for array in self.pool.values())
        term = self.named(
            lambda array: (array.shape == shape or not whole) and dtype in (None, array.dtype.name)
        )
        return self.checked(*self.part(term, shape, broadcasts))

    def scalar(self, dtype):
        if dtype.kind == "b":
            value = self.chance(0.5)
        elif dtype.kind == "f" or self.chance(self.variety / 4):
            value = self.pick((2, -1, 0.5, *(round(self.random.uniform(-2, 2), 3),) * 3))
        else:
            value = self.pick((1, 2, 3, 5, 100, numpy.iinfo(dtype).max // 3))
        if self.chance(self.variety / 4):
            typed = numpy.dtype(self.pick(self.dtypes)).type(abs(value) % 100)
            return Term(f"numpy.{typed.dtype}({typed.item()})", typed)
        return Term(repr(value), value)

    def ufunc(self, name, *operands):
        values = [operand.value for operand in operands]
        require(DEVICE["fp64"] or numpy.result_type(*values) != "float64")
        try:
            value = getattr(numpy, name)(*values)
        except (TypeError, OverflowError, ValueError) as refusal:
            raise Unsuitable from refusal
        require(value.dtype.name in ("bool", *self.dtypes) or self.unusual())
        require(name != "power" or is_float(value))
        if self.exact and is_float(value):
            require(name not in ("floor_divide", "remainder"))
            require(name not in ("divide", "sqrt") or DEVICE["correctly_rounded_divide"])
            require(name not in ("maximum", "minimum") or not has_negative_zero(*operands))
            for operand in values:  # promotion and Python's numbers must not overflow
                require((numpy.isinf(value.dtype.type(operand)) == numpy.isinf(operand)).all())
        texts = [operand.text for operand in operands]
        if name in OPERATORS:
            return self.checked(f"({f' {OPERATORS[name]} '.join(texts)})", value)
        return self.checked(f"xp.{name}({', '.join(texts)})", value)

    def ufunc_name(self):
        if not self.exact and self.chance(0.3):
            return self.pick(INEXACT if self.unusual() else INEXACT[:2])
        return self.pick(EXACT if self.unusual() else ARITHMETIC)

    def operands_for(self, name, first, shape):
        if getattr(numpy, name).nin == 1:
            return [first]
        second = self.scalar(first.value.dtype) if self.chance(0.35) else self.operand(shape)
        return [first, second] if self.chance(0.7) else [second, first]

    def cast(self, term, dtype):
        dtype = numpy.dtype(dtype)
        if is_float(term.value) and dtype.kind in "iu":
            limits, wide = numpy.iinfo(dtype), term.value.astype("float64")
            require(((wide >= limits.min) & (wide < limits.max)).all())
        return self.checked(f"{term.text}.astype('{dtype}', order='C')", term.value.astype(dtype))

    def expression(self, shape, depth):
        """Up to `depth` elementwise ops in a row, whose temporaries die at once."""
        if depth == 0:
            return self.operand(shape, broadcasts=False)
        first = self.expression(shape, self.random.randrange(depth))
        if self.chance(0.1):
            return self.cast(first, self.pick(self.dtypes))
        name = self.ufunc_name()
        return varied(self.ufunc(name, *self.operands_for(name, first, shape)))

    def summable(self, term):
        """`term`, brought to small whole numbers if a float sum of it must be exact."""
        if not self.exact or not is_float(term.value) or sums_exactly(term.value, None):
            return term
        if abs(term.value).max() > 50:
            term = Term(f"{term.text}.clip(-50, 50)", term.value.clip(-50, 50))
        return self.checked(f"xp.rint({term.text})", numpy.rint(term.value))

    def reduction(self, term):
        """Any reduction of `term`, over any axes."""
        names = EXACT_REDUCTIONS if self.exact else INEXACT_REDUCTIONS
        name, ndim = self.pick(names), term.value.ndim
        axes = self.random.sample(
            range(ndim), self.random.randint(1, max(ndim - 1, 1)) * (ndim > 0)
        )
        axis = tuple(axes) if len(axes) > 1 and "arg" not in name else self.pick([*axes * 3, None])
        options = {"axis": axis, "keepdims": self.chance(0.6)}
        term = self.summable(term) if name == "sum" else term
        values = term.value
        if self.exact and is_float(values) and name == "sum":
            require(sums_exactly(values, axis))
            value = values.sum(dtype="float64", **options).astype(values.dtype)
        else:
            value = getattr(values, name)(**options)
        if self.exact and is_float(value) and has_negative_zero(term):
            require((value != 0).all())  # its sign would depend on the order
        arguments = f"axis={axis}, keepdims={options['keepdims']}"
        return self.checked(f"{term.text}.{name}({arguments})", value)

    def view(self, term):
        text, value = term
        kind = self.pick(("part", "part", "T", "reshape", "broadcast", "dtype"))
        if kind == "part":
            shape = tuple(max(1, length - self.pick((0, 1, 1, 4))) for length in value.shape)
            return self.part(term, shape[self.chance(0.2) :])
        if kind == "T":
            return Term(f"{text}.T", value.T)
        if kind == "reshape":
            shape = self.pick([(-1,), value.shape[::-1], (math.prod(value.shape[:-1]), -1)])
            return Term(f"{text}.reshape({shape})", value.reshape(shape))
        if kind == "broadcast":
            text, row = self.part(term, tuple(self.pick((1, length)) for length in value.shape))
            wide = numpy.broadcast_to(row, value.shape)
            return Term(f"xp.broadcast_to({text}, {value.shape})", wide)
        # An inexact program could not tell whether its integers would show a NaN's payload.
        dtype, kinds = numpy.dtype(self.pick(DTYPES)), "iuf" if self.exact else "iu"
        require(dtype.kind in kinds and value.dtype.kind in kinds and dtype != value.dtype)
        narrows = dtype.itemsize < value.itemsize and value.ndim and value.flags.c_contiguous
        require(narrows or dtype.itemsize == value.itemsize)
        return Term(f"{text}.view('{dtype}')", value.view(dtype))
