#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

namespace clarray::runtime {

// Writes a draft beside `path` and renames it, so that no process ever sees half a file.
std::error_code replace_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace clarray::runtime
