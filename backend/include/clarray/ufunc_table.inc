// Every elementwise op. A row gives its C++ function, its Python ufunc and its kernel.
//
// CLARRAY_UFUNC(name, docstring, arity, rule, bool code, integer code, float code
//               [, helper file [, complex code [, neutral element]]])
//
// The rule (ufunc.h) picks one dtype, to which the operands `a`, `b` and `c` are cast. The code for
// that kind of dtype is an OpenCL C expression, in which T and U are as in backend/ops/builtin.h,
// and MATH(PI) is a constant. If there is a second result, the code assigns it to `*z`.
// A kind's code may be kNext, which moves on to a dtype of the next kind, or kRefuse, which makes
// it a TypeError. The helper file is under kernels/elementwise/, or is "". Complex code may call
// the functions of kernels/complex.cl and complex_math.cl, and a row with none refuses such arrays.
// A neutral element says that the op is associative and commutative, so it reduces in parallel.

// clang-format off
CLARRAY_UFUNC(add, "The sum x1 + x2.",
              2, kSame, "a | b", "(U)a + (U)b", "a + b", "", "a + b", Neutral::kZero)
CLARRAY_UFUNC(subtract, "The difference x1 - x2.",
              2, kSame, kRefuse, "(U)a - (U)b", "a - b", "", "a - b")
CLARRAY_UFUNC(multiply, "The product x1 * x2.",
              2, kSame, "a & b", "(U)a * (U)b", "a * b", "", "COMPLEX(multiply)(a, b)", Neutral::kOne)
CLARRAY_UFUNC(divide, "The quotient x1 / x2, which is a float even for integers.",
              2, kDivision, kNext, kNext, "a / b", "", "COMPLEX(divide)(a, b)")
CLARRAY_UFUNC(floor_divide, "x1 / x2, rounded down.",
              2, kSame, kNext, "LOCAL(quotient)(a, b)", "LOCAL(quotient)(a, b)", "floor_divide.cl")
CLARRAY_UFUNC(remainder, "What floor_divide leaves, with the sign of x2.",
              2, kSame, kNext, "LOCAL(modulo)(a, b)", "LOCAL(modulo)(a, b)", "floor_divide.cl")
CLARRAY_UFUNC(fmod, "The remainder of x1 / x2 with the sign of x1, as in C.",
              2, kSame, kNext, "LOCAL(rest)(a, b)", "fmod(a, b)", "floor_divide.cl")
CLARRAY_UFUNC(divmod, "The results of floor_divide and of remainder.",
              2, kPair, kNext, "(*z = LOCAL(modulo)(a, b), LOCAL(quotient)(a, b))", "(*z = LOCAL(modulo)(a, b), LOCAL(quotient)(a, b))", "floor_divide.cl")
CLARRAY_UFUNC(power, "x1 raised to x2. An integer's exponent cannot be negative.",
              2, kSame, kNext, "LOCAL(power)(a, b, site)", "b == 2 ? a * a : pow(a, b)", "power.cl", "COMPLEX(power)(a, b)")
CLARRAY_UFUNC(float_power, "x1 raised to x2, in the widest float.",
              2, kWide, kNext, kNext, "b == 2 ? a * a : pow(a, b)", "", "COMPLEX(power)(a, b)")
CLARRAY_UFUNC(negative, "-x.",
              1, kSame, kRefuse, "0 - (U)a", "-a", "", "-a")
CLARRAY_UFUNC(positive, "A copy of x.",
              1, kSame, "a", "a", "a", "", "a")
CLARRAY_UFUNC(conjugate, "The complex conjugate.",
              1, kSame, kNext, "a", "a", "", "(T)(a.x, -a.y)")
CLARRAY_UFUNC(absolute, "The distance from zero.",
              1, kMagnitude, "a", "a < 0 ? 0 - (U)a : (U)a", "fabs(a)", "", "hypot(a.x, a.y)")
CLARRAY_UFUNC(fabs, "The absolute value of a real number, as a float.",
              1, kSame, kNext, kNext, "fabs(a)")
CLARRAY_UFUNC(sign, "x / |x|, or zero for zero.",
              1, kSame, kRefuse, "(a > 0) - (a < 0)", "isnan(a) ? a : (T)((a > 0) - (a < 0))", "", "COMPLEX(sign)(a)")
