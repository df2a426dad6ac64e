// What the translator decides about a RawKernel without a device.
#include "dialect/raw_program.h"
#include "dialect_support.h"

namespace clarray::dialect::testing {
namespace {

RawProgram kernel(const std::string& body, const std::string& before = "") {
  return translate_cuda(
      {before + "__global__ void k(const float* x, int* y, int n) {\n" + body + "\n}"}, "k", {});
}

bool is_masked(const std::string& body) {
  const char* functions = R"(
    __device__ void wait(int times) { while (times--) __syncthreads(); }
    __device__ int own() { return threadIdx.x; }
    __device__ int twice(int k) { return 2 * k; }
    __device__ void set(int& k) { k = threadIdx.x; })";
  return kernel("const int t = threadIdx.x; " + body, functions).source.find("int skip") !=
         std::string::npos;
}

TEST(DialectRaw, LeavesBarriersAloneIfAllThreadsAgree) {
  for (const char* body :
       {"if (blockIdx.x >= n) return; __syncthreads();",
        "if (t < n) y[t] = 1; __syncthreads(); if (t) return; y[0] = 2;",
        "for (int k = 0, j = t; k < y[n]; k += blockDim.x, j++) __syncthreads();",
        "for (int k = t; k < n; ++k) if (x[k]) break; wait(n);", "y[t] = twice(t); wait(twice(n));",
        "while (__syncthreads_or(t < y[t])) --y[t];", "switch (n) { case 1: __syncthreads(); }"}) {
    EXPECT_FALSE(is_masked(body)) << body;
  }
}

TEST(DialectRaw, MasksBarriersIfThreadsMayPartWays) {
  for (const char* body :
       {"if (t >= n) return; __syncthreads();", "if (x[t]) __syncthreads();", "wait(t);",
        "wait(own());", "int k = 0; if (t) k = 1; wait(k);", "int k = 0; t && k++; wait(k);",
        "int k = 0; set(k); wait(k);", "int k[2] = {}; k[t] = 1; wait(k[0]);",
        "int k = 0; while (k < t) ++k; wait(k);", "int2 k = {0, t}; wait(k.y);",
        "wait(atomicAdd(y, 1));", "wait(*(volatile int*)y);",
        "int k = 0; for (;; ++k) if (x[t + k]) break; wait(k);",
        "int k; switch (t) { case 1: k = 1; } wait(k);", "float s, c; sincosf(t, &s, &c); wait(s);",
        "for (int k = 0; k < n; ++k) { __syncthreads(); if (t == k) return; }",
        "for (int k = 0; k < n; ++k) { if (t == k) continue; __syncthreads(); }"}) {
    EXPECT_TRUE(is_masked(body)) << body;
  }
}

TEST(DialectRaw, NamesWhatItCannotTranslateByLineAndColumn) {
  const std::pair<const char*, const char*> cases[] = {
      {"*y = __shfl_xor_sync(~0, n, 1);",
       "column 6: '__shfl_xor_sync' is not supported: OpenCL 1.2 has no warps"},
      {"*y = __ballot_sync(~0, n);", "column 6: '__ballot_sync' is not supported"},
      {"  __syncwarp();", "column 3: '__syncwarp' is not supported"},
      {"*y = tex2D<int>(n, 0, 0);", "column 6: 'tex2D' is not supported: there are no textures"},
      {"cudaTextureObject_t t;", "column 1: 'cudaTextureObject_t' is not supported"},
      {"asm volatile(\"exit;\" ::: \"memory\");", "column 1: 'asm' is not supported"},
      {"__asm__(\"exit;\");", "column 1: '__asm__' is not supported"},
      {"namespace cg = cooperative_groups;", "column 16: 'cooperative_groups' is not supported"},
      {"k<<<1, 1>>>(x, y, n);", "column 2: a launch with <<<"},
      {"if (int m = n) *y = m;", "column 5: a declaration in a condition"},
      {"while (auto m = n--) {}", "column 8: a declaration in a condition"},
      {"#if 1 && INT_MAX > 32767\n#endif", "column 10: 'INT_MAX' is not a macro"},
      {"int* p = new int;", "column 10: 'new' is not supported"},
      {"*y = n && __syncthreads_or(n);", "column 11: this waits at a barrier"},
      {"switch (threadIdx.x) { case 1: __syncthreads(); }", "column 1: a barrier inside a switch"},
      {"__shared__ int* p;", "column 17: only a local variable can hold a pointer"},
      {"__shared__ int s; int* p = y; p = &s;", "column 33: one pointer cannot reach"},
      {"*y\u3000= 1;", "column 3: stray '\u3000': outside comments and strings"}};
  for (const auto& [body, message] : cases) {
    EXPECT_TRUE(says(error_from([body = body] { kernel(body); }),
                     std::string("source, line 2, ") + message));
  }
}

TEST(DialectRaw, AddsFloatsByExchangeOnlyIfNothingCouldSeeIt) {
  const auto source = [](const std::string& body) {
    return kernel("float* z = (float*)y; " + body).source;
  };
  for (const char* body : {"atomicAdd(z, *x);", "if (atomicAdd(y + 1, y[2])) atomicAdd(z, 1);",
                           "__shared__ float s; atomicAdd(&s, 1); __syncthreads(); *z += s;"}) {
    EXPECT_TRUE(contains(source(body), "is_watched 0")) << body;
  }
  for (const char* body : {"*y = atomicAdd(z, 1);", "atomicAdd(z, 1); y[1] = atomicAdd(z, 1);",
                           "atomicAdd(z, atomicAdd(z, 1));", "atomicAdd(z, z[n]);",
                           "atomicAdd(z, 1); atomicExch(z, 0);"}) {
    EXPECT_TRUE(contains(source(body), "is_watched 1")) << body;
  }
}

TEST(DialectRaw, KnowsWhichArraysMayBeWritten) {
  EXPECT_FALSE(kernel("*y = *x;").parameters[0].is_written);
  EXPECT_TRUE(kernel("*y = *x;").parameters[1].is_written);
  EXPECT_TRUE(kernel("*(float*)x = 1;").parameters[0].is_written);
}

TEST(DialectRaw, TellsTheLanguageByItsKeyword) {
  EXPECT_TRUE(is_cuda({"#define K __global__\nK void kernel() {} // __kernel"}, "k"));
  EXPECT_TRUE(is_cuda({"K void k() {}", parse_options({"-DK=__global__"})}, "k"));
  EXPECT_FALSE(is_cuda({"/* __global__ */ kernel void k(__global int* p) {}"}, "k"));
  EXPECT_FALSE(is_cuda({"#define __global__ __kernel\n__global__ void k() {}"}, "k"));
}

TEST(DialectRaw, LetsNoDirectiveReachTheDriver) {
  const auto adapt = [](const std::string& line) {
    return adapt_opencl({"#define HASH #\n" + line + "\nkernel void k() {}"}, "k", {}).source;
  };
  EXPECT_TRUE(says(error_from([&] { adapt("HASH include \"file\""); }), "stray '#'"));
  EXPECT_FALSE(contains(adapt("%:include \"file\""), "%:"));
  EXPECT_FALSE(contains(adapt("?\?=include \"file\""), "?\?="));
}

}  // namespace
}  // namespace clarray::dialect::testing
