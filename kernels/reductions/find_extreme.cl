// The index of the first extreme value, where NaN is the most extreme or, with SKIPS_NAN, the least.
//   GREATEST  1 for the maximum; START is the value that beats nothing
//   HELD      T, or int if T is one byte: Mesa 22 loses the index that follows such a member

#ifdef COMPLEX
#define EQUAL COMPLEX(equal)
#define AT_MOST COMPLEX(less_equal)
#else
#define EQUAL(p, q) ((p) == (q))
#define AT_MOST(p, q) ((p) <= (q))
#endif
#define YIELDS(p, q) (GREATEST ? AT_MOST(p, q) : AT_MOST(q, p))

typedef struct {
  HELD value;
  clarray_index index;
} LOCAL(acc);

// If nothing beats START, every term equals it: the first is the answer, unless all are skipped.
LOCAL(acc) LOCAL(identity)(const clarray_site* site) {
  const LOCAL(acc) none = {START, -SKIPS_NAN};
  return none;
}

LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T x, const clarray_site* site) {
  const int wins = !YIELDS(x, a.value) & (SKIPS_NAN ? EQUAL(x, x) : EQUAL(a.value, a.value));
  const LOCAL(acc) winner = {wins ? x : a.value, wins ? site->reduce_index : a.index};
  return winner;
}

LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, const clarray_site* site) {
  const int a_is_nan = !EQUAL(a.value, a.value), b_is_nan = !EQUAL(b.value, b.value);
  const int tie = EQUAL(a.value, b.value) | (a_is_nan & b_is_nan);
  const int b_wins =
      tie ? b.index < a.index : !YIELDS(b.value, a.value) & !(SKIPS_NAN ? b_is_nan : a_is_nan);
  const LOCAL(acc) winner = {b_wins ? b.value : a.value, b_wins ? b.index : a.index};
  return winner;
}

void LOCAL(finish)(LOCAL(acc) a, long* y, const clarray_site* site) { *y = a.index; }

#undef EQUAL
#undef AT_MOST
#undef YIELDS
