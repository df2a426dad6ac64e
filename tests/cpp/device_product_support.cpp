#include <fmt/core.h>

#include <cstring>

#include "blas/candidates.h"
#include "product_support.h"

namespace clarray::test {
namespace {

constexpr double kIntegerGap = 111;
constexpr int64_t kSmallestBlock = 512;

template <typename Visit>
void with_host_type(Dtype dtype, const Visit& visit) {
  const std::tuple<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
                   Eigen::half, float, double>
      in_order;
  size_t n = 0;
  std::apply([&](auto... zero) { ((n++ == ordinal(dtype) ? visit(zero) : void()), ...); },
             in_order);
}

std::vector<uint8_t> encode(const Table& table, Dtype dtype) {
  std::vector<uint8_t> bytes(table.size() * itemsize(dtype));
  with_host_type(dtype, [&](auto element) {
    using T = decltype(element);
    using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
    const double* values = table.data();
    for (size_t at = 0; at < bytes.size(); at += sizeof(T)) {
      element = static_cast<T>(static_cast<Wide>(*values++));
      std::memcpy(&bytes[at], &element, sizeof(T));
    }
  });
  return bytes;
}

Table decode(const std::vector<uint8_t>& bytes, Dtype dtype, int64_t columns) {
  Table table(static_cast<int64_t>(bytes.size()) / itemsize(dtype) / columns, columns);
  with_host_type(dtype, [&](auto element) {
    double* values = table.data();
    for (size_t at = 0; at < bytes.size(); at += sizeof(element)) {
      std::memcpy(static_cast<void*>(&element), &bytes[at], sizeof(element));
      *values++ = static_cast<double>(element);
    }
  });
  return table;
}

Dims batch_of(const Array& array) { return array.shape().slice(0, array.ndim() - 2); }

// Which of a stack's matrices is number `n` once the stack is broadcast to `batch`.
Table matrix_of(const Stack& stack, const Dims& batch, int64_t n) {
  const Dims own = batch_of(stack.array);
  int64_t index = 0, step = 1;
  for (int back = 1; back <= own.size(); ++back) {
    index += n % batch[batch.size() - back] % own[own.size() - back] * step;
    n /= batch[batch.size() - back];
    step *= own[own.size() - back];
  }
  const int64_t rows = stack.array.shape()[own.size()];
  return stack.values.middleRows(index * rows, rows);
}

}  // namespace

bool is_full_grid() { return std::getenv("PRODUCT_GRID") != nullptr; }

bool has_dtype(Dtype dtype) { return dtype != Dtype::kFloat64 || devices()[0].fp64; }

std::string Storage::name() const {
  return fmt::format("{}{}{}{}", by_columns ? "columns" : "rows", width,
                     step == 1 ? "" : fmt::format("_{}{}", step < 0 ? "back" : "step", abs(step)),
                     direction == 1 ? "" : (direction == 0 ? "_repeated" : "_reversed"));
}

Array upload_table(const Table& table, Dtype dtype) {
  Array array({table.rows(), table.cols()}, dtype);
  upload(array, encode(table, dtype).data());
  return array;
}

std::vector<uint8_t> bytes_of(const Array& array) {
  std::vector<uint8_t> bytes(array.nbytes());
  download(array, bytes.data());
  return bytes;
}

Table download_table(const Array& array) {
  return decode(bytes_of(array), array.dtype(), array.shape().back());
}

Stack place(const Table& values, const Storage& storage, Dtype dtype, const Dims& batch) {
  const int64_t rows = values.rows() / batch.product(), columns = values.cols();
  const int64_t runs = storage.by_columns ? columns : rows;
  const int64_t span = ((storage.by_columns ? rows : columns) - 1) * abs(storage.step) + 1;
  const int64_t pitch = (span + 3) / 4 * 4 + storage.width;
  int64_t extent = (runs - 1) * pitch * abs(storage.direction) + span;
  const int64_t first =
      (storage.step < 0 ? span - 1 : 0) + (storage.direction < 0 ? extent - span : 0);

  Dims strides{pitch * storage.direction, storage.step};
  if (storage.by_columns) std::swap(strides[0], strides[1]);
  const int64_t down = strides[0], across = strides[1];
  for (int axis = batch.size() - 1; axis >= 0; --axis) {
    strides.insert(0, (extent / 4 + strides.size()) * 4);  // the gaps differ, so no axes merge
    extent += (batch[axis] - 1) * strides[0];
  }
  int64_t size = kSmallestBlock;
  while (size < extent) size *= 2;
  const int64_t offset = size - extent + first;

  std::vector<int64_t> spots;
  for (int64_t row = 0; row < values.rows(); ++row) {
    int64_t start = offset + row % rows * down, rest = row / rows;
    for (int axis = batch.size() - 1; axis >= 0; rest /= batch[axis--]) {
      start += rest % batch[axis] * strides[axis];
    }
    for (int64_t column = 0; column < columns; ++column) spots.push_back(start + column * across);
  }
  Table memory = Table::Constant(1, size, is_float(dtype) ? NAN : kIntegerGap), held = values;
  for (size_t n = 0; n < spots.size(); ++n) memory.data()[spots[n]] = values.data()[n];
  for (size_t n = 0; n < spots.size(); ++n) held.data()[n] = memory.data()[spots[n]];
  return {upload_table(memory, dtype).view(batch + Dims{rows, columns}, strides, offset),
          decode(encode(held, dtype), dtype, columns)};
}

Table product_of(const Stack& a, const Stack& b) {
  Dims batch = batch_of(a.array), other = batch_of(b.array);
  if (other.size() > batch.size()) std::swap(batch, other);
  for (int axis = 0; axis < other.size(); ++axis) {
    int64_t& length = batch[batch.size() - other.size() + axis];
    length = std::max(length, other[axis]);
  }
  const int64_t rows = a.array.shape()[a.array.ndim() - 2];
  Table c(batch.product() * rows, b.values.cols());
  for (int64_t n = 0; n < batch.product(); ++n) {
    c.middleRows(n * rows, rows) =
        matrix_of(a, batch, n).matrix() * matrix_of(b, batch, n).matrix();
  }
  return c;
}

testing::AssertionResult equals(const Array& array, const Table& expected) {
  const Table actual = download_table(array);
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return testing::AssertionFailure() << "the shape is " << to_string(array.shape());
  }
  const Table rounded = decode(encode(expected, array.dtype()), array.dtype(), expected.cols());
  for (int64_t n = 0; n < actual.size(); ++n) {
    const double got = actual.data()[n], wanted = rounded.data()[n];
    if (got == wanted || (std::isnan(got) && std::isnan(wanted))) continue;
    return testing::AssertionFailure()
           << fmt::format("row {}, column {} of {} is {}, not {}", n / actual.cols(),
                          n % actual.cols(), to_string(array.shape()), got, wanted);
  }
  return testing::AssertionSuccess();
}