CLARRAY_UFUNC(copysign, "The size of x1 with the sign of x2.",
              2, kSame, kNext, kNext, "copysign(a, b)")
CLARRAY_UFUNC(square, "x * x.",
              1, kSame, kNext, "(U)a * (U)a", "a * a", "", "COMPLEX(multiply)(a, a)")
CLARRAY_UFUNC(reciprocal, "1 / x, truncated for integers.",
              1, kSame, kNext, "a == 1 || (IS_SIGNED && a == (T)-1) ? a : 0", "1 / a", "", "COMPLEX(divide)((T)(1, 0), a)")
CLARRAY_UFUNC(heaviside, "0 where x1 is negative, x2 where it is zero, and 1 where it is positive.",
              2, kSame, kNext, kNext, "isnan(a) ? a : a == 0 ? b : (T)(a > 0)")
CLARRAY_UFUNC(gcd, "The greatest common divisor of |x1| and |x2|.",
              2, kSame, kRefuse, "LOCAL(gcd)(a, b)", kRefuse, "divisors.cl", "", Neutral::kZero)
CLARRAY_UFUNC(lcm, "The least common multiple of |x1| and |x2|.",
              2, kSame, kRefuse, "LOCAL(lcm)(a, b)", kRefuse, "divisors.cl")

CLARRAY_UFUNC(maximum, "The greater operand, or NaN if either is.",
              2, kSame, "a | b", "max(a, b)", "a > b || isnan(a) ? a : b", "", "COMPLEX(maximum)(a, b)", Neutral::kLowest)
CLARRAY_UFUNC(minimum, "The lesser operand, or NaN if either is.",
              2, kSame, "a & b", "min(a, b)", "a < b || isnan(a) ? a : b", "", "COMPLEX(minimum)(a, b)", Neutral::kHighest)
CLARRAY_UFUNC(fmax, "The greater operand, passing over a NaN.",
              2, kSame, "a | b", "max(a, b)", "fmax(a, b)", "", "COMPLEX(isnan)(b) | COMPLEX(less_equal)(b, a) ? a : b", Neutral::kNanOrLowest)
CLARRAY_UFUNC(fmin, "The lesser operand, passing over a NaN.",
              2, kSame, "a & b", "min(a, b)", "fmin(a, b)", "", "COMPLEX(isnan)(b) | COMPLEX(less_equal)(a, b) ? a : b", Neutral::kNanOrHighest)
CLARRAY_UFUNC(clip_between, "x1, raised to x2 and then lowered to x3.",
              3, kSame, "(a | b) & c", "min(max(a, b), c)", "isnan(a) ? a : isnan(b) ? b : fmax(a, b) < c ? fmax(a, b) : c", "", "COMPLEX(minimum)(COMPLEX(maximum)(a, b), c)")

CLARRAY_UFUNC(floor, "x rounded down.",
              1, kSame, "a", "a", "floor(a)")
CLARRAY_UFUNC(ceil, "x rounded up.",
              1, kSame, "a", "a", "ceil(a)")
CLARRAY_UFUNC(trunc, "x rounded toward zero.",
              1, kSame, "a", "a", "trunc(a)")
CLARRAY_UFUNC(rint, "The nearest whole number. Halves go to the even one.",
              1, kSame, kNext, kNext, "rint(a)", "", "(T)(rint(a.x), rint(a.y))")
CLARRAY_UFUNC(modf, "The fractional and the whole parts, both with the sign of x.",
              1, kPair, kNext, kNext, "(*z = trunc(a), copysign(isinf(a) ? 0 : a - *z, a))")
CLARRAY_UFUNC(frexp, "m and e such that x = m * 2**e, where 0.5 <= |m| < 1.",
              1, kSplit, kNext, kNext, "isfinite(a) && a != 0 ? frexp(a, z) : (*z = 0, a)")
CLARRAY_UFUNC(ldexp, "x1 * 2**x2, for an integer x2.",
              2, kScaling, kNext, kNext, "ldexp(a, (int)clamp(b, -4096L, 4096L))")
CLARRAY_UFUNC(nextafter, "The float next to x1 in the direction of x2.",
              2, kSame, kNext, kNext, "LOCAL(next)(a, b)", "neighbours.cl")
CLARRAY_UFUNC(spacing, "The step from x to the next float away from zero.",
              1, kSame, kNext, kNext, "LOCAL(spacing)(a)", "neighbours.cl")

