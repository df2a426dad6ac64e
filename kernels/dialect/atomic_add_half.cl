// Adds to a float16, and returns the old value. It swaps the 32-bit word that holds the element,
// which is always in the buffer because allocations are padded.
float CLARRAY_OF(user_atomic_add)(CLARRAY_SPACE half* target, float value) {
  const int is_second = ((size_t)target & 2) != 0;
  volatile CLARRAY_SPACE uint* word = (volatile CLARRAY_SPACE uint*)((CLARRAY_SPACE ushort*)target - is_second);
  uint seen = 0;  // a guess, since a plain read would race with the others' swaps
  uint expected;
  float old;
  do {
    expected = seen;
    const ushort2 pair = as_ushort2(expected);
    ushort bits = is_second ? pair.y : pair.x;
    old = vload_half(0, (half*)&bits);
    vstore_half_rte(old + value, 0, (half*)&bits);
    const ushort2 updated = is_second ? (ushort2)(pair.x, bits) : (ushort2)(bits, pair.y);
    seen = atomic_cmpxchg(word, expected, as_uint(updated));
  } while (seen != expected);
  return old;
}
