// Keeps the elements of a stack of matrices that lie between two diagonals, and zeroes the rest.
void NAME(T x, T* y, const clarray_site* site) {
  const clarray_index *rows = site->numbers, *columns = rows + 3, *kept = rows + 6;
  const clarray_index line = CLARRAY_DIVIDE(site->index, columns);
  const clarray_index row = line - CLARRAY_DIVIDE(line, rows) * rows[0];
  const clarray_index k = site->index - line * columns[0] - row;
  *y = (k >= kept[0]) & (k <= kept[1]) ? x : (T)0;
}
