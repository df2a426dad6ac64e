// Counts the digits in each tile of tiles.cl. Follows passes.cl.

typedef struct {
  uint counts[DIGITS];
} LOCAL(shared);

void NAME(SORT_ARRAYS, clarray_index task, __local LOCAL(shared)* shared, const clarray_site* site) {
  SORT_SIZES
  const int id = (int)get_local_id(0), left = (int)count - id;
  __global const T* from = FROM_KEYS(first_pass) + first + id;
  U keys[PER];
#pragma unroll
  for (int k = 0; k < PER; ++k) keys[k] = k * GROUP < left ? from[k * GROUP] : 0;
  for (int digit = id; digit < DIGITS; digit += GROUP) shared->counts[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int k = 0; k < PER; ++k) {
    if (k * GROUP < left) atomic_inc(shared->counts + DIGIT(keys[k], first_pass));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int digit = id; digit < DIGITS; digit += GROUP) {
    counts[task * DIGITS + digit] = shared->counts[digit];
  }
}
