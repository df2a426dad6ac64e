// Factorises a panel of each matrix in place: `width` columns, from the diagonal at `first` down.
// Columns are contiguous. With IS_LU it is Crout's LU with partial pivoting, which exchanges rows
// within the panel only. Otherwise it is Cholesky's, which also clears what lies above the diagonal.
//
// A team of `lanes` work-items takes a matrix, and each lane every `lanes`-th row. A column is
// brought up to date only at its own turn, so its loads wait for no store. Follows group.cl.

#define RUN (CLARRAY_CPU ? 16 : 4)  // rows that a lane takes together
#define FACTOR(x) (IS_LU ? (x) : CONJUGATE(x))
#define MEET_IN_FULL MEET(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

typedef struct {
  T value[GROUP];
  int row[GROUP];
} LOCAL(shared);

// `value`, less the products of `count` pairs of elements.
T LOCAL(remainder)(T value, const __global T* x, clarray_index x_step, const __global T* y,
                   clarray_index y_step, int count) {
#pragma unroll 4
  for (int k = 0; k < count; ++k) value -= TIMES(x[k * x_step], FACTOR(y[k * y_step]));
  return value;
}

// Takes from a lane's rows of column `j` the multiples `factors` of the earlier columns.
void LOCAL(update)(__global T* panel, clarray_index stride, int j, const __global T* factors,
                   clarray_index step, int row, int lanes, int rows) {
  __global T* column = panel + j * stride;
  for (; row + (RUN - 1) * lanes < rows; row += RUN * lanes) {
    T values[RUN];
#pragma unroll
    for (int r = 0; r < RUN; ++r) values[r] = column[row + r * lanes];
#pragma unroll 4
    for (int k = 0; k < j; ++k) {
      const __global T* earlier = panel + k * stride + row;
      const T factor = FACTOR(factors[k * step]);
#pragma unroll
      for (int r = 0; r < RUN; ++r) values[r] -= TIMES(earlier[r * lanes], factor);
    }
#pragma unroll
    for (int r = 0; r < RUN; ++r) column[row + r * lanes] = values[r];
  }
  for (; row < rows; row += lanes) {
    column[row] = LOCAL(remainder)(column[row], panel + row, stride, factors, step, j);
  }
}

#if IS_LU
// NaN beats every number, and the first of equals wins, however the rows are shared.
bool LOCAL(beats)(T value, int row, T best, int best_row) {
  const R size = IS_NAN(value) ? INFINITY : EXTENT(value);
  const R most = IS_NAN(best) ? INFINITY : EXTENT(best);
  return size > most || (size == most && row < best_row);
}

// Leaves the pivot of a column from row `j` down in the place of the team's first lane.
void LOCAL(find_pivot)(const __global T* column, int j, int lane, int lanes, int rows,
                       __local LOCAL(shared)* shared) {
  T best = 0;
  int best_row = j;
  for (int row = j + lane; row < rows; row += lanes) {
    if (LOCAL(beats)(column[row], row, best, best_row)) best = column[row], best_row = row;
  }
  shared->value[ITEM] = best, shared->row[ITEM] = best_row;
  MEET_IN_FULL;
  for (int reach = lanes / 2; reach > 0; reach /= 2) {
    if (lane < reach && LOCAL(beats)(shared->value[ITEM + reach], shared->row[ITEM + reach],
                                     shared->value[ITEM], shared->row[ITEM])) {
      shared->value[ITEM] = shared->value[ITEM + reach];
      shared->row[ITEM] = shared->row[ITEM + reach];
    }
    MEET_IN_FULL;
  }
}
#endif

void NAME(__global T* stack, __global int* pivots, clarray_index group,
          __local LOCAL(shared)* shared, const clarray_site* site) {
  const clarray_index matrices = site->numbers[0], stride = site->numbers[1];
  const int n = site->numbers[2], first = site->numbers[3], width = site->numbers[4];
  const int in_group = site->numbers[5], lanes = GROUP == 1 ? 1 : site->numbers[6];
  const int lane = ITEM % lanes;
  for (int turn = 0; turn < in_group; turn += GROUP / lanes) {
    const clarray_index matrix = group * in_group + turn + ITEM / lanes;
    const bool has_matrix = matrix < matrices;
    const int rows = has_matrix ? n - first : 0, columns = has_matrix ? width : 0;
    __global T* panel = stack + ((has_matrix ? matrix : 0) * n + first) * stride + first;
    for (int j = 0; j < width; ++j) {
      __global T* column = panel + j * stride;
#if IS_LU
      LOCAL(update)(panel, stride, j, column, 1, j + lane, lanes, rows);
      LOCAL(find_pivot)(column, j, lane, lanes, rows, shared);
      const T pivot = shared->value[ITEM - lane];
      const int other = shared->row[ITEM - lane];
      if (has_matrix && lane == 0) pivots[matrix * n + first + j] = first + other;
      for (int c = lane; c < columns; c += lanes) {
        const T value = panel[c * stride + j];
        panel[c * stride + j] = panel[c * stride + other];
        panel[c * stride + other] = value;
      }
      MEET_IN_FULL;
      for (int c = j + 1 + lane; c < columns; c += lanes) {
        __global T* later = panel + c * stride;
        later[j] = LOCAL(remainder)(later[j], panel + j, stride, later, 1, j);
      }
#else
      LOCAL(update)(panel, stride, j, panel + j, stride, j + lane, lanes, rows);
      MEET_IN_FULL;
      const T pivot = FROM_REAL(has_matrix ? sqrt(REAL_PART(column[j])) : 0);
      for (int row = lane - first; row < j && has_matrix; row += lanes) column[row] = 0;
#endif
      for (int row = j + 1 + lane; row < rows && !IS_ZERO(pivot); row += lanes) {
        column[row] = OVER(column[row], pivot);
      }
      MEET_IN_FULL;
#if !IS_LU
      if (has_matrix && lane == 0) column[j] = pivot;
#endif
    }
  }
}
