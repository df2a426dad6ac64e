// Searches among rising edges of type X.

// The last of `count` edges that is at most `x`, or the first if none is.
clarray_index LOCAL(last_edge)(X x, __global const X* edges, clarray_index count) {
  clarray_index first = 0;
  for (; count > 1; count -= count / 2) {
    first += count / 2 & -(clarray_index)(edges[first + count / 2] <= x);
  }
  return first;
}

// A point's flat bin, given `outer`, its flat bin on the axes before this one. Either is -1 for a
// point outside the grid.
long LOCAL(find_bin)(long outer, X x, __global const X* edges, clarray_index count) {
  const int is_inside = (outer >= 0) & (x >= edges[0]) & (x <= edges[count - 1]);
  if (!is_inside) return -1;
  // Most edges are evenly spaced, so a guess saves the search.
  const float low = (float)edges[0], bins = (float)(count - 1);
  const float share = ((float)x - low) * (bins / ((float)edges[count - 1] - low));
  const clarray_index guess = (share >= 0) & (share < bins) ? (clarray_index)share : 0;
  const int is_right = (edges[guess] <= x) & (x < edges[min(guess + 1, count - 1)]);
  return outer * (count - 1) + (is_right ? guess : LOCAL(last_edge)(x, edges, count - 1));
}
