// A transform of Winograd's method: MATRIX, of TO by FROM, is applied to both axes of a square.
// A work-item takes one tile of one plane. Its *patch* lies in a C-contiguous plane, and each element
// of its transform lies in a matrix of its own, with a row for each channel and a column for each
// tile of each image.
//
// With SPREADS, patches are read, with zeros for padding. Otherwise they are written, in vectors of
// LANES that end with the plane's rows.

#define COLUMNS (numbers + 0)  // a divisor, as are the next two; the last columns may be spare
#define TILES_ACROSS (numbers + 3)
#define TILES_DOWN (numbers + 6)
#define IMAGES numbers[9]
#define IMAGE_STRIDE numbers[10]
#define CHANNEL_STRIDE numbers[11]
#define HEIGHT numbers[12]
#define BREADTH numbers[13]
#define PAD(axis) numbers[14 + axis]

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < count; ++i)

// Zero factors are skipped as the kernel compiles.
#define APPLY(to, from)                                                    \
  EACH(n, TO) {                                                            \
    T sum = -(T)0;                                                         \
    EACH(m, FROM) {                                                        \
      if (matrix[n][m] != 0) sum = matrix[n][m] * from + sum;              \
    }                                                                      \
    to = sum;                                                              \
  }

#if SPREADS
void NAME(__global const STORED* planes, const clarray_index* planes_layout, __global T* matrices,
          const clarray_index* matrices_layout, const clarray_site* site) {
#else
void NAME(__global const T* matrices, const clarray_index* matrices_layout, T bias,
          __global STORED* planes, const clarray_index* planes_layout, const clarray_site* site) {
#endif
#pragma OPENCL FP_CONTRACT ON
  const T matrix[TO][FROM] = MATRIX;
  const clarray_index* numbers = site->numbers;
  const clarray_index channel = CLARRAY_DIVIDE(site->index, COLUMNS);
  const clarray_index column = site->index - channel * COLUMNS[0];
  const clarray_index band = CLARRAY_DIVIDE(column, TILES_ACROSS);
  const clarray_index image = CLARRAY_DIVIDE(band, TILES_DOWN);
  const clarray_index top = (band - image * TILES_DOWN[0]) * STEP - PAD(0);
  const clarray_index left = (column - band * TILES_ACROSS[0]) * STEP - PAD(1);
  const clarray_index height = image < IMAGES ? HEIGHT : 0;
  planes += min(image, IMAGES - 1) * IMAGE_STRIDE + channel * CHANNEL_STRIDE + top * BREADTH + left;
  matrices += site->index;
#define IS_INSIDE(i, j) (CLARRAY_IS_BELOW(top + i, height) & CLARRAY_IS_BELOW(left + j, BREADTH))

  T from[FROM][FROM], halfway[TO][FROM], to[TO][TO];
  EACH(i, FROM) EACH(j, FROM) {
#if SPREADS
    from[i][j] = IS_INSIDE(i, j) ? LOAD(planes, i * BREADTH + j) : 0;
#else
    from[i][j] = matrices[(i * FROM + j) * site->size];
#endif
  }
  EACH(j, FROM) APPLY(halfway[n][j], from[m][j])
  EACH(i, TO) APPLY(to[i][n], halfway[i][m])
#if SPREADS
  EACH(i, TO) EACH(j, TO) matrices[(i * TO + j) * site->size] = to[i][j];
#else
  EACH(i, TO) EACH(k, TO / LANES) {
    const int j = k * LANES;
#define AT(lane) (to[i][j + lane] + bias)
    if (IS_INSIDE(i, j)) STORE(planes, i * BREADTH + j);
  }
#endif
}
