// What a body calls with each of its terms, in each STEP. Follows sum.cl.
//
// SEE and ADD work on a table of all the sums. COUNT and PLACE instead sort the terms into 2^bits
// bins, for bins.cl: `sums` then has a cursor for each bin and one for their end, and the records.

enum { LOCAL(SEE), LOCAL(ADD), LOCAL(COUNT), LOCAL(PLACE) };

static inline void LOCAL(take_term)(__global uint* sums, clarray_index n, T term, int bits) {
  if (term == 0) return;
  if (STEP == LOCAL(SEE)) LOCAL(see_term)(sums + n * WORDS, term);
  if (STEP == LOCAL(ADD)) LOCAL(add_term)(sums + n * WORDS, term, bits);
  const uint run = (uint)n / RUN;
  __global uint* cursor = sums + (run & ((1u << bits) - 1)) * CURSOR_WORDS;
  if (STEP == LOCAL(COUNT)) LOCAL(fetch_add)(cursor, 1);
  if (STEP == LOCAL(PLACE)) {
    __global LOCAL(record)* records = (__global LOCAL(record)*)(sums + (CURSOR_WORDS << bits) + 4);
    records[LOCAL(fetch_add)(cursor, -1) - 1] = (LOCAL(record)){(run >> bits) * RUN + (uint)n % RUN, term};
  }
}
