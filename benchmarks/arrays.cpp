// Times elementwise ops, reductions, matrix products and convolutions in float32 from C++, beside
// the driver's own copy and beside CLBlast called directly.
#include <benchmark/benchmark.h>
#include <clarray/clarray.h>
#include <clblast.h>

#include "runtime/allocation.h"
#include "runtime/status.h"

namespace clarray {
namespace {

// Launches `op` once for each iteration, while its result is held. The time includes the device's
// finishing the last.
template <typename Op>
void run(benchmark::State& state, Op op) {
  const auto launch = [&] {
    const Array result = op();
    flush();
  };
  for (int n = 0; n < 4; ++n) launch();  // a fused kernel is compiled when its group recurs
  synchronize();
  while (state.KeepRunningBatch(state.max_iterations)) {
    for (benchmark::IterationCount n = 0; n < state.max_iterations; ++n) launch();
    synchronize();
  }
}

Array random(const Dims& shape) { return RandomState(0).random(shape, Dtype::kFloat32); }

cl_command_queue raw_queue() {
  return reinterpret_cast<cl_command_queue>(Stream::current().handle());
}

// `passes` counts the arrays that `op` reads or writes.
template <typename Op>
void streaming(benchmark::State& state, int passes, Op op) {
  if (static_cast<uint64_t>(state.range(0)) * 32 > devices()[0].memory) {
    return state.SkipWithError("too large for this device");
  }
  const Array a = random({state.range(0)});
  const Array b = random({state.range(0)});
  flush();  // which gives the arrays their buffers
  run(state, [&] { return op(a, b); });
  state.SetBytesProcessed(static_cast<int64_t>(state.iterations()) * passes * a.nbytes());
}

void count_multiply_adds(benchmark::State& state, int64_t count) {
  state.counters["flops"] = {static_cast<double>(2 * count),
                             benchmark::Counter::kIsIterationInvariantRate};
}

template <typename Op>
void product(benchmark::State& state, Op op) {
  const int64_t m = state.range(0), n = state.range(1), k = state.range(2);
  if (devices()[0].type == DeviceType::kCpu && m * n * k > int64_t{1} << 32) {
    return state.SkipWithError("too slow on a CPU");
  }
  const Array a = random({m, k});
  const Array b = random({k, n});
  const Array c = full({m, n}, 0, Dtype::kFloat32);
  flush();  // which gives the arrays their buffers
  run(state, [&] { return op(a, b, c); });
  count_multiply_adds(state, m * n * k);
}

// `op` takes a stack of matrices that are far from singular.
template <typename Op>
void factorisation(benchmark::State& state, Op op) {
  const int64_t n = state.range(1);
  const Array a = random({state.range(0), n, n}) + eye(n, n, 0, Dtype::kFloat32) * n;
  run(state, [&] { return op(a); });
}

// One pass of a layer that keeps the size of its images.
template <typename Op>
void convolution(benchmark::State& state, Op op) {
  const int64_t batch = devices()[0].type == DeviceType::kCpu ? 2 : 64;
  const int64_t channels = state.range(0), filters = state.range(1);
  const int64_t side = state.range(2), taps = state.range(3);
  if (static_cast<uint64_t>(batch * (channels + filters) * side * side) * 16 >
      devices()[0].memory) {
    return state.SkipWithError("too large for this device");
  }
  const Array x = random({batch, channels, side, side});
  const Array w = random({filters, channels, taps, taps});
  const Array gy = random({batch, filters, side, side});
  flush();  // which gives the arrays their buffers
  nn::ConvolutionOptions options;
  options.pad = {taps / 2};
  run(state, [&] { return op(x, w, gy, options); });
  count_multiply_adds(state, batch * side * side * w.size());
}

Array copy_with_driver(const Array& from, const Array& to) {
  runtime::check(
      clEnqueueCopyBuffer(raw_queue(), from.allocation().buffer(), to.allocation().buffer(), 0, 0,
                          from.nbytes(), 0, nullptr, nullptr),
      "clEnqueueCopyBuffer");
  return to;
}

Array multiply_with_clblast(const Array& a, const Array& b, const Array& c) {
  const size_t m = a.shape()[0], k = a.shape()[1], n = b.shape()[1];
  cl_command_queue queue = raw_queue();
  const clblast::StatusCode status =
      clblast::Gemm<float>(clblast::Layout::kRowMajor, clblast::Transpose::kNo,
                           clblast::Transpose::kNo, m, n, k, 1, a.allocation().buffer(), 0, k,
                           b.allocation().buffer(), 0, n, 0, c.allocation().buffer(), 0, n, &queue);
  runtime::check(static_cast<cl_int>(status), "CLBlast's Gemm");
  return c;
}

void lengths(benchmark::internal::Benchmark* row) {
  row->Arg(16)->Arg(1'000'003)->Arg(1 << 26)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

void shapes(benchmark::internal::Benchmark* row) {
  row->Args({100, 1000, 784})->Args({256, 256, 256})->Args({1025, 1025, 1025});
  row->Args({4096, 4096, 4096})->UseRealTime()->Unit(benchmark::kMicrosecond);
}

void stacks(benchmark::internal::Benchmark* row) {
  row->Args({16, 16})->Args({4096, 16})->Args({1, 512});
  row->ArgNames({"matrices", "side"})->UseRealTime()->Unit(benchmark::kMicrosecond);
}

void layers(benchmark::internal::Benchmark* row) {
  row->ArgNames({"channels", "filters", "side", "taps"})->Args({1024, 256, 14, 1});
  row->Args({64, 64, 56, 3})->Args({256, 256, 14, 3});
  row->UseRealTime()->Unit(benchmark::kMicrosecond);
}

using In = const Array&;
using Options = const nn::ConvolutionOptions&;
BENCHMARK_CAPTURE(streaming, driver_copy, 2, copy_with_driver)->Apply(lengths);
BENCHMARK_CAPTURE(streaming, copy, 2, [](In a, In) { return copy(a); })->Apply(lengths);
BENCHMARK_CAPTURE(streaming, add, 3, [](In a, In b) { return add(a, b); })->Apply(lengths);
BENCHMARK_CAPTURE(streaming, raw_kernel, 3, [](In a, In b) {
  static const RawKernel kAdd(R"(
    __global__ void add(const float* a, const float* b, float* c, int n) {
      const int k = blockIdx.x * blockDim.x + threadIdx.x;
      if (k < n) c[k] = a[k] + b[k];
    })",
                              "add");
  const Array c(a.shape(), a.dtype());
  const int64_t threads = std::min<int64_t>(256, devices()[0].max_work_group_size);
  kAdd({(a.size() + threads - 1) / threads}, {threads}, {a, b, c, a.size()});
  return c;
})->Apply(lengths);
BENCHMARK_CAPTURE(streaming, chain, 3, [](In a, In b) {
  return (a + b) * (a + b) * (a / 2);
})->Apply(lengths);
BENCHMARK_CAPTURE(streaming, exp, 2, [](In a, In) { return exp(a); })->Apply(lengths);
BENCHMARK_CAPTURE(streaming, sum, 1, [](In a, In) { return sum(a); })->Apply(lengths);
BENCHMARK_CAPTURE(streaming, var, 1, [](In a, In) { return var(a); })->Apply(lengths);
BENCHMARK_CAPTURE(streaming, distance, 2, [](In a, In b) {
  return sum(square(a - b));
})->Apply(lengths);
BENCHMARK_CAPTURE(streaming, cumsum, 2, [](In a, In) { return cumsum(a); })->Apply(lengths);
BENCHMARK_CAPTURE(streaming, sort, 2, [](In a, In) { return sort(a); })->Apply(lengths);
BENCHMARK_CAPTURE(streaming, concatenate, 4, [](In a, In b) {
  return concatenate({a, b});
})->Apply(lengths);
BENCHMARK_CAPTURE(streaming, convolve, 2, [](In a, In b) {
  return convolve(a, narrow(b, 0, 0, 15), 0, a.size());
})->Apply(lengths);
BENCHMARK_CAPTURE(streaming, mask, 2, [](In a, In b) {
  return get_item(a, {IndexArray{b > 0.5}});
})->Apply(lengths);
BENCHMARK_CAPTURE(streaming, fft, 2, [](In a, In) {
  const int64_t length = std::min<int64_t>(a.size() / 2, 1024);
  const Array whole_rows = narrow(a, 0, 0, a.size() - a.size() % (2 * length));
  return fft::fft(reshape(reinterpret(whole_rows, Dtype::kComplex64), {-1, length}));
})->Apply(lengths);
// CLBlast goes first, since clarray may change its parameters for the whole process.
BENCHMARK_CAPTURE(product, clblast, multiply_with_clblast)->Apply(shapes);
BENCHMARK_CAPTURE(product, matmul, [](In a, In b, In) { return matmul(a, b); })->Apply(shapes);
BENCHMARK_CAPTURE(factorisation, inv, [](In a) { return linalg::inv(a); })->Apply(stacks);
BENCHMARK_CAPTURE(factorisation, eigh, [](In a) { return linalg::eigh(a).vectors; })->Apply(stacks);
BENCHMARK_CAPTURE(convolution, forward, [](In x, In w, In, Options options) {
  return nn::convolution(x, w, std::nullopt, options);
})->Apply(layers);
BENCHMARK_CAPTURE(convolution, data_gradient, [](In, In w, In gy, Options options) {
  return nn::convolution_transpose(gy, w, std::nullopt, options);
})->Apply(layers);
BENCHMARK_CAPTURE(convolution, filter_gradient, [](In x, In w, In gy, Options options) {
  return nn::convolution_filter_gradient(x, gy, {w.shape()[2], w.shape()[3]}, options);
})->Apply(layers);

}  // namespace
}  // namespace clarray

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::AddCustomContext("OpenCL device", clarray::devices()[0].name);
  benchmark::RunSpecifiedBenchmarks();
}
