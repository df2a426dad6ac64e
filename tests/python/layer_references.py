"""Layers of neural networks in float64 NumPy, and how closely clarray.nn must follow them."""

import itertools

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from fusion_mode import fusion
from reference import quietly
from samples import needs_float64

# In relative norm. float16 results are float32 ones, rounded once.
TOLERANCES = {"float16": 1e-3, "float32": 1e-5, "float64": 1e-13}

FLOAT64 = pytest.param("float64", marks=[needs_float64, pytest.mark.exhaustive])
FLOATS = ["float16", "float32", FLOAT64]


def rarely(*values):
    return pytest.param(*values, marks=pytest.mark.exhaustive)


def normal(shape, dtype="float32", seed=0):
    return numpy.asarray(numpy.random.default_rng(seed).standard_normal(shape), dtype)


def assert_close(actual, expected, dtype=None, tolerance=None):
    """The same shape, infinities and NaNs, and the rest close in relative norm."""
    assert actual.shape == expected.shape
    assert dtype is None or actual.dtype == dtype
    values, finite = actual.get(), numpy.isfinite(expected)
    assert_array_equal(values[~finite], expected[~finite])
    error = numpy.linalg.norm(values[finite] - expected[finite])
    tolerance = tolerance or TOLERANCES[actual.dtype.name]
    assert error <= tolerance * numpy.linalg.norm(expected[finite])


def launches_of(work):
    """The kernels that `work` takes when fused, after a check that this changes no bit."""
    with fusion("off"):
        plain = [result.get() for result in work()]
    with fusion("always"), clarray.profile() as profile:
        fused = work()
    assert [result.get().tobytes() for result in fused] == [result.tobytes() for result in plain]
    return [launch.name for launch in profile.launches if launch.ops > 0]


def log_softmax(x, axis):
    with quietly():
        shifted = x.astype(float) - x.max(axis, keepdims=True)
        return shifted - numpy.log(numpy.exp(shifted).sum(axis, keepdims=True))


def batch_norm(x, gamma, beta, gy, axes, eps):
    """y, mean, var, and the gradients for x, gamma and beta."""
    x, gy = x.astype(float), gy.astype(float)
    mean, var = x.mean(axes, keepdims=True), x.var(axes, keepdims=True)
    scale, x_hat = gamma.reshape(mean.shape), (x - mean) / numpy.sqrt(var + eps)
    along = (gy * x_hat).mean(axes, keepdims=True)
    gx = scale / numpy.sqrt(var + eps) * (gy - gy.mean(axes, keepdims=True) - x_hat * along)
    y = x_hat * scale + beta.reshape(mean.shape)
    sums = (mean, var, (gy * x_hat).sum(axes), gy.sum(axes))
    mean, var, ggamma, gbeta = (values.reshape(gamma.shape) for values in sums)
    return y, mean, var, gx, ggamma, gbeta


class Windows:
    """Pooling by im2col, and its gradient by col2im."""

    def __init__(self, shape, size, stride, pad, cover_all):
        lengths = numpy.array(shape[2:])
        size, stride, pad = (numpy.broadcast_to(v, lengths.shape) for v in (size, stride, pad))
        outputs = (lengths + 2 * pad - size + (stride - 1) * cover_all) // stride + 1
        self.shape, self.y_shape = shape, (*shape[:2], *outputs.tolist())
        self._padded = (*shape[:2], *(lengths + 2 * pad + stride))
        self._inside = (..., *map(slice, pad, pad + lengths))
        self._taps = [
            (..., *map(slice, tap, tap + outputs * stride, stride))
            for tap in itertools.product(*map(range, size))
        ]

    def gather(self, x, padding):
        padded = numpy.full(self._padded, padding, float)
        padded[self._inside] = x
        return numpy.stack([padded[tap] for tap in self._taps])

    def scatter(self, columns):
        padded = numpy.zeros(self._padded)
        for tap, column in zip(self._taps, columns, strict=True):
            padded[tap] += column
        return padded[self._inside]

    def max(self, x, gy):
        columns = self.gather(x, -numpy.inf)
        winners = columns.argmax(0)
        shares = [numpy.where(winners == tap, gy, 0) for tap in range(len(columns))]
        return columns.max(0), self.scatter(shares)

    def average(self, x, gy, count_pad):
        counts = self.gather(1, count_pad).sum(0)
        with quietly():
            return self.gather(x, 0).sum(0) / counts, self.scatter([gy / counts] * len(self._taps))
