# Writes OUTPUT, a C++ file that holds every .cl, .cuh and .json file under KERNEL_DIR. Run with
# `cmake -P`.
file(GLOB_RECURSE paths RELATIVE "${KERNEL_DIR}" "${KERNEL_DIR}/*.cl" "${KERNEL_DIR}/*.cuh"
     "${KERNEL_DIR}/*.json")
set(entries "")
foreach(path IN LISTS paths)
  file(READ "${KERNEL_DIR}/${path}" text)
  # MSVC limits one string literal to 16 KB, but joins several, so each paragraph gets its own.
  string(REPLACE "\n\n" "\n\n)clarray\" R\"clarray(" text "${text}")
  string(APPEND entries "      {\"${path}\", R\"clarray(${text})clarray\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "// Generated from kernels/ by cmake/embed_kernels.cmake.
#include \"runtime/kernel_files.h\"

#include <map>

namespace clarray::runtime {

static const std::map<std::string_view, std::string_view>& files() {
  static const std::map<std::string_view, std::string_view> kFiles = {
${entries}  };
  return kFiles;
}

std::string_view kernel_file(std::string_view path) { return files().at(path); }
bool has_kernel_file(std::string_view path) { return files().count(path) > 0; }

}  // namespace clarray::runtime
")
