// Follows bilinear.cl. Samples contiguous images `x` or, with GRADIENT, sums the gradient of each
// point's place over the channels. LOAD(at) reads an element of `x`, which is of type STORED.

#define IMAGES __global const STORED *x, const clarray_index *x_layout

T LOCAL(pixel)(__global const STORED* x, clarray_index plane, LOCAL(square) square, int corner,
               const clarray_site* site) {
  const clarray_index offset = LOCAL(offset)(square, corner, site);
  return offset < 0 ? 0 : LOAD(plane * LOCAL(plane_size)(site) + offset);
}

#if GRADIENT
typedef struct {
  T across, down;
} LOCAL(acc);

LOCAL(acc) LOCAL(identity)(IMAGES, const clarray_site* site) {
  const LOCAL(acc) none = {0, 0};
  return none;
}

LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, IMAGES, const clarray_site* site) {
  const LOCAL(acc) joint = {a.across + b.across, a.down + b.down};
  return joint;
}

LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T u, T v, T gy, IMAGES, const clarray_site* site) {
  const LOCAL(square) square = LOCAL(surround)(u, v, site);
  const clarray_index plane = LOCAL(outer)(site) * site->numbers[2] + site->reduce_index;
  T p[4];
  for (int corner = 0; corner < 4; ++corner) p[corner] = LOCAL(pixel)(x, plane, square, corner, site);
  a.across += gy * ((1 - square.down) * (p[1] - p[0]) + square.down * (p[3] - p[2]));
  a.down += gy * ((1 - square.across) * (p[2] - p[0]) + square.across * (p[3] - p[1]));
  return a;
}

void LOCAL(finish)(LOCAL(acc) a, IMAGES, T* gu, T* gv, const clarray_site* site) {
  *gu = a.across * (T)(site->numbers[1] - 1) / 2;
  *gv = a.down * (T)(site->numbers[0] - 1) / 2;
}
#else
void NAME(T u, T v, IMAGES, T* y, const clarray_site* site) {
  const LOCAL(square) square = LOCAL(surround)(u, v, site);
  const clarray_index plane = LOCAL(outer)(site);
  T total = 0;
  for (int corner = 0; corner < 4; ++corner) {
    total += LOCAL(weight)(square, corner) * LOCAL(pixel)(x, plane, square, corner, site);
  }
  *y = total;
}
#endif

#undef IMAGES
