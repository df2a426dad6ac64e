"""The calls of `cupy.cudnn` through which Chainer reaches `clarray.nn`.

Arrays may have any strides. Results always repeat bit for bit and take their dtype's full
precision, so `deterministic`, `auto_tune` and `tensor_core` change nothing.
"""

from clarray.cudnn._convolution import (
    convolution_backward_data,
    convolution_backward_filter,
    convolution_forward,
    get_max_workspace_size,
    is_tensor_core_available,
    set_max_workspace_size,
)
from clarray.cudnn._descriptors import (
    create_filter_descriptor,
    create_spatial_transformer_descriptor,
    create_tensor_descriptor,
    create_tensor_nd_descriptor,
    get_data_type,
    get_handle,
)
from clarray.cudnn._layers import (
    DropoutStates,
    activation_backward,
    activation_forward,
    batch_normalization_backward,
    batch_normalization_forward_inference,
    batch_normalization_forward_training,
    batch_normalization_forward_training_ex,
    pooling_backward,
    pooling_forward,
    softmax_backward,
    softmax_forward,
)
from clarray.cudnn._recurrent import (
    create_rnn_descriptor,
    get_rnn_lin_layer_bias_params,
    get_rnn_lin_layer_matrix_params,
    rnn_backward_data,
    rnn_backward_weights,
    rnn_forward_inference,
    rnn_forward_training,
)
