#include "engine/capture/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "clarray/transfer.h"

namespace clarray::engine {
namespace {

using Memory = Trace::Memory;
using Step = Trace::Step;
using View = Trace::View;

template <typename T>
bool is_same(const std::weak_ptr<T>& a, const std::weak_ptr<T>& b) {
  return !a.owner_before(b) && !b.owner_before(a);
}

bool is_same(double a, double b) {
  return std::signbit(a) == std::signbit(b) && (a == b || (std::isnan(a) && std::isnan(b)));
}

bool is_same(const Scalar& a, const Scalar& b) {
  return a.dtype() == b.dtype() && a.low_bits() == b.low_bits() &&
         is_same(a.to_double(), b.to_double()) && is_same(a.imag(), b.imag());
}

bool is_same_work(const Step& a, const Step& b) {
  if (a.is_opaque() != b.is_opaque() || a.operands.size() != b.operands.size()) return false;
  if (a.is_opaque()) return a.op == b.op;
  return a.kernel.body->name == b.kernel.body->name && a.kernel.shape == b.kernel.shape &&
         a.kernel.reduced == b.kernel.reduced && a.kernel.grid.groups == b.kernel.grid.groups;
}

std::string compare_views(const Trace& a, const View& x, const Trace& b, const View& y,
                          std::string_view op) {
  const Memory &first = a.memories[x.memory], &second = b.memories[y.memory];
  const bool is_same_memory = x.memory == y.memory && first.kind == second.kind &&
                              (first.kind != Memory::kOutside || is_same(first.seen, second.seen));
  if (!is_same_memory) {
    return fmt::format("gives {} another array from call to call, which is not an argument", op);
  }
  if (first.value != second.value) return "uploads other data from call to call";
  if (x == y && first.bytes == second.bytes) return {};
  return fmt::format("gives {} another part of an array from call to call", op);
}

std::string compare_steps(const Trace& a, const Step& x, const Trace& b, const Step& y) {
  if (!is_same_work(x, y)) {
    return fmt::format("runs other ops from call to call: {} in one, and {} in the next", x.op,
                       y.op);
  }
  for (size_t n = 0; n < x.operands.size(); ++n) {
    const auto *view = std::get_if<View>(&x.operands[n]),
               *other = std::get_if<View>(&y.operands[n]);
    if (view != nullptr && other != nullptr) {
      std::string difference = compare_views(a, *view, b, *other, x.op);
      if (!difference.empty()) return difference;
    } else if (view != nullptr || other != nullptr) {
      return fmt::format("gives {} an array in one call and a number in another", x.op);
    } else if (const auto& was = std::get<Scalar>(x.operands[n]),
               &is = std::get<Scalar>(y.operands[n]);
               !is_same(was, is)) {
      return fmt::format("gives {} a number that changes, from {} to {}", x.op, to_string(was),
                         to_string(is));
    }
  }
  const bool has_same_numbers = x.is_opaque()
                                    ? x.opaque.constants() == y.opaque.constants()
                                    : x.kernel.geometry.numbers == y.kernel.geometry.numbers;
  return has_same_numbers ? "" : fmt::format("gives {} a number that changes", x.op);
}

bool has_same_draws(const Trace& a, const Trace& b) {
  return std::equal(a.draws.begin(), a.draws.end(), b.draws.begin(), b.draws.end(),
                    [](const Trace::Draw& x, const Trace::Draw& y) {
                      return x.count == y.count && is_same(x.counter, y.counter);
                    }) &&
         std::equal(a.starts.begin(), a.starts.end(), b.starts.begin(), b.starts.end(),
                    [](const Trace::Start& x, const Trace::Start& y) {
                      return x.draw == y.draw && x.offset == y.offset;
                    });
}

}  // namespace

View View::of(const Array& array, int memory, bool is_read, bool is_written) {
  return {memory,        array.shape(), array.strides(), array.offset(),
          array.dtype(), is_read,       is_written};
}

bool operator==(const View& a, const View& b) {
  return a.memory == b.memory && a.shape == b.shape && a.strides == b.strides &&
         a.offset == b.offset && a.dtype == b.dtype && a.is_written == b.is_written;
}

bool Trace::is_written_or_returned(int memory) const {
  const auto is_in_it = [&](const View& view) { return view.memory == memory; };
  if (std::any_of(results.begin(), results.end(), is_in_it)) return true;
  bool is_written = false;
  for (const Step& step : steps) {
    Step::for_views(step, [&](const View& view) {
      is_written = is_written || (view.is_written && is_in_it(view));
    });
  }
  return is_written;
}

Array Trace::upload_starts(const std::vector<std::pair<uint64_t, uint64_t>>& taken) const {
  std::vector<uint64_t> numbers;
  for (const auto& [draw, offset] : starts) {
    numbers.insert(numbers.end(), {taken[draw].first, taken[draw].second + offset});
  }
  const Array array({static_cast<int64_t>(numbers.size())}, Dtype::kUInt64, device);
  upload(array, numbers.data());
  return bytes_of(array.allocation());
}

Array bytes_of(runtime::Allocation& allocation) {
  const Dims shape{static_cast<int64_t>(allocation.bytes())};
  return Array::unheld(allocation.shared_from_this(), shape, {1}, 0, Dtype::kUInt8)
      .view(shape, {1}, 0);
}

std::string find_difference(const Trace& a, const Trace& b) {
  if (a.arguments != b.arguments)
    return "gets other parts of arrays as arguments from call to call";
  if (a.steps.size() != b.steps.size()) {
    return fmt::format("runs {} ops in one call, and {} in the next", a.steps.size(),
                       b.steps.size());
  }
  for (size_t n = 0; n < a.steps.size(); ++n) {
    std::string difference = compare_steps(a, a.steps[n], b, b.steps[n]);
    if (!difference.empty()) return difference;
  }
  if (!has_same_draws(a, b)) return "draws from other random generators from call to call";
  bool has_same_results = a.results.size() == b.results.size() &&
                          a.are_results_writeable == b.are_results_writeable &&
                          a.memories.size() == b.memories.size();
  for (size_t n = 0; n < a.results.size() && has_same_results; ++n) {
    has_same_results = compare_views(a, a.results[n], b, b.results[n], "").empty();
  }
  return has_same_results ? "" : "returns other arrays from call to call";
}

void drop_dead_steps(Trace& trace) {
  std::vector<bool> is_wanted;
  is_wanted.reserve(trace.memories.size());
  for (const Memory& memory : trace.memories)
    is_wanted.push_back(memory.kind != Memory::kTemporary);
  std::vector<Step> live;
  for (auto step = trace.steps.rbegin(); step != trace.steps.rend(); ++step) {
    bool is_live = step->is_opaque() || step->kernel.body->may_fault;
    Step::for_views(*step, [&](const View& view) {
      is_live = is_live || (view.is_written && is_wanted[view.memory]);
    });
    if (!is_live) continue;
    Step::for_views(*step, [&](const View& view) {
      if (view.is_read) is_wanted[view.memory] = true;
    });
    live.push_back(std::move(*step));
  }
  trace.steps.assign(std::make_move_iterator(live.rbegin()), std::make_move_iterator(live.rend()));
}

}  // namespace clarray::engine
