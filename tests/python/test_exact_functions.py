"""The float16 conversions that clarray has instead of the driver's."""

import numpy
import pytest

import clarray
from fusion_mode import fusion

pytestmark = [pytest.mark.both_shapes, pytest.mark.filterwarnings("ignore::RuntimeWarning")]

HALVES = numpy.arange(2**16, dtype="uint16").view("float16")
EDGES = numpy.array([0, 1, 2, 3, 0.5, 1e-45, 1e-38, 2**24, 3e38, numpy.inf, numpy.nan], "float32")
EDGES = numpy.concatenate([EDGES, -EDGES])


def assert_same_numbers(actual, expected):
    numpy.testing.assert_array_equal(actual, expected)
    numbers = ~numpy.isnan(expected)
    numpy.testing.assert_array_equal(
        numpy.signbit(actual)[numbers], numpy.signbit(expected)[numbers]
    )


def floats_of_every_size(count=200_000):
    bits = numpy.random.default_rng(0).integers(2**32, size=count, dtype="uint32")
    return numpy.concatenate([bits.view("float32"), EDGES])


def test_every_float16_widens_exactly():
    assert_same_numbers(clarray.asarray(HALVES).astype("float32").get(), HALVES.astype("float32"))


def test_rounding_to_float16_at_and_around_every_tie():
    ties = (HALVES.astype("float32") + numpy.spacing(HALVES).astype("float32") / 2).view("uint32")
    near = numpy.concatenate([ties - 1, ties, ties + 1]).view("float32")
    limits = numpy.array([65519.996, 65520, -65520], "float32")
    values = numpy.concatenate([near, limits, floats_of_every_size()])
    expected = values.astype("float16")
    on_device = clarray.asarray(values)
    assert_same_numbers(on_device.astype("float16").get(), expected)
    with fusion("always"):  # rounded in a register, and as bits
        widened = on_device.astype("float16").astype("float32")
        copied = (-on_device.astype("float16")).copy()
        assert_same_numbers(widened.get(), expected.astype("float32"))
        assert_same_numbers(copied.get(), -expected)


def test_a_float16_result_is_rounded_before_it_is_widened():
    third = clarray.divide(clarray.ones(3, "float16"), 3, out=clarray.empty(3, "float32"))
    assert third.tolist() == [float(numpy.float16(1 / 3))] * 3
