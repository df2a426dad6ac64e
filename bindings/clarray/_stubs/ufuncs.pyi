"""Written by `make describe`."""

from clarray._core import ufunc

abs: ufunc
"The distance from zero."
absolute: ufunc
"The distance from zero."
acos: ufunc
"The inverse cosine, in radians."
acosh: ufunc
"The inverse of cosh."
add: ufunc
"The sum x1 + x2."
arccos: ufunc
"The inverse cosine, in radians."
arccosh: ufunc
"The inverse of cosh."
arcsin: ufunc
"The inverse sine, in radians."
arcsinh: ufunc
"The inverse of sinh."
arctan: ufunc
"The inverse tangent, in radians."
arctan2: ufunc
"The angle of the point (x2, x1), from -pi to pi."
arctanh: ufunc
"The inverse of tanh."
asin: ufunc
"The inverse sine, in radians."
asinh: ufunc
"The inverse of sinh."
atan: ufunc
"The inverse tangent, in radians."
atan2: ufunc
"The angle of the point (x2, x1), from -pi to pi."
atanh: ufunc
"The inverse of tanh."
bitwise_and: ufunc
"x1 & x2."
bitwise_count: ufunc
"The number of ones among the bits of |x|."
bitwise_invert: ufunc
"~x."
bitwise_left_shift: ufunc
"x1 << x2."
bitwise_not: ufunc
"~x."
bitwise_or: ufunc
"x1 | x2."
bitwise_right_shift: ufunc
"x1 >> x2, which keeps the sign."
bitwise_xor: ufunc
"x1 ^ x2."
cbrt: ufunc
"The real cube root."
ceil: ufunc
"x rounded up."
conj: ufunc
"The complex conjugate."
conjugate: ufunc
"The complex conjugate."
copysign: ufunc
"The size of x1 with the sign of x2."
cos: ufunc
"The cosine of radians."
cosh: ufunc
"The hyperbolic cosine."
deg2rad: ufunc
"Degrees as radians."
degrees: ufunc
"Radians as degrees."
divide: ufunc
"The quotient x1 / x2, which is a float even for integers."
divmod: ufunc
"The results of floor_divide and of remainder."
equal: ufunc
"x1 == x2."
exp: ufunc
"e**x."
exp2: ufunc
"2**x."
expm1: ufunc
"e**x - 1, accurate near zero."
fabs: ufunc
"The absolute value of a real number, as a float."
fix: ufunc
"x rounded toward zero."
float_power: ufunc
"x1 raised to x2, in the widest float."
floor: ufunc
"x rounded down."
floor_divide: ufunc
"x1 / x2, rounded down."
fmax: ufunc
"The greater operand, passing over a NaN."
fmin: ufunc
"The lesser operand, passing over a NaN."
fmod: ufunc
"The remainder of x1 / x2 with the sign of x1, as in C."
frexp: ufunc
"m and e such that x = m * 2**e, where 0.5 <= |m| < 1."
gcd: ufunc
"The greatest common divisor of |x1| and |x2|."
greater: ufunc
"x1 > x2."
greater_equal: ufunc
"x1 >= x2."
heaviside: ufunc
"0 where x1 is negative, x2 where it is zero, and 1 where it is positive."
hypot: ufunc
"sqrt(x1**2 + x2**2), with no overflow on the way."
i0: ufunc
"The modified Bessel function of the first kind and order zero."
invert: ufunc
"~x."
isfinite: ufunc
"Whether x is neither infinite nor NaN."
isinf: ufunc
"Whether x, or either of its parts, is infinite."
isnan: ufunc
"Whether x, or either of its parts, is NaN."
isneginf: ufunc
"Whether x is minus infinity."
isposinf: ufunc
"Whether x is plus infinity."
lcm: ufunc
"The least common multiple of |x1| and |x2|."
ldexp: ufunc
"x1 * 2**x2, for an integer x2."
left_shift: ufunc
"x1 << x2."
less: ufunc
"x1 < x2."
less_equal: ufunc
"x1 <= x2."
log: ufunc
"The natural logarithm."
log10: ufunc
"The logarithm to base 10."
log1p: ufunc
"log(1 + x), accurate near zero."
log2: ufunc
"The logarithm to base 2."
logaddexp: ufunc
"log(e**x1 + e**x2), with no overflow on the way."
logaddexp2: ufunc
"log2(2**x1 + 2**x2), with no overflow on the way."
logical_and: ufunc
"Whether neither operand is zero."
logical_not: ufunc
"Whether x is zero."
logical_or: ufunc
"Whether either operand is not zero."
logical_xor: ufunc
"Whether just one operand is zero."
maximum: ufunc
"The greater operand, or NaN if either is."
minimum: ufunc
"The lesser operand, or NaN if either is."
mod: ufunc
"What floor_divide leaves, with the sign of x2."
modf: ufunc
"The fractional and the whole parts, both with the sign of x."
multiply: ufunc
"The product x1 * x2."
negative: ufunc
"-x."
nextafter: ufunc
"The float next to x1 in the direction of x2."
not_equal: ufunc
"x1 != x2."
positive: ufunc
"A copy of x."
pow: ufunc
"x1 raised to x2. An integer's exponent cannot be negative."
power: ufunc
"x1 raised to x2. An integer's exponent cannot be negative."
rad2deg: ufunc
"Radians as degrees."
radians: ufunc
"Degrees as radians."
reciprocal: ufunc
"1 / x, truncated for integers."
remainder: ufunc
"What floor_divide leaves, with the sign of x2."
right_shift: ufunc
"x1 >> x2, which keeps the sign."
rint: ufunc
"The nearest whole number. Halves go to the even one."
sign: ufunc
"x / |x|, or zero for zero."
signbit: ufunc
"Whether x has a minus sign, as -0.0 does."
sin: ufunc
"The sine of radians."
sinc: ufunc
"sin(pi x) / (pi x), which is 1 at zero."
sinh: ufunc
"The hyperbolic sine."
spacing: ufunc
"The step from x to the next float away from zero."
sqrt: ufunc
"The square root."
square: ufunc
"x * x."
subtract: ufunc
"The difference x1 - x2."
tan: ufunc
"The tangent of radians."
tanh: ufunc
"The hyperbolic tangent."
true_divide: ufunc
"The quotient x1 / x2, which is a float even for integers."
trunc: ufunc
"x rounded toward zero."
