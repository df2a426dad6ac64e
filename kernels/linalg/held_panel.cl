// Does what panel.cl does, for one matrix in each work-group, whose registers hold the whole panel:
// PER rows of WIDTH elements for each work-item. Follows group.cl.
//
// Each step takes the first element of every row, and rotates the row by one, so that the loop over
// the columns needs no index into registers. Rows are not exchanged, but trade their `places`.

#define FAN 16  // candidates for the pivot that one work-item compares
#define FOR_ROWS _Pragma("unroll") for (int r = 0; r < PER; ++r)
#define FOR_COLUMNS(from) _Pragma("unroll") for (int c = from; c < WIDTH; ++c)

typedef struct {
  R size;
  int place;
} LOCAL(candidate);

typedef struct {
  LOCAL(candidate) candidates[GROUP + GROUP / FAN];
  T leader[WIDTH];  // the pivot's row, as it is rotated
} LOCAL(shared);

// The first of equals wins.
static inline LOCAL(candidate) LOCAL(better)(LOCAL(candidate) a, LOCAL(candidate) b) {
  return b.size > a.size || (b.size == a.size && b.place < a.place) ? b : a;
}

// The place of the best of all the work-items' candidates.
static inline int LOCAL(elect)(LOCAL(candidate) best, __local LOCAL(candidate)* all) {
  all[ITEM] = best;
  MEET(CLK_LOCAL_MEM_FENCE);
  if (ITEM < GROUP / FAN) {
#pragma unroll
    for (int n = 1; n < FAN; ++n) best = LOCAL(better)(best, all[ITEM + n * (GROUP / FAN)]);
    all[GROUP + ITEM] = best;
  }
  MEET(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int n = 0; n < GROUP / FAN; ++n) best = LOCAL(better)(best, all[GROUP + n]);
  return best.place;
}

void NAME(__global T* stack, __global int* pivots, clarray_index matrix,
          __local LOCAL(shared)* shared, const clarray_site* site) {
  const clarray_index stride = site->numbers[1];
  const int n = site->numbers[2], first = site->numbers[3], width = site->numbers[4];
  const int rows = n - first;
  __global T* panel = stack + (matrix * n + first) * stride + first;
  T held[PER][WIDTH];
  int places[PER];  // negative for a row that is stored already, or is not there
  FOR_ROWS {
    const int row = ITEM + r * GROUP;
    places[r] = row < rows ? row : -1;
    FOR_COLUMNS(0) held[r][c] = row < rows && c < width ? panel[c * stride + row] : (T)(0);
  }
  MEET(CLK_GLOBAL_MEM_FENCE);

#pragma unroll 1
  for (int j = 0; j < width; ++j) {
#if IS_LU
    LOCAL(candidate) best = {-1, 0};
    FOR_ROWS {
      const R size = IS_NAN(held[r][0]) ? INFINITY : EXTENT(held[r][0]);
      if (places[r] >= 0) best = LOCAL(better)(best, (LOCAL(candidate)){size, places[r]});
    }
    const int chosen = LOCAL(elect)(best, shared->candidates);
    FOR_ROWS {
      if (places[r] == chosen) FOR_COLUMNS(0) shared->leader[c] = held[r][c];
      places[r] = places[r] == chosen ? -1 : places[r] == j ? chosen : places[r];
    }
    MEET(CLK_LOCAL_MEM_FENCE);
    if (ITEM == 0) pivots[matrix * n + first + j] = first + chosen;
    if (ITEM < width) panel[ITEM * stride + j] = shared->leader[(ITEM + WIDTH - j) % WIDTH];
    const T pivot = shared->leader[0];
#else
    MEET(CLK_LOCAL_MEM_FENCE);
    if (ITEM >= j && ITEM < WIDTH) shared->leader[ITEM - j] = CONJUGATE(held[0][0]);
    MEET(CLK_LOCAL_MEM_FENCE);
    const T pivot = FROM_REAL(sqrt(REAL_PART(shared->leader[0])));
#endif
    T finished[PER], multiples[PER];
    FOR_ROWS {
      multiples[r] = finished[r] = IS_ZERO(pivot) ? held[r][0] : OVER(held[r][0], pivot);
#if !IS_LU
      multiples[r] = places[r] > j ? OVER(finished[r], pivot) : (T)(0);
      finished[r] = places[r] > j ? finished[r] : places[r] == j ? pivot : (T)(0);
#endif
    }
    FOR_COLUMNS(1) {
      const T above = j + c < width ? shared->leader[c] : (T)(0);
      FOR_ROWS held[r][c - 1] = held[r][c] - TIMES(multiples[r], above);
    }
    FOR_ROWS held[r][WIDTH - 1] = finished[r];
  }

  FOR_ROWS FOR_COLUMNS(0) {
    const int column = c + width - WIDTH;
    if (places[r] >= 0 && column >= 0) panel[column * stride + places[r]] = held[r][c];
  }
  for (int column = 0; column < width && !IS_LU; ++column) {
    for (int row = ITEM - first; row < 0; row += GROUP) panel[column * stride + row] = (T)(0);
  }
}

#undef FAN
#undef FOR_ROWS
#undef FOR_COLUMNS
