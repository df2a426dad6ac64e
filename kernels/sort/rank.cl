// Sorts short rows: each element counts those that go before it. Follows keys.cl.
// With ARGSORT, it writes its column and not itself.

void NAME(__global const T* input, const clarray_index* input_layout, __global OUT* output,
          const clarray_index* output_layout, const clarray_site* site) {
  const int length = (int)site->numbers[0];
  const clarray_index first = CLARRAY_DIVIDE(site->index, site->numbers) * length;
  const int column = (int)(site->index - first);
  __global const T* row = input + first;
  const U key = LOCAL(key)(row[column]);
  int rank = 0;
#if CLARRAY_CPU && defined(__clang_major__) && __clang_major__ >= 8
#pragma clang loop interleave_count(1)
#endif
  for (int n = 0; n < length; ++n) {
    const U other = LOCAL(key)(row[n]);
    rank += (other < key) | ((other == key) & (n < column));
  }
  output[first + rank] = ARGSORT ? (OUT)column : (OUT)row[column];
}
