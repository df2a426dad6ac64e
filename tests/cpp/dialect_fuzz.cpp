// Feeds the translator damaged kernels and random tokens. It must give a body or a CompileError.
// Set CLARRAY_FUZZ_ROUNDS for a longer run.
#include <cstdlib>
#include <random>

#include "dialect/syntax/lexer.h"
#include "dialect_support.h"

namespace clarray::dialect::testing {
namespace {

const ElementwiseSource kSeeds[] = {
    {"T s = 0; for (int k = 0, m = n; k < m; ++k) { s += r[i * n + k] / 2.0f; } y = n > 1 ? s : "
     "-x"},
    {"ptrdiff_t at[] = {i / n, i % r.shape()[1]}; atomicAdd(&w[at], x); assert(n >= 0 && "
     "\"why\");"},
    {"const T* p = &r[0]; T a[2][2] = {{1, x}, {*p++}}; T* q = a[n]; y = q[1] + (p - &r[1] << n);"},
    {"switch (n & 3) { case 0: y = 1; break; default: continue; } do y *= x; while (y < 1e3);"},
    {"auto k = static_cast<unsigned char>(x); double d = pow(x, k) + erfinv(.5); w[k] /= "
     "sizeof(d)"},
    {"T& z = w[{0, n}]; swap(z, y); if (!y) return; else if (x) y = pick<int, 2>(x), z--;",
     "template <typename U> __device__ void swap(U& a, U& b) { U c = a; a = b; b = c; }\n"
     "template <class R, int N = 1> inline R pick(const T& v, bool up = true) { return v * N; }"},
    {"STEP(0) STEP(1) y = v0 + v1 + kTable[n] + f(&y) + f(half(x));",
     "#define STEP(k) \\\n T v##k = x * k; // note\n#if defined(STEP) && 2 > 1\ntypedef float F;\n"
     "#else\n#error no\n#endif\n__constant__ F kTable[] = {1, 2 * M_PI};\n"
     "F f(const F* p) { return p != NULL ? p[0] : 0; } auto f(float16 h) { return max(h, h); }"},
};

constexpr std::string_view kOtherWords[] = {"\n#",        "\n#define ",
                                            "\n#if ",     "\n#endif\n",
                                            "\\\n",       "\"",
                                            "'",          "/*",
                                            "\xff",       "\r",
                                            "...",        "::",
                                            "void",       "decltype",
                                            "long",       "using",
                                            "constexpr",  "0",
                                            "-1",         "1e999",
                                            "2147483648", "0x8000000000000000",
                                            "_ind",       "size",
                                            "strides",    "_j",
                                            "a",          "b",
                                            "&&",         "||",
                                            "^",          "~",
                                            ">>="};

class Fuzzer {
 public:
  Fuzzer() {
    for (const ElementwiseSource& seed : kSeeds) {
      for (const std::string& word : split(seed.operation + seed.preamble)) words_.push_back(word);
    }
    words_.insert(words_.end(), std::begin(kOtherWords), std::end(kOtherWords));
  }

  size_t below(size_t end) { return random_() % end; }

  std::string mutate(const std::string& text) {
    std::vector<std::string> words = split(text + ' ');
    for (size_t edits = 1 + below(2); edits > 0; --edits) {
      std::string& word = words[below(words.size())];
      const std::string choices[] = {"", any_word(), word + any_word(), words[below(words.size())]};
      word = choices[below(std::size(choices))];
    }
    std::string result;
    for (const std::string& word : words) result += word;
    return result;
  }

  std::string noise() {
    std::string result;
    for (size_t count = below(12); count > 0; --count) result += any_word();
    return result;
  }

 private:
  // Tokens, each with the space that follows it.
  static std::vector<std::string> split(std::string_view text) {
    std::vector<std::string> words;
    while (!text.empty()) {
      const size_t end = text.find_first_not_of(' ', first_token(text).text.size());
      words.emplace_back(text.substr(0, end));
      text.remove_prefix(words.back().size());
    }
    return words;
  }

  std::string any_word() { return words_[below(words_.size())] + ' '; }

  std::mt19937 random_{1};
  std::vector<std::string> words_;
};

// Throws what the translator throws.
Body translate_random(Fuzzer& fuzzer) {
  ElementwiseSource source = kSeeds[fuzzer.below(std::size(kSeeds))];
  Binding binding = usual_binding(kDtypes[fuzzer.below(kDtypes.size())].dtype);
  binding.arguments[2].c_contiguous = fuzzer.below(2);
  binding.has_fp64 = binding.placeholders['T'] == Dtype::kFloat64 || fuzzer.below(2);
  std::string& target =
      source.preamble.empty() || fuzzer.below(2) ? source.operation : source.preamble;
  target = fuzzer.below(8) ? fuzzer.mutate(target) : fuzzer.noise();
  if (fuzzer.below(8)) return translate(source, binding);
  return translate(ReductionSource{fuzzer.mutate("x * r[_j] + _J"), "max(a, b)",
                                   fuzzer.mutate("y = a / _in_ind.size()"), "", source.preamble,
                                   fuzzer.below(2) ? "" : fuzzer.mutate("const T")},
                   binding);
}

TEST(DialectFuzz, SeedsAreValid) {
  for (const ElementwiseSource& seed : kSeeds) {
    EXPECT_EQ(error_of(seed.operation, seed.preamble), "no error");
  }
}

TEST(DialectFuzz, ThrowsOnlyCompileError) {
  const char* setting = std::getenv("CLARRAY_FUZZ_ROUNDS");
  const long rounds = setting ? std::atol(setting) : 5000;
  Fuzzer fuzzer;
  long translated = 0;
  for (long round = 0; round < rounds; ++round) {
    std::string message;
    ASSERT_NO_THROW(message = error_from([&] { translate_random(fuzzer); })) << "round " << round;
    translated += message == "no error";
  }
  EXPECT_GT(translated, rounds / 100);  // or the later stages were hardly reached
}

}  // namespace
}  // namespace clarray::dialect::testing
