// Householder's QR of a panel of one matrix, in place: `width` columns, at most WIDTH, from the
// diagonal at `first` down. Columns are contiguous, and what is left below the diagonal has no meaning.
//
// LANES work-items share a column, and each takes every LANES-th row. Follows group.cl and
// reflection.cl.

#define LANES (GROUP > WIDTH ? GROUP / WIDTH : 1)
#define RUN (CLARRAY_CPU ? 16 : 8)  // rows that a lane takes together
#define FOR_RUN _Pragma("unroll") for (int r = 0; r < RUN; ++r)
#define FOR_COLUMNS(from) for (int c = from + ITEM / LANES; c < width; c += GROUP / LANES)

typedef struct {
  T dots[WIDTH][LANES], tops[WIDTH];
} LOCAL(shared);

// These two take a lane's rows, from `row` on.
static inline T LOCAL(dot)(const __global T* x, const __global T* y, int row, int rows) {
  T sums[RUN], sum = (T)(0);
  FOR_RUN sums[r] = (T)(0);
  for (; row + (RUN - 1) * LANES < rows; row += RUN * LANES) {
    FOR_RUN sums[r] += TIMES(CONJUGATE(x[row + r * LANES]), y[row + r * LANES]);
  }
  for (; row < rows; row += LANES) sum += TIMES(CONJUGATE(x[row]), y[row]);
  FOR_RUN sum += sums[r];
  return sum;
}

static inline void LOCAL(add_multiple)(const __global T* x, T factor, __global T* y, int row,
                                       int rows) {
  for (; row + (RUN - 1) * LANES < rows; row += RUN * LANES) {
    T values[RUN];
    FOR_RUN values[r] = y[row + r * LANES] + TIMES(x[row + r * LANES], factor);
    FOR_RUN y[row + r * LANES] = values[r];
  }
  for (; row < rows; row += LANES) y[row] += TIMES(x[row], factor);
}

static inline T LOCAL(whole_dot)(__local LOCAL(shared)* shared, int c) {
  T sum = shared->dots[c][0];
  for (int lane = 1; lane < LANES; ++lane) sum += shared->dots[c][lane];
  return sum;
}

void NAME(__global T* stack, __global T* vectors, __global T* taus, clarray_index matrix,
          __local LOCAL(shared)* shared, const clarray_site* site) {
  const clarray_index stride = site->numbers[1], height = site->numbers[2];
  const int first = site->numbers[4], width = site->numbers[5];
  const int rows = height - first, lane = ITEM % LANES;
  const clarray_index first_vector = matrix * site->numbers[3] + first;
  __global T* panel = stack + matrix * site->numbers[0] + first * stride + first;
  for (int j = 0; j < width; ++j) {
    __global T* column = panel + j * stride;
    FOR_COLUMNS(j) {
      shared->dots[c][lane] = LOCAL(dot)(column, panel + c * stride, j + 1 + lane, rows);
      if (lane == 0) shared->tops[c] = panel[c * stride + j];
    }
    MEET(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    const LOCAL(reflection) it =
        LOCAL(reflect)(shared->tops[j], REAL_PART(LOCAL(whole_dot)(shared, j)));
    if (ITEM == 0) column[j] = it.head, taus[first_vector + j] = it.tau;
    __global T* v = vectors + (first_vector + j) * height + first;
    for (int row = j + ITEM; row < rows; row += GROUP) {
      v[row] = row == j ? FROM_REAL(1) : it.stays ? FROM_REAL(0) : OVER(column[row], it.gap);
    }
    FOR_COLUMNS(j + 1) {
      if (it.stays) break;
      const T weight = LOCAL(weight)(it, shared->tops[c], LOCAL(whole_dot)(shared, c));
      if (lane == 0) panel[c * stride + j] = shared->tops[c] + weight;
      LOCAL(add_multiple)(column, OVER(weight, it.gap), panel + c * stride, j + 1 + lane, rows);
    }
    MEET(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

#undef LANES
#undef RUN
#undef FOR_RUN
#undef FOR_COLUMNS