CLARRAY_UFUNC(sqrt, "The square root.",
              1, kSame, kNext, kNext, "sqrt(a)", "", "COMPLEX(sqrt)(a)")
CLARRAY_UFUNC(rsqrt, "1 / sqrt(x).",
              1, kSame, kNext, kNext, "rsqrt(a)")
CLARRAY_UFUNC(cbrt, "The real cube root.",
              1, kSame, kNext, kNext, "cbrt(a)")
CLARRAY_UFUNC(hypot, "sqrt(x1**2 + x2**2), with no overflow on the way.",
              2, kSame, kNext, kNext, "hypot(a, b)", "", "", Neutral::kZero)
CLARRAY_UFUNC(exp, "e**x.",
              1, kSame, kNext, kNext, "exp(a)", "", "COMPLEX(exp)(a)")
CLARRAY_UFUNC(exp2, "2**x.",
              1, kSame, kNext, kNext, "exp2(a)", "", "COMPLEX(exp)(a * MATH(LN2))")
CLARRAY_UFUNC(expm1, "e**x - 1, accurate near zero.",
              1, kSame, kNext, kNext, "expm1(a)", "", "COMPLEX(expm1)(a)")
CLARRAY_UFUNC(log, "The natural logarithm.",
              1, kSame, kNext, kNext, "log(a)", "", "COMPLEX(log)(a)")
CLARRAY_UFUNC(log2, "The logarithm to base 2.",
              1, kSame, kNext, kNext, "log2(a)", "", "COMPLEX(log)(a) * MATH(LOG2E)")
CLARRAY_UFUNC(log10, "The logarithm to base 10.",
              1, kSame, kNext, kNext, "log10(a)", "", "COMPLEX(log)(a) * MATH(LOG10E)")
CLARRAY_UFUNC(log1p, "log(1 + x), accurate near zero.",
              1, kSame, kNext, kNext, "log1p(a)", "", "COMPLEX(log1p)(a)")
CLARRAY_UFUNC(logaddexp, "log(e**x1 + e**x2), with no overflow on the way.",
              2, kSame, kNext, kNext, "fmax(a, b) + log1p(exp(a == b ? (T)0 : -fabs(a - b)))", "", "", Neutral::kMinusInfinity)
CLARRAY_UFUNC(logaddexp2, "log2(2**x1 + 2**x2), with no overflow on the way.",
              2, kSame, kNext, kNext, "fmax(a, b) + (a == b ? 1 : log1p(exp2(-fabs(a - b))) * MATH(LOG2E))", "", "", Neutral::kMinusInfinity)
CLARRAY_UFUNC(erf, "The error function.",
              1, kSame, kNext, kNext, "erf(a)")
CLARRAY_UFUNC(erfc, "1 - erf(x), accurate for large x.",
              1, kSame, kNext, kNext, "erfc(a)")
CLARRAY_UFUNC(i0, "The modified Bessel function of the first kind and order zero.",
              1, kDivision, kNext, kNext, "LOCAL(i0)(fabs(a))", "bessel.cl")

CLARRAY_UFUNC(sin, "The sine of radians.",
              1, kSame, kNext, kNext, "sin(a)", "", "COMPLEX(sin)(a)")
CLARRAY_UFUNC(cos, "The cosine of radians.",
              1, kSame, kNext, kNext, "cos(a)", "", "COMPLEX(cos)(a)")
CLARRAY_UFUNC(tan, "The tangent of radians.",
              1, kSame, kNext, kNext, "tan(a)", "", "COMPLEX(tan)(a)")
CLARRAY_UFUNC(sinc, "sin(pi x) / (pi x), which is 1 at zero.",
              1, kDivision, kNext, kNext, "fabs(a) < 0x1p-30f ? 1 : sinpi(a) / (MATH(PI) * a)", "", "COMPLEX(extent)(a) < 0x1p-60f ? (T)(1, 0) : COMPLEX(divide)(COMPLEX(sin)(MATH(PI) * a), MATH(PI) * a)")
CLARRAY_UFUNC(arcsin, "The inverse sine, in radians.",
              1, kSame, kNext, kNext, "asin(a)", "", "COMPLEX(asin)(a)")
CLARRAY_UFUNC(arccos, "The inverse cosine, in radians.",
              1, kSame, kNext, kNext, "acos(a)", "", "COMPLEX(acos)(a)")
