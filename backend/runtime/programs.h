#pragma once

#include <CL/opencl.hpp>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "clarray/device.h"
#include "runtime/binary_store.h"

namespace clarray::runtime {

// Builds OpenCL C for one device, and caches the result in memory and on disk.
class ProgramCache {
 public:
  ProgramCache(cl::Context context, cl::Device device, const DeviceInfo& info, BinaryStore store);

  // Throws CompileError with the driver's log and the numbered source.
  const cl::Program& get(const std::string& source);

  int compile_count() const { return compile_count_; }

 private:
  std::optional<cl::Program> load(const std::string& key) const;
  void save(const std::string& key, const cl::Program& program);
  cl::Program compile(const std::string& source);

  cl::Context context_;
  cl::Device device_;
  std::string options_;
  std::string toolchain_;  // all that shapes a binary, besides its source
  BinaryStore store_;
  std::mutex mutex_;
  std::unordered_map<std::string, cl::Program> programs_;
  std::atomic<int> compile_count_{0};
};

}  // namespace clarray::runtime
