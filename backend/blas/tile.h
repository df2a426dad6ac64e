// The kernels that can multiply matrices, and the shapes that they can take.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "clarray/dtype.h"

namespace clarray::blas {

enum class Family : uint8_t {
  kTiles,         // kernels/products/tiles.cl
  kBlocks,        // kernels/products/blocks.cl
  kClblast,       // CLBlast, with parameters that follow from the sizes
  kStockClblast,  // CLBlast, with the parameters in its own database, which the sizes describe
};

inline constexpr std::array<std::string_view, 4> kFamilyNames = {"tiles", "blocks", "clblast",
                                                                 "stock-clblast"};

struct Tile {
  Family family;
  int rows, columns, depth;     // of a tile, and the terms that it takes in a round
  int item_rows, item_columns;  // the sums that a work-item has in registers
  int lanes;                    // of a vector
  int group_size;

  bool operator==(const Tile& other) const { return name() == other.name(); }

  bool is_clblast() const { return family >= Family::kClblast; }

  // The work-items that share each sum, and the tiles that one work-group computes.
  int slices() const;
  int tiles_in_group() const { return family == Family::kBlocks ? group_size : 1; }

  // Whether the family's kernel gives right results with these sizes.
  bool is_valid() const;

  // Whether a valid tile is within a device's limits, with sums of `dtype`.
  bool suits(int device, Dtype dtype) const;

  // "tiles_64x64x16_8x8_4_64"
  std::string name() const;
};

// The dtype in which a product of `dtype` is summed. Integers wrap.
Dtype sum_dtype(Dtype dtype);

}  // namespace clarray::blas
