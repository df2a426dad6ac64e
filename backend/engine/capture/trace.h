// The commands of one call of a function. Memory has numbers here, so a trace holds no array of the
// program's, and serves for other arguments.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/capture/counter.h"
#include "engine/command.h"
#include "runtime/allocation.h"

namespace clarray::engine {

struct Trace {
  struct Memory {
    enum Kind : uint8_t {
      kArgument,
      kOutside,   // an array that the function finds by itself
      kConstant,  // what it uploads
      kDraws,     // a key and a counter for each random op
      kResult,    // new, and still held after the call
      kTemporary,
    };

    bool is_new() const { return kind == kResult || kind == kTemporary; }

    Kind kind;
    uint64_t bytes;
    std::weak_ptr<runtime::Allocation> seen;  // when it was recorded
    std::optional<Array> constant;
    std::string value;  // of the constant
  };

  struct View {
    static View of(const Array& array, int memory, bool is_read = true, bool is_written = false);

    Array in(const Array& whole) const { return whole.view(shape, strides, offset, dtype); }

    int memory;
    Dims shape, strides;
    int64_t offset;
    Dtype dtype;
    bool is_read, is_written;
  };

  struct Step {
    template <typename Self, typename Visit>
    static void for_views(Self& step, Visit visit) {
      for (auto& operand : step.operands) {
        if (auto* view = std::get_if<View>(&operand)) visit(*view);
      }
    }

    bool is_opaque() const { return !kernel.body; }

    std::string op;
    std::vector<std::variant<View, Scalar>> operands;
    KernelCommand kernel;  // with no operands
    OpaqueCommand opaque;  // with no arrays
  };

  // Numbers that the call takes from a generator, and a place among them where a random op starts.
  struct Draw {
    std::weak_ptr<Counter> counter;
    uint64_t count;
  };
  struct Start {
    size_t draw;
    uint64_t offset;
  };

  // Whether a step writes it, or a result is a view of it.
  bool is_written_or_returned(int memory) const;

  // For the memory of kind kDraws, given the key and first number of each draw.
  Array upload_starts(const std::vector<std::pair<uint64_t, uint64_t>>& taken) const;

  int device;
  std::vector<Memory> memories;  // those of the arguments come first
  std::vector<Step> steps;
  std::vector<View> arguments, results;
  std::vector<bool> are_results_writeable;
  std::vector<Draw> draws;
  std::vector<Start> starts;
};

bool operator==(const Trace::View& a, const Trace::View& b);

// For each of a trace's memories, all its bytes. A temporary has none.
using Binding = std::vector<std::optional<Array>>;

// A view of all of it.
Array bytes_of(runtime::Allocation& allocation);

// Empty if the two do the same work. Otherwise it completes "The function ...".
std::string find_difference(const Trace& a, const Trace& b);

// Drops the steps whose results nothing can observe.
void drop_dead_steps(Trace& trace);

}  // namespace clarray::engine
