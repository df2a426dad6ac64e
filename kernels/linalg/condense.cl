// Reduces one square matrix to two real diagonals, by Householder's reflections on each side: the
// main one and the next above. With IS_HERMITIAN the two sides are one, only the lower triangle is
// read, and the next diagonal below is the mirror image. For CPUs. Follows reflection.cl.
//
// `work` is (matrices, n + 2, pitch), where two rows are spare. `vectors` is (sides, matrices, n,
// pitch), with a reflection in each row, and `taus` is (sides, matrices, n). All start as zeros but
// for the matrix. A row of `bands` gets both diagonals, and the power of two that divided them.
//
// Loops take whole vectors of type V, and so begin among the finished columns, which nothing reads.

// Long sums go in blocks. In one chain, the rounding errors of equal terms would pass for rank.
#define BLOCK 32

#define LANES ((int)(sizeof(V) / sizeof(T)))
#define FOR_VECTORS for (clarray_index j = (k + 1) / LANES * LANES; j < n; j += LANES)
#define LOAD(row) vload16(0, (const __global R*)((row) + j))
#define SWAPPED(x) (x).s1032547698badcfe

CLARRAY_INLINE_ON_CPU
void LOCAL(add_multiple)(__global T* row, T factor, const __global T* other, clarray_index k,
                         clarray_index n) {
  FOR_VECTORS {
    const V x = LOAD(other);
#if IS_COMPLEX
    const T turn = (T)(-factor.y, factor.y);
    const V term = factor.x * x + (V)(turn, turn, turn, turn, turn, turn, turn, turn) * SWAPPED(x);
#else
    const V term = factor * x;
#endif
    vstore16(LOAD(row) + term, 0, (__global R*)(row + j));
  }
}

#define HALVED(x) ((x).lo + (x).hi)
#define EVEN_AND_ODD_SUMS(x) HALVED(HALVED(HALVED(x)))

CLARRAY_INLINE_ON_CPU
T LOCAL(dot)(const __global T* row, const __global T* other, clarray_index k, clarray_index n) {
  V straight = 0, crossed = 0;
  FOR_VECTORS {
    straight += LOAD(row) * LOAD(other);
    if (IS_COMPLEX) crossed += LOAD(row) * SWAPPED(LOAD(other));
  }
#if IS_COMPLEX
  const T sums = EVEN_AND_ODD_SUMS(straight);
  return (T)(sums.x - sums.y, HALVED(EVEN_AND_ODD_SUMS(crossed)));
#else
  return HALVED(EVEN_AND_ODD_SUMS(straight));
#endif
}

// Replaces a column with its reflection's vector.
LOCAL(reflection) LOCAL(turn)(__global T* v, clarray_index first, clarray_index n) {
  R tail = 0;
  for (clarray_index start = first + 1; start < n; start += BLOCK) {
    R block = 0;
    for (clarray_index i = start; i < min(start + BLOCK, n); ++i) block += SQUARED_SIZE(v[i]);
    tail += block;
  }
  const LOCAL(reflection) it = LOCAL(reflect)(v[first], tail);
  v[first] = FROM_REAL(1);
  for (clarray_index i = first + 1; i < n; ++i) v[i] = it.stays ? FROM_REAL(0) : OVER(v[i], it.gap);
  return it;
}

// Fills in a Hermitian matrix, and scales the largest element to between one and two. A matrix that
// is not finite becomes all NaN.
int LOCAL(prepare)(__global T* a, clarray_index n, clarray_index pitch) {
  R largest = 0;
  bool is_finite = true;
  for (clarray_index i = 0; i < n; ++i) {
    __global T* row = a + i * pitch;
    if (IS_HERMITIAN) {
      row[i] = FROM_REAL(REAL_PART(row[i]));
      for (clarray_index j = i + 1; j < n; ++j) row[j] = CONJUGATE(a[j * pitch + i]);
    }
    for (clarray_index j = 0; j < n; ++j) {
      const R extent = EXTENT(row[j]);
      largest = extent > largest ? extent : largest;
      is_finite &= !IS_NAN(row[j] - row[j]);
    }
  }
  const int power = is_finite ? ilogb(fmax(largest, SMALLEST)) : 0;
  // Two factors, since the inverse of the greatest power is subnormal.
  const R first = is_finite ? ldexp((R)1, -power / 2) : NAN;
  const R second = ldexp((R)1, power / 2 - power);
  for (clarray_index i = 0; i < n; ++i) {
    for (clarray_index j = 0; j < n; ++j) a[i * pitch + j] = a[i * pitch + j] * first * second;
  }
  return power;
}

void NAME(__global T* work, __global T* vectors, __global T* taus, __global R* bands,
          clarray_index matrix, const clarray_site* site) {
  const clarray_index matrices = site->numbers[0], n = site->numbers[1], pitch = site->numbers[2];
  const clarray_index right = IS_HERMITIAN ? matrix : matrices + matrix;
  __global T *a = work + matrix * (n + 2) * pitch, *sums = a + n * pitch, *spare = sums + pitch;
  __global R *diagonal = bands + matrix * (2 * n + 1), *beside = diagonal + n;
  beside[n] = LOCAL(prepare)(a, n, pitch);

  for (clarray_index k = 0; k < n; ++k) {
    __global T *v = vectors + (matrix * n + k) * pitch, *u = vectors + (right * n + k) * pitch;
    __global T* own = a + k * pitch;
    const clarray_index top = k + IS_HERMITIAN;
    diagonal[k] = REAL_PART(own[k]);
    beside[k] = 0;
    if (top == n) return;
    for (clarray_index i = top; i < n; ++i) v[i] = a[i * pitch + k];
    const LOCAL(reflection) left = LOCAL(turn)(v, top, n);
    taus[matrix * n + k] = left.tau;
    (IS_HERMITIAN ? beside : diagonal)[k] = REAL_PART(left.head);
    if (k + 1 == n) return;

    // a -= v sums, where sums = tau' v' a.
    for (clarray_index j = 0; j < pitch; ++j) sums[j] = 0;
    for (clarray_index start = top; start < n; start += BLOCK) {
      FOR_VECTORS vstore16((V)0, 0, (__global R*)(spare + j));
      for (clarray_index i = start; i < min(start + BLOCK, n); ++i) {
        LOCAL(add_multiple)(spare, CONJUGATE(v[i]), a + i * pitch, k, n);
      }
      LOCAL(add_multiple)(sums, CONJUGATE(left.tau), spare, k, n);
    }
    if (!IS_HERMITIAN) {
      for (clarray_index j = k + 1; j < n; ++j) u[j] = CONJUGATE(own[j] - sums[j]);
      const LOCAL(reflection) it = LOCAL(turn)(u, k + 1, n);
      taus[right * n + k] = it.tau;
      beside[k] = REAL_PART(it.head);
    }
    // Then a -= tau (a u) u', while each row is in the cache.
    const T tau = taus[right * n + k];
    for (clarray_index j = 0; j < n; ++j) spare[j] = CONJUGATE(u[j]);
    for (clarray_index i = k + 1; i < n; ++i) {
      __global T* row = a + i * pitch;
      LOCAL(add_multiple)(row, -v[i], sums, k, n);
      LOCAL(add_multiple)(row, -TIMES(tau, LOCAL(dot)(row, u, k, n)), spare, k, n);
    }
  }
}
