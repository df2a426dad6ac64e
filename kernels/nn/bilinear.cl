// The four pixels around a point of a grid. The numbers are an image's height, width and channels,
// and then the count of its points, as a divisor.

typedef struct {
  clarray_index top, left;  // from -1; -2 if all four are outside
  T down, across;           // the point's distances from that pixel; NaN if it has no place
} LOCAL(square);

LOCAL(square) LOCAL(surround)(T u, T v, const clarray_site* site) {
  const T height = (T)site->numbers[0], width = (T)site->numbers[1];
  const T column = (u + 1) * (width - 1) / 2, row = (v + 1) * (height - 1) / 2;
  const int is_inside = column > -1 && column < width && row > -1 && row < height;
  const int is_nan = isnan(column) || isnan(row);
  LOCAL(square) square;
  square.top = is_inside ? (clarray_index)floor(row) : -2;
  square.left = is_inside ? (clarray_index)floor(column) : -2;
  square.down = is_inside ? row - floor(row) : is_nan ? NAN : 0;
  square.across = is_inside ? column - floor(column) : is_nan ? NAN : 0;
  return square;
}

// Corners count in C order. The offset within a plane is -1 for one outside it.
clarray_index LOCAL(offset)(LOCAL(square) square, int corner, const clarray_site* site) {
  const clarray_index height = site->numbers[0], width = site->numbers[1];
  const clarray_index row = square.top + corner / 2, column = square.left + corner % 2;
  return row >= 0 && row < height && column >= 0 && column < width ? row * width + column : -1;
}

T LOCAL(weight)(LOCAL(square) square, int corner) {
  return (corner / 2 ? square.down : 1 - square.down) *
         (corner % 2 ? square.across : 1 - square.across);
}

clarray_index LOCAL(plane_size)(const clarray_site* site) {
  return site->numbers[0] * site->numbers[1];
}

// The index over the points' count: a plane or, in the reduction over channels, an image.
clarray_index LOCAL(outer)(const clarray_site* site) {
  return CLARRAY_DIVIDE(site->index, site->numbers + 3);
}

