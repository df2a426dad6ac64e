"""cuDNN's constants, and its calls that take descriptors and addresses. See `clarray.cudnn`."""

from typing import Any

import numpy

from clarray._core import ndarray, nn
from clarray.cuda._descriptors import RnnDescriptor, TensorDescriptor
from clarray.cuda.memory import array_at, host_values

CUDNN_DATA_FLOAT = 0
CUDNN_DATA_DOUBLE = 1
CUDNN_DATA_HALF = 2
DTYPES: dict[int, numpy.dtype[Any]] = {
    CUDNN_DATA_FLOAT: numpy.dtype(numpy.float32),
    CUDNN_DATA_DOUBLE: numpy.dtype(numpy.float64),
    CUDNN_DATA_HALF: numpy.dtype(numpy.float16),
}

CUDNN_TENSOR_NCHW = 0
CUDNN_TENSOR_NHWC = 1

CUDNN_ACTIVATION_SIGMOID = 0
CUDNN_ACTIVATION_RELU = 1
CUDNN_ACTIVATION_TANH = 2
CUDNN_ACTIVATION_CLIPPED_RELU = 3

CUDNN_SOFTMAX_FAST = 0
CUDNN_SOFTMAX_ACCURATE = 1
CUDNN_SOFTMAX_LOG = 2

CUDNN_POOLING_MAX = 0
CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING = 1
CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING = 2
CUDNN_POOLING_MAX_DETERMINISTIC = 3

CUDNN_BATCHNORM_PER_ACTIVATION = 0
CUDNN_BATCHNORM_SPATIAL = 1
CUDNN_BATCHNORM_SPATIAL_PERSISTENT = 2
CUDNN_BN_MIN_EPSILON = 0.0

CUDNN_RNN_RELU = 0
CUDNN_RNN_TANH = 1
CUDNN_LSTM = 2
CUDNN_GRU = 3
CUDNN_UNIDIRECTIONAL = 0
CUDNN_BIDIRECTIONAL = 1
CUDNN_LINEAR_INPUT = 0

CUDNN_SAMPLER_BILINEAR = 0


def getVersion() -> int:
    """The version of cuDNN whose behaviour this follows, 7.6.5."""
    return 7605


get_build_version = getVersion


def getRNNParamsSize(
    handle: object, rnnDesc: RnnDescriptor, xDesc: TensorDescriptor, dataType: int
) -> int:
    """In bytes."""
    count: int = rnnDesc.network(xDesc.shape).weight_count
    return count * DTYPES[dataType].itemsize


def _tensor(address: int, tensor: TensorDescriptor) -> ndarray:
    return array_at(address, tensor.shape, tensor.dtype)


def _grid(address: int, samples: TensorDescriptor) -> ndarray:
    batch, _, rows, columns = samples.shape
    return array_at(address, (batch, rows, columns, 2), samples.dtype)


def _blend(alpha: int, result: ndarray, beta: int, out: ndarray) -> None:
    """out = alpha * result + beta * out, for factors at host addresses."""
    if result.shape != out.shape:
        raise ValueError(f"the result has shape {result.shape}, but its descriptor {out.shape}")
    dtype = numpy.promote_types(out.dtype, numpy.float32)
    [scale], [kept] = host_values(alpha, 1, dtype), host_values(beta, 1, dtype)
    scaled = result if scale == 1 else scale * result
    out[...] = scaled if kept == 0 else scaled + kept * out


def spatialTfGridGeneratorForward(
    handle: object, stDesc: TensorDescriptor, theta: int, grid: int
) -> None:
    matrices = array_at(theta, (stDesc.shape[0], 2, 3), stDesc.dtype)
    _grid(grid, stDesc)[...] = nn.affine_grid(matrices, stDesc.shape[2:])


def spatialTfGridGeneratorBackward(
    handle: object, stDesc: TensorDescriptor, dgrid: int, dtheta: int
) -> None:
    out = array_at(dtheta, (stDesc.shape[0], 2, 3), stDesc.dtype)
    # Chainer gives the address of `empty_like(theta)`, whatever the order of theta's axes.
    owner = out.base
    if owner is not None and (owner.shape, owner.dtype) == (out.shape, out.dtype):
        out = owner
    out[...] = nn.affine_grid_gradient(_grid(dgrid, stDesc))


def spatialTfSamplerForward(
    handle: object,
    stDesc: TensorDescriptor,
    alpha: int,
    xDesc: TensorDescriptor,
    x: int,
    grid: int,
    beta: int,
    yDesc: TensorDescriptor,
    y: int,
) -> None:
    _blend(alpha, nn.grid_sample(_tensor(x, xDesc), _grid(grid, stDesc)), beta, _tensor(y, yDesc))


def spatialTfSamplerBackward(
    handle: object,
    stDesc: TensorDescriptor,
    alpha: int,
    xDesc: TensorDescriptor,
    x: int,
    beta: int,
    dxDesc: TensorDescriptor,
    dx: int,
    alphaDgrid: int,
    dyDesc: TensorDescriptor,
    dy: int,
    grid: int,
    betaDgrid: int,
    dgrid: int,
) -> None:
    gx, ggrid = nn.grid_sample_gradient(_tensor(x, xDesc), _grid(grid, stDesc), _tensor(dy, dyDesc))
    _blend(alpha, gx, beta, _tensor(dx, dxDesc))
    _blend(alphaDgrid, ggrid, betaDgrid, _grid(dgrid, stDesc))
