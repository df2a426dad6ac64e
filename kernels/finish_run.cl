// The end of a core (dialect/body.h): runs the body on consecutive elements from `index` on, whose
// sums are in the private array `run`. On a GPU they are one vector. A CPU takes `count` of them, or
// else lowers that to end with the row.
#if CLARRAY_CPU
$locate_row
count = min(count, $left_in_row);
$vectorize
for (clarray_index step = 0; step < count; ++step) {
$one_step
}
#else
const int step = 0;
$all_lanes
#endif
