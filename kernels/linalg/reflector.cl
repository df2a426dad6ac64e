// One element of a step of Householder's QR. `rest` is (matrices, columns, rows), and `dots` has the
// inner product of its first column with each, less the first row's terms. The reflection
// (I - tau v v')' turns that column onto its first axis, with LAPACK's choice of signs. The first row
// and column are then finished, and go to `r`; the others go to `next`.
//
// The columns were scaled to about one, so what is left of one counts as zero once its squares lose
// digits.

void NAME(const __global T* rest, const clarray_index* layout, const __global T* dots,
          const clarray_index* dots_layout, __global T* next, const clarray_index* next_layout,
          __global T* r, const clarray_index* r_layout, __global T* v, const clarray_index* v_layout,
          __global T* taus, const clarray_index* taus_layout, const clarray_site* site) {
  const clarray_index columns = layout[2], rows = layout[3], i = site->index % rows;
  const clarray_index column = site->index / rows, c = column % columns, matrix = column / columns;
  const __global T* first = rest + (column - c) * rows;
  const T head = first[0];
  const R tail = REAL_PART(dots[column - c]), squares = tail + SQUARED_SIZE(head);
  const bool stays = squares < SMALLEST / EPSILON ||
                     (tail == 0 && IS_ZERO(head - FROM_REAL(REAL_PART(head))));
  const R diagonal = -copysign(sqrt(squares), REAL_PART(head));
  const T gap = head - FROM_REAL(diagonal);
  const T element = i == 0 ? FROM_REAL(1) : stays ? FROM_REAL(0) : OVER(first[i], gap);
  const T weight = (TIMES(CONJUGATE(gap), rest[column * rows]) + dots[column]) / diagonal;
  const T value = stays ? rest[site->index] : rest[site->index] + TIMES(element, weight);
  __global T* finished = r + matrix * r_layout[4] + c * r_layout[6] + i;
  if (c == 0) {
    v[matrix * v_layout[4] + i] = element;
    *finished = i > 0 ? FROM_REAL(0) : stays ? head : FROM_REAL(diagonal);
    if (i == 0) taus[matrix * taus_layout[3]] = stays ? FROM_REAL(0) : -gap / diagonal;
  } else if (i == 0) {
    *finished = value;
  } else {
    next[(column - matrix - 1) * (rows - 1) + i - 1] = value;
  }
}
