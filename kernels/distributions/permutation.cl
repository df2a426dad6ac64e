// One element of a random permutation of `count`, which follows philox.cl. Feistel's network
// permutes a grid of `rows` by `columns` that is a little larger, and is applied until it comes
// back within `count`. `rows` is even, so odd permutations occur too. Each run of `length` elements
// is the start of a permutation of its own.
//
// A loop would keep a CPU from vectorising. So there one launch applies the network once, without
// REPEATS, and a second RESUMES with the few elements that are not back.

#define CLARRAY_MUCH_ARITHMETIC

// A step along a side of the grid, which `other` and the round's key decide.
CLARRAY_INLINE_ON_CPU
uint LOCAL(stepped)(uint place, uint side, uint other, uint key) {
  uint hash = other ^ key;
  hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
  const uint step = (ulong)(hash ^ hash >> 16) * side >> 32;
  return place >= side - step ? place - (side - step) : place + step;
}

CLARRAY_FLATTEN
void NAME(ulong key, ulong counter, ulong count, ulong length, uint rows, uint columns, long* y,
          const clarray_site* site) {
  if (RESUMES && (ulong)*y < count) return;
  uint keys[4];
  const clarray_unsigned_index run = (clarray_unsigned_index)site->index / (clarray_unsigned_index)length;
  const clarray_unsigned_index place = site->index - run * (clarray_unsigned_index)length;
  LOCAL(philox)(key, counter + run, 0, keys);
#if RESUMES
  uint row = (ulong)*y / columns, column = (ulong)*y % columns;
#else
  uint row = place / columns, column = place % columns;
#endif
  do {
#pragma unroll
    for (uint pass = 0; pass < 12; ++pass) {
      row = LOCAL(stepped)(row, rows, column, keys[0] + pass * (keys[1] | 1));
      column = LOCAL(stepped)(column, columns, row, keys[2] + pass * (keys[3] | 1));
    }
  } while (REPEATS && (ulong)row * columns + column >= count);
  *y = (ulong)row * columns + column;
}
