// The kernels of test_raw_kernel_cuda.py.
#include <cuda_fp16.h>
#include <cuComplex.h>
#include <cupy/complex.cuh>
#include <stdint.h>

extern "C" __global__ void locate(uint3* out) {
  const dim3 size(gridDim.x * blockDim.x, gridDim.y * blockDim.y);
  uint3 at = threadIdx;
  at.x += blockIdx.x * blockDim.x;
  at.y += blockIdx.y * blockDim.y;
  at.z += blockIdx.z * blockDim.z;
  out[(at.z * size.y + at.y) * size.x + at.x] = at;
}

template <typename T, int N>
__device__ __forceinline__ T dot(const T (&a)[N][N], T b[][N], int row, int column) {
  T sum = 0;
#pragma unroll N
  for (int k = 0; k < N; ++k) sum += a[row][k] * b[k][column];
  return sum;
}

template <typename T, int N>
__global__ void __launch_bounds__(N * N)
product(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ c, int m, int n, int depth) {
  __shared__ T left[N][N], right[N][N];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * N + y, column = blockIdx.x * N + x;
  T sum = 0;
  for (int start = 0; start < depth; start += N) {
    left[y][x] = row < m && start + x < depth ? __ldg(&a[row * depth + start + x]) : 0;
    right[y][x] = column < n && start + y < depth ? b[(start + y) * n + column] : 0;
    __syncthreads();
    sum += dot(left, right, y, x);
    __syncthreads();
  }
  if (row >= m || column >= n) return;
  c[row * n + column] = sum;
}

extern "C" {

__global__ void transpose(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[8][8 + 1];
  int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  for (int j = 0; j < 8; j += blockDim.y)
    if (x < columns && y + j < rows) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * columns + x];
  __syncthreads();
  x = blockIdx.y * 8 + threadIdx.x, y = blockIdx.x * 8 + threadIdx.y;
  for (int j = 0; j < 8; j += blockDim.y)
    if (x < rows && y + j < columns) out[(y + j) * rows + x] = tile[threadIdx.x][threadIdx.y + j];
}

}

template <class T> struct SharedMemory {
  __device__ operator T*() {
    extern __shared__ int bytes[];
    return (T*)bytes;
  }
};

__device__ float block_sum(float* values, float own, int count) {
  values[threadIdx.x] = own;
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step >>= 1) {
    if (threadIdx.x < step && threadIdx.x + step < count) values[threadIdx.x] += values[threadIdx.x + step];
    __syncthreads();
  }
  return values[0];
}

__global__ void tree_sum(const float* x, float* sums, int n) {
  float* values = SharedMemory<float>();
  const int k = blockIdx.x * blockDim.x + threadIdx.x;
  const float sum = 0 + block_sum(values, k < n ? x[k] : 0, blockDim.x);
  if (threadIdx.x == blockDim.x - 1) sums[blockIdx.x] = sum;
}

__global__ void leaving_sum(const float* x, float* sums, int n) {
  extern __shared__ float values[];
  const int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= n) return;
  const float sum = block_sum(values, x[k], n - blockIdx.x * blockDim.x);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

// It counts on the threads of a warp moving in step.
__device__ void add_in_warp(volatile float* values, int t) {
  for (int step = warpSize; step > 0; step /= 2) values[t] += values[t + step];
}

__global__ void warp_sum(const float* x, float* sums, int n) {
  __shared__ float values[64];
  const int t = threadIdx.x, k = blockIdx.x * 64 + t;
  values[t] = k < n ? x[k] : 0;
  __syncthreads();
  if (t < 32) add_in_warp(values, t);
  if (t == 0) sums[blockIdx.x] = values[0];
}

__global__ void part_ways(int* x, int* counts) {
  __shared__ int values[16];
  const int t = threadIdx.x;
  values[t] = x[t];
  if (t >= 13) return;
  for (int turn = 0;; ++turn) {
    if (turn > t % 5 + 1) break;
    if ((t + turn) % 3 == 0) continue;
    __syncthreads();
    const int pair[] = {values[t], values[(t + 1) % 16]};
    __syncthreads();
    values[t] = pair[0] + pair[1];
  }
  x[t] = values[t];
  int turns = 0;
  do {
    if (++turns < 2) continue;
  } while (__syncthreads_or(turns < t / 3));
  const int even = __syncthreads_count(t % 2 == 0);
  counts[t] = turns * 1000 + even * 100 + __syncthreads_and(t < 13) * 10 + __syncthreads_and(t < 12);
}

