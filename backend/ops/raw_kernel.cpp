#include "clarray/raw_kernel.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "clarray/transfer.h"
#include "dialect/syntax/diagnostics.h"
#include "engine/codegen.h"
#include "ops/raw_arguments.h"
#include "runtime/discovery.h"
#include "runtime/fail.h"

namespace clarray {
namespace {

dialect::RawTarget target_of(int device) {
  const DeviceInfo& info = runtime::device_info(device);
  return {info.fp64,
          cl::Device(runtime::device_handle(info), true).getInfo<CL_DEVICE_EXTENSIONS>()};
}

// Values that are made once for each key. Making one may let go of the interpreter's lock, so this
// lock is not held meanwhile, and the loser of a race drops its own.
template <typename Key, typename Value>
class Cache {
 public:
  template <typename Make>
  const Value& get(const Key& key, const Make& make) {
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = values_.find(key); found != values_.end()) return found->second;
    }
    Value value = make();
    const std::lock_guard lock(mutex_);
    return values_.try_emplace(key, std::move(value)).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<Key, Value> values_;
};

std::array<size_t, 3> three_axes(std::string_view op, std::string_view what, const Dims& lengths,
                                 int64_t least) {
  const auto is_bad = [&](int64_t length) { return length < least || length > INT32_MAX; };
  if (lengths.empty() || lengths.size() > 3 ||
      std::any_of(lengths.begin(), lengths.end(), is_bad)) {
    fail<ValueError>("{}: the {} must be one to three lengths from {} to 2^31 - 1, not {}", op,
                     what, least, to_string(lengths));
  }
  std::array<size_t, 3> axes{1, 1, 1};
  std::copy(lengths.begin(), lengths.end(), axes.begin());
  return axes;
}

void check_sizes(std::string_view op, const engine::GridCommand& command, int64_t private_bytes,
                 const DeviceInfo& device) {
  const auto& [x, y, z] = command.threads;
  const auto& [most_x, most_y, most_z] = device.max_work_item_sizes;
  if (x > most_x || y > most_y || z > most_z ||
      static_cast<double>(x) * y * z > device.max_work_group_size) {
    fail<ValueError>(
        "{}: a block of {} x {} x {} threads is too large for {}, which takes {} in all, and at "
        "most {} x {} x {}",
        op, x, y, z, device.name, device.max_work_group_size, most_x, most_y, most_z);
  }
  // A CPU's driver keeps a whole block's variables on one stack, and crashes if they do not fit.
  constexpr int64_t kStackBytes = 4 << 20;
  if (device.type == DeviceType::kCpu &&
      private_bytes > kStackBytes / static_cast<int64_t>(x * y * z)) {
    fail<ValueError>(
        "{}: each thread has {} bytes of local arrays and structs, so {} takes at most {} threads "
        "in a block, not {}",
        op, private_bytes, device.name, kStackBytes / private_bytes, x * y * z);
  }
  const auto& groups = command.groups;
  const double blocks = static_cast<double>(groups[0]) * groups[1] * groups[2];
  if (blocks > UINT32_MAX || (device.address_bits < 64 && blocks * x * y * z > UINT32_MAX)) {
    fail<ValueError>("{}: a grid of {} x {} x {} blocks is too large for {}", op, groups[0],
                     groups[1], groups[2], device.name);
  }
}

}  // namespace

struct RawModule::State {
  const Array& variable(const dialect::RawVariable& declared, int device) {
    return variables.get({device, declared.name}, [&] {
      std::string bytes = declared.initial_bytes;
      const Array array({declared.size}, Dtype::kUInt8, device);
      engine::copy("RawModule", array, 0);
      if (!bytes.empty())
        upload(array.view({static_cast<int64_t>(bytes.size())}, {1}, 0), bytes.data());
      return array;
    });
  }

  std::vector<dialect::RawVariable> declared_variables(int device) const {
    constexpr std::string_view kLabel = "RawModule";
    if (!dialect::is_cuda(source, kLabel)) return {};
    return dialect::variables_of(source, kLabel, target_of(device));
  }

  dialect::RawSource source;
  Cache<std::pair<int, std::string>, Array> variables;
};

RawModule::RawModule(std::string code, const std::vector<std::string>& options)
    : state_(std::make_shared<State>()) {
  state_->source = {std::move(code), dialect::parse_options(options)};
}

RawModule RawModule::from_file(const std::string& path, const std::vector<std::string>& options) {
  std::ifstream file(std::filesystem::u8path(path), std::ios::binary);
  std::string code(dialect::kMaxSourceBytes + 1, '\0');  // enough to be refused
  file.read(code.data(), static_cast<std::streamsize>(code.size()));
  if (!file && !file.eof()) fail<ValueError>("RawModule: cannot read the file {}", path);
  code.resize(file.gcount());
  return RawModule(std::move(code), options);
}

