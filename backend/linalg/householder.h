// QR by Householder's reflections, I - tau v v'.
#pragma once

#include "clarray/array.h"

namespace clarray::linalg {

// A product of reflections for each matrix of a stack.
struct Reflections {
  // Replaces the stack x with Q x, or with Q' x.
  void apply(const Array& x, bool is_adjoint = false) const;

  Array vectors;  // each column is a v, which starts with a one on the diagonal
  Array taus;     // (matrices, reflections)
};

struct QrFactors {
  Reflections q;
  Array r;  // with as many rows as there are reflections
};
QrFactors factorise_qr(const Array& stack);

}  // namespace clarray::linalg
