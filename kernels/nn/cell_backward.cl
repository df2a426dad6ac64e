// Follows cell.cl. `state` holds the state's gradient, less the part that passes through R from the
// step just taken, which is `product`.
//
//   ggates  (rows, sides, directions, GATES, hidden): the gradient of W x + b and, for a GRU, then
//           that of R h + d
//   latest  (directions, batch, GATES, hidden): that of R h + d, for the next product

void NAME(__global const T* WHOLE(product), __global const T* WHOLE(gy),
          __global const T* WHOLE(gates), __global const T* WHOLE(history),
          __global T* WHOLE(state), __global T* WHOLE(ggates), __global T* WHOLE(latest),
          const clarray_site* site) {
  const LOCAL(place) at = LOCAL(locate)(site);
  const clarray_index hidden = at.hidden, units = GATES * hidden;
  state += at.sequence * hidden;
  if (at.has_product) {
    for (clarray_index unit = at.begin; unit < at.end; ++unit) {
      state[unit] += product[at.product * hidden + unit];
    }
  }
  if (!at.takes_step) return;
  gates += at.row * units;
  history += at.row * KEPT * hidden;
  ggates += (IS_GRU ? 2 * at.row - at.direction : at.row) * units;
  latest += at.sequence * units;

  VECTORIZED for (clarray_index unit = at.begin; unit < at.end; ++unit) {
    T a[GATES], ga[GATES];
#pragma unroll
    for (int gate = 0; gate < GATES; ++gate) a[gate] = gates[gate * hidden + unit];
    const T gh = state[unit] + gy[at.row * hidden + unit];
#if IS_LSTM
    const T old_c = history[hidden + unit], squashed = tanh(a[1] * old_c + a[0] * a[2]);
    const T gc = state[at.to_c + unit] + gh * a[3] * (1 - squashed * squashed);
    ga[0] = gc * a[2] * a[0] * (1 - a[0]);
    ga[1] = gc * old_c * a[1] * (1 - a[1]);
    ga[2] = gc * a[0] * (1 - a[2] * a[2]);
    ga[3] = gh * squashed * a[3] * (1 - a[3]);
    state[at.to_c + unit] = gc * a[1];
    state[unit] = 0;
#elif IS_GRU
    ga[2] = gh * (1 - a[1]) * (1 - a[2] * a[2]);
    ga[1] = gh * (history[unit] - a[2]) * a[1] * (1 - a[1]);
    ga[0] = ga[2] * history[hidden + unit] * a[0] * (1 - a[0]);
    state[unit] = gh * a[1];
#else
    ga[0] = IS_RELU ? (a[0] > 0 ? gh : 0) : gh * (1 - a[0] * a[0]);
    state[unit] = 0;
#endif

#pragma unroll
    for (int gate = 0; gate < GATES; ++gate) {
      const clarray_index n = gate * hidden + unit;
      const T through_r = IS_GRU && gate == 2 ? ga[gate] * a[0] : ga[gate];
      ggates[n] = ga[gate];
      if (IS_GRU) ggates[at.directions * units + n] = through_r;
      latest[n] = through_r;
    }
  }
}
