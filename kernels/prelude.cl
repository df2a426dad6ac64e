// Opens every generated program. The engine first defines
//   CLARRAY_WIDE_INDEX  1 if an index or offset may not fit in 31 bits
//   CLARRAY_CPU         1 if loops are meant for the compiler to vectorise
//   CLARRAY_FP64        1 if the device has double precision
//   CLARRAY_SUM         the type of the sums, if the body has a core (dialect/body.h)
//   CLARRAY_GEOMETRY    if the command has one (engine/command.h)

// Each step rounds as NumPy's does, whether or not it shares a kernel with the next.
#pragma OPENCL FP_CONTRACT OFF

#if CLARRAY_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if CLARRAY_WIDE_INDEX
typedef long clarray_index;
typedef ulong clarray_unsigned_index;
#else
typedef int clarray_index;
typedef uint clarray_unsigned_index;
#endif

// Whether 0 <= value < length.
#define CLARRAY_IS_BELOW(value, length) ((clarray_unsigned_index)(value) < (clarray_unsigned_index)(length))

// These inline the calls that a function makes, and the function itself, since a loop around a call
// is not vectorised.
#if CLARRAY_CPU && defined(__clang__)
#define CLARRAY_FLATTEN __attribute__((flatten))
#define CLARRAY_INLINE_ON_CPU static inline __attribute__((always_inline))
#else
#define CLARRAY_FLATTEN
#define CLARRAY_INLINE_ON_CPU
#endif

// AVX-512 code loads constants under a mask, as for the ones of `a > b`. Until a lane is true their
// page stays unmapped, and each such load takes 100 ns. So a kernel starts with a read from it.
#if CLARRAY_CPU && defined(__AVX512F__)
__constant uchar clarray_some_constant = 1;
#define CLARRAY_MAP_CONSTANTS (void)*(volatile __constant uchar*)&clarray_some_constant;
#else
#define CLARRAY_MAP_CONSTANTS
#endif

// The upper half of a b. On a CPU, mul_hi is a call that keeps a loop from being vectorised.
#if CLARRAY_CPU
static inline ulong clarray_mul_hi(ulong a, ulong b) {
  const ulong a0 = (uint)a, a1 = a >> 32, b0 = (uint)b, b1 = b >> 32;
  const ulong first = a1 * b0 + (a0 * b0 >> 32), second = a0 * b1 + (uint)first;
  return a1 * b1 + (first >> 32) + (second >> 32);
}
#else
#define clarray_mul_hi mul_hi
#endif

// Where a body runs. Indices count in C order.
typedef struct {
  clarray_index index;         // of the element; in a reduction, of the output
  clarray_index size;          // the number of elements; in a reduction, of outputs
  clarray_index reduce_index;  // along the reduced axes
  clarray_index reduce_size;
  __global uint* fault;  // null unless the body says that it may fault
  int added;             // the terms so far in the accumulator that a reduction adds to; under 64
#ifdef CLARRAY_SUM
  CLARRAY_SUM sum;  // what the core has worked out for the element
#endif
#ifdef CLARRAY_GEOMETRY
  const clarray_index* numbers;
#endif
} clarray_site;

// The kinds of fault. backend/engine/faults.cpp turns each into an exception.
#define CLARRAY_FAULT_INDEX 1           // `value` is outside an axis of length `extent`
#define CLARRAY_FAULT_ASSERT 2          // `value` is the line of a failed assert
#define CLARRAY_FAULT_NEGATIVE_POWER 3  // `value` is an integer's exponent
#define CLARRAY_FAULT_DISTRIBUTION 4    // `value` is the index of a sample with bad parameters

// Records the first fault, which the next host read raises.
void clarray_fault(const clarray_site* site, uint kind, long value, long extent) {
  if (atomic_cmpxchg(site->fault, 0u, kind) != 0u) return;
  __global long* details = (__global long*)site->fault;
  details[1] = value;
  details[2] = extent;
}

// `value / divisor` for value >= 0, from the host's multiplier and shift for that divisor.
clarray_index clarray_divide(clarray_index value, clarray_index divisor, clarray_index multiplier,
                             clarray_index shift) {
#if CLARRAY_WIDE_INDEX
  return value / divisor;
#elif CLARRAY_CPU  // where mul_hi is a call
  return (int)((((ulong)(uint)value * (uint)multiplier >> 32) + (uint)value) >> shift);
#else
  return (int)((mul_hi((uint)value, (uint)multiplier) + (uint)value) >> shift);
#endif
}

// The same, by a pointer to those three numbers.
#define CLARRAY_DIVIDE(value, divisor) clarray_divide(value, (divisor)[0], (divisor)[1], (divisor)[2])

// These saturate, and give 0 for NaN. So should convert_T_sat, but on Mesa it does not.
int clarray_float_to_int(float value) { return isnan(value) ? 0 : convert_int_sat(value); }
long clarray_float_to_long(float value) { return isnan(value) ? 0 : convert_long_sat(value); }
ulong clarray_float_to_ulong(float value) {
  return value > 0 ? convert_ulong_sat(value) : (ulong)clarray_float_to_long(value);
}

#if CLARRAY_FP64
int clarray_double_to_int(double value) { return isnan(value) ? 0 : convert_int_sat(value); }
long clarray_double_to_long(double value) { return isnan(value) ? 0 : convert_long_sat(value); }
ulong clarray_double_to_ulong(double value) {
  return value > 0 ? convert_ulong_sat(value) : (ulong)clarray_double_to_long(value);
}
#endif
