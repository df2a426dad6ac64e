#include "runtime/binary_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <tuple>
#include <vector>

#ifndef _WIN32
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "runtime/files.h"
#include "runtime/hash.h"

namespace clarray::runtime {
namespace {

namespace fs = std::filesystem;

// A file is this header, the binary, and the binary's checksum. The header holds the whole key, so
// two keys with one file name cannot be confused. Some drivers abort on a malformed binary.
std::string header_for(std::string_view key) { return fmt::format("{}\n{}", key.size(), key); }

constexpr size_t kDigestLength = 16;
std::string digest(std::string_view bytes) { return fmt::format("{:016x}", stable_hash(bytes)); }

// Pruning reads the whole folder, so it leaves this part of the capacity free for later saves.
constexpr uint64_t kFreePart = 16;

#ifdef _WIN32
// A folder there takes its rights from the user's profile.
void make_private_folder(const fs::path& folder, std::error_code& error) {
  fs::create_directories(folder, error);
}
bool is_private(const fs::path& /*folder*/) { return true; }
#else
void make_private_folder(const fs::path& folder, std::error_code& error) {
  fs::create_directories(folder.parent_path(), error);
  mkdir(folder.c_str(), S_IRWXU);
}
bool is_private(const fs::path& folder) {
  struct stat status = {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}
#endif

// A binary, or the draft of one that a killed writer left.
bool is_ours(const fs::path& file) {
  const std::string name = file.filename().u8string();
  return name.find_first_not_of("0123456789abcdef") == kDigestLength &&
         name.compare(kDigestLength, 4, ".bin") == 0;
}

}  // namespace

BinaryStore::BinaryStore(const fs::path& folder, uint64_t capacity)
    : folder_(folder.empty() ? folder : folder / "kernels"), capacity_(capacity) {}

fs::path BinaryStore::default_folder() {
  if (const char* folder = std::getenv("CLARRAY_CACHE_DIR")) return folder;
#if defined(_WIN32)
  constexpr std::pair<const char*, const char*> kPlaces[] = {{"LOCALAPPDATA", "clarray"}};
#elif defined(__APPLE__)
  constexpr std::pair<const char*, const char*> kPlaces[] = {{"HOME", "Library/Caches/clarray"}};
#else
  constexpr std::pair<const char*, const char*> kPlaces[] = {{"XDG_CACHE_HOME", "clarray"},
                                                             {"HOME", ".cache/clarray"}};
#endif
  for (const auto& [variable, below] : kPlaces) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base != '\0') return fs::path(base) / below;
  }
  return {};
}

fs::path BinaryStore::path_for(std::string_view key) const {
  return folder_ / (digest(key) + ".bin");
}

std::optional<std::string> BinaryStore::load(std::string_view key) const {
  if (!enabled() || !is_private(folder_)) return std::nullopt;
  std::ostringstream stream;
  stream << std::ifstream(path_for(key), std::ios::binary).rdbuf();
  const std::string file = stream.str();
  const std::string header = header_for(key);
  if (file.size() <= header.size() + kDigestLength) return std::nullopt;
  if (file.compare(0, header.size(), header) != 0) return std::nullopt;
  const size_t end = file.size() - kDigestLength;
  std::string binary = file.substr(header.size(), end - header.size());
  if (file.substr(end) != digest(binary)) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path_for(key), fs::file_time_type::clock::now(), ignored);
  return binary;
}

void BinaryStore::save(std::string_view key, std::string_view binary) {
  if (!enabled()) return;
  std::error_code error;
  make_private_folder(folder_, error);
  if (!is_private(folder_)) return;
  const std::string contents = header_for(key).append(binary).append(digest(binary));
  replace_file(path_for(key), contents);
  if (contents.size() > room_) {
    prune();
    room_ = capacity_ / kFreePart;
  } else {
    room_ -= contents.size();
  }
}

// Other processes may add and remove files meanwhile, so errors are passed over.
void BinaryStore::prune() const {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; entry != end; entry.increment(error)) {
    const uint64_t bytes = entry->file_size(error);
    if (error || !is_ours(entry->path())) continue;
    files.emplace_back(entry->last_write_time(error), bytes, entry->path());
  }
  std::sort(files.rbegin(), files.rend());
  uint64_t total = 0;
  for (const auto& [used_at, bytes, path] : files) {
    total += bytes;
    if (total > capacity_ - capacity_ / kFreePart) fs::remove(path, error);
  }
}

}  // namespace clarray::runtime
