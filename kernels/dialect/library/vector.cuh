// One of CUDA's vector types, such as float4: NAME has COUNT fields of the type T.

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define MAKE JOIN(make_, NAME)

#if COUNT == 1
struct NAME { T x; };
inline NAME MAKE(T x) { return {x}; }
#elif COUNT == 2
struct alignas(2 * sizeof(T)) NAME { T x, y; };
inline NAME MAKE(T x, T y) { return {x, y}; }
#elif COUNT == 3
struct NAME { T x, y, z; };
inline NAME MAKE(T x, T y, T z) { return {x, y, z}; }
#else
struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) NAME { T x, y, z, w; };
inline NAME MAKE(T x, T y, T z, T w) { return {x, y, z, w}; }
#endif
