#include "ops/exact_sum.h"

#include <fmt/core.h>

#include "clarray/scan.h"
#include "clarray/views.h"
#include "ops/grid.h"
#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"

namespace clarray::ops {
namespace {

// Of the integer part of a sum, less its sign and one for rounding.
constexpr int64_t kSumBits = 62;

// A bin's sums fit in local memory or a CPU's nearest caches, and come in runs of neighbours.
constexpr int64_t kMostSlotsInGroup = 2048, kSlotsOnCpu = 4096, kRun = 32;

// A GPU's atomics on one cache line wait for each other, so the cursors lie apart.
constexpr int64_t kCursorWordsInGroup = 32;

// Fewer sums than this, for each work-item that keeps the device busy, stay in its caches.
constexpr int64_t kCachedSumsOnGpu = 16, kCachedSumsOnCpu = 4096;

// Keeps positions and the records' words within 32 bits.
constexpr int64_t kMostBinned = int64_t{1} << 28;

int64_t words_of(Dtype dtype) { return dtype == Dtype::kFloat64 ? 4 : 3; }

// Where the terms are added up, which is in one table or else in bins.
class ExactSum {
 public:
  ExactSum(std::string_view op, const Terms& terms, const Array& totals, bool increases)
      : op_(op),
        terms_(terms),
        totals_(totals),
        increases_(increases),
        dtype_(totals.dtype()),
        device_(totals.device()),
        is_serial_(terms.are_scattered && engine::tuning_of(device_).prefers_serial),
        bits_(kSumBits - log2_ceil(std::max<int64_t>(terms.most_for_a_sum, 1))) {}

  void run() const {
    if (!is_worth_binning()) return run_in_table();
    with_team(device_, typed_name("bins", dtype_), [&](Team team) {
      team.cooperative || is_serial_ ? run_in_bins(team) : run_in_table();
    });
  }

 private:
  int64_t record_words() const { return itemsize(dtype_) == 8 ? 4 : 2; }
  int64_t cursor_words() const { return is_serial_ ? 1 : kCursorWordsInGroup; }

  bool is_worth_binning() const {
    const int64_t count = terms_.command.shape.product();
    const int64_t cached =
        engine::tuning_of(device_).busy_items * (is_serial_ ? kCachedSumsOnCpu : kCachedSumsOnGpu);
    const auto most_words = static_cast<int64_t>(devices()[device_].max_allocation / 8);
    return terms_.are_scattered && totals_.size() > cached &&
           std::max(count, totals_.size()) <= kMostBinned && count * record_words() <= most_words;
  }

  void run_in_table() const {
    const Array sums({totals_.size() * words_of(dtype_) + 1}, Dtype::kUInt32, device_);
    engine::copy(op_, sums, 0);
    if (is_float(dtype_)) take_terms("SEE", bits_, sums);
    take_terms("ADD", bits_, sums);
    finish(bits_, sums);
  }

  void run_in_bins(Team team) const {
    int64_t slots = is_serial_ ? kSlotsOnCpu : kMostSlotsInGroup;
    const auto local = static_cast<int64_t>(devices()[device_].local_memory);
    while (team.cooperative && slots > kRun && slots * exact_sum_bytes(dtype_) >= local) slots /= 2;
    const int64_t bin_bits = std::max<int64_t>(2, log2_ceil(ceil_divide(totals_.size(), slots)));
    const int64_t bins = int64_t{1} << bin_bits, head = bins * cursor_words() + 4;
    const Array sums({head + terms_.command.shape.product() * record_words() + 1}, Dtype::kUInt32,
                     device_);
    const Array cursors = narrow(sums, 0, 0, head);
    engine::copy(op_, cursors, 0);
    engine::copy(op_, narrow(sums, 0, sums.size() - 1, 1), 0);
    take_terms("COUNT", bin_bits, sums);
    cumsum(cursors, {0, Dtype::kUInt32, cursors});  // the ends, which placing moves to the starts
    take_terms("PLACE", bin_bits, sums);

    const Array totals(totals_.shape(), computed_as(), device_);
    engine::Geometry geometry;
    geometry.numbers = {bin_bits, bits_, totals.size()};
    run_grid(op_, bins_body(team, slots), team, bins, {sums, totals}, geometry);
    finish(totals, sums);
  }

