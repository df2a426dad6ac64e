// Runs an elementwise body. Each work-item takes WIDTH consecutive elements, with one vector load
// or store for each contiguous array. The engine fills in the names that follow a dollar sign.

#define WIDTH $width

__kernel void clarray_kernel($parameters) {
$unpack
  clarray_index index = (clarray_index)get_global_id(0) * WIDTH;
  if (index + WIDTH <= outer_size) {
$all_lanes
  }
#if $has_tail
  else {
    for (; index < outer_size; ++index) {
$one_lane
    }
  }
#endif
}
