#include "ops/grid.h"

#include <fmt/core.h>

#include <unordered_map>

#include "ops/refusal.h"
#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"
#include "runtime/per_device.h"

namespace clarray::ops {
namespace {

// Fewer work-items than this gain too little from sharing a task.
constexpr int kSmallestCooperativeTeam = 32;

// The largest team that a device has not refused, for each family of kernels.
class TeamSizes {
 public:
  explicit TeamSizes(int device) : usual_(engine::tuning_of(device).group_size) {
    const DeviceInfo& info = devices()[device];
    const size_t limit = std::min(info.max_work_group_size, info.max_work_item_sizes[0]);
    while (static_cast<size_t>(usual_) > limit) usual_ /= 2;
  }

  int get(const std::string& family) {
    const std::lock_guard lock(mutex_);
    const auto found = lowered_.find(family);
    return found != lowered_.end() ? found->second : usual_;
  }
  void lower(const std::string& family, int size) {
    const std::lock_guard lock(mutex_);
    lowered_[family] = size;
  }

 private:
  int usual_;
  std::mutex mutex_;
  std::unordered_map<std::string, int> lowered_;
};

}  // namespace

void with_team(int device, const std::string& family, const std::function<void(Team)>& work) {
  const bool can_cooperate = engine::tuning_of(device).cooperative;
  TeamSizes& sizes = runtime::per_device<TeamSizes>(device);
  for (int size = sizes.get(family);; sizes.lower(family, size /= 2)) {
    try {
      return work({size, can_cooperate && size >= kSmallestCooperativeTeam});
    } catch (const Refusal& refusal) {
      if (size == 1) throw CompileError(refusal.what());
    }
  }
}

const engine::BodyPtr& grid_body(const std::string& name, Team team,
                                 const std::function<Recipe()>& recipe) {
  const std::string full_name =
      fmt::format("{}_{}{}", name, team.cooperative ? "team" : "solo", team.size);
  return builtin_body(full_name, [&] {
    Recipe made = recipe();
    made.macros.emplace_back("GROUP", std::to_string(team.size));
    std::string arrays;
    for (size_t n = 0; n < made.body.parameters.size(); ++n) {
      arrays += fmt::format("arg{0} + offset_{0}, ", n);
    }
    const Macros macros = {{"GROUP", std::to_string(team.size)},
                           {"COOPERATIVE", flag(team.cooperative)},
                           {"BODY", full_name},
                           {"SHARED", full_name + "_shared"},
                           {"ARRAYS", arrays}};
    made.body.core = std::make_shared<dialect::Core>(dialect::Core{
        dialect::with_macros(macros, runtime::kernel_file("grid.cl")), Dtype::kInt32, team.size});
    return made;
  });
}

void run_grid(std::string_view op, const engine::BodyPtr& body, Team team, int64_t tasks,
              std::initializer_list<Array> arrays, engine::Geometry geometry) {
  engine::KernelCommand command{body, {tasks}};
  command.operands.reserve(arrays.size());
  for (const Array& array : arrays) {
    command.operands.emplace_back(
        array.ndim() == 1 ? array : array.view({array.size()}, {1}, array.offset()));
  }
  const int64_t busy_items = engine::tuning_of(arrays.begin()->device()).busy_items;
  command.grid = {team.cooperative ? tasks : ceil_divide(tasks, team.size),
                  ceil_divide(busy_items, team.size)};
  command.geometry = std::move(geometry);
  submit_on_trial(op, std::move(command));
}

}  // namespace clarray::ops
