// In one column of one matrix, exchanges each row from `first` on with its pivot's row. The columns
// from `first` up to `skipped_end` have had that done.

void NAME(__global T* stack, const clarray_index* layout, const __global int* pivots,
          const clarray_index* pivots_layout, int first, int skipped_end,
          const clarray_site* site) {
  const clarray_index matrix = site->index / layout[3], c = site->index % layout[3];
  if (c >= first && c < skipped_end) return;
  __global T* column = stack + matrix * layout[4] + c * layout[6];
  for (int k = 0; k < pivots_layout[2]; ++k) {
    __global T* here = column + (first + k) * layout[5];
    __global T* there = column + pivots[matrix * pivots_layout[3] + k] * layout[5];
    const T value = *here;
    *here = *there;
    *there = value;
  }
}
