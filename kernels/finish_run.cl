// The end of a core (dialect/body.h): runs the body on `count` consecutive elements of one row, from
// `index` on, whose sums are in the private array `run`. On a GPU they are at most RUN, and start at
// a multiple of the width.
#if CLARRAY_CPU
$locate_row
$vectorize
for (clarray_index step = 0; step < count; ++step) {
$one_step
}
#else
#pragma unroll
for (int step = 0; step < RUN; step += $width) {
  if (step < count) {
$all_lanes
  }
}
#endif
