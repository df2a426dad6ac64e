#include "blas/candidates.h"

#include <algorithm>

#include "blas/clblast_parameters.h"
#include "engine/command.h"
#include "engine/tuning.h"

namespace clarray::blas {
namespace {

constexpr Family kTiles = Family::kTiles, kBlocks = Family::kBlocks, kClblast = Family::kClblast;

// By default a work-item has at most 256 bytes of sums, which the oldest GPUs have registers for.
constexpr int kModestSumBytes = 256, kMostSumBytes = 512;

// clang-format off
const std::vector<Tile> kGpuDefaults = {
    //       rows columns depth  item   lanes group
    {kTiles,  32,  64,    16,    4, 8,  4,    128},
    {kTiles,  64,  64,    16,    8, 8,  4,    64},
    {kTiles,  32,  32,    32,    4, 4,  4,    256},
    {kTiles,  128, 128,   8,     8, 8,  4,    256},
    {kTiles,  16,  16,    16,    4, 4,  4,    64},
    {kTiles,  16,  32,    64,    4, 4,  4,    256},
};

const std::vector<Tile> kGpuOthers = {
    {kTiles,   128, 128, 16, 16, 8, 4, 128}, {kClblast, 128, 128, 32, 8, 8, 4, 256},
    {kTiles,   128, 64,  16, 8,  8, 4, 128}, {kClblast, 64,  128, 32, 8, 8, 4, 128},
    {kTiles,   64,  64,  16, 8,  8, 4, 128}, {kClblast, 64,  64,  16, 4, 4, 4, 256},
    {kTiles,   64,  64,  16, 4,  4, 4, 256}, {kClblast, 64,  64,  16, 8, 8, 4, 64},
    {kTiles,   32,  128, 16, 8,  8, 4, 128}, {kClblast, 128, 128, 16, 8, 8, 4, 256},
    {kTiles,   64,  32,  16, 8,  4, 4, 128}, {kClblast, 32,  32,  16, 4, 4, 4, 64},
    {kTiles,   128, 128, 16, 8,  8, 4, 256}, {kClblast, 64,  64,  32, 4, 8, 2, 128},
    {kTiles,   32,  32,  16, 4,  4, 4, 64},  {kClblast, 64,  64,  16, 4, 4, 1, 256},
    {kTiles,   64,  64,  32, 8,  8, 4, 256}, {kTiles,   64,  16,  32, 4, 4, 4, 256},
    {kTiles,   64,  64,  8,  8,  8, 4, 64},  {kTiles,   128, 64,  16, 8, 4, 4, 256},
};

// These are candidates on other GPUs too, whose local memory may be slow.
const std::vector<Tile> kEmbeddedDefaults = {{kBlocks, 4, 4, 4, 4, 4, 4, 32}};

const std::vector<Tile> kEmbeddedOthers = {
    {kBlocks, 8, 4, 4, 8, 4, 4, 64}, {kBlocks, 4, 4, 4, 4, 4, 4, 64}, {kBlocks, 8, 8, 4, 8, 8, 4, 64},
    {kBlocks, 8, 4, 4, 8, 4, 4, 16}, {kBlocks, 4, 8, 4, 4, 8, 4, 64}, {kBlocks, 4, 4, 4, 4, 4, 4, 256},
    {kBlocks, 2, 4, 4, 2, 4, 4, 64},
};
// clang-format on

// A CPU's block, as rows by vectors, and the most rows, bytes of a row and terms in its tile.
struct CpuShape {
  int item_rows, vectors;
  int rows = 192, row_bytes = 1024, depth = 128;
};

// Blocks leave three or more vector registers for the operands.
const std::vector<CpuShape> kFor32Registers = {{5, 4, 240}, {12, 2}, {16, 1}};
const std::vector<CpuShape> kFor16Registers = {{6, 2}, {8, 1}};
const std::vector<CpuShape> kCpuOthers = {
    {6, 4, 384, 2048},   {12, 2, 192, 1024, 192}, {8, 3}, {4, 3}, {6, 2, 192, 1024, 256},
    {6, 4, 96, 512, 64}, {6, 2, 96, 512, 128},    {6, 4}, {8, 2}};

// The tile shrinks until it suits the device.
std::vector<Tile> cpu_tiles(const std::vector<CpuShape>& shapes, int device, Dtype dtype) {
  const int lanes = std::clamp(devices()[device].vector_bytes, 16, 64) / itemsize(dtype);
  std::vector<Tile> tiles;
  for (const CpuShape& shape : shapes) {
    const int item_columns = shape.vectors * lanes;
    for (int part = 1; part <= 4; part *= 2) {
      const Tile tile{kBlocks,
                      shape.rows / part / shape.item_rows * shape.item_rows,
                      shape.row_bytes / itemsize(dtype) / part / item_columns * item_columns,
                      shape.depth / part / lanes * lanes,
                      shape.item_rows,
                      item_columns,
                      lanes,
                      1};
      if (!tile.is_valid() || !tile.suits(device, dtype)) continue;
      tiles.push_back(tile);
      break;
    }
  }
  return tiles;
}

void add_suitable(std::vector<Tile>& tiles, const std::vector<Tile>& more, int device, Dtype dtype,
                  int most_sum_bytes) {
  for (const Tile& tile : more) {
    const bool is_new = std::find(tiles.begin(), tiles.end(), tile) == tiles.end();
    if (is_new && tile.item_rows * tile.item_columns * itemsize(dtype) <= most_sum_bytes &&
        tile.suits(device, dtype)) {
      tiles.push_back(tile);
    }
  }
}

}  // namespace

std::vector<Tile> default_tiles(int device, Dtype dtype) {
  const engine::Tuning& tuning = engine::tuning_of(device);
  if (tuning.loops_in_runs) {
    const bool has_avx512 = devices()[device].vector_bytes >= 64;
    return cpu_tiles(has_avx512 ? kFor32Registers : kFor16Registers, device, dtype);
  }
  std::vector<Tile> tiles;
  add_suitable(tiles, tuning.cooperative ? kGpuDefaults : kEmbeddedDefaults, device, dtype,
               kModestSumBytes);
  return tiles;
}

std::vector<Tile> candidate_tiles(int device, Dtype dtype) {
  std::vector<Tile> tiles = default_tiles(device, dtype);
  const auto add = [&](const std::vector<Tile>& more) {
    add_suitable(tiles, more, device, dtype, kMostSumBytes);
  };
  const engine::Tuning& tuning = engine::tuning_of(device);
  if (tuning.loops_in_runs) {
    const std::vector<Tile> others = cpu_tiles(kCpuOthers, device, dtype);
    tiles.insert(tiles.end(), others.begin(), others.end());
  } else if (!tuning.cooperative) {
    add(kEmbeddedOthers);
  }
  if (can_run_clblast(device, dtype)) tiles.push_back(stock_clblast_tile(device, dtype));
  for (const auto* others : {&kGpuDefaults, &kGpuOthers, &kEmbeddedDefaults, &kEmbeddedOthers}) {
    add(*others);
  }
  return tiles;
}

std::vector<Tile> fallback_tiles(int device, Dtype dtype) {
  std::vector<Tile> tiles;
  Tile tile = kEmbeddedDefaults.front();
  for (const int group_size : {tile.group_size, 8, 1}) {
    tile.group_size = group_size;
    if (tile.suits(device, dtype)) tiles.push_back(tile);
  }
  return tiles;
}

}  // namespace clarray::blas
