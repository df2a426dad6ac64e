// Makes the two diagonals from condense.cl one, by QR steps with Wilkinson's shift, each of which
// chases a bulge down the matrix. For CPUs.
//
// The rotations are carried to the rows of `sides`, which is (sides, matrices, n, pitch). Each of a
// matrix's tasks finds them all, in its own row of `copies`, and takes `width` of the real columns.

#define RIGHT (IS_HERMITIAN ? 0 : 1)  // the left side is 0

// Far below the rounding errors in a matrix of size one, and far above where bulges underflow.
#define NEGLIGIBLE (EPSILON / 256)
#define MOST_STEPS_PER_VALUE 30  // two are usual

typedef struct {
  R cosine, sine, length;
} LOCAL(angle);

typedef struct {
  __global R* sides[RIGHT + 1];
  clarray_index pitch, width;
} LOCAL(strip);

// The rotation that turns (x, y) onto the first axis. It is applied to rows p and q of one side.
CLARRAY_INLINE_ON_CPU
LOCAL(angle) LOCAL(rotate)(R x, R y, LOCAL(strip) strip, int side, clarray_index p,
                           clarray_index q) {
  const R squares = x * x + y * y;
  const R length = copysign(squares > SMALLEST / EPSILON ? sqrt(squares) : hypot(x, y), x);
  const LOCAL(angle) it = {length == 0 ? 1 : x / length, length == 0 ? 0 : y / length, length};
  __global R *upper = strip.sides[side] + p * strip.pitch, *lower = upper + (q - p) * strip.pitch;
  // As in jacobi.cl, so that many small angles do not add up their rounding errors.
  const R half_tangent = it.sine / (1 + it.cosine);
  for (clarray_index j = 0; j < strip.width; j += 16) {
    const V u = vload16(0, upper + j), v = vload16(0, lower + j);
    vstore16(u + it.sine * (v - half_tangent * u), 0, upper + j);
    vstore16(v - it.sine * (u + half_tangent * v), 0, lower + j);
  }
  return it;
}

// The eigenvalue of [a b; b c] that is nearer to c.
R LOCAL(shift)(R a, R b, R c) {
  const R ratio = (a - c) / (2 * b);
  return c - b / (ratio + copysign(hypot(ratio, (R)1), ratio));
}

// One step on rows `first` to `last`, between which no element of `e` is zero.
CLARRAY_INLINE_ON_CPU
void LOCAL(step)(__global R* d, __global R* e, clarray_index first, clarray_index last,
                 LOCAL(strip) strip) {
#if IS_HERMITIAN
  R x = d[first] - LOCAL(shift)(d[last - 1], e[last - 1], d[last]), bulge = e[first];
  for (clarray_index k = first; k < last; ++k) {
    const LOCAL(angle) it = LOCAL(rotate)(x, bulge, strip, 0, k, k + 1);
    if (k > first) e[k - 1] = it.length;
    const R mixed = it.sine * (d[k + 1] - d[k]) + 2 * it.cosine * e[k];
    d[k] += it.sine * mixed;
    d[k + 1] -= it.sine * mixed;
    x = e[k] = it.cosine * mixed - e[k];
    bulge = it.sine * e[k + 1];
    e[k + 1] *= it.cosine;
  }
#else
  // A zero on the diagonal would stop the bulge, so the rest of its row is rotated away instead.
  for (clarray_index k = first; k < last; ++k) {
    if (fabs(d[k]) > EPSILON / 2 * fabs(e[k]) + NEGLIGIBLE) continue;
    R rest = e[k];
    d[k] = e[k] = 0;
    for (clarray_index i = k + 1; i <= last; ++i) {
      const LOCAL(angle) it = LOCAL(rotate)(d[i], rest, strip, 0, i, k);
      d[i] = it.length;
      rest = -it.sine * e[i];
      e[i] *= it.cosine;
    }
    return;
  }
  const R above = last - 1 > first ? e[last - 2] : 0, y = d[last - 1], z = e[last - 1];
  R x = d[first] * d[first] - LOCAL(shift)(y * y + above * above, y * z, d[last] * d[last] + z * z);
  R bulge = d[first] * e[first];
  for (clarray_index k = first; k < last; ++k) {
    const LOCAL(angle) right = LOCAL(rotate)(x, bulge, strip, RIGHT, k, k + 1);
    if (k > first) e[k - 1] = right.length;
    const R upper = right.cosine * e[k] - right.sine * d[k], lower = right.cosine * d[k + 1];
    const LOCAL(angle) left = LOCAL(rotate)(right.cosine * d[k] + right.sine * e[k],
                                            right.sine * d[k + 1], strip, 0, k, k + 1);
    d[k] = left.length;
    x = e[k] = left.cosine * upper + left.sine * lower;
    d[k + 1] = left.cosine * lower - left.sine * upper;
    bulge = left.sine * e[k + 1];
    e[k + 1] *= left.cosine;
  }
#endif
}

void NAME(__global T* values, const __global R* bands, __global R* copies, __global T* sides,
          clarray_index task, const clarray_site* site) {
  const clarray_index matrices = site->numbers[0], n = site->numbers[1], pitch = site->numbers[2];
  const clarray_index strips = site->numbers[3], width = site->numbers[4];
  const clarray_index matrix = task / strips, column = task % strips * width;
  LOCAL(strip) strip = {{0}, pitch, min(width, pitch - column)};
  for (int side = 0; side <= RIGHT; ++side) {
    strip.sides[side] = (__global R*)sides + (side * matrices + matrix) * n * pitch + column;
  }
  const __global R* band = bands + matrix * (2 * n + 1);
  __global R *d = copies + task * 2 * n, *e = d + n;
  for (clarray_index i = 0; i < 2 * n; ++i) d[i] = band[i];

  clarray_index last = n - 1, steps_left = isnan(d[0]) ? 0 : MOST_STEPS_PER_VALUE * n;
  while (last > 0 && steps_left > 0) {
    clarray_index first = last;
    while (first > 0 &&
           fabs(e[first - 1]) > EPSILON / 2 * (fabs(d[first - 1]) + fabs(d[first])) + NEGLIGIBLE) {
      --first;
    }
    if (first > 0) e[first - 1] = 0;
    if (first == last) {
      --last;
    } else {
      LOCAL(step)(d, e, first, last, strip);
      --steps_left;
    }
  }
  if (column > 0) return;
  for (clarray_index i = 0; i < n; ++i) {
    values[matrix * n + i] = FROM_REAL(last > 0 ? NAN : ldexp(d[i], (int)band[2 * n]));
  }
}
