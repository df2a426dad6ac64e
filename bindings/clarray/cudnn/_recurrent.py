"""Recurrent networks. `lengths` is the batch size at each time step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from clarray._core import ndarray
from clarray.cuda._descriptors import RnnDescriptor, TensorDescriptor
from clarray.cuda.cudnn import (
    CUDNN_BIDIRECTIONAL,
    CUDNN_GRU,
    CUDNN_LINEAR_INPUT,
    CUDNN_LSTM,
    CUDNN_RNN_RELU,
    CUDNN_RNN_TANH,
    CUDNN_UNIDIRECTIONAL,
)
from clarray.cudnn._layers import DropoutStates, refuse

_CELLS = {CUDNN_RNN_RELU: "relu", CUDNN_RNN_TANH: "tanh", CUDNN_GRU: "gru", CUDNN_LSTM: "lstm"}
_IS_BIDIRECTIONAL = {CUDNN_UNIDIRECTIONAL: False, CUDNN_BIDIRECTIONAL: True}


@dataclass
class ReserveSpace:
    """One pass back gives both gradients, so that of the weights waits here to be asked for."""

    tape: Any
    dropout: tuple[float, int, int]  # the ratio, the seed and the first mask's number
    gweights: ndarray | None = None


def _kind(direction: int, mode: int) -> tuple[str, bool]:
    if mode not in _CELLS:
        refuse("rnn", mode, "CUDNN_RNN_RELU, CUDNN_RNN_TANH, CUDNN_GRU or CUDNN_LSTM")
    if direction not in _IS_BIDIRECTIONAL:
        refuse("rnn", direction, "CUDNN_UNIDIRECTIONAL or CUDNN_BIDIRECTIONAL")
    return _CELLS[mode], _IS_BIDIRECTIONAL[direction]


def describe(direction: int, mode: int, hx_shape: tuple[int, ...]) -> RnnDescriptor:
    cell, bidirectional = _kind(direction, mode)
    states, _, hidden_size = hx_shape
    return RnnDescriptor(cell, hidden_size, states // (1 + bidirectional), bidirectional)


def _network(direction: int, mode: int, hx: ndarray, xs: ndarray) -> Any:
    if hx.ndim != 3 or xs.ndim != 2:
        raise ValueError(f"rnn: hx and xs must be 3-d and 2-d, not {hx.shape} and {xs.shape}")
    return describe(direction, mode, hx.shape).network(xs.shape)


def create_rnn_descriptor(
    hidden_size: int,
    num_layers: int,
    dropout_desc: object,
    input_mode: int,
    direction: int,
    mode: int,
    data_type: int,
) -> RnnDescriptor:
    if input_mode != CUDNN_LINEAR_INPUT:
        refuse("create_rnn_descriptor", input_mode, "CUDNN_LINEAR_INPUT")
    cell, bidirectional = _kind(direction, mode)
    return RnnDescriptor(cell, hidden_size, num_layers, bidirectional)


def get_rnn_lin_layer_matrix_params(
    handle: object,
    rnn_desc: RnnDescriptor,
    layer: int,
    x_desc: TensorDescriptor,
    w_desc: object,
    w: ndarray,
    lin_layer_id: int,
) -> Any:
    """A view of one gate's matrix in `w`. `layer` counts the directions too."""
    return rnn_desc.network(x_desc.shape).matrix(w, layer, lin_layer_id)


def get_rnn_lin_layer_bias_params(
    handle: object,
    rnn_desc: RnnDescriptor,
    layer: int,
    x_desc: TensorDescriptor,
    w_desc: object,
    w: ndarray,
    lin_layer_id: int,
) -> Any:
    return rnn_desc.network(x_desc.shape).bias(w, layer, lin_layer_id)


def rnn_forward_inference(
    states: DropoutStates,
    direction_mode: int,
    rnn_mode: int,
    hx: ndarray,
    cx: ndarray | None,
    w: ndarray,
    xs: ndarray,
    lengths: Sequence[int],
) -> tuple[ndarray, ndarray | None, ndarray]:
    """Returns (hy, cy, ys)."""
    ys, hy, cy = _network(direction_mode, rnn_mode, hx, xs).forward(w, xs, lengths, hx, cx)
    return hy, cy, ys


def rnn_forward_training(
    states: DropoutStates,
    direction_mode: int,
    rnn_mode: int,
    hx: ndarray,
    cx: ndarray | None,
    w: ndarray,
    xs: ndarray,
    lengths: Sequence[int],
) -> tuple[ReserveSpace, ndarray, ndarray | None, ndarray]:
    """Returns (reserve_space, hy, cy, ys)."""
    network = _network(direction_mode, rnn_mode, hx, xs)
    dropout = (states.ratio, *states.draw(len(hx)))
    ys, hy, cy, tape = network.forward_training(w, xs, lengths, hx, cx, *dropout)
    return ReserveSpace(tape, dropout), hy, cy, ys


def rnn_backward_data(
    states: DropoutStates,
    direction_mode: int,
    rnn_mode: int,
    hx: ndarray,
    cx: ndarray | None,
    w: ndarray,
    xs: ndarray,
    ys: ndarray,
    reserve_space: ReserveSpace,
    dhy: ndarray,
    dcy: ndarray | None,
    dys: ndarray,
    lengths: Sequence[int],
) -> tuple[ndarray, ndarray | None, ndarray]:
    """Returns (dhx, dcx, dxs)."""
    dxs, dhx, dcx, reserve_space.gweights = reserve_space.tape.backward(dys, dhy, dcy)
    return dhx, dcx, dxs


def rnn_backward_weights(
    states: DropoutStates,
    direction_mode: int,
    rnn_mode: int,
    xs: ndarray,
    hx: ndarray,
    ys: ndarray,
    w: ndarray,
    reserve_space: ReserveSpace,
    lengths: Sequence[int],
) -> ndarray:
    gweights, reserve_space.gweights = reserve_space.gweights, None
    if gweights is None:
        raise ValueError("rnn_backward_weights: each call must follow one of rnn_backward_data")
    return gweights
