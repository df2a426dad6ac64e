// The steps around the complex transform of a real signal. An even one is read as half as many
// complex numbers, whose spectrum mixes those of its even and odd samples.
//   STEP  SEPARATE  makes the signal's spectrum from the mixed one, whose end is its start again
//         MIX       undoes that
//         MIRROR    completes the spectrum of an odd signal
// The input has contiguous rows of `count` elements. The geometry divides by the output's rows.

#define SEPARATE 0
#define MIX 1
#define MIRROR 2

void NAME(__global const T* rows, const clarray_index* layout, T root, R scale, T* y,
          const clarray_site* site) {
  const clarray_index length = site->numbers[0], count = site->numbers[3];
  const clarray_index row = CLARRAY_DIVIDE(site->index, site->numbers);
  const clarray_index k = site->index - row * length;
  rows += row * count;
#if STEP == MIRROR
  const T term = rows[k < count ? k : length - k];
  *y = (T)(term.x, k == 0 ? 0 : k < count ? term.y : -term.y) * scale;
#else
#if STEP == SEPARATE
  const T a = rows[k < count ? k : 0], b = rows[k > 0 ? count - k : 0];
  const T even = (T)(a.x + b.x, a.y - b.y), odd = (T)(a.y + b.y, b.x - a.x);
#else
  // As in NumPy, the first and last terms count as real.
  const T a = rows[k], b = rows[length - k];
  const T even = (T)(a.x + b.x, k > 0 ? a.y - b.y : 0);
  const T odd = (T)(k > 0 ? -a.y - b.y : 0, a.x - b.x);
#endif
  *y = (even + COMPLEX(multiply)(root, odd)) * scale;
#endif
}

#undef SEPARATE
#undef MIX
#undef MIRROR
