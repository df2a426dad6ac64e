// Every elementwise op. A row gives its C++ function, its Python ufunc and its kernel.
//
// CLARRAY_UFUNC(name, arity, rule, bool code, integer code, float code [, helper file])
//
// The rule (ufunc.h) picks one dtype, to which the operands `a`, `b` and `c` are cast. The code for
// that kind of dtype is an OpenCL C expression, in which T and U are as in backend/ops/builtin.h.
// A kind's code may be kNext, which moves on to a dtype of the next kind, or kRefuse, which makes
// it a TypeError. The helper file is under kernels/elementwise/.

// clang-format off
CLARRAY_UFUNC(add, 2, kSame, "a | b", "(U)a + (U)b", "a + b")
CLARRAY_UFUNC(subtract, 2, kSame, kRefuse, "(U)a - (U)b", "a - b")
CLARRAY_UFUNC(multiply, 2, kSame, "a & b", "(U)a * (U)b", "a * b")
CLARRAY_UFUNC(divide, 2, kDivision, kNext, kNext, "a / b")
CLARRAY_UFUNC(floor_divide, 2, kSame, kNext, "LOCAL(quotient)(a, b)", "LOCAL(quotient)(a, b)", "floor_divide.cl")
CLARRAY_UFUNC(remainder, 2, kSame, kNext, "LOCAL(modulo)(a, b)", "LOCAL(modulo)(a, b)", "floor_divide.cl")
CLARRAY_UFUNC(fmod, 2, kSame, kNext, "LOCAL(rest)(a, b)", "fmod(a, b)", "floor_divide.cl")
CLARRAY_UFUNC(power, 2, kSame, kNext, "LOCAL(power)(a, b, site)", "b == 2 ? a * a : pow(a, b)", "power.cl")
CLARRAY_UFUNC(negative, 1, kSame, kRefuse, "0 - (U)a", "-a")
CLARRAY_UFUNC(positive, 1, kSame, "a", "a", "a")
CLARRAY_UFUNC(conjugate, 1, kSame, kNext, "a", "a")
CLARRAY_UFUNC(absolute, 1, kSame, "a", "a < 0 ? 0 - (U)a : (U)a", "fabs(a)")
CLARRAY_UFUNC(fabs, 1, kSame, kNext, kNext, "fabs(a)")
CLARRAY_UFUNC(sign, 1, kSame, kRefuse, "(a > 0) - (a < 0)", "isnan(a) ? a : (T)((a > 0) - (a < 0))")
CLARRAY_UFUNC(copysign, 2, kSame, kNext, kNext, "copysign(a, b)")
CLARRAY_UFUNC(square, 1, kSame, kNext, "(U)a * (U)a", "a * a")
CLARRAY_UFUNC(reciprocal, 1, kSame, kNext, "a == 1 || (IS_SIGNED && a == (T)-1) ? a : 0", "1 / a")

CLARRAY_UFUNC(maximum, 2, kSame, "a | b", "max(a, b)", "a > b || isnan(a) ? a : b")
CLARRAY_UFUNC(minimum, 2, kSame, "a & b", "min(a, b)", "a < b || isnan(a) ? a : b")
CLARRAY_UFUNC(fmax, 2, kSame, "a | b", "max(a, b)", "fmax(a, b)")
CLARRAY_UFUNC(fmin, 2, kSame, "a & b", "min(a, b)", "fmin(a, b)")
CLARRAY_UFUNC(clip_between, 3, kSame, "(a | b) & c", "min(max(a, b), c)", "isnan(a) ? a : isnan(b) ? b : fmax(a, b) < c ? fmax(a, b) : c")

CLARRAY_UFUNC(floor, 1, kSame, "a", "a", "floor(a)")
CLARRAY_UFUNC(ceil, 1, kSame, "a", "a", "ceil(a)")
CLARRAY_UFUNC(trunc, 1, kSame, "a", "a", "trunc(a)")
CLARRAY_UFUNC(rint, 1, kSame, kNext, kNext, "rint(a)")

