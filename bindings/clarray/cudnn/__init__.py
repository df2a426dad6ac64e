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
