// A transform of Winograd's method: MATRIX, of TO by FROM, is applied to both axes of a square.
// A work-item takes one tile of one plane. Its *patch* lies in a C-contiguous plane, and each element
// of its transform lies in a matrix of its own, with a row for each channel and a column for each
// tile of each image.
//
// With SPREADS, patches are read, with zeros for padding. Otherwise they are written, in vectors of
// WRITTEN that end with the plane's rows.
//
// IN_LANES (lanes.cl), a work-item takes sixteen tiles, with one in each lane. Their patches pass
// through private rows of PITCH elements for each tile, which shuffles turn into lanes or back.

#define BLOCKS (numbers + 0)  // the work-items for each channel; a divisor, as are the next two
#define TILES_ACROSS (numbers + 3)
#define TILES_DOWN (numbers + 6)
#define IMAGES numbers[9]
#define IMAGE_STRIDE numbers[10]
#define CHANNEL_STRIDE numbers[11]
#define HEIGHT numbers[12]
#define BREADTH numbers[13]
#define PAD(axis) numbers[14 + axis]
#define EXTENT numbers[16]  // from the planes' first element to past their last
#define MATRIX_SIZE numbers[17]
#define COLUMNS numbers[18]  // the last of which may be spare

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < count; ++i)

// Zero factors are skipped as the kernel compiles.
#define APPLY(to, from)                                       \
  EACH(n, TO) {                                               \
    V sum = -(T)0;                                            \
    EACH(m, FROM) {                                           \
      if (matrix[n][m] != 0) sum = matrix[n][m] * from + sum; \
    }                                                         \
    to = sum;                                                 \
  }

// Finds the patch of a column, whose corner is at `corner` in the planes.
#define LOCATE(column)                                                            \
  const clarray_index band = CLARRAY_DIVIDE((column), TILES_ACROSS);              \
  const clarray_index image = CLARRAY_DIVIDE(band, TILES_DOWN);                   \
  const clarray_index top = (band - image * TILES_DOWN[0]) * STEP - PAD(0);       \
  const clarray_index left = ((column) - band * TILES_ACROSS[0]) * STEP - PAD(1); \
  const clarray_index height = image < IMAGES ? HEIGHT : 0;                       \
  const clarray_index corner =                                                    \
      min(image, IMAGES - 1) * IMAGE_STRIDE + channel * CHANNEL_STRIDE + top * BREADTH + left;
#define IS_INSIDE(i, j) (CLARRAY_IS_BELOW(top + i, height) & CLARRAY_IS_BELOW(left + j, BREADTH))

#if IN_LANES
#define EACH_LANE _Pragma("unroll 1") for (int lane = 0; lane < 16; ++lane)
#define PITCH_LANE LANES_JOIN(FIRST_, PITCH, )
#define FIRST_2 (PITCH_INTEGERS)(0, 1)
#define FIRST_4 (PITCH_INTEGERS)(0, 1, 2, 3)
#define FIRST_8 (PITCH_INTEGERS)(0, 1, 2, 3, 4, 5, 6, 7)

// Between a row's elements in their order, and a vector for each place in the patches.
void LOCAL(shuffle)(V* row) {
  EACH(round, PITCH / 4 + 1) {
    V next[PITCH];
    EACH(n, PITCH / 2) {
#if SPREADS
      next[n] = (V)(row[2 * n].even, row[2 * n + 1].even);
      next[n + PITCH / 2] = (V)(row[2 * n].odd, row[2 * n + 1].odd);
#else
      next[2 * n] = LANES_ZIP(row[n], row[n + PITCH / 2], lo);
      next[2 * n + 1] = LANES_ZIP(row[n], row[n + PITCH / 2], hi);
#endif
    }
    EACH(n, PITCH) row[n] = next[n];
  }
}
#endif

CLARRAY_FLATTEN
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
  const clarray_index channel = CLARRAY_DIVIDE(site->index, BLOCKS);
  const clarray_index block = site->index - channel * BLOCKS[0];
#if IN_LANES
  // The last block overlaps the one before.
  const clarray_index first = min(block * 16, COLUMNS - 16), skipped = block * 16 - first;
  V rows[SPREADS ? FROM : TO][PITCH];
#define PATCH_ROW(i) ((T*)rows[i] + lane * PITCH)
#else
  const clarray_index first = block;
  LOCATE(first)
  planes += corner;
#endif
  matrices += channel * COLUMNS + first;

  V from[FROM][FROM], halfway[TO][FROM], to[TO][TO];
#if !IN_LANES
  EACH(i, FROM) EACH(j, FROM) {
#if SPREADS
    from[i][j] = IS_INSIDE(i, j) ? LOAD(planes, i * BREADTH + j) : 0;
#else
    from[i][j] = matrices[(i * FROM + j) * MATRIX_SIZE];
#endif
  }
#elif SPREADS
  EACH_LANE {
    LOCATE(first + lane)
    const PITCH_INTEGERS across = PITCH_LANE + (int)left;
    const PITCH_INTEGERS is_within = (across >= 0) & (across < (int)BREADTH);
    EACH(i, FROM) {
      LANES_OF(PITCH) values = 0;
      if (CLARRAY_IS_BELOW(top + i, height)) LANES_READ(PITCH, values, planes, corner + i * BREADTH, EXTENT)
      LANES_JOIN(vstore, PITCH, )(is_within ? values : (LANES_OF(PITCH))(0), 0, PATCH_ROW(i));
    }
  }
  EACH(i, FROM) {
    V row[PITCH];
    EACH(j, PITCH) row[j] = rows[i][j];
    LOCAL(shuffle)(row);
    EACH(j, FROM) from[i][j] = row[j];
  }
#else
  EACH(i, FROM) EACH(j, FROM) from[i][j] = vload16(0, matrices + (i * FROM + j) * MATRIX_SIZE);
#endif

  EACH(j, FROM) APPLY(halfway[n][j], from[m][j])
  EACH(i, TO) APPLY(to[i][n], halfway[i][m])

#if SPREADS && IN_LANES
  EACH(i, TO) EACH(j, TO) vstore16(to[i][j], 0, matrices + (i * TO + j) * MATRIX_SIZE);
#elif SPREADS
  EACH(i, TO) EACH(j, TO) matrices[(i * TO + j) * MATRIX_SIZE] = to[i][j];
#elif IN_LANES
  EACH(i, TO) {
    V row[PITCH];
    EACH(j, PITCH) row[j] = j < TO ? to[i][min(j, TO - 1)] + bias : 0;
    LOCAL(shuffle)(row);
    EACH(j, PITCH) rows[i][j] = row[j];
  }
  EACH_LANE {
    LOCATE(first + lane)
    const clarray_index breadth = min(BREADTH - left, (clarray_index)TO);
    EACH(i, TO) {
      if (top + i >= height || lane < skipped) continue;
      if (breadth == PITCH) {
        LANES_STORE(PITCH, planes + corner + i * BREADTH, LANES_JOIN(vload, PITCH, )(0, PATCH_ROW(i)));
      } else {
        EACH(j, TO) if (j < breadth) STORE(planes, corner + i * BREADTH + j, PATCH_ROW(i)[j]);
      }
    }
  }
#else
  EACH(i, TO) EACH(k, TO / WRITTEN) {
    const int j = k * WRITTEN;
#define AT(lane) (to[i][j + lane] + bias)
    if (IS_INSIDE(i, j)) WRITE(planes, i * BREADTH + j);
  }
#endif
}