CLARRAY_UFUNC(sqrt, 1, kSame, kNext, kNext, "sqrt(a)")
CLARRAY_UFUNC(rsqrt, 1, kSame, kNext, kNext, "rsqrt(a)")
CLARRAY_UFUNC(cbrt, 1, kSame, kNext, kNext, "cbrt(a)")
CLARRAY_UFUNC(hypot, 2, kSame, kNext, kNext, "hypot(a, b)")
CLARRAY_UFUNC(exp, 1, kSame, kNext, kNext, "exp(a)")
CLARRAY_UFUNC(exp2, 1, kSame, kNext, kNext, "exp2(a)")
CLARRAY_UFUNC(expm1, 1, kSame, kNext, kNext, "expm1(a)")
CLARRAY_UFUNC(log, 1, kSame, kNext, kNext, "log(a)")
CLARRAY_UFUNC(log2, 1, kSame, kNext, kNext, "log2(a)")
CLARRAY_UFUNC(log10, 1, kSame, kNext, kNext, "log10(a)")
CLARRAY_UFUNC(log1p, 1, kSame, kNext, kNext, "log1p(a)")
CLARRAY_UFUNC(logaddexp, 2, kSame, kNext, kNext, "fmax(a, b) + log1p(exp(a == b ? (T)0 : -fabs(a - b)))")
CLARRAY_UFUNC(erf, 1, kSame, kNext, kNext, "erf(a)")
CLARRAY_UFUNC(erfc, 1, kSame, kNext, kNext, "erfc(a)")

CLARRAY_UFUNC(sin, 1, kSame, kNext, kNext, "sin(a)")
CLARRAY_UFUNC(cos, 1, kSame, kNext, kNext, "cos(a)")
CLARRAY_UFUNC(tan, 1, kSame, kNext, kNext, "tan(a)")
CLARRAY_UFUNC(arcsin, 1, kSame, kNext, kNext, "asin(a)")
CLARRAY_UFUNC(arccos, 1, kSame, kNext, kNext, "acos(a)")
CLARRAY_UFUNC(arctan, 1, kSame, kNext, kNext, "atan(a)")
CLARRAY_UFUNC(arctan2, 2, kSame, kNext, kNext, "atan2(a, b)")
CLARRAY_UFUNC(sinh, 1, kSame, kNext, kNext, "sinh(a)")
CLARRAY_UFUNC(cosh, 1, kSame, kNext, kNext, "cosh(a)")
CLARRAY_UFUNC(tanh, 1, kSame, kNext, kNext, "tanh(a)")
CLARRAY_UFUNC(arcsinh, 1, kSame, kNext, kNext, "asinh(a)")
CLARRAY_UFUNC(arccosh, 1, kSame, kNext, kNext, "acosh(a)")
CLARRAY_UFUNC(arctanh, 1, kSame, kNext, kNext, "atanh(a)")
CLARRAY_UFUNC(degrees, 1, kSame, kNext, kNext, "degrees(a)")
CLARRAY_UFUNC(radians, 1, kSame, kNext, kNext, "radians(a)")

CLARRAY_UFUNC(equal, 2, kComparison, "a == b", "a == b", "a == b")
CLARRAY_UFUNC(not_equal, 2, kComparison, "a != b", "a != b", "a != b")
CLARRAY_UFUNC(less, 2, kComparison, "a < b", "a < b", "a < b")
CLARRAY_UFUNC(less_equal, 2, kComparison, "a <= b", "a <= b", "a <= b")
CLARRAY_UFUNC(greater, 2, kComparison, "a > b", "a > b", "a > b")
CLARRAY_UFUNC(greater_equal, 2, kComparison, "a >= b", "a >= b", "a >= b")

CLARRAY_UFUNC(isnan, 1, kPredicate, "0", "0", "isnan(a)")
CLARRAY_UFUNC(isinf, 1, kPredicate, "0", "0", "isinf(a)")
CLARRAY_UFUNC(isfinite, 1, kPredicate, "1", "1", "isfinite(a)")
CLARRAY_UFUNC(signbit, 1, kPredicate, "0", "a < 0", "signbit(a)")

CLARRAY_UFUNC(logical_and, 2, kLogical, "a & b", kRefuse, kRefuse)
CLARRAY_UFUNC(logical_or, 2, kLogical, "a | b", kRefuse, kRefuse)
CLARRAY_UFUNC(logical_xor, 2, kLogical, "a ^ b", kRefuse, kRefuse)
CLARRAY_UFUNC(logical_not, 1, kLogical, "!a", kRefuse, kRefuse)

CLARRAY_UFUNC(bitwise_and, 2, kSame, "a & b", "a & b", kRefuse)
CLARRAY_UFUNC(bitwise_or, 2, kSame, "a | b", "a | b", kRefuse)
CLARRAY_UFUNC(bitwise_xor, 2, kSame, "a ^ b", "a ^ b", kRefuse)
CLARRAY_UFUNC(invert, 1, kSame, "!a", "~a", kRefuse)
// OpenCL wraps a shift count at the type's width, where NumPy shifts everything out.
CLARRAY_UFUNC(left_shift, 2, kSame, kNext, "(U)b < 8 * sizeof(T) ? (U)a << b : 0", kRefuse)
CLARRAY_UFUNC(right_shift, 2, kSame, kNext, "(U)b < 8 * sizeof(T) ? a >> b : -(a < 0)", kRefuse)
// clang-format on
