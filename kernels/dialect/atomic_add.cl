// Adds to a floating-point CLARRAY_T, which OpenCL can only swap, as the bits of a CLARRAY_WORD.
//
// If `is_watched`, it tries until no other work-item has come between, and returns the old value.
// Otherwise it takes the total out, puts the sum back, and goes on with whatever that displaced.
// Under contention that is many times faster, but the target is zero for a moment.
CLARRAY_T CLARRAY_OF(user_atomic_add)(CLARRAY_SPACE CLARRAY_T* target, CLARRAY_T value,
                                      int is_watched) {
  volatile CLARRAY_SPACE CLARRAY_WORD* word = (volatile CLARRAY_SPACE CLARRAY_WORD*)target;
  if (!is_watched) {
    while (value != 0) {
      const CLARRAY_T sum = CLARRAY_AS_REAL(CLARRAY_XCHG(word, (CLARRAY_WORD)0)) + value;
      value = CLARRAY_AS_REAL(CLARRAY_XCHG(word, CLARRAY_AS_WORD(sum)));
    }
    return 0;
  }
  CLARRAY_WORD seen = 0;  // a guess, since a plain read would race with the others' swaps
  CLARRAY_WORD expected;
  do {
    expected = seen;
    const CLARRAY_T sum = CLARRAY_AS_REAL(expected) + value;
    seen = CLARRAY_CMPXCHG(word, expected, CLARRAY_AS_WORD(sum));
  } while (seen != expected);
  return CLARRAY_AS_REAL(seen);
}
