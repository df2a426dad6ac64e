#include "dialect/syntax/preprocessor.h"
#include "dialect_support.h"

namespace clarray::dialect::testing {
namespace {

// The tokens that come out, with a space between them.
std::string preprocess(std::string_view text) {
  const Section section{"test", "preamble", text};
  Preprocessor preprocessor;
  std::string result;
  for (const Token& token : preprocessor.run(section)) {
    if (token.kind != Token::kEnd) result.append(result.empty() ? "" : " ").append(token.text);
  }
  return result;
}

void expect_outputs(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(preprocess(text), expected) << text;
}

TEST(DialectPreprocessor, SplitsTokens) {
  expect_outputs({
      {"a+++b>>=c", "a ++ + b >>= c"},
      {"1e-3f+.5-0x1p+4", "1e-3f + .5 - 0x1p+4"},
      {"a/* \xe6\x97\xa5 */b // c \\\n still the comment\nd", "a b d"},
      {"\xef\xbb\xbfone\r\ntw\\\r\no\rthree", "one two three"},
      {"'\\'' \"a // b\"", "'\\'' \"a // b\""},
      {"not a and b", "! a && b"},
  });
}

TEST(DialectPreprocessor, ExpandsMacros) {
  expect_outputs({
      {"#define A 1 \\\n + 2\nA", "1 + 2"},
      {"#define F(a, b) b a\nF((1, 2),\n 3)", "3 ( 1 , 2 )"},
      {"#define F (a) a\nF(1)", "( a ) a ( 1 )"},
      {"#define F(a) a\nF + F()", "F +"},
      {"#define F() 7\nF()", "7"},
      {"#define F(a) [a]\nF(F(1))", "[ [ 1 ] ]"},
      {"#define F(a) a\n#define G F\nG(2)", "2"},
      {"#define A 1\nA\n#undef A\nA\n#define A 2\nA", "1 A 2"},
      {"#define F(a, ...) a: __VA_ARGS__\nF(1) F(2, 3, 4)", "1 : 2 : 3 , 4"},
      {"#\n  #  pragma once\nx", "x"},
      {"#define NDEBUG\nassert(a)\n#undef NDEBUG\nassert(b)", "( ( void ) 0 ) assert ( b )"},
      {"#if defined(INT_MAX) && INT_MAX < 5 || MY_MAX\na\n#endif\nb", "b"},
  });
}

TEST(DialectPreprocessor, NeverExpandsAMacroInsideItself) {
  expect_outputs({
      {"#define A A + B\n#define B A\nA B", "A + A A + B"},
      {"#define F(a) F(a + 1)\nF(F(0))", "F ( F ( 0 + 1 ) + 1 )"},
      {"#define A [A]\n#define SAME(a) a\nSAME(SAME(A))", "[ A ]"},
  });
}

TEST(DialectPreprocessor, PastesAndStringifies) {
  expect_outputs({
      {"#define J(a, b) a##b\nJ(x, 1) J(+, =) J(, y) J(z,) J(,)", "x1 += y z"},
      {"#define J(a, b, c) k a##b##c\nJ(,,3) J(1,,3)", "k 3 k 13"},
      {"#define N 4\n#define J(a, b) a##b\n#define K(a, b) J(a, b)\nJ(v, N) K(v, N)", "vN v4"},
      {"#define xy 5\n#define J(a, b) a##b\nJ(x, y)", "5"},
      {"#define S(a) #a\nS( p  +q \"s\" )", "\"p +q \\\"s\\\"\""},
  });
}

TEST(DialectPreprocessor, ChoosesBranches) {
  expect_outputs({
      {"#if 0\na\n#elif 2 * 3 == 6\nb\n#elif 1\nc\n#else\nd\n#endif", "b"},
      {"#define A\n#ifdef A\na\n#endif\n#ifndef A\nb\n#else\nc\n#endif", "a c"},
      {"#define A 3\n#if defined(A) && !defined B && A > 2 && !B\na\n#endif", "a"},
      {"#if 0\n#if 1 / 0\n#error don't\n#else\na\n#endif\n#bogus\n#endif\nb", "b"},
      {"#if -1 < 0u || (1 << 40) == 0 || (0 && 1 / 0)\na\n#else\nb\n#endif", "b"},
      {"#if __CUDA_ARCH__ >= 600 ? true : false\na\n#endif", "a"},
  });
}

TEST(DialectPreprocessor, NamesMistakes) {
  const std::pair<const char*, const char*> cases[] = {
      {"#error needs  float32", "#error needs float32"},
      {"#include </etc/hosts>", "#include </etc/hosts> is not supported"},
      {"#frobnicate", "unknown directive #frobnicate"},
      {"#define 3", "needs the name of a macro"},
      {"#define F(a, a) a", "malformed"},
      {"#define F(a) #b", "'#' must be followed"},
      {"#define F(a) a ##", "'##' needs a token"},
      {"#define J(a, b) a##b\nJ(+, x)", "does not give one token"},
      {"#define F(a) a\nF(1, 2)", "takes 1 argument(s), not 2"},
      {"#define F(a) a\nF(1", "never closed"},
      {"#if 1", "has no #endif"},
      {"#endif", "#endif without #if"},
      {"#if 1\n#else\n#elif 1\n#endif", "#elif after #else"},
      {"#if 1 / 0\n#endif", "division by zero"},
      {"#if 1.5\n#endif", "only integers"},
      {"#if defined(\n#endif", "'defined' needs"},
      {"a /* b", "never closed"},
  };
  for (const auto& entry : cases) {
    EXPECT_TRUE(says(error_from([&] { preprocess(entry.first); }), entry.second));
  }
}

}  // namespace
}  // namespace clarray::dialect::testing
