"""The expressions that take more than a line. Those named `torch_` are PyTorch's way."""

import functools
import math
from typing import Any

EPSILON = 1e-5
# A large step shows clearly in the check. With gradients of at least 1/4, each optimiser's state
# settles far from zero, and weights move by a bounded step.
RATE = 0.1


def gelu(xp: Any, x: Any) -> Any:
    return 0.5 * x * (1 + xp.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


def softmax(xp: Any, x: Any) -> Any:
    e = xp.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def log_softmax(xp: Any, x: Any) -> Any:
    shifted = x - x.max(axis=1, keepdims=True)
    return shifted - xp.log(xp.exp(shifted).sum(axis=1, keepdims=True))


def normalize(xp: Any, x: Any, gamma: Any, beta: Any, axis: Any) -> Any:
    mean, variance = x.mean(axis=axis, keepdims=True), x.var(axis=axis, keepdims=True)
    return (x - mean) / xp.sqrt(variance + EPSILON) * gamma + beta


def torch_batch_norm(torch: Any, x: Any, gamma: Any, beta: Any) -> Any:
    return torch.nn.functional.batch_norm(x, None, None, gamma.ravel(), beta.ravel(), True)


def huber(xp: Any, x: Any, y: Any) -> Any:
    error = abs(x - y)
    return xp.where(error < 1, 0.5 * error * error, error - 0.5).mean()


def sigmoid_cross_entropy(xp: Any, x: Any, p: Any) -> Any:
    return (xp.maximum(x, 0) - x * p + xp.log1p(xp.exp(-abs(x)))).mean()


def softmax_cross_entropy(xp: Any, x: Any, labels: Any) -> Any:
    return -log_softmax(xp, x)[xp.arange(len(labels)), labels].mean()


def sgd(xp: Any, w: Any, g: Any) -> Any:
    w -= RATE * g
    return w


def momentum(xp: Any, w: Any, g: Any, m: Any) -> Any:
    m *= 0.9
    m += g
    w -= RATE * m
    return w, m


def torch_momentum(torch: Any, w: Any, g: Any, m: Any) -> Any:
    return w.sub_(m.mul_(0.9).add_(g), alpha=RATE), m


def rmsprop(xp: Any, w: Any, g: Any, v: Any) -> Any:
    v *= 0.99
    v += 0.01 * g * g
    w -= RATE * g / (xp.sqrt(v) + EPSILON)
    return w, v


def torch_rmsprop(torch: Any, w: Any, g: Any, v: Any) -> Any:
    v.mul_(0.99).addcmul_(g, g, value=0.01)
    return w.addcdiv_(g, v.sqrt().add_(EPSILON), value=-RATE), v


def adam(xp: Any, w: Any, g: Any, m: Any, v: Any) -> Any:
    m += 0.1 * (g - m)
    v += 0.001 * (g * g - v)
    w -= RATE * m / (xp.sqrt(v) + EPSILON)
    return w, m, v


def torch_adam(torch: Any, w: Any, g: Any, m: Any, v: Any) -> Any:
    m.lerp_(g, 0.1)
    v.mul_(0.999).addcmul_(g, g, value=0.001)
    return w.addcdiv_(m, v.sqrt().add_(EPSILON), value=-RATE), m, v


@functools.cache
def _adam_kernel(xp: Any) -> Any:
    return xp.ElementwiseKernel(
        "T g, T rate, T decay1, T decay2, T eps",
        "T w, T m, T v",
        "m += decay1 * (g - m); v += decay2 * (g * g - v); w -= rate * m / (sqrt(v) + eps);",
        "bench_adam",
    )


def adam_kernel(xp: Any, w: Any, g: Any, m: Any, v: Any) -> Any:
    _adam_kernel(xp)(g, RATE, 0.1, 0.001, EPSILON, w, m, v)
    return w, m, v


@functools.cache
def _pyopencl_adam_kernel(xp: Any, dtype: Any) -> Any:
    t = {"float16": "half", "float32": "float", "float64": "double"}[dtype.name]
    return xp.ElementwiseKernel(
        f"{t} *g, {t} rate, {t} decay1, {t} decay2, {t} eps, {t} *w, {t} *m, {t} *v",
        "m[i] += decay1 * (g[i] - m[i]); v[i] += decay2 * (g[i] * g[i] - v[i]);"
        "w[i] -= rate * m[i] / (sqrt(v[i]) + eps)",
    )


def pyopencl_adam_kernel(xp: Any, w: Any, g: Any, m: Any, v: Any) -> Any:
    _pyopencl_adam_kernel(xp, w.dtype)(g, RATE, 0.1, 0.001, EPSILON, w, m, v)
    return w, m, v
