#include "inputs.h"

#include <fmt/core.h>

#include <map>
#include <random>

#include "dialect/raw_program.h"
#include "dialect/syntax/lexer.h"
#include "dialect/translate.h"

namespace clarray::dialect::fuzz {
namespace {

using Words = std::vector<std::string>;

// `$` and a letter stand for one of that letter's rules. The first two of each end the recursion.
// clang-format off
const std::map<char, Words> kGrammar = {
    {'t', {"int", "float", "T", "double", "half", "bool", "unsigned char", "long long", "size_t", "E", "decltype($e)", "typename S<$t>::U"}},
    {'o', {"+", "*", "-", "/", "<", "==", "&&", "||", ">=", ","}},
    {'l', {"u", "k", "a[$i]", "s.v", "s.m[$i]", "p[$i]", "*p", "g[$i]", "s($i)", "q->v", "f4.y", "($e ? $l : $l)", "($l += $e)",
           "(++$l)", "ref($l)", "((S<float>*)g)[$i].m[1]", "*($t*)&$l", "$x"}},
    {'x', {"u", "g[1]", "h[$i]", "tile[$i][$i]"}},
    {'i', {"k", "1", "int($e)", "(k % 2)", "$w", "($i << $i)", "sizeof($t)", "($i / $i)", "kB"}},
    {'w', {"n", "n", "threadIdx.x", "blockDim.y", "atomicAdd((int*)g, 1)"}},
    {'e', {"$l", "2.5f", "$i", "($e $o $e)", "($e $o $e)", "-$l", "!$e", "($t)$e", "static_cast<$t>($e)", "($e ? $e : $e)", "max($e, $e)",
           "exp($e)", "id($e)", "id<$t>($e)", "($l)++", "($l = $e)", "$v.v", "$v.get()", "over($e)", "over($v)", "($p - $p)", "($p == $p)", "0x80000000", "1e300"}},
    {'v', {"s", "*q", "S<float>{$e}", "($v + $v)", "id($v)", "($e ? $v : $v)", "(s = $v)", "S<float>($e, {$e, $e})", "C($e)"}},
    {'p', {"p", "a", "&$l", "(p + $i)", "s.m", "g", "nullptr", "(float*)&f4"}},
    {'s', {"$l = $e;", "k++;", "$l *= $e;", "$e;", "$s $s", "$s $s $s", "if ($e) { $s }", "if ($e) { $s } else if ($e) { $s } else { $s }",
           "for (int k = 0; k < $i; ++k) { $s $j }", "while ($e) { $j $s }", "do { $s $j } while ($e);", "{ $d $s }", "{ $d $s }",
           "switch ($i) { case 1: { $s } break; default: { $s } }", "for (auto&& u : a) { $s }", "if ($e) return;", "$b", "s = $v;", "p = $p;"}},
    {'j', {"", "if ($e) break;", "if ($e) continue;"}},
    {'b', {";", ";", "__syncthreads();", "u = wait($e);", "((volatile float*)h)[$i] += $e;"}},
    {'d', {"$t u = $e;", "auto k = $i;", "const $t& u = $e;", "auto& u = $l;", "float* p = $p;", "float* p;", "auto s = $v;", "S<$t> s = {$e};",
           "$t a[2] = {$e};", "S<float> b[2] = {$v, {$e}}, *q = b;", "C s($e), z = s;", "typedef $t T;", "struct L { $t v = 1, m[2]; } s;"}},
};
constexpr std::string_view kDeclarations = R"(
enum E { kA, kB };
template <class V> struct S { typedef V U; V v, m[2]; V get() const { return v; } V& operator()(int k) { return m[k]; } };
struct C { S<float> s; float v; C(float v) : v(v) {} C(const C& c) : v(c.v) {} operator S<float>() const { return s; } };
template <class V> S<V> operator+(S<V> a, const S<V>& b) { a.v += b.v; return a; }
template <class V> V id(V v) { return v; }
template <class V> V& ref(V& v) { return v; }
int over(int) { return 1; } float over(double v) { return v; } char over(const S<float>& s) { return s.v; }
float wait(float v) { __shared__ float all; if (v < 0) return 0; all = v; __syncthreads(); return all; }
)";
constexpr std::string_view kLocals = "T u = 1; int k = n; float a[3] = {}, *p = a; S<float> s, *q = &s; float4 f4; ";
// clang-format on

const Words kOtherWords = {"\n#",
                           "\n#define ",
                           "\n#if ",
                           "\n#endif\n",
                           "\n#pragma unroll\n",
                           "\n#pragma ",
                           "\\\n",
                           "\"",
                           "'",
                           "/*",
                           "\xff",
                           "\r",
                           "...",
                           "::",
                           "void",
                           "decltype",
                           "long",
                           "using",
                           "constexpr",
                           "0",
                           "-1",
                           "1e999",
                           "2147483648",
                           "0x8000000000000000",
                           "_ind",
                           "size",
                           "strides",
                           "&&",
                           "||",
                           "^",
                           "~",
                           ">>=",
                           ">>",
                           "->",
                           "typename",
                           "auto",
                           "static",
                           "alignof",
                           "mutable",
                           "= default;",
                           "[[a]]",
                           "{}",
                           "()",
                           "[]",
                           "<>"};

// Tokens, each with the space that follows it.
Words split(std::string_view text) {
  Words words;
  while (!text.empty()) {
    words.emplace_back(text.substr(0, text.find_first_not_of(' ', first_token(text).text.size())));
    text.remove_prefix(words.back().size());
  }
  return words;
}

const Words& vocabulary() {
  static const Words kWords = [] {
    Words words = kOtherWords;
    for (const Input& seed : seeds()) {
      for (const std::string& text : seed.texts) {
        for (const std::string& word : split(text)) words.push_back(word);
      }
    }
    return words;
  }();
  return kWords;
}

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  Input input() {
    const bool is_grown = below(3) == 0;
    Input result = is_grown ? grow() : any_of(seeds());
    if (!is_grown || below(3) == 0) {
      std::string& text = result.texts[below(2) == 0 ? 0 : below(result.texts.size())];
      text = below(16) == 0 ? noise() : mutate(text);
    }
    if (below(2) == 0) result.dtype = kDtypes[below(kDtypes.size())].dtype;
    result.has_fp64 = real_dtype(result.dtype) == Dtype::kFloat64 || below(4) != 0;
    result.is_contiguous = below(2) == 0;
    return result;
  }

