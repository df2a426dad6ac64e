#include "runtime/binary_store.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include "runtime/hash.h"

namespace clarray::runtime {
namespace {

namespace fs = std::filesystem;

// A file is this header, the binary, and the binary's checksum. The header holds the whole key, so
// two keys with one file name cannot be confused. Some drivers abort on a malformed binary.
std::string header_for(std::string_view key) { return fmt::format("{}\n{}", key.size(), key); }

constexpr size_t kDigestLength = 16;
std::string digest(std::string_view bytes) { return fmt::format("{:016x}", stable_hash(bytes)); }

}  // namespace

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
  if (!enabled()) return std::nullopt;
  std::ostringstream stream;
  stream << std::ifstream(path_for(key), std::ios::binary).rdbuf();
  const std::string file = stream.str();
  const std::string header = header_for(key);
  if (file.size() <= header.size() + kDigestLength) return std::nullopt;
  if (file.compare(0, header.size(), header) != 0) return std::nullopt;
  const size_t end = file.size() - kDigestLength;
  std::string binary = file.substr(header.size(), end - header.size());
  if (file.substr(end) != digest(binary)) return std::nullopt;
  return binary;
}

void BinaryStore::save(std::string_view key, std::string_view binary) const {
  if (!enabled()) return;
  std::error_code error;
  fs::create_directories(folder_, error);
  const fs::path path = path_for(key);
  fs::path draft = path;
  draft += fmt::format(".{:08x}", std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file << header_for(key) << binary << digest(binary);
  file.close();
  if (file) fs::rename(draft, path, error);  // atomic, so other processes never see half a file
  if (!file || error) fs::remove(draft, error);
}

}  // namespace clarray::runtime
