// Sums the products of taps and a window of the signal, which starts at `first` for the first
// output. What lies beyond the signal's `length` is left out, since zero times it might not be zero.
//   A  the type of a total; IS_BOOL, whether totals are "or"s

#define SHARED long first, long length

typedef A LOCAL(acc);

A LOCAL(identity)(SHARED, const clarray_site* site) { return 0; }

A LOCAL(combine)(A a, A b, SHARED, const clarray_site* site) {
#if IS_BOOL
  return a | b;
#else
  return a + b;
#endif
}

A LOCAL(add)(A a, T sample, T tap, SHARED, const clarray_site* site) {
  const clarray_index at = (clarray_index)first + site->index + site->reduce_index;
  const int is_inside = CLARRAY_IS_BELOW(at, (clarray_index)length);
  const T x = is_inside ? sample : (T)(0), weight = is_inside ? tap : (T)(0);
#ifdef COMPLEX
  return a + COMPLEX(multiply)(x, weight);
#else
  return LOCAL(combine)(a, (A)x * (A)weight, first, length, site);
#endif
}

void LOCAL(finish)(A a, SHARED, T* y, const clarray_site* site) { *y = (T)a; }

#undef SHARED
