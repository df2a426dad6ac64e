#pragma once

#include "clarray/error.h"

namespace clarray::blas {

// The driver will not build or launch one kernel, though it may well take another.
class Refusal : public Error {
 public:
  using Error::Error;
};

}  // namespace clarray::blas
