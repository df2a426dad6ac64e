// Adds to a floating-point CLARRAY_T, and returns the old value. OpenCL has no such atomic, so this
// swaps the bits, as a CLARRAY_WORD, until no other work-item has come between.
CLARRAY_T CLARRAY_OF(user_atomic_add)(__global CLARRAY_T* target, CLARRAY_T value) {
  volatile __global CLARRAY_WORD* word = (volatile __global CLARRAY_WORD*)target;
  CLARRAY_WORD seen = 0;  // a guess, since a plain read would race with the others' swaps
  CLARRAY_WORD expected;
  do {
    expected = seen;
    const CLARRAY_T sum = CLARRAY_AS_REAL(expected) + value;
    seen = CLARRAY_CMPXCHG(word, expected, CLARRAY_AS_WORD(sum));
  } while (seen != expected);
  return CLARRAY_AS_REAL(seen);
}
