// Follows cell.cl. `gates` holds W x, and `product` holds R h. With TRAINS, the gates' activations
// take the place of the former.

T LOCAL(sigmoid)(T x) { return 1 / (1 + exp(-x)); }

void NAME(__global const T* WHOLE(product), __global const T* WHOLE(biases),
          __global T* WHOLE(gates), __global T* WHOLE(state), __global T* WHOLE(y),
#if TRAINS
          __global T* WHOLE(history),
#endif
          const clarray_site* site) {
  const LOCAL(place) at = LOCAL(locate)(site);
  if (!at.takes_step) return;
  const clarray_index hidden = at.hidden, units = GATES * hidden;
  product += at.product * units;
  biases += at.direction * units;
  gates += at.row * units;
  state += at.sequence * hidden;

  VECTORIZED for (clarray_index unit = at.begin; unit < at.end; ++unit) {
    T a[GATES], from_h[GATES];
#pragma unroll
    for (int gate = 0; gate < GATES; ++gate) {
      const clarray_index n = gate * hidden + unit;
      a[gate] = gates[n] + biases[n];
      from_h[gate] = product[n] + biases[at.directions * units + n];
      if (!IS_GRU || gate < 2) a[gate] += from_h[gate];
    }
    const T old_h = state[unit];
#if IS_LSTM
    const T kept = state[at.to_c + unit];
    a[0] = LOCAL(sigmoid)(a[0]);
    a[1] = LOCAL(sigmoid)(a[1]);
    a[2] = tanh(a[2]);
    a[3] = LOCAL(sigmoid)(a[3]);
    const T c = a[1] * kept + a[0] * a[2], h = a[3] * tanh(c);
    state[at.to_c + unit] = c;
#elif IS_GRU
    const T kept = from_h[2];
    a[0] = LOCAL(sigmoid)(a[0]);
    a[1] = LOCAL(sigmoid)(a[1]);
    a[2] = tanh(a[2] + a[0] * kept);
    const T h = (1 - a[1]) * a[2] + a[1] * old_h;
#else
    const T h = a[0] = IS_RELU ? (a[0] < 0 ? 0 : a[0]) : tanh(a[0]);
#endif
    state[unit] = h;
    y[at.row * hidden + unit] = h;

#if TRAINS
#pragma unroll
    for (int gate = 0; gate < GATES; ++gate) gates[gate * hidden + unit] = a[gate];
    history[at.row * KEPT * hidden + unit] = old_h;
#if KEPT == 2
    history[(at.row * KEPT + 1) * hidden + unit] = kept;
#endif
#endif
  }
}
