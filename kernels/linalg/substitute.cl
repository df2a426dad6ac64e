// Solves a lower triangle of at most MOST_ROWS rows for one column of one matrix, in place. A GPU
// unrolls the loops, which keeps the column in registers.

#if CLARRAY_CPU
#define FOR_ROWS for (int i = 0; i < rows; ++i)
#else
#define FOR_ROWS _Pragma("unroll") for (int i = 0; i < MOST_ROWS; ++i) if (i < rows)
#endif

void NAME(__global T* stack, const clarray_index* layout, const __global T* triangles,
          const clarray_index* steps, uchar has_unit_diagonal, const clarray_site* site) {
  const clarray_index matrix = site->index / layout[3];
  __global T* column = stack + matrix * layout[4] + site->index % layout[3] * layout[6];
  const int rows = layout[2];
  T x[MOST_ROWS];
  FOR_ROWS x[i] = column[i * layout[5]];
  FOR_ROWS {
    const __global T* row = triangles + matrix * steps[4] + i * steps[5];
    T value = x[i];
#if !CLARRAY_CPU
#pragma unroll
#endif
    for (int k = 0; k < i; ++k) value -= TIMES(row[k * steps[6]], x[k]);
    x[i] = has_unit_diagonal ? value : OVER(value, row[i * steps[6]]);
  }
  FOR_ROWS column[i * layout[5]] = x[i];
}

#undef FOR_ROWS
