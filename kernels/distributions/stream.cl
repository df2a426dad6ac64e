// The random numbers of one sample, which follows philox.cl. The sample's own counter is the low
// half of Philox's, and the high half counts its blocks, so a rejection disturbs no other sample.

#define STREAM LOCAL(stream)* stream

// Every rejection method here accepts a fifth of its tries or more, so this bound is never met.
#define MOST_TRIES 256

typedef struct {
  ulong key, counter, spare;
  uint draws;
} LOCAL(stream);

// Uniform in [-1, 1] and never zero, near which it keeps the digits that the tails need.
CLARRAY_FLATTEN
T LOCAL(signed_uniform)(STREAM) {
  ulong bits = stream->spare;
  if (stream->draws++ % 2 == 0) {
    uint words[4];
    LOCAL(philox)(stream->key, stream->counter, stream->draws / 2, words);
    bits = (ulong)words[1] << 32 | words[0];
    stream->spare = (ulong)words[3] << 32 | words[2];
  }
  return (T)as_long(bits | 1) * 0x1p-63f;
}

// In (0, 1].
CLARRAY_FLATTEN
T LOCAL(uniform)(STREAM) { return fabs(LOCAL(signed_uniform)(stream)); }

// Each sign gives half of the distribution, so both ends are finely drawn.
CLARRAY_FLATTEN
T LOCAL(exponential)(STREAM) {
  const T u = LOCAL(signed_uniform)(stream) / 2;
  const T x = u > 0 ? u : 1 + u;
  return -(log(x) + (u > 0 ? 0 : (u - (x - 1)) / x));
}

CLARRAY_FLATTEN
T LOCAL(normal)(STREAM) {
  const T radius = sqrt(-2 * log(LOCAL(uniform)(stream)));
  return radius * sinpi(LOCAL(signed_uniform)(stream));
}

// log(1 + t) - t, which does not cancel for a small t.
T LOCAL(log1p_rest)(T t) {
  if (fabs(t) >= 0.25f) return log1p(t) - t;
  const T s = t / (2 + t);
  T series = 0;
#pragma unroll
  for (int n = sizeof(T) == 8 ? 19 : 9; n > 1; n -= 2) series = (series + (T)2 / n) * (s * s);
  return s * (series - t);
}

