// Where a thread is, and the barriers that also count.

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  operator uint3() const { return {x, y, z}; }
};

#if IS_GRID
const uint3 threadIdx = {__clarray_thread(0), __clarray_thread(1), __clarray_thread(2)};
const uint3 blockIdx = {__clarray_block(0), __clarray_block(1), __clarray_block(2)};
const uint3 blockDim = {__clarray_threads(0), __clarray_threads(1), __clarray_threads(2)};
const uint3 gridDim = {__clarray_blocks(0), __clarray_blocks(1), __clarray_blocks(2)};
const int warpSize = 32;

// The counter is never reset, since the thread that would do it may have returned.
inline int __syncthreads_count(int holds) {
  __shared__ unsigned total;
  __syncthreads();
  const unsigned before = total;
  __syncthreads();
  if (holds) atomicAdd(&total, 1);
  __syncthreads();
  return total - before;
}
inline int __syncthreads_or(int holds) { return __syncthreads_count(holds) != 0; }
inline int __syncthreads_and(int holds) { return __syncthreads_count(!holds) == 0; }
#endif
