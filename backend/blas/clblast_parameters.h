// Gives CLBlast parameters with which its GEMM runs and is right.
#pragma once

#include <clblast.h>

#include <mutex>
#include <string_view>

#include "blas/tile.h"

namespace clarray::blas {

// Hold this in every call to CLBlast. Its caches are process-wide, and not safe for two threads.
std::mutex& clblast_mutex();

// Throws for a failed call, naming it: a Refusal if the kernel does not suit the device.
void check(clblast::StatusCode code, std::string_view call);

// Whether all of CLBlast's kernels can run on a device. On Apple's CPU they would be very slow.
bool can_run_clblast(int device, Dtype dtype);

// What CLBlast's database has for such a device.
Tile stock_clblast_tile(int device, Dtype dtype);

// Makes CLBlast use a tile from now on. It needs the mutex.
void use_clblast_tile(const Tile& tile, int device, Dtype dtype);

}  // namespace clarray::blas