Array RawModule::get_global(const std::string& name, int device) const {
  for (const dialect::RawVariable& variable : state_->declared_variables(device)) {
    if (variable.name == name) return state_->variable(variable, device);
  }
  fail<ValueError>(
      "get_global: the module has no __device__ or __constant__ variable '{}' that can change",
      name);
}

void RawModule::check(int device) const { state_->declared_variables(device); }

struct RawKernel::State {
  struct Built {
    dialect::RawProgram program;
    std::vector<Array> variables;
    const engine::GridKernel* kernel;
  };

  const Built& built(int device, bool is_wide) {
    return builds.get({device, is_wide}, [&] {
      const dialect::RawSource& source = module.state_->source;
      const DeviceInfo& info = runtime::device_info(device);
      Built result{(dialect::is_cuda(source, name)
                        ? dialect::translate_cuda
                        : dialect::adapt_opencl)(source, name, target_of(device))};
      const dialect::RawProgram& program = result.program;
      if (static_cast<uint64_t>(program.shared_bytes) > info.local_memory) {
        fail<CompileError>("kernel '{}' has {} bytes of __shared__ memory, and {} allows {}", name,
                           program.shared_bytes, info.name, info.local_memory);
      }
      result.kernel = &engine::build_grid_kernel(
          name, device,
          program.is_cuda
              ? engine::with_prelude(program.source, is_wide, engine::tuning_of(device), info.fp64)
              : program.source,
          program.entry);
      for (const dialect::RawVariable& variable : program.variables)
        result.variables.push_back(module.state_->variable(variable, device));
      return result;
    });
  }

  State(RawModule source, std::string kernel_name)
      : module(std::move(source)), name(std::move(kernel_name)) {}

  RawModule module;
  std::string name;
  Cache<std::pair<int, bool>, Built> builds;
};

RawKernel::RawKernel(const RawModule& module, std::string name)
    : state_(std::make_shared<State>(module, std::move(name))) {
  if (state_->name.empty() || state_->name.find('\0') != std::string::npos) {
    fail<ValueError>("a kernel's name cannot be empty or hold a NUL");
  }
}

RawKernel::RawKernel(std::string code, std::string name, const std::vector<std::string>& options)
    : RawKernel(RawModule(std::move(code), options), std::move(name)) {}

void RawKernel::operator()(const Dims& grid, const Dims& block,
                           const std::vector<RawArgument>& arguments, int64_t shared_bytes) const {
  const std::string& name = state_->name;
  std::optional<int> device;
  bool is_wide = false;
  for (const RawArgument& argument : arguments) {
    const Array* array = ops::array_of(argument);
    if (array && !device) device = array->device();
    is_wide |= array && array->nbytes() > INT32_MAX;
  }
  if (shared_bytes < 0)
    fail<ValueError>("{}: the size of shared memory is negative: {}", name, shared_bytes);
  const State::Built& built = state_->built(device ? *device : current_device(), is_wide);
  const DeviceInfo& info = devices()[built.kernel->device];
  engine::GridCommand command{built.kernel, three_axes(name, "grid", grid, 0),
                              three_axes(name, "block", block, 1),
                              static_cast<cl_uint>(std::max(grid.size(), block.size()))};
  check_sizes(name, command, built.program.private_bytes, info);
  const uint64_t local_bytes =
      std::max<uint64_t>(built.program.shared_bytes,
                         built.program.is_cuda ? 0 : built.kernel->local_bytes) +
      ops::bind_arguments(name, built.program, arguments, built.variables, shared_bytes, command);
  if (local_bytes > info.local_memory) {
    fail<ValueError>("{}: {} bytes of shared memory are more than the {} that {} has", name,
                     local_bytes, info.local_memory, info.name);
  }
  if (grid.product() != 0) engine::submit(name, std::move(command));
}

RawKernel::Attributes RawKernel::attributes(int device) const {
  const State::Built& built = state_->built(device, /*is_wide=*/false);
  const engine::GridKernel& kernel = *built.kernel;
  // The driver counts its own needs too, and the votes of threads that may part ways.
  const int64_t taken =
      std::max(built.program.shared_bytes, static_cast<int64_t>(kernel.local_bytes));
  return {static_cast<int64_t>(kernel.most_threads),
          built.program.is_cuda ? built.program.shared_bytes : taken,
          std::max<int64_t>(static_cast<int64_t>(devices()[device].local_memory) - taken, 0),
          static_cast<int64_t>(kernel.private_bytes)};
}

}  // namespace clarray