  Dtype computed_as() const { return dtype_ == Dtype::kFloat16 ? Dtype::kFloat32 : dtype_; }

  // `body` goes on from `file`, which goes on from sum.cl.
  Recipe recipe(dialect::Body body, std::string_view file, std::string_view space, bool is_alone,
                Macros macros) const {
    body.source.insert(0, runtime::kernel_file(fmt::format("exact_sum/{}.cl", file)));
    body.source.insert(0, runtime::kernel_file("exact_sum/sum.cl"));
    macros.insert(macros.end(), {{"WORDS", std::to_string(words_of(dtype_))},
                                 {"SPACE", std::string(space)},
                                 {"IS_ALONE", flag(is_alone)},
                                 {"RUN", std::to_string(kRun)},
                                 {"CURSOR_WORDS", std::to_string(cursor_words())}});
    return {dtype_, std::move(body), std::move(macros)};
  }

  void take_terms(std::string_view step, int64_t bits, const Array& sums) const {
    engine::KernelCommand command = terms_.command;
    command.operands.insert(command.operands.end(), {bits, sums});
    const std::string name = fmt::format("{}{}{:d}", terms_.name, step, is_serial_);
    command.body = builtin_body(typed_name(name, dtype_), [&] {
      dialect::Body body = terms_.make_body();
      body.parameters.push_back({Dtype::kInt32, Passing::kInput});
      body.parameters.push_back({Dtype::kUInt32, Passing::kRawOutput});
      body.uses_index = true;
      body.is_serial = is_serial_;
      return recipe(body, "terms", "__global", is_serial_,
                    {{"STEP", fmt::format("LOCAL({})", step)}});
    });
    engine::submit(op_, std::move(command));
  }

  const engine::BodyPtr& bins_body(Team team, int64_t slots) const {
    return grid_body(typed_name(fmt::format("bins{}", slots), dtype_), team, [&] {
      dialect::Body body;
      body.parameters = {{Dtype::kUInt32, Passing::kRawInput},
                         {computed_as(), Passing::kRawOutput}};
      return recipe(body, "bins", team.cooperative ? "__local" : "__private", !team.cooperative,
                    {{"SLOTS", std::to_string(slots)}});
    });
  }

  // `source` is the totals from the bins, or the bits of the sums in the table.
  void finish(const Operand& source, const Array& sums) const {
    const bool from_bins = source.array() != nullptr;
    const std::string name = fmt::format("sums{:d}{:d}", from_bins, increases_);
    const engine::BodyPtr& finisher = builtin_body(typed_name(name, dtype_), [&] {
      dialect::Body body;
      body.parameters = {{from_bins ? computed_as() : Dtype::kInt32, Passing::kInput},
                         {Dtype::kUInt32, Passing::kRawInput},
                         {dtype_, increases_ ? Passing::kInOut : Passing::kOutput}};
      body.uses_index = !from_bins;
      return recipe(body, "finish", "__global", true,
                    {{"FROM_BINS", flag(from_bins)}, {"INCREASES", flag(increases_)}});
    });
    engine::submit(op_, {finisher, totals_.shape(), {source, sums, totals_}});
  }

  std::string_view op_;
  const Terms& terms_;
  const Array& totals_;
  bool increases_;
  Dtype dtype_;
  int device_;
  bool is_serial_;
  int64_t bits_;
};

}  // namespace

int64_t exact_sum_bytes(Dtype dtype) { return words_of(dtype) * itemsize(Dtype::kUInt32); }

void sum_exactly(std::string_view op, const Terms& terms, const Array& totals, bool increases) {
  ExactSum(op, terms, totals, increases).run();
}

}  // namespace clarray::ops
