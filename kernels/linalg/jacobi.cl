// Makes small square matrices diagonal in local memory, by Jacobi's rotations of rows and columns:
// `rotated` = `left` `source` `right`'. With IS_HERMITIAN the two sides are one, and only the lower
// triangle is read. In each step, the rows pair off as in a round-robin tournament, or else
// (`is_across`) each row of the upper half meets one of the lower half.
//
// A group takes `in_group` matrices, of at most CELLS elements and PAIRS pairs in all. Its
// work-items lie in lines, each of which rotates one pair at a time. Follows group.cl.

#define RIGHT (IS_HERMITIAN ? 0 : 1)  // the left side is 0
#define MEET_LOCALLY MEET(CLK_LOCAL_MEM_FENCE)

typedef struct {
  T a[CELLS], sides[RIGHT + 1][CELLS];
  T sine[RIGHT + 1][PAIRS], half_tangent[RIGHT + 1][PAIRS];
  int corner[PAIRS], p[PAIRS], q[PAIRS];  // a pair whose `p` is negative stays as it is
  int sweeps;                             // the number so far that have rotated anything
} LOCAL(shared);

// By [c -s; s' c], in Rutishauser's form: many small angles do not add up their rounding errors.
void LOCAL(rotate)(__local T* x, __local T* y, T sine, T half_tangent) {
  const T u = *x, v = *y;
  *x = u - TIMES(sine, v + TIMES(CONJUGATE(half_tangent), u));
  *y = v + TIMES(CONJUGATE(sine), u - TIMES(half_tangent, v));
}

// The cosine's phase is left in the rotated rows.
void LOCAL(keep_angle)(__local LOCAL(shared)* shared, int side, int pair, T cosine, T sine) {
  sine = TIMES(sine, CONJUGATE(PHASE(cosine)));
  shared->sine[side][pair] = sine;
  shared->half_tangent[side][pair] = sine / (1 + SIZE(cosine));
}

// Finds the rotations that make [a b; c d] diagonal, unless it nearly is. NaN never is.
bool LOCAL(choose_angles)(T a, T b, T c, T d, __local LOCAL(shared)* shared, int pair) {
  const R negligible = EPSILON * sqrt(EXTENT(a)) * sqrt(EXTENT(d)) + 4 * EPSILON * SMALLEST;
  if (SIZE(b) <= negligible && SIZE(c) <= negligible) return false;
#if !IS_HERMITIAN
  // A first rotation of the rows, by [x' -y; y' x], makes it Hermitian but for an imaginary multiple
  // of the identity, which does not affect the second.
  const T trace = a / 2 + CONJUGATE(d) / 2, skew = b / 2 - CONJUGATE(c) / 2;
  const R larger = fmax(EXTENT(trace), EXTENT(skew));
  T x = larger == 0 ? FROM_REAL(1) : trace / larger, y = larger == 0 ? skew : skew / larger;
  const R radius = sqrt(SQUARED_SIZE(x) + SQUARED_SIZE(y));
  x /= radius, y /= radius;
  const T upper = b;
  a = TIMES(CONJUGATE(x), a) - TIMES(y, c);
  b = TIMES(CONJUGATE(x), b) - TIMES(y, d);
  d = TIMES(CONJUGATE(y), upper) + TIMES(x, d);
#endif
  const R ratio = (REAL_PART(d) / 2 - REAL_PART(a) / 2) / SIZE(b);
  const R tangent = IS_ZERO(b) ? 0 : copysign(1 / (fabs(ratio) + sqrt(1 + ratio * ratio)), ratio);
  const R cosine = 1 / sqrt(1 + tangent * tangent);
  const T sine = tangent * cosine * PHASE(b);
  LOCAL(keep_angle)(shared, RIGHT, pair, FROM_REAL(cosine), sine);
#if !IS_HERMITIAN
  LOCAL(keep_angle)(shared, 0, pair, cosine * CONJUGATE(x) - TIMES(sine, CONJUGATE(y)),
                    cosine * y + TIMES(sine, x));
#endif
  return true;
}

