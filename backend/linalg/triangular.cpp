// LU, Cholesky and substitution. Each halves its matrices until one kernel can take a part, and
// joins the halves by a matrix product.
#include "linalg/triangular.h"

#include "linalg/stacks.h"
#include "runtime/arithmetic.h"

namespace clarray::linalg {
namespace {

constexpr int64_t kMostSubstitutedRows = 32;

// A matrix up to this size is one panel.
constexpr int64_t kSmallMatrix = 64;

// The registers that a work-item of held_panel.cl fills with the panel, and that panel's widths.
constexpr int64_t kHeldBytes = 512, kWidestHeld = 32, kNarrowestHeld = 8;

// A work-group takes a whole panel, so the taller it is, the narrower.
int64_t widest_panel(int64_t rows) {
  return rows <= kSmallMatrix ? kSmallMatrix : rows <= 1024 ? 32 : 16;
}

// Runs a body once for each column of each matrix of its first operand.
void for_columns(const KernelFile& file, std::vector<Operand> operands, int64_t steps_for_each) {
  const Array stack = *operands[0].array();
  engine::KernelCommand command{looping_body(file, stack.dtype()),
                                {stack.shape()[0] * columns_of(stack)},
                                std::move(operands)};
  command.geometry.steps = static_cast<double>(command.shape[0] * steps_for_each);
  engine::submit(file.name, std::move(command));
}

void exchange_rows(const Array& stack, const Array& pivots, Span rows, bool skips_panel) {
  for_columns(
      {"exchange",
       "",
       {{stack.dtype(), Passing::kRawOutput},
        {Dtype::kInt32, Passing::kRawInput},
        {Dtype::kInt32, Passing::kInput},
        {Dtype::kInt32, Passing::kInput}}},
      {stack, narrow(pivots, 1, rows.first, rows.size()), rows.first, skips_panel ? rows.end : 0},
      4 * rows.size());
}

// LU or Cholesky, in place.
struct Factorisation {
  // The earlier columns have been taken from these.
  void run(Span columns) const {
    const int64_t rows = rows_of(stack) - columns.first, held = held_width(rows);
    const int64_t widest = held > 0 ? held : widest_panel(rows);
    if (columns.size() <= widest) return run_panel(columns, held);
    const auto [left, right] = columns.halves(widest);
    const Span below{left.end, rows_of(stack)};
    run(left);
    const Array upper = is_lu ? part(stack, left, right) : adjoint(part(stack, right, left));
    if (is_lu) substitute(part(stack, left, left), upper, Triangle::kLower, true);
    subtract_product(part(stack, below, right), part(stack, below, left), upper);
    run(right);
  }

  // Of a panel that fits in a group's registers, or else zero. So many registers leave room for few
  // groups, so that is only for a few large matrices.
  int64_t held_width(int64_t rows) const {
    const int64_t busy_groups = engine::tuning_of(stack.device()).busy_items / team.size;
    if (!team.cooperative || rows_of(stack) <= kSmallMatrix || 4 * stack.shape()[0] > busy_groups) {
      return 0;
    }
    const int64_t width = held_elements() / power_of_two_ceil(ceil_divide(rows, team.size));
    return width < kNarrowestHeld ? 0 : std::min(width, kWidestHeld);
  }

  int64_t held_elements() const { return kHeldBytes / itemsize(stack.dtype()); }

  void run_panel(Span columns, int64_t held_width) const {
    const engine::Tuning& tuning = engine::tuning_of(stack.device());
    const int64_t matrices = stack.shape()[0], n = rows_of(stack), rows = n - columns.first;
    const int64_t steps = rows * columns.size() * columns.size();
    const int64_t lanes = std::min<int64_t>(power_of_two_ceil(rows), team.size);
    int64_t in_group = tuning.loops_in_runs
                           ? std::min(ceil_divide(tuning.least_steps, steps), matrices)
                           : team.size / lanes;
    KernelFile file{"panel",
                    ops::flag(is_lu),
                    {{stack.dtype(), Passing::kRawOutput}, {Dtype::kInt32, Passing::kRawOutput}},
                    {{"IS_LU", ops::flag(is_lu)}}};
    if (held_width > 0) {
      in_group = 1;
      file.name = "held_panel";
      file.variant += "_" + std::to_string(held_width);
      file.macros.insert(file.macros.end(),
                         {{"WIDTH", std::to_string(held_width)},
                          {"PER", std::to_string(held_elements() / held_width)}});
    }
    run_groups(file, team, ceil_divide(matrices, in_group), {memory_of(stack), pivots},
               {{matrices, stack.strides()[2], n, columns.first, columns.size(), in_group, lanes},
                0,
                static_cast<double>(matrices) * static_cast<double>(steps)});
    if (is_lu && columns.size() < n) exchange_rows(stack, pivots, columns, true);
  }

  Array stack, pivots;
  bool is_lu;
  ops::Team team;
};

Factors factorise(const Array& stack, Dtype dtype, bool is_lu) {
  Factors factors{stack, Array(stack.shape().slice(0, 2), Dtype::kInt32, stack.device())};
  ops::with_team(stack.device(), "panel", [&](ops::Team team) {
    factors.triangles = copy_by_columns(stack, dtype);
    if (stack.size() == 0) return;
    Factorisation{factors.triangles, factors.pivots, is_lu, team}.run({0, rows_of(stack)});
  });
  return factors;
}

}  // namespace

void substitute(const Array& a, const Array& b, Triangle triangle, bool has_unit_diagonal) {
  if (b.size() == 0) return;
  const int64_t rows = rows_of(a);
  const bool is_lower = triangle == Triangle::kLower;
  if (rows <= kMostSubstitutedRows) {
    return for_columns(
        {"substitute",
         "",
         {{b.dtype(), Passing::kRawOutput},
          {b.dtype(), Passing::kRawInput},
          {Dtype::kBool, Passing::kInput}},
         {{"MOST_ROWS", std::to_string(kMostSubstitutedRows)}}},
        {is_lower ? b : flip(b, Dims{1}), is_lower ? a : flip(a, Dims{1, 2}), has_unit_diagonal},
        rows * rows);
  }
  auto [early, late] = Span{0, rows}.halves(kMostSubstitutedRows);
  if (!is_lower) std::swap(early, late);
  const Span all{0, columns_of(b)};
  substitute(part(a, early, early), part(b, early, all), triangle, has_unit_diagonal);
  subtract_product(part(b, late, all), part(a, late, early), part(b, early, all));
  substitute(part(a, late, late), part(b, late, all), triangle, has_unit_diagonal);
}

Factors factorise_cholesky(const Array& stack, Dtype dtype) {
  return factorise(stack, dtype, false);
}
Factors factorise_lu(const Array& stack, Dtype dtype) { return factorise(stack, dtype, true); }

void solve_lu(const Factors& lu, const Array& b) {
  if (b.size() == 0) return;
  exchange_rows(b, lu.pivots, {0, rows_of(b)}, false);
  substitute(lu.triangles, b, Triangle::kLower, true);
  substitute(lu.triangles, b, Triangle::kUpper, false);
}

}  // namespace clarray::linalg
