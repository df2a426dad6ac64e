// Runs an elementwise body on a CPU. Each work-item takes an equal run of the elements, a row at a
// time, in a plain loop that the compiler can vectorise whatever the rows' length and alignment.
// The engine fills in the names that follow a dollar sign.

#define RUN_MULTIPLE 64  // so that work-items share no cache line

__kernel void clarray_kernel($parameters) {
$unpack
  const clarray_index unit = (clarray_index)get_global_size(0) * RUN_MULTIPLE;
  const clarray_index run = (outer_size + unit - 1) / unit * RUN_MULTIPLE;
  clarray_index index = (clarray_index)get_global_id(0) * run;
  const clarray_index end = min(index + run, outer_size);
  while (index < end) {
$locate_row
    const clarray_index count = min(end - index, $left_in_row);
#if $independent && defined(__clang_major__) && __clang_major__ >= 8
#pragma clang loop vectorize(assume_safety)
#endif
    for (clarray_index step = 0; step < count; ++step) {
$one_step
    }
    index += count;
  }
}
