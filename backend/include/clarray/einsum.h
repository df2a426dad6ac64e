// Sums of products over labelled axes, as NumPy's einsum.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "clarray/array.h"
#include "clarray/creation.h"

namespace clarray {

struct EinsumOptions {
  std::optional<Array> out;
  std::optional<Dtype> dtype;  // to compute in
  Casting casting = Casting::kSameKind;
  Order order = Order::kKeep;

  // As NumPy's: each step takes these terms from the list, and appends their product.
  std::vector<Dims> path;
};

// Einstein's summation, with NumPy's subscripts: einsum("ij,jk->ik", {a, b}). Unless it has a path,
// it chooses the order of the products. With one operand and nothing to sum or cast, the result is
// a view.
Array einsum(std::string_view subscripts, const std::vector<Array>& operands,
             const EinsumOptions& options = {});

}  // namespace clarray
