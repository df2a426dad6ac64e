#include "ops/radix_sort.h"

#include <fmt/core.h>

#include "clarray/scan.h"
#include "clarray/views.h"
#include "ops/grid.h"
#include "runtime/arithmetic.h"
#include "runtime/kernel_files.h"

namespace clarray::ops {
namespace {

constexpr int64_t kDigits = 256;

// Up to these lengths, comparing every pair in a row is less work than the passes.
constexpr int64_t kShortRowInTiles = 48, kShortRowInRuns = 96;

// A work-item's counters in tiles.cl have four bits.
constexpr int kMostPerItem = 15;
constexpr int64_t kMostLocalBytes = 40 << 10, kSpareLocalBytes = 1 << 10;

constexpr int64_t kShortestCpuChunk = 1 << 15;
constexpr int64_t kEmbeddedChunk = 2048;

// Beyond these, a scan of the chunks' counts costs less than each task's adding them up.
constexpr int64_t kFewTiles = 128, kFewRuns = 32;

constexpr double kStepsPerPass = 128, kStepsPerComparison = 8;

enum Number : uint8_t { kFirstPass, kOnlyCounts };

std::string_view infinity_bits(Dtype dtype) {
  if (!is_float(dtype)) return "0";
  if (dtype == Dtype::kFloat16) return "0x7c00u";
  return dtype == Dtype::kFloat32 ? "0x7f800000u" : "0x7ff0000000000000UL";
}

// For a file of kernels/sort that goes straight from the input to the output.
Recipe one_launch_recipe(std::string_view file, Dtype dtype, const Array& input,
                         const Array& output, bool gives_order, Direction direction) {
  Recipe recipe = sort_keys(dtype, direction);
  recipe.body.source += runtime::kernel_file(fmt::format("sort/{}.cl", file));
  recipe.body.parameters = {{input.dtype(), Passing::kRawInput},
                            {output.dtype(), Passing::kRawOutput}};
  recipe.body.uses_index = true;
  recipe.macros.insert(recipe.macros.end(),
                       {{"ARGSORT", flag(gives_order)}, {"OUT", gives_order ? "long" : "T"}});
  return recipe;
}

void rank_rows(std::string_view op, const std::string& name, Dtype dtype, const Array& input,
               const Array& output, bool gives_order, Direction direction) {
  const engine::BodyPtr& body = builtin_body("rank_" + name, [&] {
    return one_launch_recipe("rank", dtype, input, output, gives_order, direction);
  });
  const int64_t length = input.shape().back();
  engine::KernelCommand command{body, {input.size()}, {reduced_view(input), reduced_view(output)}};
  command.geometry.add_divisor(length);
  command.geometry.steps = kStepsPerComparison * static_cast<double>(input.size() * length);
  engine::submit(op, std::move(command));
}

void select_in_rows(std::string_view op, const std::string& name, Dtype dtype, const Array& input,
                    const Array& output, bool gives_order, Direction direction, int64_t kth) {
  const Team team{1, false};
  const engine::BodyPtr& body = grid_body("select_" + name, team, [&] {
    return one_launch_recipe("select", dtype, input, output, gives_order, direction);
  });
  const int64_t length = input.shape().back();
  run_grid(op, body, team, input.size() / length, {input, output},
           {{length, kth}, 0, kStepsPerPass * static_cast<double>(input.size())});
}

// One sort with one team. The arrays hold the elements' bits.
class RadixSort {
 public:
  RadixSort(std::string_view op, const std::string& name, Dtype dtype, const Array& input,
            bool gives_order, Direction direction, Team team)
      : op_(op),
        name_(name),
        dtype_(dtype),
        input_(input),
        gives_order_(gives_order),
        direction_(direction),
        team_(team),
        length_(input.shape().back()),
        rows_(input.size() / length_),
        place_(length_ > UINT32_MAX ? Dtype::kUInt64 : Dtype::kUInt32) {
    team.cooperative ? plan_tiles() : plan_runs();
    chunks_ = ceil_divide(rows_in_line_ * length_, chunk_);
  }

  void run(const Array& output) const {
    const int passes = itemsize(dtype_);
    const bool has_spare = passes > 1 && !is_in_local_memory(), has_two = has_spare && passes > 2;
    const auto array_if = [&](bool is_needed, Dtype dtype) {
      return Array({is_needed ? input_.size() : 0}, dtype, input_.device());
    };
    const Array keys0 = gives_order_ ? array_if(has_two, input_.dtype()) : output;
    const Array keys1 = array_if(has_spare, input_.dtype());
    const Array places0 = array_if(gives_order_ && has_two, place_);
    const Array places1 = array_if(gives_order_ && has_spare, place_);
    const Array order = gives_order_ ? output : array_if(false, Dtype::kInt64);
    const Array counts({chunks_ > 1 ? rows_ : 0, chunks_, kDigits}, place_, input_.device());

    const bool is_scanned = chunks_ > (team_.cooperative ? kFewTiles : kFewRuns);
    engine::Geometry geometry;  // as SORT_SIZES reads it
    geometry.numbers = {0, 0, is_scanned ? 1 : 0, input_.size(), rows_in_line_ * length_, chunk_};
    geometry.add_divisor(chunks_);
    geometry.add_divisor(length_);
    geometry.steps =
        kStepsPerPass * static_cast<double>(input_.size() * (chunks_ > 1 ? 1 : passes));
    const auto launch = [&](const engine::BodyPtr& body, bool only_counts, const Array& tallies) {
      geometry.numbers[kOnlyCounts] = only_counts ? 1 : 0;
      run_grid(op_, body, team_, ceil_divide(rows_, rows_in_line_) * chunks_,
               {input_, keys0, keys1, places0, places1, tallies, order}, geometry);
    };
    const engine::BodyPtr& mover = body(team_.cooperative ? "tiles" : "solo");
    if (chunks_ == 1) return launch(mover, false, counts);
    const engine::BodyPtr& counter = team_.cooperative ? body("count") : mover;
    for (int pass = 0; pass < passes; ++pass) {
      geometry.numbers[kFirstPass] = pass;
      launch(counter, true, counts);
      launch(mover, false, is_scanned ? cumsum(counts, {1, place_}) : counts);
    }
  }

