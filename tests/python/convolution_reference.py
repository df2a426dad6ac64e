"""Convolutions in float64 NumPy."""

import numpy


def output_shape(x_shape, w_shape, stride=1, pad=0, dilation=1, groups=1):
    room = numpy.array(x_shape[2:]) + 2 * numpy.array(pad) - 1
    room -= (numpy.array(w_shape[2:]) - 1) * dilation
    return (x_shape[0], w_shape[0], *(room // stride + 1).tolist())


def reference(x, w, gy, stride=1, pad=0, dilation=1, groups=1):
    """The output, and the gradients with respect to the images and the filter."""
    stride, pad, dilation = (numpy.broadcast_to(v, x.ndim - 2) for v in (stride, pad, dilation))
    padded = numpy.pad(x.astype("d"), [(0, 0), (0, 0), *zip(pad, pad, strict=True)])
    padded = padded.reshape(len(x), groups, -1, *padded.shape[2:])
    filters = w.astype("d").reshape(groups, -1, *w.shape[1:])
    rows = gy.astype("d").reshape(len(x), groups, filters.shape[1], -1)
    y, gx, gw = (numpy.zeros_like(array) for array in (rows, padded, filters))
    for tap in numpy.ndindex(w.shape[2:]):
        starts = tap * dilation
        under = (
            ...,
            *map(slice, starts, starts + (numpy.array(gy.shape[2:]) - 1) * stride + 1, stride),
        )
        inputs = padded[under].reshape(*padded.shape[:3], -1)
        y += filters[..., *tap] @ inputs
        gx[under] += (filters[..., *tap].swapaxes(1, 2) @ rows).reshape(gx[under].shape)
        gw[..., *tap] = (rows @ inputs.swapaxes(2, 3)).sum(0)
    inside = ..., *map(slice, pad, pad + x.shape[2:])
    return y.reshape(gy.shape), gx[inside].reshape(x.shape), gw.reshape(w.shape)


def draw(x_shape, w_shape, dtype="float32", **options):
    rng = numpy.random.default_rng(0)
    shapes = x_shape, w_shape, output_shape(x_shape, w_shape, **options)
    return [rng.standard_normal(shape).astype(dtype) for shape in shapes]
