// Runs matrix products on a chosen kernel, with operands that lie in a chosen way.
#pragma once

#include "blas/gemm.h"
#include "device_support.h"

namespace clarray::test {

using blas::Family;
using blas::Tile;

// Whether PRODUCT_GRID is set. The tests then take every case, instead of the few that share their
// kernels. tests/drivers sets it.
bool is_full_grid();

bool has_dtype(Dtype dtype);

struct Sizes {
  int64_t m, n, k;
};

// How a matrix lies in memory, as runs that are its rows or its columns.
struct Storage {
  std::string name() const;

  bool by_columns = false;
  int width = 1;      // the widest aligned load, if it divides the length of a run
  int step = 1;       // within a run
  int direction = 1;  // from one run to the next: 1, -1 or 0
};

inline constexpr Storage kByRows{false}, kByColumns{true};

// Conversions on the host, which compile nothing. Integers wrap.
Array upload_table(const Table& table, Dtype dtype);
Table download_table(const Array& array);

// A stack of matrices on the device, and the values that it has there, one matrix below another.
struct Stack {
  Array array;
  Table values;
};

// The gaps hold NaN, or a large integer. The buffer ends with the stack, since Oclgrind sees only
// accesses beyond a buffer.
Stack place(const Table& values, const Storage& storage = {}, Dtype dtype = Dtype::kFloat32,
            const Dims& batch = {});

// By Eigen in float64. The batch axes broadcast.
Table product_of(const Stack& a, const Stack& b);

// Whether a contiguous array is `expected`, rounded to its dtype. NaN equals NaN.
testing::AssertionResult equals(const Array& array, const Table& expected);

std::vector<uint8_t> bytes_of(const Array& array);

// Leaves the pool with one block, of this size and full of NaN, and gives its buffer.
cl_mem soil_pool(int64_t bytes);

// A tile, or else the reduction.
struct Path {
  std::string name() const;
  bool is_core() const { return tile && !tile->is_clblast(); }

  // With all the terms in one sum, after `soil_pool`.
  Array multiply(const Array& a, const Array& b) const;

  // For a core.
  Array multiply(const Array& a, const Array& b, int64_t chunk, int64_t slab) const;

  std::optional<Tile> tile;
};

// The first default tile. The full grid adds the reduction and one tile of each other family.
std::vector<Path> paths(Dtype dtype = Dtype::kFloat32);
std::vector<Path> core_paths();

// What `matmul` would now take for a small product of float32.
Path path_in_use();

// While it lives, `matmul` has only this path to choose.
class OnlyPath {
 public:
  explicit OnlyPath(const Path& path);
  OnlyPath(const OnlyPath&) = delete;
  OnlyPath& operator=(const OnlyPath&) = delete;
  ~OnlyPath() { blas::TableInUse::of(0).set(before_); }

 private:
  blas::Table before_ = blas::TableInUse::of(0).get();
};

// Names a test after its parameter.
struct ByName {
  template <typename Parameter>
  std::string operator()(const testing::TestParamInfo<Parameter>& info) const {
    std::string name = info.param.name();
    std::replace(name.begin(), name.end(), '-', '_');
    return name;
  }
};

inline void PrintTo(const Path& path, std::ostream* stream) { *stream << path.name(); }

}  // namespace clarray::test
