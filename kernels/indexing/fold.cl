// Makes one index of the indices along two axes. Follows position.cl.
void NAME(long i, long rows, long j, long columns, long* y, const clarray_site* site) {
  const long row = LOCAL(position)(i, rows, site);
  const long column = LOCAL(position)(j, columns, site);
  *y = (row | column) < 0 ? LONG_MAX : row * columns + column;
}
