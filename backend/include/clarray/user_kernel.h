// Kernels written by the user, in the C++ that CuPy's classes of the same names take.
// docs/kernels.md describes the language. Source is translated at the first call for each set of
// dtypes, and a mistake in it throws CompileError there.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clarray/array.h"

namespace clarray {

class ElementwiseKernel {
 public:
  struct Definition {
    std::string in_params, out_params, operation;
    std::string name = "kernel";
    std::string preamble, loop_prep, after_loop;
    std::vector<std::string> options;  // such as "-DN=4"
  };

  explicit ElementwiseKernel(const Definition& definition);

  // Takes the inputs, or the inputs and then the outputs, and returns the outputs. `size` is the
  // number of elements when every array is raw.
  std::vector<Array> operator()(std::vector<Operand> arguments,
                                std::optional<int64_t> size = std::nullopt) const;

  size_t input_count() const;
  size_t output_count() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

class ReductionKernel {
 public:
  struct Definition {
    std::string in_params, out_params, map_expr, reduce_expr, post_map_expr;
    std::string identity;  // may be empty, if nothing empty is reduced
    std::string name = "reduce_kernel";
    std::string reduce_type;  // that of the first output if empty
    std::string preamble;
    std::vector<std::string> options;
  };

  explicit ReductionKernel(const Definition& definition);

  std::vector<Array> operator()(std::vector<Operand> arguments,
                                const std::optional<Dims>& axes = std::nullopt,
                                bool keepdims = false) const;

  size_t input_count() const;
  size_t output_count() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace clarray
