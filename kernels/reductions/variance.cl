// Follows moments.cl, and gives the variance or, with ROOT, the standard deviation.

void LOCAL(finish)(LOCAL(acc) a, UNIFORMS, T* y, const clarray_site* site) {
  *y = ROOT ? sqrt(a.squares / divisor) : a.squares / divisor;
}
