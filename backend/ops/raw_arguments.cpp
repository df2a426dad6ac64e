#include "ops/raw_arguments.h"

#include <algorithm>
#include <cstring>

#include "dialect/lowering/storage.h"
#include "engine/command.h"
#include "runtime/fail.h"

namespace clarray::ops {
namespace {

using dialect::RawParameter;
using engine::GridCommand;

// Whether its elements fill a stretch of memory that starts at the first, in any order of axes.
bool is_dense(const Array& array) {
  if (array.is_c_contiguous()) return true;
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (int axis = 0; axis < array.ndim(); ++axis) {
    if (array.shape()[axis] > 1) axes.emplace_back(array.strides()[axis], array.shape()[axis]);
  }
  std::sort(axes.begin(), axes.end());
  int64_t filled = 1;
  for (const auto& [stride, length] : axes) {
    if (stride != filled) return false;
    filled *= length;
  }
  return true;
}

// Signs may differ, since C code often reads the bits of one integer type as another.
bool may_point_at(const RawParameter& parameter, Dtype given) {
  if (!parameter.dtype || (parameter.points_at_struct && given == Dtype::kUInt8)) return true;
  const Dtype wanted = *parameter.dtype;
  return real_dtype(given) == wanted ||
         (!is_inexact(given) && !is_inexact(wanted) && itemsize(given) == itemsize(wanted));
}

std::string bytes_of(const Scalar& number, Dtype dtype) {
  const Scalar value = number.to(dtype);
  return dialect::bytes_of(
      {dtype, is_float(dtype) ? 0 : static_cast<int64_t>(value.low_bits()), value.to_double()});
}

// One argument, with its parameter.
struct Binding {
  template <typename Exception>
  [[noreturn]] void refuse(std::string_view reason) const {
    fail<Exception>("{}: argument {} is for `{} {}`, {}", op, position + 1, parameter.type,
                    parameter.name, reason);
  }

  // What it points at, or null.
  const Array* target() const {
    const Array* array = array_of(argument);
    if (!array) {
      const Scalar* number = std::get_if<Scalar>(&argument.value);
      const bool is_zero = number && is_integer(number->dtype()) && number->to_double() == 0;
      if (is_zero || std::holds_alternative<std::nullptr_t>(argument.value)) return nullptr;
      refuse<TypeError>("so it must be a device array, and not a number, an address or host data");
    }
    if (std::holds_alternative<Array>(argument.value)) {
      if (!may_point_at(parameter, array->dtype())) {
        refuse<TypeError>(
            fmt::format("so it must be {}, not {}; use astype, or view to keep the bits",
                        name_of(*parameter.dtype), name_of(array->dtype())));
      }
      if (parameter.dtype) engine::check_precision(op, *parameter.dtype, array->device());
    }
    if (array->size() == 0) return nullptr;
    if (!is_dense(*array)) {
      refuse<ValueError>(
          "but it is a view that is not contiguous; copy it with ascontiguousarray, or pass its "
          "`data` if the kernel applies the strides");
    }
    if (offset_of(*array) % parameter.alignment != 0) {
      refuse<ValueError>(fmt::format(
          "but this view does not start at a multiple of {} bytes; copy it", parameter.alignment));
    }
    return array;
  }

  static int64_t offset_of(const Array& array) { return array.offset() * itemsize(array.dtype()); }

  Scalar number(Dtype dtype) const {
    const Scalar* given = std::get_if<Scalar>(&argument.value);
    if (!given) refuse<TypeError>("so it must be a number on the host");
    const Dtype from = given->dtype();
    if (is_complex(from) || (is_float(from) && !is_float(dtype))) {
      refuse<TypeError>(fmt::format("and cannot be {}", to_string(*given)));
    }
    if (is_integer(dtype) && !given->fits(dtype))
      refuse<OverflowError>(fmt::format("which cannot hold {}", to_string(*given)));
    return *given;
  }

  std::string value() const {
    if (parameter.kind == RawParameter::kNumber)
      return bytes_of(number(*parameter.dtype), *parameter.dtype);
    const Scalar* given = std::get_if<Scalar>(&argument.value);
    const std::optional<Dtype> part = parameter.dtype;
    if (given && part && is_float(*part) &&
        parameter.size == 2 * itemsize(*part)) {  // a complex number
      return bytes_of(given->to_double(), *part) + bytes_of(given->imag(), *part);
    }
    const auto* bytes = std::get_if<RawArgument::Bytes>(&argument.value);
    if (!bytes || bytes->empty())
      refuse<TypeError>(
          "so it must be a struct, such as a NumPy array with one structured element");
    if (parameter.size != 0 && static_cast<int64_t>(bytes->size()) != parameter.size) {
      refuse<TypeError>(fmt::format("which has {} bytes, not {}", parameter.size, bytes->size()));
    }
    return *bytes;
  }

