#include "engine/recipe.h"

namespace clarray::engine {
namespace {

using AllocationPtr = std::shared_ptr<runtime::Allocation>;

// A smaller array saves too little to be worth a launch.
constexpr int64_t kLeastBytes = 1 << 20;

// A source is small if it is at most this part of the result.
constexpr uint64_t kSmallPart = 16;

// In a chain of residual blocks, this keeps the output of about one in six.
constexpr int kMostCommands = 16;

// The one operand that a plain elementwise command writes, if it is all of a large, new array.
// Shared memory may change at any time, so it is neither a result nor a source.
std::optional<size_t> find_result(const KernelCommand& command) {
  const dialect::Body& body = *command.body;
  if (command.reduced || body.loops || body.may_fault || command.is_untried ||
      has_raw_parameter(body))
    return std::nullopt;
  std::optional<size_t> result;
  bool suits = command.geometry.numbers.empty();
  command.for_arrays([&](size_t n, const Array& array, dialect::Passing passing) {
    suits = suits && !array.allocation().is_shared;
    if (!is_written(passing)) return;
    suits = suits && !result && !is_read(passing) && array.nbytes() >= kLeastBytes &&
            is_whole(array) && !array.allocation().has_value && !array.allocation().has_writer;
    result = n;
  });
  if (!suits || !result) return std::nullopt;
  command.for_arrays([&](size_t n, const Array& array, dialect::Passing) {
    suits = suits && (n == *result || !array.shares_allocation(*command.operands[*result].array()));
  });
  return suits ? result : std::nullopt;
}

}  // namespace

Recipe::Ptr Recipe::of(const Pending& pending, const std::function<Ptr(const Array&)>& recipe_of) {
  const KernelCommand& command = pending.command;
  const std::optional<size_t> result = find_result(command);
  if (!result) return nullptr;
  auto recipe = std::make_shared<Recipe>();
  recipe->op_ = pending.op;
  recipe->body_ = command.body;
  recipe->shape_ = command.shape;
  recipe->result_ = *result;
  recipe->bytes_ = command.operands[*result].array()->allocation_bytes();
  recipe->arguments_.resize(command.operands.size());
  for (size_t n = 0; n < command.operands.size(); ++n) {
    Argument& argument = recipe->arguments_[n];
    const Array* array = command.operands[n].array();
    if (array == nullptr) {
      argument.kept = command.operands[n];
      continue;
    }
    argument.view = {array->shape(), array->strides(), array->offset(), array->dtype()};
    if (n == *result) continue;
    argument.made_by = recipe_of(*array);
    if (argument.made_by) {
      recipe->commands_ += argument.made_by->commands_;
    } else if (array->allocation_bytes() * kSmallPart <= recipe->bytes_) {
      argument.kept = array->read_only();
    } else {
      argument.source = array->allocation().weak_from_this();
    }
  }
  const bool is_worthwhile = command.is_worth_recomputing || recipe->commands_ > 1;
  return is_worthwhile && recipe->commands_ <= kMostCommands ? recipe : nullptr;
}

const Array& Recipe::result_in(const KernelCommand& command) const {
  return *command.operands[result_].array();
}

void Recipe::for_sources(const std::function<void(const AllocationPtr&, bool)>& visit) const {
  for (size_t n = 0; n < arguments_.size(); ++n) {
    const Argument& argument = arguments_[n];
    if (argument.made_by) {
      argument.made_by->for_sources(visit);
    } else if (!argument.kept) {
      if (n != result_) visit(argument.source.lock(), false);
    } else if (const Array* array = argument.kept->array()) {
      visit(array->allocation().shared_from_this(), true);
    }
  }
}

void Recipe::replay(const AllocationPtr& result, runtime::Queue* queue, const Add& add) const {
  KernelCommand command{body_, shape_};
  command.operands.reserve(arguments_.size());
  for (size_t n = 0; n < arguments_.size(); ++n) {
    const auto& [kept, view, source, made_by] = arguments_[n];
    if (kept) {
      command.operands.push_back(kept->array() != nullptr ? kept->array()->unheld() : *kept);
      continue;
    }
    AllocationPtr allocation = n == result_ ? result : source.lock();
    if (made_by) {
      allocation = std::make_shared<runtime::Allocation>(result->device(), made_by->bytes_);
      made_by->replay(allocation, queue, add);
    }
    command.operands.emplace_back(
        Array::unheld(allocation, view.shape, view.strides, view.offset, view.dtype));
  }
  add(std::make_shared<Pending>(Pending{op_, std::move(command), queue}));
}

}  // namespace clarray::engine
