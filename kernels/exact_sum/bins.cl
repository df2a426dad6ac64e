// Works out the SLOTS sums of one bin in fast memory, from its records. Follows sum.cl.
//
// The bins take runs of RUN sums in turn, so that a busy stretch of sums is shared among them all.

typedef struct {
  uint words[SLOTS * WORDS];
} LOCAL(shared);

#if IS_ALONE
#define SHARED_PARAMETER
#define OWN 0
#define TEAM 1
#define AHEAD 1
#define WAIT()
#else
#define SHARED_PARAMETER __local LOCAL(shared)* shared,
#define OWN (uint)get_local_id(0)
#define TEAM GROUP
#define AHEAD 8  // loads that a work-item has under way, or a crowded bin would wait for each
#define WAIT() barrier(CLK_LOCAL_MEM_FENCE)
#endif

void NAME(__global const uint* cursors, __global T* totals, clarray_index bin,
          SHARED_PARAMETER const clarray_site* site) {
  const int bin_bits = (int)site->numbers[0], bits = (int)site->numbers[1];
  __global const LOCAL(record)* records =
      (__global const LOCAL(record)*)(cursors + (CURSOR_WORDS << bin_bits) + 4);
  const uint start = cursors[bin * CURSOR_WORDS], end = cursors[(bin + 1) * CURSOR_WORDS];
#if IS_ALONE
  uint words[SLOTS * WORDS];
#else
  __local uint* words = shared->words;
#endif
  for (uint n = OWN; n < SLOTS * WORDS; n += TEAM) words[n] = 0;
  WAIT();
#pragma unroll
  for (int adds = !IS_FLOAT; adds < 2; ++adds) {
    for (uint first = start + OWN; first < end; first += AHEAD * TEAM) {
      LOCAL(record) taken[AHEAD];
#pragma unroll
      for (uint k = 0; k < AHEAD; ++k) taken[k] = records[min(first + k * TEAM, end - 1)];
#pragma unroll
      for (uint k = 0; k < AHEAD; ++k) {
        if (first + k * TEAM >= end) continue;
        SPACE uint* sum = words + taken[k].slot * WORDS;
        adds ? LOCAL(add_term)(sum, taken[k].term, bits) : LOCAL(see_term)(sum, taken[k].term);
      }
    }
    WAIT();
  }
  for (uint slot = OWN; slot < SLOTS; slot += TEAM) {
    const uint n = ((slot / RUN << bin_bits) + (uint)bin) * RUN + slot % RUN;
    if (n < site->numbers[2]) totals[n] = LOCAL(total)(words + slot * WORDS, bits);
  }
}

#undef SHARED_PARAMETER
#undef OWN
#undef TEAM
#undef AHEAD
#undef WAIT
