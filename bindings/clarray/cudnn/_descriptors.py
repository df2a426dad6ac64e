"""Handles and descriptors, for the calls of `clarray.cuda.cudnn`."""

from typing import Any

import numpy

from clarray._core import ndarray
from clarray.cuda._descriptors import TensorDescriptor
from clarray.cuda.cudnn import CUDNN_SAMPLER_BILINEAR, CUDNN_TENSOR_NCHW, DTYPES
from clarray.cuda.memory import host_values
from clarray.cudnn._layers import refuse


def get_handle() -> int:
    """No call needs one: each runs on its arrays' device and the current stream."""
    return 1


def get_data_type(dtype: numpy.dtype[Any]) -> int:
    for data_type, known in DTYPES.items():
        if known == dtype:
            return data_type
    raise TypeError(f"get_data_type: the dtype must be float16, float32 or float64, not {dtype}")


def create_tensor_descriptor(arr: ndarray, format: int = CUDNN_TENSOR_NCHW) -> TensorDescriptor:
    if format != CUDNN_TENSOR_NCHW:
        refuse("create_tensor_descriptor", format, "CUDNN_TENSOR_NCHW")
    if not arr._c_contiguous:
        raise ValueError("create_tensor_descriptor: the array must be C-contiguous; copy it first")
    return TensorDescriptor(arr.shape, arr.dtype)


create_tensor_nd_descriptor = create_filter_descriptor = create_tensor_descriptor


def create_spatial_transformer_descriptor(
    sampler_type: int, dtype: numpy.dtype[Any], nb_dims: int, dim_A: int
) -> TensorDescriptor:
    """`dim_A` is the host address of the samples' shape, as four int32s."""
    op = "create_spatial_transformer_descriptor"
    if sampler_type != CUDNN_SAMPLER_BILINEAR:
        refuse(op, sampler_type, "CUDNN_SAMPLER_BILINEAR")
    if nb_dims != 4:
        raise ValueError(f"{op}: the samples have 4 axes, not {nb_dims}")
    shape = tuple(host_values(dim_A, nb_dims, numpy.int32))
    return TensorDescriptor(shape, DTYPES[get_data_type(dtype)])