 private:
  size_t below(size_t end) { return random_() % end; }

  template <typename T>
  const T& any_of(const std::vector<T>& items) {
    return items[below(items.size())];
  }

  Input grow() {
    is_grid_ = below(2) == 0;
    const std::string code =
        fmt::format("{}{}", kLocals, expand("$s $s", 3 + static_cast<int>(below(4))));
    if (!is_grid_)
      return {Input::kElementwise,
              {"float* g = (float*)&w[0]; " + code, std::string(kDeclarations)}};
    return {Input::kRaw,
            {fmt::format("{}template <class T> __global__ void run(float* g, int n) {{ extern "
                         "__shared__ float h[]; "
                         "__shared__ T tile[2][3]; {} }}",
                         kDeclarations, code),
             expand("run<$t>", 0)}};
  }

  std::string expand(std::string_view rule, int depth) {
    std::string text;
    for (size_t k = 0; k < rule.size(); ++k) {
      if (rule[k] != '$') {
        text += rule[k];
        continue;
      }
      const char letter = rule[++k];
      const Words& rules = kGrammar.at(letter);
      const bool is_for_grids = letter == 'x' || letter == 'w' || letter == 'b';
      text += expand(rules[below(is_for_grids ? (is_grid_ ? rules.size() : 2)
                                 : depth <= 0 ? 2
                                              : rules.size())],
                     depth - 1);
    }
    return text;
  }

