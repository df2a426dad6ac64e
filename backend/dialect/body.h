// What an op computes, as OpenCL C functions that the engine wraps in a kernel.
//
// Built-in ops and users' translated kernels both take this form. The source follows
// kernels/prelude.cl, and every file-scope name in it starts with the body's name, so that
// several bodies can share one program.
//
// An elementwise body defines
//
//   void NAME(parameters..., const clarray_site* site)
//
// and a reduction defines
//
//   typedef ... NAME_acc;
//   NAME_acc NAME_identity(shared..., site)
//   NAME_acc NAME_add(NAME_acc a, inputs and shared..., site)
//   NAME_acc NAME_combine(NAME_acc a, NAME_acc b, shared..., site)
//   void NAME_finish(NAME_acc a, outputs and shared..., site)
//
// where "shared" are the uniform and raw parameters. Each function takes the parameters that it
// sees in the order of `Body::parameters`. `add` takes one more term, which comes later than all
// those in `a`. A float16 output need not be rounded, since storing it rounds it anyway.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "clarray/dtype.h"

namespace clarray::dialect {

// How a parameter reaches the body. V is its value_type and S its storage_type (spelling.h).
enum class Passing : uint8_t {
  kInput,        // `V x`: this element of an array, or a scalar
  kUniform,      // `V x`: a scalar, which every function of a reduction sees
  kOutput,       // `V* y`: private memory, stored afterwards; the body always assigns it
  kInOut,        // the same, but it starts with the element's current value
  kTermOutput,   // as kOutput, but a fused reduction's `add` assigns it, once for each term
  kResultInput,  // `V x`: this element of an array like a reduction's outputs, which `finish` sees
  // `__global [const] S* x, const clarray_index* x_layout`: a whole array. The pointer is to its
  // first element, and the layout is {size, shape..., strides in elements...}.
  kRawInput,
  kRawOutput,
};

constexpr bool is_raw(Passing passing) {
  return passing == Passing::kRawInput || passing == Passing::kRawOutput;
}
// Whether a reduction's `finish` would take it, with an element for each output.
constexpr bool is_result(Passing passing) {
  return passing == Passing::kOutput || passing == Passing::kInOut ||
         passing == Passing::kResultInput;
}
constexpr bool is_written(Passing passing) {
  return passing == Passing::kOutput || passing == Passing::kInOut ||
         passing == Passing::kTermOutput || passing == Passing::kRawOutput;
}
constexpr bool is_read(Passing passing) {
  return passing != Passing::kOutput && passing != Passing::kTermOutput;
}

struct Parameter {
  Dtype dtype;
  Passing passing;
};

// A kernel that works out a sum for each element, as a matrix product does, and then runs an
// elementwise body, which finds it in `site->sum`. The body's first parameters are the core's own.
struct Core {
  std::string source;  // a template like kernels/map.cl, which ends in kernels/finish_run.cl
  Dtype sum;
  int group_size;
};

struct Body {
  std::string name;  // a C identifier; equal names mean equal bodies
  std::string source;
  std::vector<Parameter> parameters;
  bool uses_index = false;    // reads site->index or site->reduce_index, so axes keep their order
  bool loops = false;         // has a loop of its own, so an element may take long
  bool may_fault = false;     // calls clarray_fault
  bool is_serial = false;     // on a CPU alone: one work-item takes every element, in C order
  int accumulator_bytes = 0;  // of a reduction: at least sizeof(NAME_acc)
  // The type and name of each field, if NAME_acc is a struct that a CPU should keep apart.
  std::vector<std::pair<std::string_view, std::string_view>> accumulator_fields;
  int fused_bodies = 1;              // the number that it was made from
  std::shared_ptr<const Core> core;  // null if the engine chooses the kernel
  // Unless it says so, a body gets no complex parameter: `a * b` would compile, and be wrong.
  bool takes_complex = false;
  int random_key = -1;  // the parameter that is Philox's key; its counter is the next
};

bool has_raw_parameter(const Body& body);

// A parameter in a function's head, and in a call that hands it on.
std::string declare(const Parameter& parameter, std::string_view name);
std::string forward(const Parameter& parameter, std::string_view name);

}  // namespace clarray::dialect
