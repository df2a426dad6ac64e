#include "clarray/einsum.h"

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <tuple>

#include "blas/gemm.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/ufunc.h"
#include "linalg/subscripts.h"
#include "ops/casting.h"
#include "ops/reduction.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

using linalg::kLabels;
using LabelSet = std::bitset<kLabels>;

// Multiply-adds that take less time than a launch, so that a reduction, which needs no operand
// copied into shape, is the quickest product.
constexpr double kFewProducts = 1 << 14;

// An array whose axes have distinct labels.
struct Term {
  LabelSet set() const {
    LabelSet set;
    for (const int64_t label : labels) set[label] = true;
    return set;
  }

  // Those of its labels that are in `set`, from the greatest stride to the least.
  Dims in_memory_order(const LabelSet& set) const {
    Dims axes;
    for (int axis = 0; axis < labels.size(); ++axis) {
      if (set[labels[axis]]) axes.push_back(axis);
    }
    std::stable_sort(axes.begin(), axes.end(), [&](int64_t a, int64_t b) {
      return std::abs(array.strides()[a]) > std::abs(array.strides()[b]);
    });
    return permuted(labels, axes);
  }

  // A view with an axis for each of `order`. One that it lacks has length one, and one that it has
  // several times is their diagonal.
  Array along(const Dims& order) const {
    Dims shape = Dims::filled(order.size(), 1), strides = Dims::filled(order.size(), 0);
    for (int to = 0; to < order.size(); ++to) {
      for (int from = 0; from < labels.size(); ++from) {
        if (labels[from] != order[to]) continue;
        shape[to] = array.shape()[from];
        strides[to] += array.strides()[from];
      }
    }
    return array.view(shape, strides, array.offset());
  }

  Array array;
  Dims labels;
};

// Sums and multiplies the terms in pairs until one is left. No label has length zero.
class Contraction {
 public:
  Contraction(const linalg::Subscripts& subscripts, Dtype dtype)
      : subscripts_(subscripts), dtype_(dtype) {
    for (const int64_t label : subscripts.output) in_output_[label] = true;
  }

  // Takes diagonals and drops axes of length one, which is all that broadcasting needs.
  void add(const Array& operand, const Dims& labels) {
    LabelSet set;
    Dims distinct;
    for (int axis = 0; axis < labels.size(); ++axis) {
      if (operand.shape()[axis] == 1 || set[labels[axis]]) continue;
      set[labels[axis]] = true;
      distinct.push_back(labels[axis]);
    }
    terms_.push_back({Term{operand, labels}.along(distinct), distinct});
    sets_.push_back(set);
  }

  Array run(const std::vector<Dims>& path) {
    for (size_t n = 0; n < terms_.size(); ++n) {
      const LabelSet kept = needed_without(n, n);
      if ((sets_[n] & ~kept).any()) replace(n, reduce({terms_[n]}, sets_[n], kept));
    }
    for (Dims step : path) {
      std::sort(step.begin(), step.end());
      for (int n = step.size() - 1; n >= 0; --n) {
        std::rotate(terms_.begin() + step[n], terms_.begin() + step[n] + 1, terms_.end());
        std::rotate(sets_.begin() + step[n], sets_.begin() + step[n] + 1, sets_.end());
      }
      multiply_from(terms_.size() - step.size());
    }
    multiply_from(0);
    return terms_[0].along(subscripts_.output);
  }

