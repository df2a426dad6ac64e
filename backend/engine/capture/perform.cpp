#include "engine/capture/perform.h"

#include "engine/capture/recompute.h"
#include "engine/engine.h"

namespace clarray::engine {
namespace {

using Step = Trace::Step;
using View = Trace::View;

constexpr const char* kUnfinished = "the captured call that was to compute it did not finish";

void end_deferrals(const Binding& binding, bool checks_limit) {
  for (const std::optional<Array>& array : binding) {
    if (array) array->allocation().end_deferral(checks_limit);
  }
}

class Performance {
 public:
  Performance(const Trace& trace, const Binding& binding, std::shared_ptr<Tape> tape)
      : trace_(trace), engine_(Engine::of(trace.device)), arrays_(binding), tape_(std::move(tape)) {
    arrays_.resize(trace.memories.size());
  }

  void run() {
    std::vector<size_t> last_use(arrays_.size());
    for (size_t n = 0; n < trace_.steps.size(); ++n) {
      Step::for_views(trace_.steps[n], [&](const View& view) { last_use[view.memory] = n; });
    }
    size_t next = 0;
    try {
      std::optional<Engine::Taping> taping;
      if (tape_) taping.emplace(engine_, arrays_);
      for (; next < trace_.steps.size(); ++next) {
        submit_step(trace_.steps[next]);
        Step::for_views(trace_.steps[next], [&](const View& view) {
          if (last_use[view.memory] == next && is_temporary(view)) arrays_[view.memory].reset();
        });
      }
      if (tape_) engine_.flush();
      end_deferrals(arrays_, true);
    } catch (...) {
      give_up_from(next);
      throw;
    }
  }

 private:
  bool is_temporary(const View& view) const {
    return trace_.memories[view.memory].kind == Trace::Memory::kTemporary;
  }

  Array array_for(const View& view) {
    std::optional<Array>& whole = arrays_[view.memory];
    const auto bytes = static_cast<int64_t>(trace_.memories[view.memory].bytes);
    if (!whole) whole.emplace(Dims{bytes}, Dtype::kUInt8, trace_.device);
    whole->allocation().end_deferral(true);
    return view.in(*whole);
  }

  void submit_step(const Step& step) {
    if (step.is_opaque()) {
      OpaqueCommand command = step.opaque;
      Step::for_views(step, [&](const View& view) {
        (view.is_written ? command.writes : command.reads).push_back(array_for(view));
      });
      engine_.run(step.op, command);
      if (tape_) tape_->add(step.op, command);
      return;
    }
    KernelCommand command = step.kernel;
    for (const auto& operand : step.operands) {
      const View* view = std::get_if<View>(&operand);
      command.operands.push_back(view != nullptr ? Operand(array_for(*view))
                                                 : Operand(std::get<Scalar>(operand)));
    }
    engine_.run(step.op, std::move(command), tape_);
  }

  // Arrays that had a value keep it, as if the function had thrown before it wrote them.
  void give_up_from(size_t first) {
    std::vector<const runtime::Allocation*> unwritten;
    for (size_t n = first; n < trace_.steps.size(); ++n) {
      Step::for_views(trace_.steps[n], [&](const View& view) {
        const std::optional<Array>& array = arrays_[view.memory];
        if (view.is_written && array) unwritten.push_back(&array->allocation());
      });
    }
    for (const auto& pending : tape_ ? engine_.withdraw(*tape_) : Commands()) {
      pending->command.for_arrays([&](size_t, const Array& array, dialect::Passing passing) {
        if (is_written(passing)) unwritten.push_back(&array.allocation());
      });
    }
    std::sort(unwritten.begin(), unwritten.end());
    end_deferrals(arrays_, false);
    engine_.with_launcher([&](Launcher&) {
      for (size_t n = 0; n < arrays_.size(); ++n) {
        if (trace_.memories[n].kind != Trace::Memory::kResult) continue;
        runtime::Allocation& result = arrays_[n]->allocation();
        if (std::binary_search(unwritten.begin(), unwritten.end(), &result))
          spoil(result, kUnfinished);
      }
    });
  }

  const Trace& trace_;
  Engine& engine_;
  Binding arrays_;
  std::shared_ptr<Tape> tape_;
};

}  // namespace

void perform(const Trace& trace, const Binding& binding) {
  Performance(trace, binding, nullptr).run();
}

std::shared_ptr<Tape> perform_and_tape(Trace trace, const Binding& binding) {
  Engine& engine = Engine::of(trace.device);
  drop_dead_steps(trace);
  recompute_to_save_memory(trace, engine.tuning(),
                           runtime::Context::of(trace.device).pool().capacity());
  const auto tape = std::make_shared<Tape>(trace, binding);
  Performance(trace, binding, tape).run();
  tape->finish();
  return tape;
}

void play_for_recording(Tape& tape, const Trace& trace, const Binding& binding) {
  try {
    end_deferrals(binding, true);
    tape.play(binding);
  } catch (...) {
    end_deferrals(binding, false);
    Engine::of(trace.device).with_launcher([&](Launcher&) {
      for (size_t n = 0; n < binding.size(); ++n) {
        if (trace.memories[n].kind != Trace::Memory::kResult) continue;
        spoil(binding[n]->allocation(), kUnfinished);
      }
    });
    throw;
  }
}

}  // namespace clarray::engine
