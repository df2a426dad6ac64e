// Eigenvalues and singular values.
#include "clarray/linalg.h"
#include "clarray/manipulation.h"
#include "linalg/diagonalise.h"
#include "linalg/householder.h"
#include "linalg/stacks.h"
#include "ops/reduction.h"

namespace clarray::linalg {
namespace {

constexpr int64_t kMostRowsForJacobiOnCpu = 16;

struct Spectrum {
  Array values;  // (matrices, n), in order

  // (sides, matrices, n, n), as columns: the eigenvectors, or the left and right singular vectors.
  std::optional<Array> vectors;
};

Spectrum find_spectrum(std::string_view op, const Array& stack, bool is_hermitian,
                       bool needs_vectors) {
  const bool suits_qr = engine::tuning_of(stack.device()).loops_in_runs && stack.size() > 0 &&
                        rows_of(stack) > kMostRowsForJacobiOnCpu;
  const Diagonalised found = suits_qr
                                 ? diagonalise_by_qr(stack, is_hermitian, needs_vectors)
                                 : diagonalise_by_jacobi(op, stack, is_hermitian, needs_vectors);
  const Dtype dtype = stack.dtype();
  Spectrum spectrum{Array(stack.shape().slice(0, 2), real_dtype(dtype), stack.device())};
  KernelFile file{
      "spectrum",
      ops::flag(is_hermitian) + ops::flag(needs_vectors),
      {},
      {{"IS_HERMITIAN", ops::flag(is_hermitian)}, {"HAS_VECTORS", ops::flag(needs_vectors)}}};
  engine::KernelCommand command{nullptr, {spectrum.values.size()}};
  const auto move = [&](const Array& from, const Array& to) {
    file.parameters.insert(file.parameters.end(),
                           {{dtype, Passing::kRawInput}, {to.dtype(), Passing::kRawOutput}});
    command.operands.insert(command.operands.end(), {from, to});
  };
  move(found.diagonals, spectrum.values);
  if (needs_vectors) {
    spectrum.vectors = Array(found.sides.shape(), dtype, stack.device());
    move(found.sides, *spectrum.vectors);
  }
  command.body = looping_body(file, dtype);
  command.geometry.steps = 4 * static_cast<double>(stack.size());
  engine::submit(op, std::move(command));
  return spectrum;
}

Array side_of(const Spectrum& spectrum, int side) {
  return squeeze(narrow(*spectrum.vectors, 0, side, 1), Dims{0});
}

// CuPy takes float16 here, and gives it back.
Spectrum hermitian_spectrum(std::string_view op, const Array& a, Triangle triangle,
                            bool needs_vectors) {
  require_square(op, a);
  const Array wide = as_dtype(a, ops::widened(a.dtype()));
  const Array stack = to_stack(as_dtype(wide, working_dtype(op, {wide})));
  const Spectrum found =
      find_spectrum(op, triangle == Triangle::kLower ? stack : adjoint(stack), true, needs_vectors);
  const auto finished = [&](const Array& result) {
    return from_stack(is_float(a.dtype()) ? as_dtype(result, a.dtype()) : result, batch_of(a));
  };
  if (!needs_vectors) return {finished(found.values)};
  return {finished(found.values), finished(side_of(found, 0))};
}

// A stack as square matrices with the same singular values. Wide ones give their adjoints, and then
// tall ones give the R of their QR.
struct Squared {
  Squared(std::string_view op, const Array& a) : square(a) {
    require_matrices(op, a);
    const Dtype dtype = working_dtype(op, {a});
    is_wide = rows_of(a) < columns_of(a);
    square = as_dtype(is_wide ? adjoint(to_stack(a)) : to_stack(a), dtype);
    if (rows_of(a) == columns_of(a)) return;
    const QrFactors factors = factorise_qr(square);
    q = factors.q;
    square = factors.r;
  }

  Array square;
  std::optional<Reflections> q;
  bool is_wide;
};

}  // namespace

Eigensystem eigh(const Array& a, Triangle triangle) {
  const Spectrum spectrum = hermitian_spectrum("eigh", a, triangle, true);
  return {spectrum.values, *spectrum.vectors};
}

Array eigvalsh(const Array& a, Triangle triangle) {
  return hermitian_spectrum("eigvalsh", a, triangle, false).values;
}

SingularSystem svd(const Array& a, bool full_matrices) {
  const Squared squared("svd", a);
  const Spectrum spectrum = find_spectrum("svd", squared.square, false, true);
  Array left = side_of(spectrum, 0), right = side_of(spectrum, 1);
  const int64_t k = rows_of(left), rows = std::max(rows_of(a), columns_of(a));
  if (rows > k) {
    const Array whole =
        identities(left.shape()[0], rows, full_matrices ? rows : k, left.dtype(), left.device());
    engine::copy("svd", part(whole, {0, k}, {0, k}), left);
    if (squared.q) squared.q->apply(whole);
    left = whole;
  }
  if (squared.is_wide) std::swap(left, right);
  const Dims batch = batch_of(a);
  return {from_stack(left, batch), from_stack(spectrum.values, batch),
          from_stack(engine::contiguous(adjoint(right)), batch)};
}

Array svdvals(const Array& a) {
  const Spectrum spectrum = find_spectrum("svd", Squared("svd", a).square, false, false);
  return from_stack(spectrum.values, batch_of(a));
}

}  // namespace clarray::linalg
