#include "runtime/files.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <random>

namespace clarray::runtime {

std::error_code replace_file(const std::filesystem::path& path, std::string_view contents) {
  std::filesystem::path draft = path;
  draft += fmt::format(".{:08x}", std::random_device()());
  errno = EIO;  // for a stream that gives no cause
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (!error) std::filesystem::rename(draft, path, error);
  if (std::error_code ignored; error) std::filesystem::remove(draft, ignored);
  return error;
}

}  // namespace clarray::runtime
