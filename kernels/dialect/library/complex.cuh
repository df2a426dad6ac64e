// CuPy's and Thrust's complex<T>. The functions of kernels/complex.cl do its harder arithmetic.

template <typename T> struct alignas(2 * sizeof(T)) complex {
  typedef T value_type;
  T real_, imag_;

  complex(const T& re = 0, const T& im = 0) : real_(re), imag_(im) {}
  template <typename U> complex(const complex<U>& z) : real_(z.real_), imag_(z.imag_) {}
  explicit operator bool() const { return real_ != 0 || imag_ != 0; }

  T real() const { return real_; }
  T imag() const { return imag_; }
  void real(T re) { real_ = re; }
  void imag(T im) { imag_ = im; }

  template <typename U> complex& operator+=(const U& z) { return *this = *this + z; }
  template <typename U> complex& operator-=(const U& z) { return *this = *this - z; }
  template <typename U> complex& operator*=(const U& z) { return *this = *this * z; }
  template <typename U> complex& operator/=(const U& z) { return *this = *this / z; }
};

#define FOR_T template <typename T>
#define FOR_T_AND_U template <typename T, typename U, typename C = complex<decltype(T() + U())>>
#define FOR_T_AND_REAL_U                                                     \
  template <typename T, typename U, typename = enable_if_t<is_arithmetic_v<U>>, \
            typename C = complex<decltype(T() + U())>>

// Of two complex numbers, of a complex and a real one, and of a real and a complex one.
#define BINARY(Result, name, both, left, right)                          \
  FOR_T_AND_U Result name(complex<T> a, complex<U> b) { return both; }   \
  FOR_T_AND_REAL_U Result name(complex<T> a, U b) { return left; }       \
  FOR_T_AND_REAL_U Result name(U a, complex<T> b) { return right; }
#define AS_COMPLEX(Result, name, value) BINARY(Result, name, value, value, value)

BINARY(C, operator+, C(a.real_ + b.real_, a.imag_ + b.imag_), C(a.real_ + b, a.imag_),
       C(a + b.real_, b.imag_))
BINARY(C, operator-, C(a.real_ - b.real_, a.imag_ - b.imag_), C(a.real_ - b, a.imag_),
       C(a - b.real_, -b.imag_))
BINARY(C, operator*, __clarray_complex_multiply(C(a), C(b)), C(a.real_ * b, a.imag_ * b),
       C(a * b.real_, a * b.imag_))
BINARY(C, operator/, __clarray_complex_divide(C(a), C(b)), C(a.real_ / b, a.imag_ / b),
       __clarray_complex_divide(C(a), C(b)))
AS_COMPLEX(C, pow, __clarray_complex_power(C(a), C(b)))
AS_COMPLEX(bool, operator==, __clarray_complex_equal(C(a), C(b)))
AS_COMPLEX(bool, operator!=, !__clarray_complex_equal(C(a), C(b)))
AS_COMPLEX(bool, operator<, __clarray_complex_less(C(a), C(b)))
AS_COMPLEX(bool, operator>, __clarray_complex_less(C(b), C(a)))
AS_COMPLEX(bool, operator<=, __clarray_complex_less_equal(C(a), C(b)))
AS_COMPLEX(bool, operator>=, __clarray_complex_less_equal(C(b), C(a)))

FOR_T complex<T> operator+(complex<T> z) { return z; }
FOR_T complex<T> operator-(complex<T> z) { return {-z.real_, -z.imag_}; }
FOR_T complex<T> conj(complex<T> z) { return {z.real_, -z.imag_}; }
FOR_T T real(complex<T> z) { return z.real_; }
FOR_T T imag(complex<T> z) { return z.imag_; }
FOR_T T abs(complex<T> z) { return hypot(z.real_, z.imag_); }
FOR_T T arg(complex<T> z) { return atan2(z.imag_, z.real_); }
FOR_T T norm(complex<T> z) { return z.real_ * z.real_ + z.imag_ * z.imag_; }
FOR_T complex<T> polar(T size, T angle = 0) { return {size * cos(angle), size * sin(angle)}; }
FOR_T bool isnan(complex<T> z) { return isnan(z.real_) || isnan(z.imag_); }
FOR_T bool isinf(complex<T> z) { return isinf(z.real_) || isinf(z.imag_); }
FOR_T bool isfinite(complex<T> z) { return isfinite(z.real_) && isfinite(z.imag_); }
FOR_T complex<T> min(complex<T> a, complex<T> b) { return __clarray_complex_minimum(a, b); }
FOR_T complex<T> max(complex<T> a, complex<T> b) { return __clarray_complex_maximum(a, b); }
FOR_T complex<T> rsqrt(complex<T> z) { return T(1) / sqrt(z); }
FOR_T complex<T> log10(complex<T> z) { return log(z) / T(M_LN10); }

#define UNARY(name) FOR_T complex<T> name(complex<T> z) { return __clarray_complex_##name(z); }
UNARY(expm1) UNARY(log1p)
UNARY(sqrt) UNARY(exp) UNARY(log) UNARY(sin) UNARY(cos) UNARY(tan) UNARY(sinh) UNARY(cosh)
UNARY(tanh) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(asinh) UNARY(acosh) UNARY(atanh)
