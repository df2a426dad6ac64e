// Predicts how long a kernel takes over a product, and so how best to share the product out.
#pragma once

#include <cstdint>

#include "blas/tile.h"
#include "clarray/array.h"

namespace clarray::blas {

struct Sizes {
  double outputs() const { return static_cast<double>(matrices * rows * columns); }
  double steps() const { return outputs() * static_cast<double>(terms); }

  int64_t matrices, rows, columns, terms;
};

// Of stacks of (..., m, k) and (..., k, n), with the same leading axes.
Sizes sizes_of(const Array& a, const Array& b);

// What the tuner measures. The times are in seconds.
struct Speed {
  double call;     // on the host, whatever the sizes
  double busy;     // for one term of one sum, on a compute unit that is full of work-groups
  double lone;     // the same for a work-group that only waits; the two add in quadrature
  double finish;   // for each sum, to start and store it
  double operand;  // for each element of the operands
  int resident;    // the work-groups that a unit holds at once

  // How many times slower it is when it gathers a factor along its lines, and along its terms. A
  // CPU is so only as it packs.
  std::array<double, 2> gathering{1, 1};
};

inline constexpr int kMostResident = 8;

inline constexpr std::pair<const char*, double Speed::*> kSpeedTimes[] = {
    {"call", &Speed::call},
    {"busy", &Speed::busy},
    {"lone", &Speed::lone},
    {"finish", &Speed::finish},
    {"operand", &Speed::operand}};

struct Entry {
  Tile tile;
  Speed speed;
};

// The entry as it is when the right factor is gathered.
Entry gathering(Entry entry, bool along_terms, int device);

// The seconds that the whole device takes in a convolution's other kernels.
struct PassSpeed {
  double turn;       // for a multiply-add in a direct convolution
  double share;      // for each share that a transpose adds up
  double transform;  // for each element of one of Winograd's matrices
};

inline constexpr std::pair<const char*, double PassSpeed::*> kPassTimes[] = {
    {"turn", &PassSpeed::turn}, {"share", &PassSpeed::share}, {"transform", &PassSpeed::transform}};

// How a product is shared out.
struct Cut {
  int64_t tile_rows, tile_columns;
  int64_t chunk;  // the terms that a tile takes
  int64_t slab;   // the terms that a launch takes; longer products take several in turn
  double seconds;
};

Cut best_cut(const Entry& entry, const Sizes& sizes, int device, bool may_split = true);

// The most terms that one sum may take in a row.
int64_t longest_sum(int device);

// The work-groups that fill a device.
int64_t wave_of(const Tile& tile, int device);

// For a tile that has not been measured.
Speed estimate_speed(const Tile& tile, int device);
PassSpeed estimate_pass_speed(int device);

}  // namespace clarray::blas
