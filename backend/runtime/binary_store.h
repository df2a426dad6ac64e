#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clarray::runtime {

// Compiled programs on disk, a file each. It is only a cache: a file that is missing, damaged or
// cannot be written costs a compile and nothing else.
class BinaryStore {
 public:
  // An empty path keeps nothing.
  explicit BinaryStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // CLARRAY_CACHE_DIR, or else "clarray" in the user's cache folder.
  static std::filesystem::path default_folder();

  bool enabled() const { return !folder_.empty(); }
  std::optional<std::string> load(std::string_view key) const;
  void save(std::string_view key, std::string_view binary) const;

 private:
  std::filesystem::path path_for(std::string_view key) const;

  std::filesystem::path folder_;
};

}  // namespace clarray::runtime