__global__ void scan(int* x) {
  extern __shared__ __align__(16) unsigned char memory[];
  int *from, *to = nullptr;
  from = reinterpret_cast<int*>(memory);
  to = from + blockDim.x;
  const int t = threadIdx.x;
  from[t] = x[t];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    to[t] = from[t] + (t >= step ? from[t - step] : 0);
    std::swap(from, to);
  }
  x[t] = from[t];
}

__device__ float atomicMax(float* target, float value) {
  int* word = (int*)target;
  int old = 0, assumed;
  do {
    assumed = old;
    old = atomicCAS(word, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
  } while (old != assumed);
  return __int_as_float(old);
}

__global__ void histogram(const uint8_t* x, unsigned* bins, float* figures, unsigned* ticket, size_t n) {
  __shared__ unsigned own[8];
  __shared__ float total;
  if (threadIdx.x < 8) own[threadIdx.x] = 0;
  if (threadIdx.x == 8) total = 0;
  __syncthreads();
  for (size_t k = blockIdx.x * blockDim.x + threadIdx.x; k < n; k += gridDim.x * blockDim.x) {
    atomicAdd(own + x[k], 1);
    atomicAdd(&total, x[k]);
    atomicMax(&figures[1], x[k]);
  }
  __threadfence();
  atomicInc(ticket, 6);
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
  if (threadIdx.x == 0) atomicAdd(figures, total);
}

__global__ void add_doubles(double* sum) { atomicAdd(sum, 1 + 0x1p-40); }

__global__ void reinterpret(const float* x, void* y, unsigned* bits) {
  const int k = blockIdx.x;
  float values[4];
  *reinterpret_cast<float4*>(values) = reinterpret_cast<const float4*>(x + 4)[k];
  for (float& value : values) value *= 2;
  float* out = static_cast<float*>(y);
  reinterpret_cast<float4&>(out[4 * k]) = make_float4(values[3], values[2], values[1], values[0]);
  unsigned word;
  memcpy(&word, &x[k], sizeof(word));
  bits[k] = word + ((const unsigned char*)x)[4 * k + 3];
}

__global__ void halves(const __half* x, half* y, half gain) {
  const half2 pair = ((const half2*)x)[blockIdx.x];
  ((half2*)y)[blockIdx.x] = __hmul2(pair, __half2half2(gain)) + __halves2half2(pair.y, pair.x);
}

struct Particle {
  char tag;
  float at[3];
  half mass;

  __device__ void move(const float* by) {
    for (int axis = 0; axis < 3; ++axis) at[axis] += by[axis] * mass;
  }
};

__global__ void push(Particle* particles, Particle push) {
  Particle* own = particles + blockIdx.x;
  own->move(push.at);
  Particle copy = *own;
  copy.mass += push.mass;
  *own = copy;
  particles[blockIdx.x].tag *= push.tag;
}

__global__ void rotate(const complex<float>* z, complex<float>* w, cuComplex* v, complex<float> by) {
  const int k = blockIdx.x;
  w[k] = exp(z[k] / 8);
  w[k] *= by;
  w[k].real(w[k].real() + abs(z[k]));
  const cuComplex same = make_cuComplex(z[k].real(), z[k].imag());
  v[k] = cuCmulf(same, cuConjf(same));
}

namespace tables {
__constant__ float weights[3] = {0.5f, 2};
}
__device__ int calls = 10;
__constant__ const int kPrimes[] = {2, 3, 5};

__global__ void weigh(float* x) {
  x[blockIdx.x] = x[blockIdx.x] * tables::weights[blockIdx.x] + kPrimes[blockIdx.x];
  atomicAdd(&calls, 1);
}

__device__ float spare[6];

__global__ void stray(float* y, float* null, int access, long long k) {
  __shared__ float fixed[6];
  extern __shared__ float dynamic[];
  float own[6] = {};
  switch (access) {
    case 0: y[k] = 7; break;
    case 1: y[0] += y[k]; break;
    case 2: atomicAdd(y + k, 7); break;
    case 3: fixed[k] = 7; break;
    case 4: dynamic[k] = 7; break;
    case 5: own[k] = 7; break;
    case 6: ((float2*)&y[k])->y = 7; break;
    case 7: if (!null) *null = 7; break;
    case 8: ((float (*)[3])y)[0][k] = 7; break;
    case 9: spare[k] = 7;
  }
}

// It cannot be translated, and that is no reason to refuse the others.
__global__ void shuffle(float* x) { *x = __shfl_down_sync(~0u, *x, 1); }
