#pragma once

#include <string_view>

namespace clarray::runtime {

// The text of a file under kernels/, such as "prelude.cl". The build embeds them all.
std::string_view kernel_file(std::string_view path);
bool has_kernel_file(std::string_view path);

}  // namespace clarray::runtime
