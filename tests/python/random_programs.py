"""Seeded programs that tempt the engine to fuse, reorder or drop what it must not.

A program is Python source. NumPy follows each statement as it is written, so the generator ends
with both the source and what each of its host reads should give.
"""

import math
import re
from contextlib import suppress
from typing import NamedTuple

import numpy

from random_terms import (
    ARITHMETIC,
    OPERATORS,
    Term,
    Terms,
    Unsuitable,
    is_float,
    require,
    sums_exactly,
    varied,
)
from reference import quietly
from samples import FLOATS

DATA = """\
import numpy

def data(seed, shape, dtype):
    random, dtype = numpy.random.default_rng(seed), numpy.dtype(dtype)
    if dtype.kind == "f":
        return numpy.asarray(random.uniform(-4, 4, shape), dtype)
    if dtype.kind == "b":
        return numpy.asarray(random.random(shape) < 0.5)
    limit = 2**62 if seed % 4 == 0 else 10
    return numpy.asarray(random.integers(-limit * (dtype.kind == "i"), limit, shape)).astype(dtype)
"""
PREAMBLE = f"""{DATA}
import clarray as xp

kernel = xp.ElementwiseKernel
split = kernel("T x, T y", "T s, T d", "s = x + y; d = x - y", "split")
momentum = kernel("T g, T r", "T p, T v", "T t = v * r; v = t - g; p = p + v", "momentum")
ramp = kernel("T x", "T y", "y = x + T((_ind.size() + 2 * i) % 7)", "ramp")
skip = kernel("T x", "T y", "if (i % 3 == 1) continue; y = x", "skip")
peek = kernel("T x, raw T z", "T y", "y = x - z[(i + 1) % z.size()]", "peek")
mirror = kernel("T x", "raw T y", "y[_ind.size() - 1 - i] = x", "mirror")
dot = xp.ReductionKernel("T x, T y", "T z", "x * y + T(_J % 3)", "a + b", "z = a", "0", "dot")
streams = [xp.cuda.Stream.null, xp.cuda.Stream(), xp.cuda.Stream(non_blocking=True)]
event = xp.cuda.Event()
seen = {{}}
"""


class Scale(NamedTuple):
    steps: int
    shapes: tuple
    variety: float
    host_waits: bool = True  # without them, only its size flushes the window


SMALL = ((7, 7), (8, 8), (5, 12), (3, 33), (67,), (4, 4, 4), (3, 5, 7), (2, 3, 4, 4), (1, 9))
LARGE = ((257, 257), (512, 512), (20001, 3), (5, 30001), (300_007,), (33, 33, 65), (8, 6, 31, 31))
SCALES = {
    "short": Scale(11, SMALL[:3], 0.2),
    "medium": Scale(30, SMALL, 0.4),
    "long": Scale(160, SMALL, 0.2, host_waits=False),
    "large": Scale(20, LARGE, 0.4),
    "short step": Scale(11, SMALL[:3], 0.2, host_waits=False),
    "large step": Scale(40, LARGE, 0.4, host_waits=False),
}


