// One pass of a reduction on a CPU, where outputs lie closer in memory than terms, as in a sum down
// columns. The engine fills in the names that follow a dollar sign.
//
// The passes are those of reduce.cl. A work-item takes one split of a tile of up to TOTALS outputs,
// which are neighbours along the last axis, and adds a row of terms to them in a loop that the
// compiler can vectorise.

CLARRAY_FLATTEN
__kernel void clarray_kernel($parameters,
                             __global const accumulator* partials_in,
                             __global accumulator* partials_out) {
$unpack
  const clarray_index group = first_group + (clarray_index)get_global_id(0);
  const clarray_index split = group / tiles, tile = group - split * tiles;
  const clarray_index row_length = $row_length, tiles_in_row = (row_length + TOTALS - 1) / TOTALS;
  const clarray_index column = tile % tiles_in_row * TOTALS;
  const clarray_index index = tile / tiles_in_row * row_length + column;
  const clarray_index count = min(row_length - column, (clarray_index)TOTALS);
  const clarray_index end = min(terms, (split + 1) * chunk);
$locate_output

  clarray_totals totals;
  for (clarray_index step = 0; step < count; ++step) {
    site.index = index + step;
    PUT(step, IDENTITY);
  }
  for (clarray_index term = split * chunk; term < end; ++term) {
    if (from_partials) {
      __global const accumulator* partials = partials_in + term * outer_size + index;
      for (clarray_index step = 0; step < count; ++step) {
        site.index = index + step;
        PUT(step, COMBINE(GET(step), partials[step]));
      }
    } else {
      site.added = (int)(term - split * chunk);
$locate_row
$vectorize
      for (clarray_index step = 0; step < count; ++step) {
        site.index = index + step;
        accumulator total = GET(step);
$one_step
        PUT(step, total);
      }
    }
  }

  if (splits > 1) {
    __global accumulator* partials = partials_out + split * outer_size + index;
    for (clarray_index step = 0; step < count; ++step) partials[step] = GET(step);
  } else {
    for (clarray_index step = 0; step < count; ++step) {
$finish
    }
  }
}
