// (across, down, 1) for each of rows * columns points, evenly spaced from -1 to 1.

void NAME(T* y, const clarray_site* site) {
  const clarray_index rows = site->numbers[0], columns = site->numbers[1];
  const clarray_index point = site->index / 3, axis = site->index % 3;
  const clarray_index n = axis == 0 ? point % columns : point / columns;
  const clarray_index last = (axis == 0 ? columns : rows) - 1;
  *y = axis == 2 ? 1 : last == 0 ? -1 : (T)(n - (last - n)) / (T)last;
}
