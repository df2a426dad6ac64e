#include "ops/exact_sum.h"

#include <fmt/core.h>

#include "engine/plan.h"
#include "runtime/kernel_files.h"

namespace clarray::ops {
namespace {

enum class Step : uint8_t { kScale, kAdd, kTotal, kIncrease };

// Of the integer part of a sum, less its sign and one for rounding.
constexpr int64_t kSumBits = 62;

int64_t words_of(Dtype dtype) { return dtype == Dtype::kFloat64 ? 4 : 3; }

const engine::BodyPtr& body_for(Step step, std::string_view name, Dtype dtype,
                                const TermsBody& make_body) {
  return builtin_body(typed_name(fmt::format("{}{}", name, static_cast<int>(step)), dtype), [&] {
    const bool totals = step >= Step::kTotal, increases = step == Step::kIncrease;
    dialect::Body body = totals ? dialect::Body() : make_body();
    body.source.insert(0, runtime::kernel_file("exact_sum.cl"));
    body.parameters.push_back({Dtype::kInt32, Passing::kInput});
    body.parameters.push_back({Dtype::kUInt32, totals ? Passing::kRawInput : Passing::kRawOutput});
    if (totals) body.parameters.push_back({dtype, increases ? Passing::kInOut : Passing::kOutput});
    body.uses_index = true;
    return Recipe{dtype,
                  body,
                  {{"WORDS", std::to_string(words_of(dtype))},
                   {"ADDS", flag(step == Step::kAdd)},
                   {"TOTALS", flag(totals)},
                   {"INCREASES", flag(increases)}}};
  });
}

}  // namespace

int64_t exact_sum_bytes(Dtype dtype) { return words_of(dtype) * itemsize(Dtype::kUInt32); }

void sum_exactly(std::string_view op, std::string_view name, const TermsBody& make_body,
                 engine::KernelCommand command, int64_t most_terms, const Array& totals,
                 bool increases) {
  const Dtype dtype = totals.dtype();
  const int64_t bits = kSumBits - engine::log2_ceil(std::max<int64_t>(most_terms, 1));
  const Array sums({totals.size() * words_of(dtype) + 1}, Dtype::kUInt32, totals.device());
  engine::copy(op, sums, 0);
  command.operands.insert(command.operands.end(), {bits, sums});
  for (const Step step : {Step::kScale, Step::kAdd}) {
    if (step == Step::kScale && !is_float(dtype)) continue;
    command.body = body_for(step, name, dtype, make_body);
    engine::submit(op, command);
  }
  engine::submit(op, {body_for(increases ? Step::kIncrease : Step::kTotal, "sums", dtype, {}),
                      totals.shape(),
                      {bits, sums, totals}});
}

}  // namespace clarray::ops