CLARRAY_UFUNC(arctan, "The inverse tangent, in radians.",
              1, kSame, kNext, kNext, "atan(a)", "", "COMPLEX(atan)(a)")
CLARRAY_UFUNC(arctan2, "The angle of the point (x2, x1), from -pi to pi.",
              2, kSame, kNext, kNext, "atan2(a, b)")
CLARRAY_UFUNC(sinh, "The hyperbolic sine.",
              1, kSame, kNext, kNext, "sinh(a)", "", "COMPLEX(sinh)(a)")
CLARRAY_UFUNC(cosh, "The hyperbolic cosine.",
              1, kSame, kNext, kNext, "cosh(a)", "", "COMPLEX(cosh)(a)")
CLARRAY_UFUNC(tanh, "The hyperbolic tangent.",
              1, kSame, kNext, kNext, "tanh(a)", "", "COMPLEX(tanh)(a)")
CLARRAY_UFUNC(arcsinh, "The inverse of sinh.",
              1, kSame, kNext, kNext, "asinh(a)", "", "COMPLEX(asinh)(a)")
CLARRAY_UFUNC(arccosh, "The inverse of cosh.",
              1, kSame, kNext, kNext, "acosh(a)", "", "COMPLEX(acosh)(a)")
CLARRAY_UFUNC(arctanh, "The inverse of tanh.",
              1, kSame, kNext, kNext, "atanh(a)", "", "COMPLEX(atanh)(a)")
CLARRAY_UFUNC(degrees, "Radians as degrees.",
              1, kSame, kNext, kNext, "degrees(a)")
CLARRAY_UFUNC(radians, "Degrees as radians.",
              1, kSame, kNext, kNext, "radians(a)")

CLARRAY_UFUNC(equal, "x1 == x2.",
              2, kComparison, "a == b", "a == b", "a == b", "", "COMPLEX(equal)(a, b)")
CLARRAY_UFUNC(not_equal, "x1 != x2.",
              2, kComparison, "a != b", "a != b", "a != b", "", "!COMPLEX(equal)(a, b)")
CLARRAY_UFUNC(less, "x1 < x2.",
              2, kComparison, "a < b", "a < b", "a < b", "", "COMPLEX(less)(a, b)")
CLARRAY_UFUNC(less_equal, "x1 <= x2.",
              2, kComparison, "a <= b", "a <= b", "a <= b", "", "COMPLEX(less_equal)(a, b)")
CLARRAY_UFUNC(greater, "x1 > x2.",
              2, kComparison, "a > b", "a > b", "a > b", "", "COMPLEX(less)(b, a)")
CLARRAY_UFUNC(greater_equal, "x1 >= x2.",
              2, kComparison, "a >= b", "a >= b", "a >= b", "", "COMPLEX(less_equal)(b, a)")

CLARRAY_UFUNC(isnan, "Whether x, or either of its parts, is NaN.",
              1, kPredicate, "0", "0", "isnan(a)", "", "COMPLEX(isnan)(a)")
CLARRAY_UFUNC(isinf, "Whether x, or either of its parts, is infinite.",
              1, kPredicate, "0", "0", "isinf(a)", "", "isinf(a.x) | isinf(a.y)")
CLARRAY_UFUNC(isposinf, "Whether x is plus infinity.",
              1, kPredicate, "0", "0", "a == INFINITY")
CLARRAY_UFUNC(isneginf, "Whether x is minus infinity.",
              1, kPredicate, "0", "0", "a == -INFINITY")
CLARRAY_UFUNC(isfinite, "Whether x is neither infinite nor NaN.",
              1, kPredicate, "1", "1", "isfinite(a)", "", "isfinite(a.x) & isfinite(a.y)")
CLARRAY_UFUNC(signbit, "Whether x has a minus sign, as -0.0 does.",
              1, kPredicate, "0", "a < 0", "signbit(a)")

CLARRAY_UFUNC(logical_and, "Whether neither operand is zero.",
              2, kLogical, "a & b", kRefuse, kRefuse, "", "", Neutral::kOne)
CLARRAY_UFUNC(logical_or, "Whether either operand is not zero.",
              2, kLogical, "a | b", kRefuse, kRefuse, "", "", Neutral::kZero)
