// Runs an elementwise body. Each work-item takes WIDTH consecutive elements, with one vector load
// or store for each contiguous array. The engine fills in the names that follow a dollar sign.

#define WIDTH $width

__kernel void clarray_kernel($parameters) {
$unpack
  const clarray_index first_item = first_group * (clarray_index)get_local_size(0);
  clarray_index index = (first_item + (clarray_index)get_global_id(0)) * WIDTH;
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
