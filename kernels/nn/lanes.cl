// Vectors of sixteen neighbouring elements, for the bodies that a CPU's compiler cannot vectorise
// by itself. Arrays hold the type STORED, which IS_HALF or not, and which LOAD and STORE reach.

#define LANES_PASTE(a, b, c) a##b##c
#define LANES_JOIN(a, b, c) LANES_PASTE(a, b, c)
#define LANES_OF(n) LANES_JOIN(T, n, )

#if IS_HALF
#define LANES_LOAD(n, pointer) LANES_JOIN(vload_half, n, )(0, pointer)
#define LANES_STORE(n, pointer, values) LANES_JOIN(vstore_half, n, _rte)(values, 0, pointer)
#else
#define LANES_LOAD(n, pointer) LANES_JOIN(vload, n, )(0, pointer)
#define LANES_STORE(n, pointer, values) LANES_JOIN(vstore, n, )(values, 0, pointer)
#endif

#ifdef __clang__
__attribute__((noinline, cold))
#endif
void LOCAL(read_edge)(__global const STORED* array, clarray_index at, clarray_index size, T* to) {
  for (int n = 0; n < 16; ++n) to[n] = CLARRAY_IS_BELOW(at + n, size) ? LOAD(array, at + n) : 0;
}

// Reads `n` elements, which may run past their row, or even past the array's `size`.
#define LANES_READ(n, to, array, at, size)   \
  if (((at) >= 0) & ((at) <= (size) - n)) {  \
    to = LANES_LOAD(n, array + (at));        \
  } else {                                   \
    T edge[16];                              \
    LOCAL(read_edge)(array, at, size, edge); \
    to = LANES_JOIN(vload, n, )(0, edge);    \
  }

// Writes the first `count` lanes, or all of them.
void LOCAL(write)(__global STORED* to, LANES_OF(16) values, clarray_index count) {
  if (count >= 16) {
    LANES_STORE(16, to, values);
  } else if (count > 0) {
    const LANES_OF(8) eight = count & 8 ? values.hi : values.lo;
    const LANES_OF(4) four = count & 4 ? eight.hi : eight.lo;
    const LANES_OF(2) two = count & 2 ? four.hi : four.lo;
    if (count & 8) LANES_STORE(8, to, values.lo);
    if (count & 4) LANES_STORE(4, to + (count & 8), eight.lo);
    if (count & 2) LANES_STORE(2, to + (count & 12), four.lo);
    if (count & 1) STORE(to, count & 14, two.lo);
  }
}

// The first and second halves of a0, b0, a1, b1...
#define LANES_ZIP(a, b, HALF) LANES_ZIP_EIGHT(a.HALF, b.HALF)
#define LANES_ZIP_EIGHT(a, b)                                                                  \
  (LANES_OF(16))(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3, a.s4, b.s4, a.s5, b.s5, a.s6, \
                 b.s6, a.s7, b.s7)