cl_mem soil_pool(int64_t bytes) {
  trim_pool();
  return buffer_of(from_vector(std::vector<uint8_t>(bytes, 0xff), {bytes}));
}

std::string Path::name() const { return tile ? tile->name() : "reduction"; }

Array Path::multiply(const Array& a, const Array& b) const {
  if (tile) return multiply(a, b, a.shape().back(), a.shape().back());
  const OnlyPath none(*this);
  return matmul(a, b);
}

Array Path::multiply(const Array& a, const Array& b, int64_t chunk, int64_t slab) const {
  const Dtype dtype = result_type({a, b});
  soil_pool(std::max(batch_of(a).product(), batch_of(b).product()) * a.shape()[a.ndim() - 2] *
            b.shape().back() * itemsize(dtype));
  return blas::gemm(a, b, dtype, {*tile, {tile->rows, tile->columns, chunk, slab, 0}});
}

std::vector<Path> paths(Dtype dtype) {
  const Dtype tuned = itemsize(dtype) == 8 ? Dtype::kFloat64 : Dtype::kFloat32;
  if (!is_full_grid()) return {{blas::default_tiles(0, tuned).at(0)}};
  std::vector<Path> all;
  for (const Tile& tile : blas::candidate_tiles(0, tuned)) {
    const auto is_kin = [&](const Path& path) { return path.tile->family == tile.family; };
    if (tile.is_clblast() && dtype != tuned) continue;
    if (std::none_of(all.begin(), all.end(), is_kin)) all.push_back({tile});
  }
  all.emplace_back();
  return all;
}

std::vector<Path> core_paths() {
  std::vector<Path> cores;
  for (const Path& path : paths()) {
    if (path.is_core()) cores.push_back(path);
  }
  return cores;
}

Path path_in_use() {
  const auto choice = blas::TableInUse::of(0).choose({1, 64, 64, 32}, Dtype::kFloat32,
                                                     blas::Reading::kForClblastToo);
  return choice ? Path{choice->tile} : Path{};
}

OnlyPath::OnlyPath(const Path& path) {
  std::vector<blas::Entry> entries;
  if (path.tile) entries.push_back({*path.tile, blas::estimate_speed(*path.tile, 0)});
  blas::TableInUse::of(0).set({{entries, entries}});
}

}  // namespace clarray::test
