// Whole kernels in CUDA C or OpenCL C, launched on a grid of blocks. docs/raw-kernels.md describes
// them. Source is compiled at its first use on each device, and a mistake throws CompileError
// there.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "clarray/array.h"

namespace clarray {

// An array or `nullptr` for a pointer, a number, or the bytes of a struct.
struct RawArgument {
  // An array's bytes, for a pointer of any type.
  struct Memory {
    Array array;
  };
  using Bytes = std::string;

  // NOLINTBEGIN(google-explicit-constructor)
  RawArgument(Array array) : value(std::move(array)) {}
  RawArgument(Memory memory) : value(std::move(memory)) {}
  RawArgument(Scalar scalar) : value(scalar) {}
  RawArgument(std::nullptr_t) {}
  template <typename T, typename = std::enable_if_t<kIsNumber<T>>>
  RawArgument(T number) : value(Scalar(number)) {}
  // NOLINTEND(google-explicit-constructor)
  explicit RawArgument(Bytes bytes) : value(std::move(bytes)) {}

  template <typename T>
  static RawArgument of_struct(const T& object) {
    static_assert(std::is_trivially_copyable_v<T>);
    return RawArgument(Bytes(reinterpret_cast<const char*>(&object), sizeof(T)));
  }

  std::variant<std::nullptr_t, Array, Memory, Scalar, Bytes> value;
};

class RawModule;

class RawKernel {
 public:
  struct Attributes {
    int64_t max_threads_per_block;
    int64_t shared_bytes;  // static
    int64_t max_dynamic_shared_bytes;
    int64_t private_bytes;  // of each thread
  };

  // `name` may be an instance of a template, such as "scale<float>".
  RawKernel(const RawModule& module, std::string name);
  RawKernel(std::string code, std::string name, const std::vector<std::string>& options = {});

  // `grid` counts blocks and `block` counts threads, each along one to three axes. It runs on the
  // device of its arrays, in the current stream.
  void operator()(const Dims& grid, const Dims& block, const std::vector<RawArgument>& arguments,
                  int64_t shared_bytes = 0) const;

  // This compiles it, if no launch has.
  Attributes attributes(int device = current_device()) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Kernels that share their source, and its __device__ and __constant__ variables.
class RawModule {
 public:
  explicit RawModule(std::string code, const std::vector<std::string>& options = {});

  // The path is in UTF-8. Throws ValueError if the file cannot be read.
  static RawModule from_file(const std::string& path, const std::vector<std::string>& options = {});

  RawKernel get_function(std::string name) const { return {*this, std::move(name)}; }

  // A variable's bytes, as a uint8 array through which it can be read and written.
  Array get_global(const std::string& name, int device = current_device()) const;

  // Reads the source, as far as can be done without choosing a kernel.
  void check(int device = current_device()) const;

 private:
  friend class RawKernel;
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace clarray
