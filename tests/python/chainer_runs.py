"""Imports Chainer on clarray, and compares runs there with its NumPy path."""

import copy

import numpy
from numpy.testing import assert_allclose

import clarray

clarray.alias_cupy()

import chainer  # noqa: E402

F, L = chainer.functions, chainer.links

HOST, DEVICE = chainer.get_device("@numpy"), chainer.get_device("@cupy:0")
# Relative to the largest value in an array. The two paths round differently, a few times over.
TOLERANCES = {"float16": 4e-3, "float32": 1e-5, "float64": 1e-13}


def noise(seed, shape, dtype):
    return numpy.random.default_rng(seed).normal(size=shape).astype(dtype)


def run(device, function, inputs, dtype):
    """The outputs and every gradient. An input is an array, or the shape of a variable."""
    arguments = [
        chainer.Variable(device.send(noise(n, given, dtype)))
        if isinstance(given, tuple)
        else device.send(given)
        for n, given in enumerate(inputs)
    ]
    variables = [x for x in arguments if isinstance(x, chainer.Variable)]
    with chainer.using_device(device):
        outputs = function(*arguments)
        outputs = list(outputs) if isinstance(outputs, tuple) else [outputs]
        if isinstance(function, chainer.Link):
            variables += function.params()
        seeds = [device.send(noise(100 + n, y.shape, y.dtype)) for n, y in enumerate(outputs)]
        gradients = chainer.grad(outputs, variables, list(map(chainer.Variable, seeds)))
    return [None if y is None else y.array for y in outputs + gradients]


def assert_close(actual, expected):
    for n, (on_device, on_host) in enumerate(zip(actual, expected, strict=True)):
        if on_host is None:
            assert on_device is None
            continue
        assert isinstance(on_device, clarray.ndarray)
        assert numpy.isfinite(on_host).all()
        tolerance = TOLERANCES[on_host.dtype.name] * float(abs(on_host).max())
        assert_allclose(on_device.get(), on_host, 0, tolerance, err_msg=f"array {n}", strict=True)


def on_both(link):
    """The link with parameters that are not all alike, and its twin on the device."""
    for n, parameter in enumerate(link.params()):
        parameter.array[...] = noise(200 + n, parameter.shape, parameter.dtype) / 2
    return link, copy.deepcopy(link).to_device(DEVICE)


def assert_near_float64(actual, expected, dtype):
    """Each array is within what `dtype` allows of its float64 reference, in relative norm."""
    bound = {"float16": 1e-3, "float32": 1e-5, "float64": 1e-13}[dtype]
    for n, (on_device, exact) in enumerate(zip(actual, expected, strict=True)):
        assert (on_device.shape, on_device.dtype) == (exact.shape, dtype), f"array {n}"
        error = numpy.linalg.norm((on_device.get() - exact).ravel())
        assert error <= bound * numpy.linalg.norm(exact.ravel()), f"array {n}"


def assert_same_bits(first, second):
    assert [a.tobytes() for a in first] == [a.tobytes() for a in second]
