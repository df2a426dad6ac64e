// The index of the first extreme value, where NaN is the most extreme.
//   BEATS  > or <; YIELDS is <= or >=; START is the value that beats nothing
//   HELD   T, or int if T is one byte: Mesa 22 loses the index that follows such a member

typedef struct {
  HELD value;
  clarray_index index;
} LOCAL(acc);

// If nothing beats START, every term equals it, and the first is the answer.
LOCAL(acc) LOCAL(identity)(const clarray_site* site) {
  const LOCAL(acc) none = {START, 0};
  return none;
}

LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T x, const clarray_site* site) {
  const int wins = !(x YIELDS a.value) & (a.value == a.value);
  const LOCAL(acc) winner = {wins ? x : a.value, wins ? site->reduce_index : a.index};
  return winner;
}

LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, const clarray_site* site) {
  const int a_is_nan = a.value != a.value, b_is_nan = b.value != b.value;
  const int tie = (a.value == b.value) | (a_is_nan & b_is_nan);
  const int b_wins = tie ? b.index < a.index : (b.value BEATS a.value) | b_is_nan;
  const LOCAL(acc) winner = {b_wins ? b.value : a.value, b_wins ? b.index : a.index};
  return winner;
}

void LOCAL(finish)(LOCAL(acc) a, long* y, const clarray_site* site) { *y = a.index; }
