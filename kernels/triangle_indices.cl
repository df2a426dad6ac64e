// Lists the elements of a triangle, by going through the box of `width` columns around it.
//
// Each row past `pivot`, in the direction of `sign`, lacks one more element than the last: at its
// start if `sign` is 1, and at its end if it is -1. `lacking` is how many the box then lacks in all,
// and otherwise 0. The box's corner lies at `top` and `left` in the matrix.

void NAME(long box_row, long top, long left, __global long* rows, const clarray_index* rows_layout,
          __global long* columns, const clarray_index* columns_layout, const clarray_site* site) {
  const clarray_index width = site->numbers[0], sign = site->numbers[1], pivot = site->numbers[2];
  const clarray_index lacking = site->numbers[3], row = (clarray_index)box_row;
  const clarray_index gap = max(sign * (row - pivot), (clarray_index)0);
  const clarray_index column = site->index - row * width;
  if (!CLARRAY_IS_BELOW(column - (sign > 0 ? gap : 0), width - gap)) return;
  const clarray_index place = site->index - lacking - sign * (gap * (gap + 1) / 2);
  rows[place] = top + row;
  columns[place] = left + column;
}
