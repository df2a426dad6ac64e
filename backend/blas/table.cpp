#include "blas/table.h"

#include <algorithm>

#include "blas/candidates.h"
#include "blas/table_file.h"
#include "runtime/per_device.h"

namespace clarray::blas {
namespace {

constexpr size_t kMostChoices = 4096;

template <typename Test>
void remove_tiles(std::vector<Entry>& entries, Test test) {
  entries.erase(std::remove_if(entries.begin(), entries.end(),
                               [&](const Entry& entry) { return test(entry.tile); }),
                entries.end());
}

}  // namespace

std::optional<Choice> choose(const std::vector<Entry>& entries, const Sizes& sizes, int device,
                             Reading reading) {
  std::optional<Choice> best;
  for (const Entry& entry : entries) {
    if (entry.tile.is_clblast() && reading != Reading::kForClblastToo) continue;
    const bool gathers = reading >= Reading::kGatheredLines;
    const Choice choice{
        entry.tile,
        best_cut(gathers ? gathering(entry, reading == Reading::kGatheredTerms, device) : entry,
                 sizes, device)};
    if (!best || choice.score() < best->score()) best = choice;
  }
  return best;
}

TableInUse& TableInUse::of(int device) { return runtime::per_device<TableInUse>(device); }

// A list that was saved empty stays so: the tuner found no tile that is right.
TableInUse::TableInUse(int device) : device_(device), table_(load_table(device)) {
  for (const Dtype dtype : kTunedDtypes) {
    std::vector<Entry>& entries = table_.entries(dtype);
    bool& is_untuned = table_.is_untuned[Table::place(dtype)];
    if (entries.empty() && !is_untuned) continue;
    remove_tiles(entries, [&](const Tile& tile) { return !tile.suits(device, dtype); });
    is_untuned = entries.empty();
    if (!is_untuned) continue;
    for (const Tile& tile : default_tiles(device, dtype)) {
      entries.push_back({tile, estimate_speed(tile, device)});
    }
  }
}

Table TableInUse::get() const {
  const std::lock_guard lock(mutex_);
  return table_;
}

void TableInUse::set(Table table) {
  const std::lock_guard lock(mutex_);
  table_ = std::move(table);
  refused_.clear();
  choices_.clear();
}

std::optional<Choice> TableInUse::choose(const Sizes& sizes, Dtype dtype, Reading reading) {
  const std::lock_guard lock(mutex_);
  if (choices_.size() >= kMostChoices) choices_.clear();
  const std::array<int64_t, 6> key = {sizes.matrices,
                                      sizes.rows,
                                      sizes.columns,
                                      sizes.terms,
                                      static_cast<int64_t>(dtype),
                                      static_cast<int64_t>(reading)};
  const auto known = choices_.find(key);
  if (known != choices_.end()) return known->second;
  return choices_[key] = blas::choose(usable(dtype), sizes, device_, reading);
}

PassSpeed TableInUse::passes(Dtype dtype) const {
  const std::lock_guard lock(mutex_);
  return table_.passes[Table::place(dtype)];
}

void TableInUse::remove(const Tile& tile, Dtype dtype) {
  const std::lock_guard lock(mutex_);
  refused_[dtype].push_back(tile);
  choices_.clear();
}

std::vector<Entry> TableInUse::usable(Dtype dtype) {
  std::vector<Entry> entries = table_.entries(dtype);
  const std::vector<Tile>& refused = refused_[dtype];
  if (refused.empty() && !table_.is_untuned[Table::place(dtype)]) return entries;
  const auto is_refused = [&](const Tile& tile) {
    return std::find(refused.begin(), refused.end(), tile) != refused.end();
  };
  remove_tiles(entries, is_refused);
  const auto is_ours = [](const Entry& entry) { return !entry.tile.is_clblast(); };
  for (const Tile& tile : fallback_tiles(device_, dtype)) {
    if (std::any_of(entries.begin(), entries.end(), is_ours)) break;
    if (!is_refused(tile)) entries.push_back({tile, estimate_speed(tile, device_)});
  }
  return entries;
}

}  // namespace clarray::blas
