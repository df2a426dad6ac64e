// What the translator decides without a device. tests/python checks the values that kernels give.
#include <fmt/core.h>

#include "dialect_support.h"

namespace clarray::dialect::testing {
namespace {

constexpr size_t kOutputY = 3;  // in usual_binding

// Each claim is C++ that this compiler checks first, and the translator then must agree with.
#define EXPECT_AS_IN_CPP(...) \
  static_assert(__VA_ARGS__); \
  EXPECT_EQ(error_of("static_assert(" #__VA_ARGS__ ")"), "no error")

TEST(DialectTypes, ConstantsFollowCpp) {
  EXPECT_AS_IN_CPP(1 + 2 * 3 - 8 / 4 % 3 == 5 && (1 << 4 >> 2) == 4);
  EXPECT_AS_IN_CPP(-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && ~5 == -6);
  EXPECT_AS_IN_CPP(0u - 1 == 4294967295 && 0xffffffff + 1 == 0 && 4294967295 + 1 > 0);
  EXPECT_AS_IN_CPP(010 + 0x10 + 0b10 + 1'000 + 'A' + '\n' == 1101);
  EXPECT_AS_IN_CPP('\x41' == 65 && '\101' == 65);
  EXPECT_AS_IN_CPP((unsigned char)300 == 44 && (short)40000 < 0 && (bool)0.25 == 1);
  // NOLINTNEXTLINE(clang-diagnostic-literal-range): that 0.1 is no float is the point
  EXPECT_AS_IN_CPP(int(-2.9) == -2 && 0.1f != 0.1 && 0x1.8p1 == 3 && 1 / 2. == .5);
  EXPECT_AS_IN_CPP(16777217 == 16777216.f && 16777217 != 16777216.);
  EXPECT_AS_IN_CPP((true ? 1 : 2.5) / 2 == 0.5 && 18446744073709551615ull / 2 > 0);
  EXPECT_AS_IN_CPP(sizeof(char(1) + char(1)) == 4 && sizeof(1ll + 1.f) == 4 && sizeof(1 < 2) == 1);
  EXPECT_AS_IN_CPP(sizeof(1 << 2ll) == 4 && sizeof(unsigned short int[3][2]) == 12);
  EXPECT_TRUE(says(error_of("static_assert(1 + 1 == 3, \"no\")"), "static_assert failed"));
}

TEST(DialectTypes, Float16RoundsAndPromotes) {
  EXPECT_EQ(error_of(R"(
    static_assert(float16(2049) == 2048 && float16(2051) == 2052 && float16(65520) > 1e30);
    static_assert(float16(4e-8) == 0x1p-24 && float16(2e-8) == 0);
    float16 h;
    static_assert(sizeof(h) == 2 && sizeof(h + h) == 4 && sizeof(-h) == 4 && sizeof(exp(h)) == 4);
    static_assert(sizeof(max(h, h)) == 2 && sizeof(n ? h : h) == 2 && sizeof(n ? h : 0) == 4);
  )"),
            "no error");
}

TEST(DialectTypes, OverloadsResolveAsInCpp) {
  // The size of the result tells which function was chosen.
  const std::string preamble = R"(
    char f(int) { return 0; }
    short f(double) { return 0; }
    int f(const float*) { return 0; }
    template <class U> char g(U) { return 0; }
    template <class U> short g(U*) { return 0; }
    int g(double) { return 0; }
    template <class U, class V> char h(U, V) { return 0; }
    template <class U> short h(U, U) { return 0; }
    template <class R = short, int N = 3> R k(int = N) { return 0; }
    template <class U> auto twice(U u) { return u + u; }
    template <class U> char min(U, U) { return 0; }
  )";
  EXPECT_EQ(error_of(R"(
    static_assert(sizeof(f('a')) == 1 && sizeof(f(x)) == 2 && sizeof(f(&y)) == 4);
    static_assert(sizeof(g(x)) == 1 && sizeof(g(&r[0])) == 2 && sizeof(g(1.0)) == 4);
    static_assert(sizeof(g<double>(1.0)) == 1 && sizeof(h(x, n)) == 1 && sizeof(h(x, y)) == 2);
    static_assert(sizeof(k()) == 2 && sizeof(k<double, 1>(n)) == 8 && sizeof(twice('a')) == 4);
    static_assert(sizeof(min(n, n)) == 1 && sizeof(min(x, x)) == 4 && sizeof(min(x, 0.5)) == 8);
  )",
                     preamble),
            "no error");
  EXPECT_TRUE(says(error_of("f(1ll)", preamble), "f(long long) is ambiguous"));
}

TEST(DialectOutputs, AreNotLoadedIfSurelyAssigned) {
  for (const char* operation :
       {"y = x", "y = x; y += y", "if (n) y = 1; else if (x) y = 2; else y = 3;",
        "n ? y = 1 : y = 2", "if (n) { y = 0; return; } y = x", "for (;;) break; y = sizeof(y)",
        "if (n) { y = 0; continue; } y = x", "(y = x) && n", "for (y = 0; y < 3;) y++;"}) {
    EXPECT_EQ(elementwise(operation).parameters[kOutputY].passing, Passing::kOutput) << operation;
  }
}

TEST(DialectOutputs, AreLoadedOtherwise) {
  for (const char* operation : {"",
                                "y += x",
                                "y++",
                                "y = y + 1",
                                "if (n) y = 1;",
                                "if (n) y = 1; else if (x) y = 2;",
                                "if (n) return; y = 1",
                                "if (n) continue; y = 1",
                                "if (n) break; y = 1",
                                "n && (y = 1)",
                                "n ? y = 1 : 0",
                                "while (n) y = 1;",
                                "do { if (n) break; y = 1; } while (0)",
                                "for (; n; y = 1) w[0] = y; y = 2",
                                "switch (n) { case 0: y = 1; }",
                                "switch (n) { case 0: y = 1; case 1: w[0] = y; } y = 2",
                                "T& z = y; w[0] = z; y = 1",
                                "switch (n) { case 0: continue; } y = 1",
                                "T* p = &y; y = *p",
                                "sizeof(y = 1)",
                                "if constexpr (false) y = 1;",
                                "T a[] = {y}; y = 1",
                                "w[(int)y] = 0; y = 1"}) {
    EXPECT_EQ(elementwise(operation).parameters[kOutputY].passing, Passing::kInOut) << operation;
  }
}

TEST(DialectBody, SaysWhatItNeeds) {
  const Body plain = elementwise("int i = n; y = x * i + r.size() + _ind.size()");
  EXPECT_FALSE(plain.uses_index);
  EXPECT_FALSE(plain.may_fault);
  EXPECT_FALSE(contains(plain.source, "#ifndef"));  // no support function
  EXPECT_TRUE(elementwise("y = i").uses_index);
  for (const char* operation : {"y = r[0]", "w[0] = x", "atomicAdd(&w[0], x)", "assert(n)"}) {
    EXPECT_TRUE(elementwise(operation).may_fault) << operation;
  }
}

TEST(DialectBody, IsNamedByWhatShapesIt) {
  const ElementwiseSource source{"y = r[i]"};
  const Body body = translate(source, usual_binding());
  const auto after = [&](auto change) {
    Binding binding = usual_binding();
    change(binding);
    return translate(source, binding);
  };
  const Body renamed = after([](Binding& binding) { binding.kernel_name = "*/ \n#error"; });
  EXPECT_EQ(renamed.name, body.name);
  EXPECT_EQ(renamed.source, body.source);
  EXPECT_NE(after([](Binding& binding) { binding.has_fp64 = false; }).name, body.name);
  EXPECT_NE(after([](Binding& binding) { binding.arguments[2].ndim = 3; }).name, body.name);
  EXPECT_NE(after([](Binding& binding) { binding.arguments[2].c_contiguous = false; }).name,
            body.name);
  EXPECT_NE(translate(source, usual_binding(Dtype::kInt32)).name, body.name);
  EXPECT_NE(elementwise("y = r[i]", ";").name, body.name);
}

TEST(DialectBody, HasNoDoubleWithoutFp64) {
  const ElementwiseSource source{
      "double d = x * 0.25 + M_PI; y = f(d) + f(x) + normcdfinv(d) + sqrt(n) + __int2double_rn(n)",
      "float f(float v) { return v; } double f(double v) { return v / 1e300; }"};
  Binding binding = usual_binding();
  EXPECT_TRUE(contains(translate(source, binding).source, "* 0.25)"));
  binding.has_fp64 = false;
  const std::string code = translate(source, binding).source;
  EXPECT_FALSE(contains(code, "double"));
  EXPECT_TRUE(contains(code, "* 0.25f)"));
}

TEST(DialectBody, DividesIndicesNarrowlyAndGuardsOnlyWhereNeeded) {
  const std::string wide = "user_divide_int64";
  EXPECT_FALSE(contains(elementwise("y = i / n / 3 % r.shape()[1] / (n * n)").source, wide));
  EXPECT_TRUE(contains(elementwise("y = i * 2 / n").source, wide));
  EXPECT_TRUE(contains(elementwise("y = i / (n * 2ll)").source, wide));
  EXPECT_TRUE(contains(elementwise("auto k = i; k *= k; y = k / n").source, wide));
  EXPECT_FALSE(contains(elementwise("y = n / 3 + i % 7").source, "user_divide"));
  EXPECT_TRUE(contains(elementwise("y = n / -1").source, "user_divide"));
}

TEST(DialectReduction, TakesItsAccumulatorFromTheSource) {
  ReductionSource source{"x", "a + b", "y = a", "0", "typedef double wide;"};
  const Binding binding = bind("T x", "T y", Dtype::kFloat16);
  const Body narrow = translate(source, binding);
  EXPECT_TRUE(contains(narrow.source, fmt::format("typedef float {}_acc;", narrow.name)));
  EXPECT_EQ(narrow.accumulator_bytes, 4);
  EXPECT_EQ(narrow.parameters[1].passing, Passing::kOutput);
  EXPECT_FALSE(narrow.uses_index);

  source.reduce_type = "wide";
  source.map_expr = "x * _J";
  source.post_map_expr = "y += a";
  const Body wide = translate(source, binding);
  EXPECT_EQ(wide.accumulator_bytes, 8);
  EXPECT_EQ(wide.parameters[1].passing, Passing::kInOut);
  EXPECT_TRUE(wide.uses_index);

  source.identity = "";
  EXPECT_EQ(translate(source, binding).accumulator_bytes, 16);
}

TEST(DialectDeclarations, AreParsed) {
  const std::vector<Declaration> list = parse_declarations("\n raw  T x,int32\tn, float f ");
  ASSERT_EQ(list.size(), 3U);
  EXPECT_TRUE(list[0].raw && list[0].name == "x" && list[0].placeholder == 'T' && !list[0].dtype);
  EXPECT_TRUE(!list[1].raw && list[1].name == "n" && list[1].dtype == Dtype::kInt32);
  EXPECT_EQ(list[2].dtype, Dtype::kFloat64);
  EXPECT_TRUE(parse_declarations(" \n").empty());
}

TEST(DialectDeclarations, QuoteABadEntry) {
  for (const char* entry :
       {"x", "raw x", "const T x", "T x T z", "float33 x", "T 1x", "T x;", ""}) {
    const std::string message =
        error_from([&] { parse_declarations(std::string("T a, ") + entry); });
    EXPECT_TRUE(says(message, fmt::format("parameter '{}'", entry)));
  }
}

}  // namespace
}  // namespace clarray::dialect::testing
