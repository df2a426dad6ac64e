// As variance.cl, for the terms that a filter KEEPS. With no degrees of freedom, it divides by
// `nothing`. Follows moments.cl.

LOCAL(acc) LOCAL(add)(LOCAL(acc) a, INPUTS, UNIFORMS, const clarray_site* site) {
  const T origin = KEEPS ? x : 0;
  // An infinity's distance from itself is NaN, and so is the variance.
  const LOCAL(acc) term = {KEEPS ? 1 : 0, origin, 0, origin - origin};
  return LOCAL(combine)(a, term, ddof, nothing, site);
}

void LOCAL(finish)(LOCAL(acc) a, UNIFORMS, T* y, const clarray_site* site) {
  const T variance = a.squares / (a.count > ddof ? a.count - ddof : nothing);
  *y = ROOT ? sqrt(variance) : variance;
}
