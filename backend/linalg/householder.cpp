#include "linalg/householder.h"

#include "blas/gemm.h"
#include "clarray/diagonals.h"
#include "clarray/linalg.h"
#include "clarray/reduction.h"
#include "clarray/ufunc.h"
#include "linalg/stacks.h"
#include "linalg/triangular.h"
#include "ops/reduction.h"

namespace clarray::linalg {
namespace {

constexpr int64_t kWidestPanel = 32;

// The most rows of a panel that one work-group takes.
constexpr int64_t kTallestForAGroup = 2048;

// Those that belong to some of the columns, without the rows above them.
Reflections some_of(const Reflections& all, Span columns) {
  return {part(all.vectors, {columns.first, rows_of(all.vectors)}, columns),
          narrow(all.taus, 1, columns.first, columns.size())};
}

// One launch, with a work-group for each matrix.
void reflect_in_groups(const Array& stack, const Reflections& q, Span columns) {
  KernelFile file{"reflect_panel", "", {}, {{"WIDTH", std::to_string(kWidestPanel)}}, "reflection"};
  file.parameters.assign(3, {stack.dtype(), Passing::kRawOutput});
  const int64_t matrices = stack.shape()[0], rows = rows_of(stack), width = columns.size();
  ops::with_team(stack.device(), "reflect_panel", [&](ops::Team team) {
    run_groups(file, team, matrices, {memory_of(stack), memory_of(q.vectors), q.taus},
               {{stack.strides()[0], stack.strides()[2], rows, columns_of(q.vectors), columns.first,
                 width},
                0,
                static_cast<double>(2 * matrices * rows * width * width)});
  });
}

// Launches for each column, over the whole device. What is left of the panel shrinks by a row and a
// column at each step.
void reflect_in_steps(const Array& panel, const Reflections& q) {
  const Dtype dtype = panel.dtype();
  KernelFile file{"reflector", "", {}, {}, "reflection"};
  file.parameters.assign(2, {dtype, Passing::kRawInput});
  file.parameters.insert(file.parameters.end(), 4, {dtype, Passing::kRawOutput});
  Array rest = engine::copy_as(transposed(panel), dtype);
  for (int64_t j = 0; j < columns_of(panel); ++j) {
    const Span rows{j, rows_of(panel)}, columns{j, columns_of(panel)};
    const Array tails = narrow(rest, 2, 1, rows.size() - 1);
    // A reduction, since a product's tile would add so many terms in one chain.
    const Array dots(rest.shape().slice(0, 2), dtype, panel.device());
    ops::sum_products(tails, transposed(adjoint(narrow(tails, 1, 0, 1))), dtype, dots);
    const Array next({panel.shape()[0], columns.size() - 1, rows.size() - 1}, dtype,
                     panel.device());
    const auto [v, tau] = some_of(q, {j, j + 1});
    engine::submit(file.name, {looping_body(file, dtype),
                               {rest.size()},
                               {rest, dots, next, part(panel, rows, columns), v, tau}});
    rest = next;
  }
}

// Many tiny matrices would leave most of each group on a GPU idle.
bool suits_groups(const Array& stack, int64_t rows) {
  const engine::Tuning& tuning = engine::tuning_of(stack.device());
  return rows <= kTallestForAGroup && (tuning.loops_in_runs || rows_of(stack) >= kWidestPanel ||
                                       stack.shape()[0] * kWidestPanel <= tuning.busy_items);
}

void factorise(const Array& stack, const Reflections& q, Span columns) {
  const Span rows{columns.first, rows_of(stack)};
  if (columns.size() <= kWidestPanel) {
    if (suits_groups(stack, rows.size())) return reflect_in_groups(stack, q, columns);
    return reflect_in_steps(part(stack, rows, columns), some_of(q, columns));
  }
  const auto [left, right] = columns.halves(kWidestPanel);
  factorise(stack, q, left);
  some_of(q, left).apply(part(stack, rows, right), true);
  factorise(stack, q, right);
}

QrFactors factors_of(const Array& a) {
  require_matrices("qr", a);
  return factorise_qr(to_stack(as_dtype(a, working_dtype("qr", {a}))));
}

}  // namespace

// Q = I - V S W, where W = diag(taus) V', and the inverse of S is the upper triangle of W V with
// ones on its diagonal.
void Reflections::apply(const Array& x, bool is_adjoint) const {
  if (x.size() == 0 || taus.size() == 0) return;
  const Array in_row = expand_dims(taus, {1});
  const Array w = adjoint(vectors) * (is_adjoint ? adjoint(in_row) : transposed(in_row));
  const Array weights = blas::gemm(w, x, x.dtype());
  substitute(blas::gemm(w, vectors, x.dtype()), weights,
             is_adjoint ? Triangle::kLower : Triangle::kUpper, true);
  subtract_product(x, vectors, weights);
}

// Each column is scaled to about one, so that its squares neither overflow nor vanish.
QrFactors factorise_qr(const Array& stack) {
  const Dtype dtype = stack.dtype();
  const int64_t matrices = stack.shape()[0], rows = rows_of(stack), columns = columns_of(stack);
  const int64_t count = std::min(rows, columns);
  const Reflections q{transposed(Array({matrices, count, rows}, dtype, stack.device())),
                      Array({matrices, count}, dtype, stack.device())};
  if (stack.size() == 0) return {q, Array({matrices, count, columns}, dtype, stack.device())};
  engine::copy("qr", q.vectors, 0);
  const Array scales = maximum(max(absolute(stack), {Dims{1}, true}), limits_of(dtype).smallest);
  const Array work = copy_by_columns(stack / scales, dtype);
  factorise(work, q, {0, count});
  q.apply(part(work, {0, rows}, {count, columns}), true);
  return {q, triu(narrow(work, 1, 0, count) * scales)};
}

OrthogonalFactors qr(const Array& a, bool is_complete) {
  auto [reflections, r] = factors_of(a);
  const int64_t matrices = r.shape()[0], rows = rows_of(a), count = rows_of(r);
  const Array q = identities(matrices, rows, is_complete ? rows : count, r.dtype(), r.device());
  reflections.apply(q);
  if (columns_of(q) > count) {
    const Array whole({matrices, rows, columns_of(r)}, r.dtype(), r.device());
    engine::copy("qr", narrow(whole, 1, 0, count), r);
    engine::copy("qr", narrow(whole, 1, count, rows - count), 0);
    r = whole;
  }
  return {from_stack(q, batch_of(a)), from_stack(r, batch_of(a))};
}

Array qr_triangle(const Array& a) {
  const Array r = factors_of(a).r;
  return from_stack(r, batch_of(a));
}

PackedReflections qr_packed(const Array& a) {
  const auto [q, r] = factors_of(a);
  const Array packed({r.shape()[0], rows_of(a), columns_of(a)}, r.dtype(), r.device());
  engine::copy("qr", packed, 0);
  engine::copy("qr", narrow(packed, 1, 0, rows_of(r)), r);
  narrow(packed, 2, 0, rows_of(r)) += tril(q.vectors, -1);
  return {from_stack(packed, batch_of(a)), from_stack(q.taus, batch_of(a))};
}

}  // namespace clarray::linalg
