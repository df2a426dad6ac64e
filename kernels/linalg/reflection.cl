// The reflection (I - tau v v')' that turns a column onto its first axis, with LAPACK's choice of
// signs. v is one, and then the column's other elements over `gap`.
//
// The columns were scaled to about one, so what is left of one counts as zero once its squares lose
// digits. It then `stays` as it is, and so do the others.

typedef struct {
  T gap, tau, head;  // the last is the column's new first element
  int stays;
} LOCAL(reflection);

// `tail` is the sum of the squares after `head`.
static inline LOCAL(reflection) LOCAL(reflect)(T head, R tail) {
  const R squares = tail + SQUARED_SIZE(head);
  const R diagonal = -copysign(sqrt(squares), REAL_PART(head));
  LOCAL(reflection) it;
  it.stays = squares < SMALLEST / EPSILON ||
             (tail == 0 && IS_ZERO(head - FROM_REAL(REAL_PART(head))));
  it.gap = head - FROM_REAL(diagonal);
  it.tau = it.stays ? FROM_REAL(0) : -it.gap / diagonal;
  it.head = it.stays ? head : FROM_REAL(diagonal);
  return it;
}

// The multiple of v to add to a column that starts with `top`. `dot` is the inner product of the
// reflected column with that one, less their first terms.
static inline T LOCAL(weight)(LOCAL(reflection) it, T top, T dot) {
  return (TIMES(CONJUGATE(it.gap), top) + dot) / REAL_PART(it.head);
}
