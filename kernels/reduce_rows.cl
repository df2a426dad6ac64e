// One pass of a reduction on a CPU, where terms lie closer in memory than outputs, as in a sum along
// rows. The engine fills in the names that follow a dollar sign.
//
// The passes are those of reduce.cl. A work-item takes one split of a tile of outputs, one output
// after another. It deals the terms in turn to `lanes` totals, in a loop that the compiler can
// vectorise, and then folds the totals in half until one is left.

CLARRAY_FLATTEN
__kernel void clarray_kernel($parameters,
                             __global const accumulator* partials_in,
                             __global accumulator* partials_out) {
$unpack
  const clarray_index group = first_group + (clarray_index)get_global_id(0);
  const clarray_index tile = group / splits, split = group - tile * splits;
  const clarray_index tile_size = (outer_size + tiles - 1) / tiles;
  const clarray_index end = min(terms, (split + 1) * chunk);

  clarray_totals totals;
  for (clarray_index index = tile * tile_size; index < min(outer_size, (tile + 1) * tile_size);
       ++index) {
    site.index = index;
$locate_output
    for (clarray_index lane = 0; lane < lanes; ++lane) PUT(lane, IDENTITY);
    for (clarray_index term = split * chunk; term < end;) {
      const clarray_index first = term & (lanes - 1);
      clarray_index count = min(end - term, lanes - first);
      if (from_partials) {
        for (clarray_index step = 0; step < count; ++step) {
          PUT(first + step, COMBINE(GET(first + step), partials_in[index * terms + term + step]));
        }
      } else {
        site.added = (int)((term - split * chunk) >> lane_bits);
$locate_row
        count = min(count, $left_in_row);
$vectorize
        for (clarray_index step = 0; step < count; ++step) {
          accumulator total = GET(first + step);
$one_step
          PUT(first + step, total);
        }
      }
      term += count;
    }
    for (clarray_index reach = lanes / 2; reach > 0; reach /= 2) {
$vectorize
      for (clarray_index lane = 0; lane < reach; ++lane) {
        PUT(lane, COMBINE(GET(lane), GET(lane + reach)));
      }
    }

    if (splits > 1) {
      partials_out[index * splits + split] = GET(0);
    } else {
$finish
    }
  }
}
