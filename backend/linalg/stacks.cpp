#include "linalg/stacks.h"

#include "blas/gemm.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/ufunc.h"
#include "runtime/arithmetic.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray::linalg {
namespace {

// Columns whose length is a multiple of this would share a few of the cache's sets.
constexpr int64_t kAliasingLength = 128, kPadding = 16;

std::string body_name(const KernelFile& file, Dtype dtype) {
  return ops::typed_name(fmt::format("linalg_{}{}", file.name, file.variant), dtype);
}

// The arithmetic in which one kernel serves real and complex numbers. EXTENT is the size of the
// larger part, and PHASE is a / |a|, or one for zero. EPSILON and SMALLEST are R's FloatLimits.
ops::Macros arithmetic_of(Dtype dtype) {
  struct Spelling {
    const char *name, *real, *complex;
  };
  constexpr Spelling kSpellings[] = {
      {"TIMES(a, b)", "((a) * (b))", "COMPLEX(multiply)(a, b)"},
      {"OVER(a, b)", "((a) / (b))", "COMPLEX(divide)(a, b)"},
      {"CONJUGATE(a)", "(a)", "((a) * (T)(1, -1))"},
      {"REAL_PART(a)", "(a)", "(a).x"},
      {"FROM_REAL(a)", "((T)(a))", "((T)((R)(a), 0))"},
      {"SIZE(a)", "fabs(a)", "hypot((a).x, (a).y)"},
      {"SQUARED_SIZE(a)", "((a) * (a))", "((a).x * (a).x + (a).y * (a).y)"},
      {"EXTENT(a)", "fabs(a)", "COMPLEX(extent)(a)"},
      {"PHASE(a)", "((T)((a) < 0 ? -1 : 1))",
       "(IS_ZERO(a) ? FROM_REAL(1) : COMPLEX(sign)((a) / EXTENT(a)))"},
      // Oclgrind misreads a scalar exponent for a vector.
      {"SCALED(a, n)", "ldexp(a, n)", "ldexp(a, (int2)(n))"},
      {"IS_ZERO(a)", "((a) == 0)", "COMPLEX(equal)(a, (T)(0))"},
      {"IS_NAN(a)", "isnan(a)", "COMPLEX(isnan)(a)"}};
  const std::string prefix = real_dtype(dtype) == Dtype::kFloat64 ? "DBL" : "FLT";
  ops::Macros macros = {{"EPSILON", prefix + "_EPSILON"}, {"SMALLEST", prefix + "_MIN"}};
  if (!is_complex(dtype)) macros.emplace_back("R", "T");
  for (const Spelling& each : kSpellings) {
    macros.emplace_back(each.name, is_complex(dtype) ? each.complex : each.real);
  }
  return macros;
}

ops::Recipe recipe_of(const KernelFile& file, Dtype dtype) {
  dialect::Body body;
  for (const std::string_view name : {file.follows, file.name}) {
    if (!name.empty()) body.source += runtime::kernel_file(fmt::format("linalg/{}.cl", name));
  }
  body.parameters = file.parameters;
  body.uses_index = body.loops = body.takes_complex = true;
  ops::Macros macros = arithmetic_of(dtype);
  macros.insert(macros.end(), file.macros.begin(), file.macros.end());
  return {dtype, body, macros};
}

}  // namespace

void require_matrices(std::string_view op, const Array& array) {
  if (array.ndim() >= 2) return;
  fail<LinAlgError>("{}: the array must be at least two-dimensional, not of shape {}", op,
                    to_string(array.shape()));
}

void require_square(std::string_view op, const Array& array) {
  require_matrices(op, array);
  if (rows_of(array) == columns_of(array)) return;
  fail<LinAlgError>("{}: the last two dimensions of shape {} must be square", op,
                    to_string(array.shape()));
}

Dtype working_dtype(std::string_view op, const std::vector<Array>& arrays) {
  const int device = arrays[0].device();
  Dtype dtype = Dtype::kFloat32;
  for (const Array& array : arrays) {
    if (array.dtype() == Dtype::kFloat16) {
      fail<TypeError>("{}: {} is unsupported in linalg; use float32 or float64", op,
                      name_of(array.dtype()));
    }
    dtype = promote_types(dtype, is_inexact(array.dtype()) ? array.dtype() : default_float(device));
  }
  engine::check_precision(op, dtype, device);
  return dtype;
}

Array adjoint(const Array& array) {
  return transposed(is_complex(array.dtype()) ? conjugate(array) : array);
}

Array to_stack(const Array& array) {
  return reshape(array, {batch_of(array).product(), rows_of(array), columns_of(array)});
}

Array from_stack(const Array& stack, const Dims& batch) {
  return reshape(stack, batch + stack.shape().slice(1, stack.ndim()));
}

std::pair<Span, Span> Span::halves(int64_t block) const {
  const int64_t middle = first + round_up(size() / 2, block);
  return {{first, middle}, {middle, end}};
}

Array part(const Array& stack, Span rows, Span columns) {
  return narrow(narrow(stack, 1, rows.first, rows.size()), 2, columns.first, columns.size());
}

Array copy_by_columns(const Array& stack, Dtype dtype) {
  const int64_t rows = rows_of(stack), padding = rows % kAliasingLength == 0 ? kPadding : 0;
  const Array storage({stack.shape()[0], columns_of(stack), rows + padding}, dtype, stack.device());
  Array copy = transposed(narrow(storage, 2, 0, rows));
  engine::copy("linalg", copy, stack);
  return copy;
}

Array identities(int64_t matrices, int64_t rows, int64_t columns, Dtype dtype, int device) {
  Array stack({matrices, rows, columns}, dtype, device);
  engine::copy("linalg", stack, 0);
  engine::copy("linalg", diagonals(stack), 1);
  return stack;
}

void subtract_product(const Array& c, const Array& a, const Array& b) {
  if (c.strides()[1] < c.strides()[2]) {  // so that the product lies as `c` does
    return subtract_product(transposed(c), transposed(b), transposed(a));
  }
  c -= blas::gemm(a, b, c.dtype());
}

const engine::BodyPtr& looping_body(const KernelFile& file, Dtype dtype) {
  return ops::builtin_body(body_name(file, dtype), [&] { return recipe_of(file, dtype); });
}

// Groups share a task even on an embedded GPU, where one work-item would take far too long.
void run_groups(const KernelFile& file, ops::Team team, int64_t groups,
                std::initializer_list<Array> arrays, engine::Geometry geometry) {
  const Dtype dtype = arrays.begin()->dtype();
  team.cooperative = true;
  const engine::BodyPtr& body = ops::grid_body(body_name(file, dtype), team, [&] {
    ops::Recipe recipe = recipe_of(file, dtype);
    recipe.body.source.insert(0, runtime::kernel_file("linalg/group.cl"));
    return recipe;
  });
  ops::run_grid(file.name, body, team, groups, arrays, std::move(geometry));
}

void run_alone(const KernelFile& file, int64_t tasks, std::initializer_list<Array> arrays,
               engine::Geometry geometry) {
  const Dtype dtype = arrays.begin()->dtype();
  const ops::Team team{1, false};
  const engine::BodyPtr& body =
      ops::grid_body(body_name(file, dtype), team, [&] { return recipe_of(file, dtype); });
  ops::run_grid(file.name, body, team, tasks, arrays, std::move(geometry));
}

Array memory_of(const Array& array) {
  const auto [first, last] = extent_of(array);
  return array.view({last - first + 1}, {1}, first);
}

}  // namespace clarray::linalg
