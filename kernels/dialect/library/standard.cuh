// The parts of <type_traits>, <limits>, <utility> and <algorithm> that kernels use.

template <bool, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { typedef T type; };
template <bool B, typename T = void> using enable_if_t = typename enable_if<B, T>::type;

template <bool, typename T, typename F> struct conditional { typedef F type; };
template <typename T, typename F> struct conditional<true, T, F> { typedef T type; };
template <bool B, typename T, typename F> using conditional_t = typename conditional<B, T, F>::type;

template <typename T> struct remove_const { typedef T type; };
template <typename T> struct remove_const<const T> { typedef T type; };
template <typename T> using remove_const_t = typename remove_const<T>::type;

template <typename T, typename U> struct is_same { static constexpr bool value = false; };
template <typename T> struct is_same<T, T> { static constexpr bool value = true; };
template <typename T, typename U> constexpr bool is_same_v = is_same<T, U>::value;

template <typename T> struct __limits {
  static constexpr bool is_specialized = false, is_integer = false, is_signed = false;
};

#define COMMON_LIMITS(T, integer, sign, bits, least, most, low)                              \
  static constexpr bool is_specialized = true, is_integer = integer, is_signed = sign;       \
  static constexpr bool has_infinity = !integer, has_quiet_NaN = !integer;                   \
  static constexpr int digits = bits;                                                        \
  static constexpr T min() { return least; }                                                 \
  static constexpr T max() { return most; }                                                  \
  static constexpr T lowest() { return low; }                                                \
  static constexpr T infinity() { return integer ? 0 : INFINITY; }                           \
  static constexpr T quiet_NaN() { return integer ? 0 : NAN; }

#define INTEGER_LIMITS(T, bits, least, most)                       \
  template <> struct __limits<T> {                                 \
    COMMON_LIMITS(T, true, least < 0, bits, least, most, least)    \
    static constexpr T epsilon() { return 0; }                     \
  };
#define FLOAT_LIMITS(T, bits, least, most, step)                   \
  template <> struct __limits<T> {                                 \
    COMMON_LIMITS(T, false, true, bits, least, most, -most)        \
    static constexpr T epsilon() { return step; }                  \
    static constexpr T denorm_min() { return least * step; }       \
  };

INTEGER_LIMITS(bool, 1, 0, 1)
INTEGER_LIMITS(int8_t, 7, INT8_MIN, INT8_MAX) INTEGER_LIMITS(uint8_t, 8, 0, UINT8_MAX)
INTEGER_LIMITS(int16_t, 15, INT16_MIN, INT16_MAX) INTEGER_LIMITS(uint16_t, 16, 0, UINT16_MAX)
INTEGER_LIMITS(int32_t, 31, INT32_MIN, INT32_MAX) INTEGER_LIMITS(uint32_t, 32, 0, UINT32_MAX)
INTEGER_LIMITS(int64_t, 63, INT64_MIN, INT64_MAX) INTEGER_LIMITS(uint64_t, 64, 0, UINT64_MAX)
FLOAT_LIMITS(half, 11, 0x1p-14, 65504, 0x1p-10)
FLOAT_LIMITS(float, 24, FLT_MIN, FLT_MAX, FLT_EPSILON)
FLOAT_LIMITS(double, 53, DBL_MIN, DBL_MAX, DBL_EPSILON)

template <typename T> using numeric_limits = __limits<remove_const_t<T>>;

#define TRAIT(name, holds)                                                       \
  template <typename T> struct name {                                            \
    typedef numeric_limits<T> Limits;                                            \
    static constexpr bool value = holds;                                         \
  };                                                                             \
  template <typename T> constexpr bool name##_v = name<T>::value;
TRAIT(is_arithmetic, Limits::is_specialized)
TRAIT(is_integral, Limits::is_integer)
TRAIT(is_floating_point, Limits::is_specialized && !Limits::is_integer && sizeof(T) > 2)
TRAIT(is_signed, Limits::is_signed)
TRAIT(is_unsigned, Limits::is_integer && !Limits::is_signed)

template <typename T> void swap(T& a, T& b) {
  T old = a;
  a = b;
  b = old;
}
template <typename T> T clamp(const T& value, const T& low, const T& high) {
  return value < low ? low : high < value ? high : value;
}