 private:
  // Leaves one term in place of those from `start` on.
  void multiply_from(size_t start) {
    while (terms_.size() > start + 1) {
      const auto [first, second] = best_pair(start);
      replace(first, multiply_pair(terms_[first], terms_[second], needed_without(first, second)));
      terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(second));
      sets_.erase(sets_.begin() + static_cast<std::ptrdiff_t>(second));
    }
  }

  void replace(size_t n, Term term) {
    sets_[n] = term.set();
    terms_[n] = std::move(term);
  }

  LabelSet needed_without(size_t first, size_t second) const {
    LabelSet needed = in_output_;
    for (size_t n = 0; n < sets_.size(); ++n) {
      if (n != first && n != second) needed |= sets_[n];
    }
    return needed;
  }

  double size_of(const LabelSet& set) const {
    double size = 1;
    for (int label = 0; label < kLabels; ++label) {
      if (set[label]) size *= static_cast<double>(subscripts_.lengths[label]);
    }
    return size;
  }

  Dims shape_of(const Dims& labels) const {
    Dims shape;
    for (const int64_t label : labels) shape.push_back(subscripts_.lengths[label]);
    return shape;
  }

  // The output's labels come first, as it has them.
  Dims in_output_order(LabelSet set) const {
    Dims labels;
    for (const int64_t label : subscripts_.output) {
      if (set[label]) labels.push_back(label);
    }
    set &= ~in_output_;
    for (int label = 0; set.any(); set[label++] = false) {
      if (set[label]) labels.push_back(label);
    }
    return labels;
  }

  // The pair whose product frees the most memory, and then takes the least work. Outer products
  // come last.
  std::pair<size_t, size_t> best_pair(size_t start) const {
    std::pair<size_t, size_t> best{start, start + 1};
    if (terms_.size() == start + 2) return best;
    std::optional<std::tuple<bool, double, double>> least;
    for (size_t a = start; a < sets_.size(); ++a) {
      for (size_t b = a + 1; b < sets_.size(); ++b) {
        const LabelSet both = sets_[a] | sets_[b];
        const std::tuple cost(
            (sets_[a] & sets_[b]).none(),
            size_of(both & needed_without(a, b)) - size_of(sets_[a]) - size_of(sets_[b]),
            size_of(both));
        if (least && *least <= cost) continue;
        least = cost;
        best = {a, b};
      }
    }
    return best;
  }

  // Sums one term, or the products of two, in a single pass over any strides.
  Term reduce(const std::vector<Term>& terms, const LabelSet& all, const LabelSet& kept) const {
    const Dims labels = in_output_order(all & kept);
    const Dims order = labels + in_output_order(all & ~kept);
    Term result{Array(shape_of(labels), dtype_, terms[0].array.device()), labels};
    std::vector<Operand> operands;
    for (const Term& term : terms) operands.emplace_back(term.along(order));
    operands.emplace_back(result.along(order));
    engine::submit("einsum", {(terms.size() == 1 ? ops::sum_body : ops::sum_products_body)(dtype_),
                              shape_of(order), std::move(operands),
                              to_set(Dims::range(labels.size(), order.size()))});
    return result;
  }

  Term multiply_pair(const Term& a, const Term& b, const LabelSet& kept) const {
    const LabelSet in_a = a.set(), in_b = b.set(), all = in_a | in_b;
    if ((all & ~kept).none()) {
      const Dims labels = in_output_order(all);
      return {multiply.apply({a.along(labels), b.along(labels)}, {std::nullopt, dtype_}), labels};
    }
    if (all == in_a || all == in_b || size_of(all) <= kFewProducts) {
      return reduce({a, b}, all, kept);
    }
    const bool is_a_first = in_a[in_output_order(in_a ^ in_b)[0]];
    return is_a_first ? multiply_matrices(a, b, kept) : multiply_matrices(b, a, kept);
  }

  // Axes merge in the order of their strides, which most often spares a copy.
  Term multiply_matrices(const Term& a, const Term& b, const LabelSet& kept) const {
    const LabelSet in_a = a.set(), in_b = b.set();
    const Dims batch = in_output_order(in_a & in_b & kept);
    const Dims rows = a.in_memory_order(~in_b), columns = b.in_memory_order(~in_a);
    const Dims summed = (a.array.size() >= b.array.size() ? a : b).in_memory_order(~kept);
    const auto matrices = [&](const Term& term, const Dims& down, const Dims& across) {
      return reshape(term.along(batch + down + across),
                     shape_of(batch) + Dims{shape_of(down).product(), shape_of(across).product()});
    };
    const Dims labels = batch + rows + columns;
    return {reshape(blas::gemm(matrices(a, rows, summed), matrices(b, summed, columns), dtype_),
                    shape_of(labels)),
            labels};
  }

  const linalg::Subscripts& subscripts_;
  Dtype dtype_;
  LabelSet in_output_;
  std::vector<Term> terms_;
  std::vector<LabelSet> sets_;  // of each term's labels
};

Dtype choose_dtype(const std::vector<Array>& operands, const EinsumOptions& options) {
  std::vector<Operand> all(operands.begin(), operands.end());
  if (options.out) all.emplace_back(*options.out);
  const Dtype dtype = options.dtype ? *options.dtype : result_type(all);
  for (const Array& array : operands) {
    ops::check_cast("einsum", array.dtype(), dtype, options.casting);
  }
  if (options.out) ops::check_cast("einsum", dtype, options.out->dtype(), options.casting);
  return dtype;
}

void check_path(const std::vector<Dims>& path, int64_t terms) {
  for (Dims step : path) {
    std::sort(step.begin(), step.end());
    if (step.empty() || step[0] < 0 || step.back() >= terms ||
        std::adjacent_find(step.begin(), step.end()) != step.end()) {
      fail<ValueError>("einsum: the path cannot take {} from {} terms", to_string(step), terms);
    }
    terms -= step.size() - 1;
  }
}

// float16 is rounded only at the end.
Array contract(const linalg::Subscripts& subscripts, const std::vector<Array>& operands,
               const Dims& shape, Dtype dtype, const std::vector<Dims>& path) {
  Contraction contraction(subscripts, ops::widened(dtype));
  for (size_t n = 0; n < operands.size(); ++n) {
    const Array& operand = operands[n];
    if (operand.size() == 0) {
      Array nothing(shape, dtype, operand.device());
      engine::copy("einsum", nothing, 0);
      return nothing;
    }
    const bool is_held = can_cast(operand.dtype(), dtype, Casting::kSafe);
    contraction.add(is_held ? operand : astype(operand, dtype), subscripts.inputs[n]);
  }
  return contraction.run(path);
}

}  // namespace

Array einsum(std::string_view text, const std::vector<Array>& operands,
             const EinsumOptions& options) {
  const linalg::Subscripts subscripts(text, operands);
  check_path(options.path, static_cast<int64_t>(operands.size()));
  const Dtype dtype = choose_dtype(operands, options);
  Dims shape;
  for (const int64_t label : subscripts.output) shape.push_back(subscripts.lengths[label]);
  if (options.out && options.out->shape() != shape) refuse_output("einsum", shape, *options.out);

  const Term first{operands[0], subscripts.inputs[0]};
  const bool is_view =
      operands.size() == 1 && first.set().count() == static_cast<size_t>(shape.size());
  Array result = is_view ? first.along(subscripts.output)
                         : contract(subscripts, operands, shape, dtype, options.path);
  if (is_view && !first.array.is_writeable()) result = result.read_only();
  const bool has_its_order = is_view || options.out || has_order(result, options.order);
  // A sum over axes of length one has launched nothing, yet it is no view.
  if (result.dtype() != dtype || !has_its_order ||
      (!is_view && result.shares_allocation(first.array))) {
    result = astype(result, dtype, options.order);
  }
  if (options.out) engine::copy("einsum", *options.out, result);
  return options.out.value_or(result);
}

}  // namespace clarray
