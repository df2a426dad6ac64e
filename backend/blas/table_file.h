// Tables as JSON: the user's, in the cache folder, and those shipped in kernels/tuning.
#pragma once

#include <filesystem>

#include "blas/table.h"
#include "clarray/device.h"

namespace clarray::blas {

// The user's table for a device and its driver, or else the shipped one, or else an untuned one. It
// warns of a damaged file.
Table load_table(int device);

// Gives the path of the user's table. Throws Error if its folder cannot be made or written in.
std::filesystem::path prepare_table_folder(const DeviceInfo& device);

// Other processes see the old file or the new one, whole. Throws Error if it cannot be written.
void save_table(const DeviceInfo& device, const Table& table);

}  // namespace clarray::blas
