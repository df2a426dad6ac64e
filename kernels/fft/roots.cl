// Element m is exp(2 pi i sign m / period) or, with SQUARES, the same of m * m. Whole turns are
// taken away in integers, which keeps the angle accurate.

void NAME(long period, R sign, T* root, const clarray_site* site) {
  const ulong m = SQUARES ? (ulong)site->index * site->index % period : site->index;
  const R half_turns = (R)(2 * ((long)m - (2 * m > period ? period : 0))) / (R)period;
  *root = (T)(cospi(half_turns), sign * sinpi(half_turns));
}
