#include "ops/ufunc_folds.h"

#include <fmt/core.h>

#include "clarray/manipulation.h"
#include "clarray/ufunc_methods.h"
#include "clarray/views.h"
#include "ops/picks.h"
#include "ops/ufunc_code.h"
#include "runtime/kernel_files.h"

namespace clarray::ops {
namespace {

constexpr int kBlockBits = 6;
constexpr int64_t kBlock = 1 << kBlockBits;
constexpr double kStepsPerTerm = 32;

const engine::BodyPtr& range_body(const RangeFold& fold, bool emits) {
  const Dtype term = fold.terms.dtype(), total = fold.totals.dtype();
  const UfuncLoop& loop = fold.loop;
  const std::string name =
      fmt::format("{}_ranges{:d}_{}_{}", fold.ufunc.name, emits, name_of(term), name_of(total));
  return builtin_body(typed_name(name, loop.inputs[0]), [&] {
    Recipe recipe = ufunc_function(fold.ufunc, loop);
    dialect::Body& body = recipe.body;
    body.source += runtime::kernel_file("indexing/position.cl");
    body.source += runtime::kernel_file("elementwise/fold_ranges.cl");
    body.parameters.assign(6, {Dtype::kInt64, Passing::kInput});
    body.parameters[4].dtype = Dtype::kInt32;
    body.parameters.push_back({term, Passing::kRawInput});
    if (emits) body.parameters.push_back({term, Passing::kRawOutput});
    body.parameters.push_back({total, Passing::kInOut});
    body.uses_index = body.loops = true;

    std::string operands = dialect::cast("total", total, loop.inputs[0]);
    if (fold.ufunc.arity == 2) {
      operands += ", " + dialect::cast(dialect::load(term, "terms", "i"), term, loop.inputs[1]);
    }
    const std::string step = fmt::format("LOCAL(apply)({}, site)", operands);
    recipe.macros.insert(
        recipe.macros.end(),
        {{"TERM", std::string(dialect::storage_type(term))},
         {"TOTAL", std::string(dialect::value_type(total))},
         {"STEP(total, i)", dialect::cast_output(step, loop.outputs[0], total, false)}});
    if (emits) {
      recipe.macros.emplace_back("EMIT(total, i)", dialect::store(term, "running", "i", "total"));
    }
    return recipe;
  });
}

// The numbers of kernels/elementwise/fold_ranges.cl.
struct Window {
  int64_t first, last;
  int shift;
  int64_t block;
};

void launch(const RangeFold& fold, const Array& terms, const Window& window,
            const std::optional<Array>& running) {
  const Dims& shape = fold.totals.shape();
  const Dims after = shape.slice(fold.axis + 1, shape.size());
  const auto aligned = [&](const Operand& bounds) {
    if (bounds.array() == nullptr) return bounds;
    return Operand(reshape(*bounds.array(), Dims{-1} + Dims::filled(after.size(), 1)));
  };
  engine::KernelCommand command{range_body(fold, running.has_value()),
                                shape,
                                {aligned(fold.starts), aligned(fold.ends), window.first,
                                 window.last, window.shift, window.block, ravel(terms)}};
  if (running) command.operands.emplace_back(ravel(*running));
  command.operands.emplace_back(fold.totals);
  const int64_t ranges = shape[fold.axis], columns = shape.product() / ranges;
  const int64_t length = window.last - window.first;
  command.geometry.steps =
      kStepsPerTerm *
      static_cast<double>(columns * (ranges + std::min(length, 2 * kBlock * ranges)) +
                          (window.block == 0 ? columns * length : 0));
  engine::submit(fold.ufunc.name,
                 reaching(std::move(command), terms.shape()[fold.axis], ranges, after.product()));
}

}  // namespace

int64_t terms_in_a_launch(int device) { return devices()[device].cuts_long_loops ? 128 : 1 << 15; }

void RangeFold::by_blocks() const {
  if (totals.size() == 0) return;
  Array level = terms;
  for (int shift = 0;; shift += kBlockBits) {
    const Dims shape = level.shape();
    const int64_t length = shape[axis], blocks = length / kBlock;
    launch(*this, level, {0, length, shift, blocks > 1 ? kBlock : 0}, std::nullopt);
    if (blocks <= 1) return;
    const Dims in_blocks = {shape.slice(0, axis).product(), blocks, kBlock, -1};
    UfuncReduceOptions options{{level.dtype()}, Dims{2}};
    Dims next = shape;
    next[axis] = blocks;
    level = reshape(
        ufunc_reduce(ufunc, reshape(narrow(level, axis, 0, blocks * kBlock), in_blocks), options),
        next);
  }
}

void RangeFold::in_order(const std::optional<Array>& running) const {
  const int64_t length = terms.shape()[axis], step = terms_in_a_launch(terms.device());
  for (int64_t first = 0; first < length && totals.size() > 0; first += step) {
    launch(*this, terms, {first, std::min(first + step, length), 0, 0}, running);
  }
}

}  // namespace clarray::ops
