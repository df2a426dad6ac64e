#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clarray::runtime {

// Compiled programs on disk, a file each. It is only a cache: a file that is missing, damaged or
// cannot be written costs a compile and nothing else. Binaries are code, so the store keeps them in
// a folder that only the user can open, and ignores one that others could have written to.
class BinaryStore {
 public:
  static constexpr uint64_t kDefaultCapacity = uint64_t{256} << 20;

  // It uses "kernels" within `folder`, and keeps nothing if that is empty. Past `capacity` bytes,
  // the files that have gone unused the longest are removed.
  explicit BinaryStore(const std::filesystem::path& folder, uint64_t capacity = kDefaultCapacity);

  // CLARRAY_CACHE_DIR, or else "clarray" in the user's cache folder.
  static std::filesystem::path default_folder();

  bool enabled() const { return !folder_.empty(); }
  std::optional<std::string> load(std::string_view key) const;
  void save(std::string_view key, std::string_view binary);

 private:
  std::filesystem::path path_for(std::string_view key) const;
  void prune() const;

  std::filesystem::path folder_;
  uint64_t capacity_;
  uint64_t room_ = 0;  // bytes that may be saved before the next pruning
};

}  // namespace clarray::runtime
