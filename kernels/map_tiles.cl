// Runs an elementwise body where some inputs are transposed: they lie along the second last axis,
// and the output along the last. The engine fills in the names that follow a dollar sign.
//
// A work-group takes a tile of DOWN rows and ACROSS columns; a matrix has `tiles_0` by `tiles_1` of
// them. It reads the transposed inputs down the columns into local memory, and then runs the body
// along the rows, so that both phases touch neighbouring memory. If COOPERATIVE is 0, one work-item
// takes the tile, in private memory.

#define COOPERATIVE $cooperative
#define DOWN $down
#define ACROSS $across
#define ITEMS 256  // a smaller group takes several turns

#if COOPERATIVE
#define PITCH (ACROSS + $padding)  // so that a column lies in different banks
#define TILE(type, name) __local type name[DOWN * PITCH]
#define SPOT(row, column) ((row) * PITCH + (column))
#else
#define TILE(type, name) type name[DOWN * ACROSS]
#define SPOT(row, column) ((column) * DOWN + (row))  // a CPU gathers faster than it scatters
#endif

CLARRAY_FLATTEN
__kernel void clarray_kernel($parameters) {
$tiles
$unpack
  const clarray_index group = first_group + (clarray_index)get_group_id(0);
  const clarray_index columns = $row_length;
  const clarray_index band = clarray_divide(group, tiles_1, tiles_multiplier_1, tiles_shift_1);
  const clarray_index matrix = clarray_divide(band, tiles_0, tiles_multiplier_0, tiles_shift_0);
  const clarray_index left = (group - band * tiles_1) * ACROSS;
  const clarray_index top = (band - matrix * tiles_0) * DOWN;
  const int width = (int)min(columns - left, (clarray_index)ACROSS);
  const int height = (int)min(rows - top, (clarray_index)DOWN);
  const clarray_index index = (matrix * rows + top) * columns + left;
$locate_corner

#if COOPERATIVE
  for (uint id = get_local_id(0); id < ITEMS; id += get_local_size(0)) {
#pragma unroll
    for (uint n = 0; n < DOWN * ACROSS; n += ITEMS) {
      const int y = DOWN > ITEMS ? n % DOWN + id : id % DOWN, x = n / DOWN + id / DOWN;
      // Loads past the edge repeat the edge, since loads with no condition overlap better.
      const int row = min(y, height - 1), column = min(x, width - 1);
$load_tiles
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint id = get_local_id(0); id < ITEMS; id += get_local_size(0)) {
#pragma unroll
    for (uint n = 0; n < DOWN * ACROSS; n += ITEMS) {
      const int row = n / ACROSS + id / ACROSS;
      const int column = ACROSS > ITEMS ? n % ACROSS + id : id % ACROSS;
      if (row < height && column < width) {
$one_lane
      }
    }
  }
#else
  for (int x = 0; x < width; ++x) {
    for (int y = 0; y < height; ++y) {
      const int row = y, column = x;
$load_tiles
    }
  }
  for (int row = 0; row < height; ++row) {
$vectorize
    for (int column = 0; column < width; ++column) {
$one_lane
    }
  }
#endif
}