 private:
  bool is_in_local_memory() const { return team_.cooperative && chunks_ == 1; }
  int word_bytes() const { return std::max(itemsize(dtype_), itemsize(place_)); }

  // The longest tile for which the local memory of tiles.cl fits.
  void plan_tiles() {
    const auto local = static_cast<int64_t>(devices()[input_.device()].local_memory);
    const int64_t room = std::min(local - kSpareLocalBytes, kMostLocalBytes) -
                         (2 * team_.size + kDigits) * itemsize(place_) - 9 * 4 * team_.size;
    const int64_t fitting = room / (int64_t{team_.size} * (word_bytes() + 2));
    per_item_ = static_cast<int>(std::clamp<int64_t>(fitting, 1, kMostPerItem) - 1) | 1;
    chunk_ = int64_t{per_item_} * team_.size;
    rows_in_line_ = std::clamp<int64_t>(chunk_ / length_, 1, rows_);
  }

  void plan_runs() {
    const engine::Tuning& tuning = engine::tuning_of(input_.device());
    chunk_ = kEmbeddedChunk;
    if (!tuning.loops_in_runs) return;
    const int64_t chunks = 4 * rows_ > tuning.busy_items
                               ? 1
                               : std::min(tuning.busy_items / rows_, length_ / kShortestCpuChunk);
    rows_in_line_ = std::min(ceil_divide(tuning.least_steps, length_), rows_);
    chunk_ = ceil_divide(rows_in_line_ * length_, std::max<int64_t>(chunks, 1));
  }

  const engine::BodyPtr& body(std::string_view file) const {
    const bool is_whole = is_in_local_memory();
    const bool tracks = gives_order_ || (is_whole && rows_in_line_ > 1);
    const std::string name = fmt::format("{}_{}_{}_{}_{:d}{:d}", file, name_, name_of(place_),
                                         per_item_, is_whole, tracks);
    return grid_body(name, team_, [&] {
      Recipe recipe = sort_keys(dtype_, direction_);
      dialect::Body& body = recipe.body;
      body.source += runtime::kernel_file("sort/passes.cl");
      if (file == "tiles") body.source += runtime::kernel_file("scan/group.cl");
      body.source += runtime::kernel_file(fmt::format("sort/{}.cl", file));
      body.parameters = {{input_.dtype(), Passing::kRawInput}};
      body.parameters.insert(body.parameters.end(), 2, {input_.dtype(), Passing::kRawOutput});
      body.parameters.insert(body.parameters.end(), 3, {place_, Passing::kRawOutput});
      body.parameters.push_back({Dtype::kInt64, Passing::kRawOutput});
      recipe.macros.insert(recipe.macros.end(),
                           {{"ARGSORT", flag(gives_order_)},
                            {"PLACE", std::string(dialect::value_type(place_))},
                            {"WORD", word_bytes() == 8 ? "ulong" : "uint"},
                            {"ACC", "PLACE"},
                            {"COMBINE(a, b)", "((a) + (b))"},
                            {"PER", std::to_string(per_item_)},
                            {"IS_WHOLE", flag(is_whole)},
                            {"TRACKS", flag(tracks)}});
      return recipe;
    });
  }

  std::string_view op_;
  const std::string& name_;
  Dtype dtype_;
  const Array& input_;
  bool gives_order_;
  Direction direction_;
  Team team_;
  int64_t length_, rows_;
  Dtype place_;
  int per_item_ = 0;
  int64_t rows_in_line_ = 1, chunk_ = 0, chunks_ = 1;
};

}  // namespace

Recipe sort_keys(Dtype dtype, Direction direction) {
  dialect::Body body;
  body.source = runtime::kernel_file("sort/keys.cl");
  return {bits_dtype(dtype),
          body,
          {{"INFINITY_BITS", std::string(infinity_bits(dtype))},
           {"DESCENDING", flag(direction == Direction::kDescending)},
           {"HAS_SIGN", flag(kind_of(dtype) >= Kind::kSigned)}}};
}

Array sort_rows(std::string_view op, const Array& input, bool gives_order, Direction direction,
                std::optional<int64_t> kth) {
  const Dtype dtype = input.dtype() == Dtype::kBool ? Dtype::kUInt8 : input.dtype();
  const Array bits = reinterpret(input, bits_dtype(dtype));
  const Array output(input.shape(), gives_order ? Dtype::kInt64 : bits.dtype(), input.device());
  const std::string name = typed_name(gives_order ? "argsort" : "sort", dtype) +
                           (direction == Direction::kDescending ? "_down" : "");
  with_team(input.device(), name, [&](Team team) {
    if (input.shape().back() <= (team.cooperative ? kShortRowInTiles : kShortRowInRuns)) {
      return rank_rows(op, name, dtype, bits, output, gives_order, direction);
    }
    if (kth && engine::tuning_of(input.device()).loops_in_runs) {
      return select_in_rows(op, name, dtype, bits, output, gives_order, direction, *kth);
    }
    RadixSort(op, name, dtype, bits, gives_order, direction, team).run(output);
  });
  return gives_order ? output : reinterpret(output, input.dtype());
}

}  // namespace clarray::ops
