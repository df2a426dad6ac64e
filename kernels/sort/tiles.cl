// The radix sort on a GPU. Follows passes.cl and ../scan/group.cl.
//
// A work-group orders a tile in local memory, four bits at a time. With IS_WHOLE the tile holds whole
// rows, and takes every pass there. Otherwise it takes one, and then writes each digit's elements as
// one run. Each work-item has PER consecutive elements; PER is odd, so that they use different banks.
// With TRACKS, each element takes along its *origin*: where in the tile it was at first.

#define TILE (GROUP * PER)
#define RAKE 9  // counters that a work-item adds up: its share of eight rows, made odd

typedef struct {
  WORD keys[TILE];  // wide enough for a PLACE too
  PLACE room[2 * GROUP];
  PLACE offsets[DIGITS];
  uint counters[RAKE * GROUP];
  ushort origins[TRACKS ? TILE : 1];
} LOCAL(shared);

// Orders the tile by four bits of each key or, with `by_row`, of each element's row. Sixteen
// counters of four bits each fit a work-item's `tally`. In local memory they are halves of words.
static inline void LOCAL(split)(__local LOCAL(shared)* shared, int shift, int by_row,
                                const clarray_index* length, int last_row) {
  const int id = (int)get_local_id(0);
  __local const ushort* own_origins = shared->origins + (TRACKS ? id * PER : 0);
  __local const WORD* own_keys = shared->keys + id * PER;
  __local uint* column = shared->counters + id;
  __local uint* rake = shared->counters + id * RAKE;
  U keys[PER];
  uint ranks[PER];  // each is a digit, above its count so far
  ulong tally = 0;
#pragma unroll
  for (int k = 0; k < PER; ++k) {
    keys[k] = (U)own_keys[k];
    U value = LOCAL(key)(keys[k]);
#if IS_WHOLE && TRACKS
    if (by_row) value = (U)min((int)CLARRAY_DIVIDE(own_origins[k], length), last_row);
#endif
    const uint digit = (uint)(value >> shift) & 15;
    ranks[k] = digit << 4 | ((uint)(tally >> 4 * digit) & 15);
    tally += 1UL << 4 * digit;
  }
#pragma unroll
  for (int n = 0; n < 8; ++n) {
    column[n * GROUP] = ((uint)tally >> 4 * n & 15) | ((uint)(tally >> 32) >> 4 * n & 15) << 16;
  }
  column[8 * GROUP] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint words[RAKE], sum = 0;
#pragma unroll
  for (int n = 0; n < RAKE; ++n) sum += words[n] = rake[n];
  __local const PLACE* scanned = LOCAL(scan_group)(sum, id, shared->room);
  uint before = (uint)scanned[id] - sum + ((uint)scanned[GROUP - 1] << 16);
#pragma unroll
  for (int n = 0; n < RAKE; ++n) {
    rake[n] = before;
    before += words[n];
  }
#if TRACKS
#pragma unroll
  for (int k = 0; k < PER; ++k) ranks[k] |= (uint)own_origins[k] << 16;
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int k = 0; k < PER; ++k) {
    const uint word = column[(int)(ranks[k] >> 4 & 7) * GROUP];
    const int rank = (int)((ranks[k] & 0x80 ? word >> 16 : word & 0xffff) + (ranks[k] & 15));
    shared->keys[rank] = keys[k];
    if (TRACKS) shared->origins[rank] = (ushort)(ranks[k] >> 16);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#if !IS_WHOLE
// An element's column after the pass is its place in the ordered tile plus its digit's offset.
void LOCAL(find_offsets)(__local LOCAL(shared)* shared, __global const PLACE* counts,
                         clarray_index part, clarray_index chunks, int is_scanned) {
  const int id = (int)get_local_id(0), first = id * (DIGITS / GROUP);
  PLACE offsets[DIGITS / GROUP], others = 0;
  for (int n = 0; n < DIGITS / GROUP; ++n) {
    const LOCAL(tally) tally = LOCAL(tally_digit)(counts + first + n, part, chunks, is_scanned);
    offsets[n] = others + tally.before;
    others += tally.total - tally.own;
  }
  const PLACE before = LOCAL(scan_group)(others, id, shared->room)[id] - others;
  for (int n = 0; n < DIGITS / GROUP; ++n) shared->offsets[first + n] = before + offsets[n];
}
#endif

void NAME(SORT_ARRAYS, clarray_index task, __local LOCAL(shared)* shared, const clarray_site* site) {
  SORT_SIZES
  const int id = (int)get_local_id(0), left = (int)count - id;
  __local WORD* striped = shared->keys + id;
  __global const T* from = FROM_KEYS(first_pass) + first + id;
  const T top = (T)((T)-1 >> HAS_SIGN);
  const T filler = DESCENDING && !INFINITY_BITS ? (T)~top : top;  // it stays last in the tile
  U keys[PER];
#pragma unroll
  for (int k = 0; k < PER; ++k) keys[k] = k * GROUP < left ? from[k * GROUP] : filler;
#if !IS_WHOLE
  LOCAL(find_offsets)(shared, counts + (task - part) * DIGITS, part, chunks[0], is_scanned);
#endif
#pragma unroll
  for (int k = 0; k < PER; ++k) {
    striped[k * GROUP] = keys[k];
    if (TRACKS) shared->origins[id + k * GROUP] = (ushort)(id + k * GROUP);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#if IS_WHOLE
  const int last_row = (int)CLARRAY_DIVIDE(count - 1, length);
  const int key_bits = 8 * PASSES, bits = key_bits + (TRACKS ? 32 - (int)clz(last_row) : 0);
#pragma unroll 1
  for (int bit = 0; bit < bits; bit += 4) {
    LOCAL(split)(shared, bit % key_bits, bit >= key_bits, length, last_row);
  }
#pragma unroll
  for (int k = 0; k < PER; ++k) {
    if (k * GROUP >= left) continue;
#if ARGSORT
    const clarray_index origin = shared->origins[id + k * GROUP];
    order[first + id + k * GROUP] = origin - CLARRAY_DIVIDE(origin, length) * length[0];
#else
    keys0[first + id + k * GROUP] = (T)striped[k * GROUP];
#endif
  }
#else
#pragma unroll 1
  for (int bit = 0; bit < 8; bit += 4) LOCAL(split)(shared, 8 * first_pass + bit, 0, length, 0);

  const int is_last = first_pass == PASSES - 1;
  const clarray_index row = first - start;
  PLACE columns[PER];
#if ARGSORT
  PLACE places[PER];
  __global const PLACE* from_places = FROM(places, first_pass) + first + id;
#pragma unroll
  for (int k = 0; k < PER; ++k) {
    const int is_stored = first_pass > 0 && k * GROUP < left;
    places[k] = is_stored ? from_places[k * GROUP] : (PLACE)(start + id + k * GROUP);
  }
#endif
  __global T* to = TO(keys, first_pass) + row;
#pragma unroll
  for (int k = 0; k < PER; ++k) {
    const U bits = (U)striped[k * GROUP];
    columns[k] = shared->offsets[DIGIT(bits, first_pass)] + id + k * GROUP;
    if (k * GROUP < left && !(ARGSORT && is_last)) to[columns[k]] = (T)bits;
  }
#if ARGSORT
#pragma unroll
  for (int k = 0; k < PER; ++k) striped[k * GROUP] = places[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  __global PLACE* to_places = TO(places, first_pass) + row;
#pragma unroll
  for (int k = 0; k < PER; ++k) {
    if (k * GROUP >= left) continue;
    const PLACE place = (PLACE)shared->keys[shared->origins[id + k * GROUP]];
    if (is_last) {
      order[row + columns[k]] = (long)place;
    } else {
      to_places[columns[k]] = place;
    }
  }
#endif
#endif
}
