#include "runtime/programs.h"

#include <sstream>

#include "runtime/fail.h"
#include "runtime/interpreter.h"
#include "runtime/status.h"

namespace clarray::runtime {
namespace {

std::string numbered(const std::string& source) {
  std::istringstream lines(source);
  std::string result;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    result += fmt::format("{:4} {}\n", ++number, line);
  }
  return result;
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, cl::Device device, const DeviceInfo& info,
                           BinaryStore store)
    : context_(std::move(context)),
      device_(std::move(device)),
      options_(info.correctly_rounded_divide ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w"),
      toolchain_(fmt::format("clarray {}\n{}\n{}\n{}\n{}\n{}\n", version(), info.platform,
                             info.name, info.version, info.driver, options_)),
      store_(std::move(store)) {}

const cl::Program& ProgramCache::get(const std::string& source) {
  const Blocking blocking;
  const std::lock_guard lock(mutex_);
  if (const auto found = programs_.find(source); found != programs_.end()) return found->second;
  const std::string key = toolchain_ + source;
  std::optional<cl::Program> program = load(key);
  if (!program) {
    program = compile(source);
    save(key, *program);
  }
  return programs_.emplace(source, std::move(*program)).first->second;
}

std::optional<cl::Program> ProgramCache::load(const std::string& key) const {
  const std::optional<std::string> binary = store_.load(key);
  if (!binary) return std::nullopt;
  const cl::Program::Binaries binaries{std::vector<unsigned char>(binary->begin(), binary->end())};
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, {device_}, binaries, nullptr, &status);
  if (status != CL_SUCCESS || program.build(options_.c_str()) != CL_SUCCESS) return std::nullopt;
  std::vector<cl::Kernel> kernels;  // some drivers reject a binary only here
  if (program.createKernels(&kernels) != CL_SUCCESS || kernels.empty()) return std::nullopt;
  return program;
}

void ProgramCache::save(const std::string& key, const cl::Program& program) {
  if (!store_.enabled()) return;
  size_t bytes = 0;
  const auto get = [&](cl_program_info what, auto* value) {
    return clGetProgramInfo(program.get(), what, sizeof(*value), value, nullptr) == CL_SUCCESS;
  };
  if (!get(CL_PROGRAM_BINARY_SIZES, &bytes) || bytes == 0) return;  // some drivers export none
  std::string binary(bytes, '\0');
  char* data = binary.data();
  if (get(CL_PROGRAM_BINARIES, &data)) store_.save(key, binary);
}

cl::Program ProgramCache::compile(const std::string& source) {
  ++compile_count_;
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, source, false, &status);
  check(status, "clCreateProgramWithSource");
  status = program.build(options_.c_str());
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    fail<CompileError>(
        "clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE ({}) on {}, with options \"{}\":\n{}\n"
        "The source was:\n{}",
        status, device_.getInfo<CL_DEVICE_NAME>(), options_,
        program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_), numbered(source));
  }
  check(status, "clBuildProgram");
  return program;
}

}  // namespace clarray::runtime
