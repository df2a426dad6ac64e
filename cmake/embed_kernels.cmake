# Writes OUTPUT, a C++ file that holds every .cl file under KERNEL_DIR. Run with `cmake -P`.
file(GLOB_RECURSE paths RELATIVE "${KERNEL_DIR}" "${KERNEL_DIR}/*.cl")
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

std::string_view clarray::runtime::kernel_file(std::string_view path) {
  static const std::map<std::string_view, std::string_view> kFiles = {
${entries}  };
  return kFiles.at(path);
}
")
