// Draws from the table of distributions.
#include <cmath>

#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/reduction.h"
#include "clarray/ufunc.h"
#include "ops/distributions.h"
#include "ops/real_macros.h"
#include "ops/reduction.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

constexpr std::string_view kLetters = "abc";

Dtype parameter_dtype(const Distribution::Parameter& parameter, Dtype computed) {
  return parameter.is_whole ? Dtype::kInt64 : computed;
}

ops::Recipe recipe_for(const Distribution& distribution, Dtype dtype, bool checks) {
  const bool is_discrete = distribution.method == Distribution::kDiscrete;
  dialect::Body body;
  body.source = runtime::kernel_file("philox.cl");
  for (const std::string_view file : {"stream", "continuous", "discrete", "sample"}) {
    if (file == "discrete" && distribution.method == Distribution::kDirect) continue;
    body.source += runtime::kernel_file(fmt::format("distributions/{}.cl", file));
  }
  std::string head, has_nan = "false";
  for (const Distribution::Parameter& parameter : distribution.parameters) {
    const char letter = kLetters[body.parameters.size()];
    head += fmt::format("{} {}, ", parameter.is_whole ? "long" : "T", letter);
    if (!parameter.is_whole) has_nan += fmt::format(" || isnan({})", letter);
    body.parameters.push_back({parameter_dtype(parameter, dtype), Passing::kInput});
  }
  body.random_key = static_cast<int>(body.parameters.size());
  body.parameters.insert(body.parameters.end(), 2, {Dtype::kUInt64, Passing::kInput});
  body.parameters.push_back({is_discrete ? Dtype::kInt64 : dtype, Passing::kOutput});
  body.uses_index = true;
  body.loops = distribution.method != Distribution::kDirect;
  body.may_fault = checks;
  ops::Macros macros = ops::real_macros(dtype);
  macros.insert(macros.end(), {{"PARAMETERS", head},
                               {"RESULT", is_discrete ? "long" : "T"},
                               {"IS_DISCRETE", ops::flag(is_discrete)},
                               {"CHECKS", ops::flag(checks)},
                               {"HAS_NAN", has_nan},
                               {"IS_REFUSED", std::string(distribution.refusal_code)},
                               {"SAMPLE", std::string(distribution.code)}});
  return {dtype, body, macros};
}

// The refusal as a message has it: "shape < 0 or scale < 0".
std::string spell_refusal(const Distribution& distribution) {
  std::string text;
  for (const char c : distribution.refusal_code) {
    if (const size_t n = kLetters.find(c); n != kLetters.npos) {
      text += distribution.parameters[n].name;
    } else if (c == '|') {
      text += text.back() == ' ' ? 'o' : 'r';
    } else if (c != 'f') {
      text += c;
    }
  }
  return distribution.method == Distribution::kDiscrete ? text + " or NaN" : text;
}

// Scalars are checked as the kernel will see them. An array counts as NaN, which nothing refuses.
void check_parameters(const Distribution& distribution, const std::vector<Operand>& parameters,
                      Dtype computed) {
  double values[] = {NAN, NAN, NAN};
  bool has_nan = false;
  for (size_t n = 0; n < parameters.size(); ++n) {
    const Distribution::Parameter& parameter = distribution.parameters[n];
    if (const Scalar* scalar = parameters[n].scalar()) {
      values[n] = scalar->to(parameter_dtype(parameter, computed)).to_double();
      has_nan = has_nan || std::isnan(scalar->to_double());
    }
  }
  const bool is_discrete = distribution.method == Distribution::kDiscrete;
  if (!distribution.refuses(values[0], values[1], values[2]) && !(has_nan && is_discrete)) return;
  std::string given;
  for (size_t n = 0; n < parameters.size(); ++n) {
    if (parameters[n].scalar() == nullptr) continue;
    given += fmt::format("{}{}={}", given.empty() ? "" : ", ", distribution.parameters[n].name,
                         values[n]);
  }
  fail<ValueError>("{}: cannot take {}, and was given {}", distribution.name,
                   spell_refusal(distribution), given);
}