  std::string mutate(const std::string& text) {
    Words words = split(text + ' ');
    for (size_t edits = 1 + below(below(4) == 0 ? 6 : 2); edits > 0; --edits) {
      const size_t at = below(words.size());
      std::string& word = words[at];
      switch (below(8)) {
        case 0:
          word.clear();
          break;
        case 1:
          word = any_of(vocabulary()) + ' ';
          break;
        case 2:
          word += any_of(vocabulary()) + ' ';
          break;
        case 3:
          word += run_of(below(2) == 0 ? words : vocabulary());
          break;
        case 4:  // which tries the limits
          word = repeated(run_of(words, at), below(8) == 0 ? 1 << below(13) : 2) + word;
          break;
        default:  // one name for another, which mostly still parses
          for (int tries = 0; tries < 20; ++tries) {
            std::string& target = words[below(words.size())];
            const std::string& other = any_of(below(4) == 0 ? vocabulary() : words);
            if (target.empty() || other.empty() ||
                first_token(target).kind != first_token(other).kind)
              continue;
            target = other + ' ';
            break;
          }
      }
    }
    std::string result;
    for (const std::string& word : words) result += word;
    return result;
  }

  std::string run_of(const Words& words, std::optional<size_t> start = std::nullopt) {
    std::string text;
    const size_t first = start ? *start : below(words.size());
    const size_t end = std::min(first + 1 + below(10), words.size());
    for (size_t k = first; k < end; ++k) text += words[k];
    return text + ' ';
  }

  static std::string repeated(const std::string& text, size_t times) {
    std::string result;
    while (times-- > 0 && result.size() <= kMaxSourceBytes) result += text;
    return result;
  }

  std::string noise() {
    std::string text;
    for (size_t count = below(12); count > 0; --count) {
      text += below(8) == 0 ? std::string(1, static_cast<char>(below(256)))
                            : any_of(vocabulary()) + ' ';
    }
    return text;
  }

  std::mt19937_64 random_;
  bool is_grid_ = false;
};

Binding binding_of(const Input& input) {
  const Dtype dtype = input.dtype;
  const Passing scalar = input.kind == Input::kReduction ? Passing::kUniform : Passing::kInput;
  Binding binding{"fuzz",
                  {{"x", {dtype, Passing::kInput}},
                   {"n", {Dtype::kInt32, scalar}},
                   {"r", {dtype, Passing::kRawInput}, 2, input.is_contiguous},
                   {"y", {dtype, Passing::kInOut}},
                   {"w", {dtype, Passing::kRawOutput}, 2}},
                  {{'T', dtype}},
                  input.has_fp64};
  if (input.kind == Input::kReduction) return binding;
  binding.loop_ndim = 2;
  for (const char* name : {"_rows", "_columns"})
    binding.arguments.push_back({name, {Dtype::kInt64, scalar}});
  return binding;
}

}  // namespace

const std::vector<Input>& seeds() {
  static const std::vector<Input> kSeeds = {
#include "seeds.inc"
  };
  return kSeeds;
}

Input make_input(uint64_t seed) { return Generator(seed).input(); }

std::string translate(const Input& input) {
  const Words& texts = input.texts;
  if (input.kind == Input::kElementwise) {
    const ElementwiseSource source{texts[0], texts[1]};
    may_need_loop_shape(source);
    return dialect::translate(source, binding_of(input)).source;
  }
  if (input.kind == Input::kReduction) {
    return dialect::translate(
               ReductionSource{texts[0], texts[1], texts[2], texts[3], texts[4], texts[5]},
               binding_of(input))
        .source;
  }
  const RawSource source{texts[0]};
  const RawTarget target{input.has_fp64, "cl_khr_fp64"};
  return (is_cuda(source, "fuzz") ? translate_cuda : adapt_opencl)(source, texts[1], target).source;
}

std::string to_string(const Input& input) {
  constexpr std::string_view kKinds[] = {"elementwise", "reduction", "raw"};
  std::string text =
      fmt::format("{} kernel, T = {}, float64: {}, contiguous: {}\n", kKinds[input.kind],
                  name_of(input.dtype), input.has_fp64, input.is_contiguous);
  for (const std::string& section : input.texts) text += fmt::format("----\n{}\n", section);
  return text;
}

}  // namespace clarray::dialect::fuzz
