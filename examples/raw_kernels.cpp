// Scales an array by a constant with a kernel in CUDA C, and multiplies two arrays with one in
// OpenCL C.
#include <clarray/clarray.h>

#include <cstdio>

int main() {
  const clarray::RawKernel scale(R"(
    __global__ void scale(const float* x, float factor, float* y, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] = factor * x[i];
    })",
                                 "scale");
  const clarray::RawKernel multiply(R"(
    __kernel void multiply(__global const float* a, __global const float* b, __global float* c,
                           int n) {
      const int i = get_global_id(0);
      if (i < n) c[i] = a[i] * b[i];
    })",
                                    "multiply");

  const clarray::Array x = clarray::arange(0, 1000, 1, clarray::Dtype::kFloat32);
  const clarray::Array scaled(x.shape(), x.dtype());
  const clarray::Array product(x.shape(), x.dtype());
  const int64_t threads = std::min<int64_t>(64, clarray::devices()[0].max_work_group_size);
  const int64_t blocks = (x.size() + threads - 1) / threads;

  scale({blocks}, {threads}, {x, 2.5, scaled, x.size()});
  multiply({blocks}, {threads}, {x, scaled, product, x.size()});
  std::printf("x[4] scaled: %g, multiplied: %g\n", clarray::to_vector<float>(scaled)[4],
              clarray::to_vector<float>(product)[4]);
}
