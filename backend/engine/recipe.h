// The elementwise commands that made an array, kept so that they can make it again.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/window.h"
#include "runtime/allocation.h"

namespace clarray::engine {

// The *sources* are the arrays that the commands start from. A recipe keeps only the small ones.
class Recipe {
 public:
  using Ptr = std::shared_ptr<const Recipe>;
  using Add = std::function<void(std::shared_ptr<Pending>)>;

  // Null unless the command is cheap, writes all of a new array, and either is worth recomputing
  // or reads an array for which `recipe_of` has a recipe. Call it before the command is added.
  static Ptr of(const Pending& pending, const std::function<Ptr(const Array&)>& recipe_of);

  const Array& result_in(const KernelCommand& command) const;

  // Calls `visit(allocation, is_small)` on each source, which is null if it is gone.
  void for_sources(
      const std::function<void(const std::shared_ptr<runtime::Allocation>&, bool)>& visit) const;

  // Adds the commands that write `result`. Every source must be there.
  void replay(const std::shared_ptr<runtime::Allocation>& result, runtime::Queue* queue,
              const Add& add) const;

 private:
  struct View {
    Dims shape, strides;
    int64_t offset;
    Dtype dtype;
  };

  // A scalar, the result, a source or another recipe's result.
  struct Argument {
    std::optional<Operand> kept;
    View view;
    std::weak_ptr<runtime::Allocation> source;
    Ptr made_by;
  };

  std::string op_;
  BodyPtr body_;
  Dims shape_;
  std::vector<Argument> arguments_;
  size_t result_ = 0;
  uint64_t bytes_ = 0;
  int commands_ = 1;
};

}  // namespace clarray::engine
