// Runs an elementwise body on a CPU. Each work-item takes a run of `chunk` elements, a row at a
// time, in a plain loop that the compiler can vectorise whatever the rows' length and alignment.
// Rows too short for that count as one, in which each element is located by itself.
// The engine fills in the names that follow a dollar sign.

CLARRAY_FLATTEN
__kernel void clarray_kernel($parameters) {
$unpack
  clarray_index index = (first_group + (clarray_index)get_global_id(0)) * chunk;
  const clarray_index end = index + min(chunk, outer_size - index);
  while (index < end) {
$locate_row
    const clarray_index count = min(end - index, $left_in_row);
$vectorize
    for (clarray_index step = 0; step < count; ++step) {
$one_step
    }
    index += count;
  }
}
