// The height at `x` of the straight lines through a table of points. Follows edges.cl.

void NAME(T x, __global const T* knots, const clarray_index* knots_layout,
          __global const T* heights, const clarray_index* heights_layout, T left, T right, T* y,
          const clarray_site* site) {
  const clarray_index last = knots_layout[0] - 1, at = LOCAL(last_edge)(x, knots, last + 1);
  const clarray_index next = min(at + 1, last);
  const T low = heights[at], high = heights[next], slope = (high - low) / (knots[next] - knots[at]);
  // An infinity may spoil the line from one end and not from the other.
  T height = slope * (x - knots[at]) + low;
  if (isnan(height)) height = slope * (x - knots[next]) + high;
  if (isnan(height) && low == high) height = low;
  if (x == knots[at]) height = low;
  *y = isnan(x) ? x : x < knots[0] ? left : x > knots[last] ? right : height;
}
