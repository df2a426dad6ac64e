// One pass of Stockham's transform along contiguous rows. It joins `radix` transforms of length
// `span` into each of length `span * radix`, and a work-item sums one element of the result.

#define LENGTH (site->numbers)
#define SPAN (site->numbers + 3)
#define JOINED (site->numbers + 6)
#define RADIX (site->numbers[9])
#define TERM_STEP (site->numbers[10])  // length / radix
#define ROOT_STEP (site->numbers[11])  // length / joined

void NAME(__global const T* rows, const clarray_index* rows_layout, __global const T* roots,
          const clarray_index* roots_layout, T* y, const clarray_site* site) {
  const clarray_index start = CLARRAY_DIVIDE(site->index, LENGTH) * LENGTH[0];
  const clarray_index block = CLARRAY_DIVIDE(site->index - start, JOINED);
  const clarray_index frequency = site->index - start - block * JOINED[0];
  const clarray_index first =
      start + frequency + (block - CLARRAY_DIVIDE(frequency, SPAN)) * SPAN[0];
  T sum = rows[first];
  for (clarray_index term = 1, turn = 0; term < RADIX; ++term) {
    turn += frequency - (turn >= JOINED[0] - frequency ? JOINED[0] : 0);
    sum += COMPLEX(multiply)(rows[first + term * TERM_STEP], roots[turn * ROOT_STEP]);
  }
  *y = sum;
}

#undef LENGTH
#undef SPAN
#undef JOINED
#undef RADIX
#undef TERM_STEP
#undef ROOT_STEP
