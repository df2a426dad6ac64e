"""A bad call raises NumPy's exception type, says which values were wrong, and changes no array."""

import operator

import numpy
import pytest

import clarray
from reference import assert_same, public_type, quietly
from samples import DEFAULT_FLOAT, counting

ARRAYS = {
    "a": counting((2, 3)),
    "v": counting(4),
    "n": counting(4, "int64"),
    "u": counting(4, "uint8"),
    "b": numpy.array([True, False]),
    "z": numpy.array(3, "float32"),
}

# A statement over `xp` and ARRAYS, then what the message must hold.
SHAPES = [
    ("a + v", "add", "(2, 3)", "(4,)"),
    ("v += a", "(2, 3)", "(4,)"),
    ("a[0] += a", "(2, 3)", "(3,)"),
    ("xp.exp(a, out=v)", "exp", "(2, 3)", "(4,)"),
    ("xp.add(v, v, out=(v, v))", "2"),
    ("xp.where(b, a, 0)", "(2,)", "(2, 3)"),
    ("xp.clip(a, v, 1, out=a)", "(2, 3)", "(4,)"),
    ("xp.copyto(a, v)", "(2, 3)", "(4,)"),
    ("a[...] = v", "(2, 3)", "(4,)"),
    ("a[0] = [1, 2]", "(2,)", "(3,)"),
    ("a[[0, 1]] = v", "(2, 3)", "(4,)"),
    ("a.fill(v)", "(4,)"),
    ("a.sum(0, out=v)", "sum", "(3,)", "(4,)"),
    ("a.var(0, out=v)", "var", "(3,)", "(4,)"),
    ("a[:0].argmax(0)", "argmax", "(0, 3)"),
    ("a @ a", "matmul", "(2, 3)", "3 (axis 1) != 2 (axis 0)"),
    ("a @ 2", "(2, 3)", "()"),
    ("xp.matmul(z, v)", "()", "(4,)"),
    ("a @= a.T", "(2, 2)", "(2, 3)"),
    ("xp.ones((2, 1, 1)) @ xp.ones((3, 1, 1))", "(2,)", "(3,)"),
    ("xp.dot(a, v)", "dot", "(2, 3)", "(4,)"),
    ("xp.dot(v, v, out=v)", "()", "(4,)"),
    ("xp.tensordot(a, a, 1)", "tensordot", "(2, 3)"),
    ("xp.tensordot(a, a, ((0, 1), (0,)))", "(0, 1)", "(0,)"),
    ("xp.tensordot(a, a, (0, 0, 0))", "(0, 0, 0)"),
    ("a.reshape(4)", "(2, 3)", "(4,)"),
    ("a.reshape(-1, -1)", "(-1, -1)"),
    ("a[:0].reshape(-1, 0)", "(-1, 0)"),
    ("a.shape = 5", "(2, 3)", "(5,)"),
    ("a.squeeze(0)", "(0,)", "(2, 3)"),
    ("a.view('float64')", "float64", "(2, 3)"),
    ("v.diagonal()", "(4,)"),
    ("v.take([0], out=v)", "(1,)", "(4,)"),
    ("xp.broadcast_to(a, 3)", "(2, 3)", "(3,)"),
    ("xp.broadcast_arrays(a, v)", "(2, 3)", "(4,)"),
    ("xp.concatenate([])", "one array"),
    ("xp.concatenate([z, z])", "0-d"),
    ("xp.concatenate([a, v])", "(2, 3)", "(4,)"),
    ("xp.concatenate([a, a.T])", "(2, 3)", "(3, 2)"),
    ("xp.concatenate([v, v], out=v)", "(8,)", "(4,)"),
    ("xp.stack([a, a.T])", "(2, 3)", "(3, 2)"),
    ("xp.array([v, b])", "(4,)", "(2,)"),
    ("xp.split(v, 3)", "4", "3"),
    ("xp.tile(v, -2)", "-2"),
    ("v.repeat(-2)", "-2"),
    ("xp.zeros((2, -3))", "(2, -3)"),
    ("xp.eye(-3)", "-3"),
    ("xp.full(3, [1, 2])", "(2,)", "(3,)"),
    ("xp.linspace(0, 1, -3)", "-3"),
    ("xp.random.normal(v, 1, 5)", "(4,)", "(5,)"),
    ("bool(a)", "(2, 3)"),
    ("float(a)", "(2, 3)"),
    ("a.item()", "(2, 3)"),
    ("len(z)", "unsized"),
    ("list(z)", "0-d"),
]
AXES = [
    ("a.sum(2)", "2"),
    ("a.max((0, -3))", "-3"),
    ("a.mean((1, -1))", "(1, -1)"),
    ("a.argmin(5)", "5"),
    ("z.any(1)", "1"),
    ("a.sum(1.0)", "float"),
    ("a.sum(True)", "True"),
    ("a.transpose(0)", "(0,)", "(2, 3)"),
    ("a.transpose(1, 1)", "(1, 1)"),
    ("a.transpose(0, 5)", "5"),
    ("a.swapaxes(0, numpy.float32(1))", "float32"),
    ("a.swapaxes(0, z)", "float32"),
    ("xp.moveaxis(a, (0, 1), 0)", "(0, 1)", "(0,)"),
    ("xp.expand_dims(a, 4)", "4"),
    ("xp.flip(a, 5)", "5"),
    ("xp.fliplr(v)", "1"),
    ("a.diagonal(0, 1, 1)", "(1, 1)"),
    ("a.take([0], 5)", "5"),
    ("a.repeat(2, 5)", "5"),
    ("xp.concatenate([a, a], 5)", "5"),
    ("xp.stack([a, a], -4)", "-4"),
    ("xp.tensordot(a, a, 1.5)", "float"),
]
INDICES = [
    ("a[2]", "2", "axis 0"),
    ("a[0, -4] = 1", "-4", "axis 1", "size 3"),
    ("a[:, [0, 7]]", "7", "axis 1"),
    ("a[[0, -3]] = 1", "-3"),
    ("v.take([9])", "9"),
    ("a[2**70]", "int"),
    ("a[0, 0, 0]", "(2, 3)", "3"),
    ("z[0]", "()"),
    ("a[..., ...]", "ellipsis"),
    ("a[1.5]", "1.5"),
    ("a['x']", "'x'"),
    ("a[v]", "float32"),
    ("a[[0.5]] = 1", "float64"),
    ("a[[0, 1], [0, 1, 2]]", "(2,)", "(3,)"),
    ("v[b] = 1", "(2,)", "(4,)"),
    ("v[::0]", "zero"),
    ("v[1.5:]", "float"),
    ("del v[0]", "delete"),
]
DTYPES_AND_VALUES = [
    ("n += 1.5", DEFAULT_FLOAT, "int64"),
    ("n /= 2", DEFAULT_FLOAT, "int64"),
    ("u += n", "int64", "uint8"),
    ("u += 256", "256", "uint8"),
    ("u **= -1", "-1", "uint8"),
    ("n **= -2", "-2"),
    ("u[0] = -1", "-1", "uint8"),
    ("u[[0, 1]] = [1, 256]", "256", "uint8"),
    ("u[u > 0] = 256", "256", "uint8"),
    ("u.fill(256)", "256", "uint8"),
    ("n[0] = float('nan')", "NaN", "int64"),
    ("n[0] = float('inf')", "inf", "int64"),
    ("b -= b", "subtract", "bool"),
    ("-b", "negative", "bool"),
    ("v &= v", "bitwise_and", "float32"),
    ("v + None", "NoneType"),
    ("xp.add(v, None)", "NoneType"),
    ("xp.add(v)", "2", "1"),
    ("xp.sqrt(v, out=n)", "float32", "int64"),
    ("xp.less(v, v, dtype='float32')", "float32"),
    ("xp.copyto(n, v)", "float32", "int64", "same_kind"),
    ("v.astype('int8', casting='safe')", "float32", "int8", "safe"),
    ("v.astype('int8', casting='gently')", "gently"),
    ("v.astype('real')", "real"),
    ("xp.concatenate([n[2:], v[2:]], out=n)", "float32", "int64"),
    ("xp.matmul(v, v, out=n[0, ...])", "float32", "int64"),
    ("v.argmax(out=z)", "float32"),
    ("v.take(v)", "float32"),
    ("operator.index(z)", "float32"),
    ("hash(v)", "unhashable"),
    ("xp.zeros(2.5)", "float"),
    ("xp.zeros(2, order='K')", "'K'"),
    ("v.copy('X')", "'X'"),
    ("v.copy(1)", "1"),
    ("v.reshape(4, order='K')", "'K'"),
    ("xp.arange(0, 1, 0)", "zero"),
    ("xp.arange(float('nan'))", "nan"),
    ("xp.arange(3, dtype=bool)", "3"),
    ("xp.eye(2.5)", "float"),
    ("xp.linspace(0, 1, 2.5)", "float"),
    ("xp.random.seed(-1)", "negative"),
    ("xp.random.normal(0, -2)", "-2"),
    ("xp.random.uniform(0, float('inf'))", "inf"),
    ("xp.random.randint(5, 5)", "5"),
    ("xp.random.randint(-1, 5, dtype='uint8')", "-1", "uint8"),
    ("xp.random.randint(5, dtype='float32')", "float32"),
]