// A count with a fraction becomes negative, and so is refused. A kernel that loops is slow to
// compile, and beside it a cast costs little, so one such kernel serves arrays of any dtype.
Array prepared(const Distribution& distribution, size_t n, const Array& given, Dtype computed) {
  const Distribution::Parameter& parameter = distribution.parameters[n];
  const Array array = parameter.is_whole && is_float(given.dtype())
                          ? where(equal(given, floor(given)), given, -1)
                          : given;
  const Dtype dtype = parameter_dtype(parameter, computed);
  const bool casts = distribution.method != Distribution::kDirect && array.dtype() != dtype;
  if (casts) engine::check_precision(distribution.name, array.dtype(), array.device());
  return casts ? engine::copy_as(array, dtype) : array;
}

}  // namespace

const Distribution& find_distribution(std::string_view name) {
  for (const Distribution& distribution : distributions()) {
    if (distribution.name == name) return distribution;
  }
  fail<ValueError>("there is no distribution called '{}'", name);
}

Array RandomState::sample(const Distribution& distribution, std::vector<Operand> parameters,
                          const std::optional<Dims>& shape, Dtype dtype) {
  const std::string_view op = distribution.name;
  const std::vector<Distribution::Parameter>& expected = distribution.parameters;
  while (parameters.size() < expected.size() && expected[parameters.size()].usual) {
    parameters.emplace_back(*expected[parameters.size()].usual);
  }
  if (parameters.size() != expected.size()) {
    fail<TypeError>("{} takes {} parameters, not {}", op, expected.size(), parameters.size());
  }
  const bool is_discrete = distribution.method == Distribution::kDiscrete;
  if (is_complex(dtype)) fail<TypeError>("{}: the dtype cannot be {}", op, name_of(dtype));
  const int device = device_of(parameters);
  const Dtype computed =
      is_discrete || !is_float(dtype) ? default_float(device) : ops::widened(dtype);
  const Dtype drawn = is_discrete                                    ? Dtype::kInt64
                      : distribution.method == Distribution::kDirect ? dtype
                                                                     : computed;
  engine::check_precision(op, dtype, device);
  Array result(ops::sample_shape(op, parameters, shape), drawn, device);
  check_parameters(distribution, parameters, computed);
  bool checks = false;
  for (size_t n = 0; n < parameters.size(); ++n) {
    if (parameters[n].array() == nullptr) continue;
    parameters[n] = prepared(distribution, n, *parameters[n].array(), computed);
    checks = true;
  }
  const engine::BodyPtr& body =
      ops::builtin_body(ops::typed_name(fmt::format("sample_{}{:d}", op, checks), computed),
                        [&] { return recipe_for(distribution, computed, checks); });
  const auto [key, counter] = advance(result.size());
  parameters.insert(parameters.end(), {key, counter, result});
  engine::submit(op, {body, result.shape(), std::move(parameters)});
  return engine::as_dtype(result, dtype);
}

// From logarithms, since the gamma variates of tiny shapes could all be zero.
Array RandomState::dirichlet(const Array& alpha, const Dims& shape, Dtype dtype) {
  if (!is_float(dtype)) fail<TypeError>("dirichlet: the dtype cannot be {}", name_of(dtype));
  if (alpha.ndim() == 0) fail<ValueError>("dirichlet: alpha must have at least one axis");
  const Array logarithms =
      sample(ops::log_gamma_distribution(), {alpha}, shape + alpha.shape(), ops::widened(dtype));
  Array result(logarithms.shape(), dtype, alpha.device());
  if (result.size() == 0) return result;
  const ReduceOptions last{Dims{-1}, true};
  const Array weights = exp(logarithms - max(logarithms, last));
  return divide.apply({weights, sum(weights, last)}, {result});
}

}  // namespace clarray
