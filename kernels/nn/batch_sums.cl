// The sums for the gradient of batch normalisation: of `gy`, of `products` gy * x_hat, and of
// `x_hat`, which would be zero but for the rounding of the mean. Unless the statistics are FIXED,
// it also gives the line through x_hat that they take from gy.

LOCAL(acc) LOCAL(identity)(const clarray_site* site) {
  const LOCAL(acc) none = {0, 0, 0};
  return none;
}

LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, const clarray_site* site) {
  const LOCAL(acc) joint = {a.gy + b.gy, a.products + b.products, a.x_hat + b.x_hat};
  return joint;
}

CLARRAY_FLATTEN
LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T x, T gy, T mean, T inv_std, const clarray_site* site) {
  const T x_hat = (x - mean) * inv_std;
  const LOCAL(acc) term = {gy, gy * x_hat, x_hat};
  return LOCAL(combine)(a, term, site);
}

#if FIXED
void LOCAL(finish)(LOCAL(acc) a, T* ggamma, T* gbeta, const clarray_site* site) {
  *ggamma = a.products;
  *gbeta = a.gy;
}
#else
void LOCAL(finish)(LOCAL(acc) a, T* ggamma, T* gbeta, T* slope, T* intercept,
                   const clarray_site* site) {
  const T count = (T)max(site->reduce_size, (clarray_index)1), centre = a.x_hat / count;
  *ggamma = a.products - centre * a.gy;
  *gbeta = a.gy;
  *slope = *ggamma / count;
  *intercept = a.gy / count - centre * *slope;
}
#endif
