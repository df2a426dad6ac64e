// One element of a step of Householder's QR. `rest` is (matrices, columns, rows), and `dots` has the
// inner product of its first column with each, less the first row's terms. The first row and column
// are finished by this step, and go to `r`; the others go to `next`. Follows reflection.cl.

void NAME(const __global T* rest, const clarray_index* layout, const __global T* dots,
          const clarray_index* dots_layout, __global T* next, const clarray_index* next_layout,
          __global T* r, const clarray_index* r_layout, __global T* v, const clarray_index* v_layout,
          __global T* taus, const clarray_index* taus_layout, const clarray_site* site) {
  const clarray_index columns = layout[2], rows = layout[3], i = site->index % rows;
  const clarray_index column = site->index / rows, c = column % columns, matrix = column / columns;
  const __global T* first = rest + (column - c) * rows;
  const LOCAL(reflection) it = LOCAL(reflect)(first[0], REAL_PART(dots[column - c]));
  const T element = i == 0 ? FROM_REAL(1) : it.stays ? FROM_REAL(0) : OVER(first[i], it.gap);
  const T weight = LOCAL(weight)(it, rest[column * rows], dots[column]);
  const T value = it.stays ? rest[site->index] : rest[site->index] + TIMES(element, weight);
  __global T* finished = r + matrix * r_layout[4] + c * r_layout[6] + i;
  if (c == 0) {
    v[matrix * v_layout[4] + i] = element;
    *finished = i > 0 ? FROM_REAL(0) : it.head;
    if (i == 0) taus[matrix * taus_layout[3]] = it.tau;
  } else if (i == 0) {
    *finished = value;
  } else {
    next[(column - matrix - 1) * (rows - 1) + i - 1] = value;
  }
}
