// The integer operators that are undefined for some operands, for a CLARRAY_T of 32 or 64 bits.

// A CPU traps on a divisor of 0, and on the least integer over -1. For both of those divisors the
// quotient is taken as the product, so x / 0 is 0 as in NumPy, and the remainder is 0. There is no
// branch, so a quotient and its remainder can still share one division.
int CLARRAY_OF(user_may_trap)(CLARRAY_T divisor) {
  return (divisor == 0) | ((divisor < 1) & (divisor == (CLARRAY_T)-1));
}

CLARRAY_T CLARRAY_OF(user_divide)(CLARRAY_T a, CLARRAY_T b) {
  const int may_trap = CLARRAY_OF(user_may_trap)(b);
  const CLARRAY_T quotient = a / (may_trap ? 1 : b);
  return may_trap ? (CLARRAY_T)((ulong)a * (ulong)b) : quotient;
}

CLARRAY_T CLARRAY_OF(user_remainder)(CLARRAY_T a, CLARRAY_T b) {
  return a % (CLARRAY_OF(user_may_trap)(b) ? 1 : b);
}

// OpenCL wraps a count that is too large. CUDA's GPUs shift every bit out, and so do these.
CLARRAY_T CLARRAY_OF(user_shift_left)(CLARRAY_T a, ulong count) {
  return count < 8 * sizeof(a) ? a << count : 0;
}

CLARRAY_T CLARRAY_OF(user_shift_right)(CLARRAY_T a, ulong count) {
  return count < 8 * sizeof(a) ? a >> count : a >> (8 * sizeof(a) - 1) >> 1;
}
