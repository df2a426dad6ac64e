#include "nn/checks.h"

#include "runtime/fail.h"

namespace clarray::nn {

void require_float(std::string_view op, std::string_view name, const Array& array) {
  if (!is_float(array.dtype())) {
    fail<TypeError>("{}: {} must be float16, float32 or float64, not {}", op, name,
                    name_of(array.dtype()));
  }
  engine::check_precision(op, array.dtype(), array.device());
}

void require(std::string_view op, std::string_view name, const Array& array, const Dims& shape,
             Dtype dtype) {
  if (array.dtype() != dtype) {
    fail<TypeError>("{}: {} must be {}, not {}", op, name, name_of(dtype), name_of(array.dtype()));
  }
  if (array.shape() != shape) {
    fail<ValueError>("{}: {} must have shape {}, not {}", op, name, to_string(shape),
                     to_string(array.shape()));
  }
}

}  // namespace clarray::nn
