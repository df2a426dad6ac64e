// Written by scripts/write_coefficients.py. Chebyshev fits to erfinv(y) / y, as good as
// a float, where w = -log(1 - y^2).

// t = w - 2.5, for w up to 5.
CLARRAY_INLINE_ON_CPU
float CLARRAY_OF(user_erfinv_near)(float t) {
  float sum = 0x1.00d79ap-31f;
  sum = sum * t + -0x1.2c4526p-27f;
  sum = sum * t + 0x1.129bb8p-26f;
  sum = sum * t + 0x1.f3bcf6p-22f;
  sum = sum * t + -0x1.cb7b9ep-19f;
  sum = sum * t + -0x1.4cd6dcp-18f;
  sum = sum * t + 0x1.c9b83ap-13f;
  sum = sum * t + -0x1.486688p-10f;
  sum = sum * t + -0x1.11c3ccp-8f;
  sum = sum * t + 0x1.f91e8cp-3f;
  sum = sum * t + 0x1.805c5cp0f;
  return sum;
}

// t = 1 / sqrt(w) - 0.25, beyond that and divided by sqrt(w).
CLARRAY_INLINE_ON_CPU
float CLARRAY_OF(user_erfinv_far)(float t) {
  float sum = -0x1.7af14p15f;
  sum = sum * t + 0x1.0c506p13f;
  sum = sum * t + 0x1.204b4ep13f;
  sum = sum * t + -0x1.be4f3p9f;
  sum = sum * t + -0x1.a6f56p9f;
  sum = sum * t + 0x1.d6cac8p1f;
  sum = sum * t + 0x1.24b63cp5f;
  sum = sum * t + 0x1.b1d0e8p2f;
  sum = sum * t + -0x1.229e36p-1f;
  sum = sum * t + 0x1.1ee7a4p-1f;
  sum = sum * t + 0x1.4a3dc2p-4f;
  sum = sum * t + -0x1.95dea4p-3f;
  sum = sum * t + 0x1.eb7e0ap-1f;
  return sum;
}