class Program(Terms):
    """`source` fills a dict `seen` with host arrays, and `expected` is NumPy's version of it.

    Only if the program is `exact` are NumPy's values, and not just shapes and dtypes, binding.
    """

    def __init__(self, seed, exact, scale):
        steps, shapes, variety, host_waits = SCALES[scale]
        super().__init__(f"{scale} {exact} {seed}", exact, variety)
        self.shape = self.pick(shapes)
        self.lines, self.expected, self.set_aside, self.helpers = [], {}, {}, {}
        exec(DATA, self.helpers)
        # Any `ROUND` seeds in a row hold every hazard between them.
        hazards = [hazard for hazard in HAZARDS if host_waits or hazard not in WAITS]
        plan = hazards[seed % ROUND :: ROUND]
        while len(plan) < steps:
            plan.append(self.pick(hazards if self.chance(variety + 0.1) else CHAINS))
        self.random.shuffle(plan)
        with quietly():
            self.upload(tuple(2 * length + 1 for length in self.shape), self.dtypes[0])
            for dtype in self.dtypes[::-1]:
                self.upload(self.shape, dtype)
            for step in plan:
                self.attempt(step)
        for item in (self.pool | self.set_aside).items():
            self.read_back(Term(*item))
        self.source = PREAMBLE + "\n".join(self.lines) + "\n"

    def attempt(self, step):
        for _ in range(100):
            with suppress(Unsuitable):
                return step(self)
        self.upload(self.shape, self.dtypes[0])  # the pool has run out of usable values

    # Statements. Each is complete in itself, so a step may give up between two of them.

    def host_data(self, shape, dtype):
        text = f"data({self.random.randrange(1000)}, {shape}, '{dtype}')"
        return Term(text, eval(text, self.helpers))

    def upload(self, shape, dtype):
        text, value = self.host_data(shape, dtype)
        return self.bind(Term(f"xp.asarray({text})", value), self.new_name())

    def new_name(self):
        return f"a{len(self.lines)}"

    def bind(self, term, name=None, is_view=False):
        """Names a result. Reusing a name, most often an input's, drops the array it had."""
        if name is None:
            names = list(self.pool)[1:]
            inputs = [name for name in names if name in re.findall(r"\w+", term.text)]
            if len(names) > 12 or (len(names) > 3 and inputs and self.chance(0.4)):
                name = self.pick(inputs or names)
            else:
                name = self.new_name()
        self.lines.append(f"{name} = {term.text}")
        return self.keep(name, term.value if is_view else numpy.array(term.value, order="C"))

    def keep(self, name, value):
        self.pool.pop(name, None)
        self.pool[name] = value
        return Term(name, value)

    def write(self, line, target, term):
        """`line` writes `term` to `target`, as if every input had been copied first."""
        target.value[...] = self.cast(term, target.value.dtype).value
        self.lines.append(line)

    def read_back(self, term, form="{}.get()"):
        key = f"{len(self.lines)}: {term.text}"
        self.lines.append(f"seen[{key!r}] = {form.format(term.text)}")
        self.expected[key] = term.value.copy()

    def some_shape(self):
        return self.shape if self.chance(0.75) else self.named().value.shape

    def target(self, shape=None, dtype=None):
        term = self.operand(self.some_shape() if shape is None else shape, dtype, broadcasts=False)
        require(term.value.flags.writeable)
        return term

    def update(self, name, target, operands):
        """A ufunc that writes to `target`, as an in-place operator or with `out`."""
        result = varied(self.ufunc(name, *operands))
        require(numpy.can_cast(result.value.dtype, target.value.dtype, "same_kind"))
        if name in ARITHMETIC and operands[0] is target and target.text.isidentifier():
            line = f"{target.text} {OPERATORS[name]}= {operands[1].text}"
        else:
            line = f"xp.{name}({', '.join(term.text for term in operands)}, out={target.text})"
        self.write(line, target, result)

    # Steps that make chains.

    def compute(self):
        self.bind(self.expression(self.some_shape(), 3))

    def multiply_add(self):
        """A contraction to fma, or a skipped rounding, changes the last bit."""
        a = self.operand(self.shape, broadcasts=False)
        require(is_float(a.value))
        product = self.ufunc("multiply", *self.operands_for("multiply", a, self.shape))
        self.bind(self.ufunc(self.pick(("add", "subtract")), product, self.operand(self.shape)))

    def in_place(self):
        target, name = self.target(), self.ufunc_name()
        self.update(name, target, self.operands_for(name, target, target.value.shape))

    # Hazards.

    def into_out(self):
        target, name = self.target(), self.ufunc_name()
        shape = target.value.shape
        self.update(name, target, self.operands_for(name, self.expression(shape, 1), shape))

    def overlap(self):
        """Reads and writes two views of one array: shifted, reversed, transposed or broadcast."""
        whole = self.named(lambda array: array.flags.writeable and array.size > 1)
        shape = tuple(max(1, length - self.pick((0, 1))) for length in whole.value.shape)
        target, source = self.part(whole, shape), self.part(whole, shape, broadcasts=True)
        require(target.text != source.text and numpy.shares_memory(target.value, source.value))
        if self.chance(0.4):
            return self.update(self.pick(ARITHMETIC), target, [target, source])
        if self.chance(0.6):  # the temporary must be complete before the first write
            source = self.ufunc("multiply", source, self.scalar(source.value.dtype))
        self.write(f"{target.text}[...] = {source.text}", target, source)

    def clobber(self):
        """Overwrites the input of a pending op, between it and its consumer."""
        target = self.target()
        shape = target.value.shape
        result = self.ufunc("add", *self.operands_for("add", target, shape))
        other, scalar = self.part(target, shape), self.scalar(target.value.dtype)
        self.cast(self.ufunc("multiply", other, scalar), target.value.dtype)
        result = self.bind(result, self.new_name())
        self.update("multiply", other, [other, scalar])
        self.bind(self.ufunc("subtract", result, target))

    def consume_elsewhere(self):
        """Reads a new result through a view, so that an element needs another's value."""
        shape = self.some_shape()
        result = self.expression(shape, 2)
        require(len(shape) > 0)
        text, value = result = self.bind(result)
        views = [Term(f"{text}[::-1]", value[::-1]), Term(f"{text}[-1:]", value[-1:])]
        views += [Term(f"{text}.T", value.T)] * 2 * (shape == shape[::-1])
        self.bind(self.ufunc(self.pick(ARITHMETIC), self.pick(views), result))

    def name_view(self):
        self.bind(self.view(self.named()), is_view=True)

    def copy(self):
        target = self.target()
        source = self.expression(target.value.shape, self.pick((0, 1)))
        if self.chance(0.4):
            return self.bind(Term(f"{source.text}.copy()", source.value))
        self.write(f"xp.copyto({target.text}, {source.text}, casting='unsafe')", target, source)

    def select(self):
        shape = self.some_shape()
        a, b = self.expression(shape, 1), self.operand(shape)
        mask = varied(self.ufunc("less", a, self.operand(shape)))
        require(numpy.result_type(a.value, b.value).name in self.dtypes)
        value = numpy.where(mask.value, a.value, b.value)
        self.bind(self.checked(f"xp.where({mask.text}, {a.text}, {b.text})", value))

    def fill(self):
        target = self.target()
        shape, dtype = target.value.shape, target.value.dtype
        number = Term("", numpy.array(self.pick((0, 1, 3)), dtype))
        text, form = number.value.item(), self.pick(("new", "all", "part", "mask"))
        if form == "new":
            value = numpy.full(shape, number.value)
            self.bind(Term(f"xp.full({shape}, {text}, '{dtype}')", value))
        elif form == "mask":
            mask = varied(self.ufunc("less", target, self.operand(shape)))
            masked = Term("", numpy.where(mask.value, number.value, target.value))
            self.write(f"{target.text}[{mask.text}] = {text}", target, masked)
        else:
            if form == "part":  # what was written before is not dead
                target = self.part(target, tuple(max(1, length - 1) for length in shape))
            self.write(f"{target.text}.fill({text})", target, number)

    def gather(self):
        source = self.expression(self.some_shape(), self.pick((0, 1)))
        axis = self.pick(range(source.value.ndim))
        length = source.value.shape[axis]
        span = (1, 1 + 5 * length, 5)  # the indices are pending too
        indices = Term(f"xp.arange{span} % {length}", numpy.arange(*span) % length)
        text = f"{source.text}.take({indices.text}, axis={axis})"
        self.bind(Term(text, source.value.take(indices.value, axis)))

    def reduce(self):
        """A reduction of a temporary or of a held result, which then feeds another op."""
        depth = self.pick((0, 1, 2))
        source = self.expression(self.some_shape(), depth)
        result = self.reduction(source)
        if depth > 0 and self.chance(0.5):
            source = self.bind(source, self.new_name())
            result = self.reduction(source)
        if self.chance(0.25):
            out = self.target(result.value.shape, result.value.dtype.name)
            return self.write(f"{result.text[:-1]}, out={out.text})", out, result)
        result = self.bind(result, self.new_name())
        with suppress(Unsuitable):
            if not source.text.isidentifier():
                source = self.operand(source.value.shape)
            self.bind(self.ufunc(self.pick(ARITHMETIC), source, result))

    def user_input(self, shape):
        term = self.expression(shape, self.pick((0, 1)))
        require(term.value.dtype.name in (*FLOATS, "uint32"))  # C's signed overflow is undefined
        return term

    def user_outputs(self):
        x = self.user_input(self.some_shape())
        y = self.operand(x.value.shape, x.value.dtype.name)
        results = [self.ufunc(name, x, y).value for name in ("add", "subtract")]
        names = [self.new_name() + suffix for suffix in "sd"]
        self.lines.append(f"{', '.join(names)} = split({x.text}, {y.text})")
        for name, value in zip(names, results, strict=True):
            self.keep(name, numpy.array(value, order="C"))
        if self.chance(0.5):
            self.drop(self.pick(names))

    def momentum(self, gradient, weights, velocity):
        require(not numpy.may_share_memory(weights.value, velocity.value))
        rate = round(self.random.uniform(0.1, 1), 3) if is_float(weights.value) else 3
        speed = self.ufunc("subtract", self.ufunc("multiply", velocity, Term("", rate)), gradient)
        weights.value[...] = self.ufunc("add", weights, speed).value
        line = f"momentum({gradient.text}, {rate}, {weights.text}, {velocity.text})"
        self.write(line, velocity, speed)

    def user_in_out(self):
        x = self.user_input(self.some_shape())
        self.momentum(x, *(self.target(x.value.shape, x.value.dtype.name) for _ in range(2)))

    def user_indexed(self, names=("ramp", "skip")):
        x, name = self.user_input(self.some_shape()), self.pick(names)
        shape, dtype = x.value.shape, x.value.dtype
        out, texts = self.target(shape, dtype.name), [x.text]
        i = numpy.arange(x.value.size).reshape(shape)
        if name == "ramp":
            value = x.value + ((i.size + 2 * i) % 7).astype(dtype)
        elif name == "skip":
            value = numpy.where(i % 3 == 1, out.value, x.value)
        elif name == "mirror":
            value = x.value.ravel()[::-1].reshape(shape)
        else:
            raw = out if self.chance(0.3) else self.named(lambda array: array.dtype == dtype)
            value = x.value - raw.value.ravel()[(i + 1) % raw.value.size]
            texts.append(raw.text)
        if name in ("ramp", "peek") and self.chance(0.6):
            return self.bind(self.checked(f"{name}({', '.join(texts)})", value))
        self.write(f"{name}({', '.join(texts)}, {out.text})", out, self.checked("", value))

    def user_raw(self):
        self.user_indexed(("peek", "peek", "mirror"))

    def user_reduction(self):
        shape = self.some_shape()
        x = self.summable(self.expression(shape, 1))
        require(x.value.dtype.name in FLOATS[1:])
        y, axis = (
            self.summable(self.operand(shape, x.value.dtype.name)),
            self.pick(range(len(shape))),
        )
        products = x.value * y.value
        terms = products + (numpy.indices(shape, sparse=True)[axis] % 3).astype(products.dtype)
        require(not self.exact or (sums_exactly(products, axis) and sums_exactly(terms, axis)))
        text = f"dot({x.text}, {y.text}, axis={axis}, keepdims=True)"
        self.bind(self.checked(text, terms.sum(axis, keepdims=True)))

    def matmul(self):
        rows, inner = (min(length, 64) for length in (1, *self.shape)[-2:])
        a = self.summable(self.expression((rows, inner), 1)) if len(self.shape) > 1 else None
        require(a and a.value.dtype.name in ("float16", "float32", "int32"))
        b = self.summable(self.operand((rows, inner), a.value.dtype.name, broadcasts=False))
        wide = "float64" if is_float(a.value) else "int32"
        terms = a.value.astype(wide)[:, None] * b.value.astype(wide)
        require(not self.exact or wide == "int32" or sums_exactly(terms, 2))
        value = terms.sum(2).astype(a.value.dtype) + 0  # adding 0 settles the sign of a zero
        self.bind(self.checked(f"({a.text} @ {b.text}.T + 0)", value))

    def factor(self, shape, dtype):
        """A view, rounded in place if it must be, so that it can alias a product's output."""
        term = self.operand(shape, dtype, broadcasts=False)
        whole = self.summable(term)
        if whole is not term:
            require(term.value.flags.writeable)
            self.write(f"{term.text}[...] = {whole.text}", term, whole)
        return term

    def product(self, shape):
        """Returns two factors, and their product."""
        require(len(shape) > 1)
        inner, dtype = self.pick((2, 5, min(shape[-1], 64))), self.pick(self.dtypes)
        a, b = self.factor((*shape[:-1], inner), dtype), self.factor((inner, shape[-1]), dtype)
        value = a.value @ b.value
        if self.exact and is_float(value):
            x, y = a.value.astype("float64"), b.value.astype("float64")
            bound = abs(x) @ abs(y)  # a sum of only zeros has no certain sign
            require(((bound > 0) & (bound < 2**24)).all())
            value = (x @ y + 0).astype(dtype)
        return a, b, self.checked(f"({a.text} @ {b.text})", value)

    def layer(self):
        """A product, a bias and an activation. An input may be overwritten between them."""
        a, b, product = self.product(self.some_shape())
        bias = self.operand(product.value.shape[-1:], product.value.dtype.name)
        result = self.bind(product, self.new_name())
        for term in (a, b, bias):
            if term.value.flags.writeable and self.chance(0.3):
                self.update("add", term, [term, self.scalar(term.value.dtype)])
        if self.chance(0.5):
            self.update("add", result, [result, bias])
        else:
            result = self.ufunc("add", result, bias)
        name = self.ufunc_name()
        self.bind(self.ufunc(name, *self.operands_for(name, result, product.value.shape)))

    def product_into(self):
        """The output is often a factor, or overlaps one."""
        shape = self.some_shape()
        a, b, product = self.product(shape)
        target = self.pick((a, b, self.target(shape, product.value.dtype.name)))
        require(target.value.shape == shape and target.value.flags.writeable)
        if self.chance(0.3):
            return self.update("add", target, [target, product])
        self.write(f"xp.matmul({a.text}, {b.text}, out={target.text})", target, product)

    def upload_into(self):
        """The host's array is reused at once."""
        target = self.target()
        host = self.host_data(target.value.shape, target.value.dtype)
        form = ".set(host)" if target.value.flags.c_contiguous else "[...] = host"
        self.write(f"host = {host.text}; {target.text}{form}; host[...] = 0", target, host)

    def drop(self, name=None):
        require(name or len(self.pool) > 4)
        name = name or self.pick(list(self.pool)[1:])
        self.lines.append(f"del {name}")
        del self.pool[name]

    def outlive(self):
        """An op's input loses its name, but a view of it remains: its buffer is not free."""
        require(len(self.pool) > 3)
        source = self.named()
        require(source.text != next(iter(self.pool)))
        view = self.view(source)
        result = self.ufunc("multiply", source, self.scalar(source.value.dtype))
        self.bind(view, self.new_name(), is_view=True)
        self.bind(result, source.text)

    def update_several(self):
        """An optimiser's step. Some parameters are shared, or are another one's gradient."""
        dtype, size = self.dtypes[0], min(math.prod(self.shape), 3000)
        shapes = [(self.random.randint(2, size),) for _ in range(2)]
        count = self.pick((5, 9, 40)) if self.unusual() else 3
        arrays = [self.upload(self.pick(shapes), dtype) for _ in range(2 * count)]
        by_kernel, flushes = self.chance(0.5), self.chance(0.25)
        for weights in arrays[:count] + self.random.sample(arrays, 2):
            peers = [term for term in arrays if term.value.shape == weights.value.shape]
            gradient, velocity = self.pick(peers), self.pick(peers)
            with suppress(Unsuitable):
                if by_kernel:
                    self.momentum(gradient, weights, velocity)
                else:
                    change = self.ufunc("multiply", gradient, self.scalar(gradient.value.dtype))
                    self.update("subtract", weights, [weights, change])
            if flushes:  # the same plan, with other arrays and other aliases
                self.flush()
        for term in arrays:  # kept out of the chains, and read at the end
            self.set_aside[term.text] = self.pool.pop(term.text)

    def switch_stream(self):
        if self.chance(0.5):
            self.lines.append("event.record()")
        self.lines.append(f"streams[{self.random.randrange(3)}].use()")
        if self.chance(0.5):
            self.lines.append("xp.cuda.get_current_stream().wait_event(event)")

    def flush(self):
        self.lines.append("xp.flush()")

    def wait(self):
        lines = ("event.record(); event.synchronize()", "streams[1].synchronize()", "xp.flush()")
        self.lines.append(self.pick(lines))

    def read(self):
        term = self.named()
        if self.chance(0.6):
            return self.read_back(term)
        element = self.part(term, ())
        self.read_back(element, f"numpy.array({{}}.item(), '{term.value.dtype}')")


CHAINS = (Program.compute,) * 4 + (Program.in_place,) * 2 + (Program.multiply_add, Program.reduce)
WAITS = (Program.read, Program.wait, Program.switch_stream, Program.upload_into)
WAITS += (Program.update_several,)
HAZARDS = (
    *(Program.overlap, Program.reduce, Program.clobber, Program.consume_elsewhere) * 2,
    *(Program.user_outputs, Program.user_in_out, Program.user_indexed, Program.user_raw),
    *(Program.user_reduction, Program.into_out, Program.name_view, Program.copy, Program.select),
    *(Program.fill, Program.gather, Program.drop, Program.outlive, Program.name_view),
    *(Program.matmul, *WAITS, Program.layer, Program.product_into),
)
ROUND = 7
