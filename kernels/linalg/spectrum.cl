// Moves one element of a rotated matrix's diagonal to its place in order, and its row of each side
// to that column of a side of `vectors`. Eigenvalues (IS_HERMITIAN) ascend. Singular values descend,
// and leave their phases to the left side.

R LOCAL(key)(T value) {
  return IS_NAN(value) ? INFINITY : IS_HERMITIAN ? REAL_PART(value) : -SIZE(value);
}

void NAME(const __global T* diagonals, const clarray_index* layout, __global R* values,
          const clarray_index* values_layout,
#if HAS_VECTORS
          const __global T* sides, const clarray_index* steps, __global T* vectors,
          const clarray_index* vectors_layout,
#endif
          const clarray_site* site) {
  const clarray_index n = layout[2], matrix = site->index / n, i = site->index % n;
  const __global T* diagonal = diagonals + matrix * layout[3];
  const T value = diagonal[i * layout[4]];
  const R own = LOCAL(key)(value);
  clarray_index rank = 0;
  for (clarray_index j = 0; j < n; ++j) {
    const R key = LOCAL(key)(diagonal[j * layout[4]]);
    rank += key < own || (key == own && j < i);
  }
  values[matrix * n + rank] = IS_HERMITIAN ? REAL_PART(value) : SIZE(value);
#if HAS_VECTORS
  for (int side = 0; side < steps[1]; ++side) {
    const __global T* row = sides + side * steps[5] + matrix * steps[6] + i * steps[7];
    __global T* column = vectors + side * vectors_layout[5] + matrix * n * n + rank;
    const T phase = !IS_HERMITIAN && side == 0 ? PHASE(value) : FROM_REAL(1);
    for (clarray_index j = 0; j < n; ++j) column[j * n] = TIMES(phase, CONJUGATE(row[j]));
  }
#endif
}