CLARRAY_UFUNC(logical_xor, "Whether just one operand is zero.",
              2, kLogical, "a ^ b", kRefuse, kRefuse, "", "", Neutral::kZero)
CLARRAY_UFUNC(logical_not, "Whether x is zero.",
              1, kLogical, "!a", kRefuse, kRefuse)

CLARRAY_UFUNC(bitwise_and, "x1 & x2.",
              2, kSame, "a & b", "a & b", kRefuse, "", "", Neutral::kAllBits)
CLARRAY_UFUNC(bitwise_or, "x1 | x2.",
              2, kSame, "a | b", "a | b", kRefuse, "", "", Neutral::kZero)
CLARRAY_UFUNC(bitwise_xor, "x1 ^ x2.",
              2, kSame, "a ^ b", "a ^ b", kRefuse, "", "", Neutral::kZero)
CLARRAY_UFUNC(invert, "~x.",
              1, kSame, "!a", "~a", kRefuse)
CLARRAY_UFUNC(bitwise_count, "The number of ones among the bits of |x|.",
              1, kCount, kNext, "popcount(a < 0 ? 0 - (U)a : (U)a)", kRefuse)
// OpenCL wraps a shift count at the type's width, where NumPy shifts everything out.
CLARRAY_UFUNC(left_shift, "x1 << x2.",
              2, kSame, kNext, "(U)b < 8 * sizeof(T) ? (U)a << b : 0", kRefuse)
CLARRAY_UFUNC(right_shift, "x1 >> x2, which keeps the sign.",
              2, kSame, kNext, "(U)b < 8 * sizeof(T) ? a >> b : -(a < 0)", kRefuse)

// SciPy's special functions. Helper files are set apart by spaces. One with no suffix is a special
// function of kernels/dialect/, and brings those that it calls.
CLARRAY_UFUNC(gamma, "The gamma function.",
              1, kSpecial, kNext, kNext, "LOCAL(gamma)(a)", "gamma.cl")
CLARRAY_UFUNC(gammaln, "log |gamma(x)|.",
              1, kSpecial, kNext, kNext, "LOCAL(gammaln)(a)", "gamma.cl")
CLARRAY_UFUNC(digamma, "The derivative of gammaln.",
              1, kSpecial, kNext, kNext, "LOCAL(digamma)(a)", "zeta.cl")
CLARRAY_UFUNC(polygamma, "The derivative of digamma of order x1, at x2.",
              2, kSpecial, kNext, kNext, "LOCAL(polygamma)(a, b)", "zeta.cl")
CLARRAY_UFUNC(zeta, "Hurwitz's zeta function: the sum of (k + x2)**-x1 from k = 0.",
              2, kSpecial, kNext, kNext, "LOCAL(scaled_zeta)(a, b, 1)", "zeta.cl")
CLARRAY_UFUNC(erfcx, "e**(x**2) * erfc(x).",
              1, kSpecial, kNext, kNext, "LOCAL(user_erfcx)(a)", "erfcx")
CLARRAY_UFUNC(erfcinv, "The inverse of erfc.",
              1, kSpecial, kNext, kNext, "LOCAL(user_erfcinv)(a)", "erfcinv")
CLARRAY_UFUNC(erfinv, "The inverse of erf.",
              1, kSpecial, kNext, kNext, "LOCAL(user_erfinv)(a)", "erfinv")
CLARRAY_UFUNC(ndtr, "The standard normal distribution function.",
              1, kSpecial, kNext, kNext, "LOCAL(user_normcdf)(a)", "normcdf")
CLARRAY_UFUNC(ndtri, "The inverse of ndtr.",
              1, kSpecial, kNext, kNext, "LOCAL(user_normcdfinv)(a)", "normcdfinv")
CLARRAY_UFUNC(log_ndtr, "log(ndtr(x)), accurate in both tails.",
              1, kSpecial, kNext, kNext, "LOCAL(log_ndtr)(a)", "normcdf log_ndtr.cl")
CLARRAY_UFUNC(expit, "The logistic function, 1 / (1 + e**-x).",
              1, kSpecial, kNext, kNext, "1 / (1 + exp(-a))")
CLARRAY_UFUNC(logit, "The inverse of expit.",
              1, kSpecial, kNext, kNext, "a < 0.25f ? log(a / (1 - a)) : log1p((2 * a - 1) / (1 - a))")
// clang-format on