# What NumPy would take, or has no counterpart of.
OUR_OWN = [
    ("v // 1j", TypeError, "complex"),
    ("xp.array(['x'])", TypeError, "U1"),
    ("xp.zeros(2, object)", TypeError, "'O'"),
    ("xp.zeros((1,) * 33)", ValueError, "32"),
    ("v[(None,) * 32]", ValueError, "32"),
    ("v.set(numpy.zeros(5, 'float32'))", ValueError, "(4,)", "(5,)"),
    ("v.set(numpy.zeros(4))", TypeError, "float32", "float64"),
    ("v.set([1, 2, 3, 4])", TypeError, "list"),
    ("v.get(out=numpy.zeros(5, 'float32'))", ValueError, "(4,)", "(5,)"),
    ("v.get(out=numpy.zeros(4))", TypeError, "float32", "float64"),
    ("v.get(order='X')", ValueError, "'X'"),
    ("xp.lib.stride_tricks.as_strided(v, (5,), (4,))", ValueError, "(5,)", "outside"),
    ("xp.lib.stride_tricks.as_strided(v, (2,), (-4,))", ValueError, "(2,)", "outside"),
    ("xp.lib.stride_tricks.as_strided(v, (2,), (3,))", ValueError, "(3,)"),
    ("xp.lib.stride_tricks.as_strided(v, (2, 2), (4,))", ValueError, "(2, 2)"),
    ("xp.ndarray(4, 'float32', v.data + 4)", ValueError, "outside"),
    ("xp.random.rand(2, dtype='float16')", TypeError, "float16"),
    ("xp.no_such_name", AttributeError, "no_such_name", "docs/coverage.md"),
]


def run(statement, xp, arrays):
    with quietly():
        exec(statement, {"xp": xp, "numpy": numpy, "operator": operator, **arrays})


def assert_refused(statement, kind, fragments):
    arrays = {name: clarray.asarray(values) for name, values in ARRAYS.items()}
    with pytest.raises(kind) as refusal:
        run(statement, clarray, arrays)
    for fragment in fragments:
        assert fragment in str(refusal.value)
    assert_same(list(arrays.values()), list(ARRAYS.values()))


def cases(rows):
    return pytest.mark.parametrize("row", rows, ids=operator.itemgetter(0))


@cases(SHAPES + AXES + INDICES + DTYPES_AND_VALUES)
def test_refused_as_by_numpy(row):
    statement, *fragments = row
    with pytest.raises((ArithmeticError, LookupError, TypeError, ValueError)) as refusal:
        run(statement, numpy, {name: values.copy() for name, values in ARRAYS.items()})
    assert_refused(statement, public_type(refusal.value), fragments)


@cases(OUR_OWN)
def test_refused_by_clarray_alone(row):
    statement, kind, *fragments = row
    assert_refused(statement, kind, fragments)