  std::string_view op;
  size_t position;
  const RawParameter& parameter;
  const RawArgument& argument;
};

void put(std::string& packed, int64_t position, int64_t value) {
  std::memcpy(&packed[position], &value, sizeof(value));
}

// OpenCL takes no empty local memory.
GridCommand::LocalMemory local_memory(int64_t bytes) {
  return {static_cast<size_t>(std::max<int64_t>(bytes, 1))};
}

int64_t bind_cuda(std::string_view op, const dialect::RawProgram& program,
                  const std::vector<RawArgument>& arguments, const std::vector<Array>& variables,
                  int64_t shared_bytes, GridCommand& command) {
  std::string packed(program.packed_bytes, '\0');
  put(packed, 0, shared_bytes);
  for (size_t k = 0; k < arguments.size(); ++k) {
    const RawParameter& parameter = program.parameters[k];
    const Binding binding{op, k, parameter, arguments[k]};
    if (parameter.kind != RawParameter::kPointer) {
      packed.replace(parameter.position, parameter.size, binding.value());
    } else if (const Array* array = binding.target()) {
      command.arguments.emplace_back(GridCommand::Buffer{*array, parameter.is_written});
      put(packed, parameter.position, Binding::offset_of(*array));
      put(packed, parameter.position + 8, array->nbytes() / parameter.size);
    } else {
      command.arguments.emplace_back(GridCommand::Buffer{});
    }
  }
  for (const Array& variable : variables)
    command.arguments.emplace_back(GridCommand::Buffer{variable, true});
  if (program.may_fault) command.arguments.emplace_back(GridCommand::FaultRecord{});
  if (program.has_dynamic_shared) command.arguments.emplace_back(local_memory(shared_bytes));
  command.arguments.emplace_back(std::move(packed));
  return shared_bytes;
}

int64_t bind_opencl(std::string_view op, const dialect::RawProgram& program,
                    const std::vector<RawArgument>& arguments, std::optional<int64_t> shared_bytes,
                    GridCommand& command) {
  std::vector<int64_t> offsets;
  int64_t local_bytes = 0;
  size_t k = 0;
  for (const RawParameter& parameter : program.parameters) {
    if (parameter.kind == RawParameter::kLocalMemory && shared_bytes) {
      command.arguments.emplace_back(local_memory(local_bytes = *shared_bytes));
      continue;
    }
    const Binding binding{op, k, parameter, arguments[k]};
    ++k;
    if (parameter.kind == RawParameter::kLocalMemory) {
      const auto bytes = static_cast<int64_t>(binding.number(Dtype::kUInt32).low_bits());
      command.arguments.emplace_back(local_memory(bytes));
      local_bytes += bytes;
    } else if (parameter.kind != RawParameter::kPointer) {
      command.arguments.emplace_back(binding.value());
    } else {
      const Array* array = binding.target();
      command.arguments.emplace_back(
          GridCommand::Buffer{array ? std::optional(*array) : std::nullopt, parameter.is_written});
      offsets.push_back(array ? Binding::offset_of(*array) : 0);
    }
  }
  for (const int64_t offset : offsets)
    command.arguments.emplace_back(dialect::bytes_of({Dtype::kInt64, offset}));
  return local_bytes;
}

}  // namespace

const Array* array_of(const RawArgument& argument) {
  const auto* memory = std::get_if<RawArgument::Memory>(&argument.value);
  return memory ? &memory->array : std::get_if<Array>(&argument.value);
}

int64_t bind_arguments(std::string_view op, const dialect::RawProgram& program,
                       const std::vector<RawArgument>& arguments,
                       const std::vector<Array>& variables, int64_t shared_bytes,
                       GridCommand& command) {
  const std::vector<RawParameter>& parameters = program.parameters;
  const auto is_local = [](const RawParameter& parameter) {
    return parameter.kind == RawParameter::kLocalMemory;
  };
  const bool sizes_local = shared_bytes > 0 &&
                           std::count_if(parameters.begin(), parameters.end(), is_local) == 1 &&
                           arguments.size() + 1 == parameters.size();
  if (arguments.size() != parameters.size() && !sizes_local) {
    std::string list;
    for (const RawParameter& parameter : parameters)
      list += fmt::format("{}{} {}", list.empty() ? "" : ", ", parameter.type, parameter.name);
    fail<TypeError>("{}({}) takes {} argument(s), not {}", op, list, parameters.size(),
                    arguments.size());
  }
  command.arguments.reserve(2 * parameters.size() + 3);
  if (program.is_cuda) return bind_cuda(op, program, arguments, variables, shared_bytes, command);
  return bind_opencl(op, program, arguments,
                     sizes_local ? std::optional(shared_bytes) : std::nullopt, command);
}

}  // namespace clarray::ops
