// Runs an elementwise body on a CPU. Each work-item takes a run of `chunk` elements, a row at a
// time, in a plain loop that the compiler can vectorise whatever the rows' length and alignment.
// Rows too short for that count as one, in which each element is located by itself.
// The engine fills in the names that follow a dollar sign.
//
// A loop whose stride is a variable is vectorised only for a stride of 1. So strided elements pass
// through private arrays, STAGE at a time, in loops that do nothing else.

#define STAGE 128
#if defined(__clang_major__) && __clang_major__ >= 8  // whose gathers are slower than plain loads
#define PLAIN_LOOP _Pragma("clang loop vectorize(disable)")
#else
#define PLAIN_LOOP
#endif
#define EACH_STEP PLAIN_LOOP for (clarray_index step = 0; step < count; ++step)

CLARRAY_FLATTEN
__kernel void clarray_kernel($parameters) {
$unpack
  clarray_index index = (first_group + (clarray_index)get_global_id(0)) * chunk;
  const clarray_index end = index + min(chunk, outer_size - index);
  while (index < end) {
$locate_row
    const clarray_index in_row = min(end - index, $left_in_row);
    const clarray_index count = $staged && in_row > STAGE ? STAGE : in_row;
$stages
$gather
$vectorize
    for (clarray_index step = 0; step < count; ++step) {
$one_step
    }
$scatter
    index += count;
  }
}
