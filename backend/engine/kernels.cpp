#include "engine/kernels.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "engine/codegen.h"
#include "runtime/discovery.h"
#include "runtime/status.h"

namespace clarray::engine {

using runtime::check;

void print_if_asked(std::string label, const std::string& source) {
  const char* wanted = std::getenv("CLARRAY_PRINT_KERNELS");
  if (wanted == nullptr || std::string_view(wanted) != "1") return;
  std::replace_if(
      label.begin(), label.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  std::fputs(fmt::format("// clarray kernel: {}\n{}\n", label, source).c_str(), stderr);
}

bool Kernels::find(Launch& launch) {
  if (launch.kernel != nullptr) return true;
  auto& kernels = launch.parts > 1 ? batched_ : plain_;
  const auto found = kernels.find(launch.first().key);
  if (found != kernels.end()) launch.kernel = &found->second;
  return launch.kernel != nullptr;
}

Kernels::Recipe Kernels::recipe_for(Launch& launch) const {
  const Plan& plan = launch.first().plan;
  Recipe recipe{launch.first().key,
                generate_source(plan, launch.parts, tuning_, context_.info().fp64), launch.parts,
                plan.local_bytes_per_item(),
                plan.form == Form::kCore ? plan.command->body->core->group_size : 0};
  if (!std::exchange(launch.is_being_built, true)) print_if_asked(launch.label(), recipe.source);
  return recipe;
}

Kernel Kernels::build(const Recipe& recipe) const {
  const DeviceInfo& info = context_.info();
  cl_int status = CL_SUCCESS;
  cl::Kernel handle(context_.programs().get(recipe.source), kKernelName, &status);
  check(status, "clCreateKernel");
  size_t limit = 1;
  check(clGetKernelWorkGroupInfo(handle.get(), runtime::device_handle(info),
                                 CL_KERNEL_WORK_GROUP_SIZE, sizeof(limit), &limit, nullptr),
        "clGetKernelWorkGroupInfo");
  if (static_cast<size_t>(recipe.fixed_group_size) > limit) {
    check(CL_INVALID_WORK_GROUP_SIZE, "a kernel with work-groups of a fixed size");
  }
  if (recipe.fixed_group_size > 0) return {std::move(handle), recipe.fixed_group_size, 1, false};
  size_t usual = std::min(info.max_work_group_size, info.max_work_item_sizes[0]);
  if (recipe.local_bytes_per_item > 0) {
    usual = std::min<uint64_t>(usual, info.local_memory / 2 / recipe.local_bytes_per_item);
  }
  int64_t group_size = tuning_.group_size;
  while (group_size > 1 && static_cast<size_t>(group_size) > std::min(limit, usual))
    group_size /= 2;
  const bool is_cramped =
      group_size < tuning_.group_size && static_cast<size_t>(group_size) * 2 <= usual;
  return {std::move(handle), group_size, recipe.parts, is_cramped};
}

void Kernels::keep(const Recipe& recipe, Kernel kernel) {
  (recipe.parts > 1 ? batched_ : plain_).try_emplace(recipe.key, std::move(kernel));
}

}  // namespace clarray::engine
