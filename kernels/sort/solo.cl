// The radix sort with no barriers. Follows passes.cl.
//
// A work-item takes one pass over its chunk of a row, or else every pass over each of its rows.

CLARRAY_FLATTEN
void NAME(SORT_ARRAYS, clarray_index task, const clarray_site* site) {
  SORT_SIZES
  const int is_whole = chunks[0] == 1, end_pass = is_whole ? PASSES : first_pass + 1;
  const clarray_index run = min(count, length[0]);
  for (clarray_index at = first; at < first + count; at += run) {
    for (int pass = first_pass; pass < end_pass; ++pass) {
      __global const T* from = FROM_KEYS(pass) + at;
      PLACE next[DIGITS];  // the count of each digit, and then the column for its next element
      if (is_whole || only_counts) {
        for (int digit = 0; digit < DIGITS; ++digit) next[digit] = 0;
        for (clarray_index n = 0; n < run; ++n) ++next[DIGIT(from[n], pass)];
      }
      if (only_counts) {
        for (int digit = 0; digit < DIGITS; ++digit) counts[task * DIGITS + digit] = next[digit];
        return;
      }
      PLACE lower = 0;
      for (int digit = 0; digit < DIGITS; ++digit) {
        LOCAL(tally) tally = {0, 0, is_whole ? next[digit] : 0};
        if (!is_whole) {
          tally = LOCAL(tally_digit)(counts + (task - part) * DIGITS + digit, part, chunks[0],
                                     is_scanned);
        }
        next[digit] = lower + tally.before;
        lower += tally.total;
      }

      const clarray_index row = at - start;
      __global T* to = TO(keys, pass) + row;
      __global const PLACE* from_places = FROM(places, pass) + at;
      __global PLACE* to_places = TO(places, pass) + row;
      for (clarray_index n = 0; n < run; ++n) {
        const T bits = from[n];
        const PLACE column = next[DIGIT(bits, pass)]++;
#if ARGSORT
        const PLACE place = pass > 0 ? from_places[n] : (PLACE)(start + n);
        if (pass == PASSES - 1) {
          order[row + column] = (long)place;
          continue;
        }
        to_places[column] = place;
#endif
        to[column] = bits;
      }
    }
  }
}