void NAME(const __global T* source, __global T* rotated, __global T* sides, clarray_index group,
          __local LOCAL(shared)* shared, const clarray_site* site) {
  const clarray_index matrices = site->numbers[0], *layout = site->numbers + 1;
  const int n = site->numbers[5], pitch = n | 1, seats = (n + 1) / 2;
  const int most_sweeps = site->numbers[6], in_group = site->numbers[7];
  const int line = GROUP == 1 ? 1 : site->numbers[8], lines = GROUP / line;
  const bool is_across = site->numbers[9];
  const int steps = is_across ? seats : 2 * seats - 1;
  const int x = ITEM % line, y = ITEM / line;
  const clarray_index first = group * in_group;
  const int count = min((clarray_index)in_group, matrices - first), pairs = count * seats;

  for (int row = y; row < count * n; row += lines) {
    const __global T* matrix = source + layout[0] + (first + row / n) * layout[1];
    for (int i = row % n, j = x; j < n; j += line) {
      const bool is_mirrored = IS_HERMITIAN && j > i;
      T value = matrix[(is_mirrored ? j : i) * layout[2] + (is_mirrored ? i : j) * layout[3]];
      if (IS_HERMITIAN && i == j) value = FROM_REAL(REAL_PART(value));
      shared->a[row * pitch + j] = is_mirrored ? CONJUGATE(value) : value;
      for (int side = 0; side <= RIGHT; ++side) {
        shared->sides[side][row * pitch + j] = FROM_REAL(i == j);
      }
    }
  }
  if (ITEM == 0) shared->sweeps = 0;
  MEET_LOCALLY;

  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    for (int step = 0; step < steps; ++step) {
      for (int pair = ITEM; pair < pairs; pair += GROUP) {
        const int seat = pair % seats, corner = pair / seats * n * pitch;
        const int p = step + seat - (step + seat < steps ? 0 : steps);
        const int q = is_across ? seats + seat : seat == 0 ? steps : step - seat + (step < seat ? steps : 0);
        const __local T *upper = shared->a + corner + p * pitch, *lower = upper + (q - p) * pitch;
        const bool rotates =
            q < n && LOCAL(choose_angles)(upper[p], upper[q], lower[p], lower[q], shared, pair);
        shared->corner[pair] = corner, shared->p[pair] = rotates ? p : -1, shared->q[pair] = q;
        // Two sweeps spread NaN all over its matrix, and more would only hold up the group.
        if (rotates && (sweep == 0 || !IS_NAN(upper[p] + lower[q]))) shared->sweeps = sweep + 1;
      }
      MEET_LOCALLY;
      for (int pair = y; pair < pairs; pair += lines) {
        if (shared->p[pair] < 0) continue;
        const int p = shared->corner[pair] + shared->p[pair] * pitch;
        const int q = shared->corner[pair] + shared->q[pair] * pitch;
#pragma unroll
        for (int k = -1; k <= RIGHT; ++k) {
          __local T* rows = k < 0 ? shared->a : shared->sides[k];
          const T sine = shared->sine[max(k, 0)][pair];
          const T half_tangent = shared->half_tangent[max(k, 0)][pair];
          for (int j = x; j < n; j += line) {
            LOCAL(rotate)(rows + p + j, rows + q + j, sine, half_tangent);
          }
        }
      }
      MEET_LOCALLY;
      for (int pair = y; pair < pairs; pair += lines) {
        const int p = shared->p[pair], q = shared->q[pair];
        if (p < 0) continue;
        const T sine = CONJUGATE(shared->sine[RIGHT][pair]);
        const T half_tangent = CONJUGATE(shared->half_tangent[RIGHT][pair]);
        for (int i = x; i < n; i += line) {
          __local T* row = shared->a + shared->corner[pair] + i * pitch;
          LOCAL(rotate)(row + p, row + q, sine, half_tangent);
          if (i == p || i == q) row[p + q - i] = 0;
        }
      }
      MEET_LOCALLY;
    }
    const bool is_done = shared->sweeps <= sweep;
    MEET_LOCALLY;
    if (is_done) break;
  }

  for (int row = y; row < count * n; row += lines) {
    for (int j = x; j < n; j += line) {
      const clarray_index at = (first * n + row) * n + j;
      rotated[at] = shared->a[row * pitch + j];
      for (int side = 0; side <= RIGHT; ++side) {
        sides[side * matrices * n * n + at] = shared->sides[side][row * pitch + j];
      }
    }
  }
}
