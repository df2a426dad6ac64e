// Follows bilinear.cl and exact_sum/terms.cl. Hands each point's gradient to the four pixels around it.

void NAME(T u, T v, T gy, int bits, __global uint* sums, const clarray_index* sums_layout,
          const clarray_site* site) {
  const LOCAL(square) square = LOCAL(surround)(u, v, site);
  const clarray_index first = LOCAL(outer)(site) * LOCAL(plane_size)(site);
  for (int corner = 0; corner < 4; ++corner) {
    const clarray_index offset = LOCAL(offset)(square, corner, site);
    if (offset >= 0) LOCAL(take_term)(sums, first + offset, gy * LOCAL(weight)(square, corner), bits);
  }
}
