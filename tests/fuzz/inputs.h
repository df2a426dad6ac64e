// Source for fuzzing the translator: valid kernels that are damaged, and programs from a grammar.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "clarray/dtype.h"

namespace clarray::dialect::fuzz {

struct Input {
  enum Kind : uint8_t { kElementwise, kReduction, kRaw };

  Kind kind;
  // An operation and a preamble; a reduction's strings, in the order of ReductionSource; or a
  // module and the name of its kernel.
  std::vector<std::string> texts;
  Dtype dtype = Dtype::kFloat32;
  bool has_fp64 = true;
  bool is_contiguous = true;
};

// The valid kernels.
const std::vector<Input>& seeds();

// The same on every platform.
Input make_input(uint64_t seed);

// Gives the OpenCL C. It must throw nothing but CompileError.
std::string translate(const Input& input);

std::string to_string(const Input& input);

}  // namespace clarray::dialect::fuzz
