#include <fmt/core.h>
#include <pthread.h>

#include <functional>

#include "dialect/syntax/diagnostics.h"
#include "dialect_support.h"

namespace clarray::dialect::testing {
namespace {

std::string repeat(std::string_view text, size_t times) {
  std::string result;
  for (size_t k = 0; k < times; ++k) result += text;
  return result;
}

// `pattern` for each {0} from 1 to `count`, with {1} as the number before.
std::string ladder(std::string_view pattern, int count) {
  std::string result;
  for (int k = 1; k <= count; ++k) result += fmt::format(fmt::runtime(pattern), k, k - 1);
  return result;
}

// macOS gives a thread only 512 KiB of stack.
std::string error_on_small_stack(const std::string& operation, const std::string& preamble = "") {
#ifdef __SANITIZE_ADDRESS__
  constexpr size_t kStackBytes = 4 << 20;  // its frames are several times larger
#else
  constexpr size_t kStackBytes = 512 << 10;
#endif
  std::string message;
  std::function<void()> work = [&] { message = error_of(operation, preamble); };
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, run, &work) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return message;
}

TEST(DialectLimits, Nesting) {
  const char* preamble = "#define M(a) a\ntemplate <class U> U f(U v) { return v; }";
  const std::pair<const char*, const char*> wrappers[] = {{"(", ")"},
                                                          {"- ", ""},
                                                          {"(T)", ""},
                                                          {"f(", ")"},
                                                          {"M(", ")"},
                                                          {"r[", "]"},
                                                          {"y = ", ""},
                                                          {"n ? 1 : ", ""},
                                                          {"{", ";}"},
                                                          {"if (n) ", ""},
                                                          {"while (n) ", ""},
                                                          {"sizeof ", ""},
                                                          {"T(", ")"},
                                                          {"f<decltype(", ")>(1)"},
                                                          {"switch (n) {", ";}"}};
  for (const auto& [open, close] : wrappers) {
    const auto nest = [&, open = open, close = close](size_t depth) {
      return error_on_small_stack(repeat(open, depth) + "x" + repeat(close, depth), preamble);
    };
    EXPECT_EQ(nest(50), "no error") << open;
    EXPECT_TRUE(says(nest(2000), "nested more than 128 levels")) << open;
  }
  EXPECT_TRUE(says(error_on_small_stack("y" + repeat("[0]", 50000)), "nested more than"));
  EXPECT_TRUE(says(error_on_small_stack("int k[1] = " + repeat("{", 50000)), "nested more than"));
}

TEST(DialectLimits, NestedCalls) {
  const std::string preamble =
      "T f0(T v) { return v; }" + ladder("T f{0}(T v) {{ return f{1}(v); }}", 500);
  EXPECT_EQ(error_on_small_stack("y = f30(x)", preamble), "no error");
  EXPECT_TRUE(says(error_on_small_stack("y = f500(x)", preamble), "nested more than"));
  EXPECT_TRUE(says(error_on_small_stack("f<0>()", "template <int N> void f() { f<N + 1>(); }"),
                   "nested more than"));
  EXPECT_TRUE(
      says(error_on_small_stack("f()", "int f(int k = f()) { return k; }"), "nested more than"));
  EXPECT_TRUE(
      says(error_on_small_stack("f(1)", "void f(decltype(f(1)) k) {}"), "nested more than"));
}

TEST(DialectLimits, Chains) {
  EXPECT_EQ(error_on_small_stack("y = x" + repeat(" + x", kMaxChainLength)), "no error");
  EXPECT_TRUE(says(error_on_small_stack("y = x" + repeat("+x", 100000)), "operators in a row"));
  EXPECT_TRUE(
      says(error_on_small_stack("y = n" + repeat(" / n", 500)), "too deeply nested for OpenCL"));
  const std::string branch = "if (n) y = 1; else ";
  EXPECT_EQ(error_on_small_stack(repeat(branch, kMaxChainLength)), "no error");
  EXPECT_TRUE(says(error_on_small_stack(repeat(branch, kMaxChainLength + 1)), "branches"));
}

TEST(DialectLimits, SourceSize) {
  EXPECT_EQ(error_of(std::string(kMaxSourceBytes, ' ')), "no error");
  EXPECT_TRUE(says(error_of(std::string(kMaxSourceBytes + 1, ' ')), "the limit is 262144"));
}

TEST(DialectLimits, MacroExpansion) {
  const std::string doubling = ladder("#define M{0} M{1} M{1}\n", 60);
  EXPECT_EQ(error_of("M8", "#define M0 y += x;\n" + doubling), "no error");
  EXPECT_TRUE(says(error_of("M60", "#define M0\n" + doubling), "macro expansion passes"));
  EXPECT_TRUE(says(
      error_of(repeat("D(", 60) + "x" + repeat(")", 60), "#define J(a) a##a\n#define D(a) J(a)"),
      "macro expansion passes"));
}

TEST(DialectLimits, InstancesAndInlining) {
  EXPECT_TRUE(
      says(error_of(ladder("f<{0}>();", kMaxFunctionInstances + 1), "template <int N> void f() {}"),
           "instances of templates"));
  const std::string doubling = "void f0() {}" + ladder("void f{0}() {{ f{1}(); f{1}(); }}", 30);
  EXPECT_EQ(error_of("f10()", doubling), "no error");
  EXPECT_TRUE(says(error_of("f30()", doubling), "with its calls inlined"));
}

TEST(DialectLimits, Arrays) {
  EXPECT_EQ(error_of("T a[64][64]"), "no error");
  EXPECT_TRUE(says(error_of("T a[64][65]"), "at most 4096 elements"));
  EXPECT_TRUE(says(error_of("T a[4][1ll << 62]"), "at most 1073741824 bytes"));
  EXPECT_TRUE(says(error_of("T a[] = {" + repeat("0,", 4097) + "}"), "at most 4096 elements"));
  EXPECT_TRUE(says(error_of("struct A { T a[64]; } many[65]"), "at most 4096 elements"));
}

TEST(DialectLimits, Types) {
  const std::string first = "struct S0 { int k; };";
  const char* deep = "nested more than 16 levels";
  EXPECT_EQ(error_of("S15 s", first + ladder("struct S{0} {{ S{1} inner; }};", 15)), "no error");
  EXPECT_TRUE(says(error_of("", first + ladder("struct S{0} {{ S{1} inner; }};", 16)), deep));
  EXPECT_TRUE(says(error_of("T" + repeat("*", 50000) + " p"), deep));
  EXPECT_TRUE(says(error_of("", first + ladder("struct S{0} {{ S{1} a[99], b; }};", 5)), "bytes"));
  EXPECT_TRUE(says(error_of("", ladder("struct S{0} {{}};", kMaxTypeInstances + 1)),
                   "more than 1000 structs"));
  // Each instance names two new ones, or a name twice as long.
  EXPECT_TRUE(
      says(error_of("S<1> s",
                    "template <int N> struct S { S<2 * N % 2003> *a, *b[sizeof(S<N % 9>*)]; };"),
           "more than"));
  EXPECT_EQ(error_of("P60* p", "template <class A, class B> struct P {}; typedef int P0;" +
                                   ladder("typedef P<P{1}, P{1}> P{0};", 60)),
            "no error");
  EXPECT_TRUE(says(error_of("static_assert(f(60))",
                            "constexpr int f(int n) { return n < 1 ? 1 : f(n - 1) + f(n - 1); }"),
                   "more than"));
  EXPECT_TRUE(says(error_of("static_assert(f(20))",
                            "constexpr int f(int n) { return n < 1 ? 1 : f(n - 1) + f(n - 1); }"),
                   "operations"));
}

TEST(DialectLimits, NestedDeclarations) {
  for (const char* preamble :
       {"template <class U> struct S { S<S<U>> inner; }; S<int>* p();  typedef S<int> A;",
        "template <int N> struct S { static const int k = S<N + 1>::k; }; const int k = S<0>::k;",
        "struct A { A() { A a; } }; struct B { B(int = f(B())) {} }; "
        "static_assert(sizeof(B()));"}) {
    EXPECT_TRUE(says(error_on_small_stack("", preamble), "nested more than")) << preamble;
  }
  EXPECT_TRUE(says(error_on_small_stack("", repeat("namespace a {", 5000)), "nested more than"));
  EXPECT_TRUE(says(error_on_small_stack("", ladder("struct S{0} {{", 5000)), "nested more than"));
  EXPECT_TRUE(says(error_on_small_stack(repeat("S<", 5000) + "int" + repeat(">", 5000) + " s",
                                        "template <class> struct S {};"),
                   "nested more than"));
  EXPECT_TRUE(says(error_on_small_stack("y = k200.x", "const float2 k0 = {1, 2};" +
                                                          ladder("const float2 k{0} = k{1};", 200)),
                   "nested more than"));
}

}  // namespace
}  // namespace clarray::dialect::testing
