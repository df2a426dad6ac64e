// Carries the rotations that jacobi.cl found for the blocks on a matrix's diagonal to one tile of
// it, or of one of its sides, and moves the tile's halves to their seats for the next step.
//
// `from` and `to` are (layers, matrices, n + 1, n): the matrices and then their sides, each with a
// spare row. A tile has SIDE rows. Follows group.cl.

#define PITCH (SIDE + 4)
#define RUN (GROUP == 1 ? SIDE : 4)  // elements of a row that a work-item sums together
#define FOR_ELEMENTS                                      \
  for (int i = ITEM / SIDE; i < SIDE; i += (GROUP + SIDE - 1) / SIDE) \
    for (int j = ITEM % SIDE; j < SIDE; j += GROUP)

typedef struct {
  T x[SIDE * PITCH], y[SIDE * PITCH], z[SIDE * PITCH];
} __attribute__((aligned(32))) LOCAL(shared);

CLARRAY_FLATTEN
void LOCAL(multiply)(const __local T* a, const __local T* b, __local T* product) {
  for (int e = ITEM * RUN; e < SIDE * SIDE; e += GROUP * RUN) {
    const int row = e / SIDE * PITCH, column = e % SIDE;
    T sums[RUN];
#pragma unroll
    for (int r = 0; r < RUN; ++r) sums[r] = 0;
    for (int k = 0; k < SIDE; ++k) {
#pragma unroll
      for (int r = 0; r < RUN; ++r) sums[r] += TIMES(a[row + k], b[k * PITCH + column + r]);
    }
#pragma unroll
    for (int r = 0; r < RUN; ++r) product[row + column + r] = sums[r];
  }
}

// The first half of a tile stays. The others move round a ring, up the even places and down the odd
// ones, so that all meet and are back after a sweep.
int LOCAL(next_seat)(int row, int n) {
  const int seat = row / (SIDE / 2), last = n / (SIDE / 2) - 1;
  const int move = seat == 0 ? 0 : seat == 1 || seat == last - 1 ? 1 : seat % 2 == 0 ? 2 : -2;
  return row + move * (SIDE / 2);
}

void NAME(const __global T* from, const __global T* rotated, const __global T* sides,
          __global T* to, clarray_index group, __local LOCAL(shared)* shared,
          const clarray_site* site) {
  const clarray_index matrices = site->numbers[0], n = site->numbers[1], tiles = n / SIDE;
  const clarray_index right = site->numbers[2], in_side = matrices * n * SIDE;
  const clarray_index across = group % tiles, down = group / tiles % tiles;
  const clarray_index plane = group / (tiles * tiles), layer = plane / matrices;
  const clarray_index first_block = plane % matrices * n * SIDE, start = plane * (n + 1) * n;
  // The rotated block's zeros are exact, where a product's would be rounding errors.
  const bool is_rotated = layer == 0 && down == across, has_two_sides = layer == 0 && !is_rotated;

  const __global T* rows = (is_rotated ? rotated : sides + (layer == 2 ? in_side : 0)) +
                           first_block + down * SIDE * SIDE;
  FOR_ELEMENTS {
    shared->x[i * PITCH + j] = rows[i * SIDE + j];
    shared->y[i * PITCH + j] = from[start + (down * SIDE + i) * n + across * SIDE + j];
  }
  MEET(CLK_LOCAL_MEM_FENCE);
  if (!is_rotated) LOCAL(multiply)(shared->x, shared->y, shared->z);
  MEET(CLK_LOCAL_MEM_FENCE);
  const __global T* columns = sides + right * in_side + first_block + across * SIDE * SIDE;
  if (has_two_sides) FOR_ELEMENTS shared->y[j * PITCH + i] = CONJUGATE(columns[i * SIDE + j]);
  MEET(CLK_LOCAL_MEM_FENCE);
  if (has_two_sides) LOCAL(multiply)(shared->z, shared->y, shared->x);
  MEET(CLK_LOCAL_MEM_FENCE);
  const __local T* result = layer == 0 ? shared->x : shared->z;
  FOR_ELEMENTS {
    const int row = LOCAL(next_seat)(down * SIDE + i, n), column = across * SIDE + j;
    to[start + row * n + (layer == 0 ? LOCAL(next_seat)(column, n) : column)] = result[i * PITCH + j];
  }
}
