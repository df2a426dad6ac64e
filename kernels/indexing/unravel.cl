// The coordinate along one axis of a position in C order.
void NAME(long flat, long* y, const clarray_site* site) {
  const clarray_index *stride = site->numbers, *length = stride + 3;
  const clarray_index rows = CLARRAY_DIVIDE((clarray_index)flat, stride);
  *y = rows - CLARRAY_DIVIDE(rows, length) * length[0];
}
