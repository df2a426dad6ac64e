// A quantile, which lies a fraction `t` of the way from `a` to `b`. A NaN in its row sorts last.

void NAME(T a, T b, T last, T t, T* y, const clarray_site* site) {
  const T gap = b - a;
  if (isnan(last) || t == 0 || a == b) {
    *y = isnan(last) ? last : a;
  } else if (t == 0.5f || !isfinite(gap)) {
    *y = a * (1 - t) + b * t;
  } else {
    *y = t < 0.5f ? a + gap * t : b - gap * (1 - t);
  }
}
