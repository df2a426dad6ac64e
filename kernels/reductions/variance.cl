// The variance in one pass, or with ROOT the standard deviation.
//
// The sum of squares less the squared sum would cancel catastrophically, so terms are measured from
// a centre. A block of a few dozen terms takes its first as the centre, which needs no division.
// Two accumulators combine by moving to their joint mean.

typedef struct {
  T count, centre;
  T sum, squares;  // of the terms' distances from the centre
} LOCAL(acc);

LOCAL(acc) LOCAL(identity)(T divisor, const clarray_site* site) {
  const LOCAL(acc) none = {0, 0, 0, 0};
  return none;
}

LOCAL(acc) LOCAL(add)(LOCAL(acc) a, T x, T divisor, const clarray_site* site) {
  a.centre = a.count == 0 ? x : a.centre;
  const T distance = x - a.centre;
  a.count += 1;
  a.sum += distance;
  a.squares += distance * distance;
  return a;
}

// Squares that have overflowed stay infinite, as in NumPy.
LOCAL(acc) LOCAL(move)(LOCAL(acc) a, T centre) {
  const T shift = a.count == 0 ? 0 : a.centre - centre;
  const T sum = a.sum + a.count * shift;
  const T squares = a.squares + (a.squares == INFINITY ? 0 : shift * (a.sum + sum));
  const LOCAL(acc) moved = {a.count, centre, sum, squares};
  return moved;
}

LOCAL(acc) LOCAL(combine)(LOCAL(acc) a, LOCAL(acc) b, T divisor, const clarray_site* site) {
  const T count = a.count + b.count;
  const T base = a.count == 0 ? b.centre : a.centre;
  const T step = (a.sum + b.sum + b.count * (b.centre - base)) / (count == 0 ? 1 : count);
  const T centre = base + (fabs(step) < INFINITY ? step : 0);
  a = LOCAL(move)(a, centre);
  b = LOCAL(move)(b, centre);
  const LOCAL(acc) joint = {count, centre, a.sum + b.sum, a.squares + b.squares};
  return joint;
}

// A term that is infinite or NaN leaves the sum so too, and makes the result NaN.
void LOCAL(finish)(LOCAL(acc) a, T divisor, T* y, const clarray_site* site) {
  const T squares = a.squares - (a.squares == INFINITY ? 0 * a.sum : a.sum * (a.sum / a.count));
  const T variance = (squares < 0 ? 0 : squares) / divisor;
  *y = ROOT ? sqrt(variance) : variance;
}
